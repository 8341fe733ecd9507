"""A table of people, in the order of its rows."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self, cast

from allocators import Allocation, Bucket, InputError, Instance, Q
from allocators.instance import Totals
from allocators.labels import Group
from allocators.numbers import ONE, ZERO
from axioms.core.intervals import bounds
from axioms.core.populations import Individual, Individuals, Origins, Renaming
from axioms.kinds.people.columns import ID, Cell, Columns, Record, cell, is_number

EVERYONE = "everyone"
"""The one group of a table that has no column of groups."""


class Person(Individual, Bucket):
    """A bucket of one. Its `probability` is the score, negated if lower is better."""

    noun = "person"
    row: Record

    @classmethod
    def of(cls, row: Record, columns: Columns) -> Self:
        group = EVERYONE if columns.group is None else row[columns.group]
        person = tuple.__new__(cls, (group, columns.merit(row[columns.score]), ONE))
        person.row = row
        return person

    @property
    def id(self) -> str:
        return cast(str, self.row[ID])

    @property
    def name(self) -> str:
        return self.id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Person) and self.row == other.row

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.row[ID])


class People(Individuals[Person]):
    """It is immutable: a rule gets a copy of the rows."""

    def __init__(self, persons: Iterable[Person], columns: Columns) -> None:
        super().__init__(persons)
        self.columns = columns

    def holding(self, members: Iterable[Person]) -> Self:
        return type(self)(members, self.columns)

    @classmethod
    def of(cls, rows: Iterable[Record], columns: Columns) -> Self:
        """Build without checks."""
        return cls([Person.of(row, columns) for row in rows], columns)

    @classmethod
    def read(cls, table: object, columns: Columns) -> Self:
        """From dicts, or a pandas or polars frame. Without ids, the rows get p1, p2, ..."""
        rows = [_row(number, row, columns) for number, row in enumerate(_records(table), start=1)]
        if not rows:
            raise InputError("A table needs at least one person.")
        seen: dict[object, int] = {}
        for number, row in enumerate(rows, start=1):
            if row.keys() != rows[0].keys():
                raise InputError(f"Row {number} has other columns than row 1.")
            if (first := seen.setdefault(row[ID], number)) != number:
                raise InputError(f"Rows {first} and {number} have the same id {row[ID]!r}.")
        return cls.of(rows, columns.holding(rows))

    @property
    def rows(self) -> list[Record]:
        """The table as a rule sees it: a fresh list of dicts."""
        return [dict(person.row) for person in self.members]

    def edited(self, position: int, cells: Record) -> Self:
        persons = list(self.members)
        persons[position] = Person.of(persons[position].row | cells, self.columns)
        return self.holding(persons)

    @cached_property
    def copies_of_id(self) -> list[str]:
        """The id, and any column such as `applicant_id` that holds the same text in every row."""
        rows = [person.row for person in self.members]
        return [name for name in rows[0] if all(row[name] == row[ID] for row in rows)]

    def alike(self, *, but: Iterable[str] = ()) -> list[list[int]]:
        """The positions of people who agree in every column but the id and these."""
        ignored = {*self.copies_of_id, *but}
        names = [name for name in self.members[0].row if name not in ignored]
        classes: dict[tuple[object, ...], list[int]] = {}
        for position, person in enumerate(self.members):
            classes.setdefault(tuple([person.row[name] for name in names]), []).append(position)
        return list(classes.values())

    @cached_property
    def _hash(self) -> int:
        return hash(tuple([frozenset(person.row.items()) for person in self.members]))

    def __repr__(self) -> str:
        return repr(self.rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (self.rows, self.columns)

    @cached_property
    def instance(self) -> "ScoreView":
        return ScoreView(self)

    def renamed(self, names: Renaming) -> tuple[Self, Origins]:
        """The rows stay in their order: `row_order` is an axiom of its own."""
        new, column = cast(dict[Group, Cell], dict(names)), str(self.columns.group)
        rows = [person.row | {column: new[person.group]} for person in self.members]
        return self.of(rows, self.columns), range(len(rows))

    def scaled(self, factor: Q) -> tuple[Self, Origins]:
        """Copies stand right after their original."""
        persons, copies = [], range(2, int(factor) + 1)
        for person in self.members:
            twins = [person.row | {ID: f"{person.id}#{copy}"} for copy in copies]
            persons += [person, *(Person.of(row, self.columns) for row in twins)]
        return self.holding(persons), [i // int(factor) for i in range(len(persons))]

    def by_falling_score(self, shares: Sequence[Any]) -> Iterator[tuple[list[Any], list[Person]]]:
        """Equal scores go by falling share, so that no way of breaking a tie looks like a rise."""
        pairs = list(zip(shares, self.members, strict=True))
        for positions in self.alike(but=[self.columns.score]):
            if len(peers := [pairs[position] for position in positions]) > 1:
                peers.sort(key=lambda pair: (pair[1].probability, bounds(pair[0])), reverse=True)
                yield [share for share, _ in peers], [person for _, person in peers]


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
        return self.table.instance

    @cached_property
    def spent(self) -> Q:
        return cast(Q, sum(self, ZERO))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.on, (self.table, tuple(self))


def _records(table: Any) -> Iterable[object]:
    if isinstance(table, People | ScoreView):
        return table.rows
    if hasattr(table, "to_dicts"):
        return list(table.to_dicts())
    if hasattr(table, "iloc"):
        return list(table.astype(object).where(table.notna(), None).to_dict("records"))
    if isinstance(table, Iterable) and not isinstance(table, str | Mapping):
        return table
    raise InputError(
        f"A rule that picks people takes a list of dicts or a frame, not {reprlib.repr(table)}."
    )


def _row(number: int, given: object, columns: Columns) -> Record:
    if not isinstance(given, Mapping):
        raise InputError(f"Row {number} is {reprlib.repr(given)}, not a dict.")
    row: Record = {} if ID in given else {ID: f"p{number}"}
    for name, value in given.items():
        try:
            row[name] = cell(value)
        except InputError as error:
            raise InputError(f"Row {number}, column {name!r}: {error}") from None
    for name in columns.names:
        if name not in row:
            hint = " If there are no groups, say group=None." if name == columns.group else ""
            raise InputError(f"Row {number} has no column {name!r}.{hint}")
        value = row[name]
        if name in (ID, columns.group) and value is None:
            raise InputError(f"Row {number} has nothing in the column {name!r}.")
        if name == columns.score and not is_number(value):
            raise InputError(f"Row {number} has {value!r} as its {name}, which is not a number.")
        if name in columns.privileges and value not in (False, True):
            raise InputError(f"Row {number} has {value!r} as its {name}, not True or False.")
    return row | {ID: str(row[ID])}


def score_of(instance: Instance, index: int) -> Any:
    """A bucket's probability, or a person's score as their row has it."""
    if isinstance(instance, ScoreView):
        return instance.table.members[index].row[instance.table.columns.score]
    return instance.buckets[index].probability
