"""Random budgets, departures and arrivals for a population."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, islice
from random import Random
from typing import Any

from allocators import Bucket, Instance, Q, corner_budgets
from allocators.instance import per_instance
from allocators.numbers import ONE, ZERO, is_whole
from allocators.rules.baselines import score_levels
from axioms.changes.departure import Departure
from axioms.core.generator import LARGEST_HINT, Number
from axioms.core.plain import ceil, floor
from axioms.core.randomness import fraction, sometimes, tiny, up_to, weighted
from axioms.core.runs import Case, Problem
from axioms.kinds.buckets import constructions, variations
from axioms.kinds.buckets.populations import Populations

_PAGES = (8, 10, 16, 20, 32, 50, 64, 100)


@per_instance
def _whole_sizes(instance: Instance) -> list[int]:
    return [int(bucket.size) for bucket in instance.buckets]


class BucketGenerator(Populations):
    """Everything random about buckets, for the search and the public strategies."""

    def budget(self, rng: Random, instance: Instance) -> Q:
        size, whole = instance.size, int(instance.size)
        styles: list[tuple[float, Callable[[], Q | int]]] = [
            (22, lambda: rng.randint(0, whole)),
            (14, lambda: size * fraction(rng)),
            (7, lambda: rng.choice((tiny(rng), ONE, Q(up_to(rng, whole)), fraction(rng)))),
            (8, lambda: size - rng.choice((tiny(rng), ONE, Q(up_to(rng, whole)), fraction(rng)))),
            (2, lambda: rng.choice((ZERO, size))),
            (3, lambda: rng.choice((1, 2, 3, 5, 7, 25)) * 10 ** up_to(rng, len(str(whole))) // 10),
            (20, lambda: self._boundary(rng, instance)),
            (9, lambda: self._boundary(rng, instance) + rng.choice((1, -1)) * self._nudge(rng)),
            (6 + len(instance.buckets), lambda: self._inside_a_level(rng, instance)),
            (25 if self.hints.numbers else 0, lambda: self._hinted_budget(rng, instance)),
        ]
        k = Q(weighted(rng, styles)())
        least, most = self.domain.budgets
        if not least <= k <= (size if most is None else min(Q(most), size)):
            k = Q(rng.randint(min(least, whole), whole if most is None else min(most, whole)))
        return Q(floor(k)) if self.domain.whole_budgets else k

    def budgets(self, rng: Random, instance: Instance) -> list[Q]:
        """An instance is dearer to make than a budget, and has many boundaries for one to meet."""
        return [self.budget(rng, instance) for _ in range(3)]

    def corners(self, instance: Instance) -> Sequence[Q]:
        return corner_budgets(instance)

    def telling_budgets(self, rng: Random, instance: Instance) -> Iterator[Q]:
        """One that runs out among the people of each score in turn."""
        ahead = ZERO
        for people, _ in score_levels(instance):
            yield ahead + rng.randint(1, ceil(people))
            ahead += people

    def _nudge(self, rng: Random) -> Q:
        return rng.choice((ONE, tiny(rng), tiny(rng), fraction(rng)))

    def _inside_a_level(self, rng: Random, instance: Instance) -> Q:
        """A budget that runs out among people of one score, if possible of several groups.

        Every rank is as likely, however few people it has; the rule's own counts are likelier.
        """
        levels = score_levels(instance)
        tied = [rank for rank, (_, members) in enumerate(levels) if len(members) > 1]
        rank = rng.choice(tied if tied and sometimes(rng, 0.8) else range(len(levels)))
        if len(levels) > 8 and sometimes(rng, 0.4):
            count = rng.choice(self.lengths or _PAGES) - rng.choice((0, 1, 1))
            ends = list(accumulate(len(members) for _, members in levels))
            rank = min(rng.choice((count, bisect_right(ends, count))), len(levels) - 1)
        people = levels[rank][0]
        whole = people >= 2 and sometimes(rng, 0.6)
        part = rng.randint(1, int(people) - 1) if whole else people * fraction(rng)
        return sum([size for size, _ in levels[:rank]], ZERO) + part

    def _boundary(self, rng: Random, instance: Instance) -> Q:
        """A budget at which some natural rule changes its behaviour."""
        group = rng.choice(instance.groups)
        buckets, totals = instance.buckets_of(group), instance.totals(group)

        def prefix(sizes: list[Q]) -> Q:
            return rng.choice(list(accumulate(sizes)))

        styles: list[tuple[float, Callable[[], Q]]] = [
            (6, lambda: prefix([people for people, _ in score_levels(instance)])),
            (4, lambda: rng.choice(corner_budgets(instance))),
            (2, lambda: prefix([b.size for b in buckets]) * instance.size / totals.size),
            (1, lambda: prefix([b.size for b in buckets])),
            (1, lambda: prefix([b.size for b in instance.buckets])),
            (2, lambda: rng.choice((instance.positives, instance.negatives))),
            (2, lambda: rng.choice((*totals, totals.size, instance.size - totals.size))),
            (1, lambda: rng.choice(buckets).size),
            (1, lambda: instance.size * rng.choice(buckets).probability),
            (0.5, lambda: Q(len(rng.choice((instance.groups, instance.buckets))))),
            (2, lambda: instance.size * Q(rng.randint(1, n := rng.choice((1, 2, 3, 9))), n + 1)),
        ]
        return weighted(rng, styles)()

    def _hinted_budget(self, rng: Random, instance: Instance) -> Q:
        if sometimes(rng, 0.45):
            return instance.size * self.hinted_part(rng)
        amount = rng.choice(self.hints.numbers)
        if amount < 1 and sometimes(rng, 0.4):
            amount = self.hinted_part(rng) + rng.randint(0, floor(instance.size) * 2) // 2
        elif is_whole(amount) and self.wholes and sometimes(rng, 0.4):
            amount = Q(self.hinted_whole(rng))
        elif sometimes(rng, 0.15):
            amount += rng.choice((1, -1)) * self._nudge(rng)
        return instance.size - amount if sometimes(rng, 0.2) else amount

    def leavers(self, rng: Random, instance: Instance, room: int | None) -> tuple[int, ...] | None:
        """How many leave each bucket: at least one, and at most `room`, in all."""
        if room is not None and room < 1:
            return None
        sizes = _whole_sizes(instance)
        everyone = range(len(sizes))
        places: list[tuple[float, Callable[[], Iterable[int]]]] = [
            (5, lambda: [rng.randrange(len(sizes))]),
            (2, lambda: everyone[instance.span(rng.choice(instance.groups))]),
            (2, lambda: [index for index in everyone if sometimes(rng, 0.4)] or [0]),
            (2, lambda: everyone),
        ]
        amounts: list[tuple[float, Callable[[int], int]]] = [
            (4, lambda size: 1),
            (3, lambda size: size),
            (3, lambda size: rng.randint(0, size)),
            (2, lambda size: size - 1),
            (1, lambda size: size // 2),
            (1, lambda size: rng.choice((0, 1, size - 1, size))),
            (0.5, lambda size: size - rng.choice(sizes)),
            (1 if self.wholes else 0, lambda size: self.hinted_whole(rng)),
            (1 if self.wholes else 0, lambda size: size - self.hinted_whole(rng)),
        ]
        chosen, amount = list(weighted(rng, places)()), weighted(rng, amounts)
        leavers = [0] * len(sizes)
        for index in chosen:
            leavers[index] = min(sizes[index], max(0, amount(sizes[index])))
        if not any(leavers):
            leavers[chosen[0]] = 1
        self._keep_enough(rng, instance, leavers)
        if room is not None and sum(leavers) > room:
            # Taking all the room leaves exactly k people, which is an edge of its own.
            left = room if sometimes(rng, 0.5) else up_to(rng, room)
            for index in chosen:
                leavers[index] = min(leavers[index], left)
                left -= leavers[index]
        return tuple(leavers) if any(leavers) else None

    def _keep_enough(self, rng: Random, instance: Instance, leavers: list[int]) -> None:
        """Call people back until the domain's fewest groups, and smallest buckets, remain."""
        least, fewest, buckets = self.domain.sizes.least, self.domain.groups.least, instance.buckets
        for index, bucket in enumerate(buckets if least > 1 else ()):
            if 0 < bucket.size - leavers[index] < least:
                leavers[index] = max(0, int(bucket.size) - least)
        if all(0 in leavers[instance.span(group)] for group in instance.groups[:fewest]):
            return
        present = {b.group for b, gone in zip(buckets, leavers, strict=True) if gone < b.size}
        for group in instance.groups:
            if len(present) < fewest and group not in present:
                index = rng.choice(range(len(buckets))[instance.span(group)])
                leavers[index] = max(0, leavers[index] - least)
                present.add(group)

    def with_arrivals(self, rng: Random, instance: Instance) -> Instance | None:
        """A larger instance of the domain, from which a departure leads to this one."""
        group, p, size = rng.choice(instance.buckets)
        people = 1 if sometimes(rng, 0.6) else up_to(rng, ceil(size))
        if sometimes(rng, 0.4):
            p, people = self.probability(Q(rng.randint(0, 12), 12)), self.domain.sizes.clip(people)
            if sometimes(rng, 0.3) and self.domain.groups.holds(len(instance.groups) + 1):
                labels = map(self.domain.label, range(len(instance.groups) + 1))
                group = next(label for label in labels if label not in instance.groups)
        buckets = list(instance.buckets)
        span = instance.span(group) if group in instance.groups else slice(len(buckets), None)
        joined = Instance.from_rows([*buckets[span], Bucket(group, p, Q(people))])
        buckets[span] = joined.buckets
        larger = Instance._of(buckets)
        return larger if self.domain.allows(larger) else None

    def higher_score(self, rng: Random, instance: Instance, index: int) -> Any:
        """A better score for someone in this bucket, or None."""
        p = instance.buckets[index].probability
        styles: list[tuple[float, Callable[[], Q]]] = [
            (3, lambda: rng.choice(instance.buckets).probability),
            (3, lambda: p + (1 - p) * fraction(rng)),
            (2, lambda: p + tiny(rng)),
            (1, lambda: rng.choice(instance.buckets).probability + tiny(rng)),
            (2, lambda: ONE),
            (3 if self.hints.numbers else 0, lambda: self.hinted_part(rng)),
        ]
        scores = (self.probability(weighted(rng, styles)()) for _ in range(3))
        return next((score for score in scores if score > p), None)

    def factor(self, rng: Random, instance: Instance) -> int:
        """A whole number above 1 by which to multiply an instance."""
        if self.wholes and sometimes(rng, 0.2):
            return max(2, self.hinted_whole(rng))
        biggest = max(bucket.size for bucket in instance.buckets)
        return 1 + up_to(rng, floor(self._largest / biggest))

    def neighbour(self, rng: Random, instance: Instance) -> Instance | None:
        return variations.varied(rng, self, instance)

    def nudged(self, rng: Random, instance: Instance) -> Instance:
        return variations.nudged(rng, self, instance)

    def numbers(self, instance: Instance) -> list[Number]:
        return [
            Number((index, field), getattr(bucket, field), field == "size")
            for index, bucket in enumerate(instance.buckets)
            for field in ("probability", "size")
        ]

    def with_number(self, rng: Random, problem: Problem, place: Any, value: Q) -> Problem | None:
        instance, k = problem.instance, problem.k
        rows, (index, field) = list(instance.buckets), place or (0, "budget")
        if field == "budget":
            k = value
            if k > instance.size:
                rows = list(
                    instance.scaled(Q(ceil(k / instance.size) * rng.randint(1, 3)))[0].buckets
                )
        elif field == "size":
            rows[index] = rows[index]._replace(size=Q(self.domain.sizes.clip(int(value))))
        elif 0 <= value <= 1:
            rows[index] = rows[index]._replace(probability=self.probability(value))
        moved = Instance.from_rows(rows)
        if k > moved.size:
            k = Q(floor(k * moved.size / instance.size))
        return Problem(moved, k) if moved.size <= LARGEST_HINT else None

    def constructions(self, rng: Random, change: object) -> Iterator[Case]:
        """Theorems 3 and 4 and the newcomer bound, for every axiom about departures."""
        if not isinstance(change, Departure):
            return
        if self.domain.groups.holds(2):
            labels = self.labels(rng, 2)
            yield from (
                constructions.theorem4_case(a, labels) for a in (2, 3, 4, 5, 10, 30, 100, 1000)
            )
        for _ in range(25):
            instance = self.population(rng)
            k, groups = self.budget(rng, instance), instance.groups
            yield from islice(constructions.theorem3_cases(instance, k), 12)
            if self.domain.groups.holds(len(groups) + 1):
                names = map(self.domain.label, range(len(groups) + 1))
                yield constructions.newcomer_case(
                    instance, k, next(n for n in names if n not in groups)
                )
