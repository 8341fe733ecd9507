"""Efficiency as a function of the budget: concave, piecewise linear and exact."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple, Self, TypeAlias

from allocators.numbers import ZERO, Q

Line: TypeAlias = tuple[Q, Q]
"""(height, slope), for height + slope * k."""


class Worst(NamedTuple):
    """The least ratio to greedy over all budgets 0 < k <= D, and the first place it occurs."""

    ratio: Q
    k: Q
    from_zero: bool
    """Whether every smaller budget has this ratio too."""


class Curve(NamedTuple):
    """`lines[i]` is in force up to the budget `ends[i]`. The first starts at (0, 0)."""

    lines: tuple[Line, ...]
    ends: tuple[Q, ...]

    @classmethod
    def through(cls, points: Iterable[tuple[Q, Q]]) -> Self:
        """Join (k, efficiency) points, in order. A repeated point is passed over."""
        lines, ends = [], []
        for (k0, value0), (k1, value1) in pairwise(points):
            if k1 > k0:
                slope = (value1 - value0) / (k1 - k0)
                lines.append((value0 - slope * k0, slope))
                ends.append(k1)
        return cls(tuple(lines), tuple(ends))

    @classmethod
    def below(cls, lines: Iterable[Line], last: Q) -> Self:
        """The least of the lines at each budget from 0 to `last`."""
        kept: list[Line] = []
        starts: list[Q] = []
        for height, slope in sorted(lines, key=itemgetter(1), reverse=True):
            start = ZERO
            while kept:
                top_height, top_slope = kept[-1]
                if slope == top_slope:
                    start = ZERO if height < top_height else last
                else:
                    start = (height - top_height) / (top_slope - slope)
                if start > starts[-1]:
                    break
                del kept[-1], starts[-1]
                start = ZERO
            if start < last:
                kept.append((height, slope))
                starts.append(start)
        return cls(tuple(kept), (*starts[1:], last))

    def at(self, budgets: Iterable[Q]) -> Iterator[Q]:
        """The value at each budget. Rising budgets are the quickest."""
        start = end = height = slope = ZERO
        for k in budgets:
            if not start <= k <= end:
                piece = bisect_left(self.ends, k)
                start, end = self.ends[piece - 1] if piece else ZERO, self.ends[piece]
                height, slope = self.lines[piece]
            yield height + slope * k if height else slope * k
