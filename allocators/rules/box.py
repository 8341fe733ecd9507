"""The most efficient shares whose signatures fit in a square box, and the best place for the box.

The box has its lower left corner at the rates (x, y), and the gap as its side. Once it is placed,
the best shares are greedy inside it. A group whose border runs through the box is served from its
best score down, to a point between where the border enters and where it leaves. A group whose
border passes below the box is held back, at the corner with the highest x and the lowest y.

The places that go to negatives, the `waste`, are a convex and piecewise linear function of (x, y).
Each evaluation gives a plane below that function, so cutting planes find its exact minimum.

A box that cannot spend k exactly needs no constraint. Overspending counts in full as waste, and so
does a place left over. Scaling such shares towards 0 or 1 narrows the gaps and wastes no more.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from allocators.instance import Instance, per_instance
from allocators.lp.cutting import Cut, least_point
from allocators.numbers import ONE, ZERO, Q
from allocators.rules.queues import GroupQueue, Stop, queues


class _Passage(NamedTuple):
    """Where a group's queue reaches each side of the box."""

    queue: GroupQueue
    left: Stop
    bottom: Stop
    right: Stop
    top: Stop

    def position(self, cutoff: Q, *, ties: bool) -> Q:
        """The people served, of those above the cutoff, as nearly as the box allows."""
        wanted = self.queue.above(cutoff, ties=ties)
        entered = max(wanted, self.left.people, self.bottom.people)
        return min(entered, self.right.people, self.top.people)

    @property
    def passes_below(self) -> bool:
        return self.bottom.people > self.right.people


class _Box:
    def __init__(self, instance: Instance, k: Q, gap: Q, x: Q, y: Q) -> None:
        self.instance, self.k, self.gap, self.x, self.y = instance, k, gap, x, y
        self.passages = [
            _Passage(
                queue,
                queue.first_at(x, of_positives=True),
                queue.first_at(y, of_positives=False),
                queue.last_at(x + gap, of_positives=True),
                queue.last_at(y + gap, of_positives=False),
            )
            for queue in queues(instance)
        ]
        self.through = [passage for passage in self.passages if not passage.passes_below]
        held = [passage.queue for passage in self.passages if passage.passes_below]
        self.held_positives = sum([queue.positives[-1] for queue in held], ZERO)
        self.held_negatives = sum([queue.negatives[-1] for queue in held], ZERO)
        self.held_places = self.held_positives * (x + gap) + self.held_negatives * y

    def spent(self, cutoff: Q, *, ties: bool) -> Q:
        return sum([one.position(cutoff, ties=ties) for one in self.through], self.held_places)

    def cutoff(self) -> Q:
        """The probability at which the budget runs out."""
        levels = _cutoffs(self.instance)
        return levels[
            bisect_left(levels, self.k, 0, len(levels) - 1, key=lambda p: self.spent(p, ties=True))
        ]

    def cut(self) -> Cut:
        """A constraint on (waste, x, y) that is tight here, or that rules this box out."""
        worst = max(self.passages, key=lambda one: one.left.people - one.top.people)
        return self._reach(worst) if worst.left.people > worst.top.people else self._tangent()

    def _reach(self, passage: _Passage) -> Cut:
        """The group's border passes above the box: y must rise, or x fall."""
        queue, (people, p) = passage.queue, passage.left
        positives, negatives = queue.positives[-1], queue.negatives[-1]
        per_x = positives * (1 - p) / p
        least = people - (positives + per_x) * self.x - negatives * self.gap
        return Cut((ZERO, -per_x, negatives), least)

    def _tangent(self) -> Cut:
        """With each place priced at the cutoff, add up what the sides of the box gain and cost."""
        price = self.cutoff()
        per_x, per_y = (1 - price) * self.held_positives, -price * self.held_negatives
        efficiency = price * self.k + per_x * (self.x + self.gap) + per_y * self.y
        for passage in self.through:
            queue, left, bottom, right, top = passage
            people, wanted = passage.position(price, ties=False), queue.above(price, ties=False)
            efficiency += queue.positives_among(people) - price * people
            if people == wanted:
                continue
            upright, level = (left, bottom) if people > wanted else (right, top)
            if people == upright.people:
                per_x += queue.positives[-1] * (1 - price / upright.probability)
            else:
                per_y += queue.negatives[-1] * (level.probability - price) / (1 - level.probability)
        return Cut((ONE, per_x, per_y), self.k - efficiency + per_x * self.x + per_y * self.y)

    def positions(self) -> list[Q]:
        """How far each group in `through` is served, if the box does not overspend."""
        cutoff = self.cutoff()
        least, most = self.spent(cutoff, ties=False), self.spent(cutoff, ties=True)
        part = (min(self.k, most) - least) / (most - least) if most > least else ZERO
        return [
            (1 - part) * one.position(cutoff, ties=False) + part * one.position(cutoff, ties=True)
            for one in self.through
        ]

    def shares(self) -> list[Q]:
        positions = self.positions()
        spent, upcoming = sum(positions, self.held_places), iter(positions)
        shares = []
        for passage in self.passages:
            if passage.passes_below:
                shares += _blended(passage.queue, self.x + self.gap, self.y)
            else:
                shares += passage.queue.serving(next(upcoming))
        if spent == self.k:
            return shares
        # Every positive is served, and the rest goes alike to all who are not.
        spare = (self.k - spent) / (self.instance.size - spent)
        return [share + spare * (1 - share) for share in shares]


def greedy_gap(instance: Instance, k: Q) -> Q:
    """The most by which two groups differ in either rate under greedy, whose box is the square."""
    positions, xs, ys = _Box(instance, k, ONE, ZERO, ZERO).positions(), [], []
    for queue, people in zip(queues(instance), positions, strict=True):
        positives = queue.positives_among(people)
        if queue.positives[-1]:
            xs.append(positives / queue.positives[-1])
        if queue.negatives[-1]:
            ys.append((people - positives) / queue.negatives[-1])
    return max(max(rates) - min(rates) for rates in (xs, ys) if rates)


def boxed_shares(instance: Instance, k: Q, gap: Q) -> list[Q]:
    """Greedy's, if they fit. Else take the best box with the lowest x, and then the lowest y."""
    if greedy_gap(instance, k) <= gap:
        return _Box(instance, k, ONE, ZERO, ZERO).shares()

    def box_at(point: Sequence[Q]) -> _Box:
        return _Box(instance, k, gap, point[1], point[2])

    inside_square = [Cut((ZERO, -ONE, ZERO), gap - 1), Cut((ZERO, ZERO, -ONE), gap - 1)]
    return box_at(least_point(3, inside_square, lambda point: box_at(point).cut())).shares()


@per_instance
def _cutoffs(instance: Instance) -> list[Q]:
    return [ONE, *sorted([bucket.probability for bucket in instance.buckets], reverse=True), ZERO]


def _blended(queue: GroupQueue, x: Q, y: Q) -> list[Q]:
    """Reach a signature above the border: mix a threshold with a lottery of as many places."""
    positives = x * queue.positives[-1]
    people = positives + y * queue.negatives[-1]
    even = people / queue.people[-1]
    by_lot = even * queue.positives[-1]
    weight = (positives - by_lot) / (queue.positives_among(people) - by_lot)
    return queue.serving(people, even + weight * (1 - even), even - weight * even)
