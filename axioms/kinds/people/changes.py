"""The changes that only a table can have, and the others as they are made to a table."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, permutations, product
from random import Random
from typing import Any, NamedTuple, TypeAlias, cast

from allocators import Instance, Q
from allocators.labels import printable
from axioms.changes.scores import HigherScore
from axioms.changes.symmetries import Scaling
from axioms.changes.variants import Variants
from axioms.core.change import Change, LazyList, in_turn, leads_to
from axioms.core.domain import Domain
from axioms.core.generator import Generator
from axioms.core.populations import Origins, Population, moved
from axioms.core.runs import Case, Problem, Run
from axioms.core.wording import listing, number, subject
from axioms.kinds.people.columns import Cell, Columns, Values
from axioms.kinds.people.domain import TableDomain
from axioms.kinds.people.margins import sides
from axioms.kinds.people.table import People

Order: TypeAlias = tuple[int, ...]


class NewCell(NamedTuple):
    position: int
    column: str
    value: Cell


class Edit(Change):
    """One cell of one person's row changes. A subclass says which, and to what."""

    def columns(self, table: People) -> Sequence[str]:
        raise NotImplementedError

    def allows(self, columns: Columns, old: Cell, new: Cell) -> bool:
        raise NotImplementedError

    def values(self, table: People, column: str, domain: Domain) -> Sequence[Cell]:
        """Those to list, in the order in which they are tried."""
        return table.columns.values[column].listed

    def says(self, who: str, column: str, old: Cell, new: Cell) -> str:
        raise NotImplementedError

    def apply(self, before: Run, step: NewCell) -> Problem | None:
        table, (position, column, value) = cast(People, before.population), step
        if not self.allows(table.columns, table.members[position].row[column], value):
            return None
        return Problem(table.edited(position, {column: value}), before.k, range(len(table.members)))

    def _for_each(self, table: People, domain: Domain) -> list[Iterator[NewCell]]:
        """For each person and column, the edits."""

        def edits(position: int, column: str) -> Iterator[NewCell]:
            old = table.members[position].row[column]
            fitting = (new for new in values[column] if self.allows(table.columns, old, new))
            return (NewCell(position, column, new) for new in fitting)

        values = {column: self.values(table, column, domain) for column in self.columns(table)}
        return [edits(*place) for place in product(range(len(table.members)), values)]

    def steps(self, population: Any, k: Q, domain: Domain) -> Iterator[NewCell]:
        return in_turn(self._for_each(population, domain))

    def single_steps(self, population: Any, k: Q, domain: Domain) -> list[NewCell]:
        return list(filter(None, (next(one, None) for one in self._for_each(population, domain))))

    def likely_steps(self, before: Run, generator: Generator) -> Iterator[NewCell]:
        """Each class's last winner and its first, with values from the whole range."""
        table = cast(People, before.population)

        def edits(side: Sequence[int]) -> Iterator[NewCell]:
            for column in self.columns(table):
                spread = self.in_order(table, table.columns.values[column].spread(9))[::-1]
                beside = [table.members[i].row[column] for i in (side[len(side) // 2], *side[1:2])]
                values = dict.fromkeys([spread[0], *beside, *spread])
                for new, position in product(values, dict.fromkeys((side[0], side[-1]))):
                    if self.allows(table.columns, table.members[position].row[column], new):
                        yield NewCell(position, column, new)

        return in_turn(map(edits, sides(before)[0]))

    def in_order(self, table: People, values: Iterable[Cell]) -> list[Cell]:
        return list(values)

    def sample(self, rng: Random, population: Any, k: Q, generator: Any) -> NewCell | None:
        for _ in range(6):
            position = rng.randrange(len(population.members))
            column = rng.choice(self.columns(population))
            new = generator.other_cell(rng, population, position, column)
            if self.allows(population.columns, population.members[position].row[column], new):
                return NewCell(position, column, new)
        return None

    def between(self, first: Problem, second: Problem) -> NewCell | None:
        old, new = cast(People, first.population), cast(People, second.population)
        was, now = moved(old, new) or (0, 0)
        steps = (NewCell(was, name, new.members[now].row[name]) for name in self.columns(old))
        return next((step for step in steps if leads_to(self, first, step, second)), None)

    def carry(self, old: Case, new: Problem, targets: Origins) -> Iterator[NewCell]:
        position, column, value = old.step
        if (target := targets[position]) is None:
            return
        yield NewCell(target, column, value)
        # The column may have been respaced, so aim at whoever was just at or past the new value.
        was, now = cast(People, old.population), cast(People, new.population)
        pairs = zip(was.members, targets, strict=True)
        kept = {person.row[column]: t for person, t in pairs if t is not None}
        past = (one for one in self.in_order(was, kept) if not self.allows(was.columns, one, value))
        for nearest in islice(past, 1):
            yield NewCell(target, column, now.members[kept[nearest]].row[column])

    def simpler(self, case: Case) -> Iterator[NewCell]:
        values = self.values(cast(People, case.population), case.step.column, Domain())
        return (case.step._replace(value=value) for value in values[:60])

    def weight(self, step: NewCell) -> int:
        return len(str(step.value))

    def describe(self, before: Run, after: Run) -> str:
        step = self.between(
            Problem(before.population, before.k), Problem(after.population, after.k)
        )
        assert step is not None
        person = cast(People, before.population).members[step.position]
        says = self.says(subject(person), step.column, person.row[step.column], step.value)
        return f"{says}, and the budget stays at {number(before.k)}."


class BetterScore(Edit):
    grid = HigherScore.grid

    def columns(self, table: People) -> Sequence[str]:
        return (table.columns.score,)

    def allows(self, columns: Columns, old: Cell, new: Cell) -> bool:
        return bool(columns.merit(new) > columns.merit(old))

    def values(self, table: People, column: str, domain: Domain) -> Sequence[Cell]:
        listed = grid_of(table.columns.scores, 3, domain)
        return self.in_order(table, {*listed, *(person.row[column] for person in table.members)})

    def in_order(self, table: People, values: Iterable[Cell]) -> list[Cell]:
        return sorted(values, key=table.columns.merit)

    def says(self, who: str, column: str, old: Cell, new: Cell) -> str:
        return f"The score of {who} improves from {old} to {new}"


class NewPrivilege(Edit):
    def columns(self, table: People) -> Sequence[str]:
        return table.columns.privileges

    def allows(self, columns: Columns, old: Cell, new: Cell) -> bool:
        return bool(new) and not old

    def says(self, who: str, column: str, old: Cell, new: Cell) -> str:
        return f"Now {who} declares {printable(column)}"


def grid_of(values: Values, count: int, domain: Domain) -> Sequence[Cell]:
    """So many values of a column; in a proof, all of them."""
    return (
        values.everything()
        if isinstance(domain, TableDomain) and domain.complete
        else values.spread(count)
    )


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
        ids = [printable(person.id) for person in cast(People, after.population).members]
        return f"The same rows come in the order {listing(ids, 12)}."


class RepeatedRows(Scaling):
    says = "Each row appears {0} times, and the budget is multiplied by {0}."


class TableVariants(Variants):
    def _show(self, population: People) -> Instance:
        return population.instance

    def _read(self, given: object, original: People) -> People:
        return People.read(given, original.columns)


def for_tables(change: Change) -> Change:
    if type(change) is Variants:
        return TableVariants(change._function, change._says)
    counterpart = {HigherScore: BetterScore, Scaling: RepeatedRows}.get(type(change))
    return counterpart() if counterpart else change
