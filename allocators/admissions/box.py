"""What can be true when each type's p lies anywhere in its interval. For two classes."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from gmpy2 import isqrt

from allocators.admissions.priority import falling
from allocators.admissions.problem import Problem
from allocators.numbers import ONE, ZERO, Q


class Range(NamedTuple):
    low: Q
    high: Q


class Box:
    """Ranges of one of the problem's metrics, and of the scores adjusted for it."""

    def __init__(self, problem: Problem, which: int = 0) -> None:
        self.problem = problem
        self.metric = problem.metrics[which] if problem.metrics else None
        first, second = (d - a for d, a in zip(problem.cost_deny, problem.cost_admit, strict=True))
        self._ends = []
        """For each type, (weight, benefit) at both ends of p, the smaller weight first."""
        for x in problem.types:
            ends = [
                (
                    self.metric.weight(x, (p, 1 - p)) if self.metric else ONE,
                    second + p * (first - second),
                )
                for p in (x.p_low, x.p_high)
            ]
            self._ends.append(sorted(ends))
        pairs = list(zip(problem.types, self._ends, strict=True))
        self._masses = [Range(x.rate * low[0], x.rate * high[0]) for x, (low, high) in pairs]
        self._totals = {
            group: Range(*(sum([self._masses[i][end] for i in members], ZERO) for end in (0, 1)))
            for group, members in problem.members.items()
        }
        self.maybe_undefined = [group for group, total in self._totals.items() if total.low == 0]

    def metric_range(self, group: str, vector: Sequence[Q]) -> Range | None:
        """The least and greatest value of the group's metric, wherever it is defined."""
        assert self.metric is not None
        if not self.metric.uncertain:
            value = self.metric.value(group, vector)
            return None if value is None else Range(value, value)
        # A weighted mean is extreme when all the weight it can shift is on one side of a cut.
        members = self.problem.members[group]
        ranked = [members[i] for i in falling([vector[i] for i in members])]
        means = []
        for start, end in ((0, 1), (1, 0)):
            top = sum([self._masses[i][start] * vector[i] for i in ranked], ZERO)
            bottom = self._totals[group][start]
            for value, level in groupby(ranked, key=vector.__getitem__):
                moved = sum([self._masses[i][end] - self._masses[i][start] for i in level], ZERO)
                top, bottom = top + moved * value, bottom + moved
                if bottom:
                    means.append(top / bottom)
        return Range(min(means), max(means)) if means else None

    def gap_range(self, least: Sequence[Q], most: Sequence[Q]) -> Range:
        """The range of the gap between two groups, over all vectors between these two."""
        first, second = self.problem.groups
        ranges = [self.metric_range(g, vector) for g in (first, second) for vector in (least, most)]
        first_least, first_most, second_least, second_most = (r for r in ranges if r)
        return Range(first_least.low - second_most.high, first_most.high - second_least.low)

    def score_ranges(self, mu: Q) -> list[Range]:
        """The range of each adjusted score. No metric may be undefined anywhere in the box."""
        ranges = []
        first_group = self.problem.groups[0]
        for x, ends, mass in zip(self.problem.types, self._ends, self._masses, strict=True):
            bonus = -mu if x.group == first_group else mu
            if self.metric is None or mu == 0:
                values = [benefit for _, benefit in ends]
            elif not self.metric.uncertain:
                values = [b + bonus * h / self.metric.totals[x.group] for h, b in ends]
            else:
                total = self._totals[x.group]
                others = Range(total.low - mass.low, total.high - mass.high)
                values = [b + bonus * h / (x.rate * h + rest) for h, b in ends for rest in others]
                values += _interior_extreme(ends, x.rate, bonus, others.low)
            ranges.append(Range(min(values) / x.stay, max(values) / x.stay))
        return ranges


def _interior_extreme(ends: Sequence[tuple[Q, Q]], rate: Q, bonus: Q, others: Q) -> list[Q]:
    """The turning value of benefit + bonus * h / (rate * h + others), if it is between the ends."""
    (h_low, b_low), (h_high, b_high) = ends
    if h_low == h_high:
        return []
    slope = (b_high - b_low) / (h_high - h_low)
    if bonus * slope >= 0:
        return []
    if not (rate * h_low + others) ** 2 < -bonus * others / slope < (rate * h_high + others) ** 2:
        return []
    # A root that is rounded down moves a maximum up and a minimum down.
    root = _root_below(-bonus * slope * others) * (1 if slope > 0 else -1)
    return [b_low - slope * h_low + (bonus - slope * others + 2 * root) / rate]


def _root_below(value: Q) -> Q:
    return Q(isqrt(value.numerator * value.denominator << 128), value.denominator << 64)
