"""How much of each type a priority policy can admit when scores are known only as ranges."""

from collections.abc import Sequence

from allocators.admissions.box import Box, Range
from allocators.admissions.priority import Policy, falling
from allocators.admissions.problem import Problem
from allocators.numbers import ONE, ZERO, Q

STEPS = 8
"""The multiplier is sought on a grid of this many steps on each side of 0."""
MOST_REFINEMENTS = 10


def load_above(
    loads: Sequence[Q], scores: Sequence[Q], cuts: Sequence[Q], *, ties: bool
) -> list[Q]:
    """For each cut, the load of the types that score above it, and with `ties` also at it."""
    # The sort is stable, so whichever list comes first wins the ties.
    values = [*scores, *cuts] if ties else [*cuts, *scores]
    first_score, first_cut = (0, len(scores)) if ties else (len(cuts), 0)
    above, total = [ZERO] * len(cuts), ZERO
    for i in falling(values):
        if first_score <= i < first_score + len(scores):
            total += loads[i - first_score]
        else:
            above[i - first_cut] = total
    return above


def share_bounds(problem: Problem, scores: Sequence[Range]) -> tuple[Policy, Policy]:
    """The least and most of each type that a score-maximising policy can admit."""
    loads, capacity = problem.loads, problem.capacity
    lows, highs = [score.low for score in scores], [score.high for score in scores]
    maybe_ahead = load_above(loads, highs, lows, ties=True)  # This includes the type itself.
    surely_ahead = load_above(loads, lows, highs, ties=False)
    least = tuple(
        ZERO if low <= 0 else _part(capacity - ahead + load, load)
        for low, ahead, load in zip(lows, maybe_ahead, loads, strict=True)
    )
    most = tuple(
        ZERO if high < 0 else _part(capacity - ahead, load)
        for high, ahead, load in zip(highs, surely_ahead, loads, strict=True)
    )
    return least, most


def _part(room: Q, load: Q) -> Q:
    return ZERO if room <= 0 else ONE if room >= load else room / load


def true_gap_range(box: Box, mu: Q) -> Range:
    """Bounds on the gap of every policy that minimises cost + mu * gap, for any p in the box."""
    return box.gap_range(*share_bounds(box.problem, box.score_ranges(mu)))


def multiplier_grid(box: Box) -> list[Q]:
    """Consecutive grid points that enclose an optimal multiplier, for every p in the box."""
    eta = box.problem.eta
    if box.metric is None or len(box.problem.groups) == 1 or eta == 0:
        return [ZERO]
    grid = _enclosing(box, [eta * step / STEPS for step in range(-STEPS, STEPS + 1)])
    for _ in range(MOST_REFINEMENTS):
        # An eta far above the threshold leaves the multiplier within one coarse step of 0.
        if len(grid) == 1 or max(-grid[0], grid[-1]) > grid[1] - grid[0]:
            break
        step = (grid[1] - grid[0]) / STEPS
        grid = _enclosing(box, [grid[0] + n * step for n in range(STEPS * (len(grid) - 1) + 1)])
    return grid


def _enclosing(box: Box, grid: list[Q]) -> list[Q]:
    """From the last point where the gap is surely >= 0 to the next where it is surely <= 0."""
    end = len(grid) - 1
    for index in reversed(range(len(grid))):
        gap = true_gap_range(box, grid[index])
        if gap.high <= 0:
            end = index
        if gap.low >= 0:
            return grid[index : end + 1]
    return grid[: end + 1]


def hull(one: Sequence[Range], other: Sequence[Range]) -> list[Range]:
    return [Range(min(a.low, b.low), max(a.high, b.high)) for a, b in zip(one, other, strict=True)]
