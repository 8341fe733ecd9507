"""A table of people, in the order of its rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Any, Self, cast

from allocators import Allocation, Bucket, InputError, Instance, Q
from allocators.instance import Totals
from allocators.labels import Group
from allocators.numbers import ONE, ZERO
from axioms.core.intervals import bounds
from axioms.core.populations import Individual, Individuals, Origins, Renaming
from axioms.kinds.people.cells import Cell, Record
from axioms.kinds.people.columns import MOST_MADE_UP, Columns


class Person(Individual, Bucket):
    """A bucket of one. Its `probability` is the score, negated if lower is better."""

    noun = "person"
    row: Record
    id: Cell

    @classmethod
    def of(cls, row: Record, columns: Columns) -> Self:
        merit = ZERO if columns.score is None else columns.merit(row[columns.score])
        person = tuple.__new__(cls, (columns.group_of(row), merit, ONE))
        person.row, person.id = row, row[columns.id]
        return person

    @property
    def name(self) -> Cell:
        return self.id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Person) and self.row == other.row

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.id)


class People(Individuals[Person]):
    """It is immutable: a rule gets a copy of the rows."""

    def __init__(self, persons: Iterable[Person], columns: Columns) -> None:
        super().__init__(persons)
        self.columns = columns

    def holding(self, members: Iterable[Person]) -> Self:
        return type(self)(members, self.columns)

    def under(self, columns: Columns) -> Self:
        """The same table, with more known about its columns."""
        other = type(self)(self.members, columns)
        other.eligible = self.eligible
        return other

    @classmethod
    def of(cls, rows: Iterable[Record], columns: Columns) -> Self:
        """Build without checks."""
        return cls([Person.of(row, columns) for row in rows], columns)

    @classmethod
    def identified(cls, rows: Iterable[Record], columns: Columns) -> Self:
        """Made-up people are numbered. Real ones keep their ids, and only copies get new ones."""
        rows, id = list(rows), columns.id
        if not columns.sample:
            numbered = ({id: "", **row} | {id: f"p{n}"} for n, row in enumerate(rows, start=1))
            return cls.of(numbered, columns)
        seen, taken, numbers = set(), {row[id] for row in rows}, count(MOST_MADE_UP + 1)
        for position, row in enumerate(rows):
            if row[id] in seen:
                copies = (with_number(row, number, columns) for number in numbers)
                rows[position] = next(copy for copy in copies if copy[id] not in taken)
            seen.add(row[id])
        return cls.of(rows, columns)

    @property
    def rows(self) -> list[Record]:
        """A fresh list of dicts. In pandas, an index that is not the default is among the cells."""
        return [dict(person.row) for person in self.members]

    @property
    def table(self) -> Any:
        """The table as the rule gets it."""
        return self.columns.layout.build([person.row for person in self.members])

    @cached_property
    def positions_by_key(self) -> dict[str, dict[Cell, int]]:
        """For each column that tells the rows apart, where each of its values stands."""
        rows = [person.row for person in self.members]
        return {key: {row[key]: n for n, row in enumerate(rows)} for key in self.columns.keys}

    @cached_property
    def positions_by_text(self) -> dict[str, dict[str, int]]:
        """The same, for ids as a program prints them. The first of two that print alike counts."""
        return {
            key: {str(id): position for id, position in reversed(ids.items())}
            for key, ids in self.positions_by_key.items()
        }

    def shares(self, values: Iterable[Any]) -> "TableShares":
        return TableShares.on(self, values)

    def edited(self, position: int, cells: Record) -> Self:
        persons = list(self.members)
        persons[position] = Person.of(persons[position].row | cells, self.columns)
        return self.holding(persons)

    def alike(self, *, but: Iterable[str | None] = ()) -> list[list[int]]:
        """The positions of eligible people of one group who agree in every column that the rule
        reads, but these. Those with a blank score are left out if the score is among them."""
        columns, free = self.columns, set(but)
        unread = columns.ignored.difference(columns.groups)
        names = [name for name in columns.editable if name not in free and name not in unread]
        scored = columns.score if columns.score in free else None
        classes: dict[tuple[object, ...], list[int]] = {}
        for position, person in enumerate(self.members):
            eligible = self.eligible is None or self.eligible[position]
            if eligible and (scored is None or person.row[scored] is not None):
                classes.setdefault(tuple([person.row[n] for n in names]), []).append(position)
        return list(classes.values())

    @cached_property
    def _hash(self) -> int:
        return hash(tuple([frozenset(person.row.items()) for person in self.members]))

    def __repr__(self) -> str:
        return repr(self.rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, ((self.rows, self.eligible), self.columns)

    @cached_property
    def view(self) -> "ScoreView":
        return ScoreView(self)

    @property
    def instance(self) -> "ScoreView":
        if self.columns.score is None:
            raise InputError("The table has no score, so it has no instance. Use rows.")
        return self.view

    def renamed(self, names: Renaming) -> tuple[Self, Origins]:
        """The rows stay in their order: `row_order` is an axiom of its own."""
        columns, new = self.columns, dict(names)
        cells: Mapping[Group, Record] = columns.known_groups | {
            person.group: {name: person.row[name] for name in columns.groups}
            for person in self.members
        }
        rows = [
            person.row | (cells.get(label := new[person.group]) or {columns.groups[0]: label})
            for person in self.members
        ]
        return self.of(rows, columns), range(len(rows))

    def scaled(self, factor: Q) -> tuple[Self, Origins]:
        """Copies stand right after their original."""
        columns, times = self.columns, int(factor)
        numbers = [p.id for p in self.members if type(p.id) in (int, float)]
        width = 10 ** len(str(int(max(map(abs, numbers), default=0))))

        def copy(row: Record, number: int) -> Record:
            return row | {
                key: f"{row[key]}#{number}" if type(row[key]) is str else row[key] + number * width
                for key in columns.keys
            }

        rows = [
            copy(p.row, n) if n > 1 else p.row for p in self.members for n in range(1, times + 1)
        ]
        return self.of(rows, columns), [position // times for position in range(len(rows))]

    def by_falling_score(self, shares: Sequence[Any]) -> Iterator[tuple[list[Any], list[Person]]]:
        """Equal scores go by falling share, so that no way of breaking a tie looks like a rise."""
        pairs = list(zip(shares, self.members, strict=True))
        for positions in self.alike(but=[self.columns.score]):
            if len(peers := [pairs[position] for position in positions]) > 1:
                peers.sort(key=lambda pair: (pair[1].probability, bounds(pair[0])), reverse=True)
                if peers[0][1].probability != peers[-1][1].probability:
                    yield [share for share, _ in peers], [person for _, person in peers]


def with_number(row: Record, number: int, columns: Columns, digits: int = 1) -> Record:
    """The row under a made-up id."""
    return row | {key: columns.made_up.nth(number, row[key], digits) for key in columns.keys}


def _unpickled(content: tuple[list[Record], Sequence[bool] | None], columns: Columns) -> People:
    people = People.of(content[0], columns)
    people.eligible = content[1]
    return people


class _Positions(tuple[int, ...]):
    """Where a group's people are, best score first. It indexes as a slice does."""


class _ByPositions(tuple[Any, ...]):
    __slots__ = ()

    def __getitem__(self, index: Any) -> Any:
        if type(index) is _Positions:
            return tuple([tuple.__getitem__(self, position) for position in index])
        return tuple.__getitem__(self, index)


class ScoreView(Instance):
    """A table as the paper's model sees it: one bucket for each row, in the table's order."""

    table: People

    def __init__(self, table: People) -> None:
        spans: dict[Group, list[int]] = {group: [] for group in table.groups}
        for position, person in sorted(enumerate(table.members), key=lambda pair: -pair[1][1]):
            spans[person.group].append(position)
        self.__dict__.update(
            table=table,
            buckets=_ByPositions(table.members),
            groups=table.groups,
            size=table.size,
            _spans={group: _Positions(positions) for group, positions in spans.items()},
        )

    @property
    def rows(self) -> list[Record]:
        return self.table.rows

    @cached_property
    def _totals(self) -> dict[Group, Totals]:
        if not self.table.columns.has_probabilities:
            raise InputError("The scores are not probabilities, so nobody counts as positive.")
        return super()._totals

    def __repr__(self) -> str:
        return repr(self.table)

    def __reduce__(self) -> tuple[Any, ...]:
        return ScoreView, (self.table,)


class TableShares(_ByPositions, Allocation):
    """Each person's chance, in the table's order."""

    table: People

    @classmethod
    def on(cls, table: People, chances: Iterable[Any]) -> Self:
        shares = tuple.__new__(cls, chances)
        shares.table = table
        return shares

    @property
    def instance(self) -> Instance:  # type: ignore[override]
        return self.table.view

    @cached_property
    def spent(self) -> Q:
        return cast(Q, sum(self, ZERO))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.on, (self.table, tuple(self))


def as_buckets(population: Any) -> Instance:
    """Any population that has groups, even a table without a score."""
    return population.view if isinstance(population, People) else cast(Instance, population)


def score_of(instance: Instance, index: int) -> Any:
    """A bucket's probability, or a person's score as a number. It is 0 where there is none."""
    bucket = instance.buckets[index]
    if not isinstance(instance, ScoreView):
        return bucket.probability
    columns = instance.table.columns
    score = None if columns.score is None else cast(Person, bucket).row[columns.score]
    return score if type(score) in (int, float) else bucket.probability
