"""Shuffling the rows, and the general changes as they are made to a table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from random import Random
from typing import Any, TypeAlias, cast

from allocators import InputError, Q
from allocators.labels import printable
from axioms.changes.scores import HigherScore
from axioms.changes.symmetries import Scaling
from axioms.changes.variants import Variants
from axioms.core.change import Change, LazyList, leads_to
from axioms.core.domain import Domain
from axioms.core.generator import Generator
from axioms.core.populations import Origins, Population
from axioms.core.runs import Case, Problem, Run
from axioms.core.wording import listing
from axioms.kinds.people.edits import BetterScore
from axioms.kinds.people.frames import read_given
from axioms.kinds.people.reading import read_rows
from axioms.kinds.people.table import People

Order: TypeAlias = tuple[int, ...]


class Shuffle(Change):
    """The rows come in another order. A step lists their old positions in the new order."""

    def apply(self, before: Run, step: Order) -> Problem | None:
        if not self.weight(step):
            return None
        people = cast(People, before.population)
        return Problem(people.holding([people.members[i] for i in step]), before.k, step)

    def steps(self, population: Population, k: Q, domain: Domain) -> Iterator[Order]:
        """Swaps of neighbours first, since they lead to every order."""
        rows = tuple(range(len(population.members)))
        yield from self.single_steps(population, k, domain)
        yield from (order for order in permutations(rows) if self.weight(order) > 2)

    def single_steps(self, population: Population, k: Q, domain: Domain) -> Sequence[Order]:
        rows = range(len(population.members))
        return LazyList(len(rows) - 1, lambda i: (*rows[:i], i + 1, i, *rows[i + 2 :]))

    def sample(self, rng: Random, population: Population, k: Q, generator: Generator) -> Order:
        rows = range(len(population.members))
        return tuple(rows[::-1] if rng.random() < 0.3 else rng.sample(rows, len(rows)))

    def between(self, first: Problem, second: Problem) -> Order | None:
        origins = second.population.origins(first.population)
        if None in origins or len(origins) != len(first.population.members):
            return None
        order = cast(Order, tuple(origins))
        return order if leads_to(self, first, order, second) else None

    def carry(self, old: Case, new: Problem, targets: Origins) -> list[Order]:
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
        was, now = before.population.members, cast(People, after.population).members
        ids = [printable(str(one.id)) for one, old in zip(now, was, strict=True) if one != old]
        if len(ids) < len(now):
            return f"Some rows change places, and now come in the order {listing(ids, 12)}."
        return f"The same rows come in the order {listing(ids, 12)}."


class RepeatedRows(Scaling):
    says = "Each row appears {0} times, and the budget is multiplied by {0}."


class TableVariants(Variants):
    def _show(self, population: People, k: Q) -> tuple[Any, Any]:
        return population.table, int(k)

    def _read(self, given: object, original: People) -> People:
        columns = original.columns
        rows, _ = read_rows(
            read_given(given), replace(columns.declared, id=columns.id, layout=columns.layout)
        )
        if rows[0].keys() != set(columns.names):
            raise InputError("A variant must have the columns of the table that it is made from.")
        return People.of([{name: row[name] for name in columns.names} for row in rows], columns)


def for_tables(change: Change) -> Change:
    if type(change) is Variants:
        return TableVariants(change._function, change._says)
    counterpart = {HigherScore: BetterScore, Scaling: RepeatedRows}.get(type(change))
    return counterpart() if counterpart else change
