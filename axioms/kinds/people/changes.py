"""Changes that only a table of people can have."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from random import Random
from typing import TypeAlias, cast

from allocators import Instance, Q
from allocators.labels import printable
from axioms.changes.base import Change, LazySteps
from axioms.core.domain import Domain
from axioms.core.kinds import kind_of
from axioms.core.people import People
from axioms.core.runs import Case, Problem, Run
from axioms.core.wording import listing, number, subject
from axioms.generation.generator import Generator

Claim: TypeAlias = tuple[int, str]
Order: TypeAlias = tuple[int, ...]

_MOST_ROWS_PERMUTED = 4


class NewPrivilege(Change):
    """One person declares a privilege. A step is their position, and the privilege's column."""

    def apply(self, before: Run, step: Claim) -> Problem | None:
        people, (position, name) = cast(People, before.instance), step
        if people.buckets[position].row[name]:
            return None
        return Problem(people.edited(position, {name: True}), before.k, range(len(people.buckets)))

    def every(self, instance: Instance, k: Q, domain: Domain) -> list[Claim]:
        people = cast(People, instance)
        return [
            (position, name)
            for position, person in enumerate(people.buckets)
            for name in people.columns.privileges
            if not person.row[name]
        ]

    def sample(self, rng: Random, instance: Instance, k: Q, generator: Generator) -> Claim | None:
        claims = self.every(instance, k, generator.domain)
        return rng.choice(claims) if claims else None

    def between(self, first: Problem, second: Problem) -> Claim | None:
        people = cast(People, first.instance)
        moved = kind_of(people).mover(people, second.instance)
        claims = [(moved[0], name) for name in people.columns.privileges] if moved else []
        return next((claim for claim in claims if self.leads_to(first, claim, second)), None)

    def carry(self, old: Case, new: Problem, targets: Sequence[int | None]) -> list[Claim]:
        target = targets[old.step[0]]
        return [] if target is None else [(target, old.step[1])]

    def describe(self, before: Run, after: Run) -> str:
        claim = self.between(Problem(before.instance, before.k), Problem(after.instance, after.k))
        assert claim is not None
        who = subject(before.instance.buckets[claim[0]])
        return (
            f"Now {who} declares {printable(claim[1])}, and the budget stays at {number(before.k)}."
        )


class Shuffle(Change):
    """The rows come in another order. A step lists their old positions in the new order."""

    def apply(self, before: Run, step: Order) -> Problem | None:
        if not self.weight(step):
            return None
        people = cast(People, before.instance)
        return Problem(People([people.buckets[i] for i in step], people.columns), before.k, step)

    def every(self, instance: Instance, k: Q, domain: Domain) -> Iterator[Order]:
        """Swaps of neighbours first. They lead to every order, so they suffice for long tables."""
        rows = tuple(range(len(instance.buckets)))
        yield from self.single_steps(instance, k, domain)
        if len(rows) <= _MOST_ROWS_PERMUTED:
            yield from (order for order in permutations(rows) if self.weight(order) > 2)

    def single_steps(self, instance: Instance, k: Q, domain: Domain) -> Sequence[Order]:
        rows = range(len(instance.buckets))
        return LazySteps(len(rows) - 1, lambda i: (*rows[:i], i + 1, i, *rows[i + 2 :]))

    def sample(self, rng: Random, instance: Instance, k: Q, generator: Generator) -> Order:
        rows = range(len(instance.buckets))
        return tuple(rows[::-1] if rng.random() < 0.3 else rng.sample(rows, len(rows)))

    def between(self, first: Problem, second: Problem) -> Order | None:
        origins = kind_of(first.instance).match(first.instance, second.instance)
        if None in origins or len(origins) != len(first.instance.buckets):
            return None
        order = cast(Order, tuple(origins))
        return order if self.leads_to(first, order, second) else None

    def carry(self, old: Case, new: Problem, targets: Sequence[int | None]) -> list[Order]:
        return [tuple(target for i in old.step if (target := targets[i]) is not None)]

    def simpler(self, case: Case) -> Iterator[Order]:
        for position, origin in enumerate(case.step):
            if position != origin:
                order = list(case.step)
                order[position], order[origin] = order[origin], origin
                yield tuple(order)

    def weight(self, step: Order) -> int:
        return sum(abs(position - origin) for position, origin in enumerate(step))

    def describe(self, before: Run, after: Run) -> str:
        ids = [printable(person.id) for person in cast(People, after.instance).buckets]
        return f"The same rows come in the order {listing(ids, 12)}."
