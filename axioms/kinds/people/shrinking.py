"""The shrinker's moves on a table of people.

A move yields lists with one row per old row, and None for whoever is dropped.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from random import Random
from typing import TypeAlias, cast

from allocators.labels import Group
from axioms.core.domain import Domain
from axioms.core.kind import Move
from axioms.core.plain import halvings
from axioms.kinds.people.cells import Cell, Record, is_number
from axioms.kinds.people.columns import MOST_MADE_UP, Columns
from axioms.kinds.people.disguising import has_real_ids, identifies, levels, placeholders, realness
from axioms.kinds.people.table import People, with_number
from axioms.kinds.people.values import means_yes

Rows: TypeAlias = Sequence[Record | None]

_FEW = 10
_RANDOM_NUMBERINGS = 60
_READ = 200  # The digits of later rows are not worth counting: nobody will check them by hand.


def build(rows: Rows, old: People) -> tuple[People, list[int | None]] | None:
    kept = [row for row in rows if row]
    positions = iter(range(len(kept)))
    targets = [next(positions) if row else None for row in rows]
    return (People.of(kept, old.columns), targets) if kept else None


def sort_key(people: People, domain: Domain) -> tuple[object, ...]:
    rows, columns = [person.row for person in people.members], people.columns
    usual, score, read = _usual_names(people, domain), columns.score, rows[:_READ]
    real = [(n, row[n]) for row in read for n in columns.values] if columns.sample else []
    numbers = [name for name in columns.values if name not in columns.privileges]
    return (
        len(rows),
        sum(identifies(columns, *cell) for cell in real),
        sum(realness(columns, *cell) for cell in real),
        len(people.groups),
        sum(means_yes(row[name]) for row in rows for name in columns.privileges),
        sum(row[name] is None for row in read for name in numbers),
        sum(len({row[name] for row in rows}) for name in columns.further),
        # A tie that is left is one that matters.
        len({row[score] for row in rows}) * (1 if score in columns.ignored else -1) if score else 0,
        sum(_digits(row[name]) for row in read for name in numbers),
        len(usual.keys() - usual.values()),
        sum(group != label for group, label in usual.items()),
        has_real_ids(people),
        sum(row != with_number(row, n, columns) for n, row in enumerate(read, start=1)),
    )


def _digits(value: Cell) -> int:
    return max(1, len(str(value).replace(".", "").strip("-0"))) if is_number(value) else 0


def _usual_names(people: People, domain: Domain) -> dict[Group, Group]:
    if people.columns.labelled is None or domain.labels is not None:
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
        spans = [cast(Sequence[int], people.view.span(group)) for group in people.groups]
        for parity in (1, 0):
            yield _without(people, {i for span in spans for i in span[parity::2]})
    for part in halvings(length):
        yield _without(people, part)


def _merge_groups(people: People, domain: Domain) -> Iterator[Rows]:
    for kept, joining in combinations(people.groups[:4], 2):
        yield _relabelled(people, {joining: kept})


def _relabelled(people: People, names: Mapping[Group, Group]) -> Rows:
    renaming = tuple((group, names.get(group, group)) for group in people.groups)
    return people.renamed(renaming)[0].rows


def _unread_columns(people: People, domain: Domain) -> Iterator[Rows]:
    """All at once, since a real table may have hundreds."""
    columns = people.columns
    unread = (name for name in columns.further if name in columns.ignored)
    if cells := {name: plain[0] for name in unread if (plain := placeholders(columns, name))}:
        yield [row | cells for row in people.rows]


def _plainer_columns(people: People, domain: Domain, only: str | None = None) -> Iterator[Rows]:
    rows, columns = people.rows, people.columns
    for name in columns.values if only is None else [only]:
        values = columns.values[name]
        constants = values.spread(2) * (name != columns.score)
        if columns.sample:
            constants = [one for level in levels(columns, name) for one in level[:1] + level[-1:]]
        for value in dict.fromkeys(constants):
            yield [row | {name: value} for row in rows]
        if values.measurable or columns.sample:
            filled = {row[name] for row in rows} - {None}
            order = values.rank if values.ordered else str
            seen = {one: rank for rank, one in enumerate(sorted(filled, key=order))}
            yield from _respaced(people, name, [seen.get(row[name]) for row in rows])


def _untie_scores(people: People, domain: Domain) -> Iterator[Rows]:
    rows, name = people.rows, people.columns.score
    if name is None or any(row[name] is None for row in rows):
        return
    rank = people.columns.scores.rank
    for direction in (-1, 1):
        order = sorted(range(len(rows)), key=lambda i: (rank(rows[i][name]), direction * i))
        yield from _respaced(people, name, sorted(range(len(rows)), key=order.__getitem__))


def _respaced(people: People, name: str, ranks: Sequence[int | None]) -> Iterator[Rows]:
    """The column as round values, evenly apart, in the order of these ranks. A gap has none."""
    count = 1 + max((rank for rank in ranks if rank is not None), default=0)
    for plain in levels(people.columns, name):
        if count <= len(plain):
            spaced = [plain[(2 * rank + 1) * len(plain) // (2 * count)] for rank in range(count)]
            spaced = spaced if people.columns.values[name].ordered else plain
            cells = [None if rank is None else spaced[rank] for rank in ranks]
            yield [row | {name: cell} for row, cell in zip(people.rows, cells, strict=True)]


def _plainer_cells(people: People, domain: Domain, only: str | None = None) -> Iterator[Rows]:
    rows, columns = people.rows, people.columns
    for name in [only] if only else ():
        # Equal cells change together first, since the fault may need them to stay equal.
        for old, times in Counter(row[name] for row in rows).items():
            for value in _plainer(columns, name, old, rows) if times > 1 else ():
                yield [row | {name: value} if row[name] == old else row for row in rows]
    for position, row in enumerate(rows if len(rows) <= 2 * _FEW else ()):
        for name in columns.values if only is None else [only]:
            for value in _plainer(columns, name, row[name], rows):
                yield _with_cell(rows, position, name, value)


def _plainer(columns: Columns, name: str, value: Cell, rows: Sequence[Record]) -> list[Cell]:
    values = columns.values[name]
    others = [] if name == columns.score else [rows[0][name], rows[-1][name]]
    others += values.listed[:1] if name in columns.privileges else []
    others += values.spread(3) if value is None else []
    if type(value) in (int, float):
        others[:0] = [type(value)(float(f"{value:.{digits}g}")) for digits in (1, 2)]
    held = [one for one in others if values.holds(one)]
    return (
        held + _nearest_placeholders(columns, name, value)
        if realness(columns, name, value)
        else held
    )


def _nearest_placeholders(columns: Columns, name: str, value: Cell) -> list[Cell]:
    values, nearest = columns.values[name], list[Cell]()
    for level in levels(columns, name):
        if values.measurable:
            level = sorted(level, key=lambda one: abs(values.rank(one) - values.rank(value)))
        nearest += level[: 2 if values.measurable else 3] + level[-1:] * (not nearest)
    return nearest


def _usual_labels_and_ids(people: People, domain: Domain) -> Iterator[Rows]:
    if usual := _usual_names(people, domain):
        yield _relabelled(people, usual)
        yield _relabelled(people, dict(zip(sorted(usual, key=repr), usual.values(), strict=True)))
    if not has_real_ids(people):
        yield _numbered(people, range(1, len(people.members) + 1))


def _numbered(people: People, numbers: Sequence[int], digits: int = 1) -> Rows:
    pairs = zip(people.rows, numbers, strict=True)
    return [with_number(row, number, people.columns, digits) for row, number in pairs]


def _made_up_ids(people: People, domain: Domain) -> Iterator[Rows]:
    """In the order of the rows; in that of the real ids, which may break ties; or in any order,
    for a rule that draws its tickets from them."""
    if not has_real_ids(people):
        return
    rows, keys, rng = people.rows, people.columns.keys, Random(0)
    yield _numbered(people, range(1, len(rows) + 1))
    for key in keys:
        order = sorted(range(len(rows)), key=lambda i: (type(rows[i][key]).__name__, rows[i][key]))
        ranks = sorted(range(len(rows)), key=order.__getitem__)
        yield _numbered(people, [rank + 1 for rank in ranks], len(str(len(rows))))
    for _ in range(_RANDOM_NUMBERINGS):
        yield _numbered(people, rng.sample(range(1, MOST_MADE_UP + 1), len(rows)))


def _drop_and_adjust(people: People, domain: Domain) -> Iterator[Rows]:
    """Two people fewer; or one, and someone else changed to make up for it."""
    rows, columns = people.rows, people.columns
    read = [name for name in columns.editable if name not in columns.ignored]
    positions = range(len(rows) if len(rows) <= _FEW else 0)
    for pair in combinations(positions, 2):
        yield _without(people, pair)
    for leaver in positions if len(rows) <= (4 if columns.sample else 6) else ():
        for position in positions:
            for name in read if position != leaver else ():
                yield _with_cell(_without(people, [leaver]), position, name, rows[leaver][name])


MOVES = (
    _drop_rows,
    _unread_columns,
    _merge_groups,
    _untie_scores,
    _plainer_columns,
    _plainer_cells,
    _usual_labels_and_ids,
)
LAST_MOVES = (_drop_and_adjust,)


def moves_on_real_rows(columns: Columns) -> list[Move]:
    """A move starts again after each success, so each column has its own."""
    whole = (partial(_plainer_columns, only=name) for name in columns.values)
    return [
        _drop_rows,
        _unread_columns,
        _merge_groups,
        _untie_scores,
        *whole,
        _usual_labels_and_ids,
    ]


def disguises(columns: Columns) -> list[Move]:
    moves = (_plainer_columns, _plainer_cells)
    each = (partial(move, only=name) for name in columns.values for move in moves)
    return [_unread_columns, *each, _made_up_ids]
