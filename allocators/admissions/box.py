"""What can be true when each type's p lies anywhere in its interval. For two classes."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from gmpy2 import isqrt

from allocators.admissions.priority import admitted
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
        self._least_masses = [mass.low for mass in self._masses]
        self._slack = [mass.high - mass.low for mass in self._masses]
        self.maybe_undefined = [group for group, total in self._totals.items() if total.low == 0]

    def metric_range(self, group: str, vector: Sequence[Q]) -> Range | None:
        """The least and greatest value of the group's metric, wherever it is defined."""
        assert self.metric is not None
        if not self.metric.uncertain:
            value = self.metric.value(group, vector)
            return None if value is None else Range(value, value)
        # A weighted mean is extreme when all the weight it can shift is on one side of a cut.
        members, levels = self.problem.members[group], defaultdict(list)
        for i in members:
            levels[vector[i]].append(i)
        moves = [(v, sum([self._slack[i] for i in levels[v]], ZERO)) for v in sorted(levels)]
        least_top = admitted(self._least_masses, vector, members)
        means = []
        for ordered in (moves, reversed(moves)):
            top, bottom = least_top, self._totals[group].low
            for value, moved in ordered:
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
        first_group, ranges = self.problem.groups[0], []
        for x, (lines, turn) in zip(self.problem.types, self._candidates, strict=True):
            bonus = -mu if x.group == first_group else mu
            values = [base + bonus * pull for base, pull in lines]
            if turn and turn.bonuses.low < bonus < turn.bonuses.high:
                values.append(turn.value(bonus) / x.stay)
            ranges.append(Range(min(values), max(values)))
        return ranges

    @cached_property
    def _candidates(self) -> list[tuple[list[tuple[Q, Q]], "_Turn | None"]]:
        """Where each score can be extreme: on lines base + bonus * pull, or at a turning point."""
        candidates = []
        for x, ends, mass in zip(self.problem.types, self._ends, self._masses, strict=True):
            turn = None
            if self.metric is None:
                lines = [(b, ZERO) for _, b in ends]
            elif not self.metric.uncertain:
                lines = [(b, h / self.metric.totals[x.group]) for h, b in ends]
            else:
                total = self._totals[x.group]
                others = Range(total.low - mass.low, total.high - mass.high)
                lines = [(b, h / (x.rate * h + rest)) for h, b in ends for rest in others]
                turn = _turn(ends, x.rate, others.low)
            candidates.append(([(b / x.stay, pull / x.stay) for b, pull in lines], turn))
        return candidates


class _Turn(NamedTuple):
    """The turning point in h of intercept + slope * h + bonus * h / (rate * h + others)."""

    bonuses: Range
    """It lies between the ends of h exactly when the bonus is strictly inside this range."""
    intercept: Q
    slope: Q
    rate: Q
    others: Q

    def value(self, bonus: Q) -> Q:
        # A root that is rounded down moves a maximum up and a minimum down.
        root = _root_below(-bonus * self.slope * self.others) * (1 if self.slope > 0 else -1)
        return self.intercept + (bonus - self.slope * self.others + 2 * root) / self.rate


def _turn(ends: Sequence[tuple[Q, Q]], rate: Q, others: Q) -> _Turn | None:
    (h_low, b_low), (h_high, b_high) = ends
    if h_low == h_high or not others:
        return None
    slope = (b_high - b_low) / (h_high - h_low)
    bonuses = sorted(-slope * (rate * h + others) ** 2 / others for h in (h_low, h_high))
    return _Turn(Range(*bonuses), b_low - slope * h_low, slope, rate, others)


def _root_below(value: Q) -> Q:
    return Q(isqrt(value.numerator * value.denominator << 128), value.denominator << 64)
