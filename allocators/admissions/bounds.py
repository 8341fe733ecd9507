"""How much of each type a priority policy can admit when scores are known only as ranges."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from allocators.admissions.box import Box, Range
from allocators.admissions.estimates import clip
from allocators.admissions.priority import Policy, falling, sort_keys
from allocators.admissions.problem import Problem
from allocators.numbers import ZERO, Q

STEPS = 8
"""The multiplier is sought on a grid of this many steps on each side of 0."""


def load_above(
    loads: Sequence[Q], scores: Sequence[Q], cuts: Sequence[Q], *, ties: bool
) -> list[Q]:
    """For each cut, the load of the types that score above it, and with `ties` also at it."""
    keys = sort_keys([*scores, *cuts])
    order = falling(scores)
    rising = [keys[i] for i in reversed(order)]
    totals = list(accumulate((loads[i] for i in order), initial=ZERO))
    find = bisect_left if ties else bisect_right
    return [totals[len(order) - find(rising, key)] for key in keys[len(scores) :]]


def share_bounds(problem: Problem, scores: Sequence[Range]) -> tuple[Policy, Policy]:
    """The least and most of each type that a score-maximising policy can admit."""
    loads, capacity = problem.loads, problem.capacity
    lows, highs = [score.low for score in scores], [score.high for score in scores]
    maybe_ahead = load_above(loads, highs, lows, ties=True)  # This includes the type itself.
    surely_ahead = load_above(loads, lows, highs, ties=False)
    least = tuple(
        ZERO if low <= 0 else clip((capacity - ahead + load) / load)
        for low, ahead, load in zip(lows, maybe_ahead, loads, strict=True)
    )
    most = tuple(
        ZERO if high < 0 else clip((capacity - ahead) / load)
        for high, ahead, load in zip(highs, surely_ahead, loads, strict=True)
    )
    return least, most


def true_gap_range(box: Box, mu: Q) -> Range:
    """Bounds on the gap of every policy that minimises cost + mu * gap, for any p in the box."""
    return box.gap_range(*share_bounds(box.problem, box.score_ranges(mu)))


def multiplier_grid(box: Box) -> list[Q]:
    """Consecutive grid points that enclose an optimal multiplier, for every p in the box."""
    eta = box.problem.eta
    if box.metric is None or len(box.problem.groups) == 1 or eta == 0:
        return [ZERO]
    grid = [eta * step / STEPS for step in range(-STEPS, STEPS + 1)]
    # Going down from eta, stop at the first point where the gap cannot be negative.
    start, end = 0, len(grid) - 1
    for index in reversed(range(len(grid))):
        gap = true_gap_range(box, grid[index])
        if gap.high <= 0:
            end = index
        if gap.low >= 0:
            start = index
            break
    return grid[start : end + 1]


def hull(one: Sequence[Range], other: Sequence[Range]) -> list[Range]:
    return [Range(min(a.low, b.low), max(a.high, b.high)) for a, b in zip(one, other, strict=True)]
