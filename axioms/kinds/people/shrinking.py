"""The shrinker's moves on a table of people.

A move yields lists with one row per old row, and None for whoever is dropped.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import TypeAlias, cast

from allocators import exact
from allocators.labels import Group
from axioms.core.domain import Domain
from axioms.core.plain import halvings
from axioms.kinds.people.columns import ID, Cell, Columns, Record, Values, is_number
from axioms.kinds.people.table import People

Rows: TypeAlias = Sequence[Record | None]

_FEW = 10
_READ = 200  # The digits of later rows are not worth counting: nobody will check them by hand.


def build(rows: Rows, old: People) -> tuple[People, list[int | None]] | None:
    kept = [row for row in rows if row]
    positions = iter(range(len(kept)))
    targets = [next(positions) if row else None for row in rows]
    return (People.of(kept, old.columns), targets) if kept else None


def sort_key(people: People, domain: Domain) -> tuple[object, ...]:
    rows, columns = [person.row for person in people.members], people.columns
    usual = _usual_names(people, domain)
    return (
        len(rows),
        len(people.groups),
        sum(bool(row[name]) for row in rows for name in columns.privileges),
        sum(len({row[name] for row in rows}) for name in columns.further),
        -len({row[columns.score] for row in rows}),  # A tie that is left is one that matters.
        sum(_digits(row[n]) for row in rows[:_READ] for n in (columns.score, *columns.further)),
        len(usual.keys() - usual.values()),
        sum(group != label for group, label in usual.items()),
        sum(row[ID] != f"p{number}" for number, row in enumerate(rows, start=1)),
    )


def _digits(value: Cell) -> int:
    return max(1, len(str(value).replace(".", "").strip("-0"))) if is_number(value) else 0


def _usual_names(people: People, domain: Domain) -> dict[Group, Group]:
    if people.columns.group is None or domain.labels is not None:
        return {}
    return {group: domain.label(index) for index, group in enumerate(people.groups)}


def _without(people: People, gone: Sequence[int] | set[int]) -> list[Record | None]:
    return [None if i in gone else person.row for i, person in enumerate(people.members)]


def _with_cell(rows: Rows, position: int, name: str, value: Cell) -> Rows:
    return [row and row | {name: value} if i == position else row for i, row in enumerate(rows)]


def _drop_rows(people: People, domain: Domain) -> Iterator[Rows]:
    length = len(people.members)
    for group in people.groups if 1 < len(people.groups) <= 20 else ():
        yield _without(
            people, {i for i, person in enumerate(people.members) if person.group == group}
        )
    if length > _FEW:
        # Every other person of each group, which keeps the proportions.
        spans = [cast(Sequence[int], people.instance.span(group)) for group in people.groups]
        for parity in (1, 0):
            yield _without(people, {i for span in spans for i in span[parity::2]})
    for part in halvings(length):
        yield _without(people, part)


def _merge_groups(people: People, domain: Domain) -> Iterator[Rows]:
    for kept, joining in combinations(people.groups[:4], 2):
        yield _relabelled(people, {joining: kept})


def _relabelled(people: People, names: Mapping[Group, Group]) -> Rows:
    column = str(people.columns.group)
    return [p.row | {column: cast(Cell, names.get(p.group, p.group))} for p in people.members]


def _plainer_columns(people: People, domain: Domain) -> Iterator[Rows]:
    rows = people.rows
    for name, values in people.columns.values.items():
        for value in values.spread(2) if name != people.columns.score else ():
            yield [row | {name: value} for row in rows]
        if values.numeric:
            seen = {v: i for i, v in enumerate(sorted({row[name] for row in rows}, key=exact))}
            yield from _respaced(rows, name, values, [seen[row[name]] for row in rows])


def _untie_scores(people: People, domain: Domain) -> Iterator[Rows]:
    rows, name = people.rows, people.columns.score
    for direction in (-1, 1):
        order = sorted(range(len(rows)), key=lambda i: (exact(rows[i][name]), direction * i))
        ranks = sorted(range(len(rows)), key=order.__getitem__)
        yield from _respaced(rows, name, people.columns.scores, ranks)


def _respaced(
    rows: Sequence[Record], name: str, values: Values, ranks: list[int]
) -> Iterator[Rows]:
    """The column as round values, evenly apart, in the order of these ranks."""
    levels = max(ranks) + 1
    for plain in (values.spread(11)[1:-1], values.spread(11), values.spread(101)[1:]):
        if levels <= len(plain):
            places = [(2 * rank + 1) * len(plain) // (2 * levels) for rank in ranks]
            yield [row | {name: plain[place]} for row, place in zip(rows, places, strict=True)]


def _plainer_cells(people: People, domain: Domain) -> Iterator[Rows]:
    rows = people.rows
    for position, row in enumerate(rows if len(rows) <= 2 * _FEW else ()):
        for name in people.columns.values:
            for value in _plainer(people.columns, name, row[name], rows):
                yield _with_cell(rows, position, name, value)


def _plainer(columns: Columns, name: str, value: Cell, rows: Sequence[Record]) -> list[Cell]:
    others = (
        []
        if name == columns.score
        else [rows[0][name], rows[-1][name], *[False] * (name in columns.privileges)]
    )
    rounded: list[Cell] = []
    if isinstance(value, int | float) and is_number(value):
        rounded = [type(value)(float(f"{value:.{digits}g}")) for digits in (1, 2)]
    return [one for one in rounded + others if columns.values[name].holds(one)]


def _usual_labels_and_ids(people: People, domain: Domain) -> Iterator[Rows]:
    if usual := _usual_names(people, domain):
        yield _relabelled(people, usual)
        yield _relabelled(people, dict(zip(sorted(usual, key=repr), usual.values(), strict=True)))
    yield [row | {ID: f"p{number}"} for number, row in enumerate(people.rows, start=1)]


def _drop_and_adjust(people: People, domain: Domain) -> Iterator[Rows]:
    """Two people fewer; or one, and someone else changed to make up for it."""
    rows, columns = people.rows, people.columns
    positions = range(len(rows) if len(rows) <= _FEW else 0)
    for pair in combinations(positions, 2):
        yield _without(people, pair)
    for leaver in positions if len(rows) <= 6 else ():
        for position in positions:
            for name in columns.names[1:] if position != leaver else ():
                yield _with_cell(_without(people, [leaver]), position, name, rows[leaver][name])


MOVES = (
    _drop_rows,
    _merge_groups,
    _untie_scores,
    _plainer_columns,
    _plainer_cells,
    _usual_labels_and_ids,
)
LAST_MOVES = (_drop_and_adjust,)
