"""The changes in which one cell of one person's row is edited."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice, product
from random import Random
from typing import Any, NamedTuple, cast

from allocators import Q
from allocators.labels import printable
from axioms.changes.scores import HigherScore
from axioms.core.change import Change, in_turn, leads_to
from axioms.core.domain import Domain
from axioms.core.generator import Generator
from axioms.core.populations import Origins, moved
from axioms.core.randomness import sometimes
from axioms.core.runs import Case, Problem, Run
from axioms.core.wording import number, subject
from axioms.kinds.people.cells import Cell, is_named, shown
from axioms.kinds.people.columns import Columns
from axioms.kinds.people.disguising import is_plain, placeholders
from axioms.kinds.people.domain import grid_of
from axioms.kinds.people.margins import sides
from axioms.kinds.people.table import People
from axioms.kinds.people.values import means_yes

_MOST_NEIGHBOURS = 30  # Of the table's own values, so many are listed.


class NewCell(NamedTuple):
    position: int
    column: str
    value: Cell
    real: bool = False
    """Whether the value may be a real person's."""


def _new_cell(table: People, position: int, column: str, value: Cell) -> NewCell:
    return NewCell(position, column, value, not is_plain(table.columns, column, value))


class Edit(Change):
    """A subclass says in which columns, and from what to what."""

    grid = "to a few values of the column"

    def __init__(self, column: str = "", *, harms_winners: bool = True) -> None:
        self.column, self.harms_winners = column, harms_winners
        """Whether it is a winner's edit that can break the axiom, and not a loser's."""

    def columns(self, table: People) -> Sequence[str]:
        return (self.column,)

    def allows(self, columns: Columns, column: str, old: Cell, new: Cell) -> bool:
        raise NotImplementedError

    def values(self, table: People, column: str, domain: Domain) -> Sequence[Cell]:
        """Those to list, in the order in which they are tried."""
        known = table.columns.values.get(column)
        listed = grid_of(known, 3, domain) if known else [domain.label(0), domain.label(1)]
        own = dict.fromkeys(person.row[column] for person in table.members)
        near = list(own)[:: 1 + len(own) // _MOST_NEIGHBOURS]
        return self.in_order(table, column, dict.fromkeys([*listed, *near]))

    def in_order(self, table: People, column: str, values: Iterable[Cell]) -> list[Cell]:
        return list(values)

    def says(self, who: str, column: str, old: Cell, new: Cell) -> str:
        return f"The {column} of {who} changes from {shown(old)} to {shown(new)}"

    def _fits(self, table: People, position: int, column: str, new: Cell) -> bool:
        return self.allows(table.columns, column, table.members[position].row[column], new)

    def apply(self, before: Run, step: NewCell) -> Problem | None:
        table, (position, column, value, _) = cast(People, before.population), step
        if not self._fits(table, position, column, value):
            return None
        return Problem(table.edited(position, {column: value}), before.k, range(len(table.members)))

    def _edits(
        self, table: People, position: int, column: str, values: Iterable[Cell]
    ) -> Iterator[NewCell]:
        fitting = (new for new in values if self._fits(table, position, column, new))
        return (_new_cell(table, position, column, new) for new in fitting)

    def _for_each(self, table: People, domain: Domain) -> list[Iterator[NewCell]]:
        """For each person and column, the edits."""
        values = {column: self.values(table, column, domain) for column in self.columns(table)}
        places = product(range(len(table.members)), values)
        return [self._edits(table, position, column, values[column]) for position, column in places]

    def steps(self, population: Any, k: Q, domain: Domain) -> Iterator[NewCell]:
        return in_turn(self._for_each(population, domain))

    def single_steps(self, population: Any, k: Q, domain: Domain) -> list[NewCell]:
        return list(filter(None, (next(one, None) for one in self._for_each(population, domain))))

    def likely_steps(self, before: Run, generator: Generator) -> Iterator[NewCell]:
        """Both ends of each class's winners, or of its losers, with values from the whole range."""
        table = cast(People, before.population)

        def edits(side: Sequence[int], column: str) -> Iterator[NewCell]:
            known = table.columns.values.get(column)
            spread = self.in_order(table, column, known.spread(9) if known else ())[::-1]
            beside = [table.members[i].row[column] for i in (side[len(side) // 2], *side[1:2])]
            values = [*spread[:1], *beside, *spread, *self.values(table, column, generator.domain)]
            ends = dict.fromkeys((side[0], side[-1], *side[1:-1][:3]))
            return in_turn(self._edits(table, i, column, dict.fromkeys(values)) for i in ends)

        chosen = sides(before)[not self.harms_winners]
        return in_turn(edits(side, column) for side in chosen for column in self.columns(table))

    def draw(self, rng: Random, table: People, position: int, column: str, generator: Any) -> Cell:
        return generator.other_cell(rng, table, position, column)

    def sample(self, rng: Random, population: Any, k: Q, generator: Any) -> NewCell | None:
        for _ in range(6):
            position = rng.randrange(len(population.members))
            column = rng.choice(self.columns(population))
            new = self.draw(rng, population, position, column, generator)
            if self._fits(population, position, column, new):
                return _new_cell(population, position, column, new)
        return None

    def close_calls(self, rng: Random, before: Run, generator: Any) -> list[Case]:
        """A person and a copy compete for one place. Any point that an edit wins or loses then
        settles it, for one of the two, however the rule breaks ties."""
        table = cast(People, before.population)
        if not table.columns.sample or sometimes(rng, 0.4):
            return []
        everyone = range(len(table.members))
        position = rng.choice(list(compress(everyone, table.eligible or ())) or everyone)
        row, column = table.members[position].row, rng.choice(self.columns(table))
        low, high = generator.close_values(rng, column) or (row[column], row[column])
        drawn = self.draw(rng, table, position, column, generator)
        pairs = [(low, high), (high, low), (row[column], drawn), (drawn, row[column])]
        for old, new in pairs[2 * sometimes(rng, 0.25) :]:
            if self.allows(table.columns, column, old, new):
                others = rng.sample(table.rows, min(len(everyone), rng.choice((0, 0, 0, 1, 3))))
                twins = People.identified([row | {column: old}] * 2 + others, table.columns)
                k = Q(rng.randint(1, 1 + len(others)))
                cases = (Case(twins, k, _new_cell(twins, one, column, new)) for one in (0, 1))
                return list(filter(generator.domain.allows_problem, cases))
        return []

    def between(self, first: Problem, second: Problem) -> NewCell | None:
        old, new = cast(People, first.population), cast(People, second.population)
        was, now = moved(old, new) or (0, 0)
        steps = (NewCell(was, name, new.members[now].row[name]) for name in self.columns(old))
        return next((step for step in steps if leads_to(self, first, step, second)), None)

    def carry(self, old: Case, new: Problem, targets: Origins) -> Iterator[NewCell]:
        position, column, value, _ = old.step
        if (target := targets[position]) is None:
            return
        was, now = cast(People, old.population), cast(People, new.population)
        yield _new_cell(now, target, column, value)
        # The column may have been respaced, so aim at whoever was just at or past the new value.
        pairs = zip(was.members, targets, strict=True)
        kept = {person.row[column]: t for person, t in pairs if t is not None}
        ordered = self.in_order(was, column, kept)
        past = (one for one in ordered if not self.allows(was.columns, column, one, value))
        for nearest in islice(past, 1):
            yield _new_cell(now, target, column, now.members[kept[nearest]].row[column])
        if old.step.real:
            yield from islice(
                self._edits(now, target, column, placeholders(now.columns, column)), 12
            )

    def simpler(self, case: Case) -> Iterator[NewCell]:
        table, (position, column, _, _) = cast(People, case.population), case.step
        values = [*self.values(table, column, Domain())[:60], *placeholders(table.columns, column)]
        return self._edits(table, position, column, values)

    def weight(self, step: NewCell) -> tuple[bool, int]:
        return step.real, len(str(step.value))

    def describe(self, before: Run, after: Run) -> str:
        step = self.between(
            Problem(before.population, before.k), Problem(after.population, after.k)
        )
        assert step is not None
        person = cast(People, before.population).members[step.position]
        says = self.says(subject(person), step.column, person.row[step.column], step.value)
        return f"{printable(says)}, and the budget stays at {number(before.k)}."


class HigherValue(Edit):
    def _rank(self, columns: Columns, column: str, value: Cell) -> Q:
        return columns.values[column].rank(value)

    def allows(self, columns: Columns, column: str, old: Cell, new: Cell) -> bool:
        if old is None or new is None:
            return False
        return bool(self._rank(columns, column, new) > self._rank(columns, column, old))

    def in_order(self, table: People, column: str, values: Iterable[Cell]) -> list[Cell]:
        filled = (value for value in values if value is not None)
        return sorted(filled, key=lambda value: self._rank(table.columns, column, value))

    def says(self, who: str, column: str, old: Cell, new: Cell) -> str:
        return f"The {column} of {who} rises from {shown(old)} to {shown(new)}"


class BetterScore(HigherValue):
    grid = HigherScore.grid

    def columns(self, table: People) -> Sequence[str]:
        return (str(table.columns.score),)

    def _rank(self, columns: Columns, column: str, value: Cell) -> Q:
        return columns.merit(value)

    def says(self, who: str, column: str, old: Cell, new: Cell) -> str:
        return f"The score of {who} improves from {shown(old)} to {shown(new)}"


class NewPrivilege(Edit):
    grid = ""

    def columns(self, table: People) -> Sequence[str]:
        return table.columns.privileges

    def allows(self, columns: Columns, column: str, old: Cell, new: Cell) -> bool:
        return means_yes(new) and not means_yes(old)

    def says(self, who: str, column: str, old: Cell, new: Cell) -> str:
        return f"Now {who} declares {column}"


class AnyValue(Edit):
    def allows(self, columns: Columns, column: str, old: Cell, new: Cell) -> bool:
        return bool(old != new)


class _ToOneValue(Edit):
    grid = ""

    def draw(self, rng: Random, table: People, position: int, column: str, generator: Any) -> Cell:
        return self.values(table, column, generator.domain)[0]


class Switching(_ToOneValue):
    """To the value that this text names."""

    def __init__(self, column: str, text: str, *, harms_winners: bool) -> None:
        super().__init__(column, harms_winners=harms_winners)
        self._text = text

    def allows(self, columns: Columns, column: str, old: Cell, new: Cell) -> bool:
        return is_named(new, self._text) and not is_named(old, self._text)

    def values(self, table: People, column: str, domain: Domain) -> Sequence[Cell]:
        if known := table.columns.values.get(column):
            return [known.named(self._text)]
        return [next((one for one in domain.labels or () if is_named(one, self._text)), self._text)]


class Blanking(_ToOneValue):
    def allows(self, columns: Columns, column: str, old: Cell, new: Cell) -> bool:
        return new is None and old is not None

    def values(self, table: People, column: str, domain: Domain) -> Sequence[Cell]:
        return [None]

    def says(self, who: str, column: str, old: Cell, new: Cell) -> str:
        return f"The {column} of {who}, which was {shown(old)}, is left blank"
