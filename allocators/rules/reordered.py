"""The rule of Theorem 2, with one convex hull per corner in place of Lemma 5's recursion.

The hull is the "shadow" of Beiglboeck, Hobson and Norgilas, "The potential of the shadow measure".
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from allocators.geometry import Point, budget_line, maximum_curve
from allocators.instance import Instance
from allocators.labels import Group
from allocators.numbers import ONE, ZERO, Q
from allocators.rules.claims import FAIR_AND_OPTIMAL, breaks
from allocators.rules.signatures import realise


@breaks(**FAIR_AND_OPTIMAL, score_order="its windows can skip the best scores")
def eo_reordered(instance: Instance, k: Q) -> list[Q]:
    """Serve, for each segment of the maximum curve, the window of the border that matches it."""
    segment, fraction, best = budget_line(instance, k).crossing(maximum_curve(instance))

    def between_corners(group: Group) -> list[Q]:
        before = _at_corner(instance, group, segment)
        after = _at_corner(instance, group, segment + 1)
        return [a if a == b else a + fraction * (b - a) for a, b in zip(before, after, strict=True)]

    return realise(instance, best, between_corners)


def _at_corner(instance: Instance, group: Group, corner: int) -> list[Q]:
    curve, buckets = maximum_curve(instance), instance.buckets_of(group)
    size, positives, negatives = instance.totals(group)

    def demand(p: Q) -> Q:
        """The most by which the positives served exceed p times the people served, so far."""
        gain, loss = (1 - p) * positives, p * negatives

        def surplus(index: int) -> Q:
            return gain * curve[index][0] - loss * curve[index][1]

        return surplus(bisect_left(range(corner), True, key=lambda i: surplus(i + 1) <= surplus(i)))

    points = []
    people_above = positives_above = ZERO
    for _, p, people in buckets:
        points.append((1 - p, positives_above - p * people_above - demand(p)))
        people_above += people
        positives_above += p * people

    unserved = size - positives * curve[corner][0] - negatives * curve[corner][1]
    hull = _lower_hull(points)
    slopes = [min(max(_slope(points[i], points[j]), ZERO), unserved) for i, j in pairwise(hull)]
    shares = [ONE] * len(buckets)
    for index, (left, right) in zip(hull, pairwise([ZERO, *slopes, unserved]), strict=True):
        shares[index] = 1 - (right - left) / buckets[index].size
    return shares


def _slope(start: Point, end: Point) -> Q:
    return (end[1] - start[1]) / (end[0] - start[0])


def _lower_hull(points: Sequence[Point]) -> list[int]:
    hull: list[int] = []
    for index, point in enumerate(points):
        while len(hull) > 1 and (
            _slope(points[hull[-2]], points[hull[-1]]) >= _slope(points[hull[-1]], point)
        ):
            hull.pop()
        hull.append(index)
    return hull
