"""Which decisions are safe? The sound test, and the paper's Proposition 3."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from allocators.admissions.bounds import hull, load_above, multiplier_grid, share_bounds
from allocators.admissions.box import Box, Range
from allocators.admissions.direction import why_not_certifiable
from allocators.admissions.priority import boundary
from allocators.admissions.problem import Problem
from allocators.admissions.solution import Solution
from allocators.errors import unknown_name
from allocators.numbers import ONE, ZERO, Q

GUARANTEES = {
    "sound": (
        "If every p lies in its interval, then every policy that is optimal for the true p admits "
        "all of a type marked admit, none of a type marked deny, and exactly the stated share of a "
        "type marked fraction. This holds for any eta. The test is cautious: a type sent to review "
        "may still be decided correctly."
    ),
    "paper": (
        "If every p lies in its interval, then the paper's policy, with the same advantaged group "
        "and the same eta, would make each decision marked admit or deny under the true p too. "
        "This does not say that the decision is optimal, or that the right group is being helped."
    ),
}


class TypeDecision(NamedTuple):
    verdict: Literal["admit", "deny", "fraction", "review"]
    share: Range
    """The least and most of the type that the test's policy can admit."""
    score: Q
    score_range: Range
    cause: Literal["near_boundary", "wide_interval"] | None
    """For a review: wide_interval if knowing this score to be its estimate would settle it."""


@dataclass(frozen=True)
class Certificate:
    """One decision for each type, or none at all and the `reason`."""

    test: str
    decisions: tuple[TypeDecision, ...] = ()
    boundary: tuple[Q | None, Q | None] = (None, None)
    """The range of the boundary score. None is minus infinity: there is room for everyone."""
    multiplier: Range | None = None
    """The range of the price on the first group's metric that the score ranges cover."""
    reason: str | None = None

    @property
    def guarantee(self) -> str:
        return GUARANTEES[self.test]


def certify(solution: Solution, test: str = "sound") -> Certificate:
    """Sort the types into those that are safe to admit or deny, and those to review."""
    if test not in GUARANTEES:
        raise unknown_name("test", test, GUARANTEES)
    problem = solution.problem
    if reason := why_not_certifiable(problem):
        return Certificate(test, reason=reason)
    box, first_group = Box(problem), problem.groups[0]
    if test == "sound":
        grid = multiplier_grid(box)
        scores, shares = _sound(box, grid)
        low, high = (max(end or ZERO, ZERO) for end in _boundaries(problem, scores))
        ends: tuple[Q | None, Q | None] = low, high
        price = sum([prices.get(first_group, ZERO) for prices in solution.multipliers.values()])
        mu = min(max(Q(price), grid[0]), grid[-1])
    else:
        sign = 0 if solution.advantaged is None else 1 if solution.advantaged == first_group else -1
        mu = sign * problem.eta
        grid, scores = [mu], box.score_ranges(mu)
        ends = _boundaries(problem, scores)
        shares = [_paper_share(score, *ends) for score in scores]

    estimates = problem.efficiency_scores
    if mu:
        shifts = problem.metrics[0].shifts(dict(zip(problem.groups, (mu, -mu), strict=True)))
        estimates = [s - shift for s, shift in zip(estimates, shifts, strict=True)]
    settled = _settled_if_known(problem, estimates, scores, stops_at_zero=test == "sound")
    decisions = tuple(map(_decide, shares, estimates, scores, settled))
    return Certificate(test, decisions, ends, Range(grid[0], grid[-1]))


def _sound(box: Box, grid: Sequence[Q]) -> tuple[list[Range], list[Range]]:
    """The ranges of the scores and of the optimal shares, over every multiplier in the grid."""
    previous = scores = box.score_ranges(grid[0])
    shares: list[Range] = []
    for mu in grid[1:] or grid:
        # For fixed p a score is linear in the multiplier, so the ends of a step bound it.
        current = box.score_ranges(mu)
        step = list(map(Range, *share_bounds(box.problem, hull(previous, current))))
        shares, scores, previous = hull(shares or step, step), hull(scores, current), current
    return scores, shares


def _boundaries(problem: Problem, scores: Sequence[Range]) -> tuple[Q | None, Q | None]:
    lows, highs = [score.low for score in scores], [score.high for score in scores]
    loads, capacity = problem.loads, problem.capacity
    return boundary(loads, capacity, lows), boundary(loads, capacity, highs)


def _paper_share(score: Range, low: Q | None, high: Q | None) -> Range:
    if low is None or high is None or score.low > high:
        return Range(ONE, ONE)
    return Range(ZERO, ZERO if score.high < low else ONE)


def _settled_if_known(
    problem: Problem, estimates: Sequence[Q], scores: Sequence[Range], stops_at_zero: bool
) -> list[bool]:
    """Whether each type would be all in or all out if its own score were exactly its estimate."""
    loads, capacity = problem.loads, problem.capacity
    up_to = load_above(loads, [score.high for score in scores], estimates, ties=True)
    ahead = load_above(loads, [score.low for score in scores], estimates, ties=False)
    settled = []
    for estimate, most, least in zip(estimates, up_to, ahead, strict=True):
        if stops_at_zero:
            settled.append(estimate < 0 or least >= capacity or (estimate > 0 and most <= capacity))
        else:
            settled.append(least >= capacity or most < capacity)
    return settled


def _decide(share: Range, score: Q, score_range: Range, settled_if_known: bool) -> TypeDecision:
    if share.low != share.high:
        wide = settled_if_known and score_range.low != score_range.high
        return TypeDecision(
            "review", share, score, score_range, "wide_interval" if wide else "near_boundary"
        )
    if share.low in (0, 1):
        return TypeDecision("admit" if share.low else "deny", share, score, score_range, None)
    return TypeDecision("fraction", share, score, score_range, None)
