"""Is the correction aimed the right way? Three separate questions, over the whole box."""

from dataclasses import dataclass, field

from allocators.admissions.bounds import true_gap_range
from allocators.admissions.box import Box, Range
from allocators.admissions.problem import Problem
from allocators.admissions.solution import Solution
from allocators.numbers import ZERO


@dataclass(frozen=True)
class Direction:
    """Each verdict is True if it holds for every p in the box, and False if that is not shown.

    They are None where the questions do not apply, and then `reason` says why.
    """

    metric_intervals: dict[str, dict[str, Range | None]] = field(default_factory=dict)
    """Metric -> group -> its tight range under the efficiency-only policy."""
    fixed_policy: bool | None = None
    """The estimated efficiency-only policy really favours the advantaged group (Proposition 2)."""
    true_policy: bool | None = None
    """The efficiency-only policy made from the true p would favour the same group."""
    no_harm: bool | None = None
    """The optimal policy's true gap is no wider than the efficiency-only policy's."""
    reason: str | None = None


def check_direction(solution: Solution) -> Direction:
    problem, before, after = solution.problem, solution.efficient.policy, solution.policy
    if not problem.metrics:
        return Direction(reason="the criterion is none, so nothing is corrected")
    if len(problem.failure) != 2:
        return Direction(reason=why_not_certifiable(problem))
    boxes = [Box(problem, which) for which in range(len(problem.metrics))]
    intervals = {
        metric.name: {group: box.metric_range(group, before) for group in problem.groups}
        for metric, box in zip(problem.metrics, boxes, strict=True)
    }
    box = boxes[0]
    if len(problem.groups) == 1:
        return Direction(intervals, reason="there is only one group")
    if reason := why_not_certifiable(problem):
        return Direction(intervals, reason=reason)

    def excludes_zero(gap: Range) -> bool:
        return bool(gap.low > 0 or gap.high < 0)

    if after == before or not problem.metrics[0].uncertain:
        no_harm = solution.gap <= solution.efficient.gap
    else:
        # |G(after)| <= |G(before)| when G(before) - G(after) and their sum have the same sign.
        sign = 1 if solution.advantaged == problem.groups[0] else -1
        both = ([a + side * b for a, b in zip(before, after, strict=True)] for side in (-1, 1))
        no_harm = all(sign * end >= 0 for vector in both for end in box.gap_range(vector, vector))
    return Direction(
        intervals,
        fixed_policy=excludes_zero(box.gap_range(before, before)),
        true_policy=excludes_zero(true_gap_range(box, ZERO)),
        no_harm=bool(no_harm),
    )


def why_not_certifiable(problem: Problem) -> str | None:
    if len(problem.failure) != 2:
        return "intervals are for two classes only"
    if len(problem.metrics) > 1:
        return "the tests are for one metric, and error-rate balance has two"
    if problem.metrics and len(problem.groups) > 2:
        return "the tests are for two groups only"
    if undefined := Box(problem).maybe_undefined:
        nobody = "fails" if problem.criterion == "fpr" else "succeeds"
        return (
            f"the intervals allow that nobody in group {undefined[0]!r} {nobody}, "
            f"so its {problem.criterion} may be undefined"
        )
    return None
