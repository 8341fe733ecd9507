"""An optimal fair rule that is resource monotone and in score order. It is not in the paper.

Label each segment of the maximum curve with the part of it that the budget covers:
1, ..., 1, a fraction, 0, ..., 0. Then pull the chain out to the group's border, one vertex v at a
time. The run of segments from L to R that v can see becomes two, L to v and v to R, labelled so
that the sum of label * segment stays the same. When the chain is the border, the labels are the
shares. (This is the Chacon-Walsh embedding, read on ROC curves.)

The code carries running sums of label * segment, called `served`, so that a step costs the same
for any length of run. Which segments a vertex sees does not depend on k, and is kept per instance.
"""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from allocators.geometry import (
    ORIGIN,
    Chain,
    Crossing,
    Point,
    border,
    budget_line,
    maximum_curve,
)
from allocators.instance import Instance, per_instance
from allocators.labels import Group
from allocators.numbers import HALF, ONE, ZERO, Q
from allocators.rules.claims import FAIR_AND_NOT_UNIFORM, FAIR_AND_OPTIMAL, breaks
from allocators.rules.signatures import realise


@breaks(**FAIR_AND_OPTIMAL)
def eo_ranked(instance: Instance, k: Q) -> list[Q]:
    """The default for real decisions: fair, optimal, resource monotone and in score order."""
    curve = maximum_curve(instance)
    crossing = budget_line(instance, k).crossing(curve)
    steps = _known_steps(instance)
    return realise(
        instance,
        crossing.point,
        lambda group: _embed(border(instance, group), curve, crossing, steps[group]),
    )


@breaks(
    **FAIR_AND_NOT_UNIFORM,
    optimality="it stays within a narrow band around uniform",
    scale_invariance="its band is half a person wide",
    score_monotonicity="a higher score moves the rates that all groups must share",
)
def eo_banded(instance: Instance, k: Q) -> list[Q]:
    """Proposition 6: the best fair shares between k / (D + 1/2) and k / (D - 1/2)."""
    if not k:
        return [ZERO] * len(instance.buckets)
    low = k / (instance.size + HALF)
    high = k / (instance.size - HALF) if k < instance.size - HALF else ONE
    width = high - low
    return [low + width * s for s in eo_ranked(instance, (k - instance.size * low) / width)]


class _Step(NamedTuple):
    """Pulling the chain out to one vertex v, whose view runs from L to R."""

    left: int  # L, as an index of the curve; one before the side's corners means its start
    right: int  # R likewise; one past the side's corners means its end
    left_stop: int  # where the corners that remain before v end
    per_x: Q  # The label of L to v is per_x * S.x + per_y * S.y, for the run's sum S.
    per_y: Q
    reach: Point  # v - L


@per_instance
def _known_steps(instance: Instance) -> dict[Group, dict[int, _Step]]:
    return {group: {} for group in instance.groups}


def _embed(vertices: Chain, curve: Chain, crossing: Crossing, steps: dict[int, _Step]) -> list[Q]:
    covered, _, best = crossing
    shares = [ZERO] * (len(vertices) - 1)

    def settle(lo: int, hi: int, first: int, stop: int, at_lo: Point, at_hi: Point) -> None:
        """Share out buckets lo to hi, whose chain passes through curve[first:stop]."""
        if at_lo == at_hi:
            return
        if at_hi == vertices[hi]:
            shares[lo:hi] = [ONE] * (hi - lo)
            return
        if first >= stop or hi - lo == 1:
            label = (_along(at_hi) - _along(at_lo)) / (_along(vertices[hi]) - _along(vertices[lo]))
            shares[lo:hi] = [label] * (hi - lo)
            return

        # Splitting in the middle keeps the denominators short.
        mid = (lo + hi) // 2
        if mid not in steps:
            steps[mid] = _step(vertices[lo], vertices[mid], vertices[hi], curve, first, stop)
        left, right, left_stop, per_x, per_y, (dx, dy) = steps[mid]
        x0, y0 = at_lo if left < first else curve[left] if left <= covered else best
        x1, y1 = at_hi if right >= stop else curve[right] if right <= covered else best
        label = per_x * (x1 - x0) + per_y * (y1 - y0)
        served = (x0 + label * dx, y0 + label * dy)
        settle(lo, mid, first, left_stop, at_lo, served)
        settle(mid, hi, right, stop, served, at_hi)

    settle(0, len(shares), 1, len(curve) - 1, ORIGIN, best)
    return shares


def _along(point: Point) -> Q:
    return point[0] + point[1]


def _step(start: Point, vertex: Point, end: Point, curve: Chain, first: int, stop: int) -> _Step:
    x, y = vertex

    def corner(index: int) -> Point:
        return start if index < first else end if index >= stop else curve[index]

    def hidden(segment: int) -> bool:
        (x0, y0), (x1, y1) = corner(segment), corner(segment + 1)
        return bool((x1 - x0) * (y - y0) >= (y1 - y0) * (x - x0))

    left = bisect_right(curve, x + y, first, stop, key=_along) - 1
    right = left + 1
    on_chain = hidden(left)
    if not on_chain:
        segments = range(stop)
        right = bisect_left(segments, True, right, stop, key=hidden)
        left = bisect_left(segments, True, first - 1, left, key=lambda i: not hidden(i))

    (x0, y0), (x1, y1) = corner(left), corner(right)
    reach = (x - x0, y - y0)
    if on_chain:
        weight = 1 / (x1 - x0 + y1 - y0)
        return _Step(left, right, left if reach == ORIGIN else right, weight, weight, reach)
    area = reach[0] * (y1 - y) - reach[1] * (x1 - x)
    return _Step(left, right, left + 1, (y1 - y) / area, (x - x1) / area, reach)
