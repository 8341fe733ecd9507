"""Borders, the maximum curve and the budget line (Goelz, Kahng and Procaccia, Section 3).

A point is (x, y): the mean share of positives and of negatives.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import compress, pairwise
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from allocators.instance import Instance, per_instance
from allocators.labels import Group
from allocators.numbers import ONE, ZERO, Q

Point: TypeAlias = tuple[Q, Q]
Chain: TypeAlias = Sequence[Point]

ORIGIN: Point = (ZERO, ZERO)
_WHOLE_SQUARE: Chain = (ORIGIN, (ONE, ZERO), (ONE, ONE))
_BUCKETS_TO_SIFT = 5_000
_GROUPS_TO_SIFT = 100


class Crossing(NamedTuple):
    """Where the budget line meets a chain: `fraction` of the way along `segment`."""

    segment: int
    fraction: Q
    point: Point


class BudgetLine(NamedTuple):
    """The signatures that spend k: positives * x + negatives * y = k."""

    positives: Q
    negatives: Q
    k: Q

    def spent_at(self, point: Point) -> Q:
        return self.positives * point[0] + self.negatives * point[1]

    def crossing(self, chain: Chain) -> Crossing:
        """Meet a chain from (0, 0) to (1, 1). At a vertex, the earlier segment is named."""
        end = bisect_left(chain, self.k, 1, len(chain) - 1, key=self.spent_at)
        (x0, y0), (x1, y1) = chain[end - 1], chain[end]
        before = self.spent_at((x0, y0))
        cost = self.spent_at((x1, y1)) - before
        fraction = (self.k - before) / cost if cost else ZERO
        return Crossing(end - 1, fraction, (x0 + fraction * (x1 - x0), y0 + fraction * (y1 - y0)))


def budget_line(instance: Instance, k: Q) -> BudgetLine:
    return BudgetLine(instance.positives, instance.negatives, k)


def is_mixed(instance: Instance, group: Group) -> bool:
    """Whether the group has both positives and negatives. If not, it is a single bucket."""
    _, positives, negatives = instance.totals(group)
    return bool(positives and negatives)


def border(instance: Instance, group: Group) -> Chain:
    """The group's buckets laid end to end by falling probability (Theorem 1)."""
    instance.span(group)
    return _borders(instance)[group]


@per_instance
def _borders(instance: Instance) -> dict[Group, Chain]:
    return {
        group: tuple(_vertices(instance, group)) if is_mixed(instance, group) else _WHOLE_SQUARE
        for group in instance.groups
    }


def _vertices(instance: Instance, group: Group) -> Iterator[Point]:
    _, all_positives, all_negatives = instance.totals(group)
    people = positives = ZERO
    yield ORIGIN
    for _, probability, size in instance.buckets_of(group):
        people += size
        positives += probability * size
        yield positives / all_positives, (people - positives) / all_negatives


@per_instance
def maximum_curve(instance: Instance) -> Chain:
    """The corners of the curve that follows the uppermost border, from (0, 0) to (1, 1).

    Along t = x + y every border segment, vertical ones too, is part of a line
    y = slope * t + height, and the curve is the upper envelope of those lines for 0 <= t <= 2.
    """
    chains = list(_borders(instance).values())
    worth_sifting = len(instance.buckets) >= _BUCKETS_TO_SIFT and len(chains) <= _GROUPS_TO_SIFT
    lines = []
    for segments in _sifted(chains) if worth_sifting else map(pairwise, chains):
        for (x0, y0), (x1, y1) in segments:
            rise = y1 - y0
            slope = rise / (x1 - x0 + rise)
            lines.append((slope, y0 - slope * (x0 + y0)))
    lines.sort(key=itemgetter(0))

    envelope: list[tuple[Q, Q, Q]] = []
    for slope, height in lines:
        start = ZERO
        while envelope:
            top_slope, top_height, top_start = envelope[-1]
            if slope == top_slope:
                start = ZERO if height > top_height else Q(2)
            else:
                start = (top_height - height) / (slope - top_slope)
            if start > top_start:
                break
            envelope.pop()
            start = ZERO
        if start < 2:
            envelope.append((slope, height, start))

    corners = []
    for slope, height, start in envelope:
        y = slope * start + height
        corners.append((start - y, y))
    return (*corners, (ONE, ONE))


def _sifted(chains: Sequence[Chain]) -> Iterator[Iterable[tuple[Point, Point]]]:
    """Each border's segments, less those that floats show to lie wholly under another border.

    A border rises by at most 1 per unit of t, and never falls. So a segment that starts further
    below than it is long, by a margin far above any rounding, stays below.
    """
    import numpy as np

    points = [np.fromiter((c for point in chain for c in point), float) for chain in chains]
    curves = [(flat[0::2] + flat[1::2], flat[1::2]) for flat in points]
    for chain, (t, y) in zip(chains, curves, strict=True):
        top = reduce(np.maximum, (np.interp(t[:-1], *other) for other in curves))
        yield compress(pairwise(chain), ~(top - y[:-1] > np.diff(t) + 1e-9))


def corner_budgets(instance: Instance) -> list[Q]:
    """The distinct budgets, from 0 to everyone, at which the optimum is at a corner."""
    budgets = list(map(budget_line(instance, ZERO).spent_at, maximum_curve(instance)))
    return [ZERO, *(later for earlier, later in pairwise(budgets) if later > earlier)]


def best_signature(instance: Instance, k: Q) -> Point:
    """(x*, y*): the leftmost point at which the budget line meets a border.

    If nobody is positive, or nobody is negative, the undefined rate is given as k / D.
    """
    if not (instance.positives and instance.negatives):
        return k / instance.size, k / instance.size
    line = budget_line(instance, k)
    return min(
        (line.crossing(chain).point for chain in _borders(instance).values()), key=itemgetter(0)
    )


def limiting_groups(instance: Instance, k: Q) -> list[Group]:
    """The groups whose border holds the best fair signature back at this budget."""
    line, best = budget_line(instance, k), best_signature(instance, k)
    return [
        group
        for group, chain in _borders(instance).items()
        if is_mixed(instance, group) and line.crossing(chain).point == best
    ]
