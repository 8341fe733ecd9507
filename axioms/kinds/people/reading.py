"""From what the user has declared, and perhaps a table, to the columns and the rows."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from random import Random

import msgspec

from allocators import InputError
from allocators.errors import at, unknown_name
from axioms.core.titles import is_id_title
from axioms.core.wording import listing
from axioms.kinds.people.cells import Cell, Nested, Record, shown
from axioms.kinds.people.columns import ID, MOST_MADE_UP, Columns, Declaration, MadeUpIds
from axioms.kinds.people.frames import ColumnType, Given, TableLayout, usual_type
from axioms.kinds.people.values import MOST_LABELS, NO_OR_YES, ZERO_TO_ONE, Values

_MOST_SAMPLED = 1_000
_TWO_GROUPS = Values(("A", "B"), ordered=False)


def made_up_columns(declared: Declaration) -> Columns:
    """For a rule that has no sample."""
    groups, id = declared.groups, declared.id or ID
    labelled = groups[0] if len(groups) == 1 and groups[0] not in declared.values else None
    values = {
        **dict.fromkeys(groups, _TWO_GROUPS),
        **({} if declared.score is None else {declared.score: ZERO_TO_ONE}),
        **dict.fromkeys(declared.privileges, NO_OR_YES),
        **declared.values,
    }
    values = {name: values[name] for name in declared.names if name != labelled}
    frame, types = declared.layout.frame, {}
    for name, one in values.items():
        kind = usual_type(frame, [*one.listed, *[None] * one.gaps])
        if one.gaps or kind.cells or Nested in map(type, one.listed):
            types[name] = kind
    layout, names = TableLayout(frame, types), (id, *declared.names)
    return _checked(
        Columns(declared, layout, names, (id,), groups, declared.score, values, labelled)
    )


def read_rows(
    given: Given,
    declared: Declaration,
    ids: Iterable[str] | None = None,
    *,
    as_sample: bool = False,
) -> tuple[list[Record], Columns]:
    """`ids` are for a table in which nothing identifies a row; by default p1, p2, ...

    Declared values override those of a sample. Any other table keeps its own.
    """
    cells, layout = _conformed(given, declared.layout)
    for name in declared.names:
        if as_sample and name in declared.values:
            cells[name] = _overridden(name, cells.get(name), declared.values[name], given.length)
            if not layout.types.get(name, ColumnType("int")).fits(cells[name]):
                kind = usual_type(layout.frame, cells[name])
                layout = replace(layout, types={**layout.types, name: kind})
        elif name not in cells and name not in declared.optional:
            raise unknown_name("column", name, cells)
    keys = _keys(cells, layout, declared)
    if not keys:
        numbered = list(ids or (f"p{number}" for number in range(1, given.length + 1)))
        keys, cells = [ID], cells | {ID: numbered} if as_sample else {ID: numbered} | cells
    known = dict(declared.values)
    if declared.score and not as_sample:  # Scores that fit the default may rise as far as it goes.
        known.setdefault(declared.score, ZERO_TO_ONE)
    values = {
        name: _values(column, layout.types.get(name), known.get(name), as_sample)
        for name, column in cells.items()
        if name not in keys
    }
    # A column `Score` is the default score too.
    titles = {name.strip().lower(): name for name in values} | {name: name for name in values}
    groups = tuple(titles[name] for name in declared.groups if name in titles)
    score = titles.get(declared.score or "")
    rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    columns = Columns(declared, layout, tuple(cells), tuple(keys), groups, score, values)
    return rows, _checked(columns)


def of_real_people(rows: list[Record], columns: Columns) -> Columns:
    """The columns with a sample of these rows, and with ids that none of them has."""
    ids = [row[key] for key in columns.keys for row in rows]
    taken = {found[1] for id in ids if (found := re.fullmatch(r"([a-z]+)\d+", str(id)))}
    prefix = next(
        one for one in ("p", "q", "x" * max(map(len, ["", *taken])) + "x") if one not in taken
    )
    numbers = [id for id in ids if type(id) in (int, float)]
    start = 0
    if numbers and min(numbers) <= MOST_MADE_UP:
        start = (int(max(numbers)) // 100 + 1) * 100
    # Until an experiment shows that the rule reads a column, it stays out of reports.
    unread = frozenset(columns.further).difference(columns.declared.values)
    sample, made_up = _some(rows, columns), MadeUpIds(prefix, start)
    return replace(columns, sample=sample, made_up=made_up, ignored=unread)


def _some(rows: list[Record], columns: Columns) -> list[Record]:
    """Random rows; and a few with each label, with a gap and at each end of a range."""
    if len(rows) <= _MOST_SAMPLED:
        return rows
    chosen = set(Random(0).sample(range(len(rows)), _MOST_SAMPLED))
    for name, values in columns.values.items():
        wanted = Counter([None, *values.listed[:MOST_LABELS]] * 2)
        for position, row in enumerate(rows):
            if wanted.get(row[name]) and len(chosen) < 2 * _MOST_SAMPLED:
                wanted[row[name]] -= 1
                chosen.add(position)
    return [rows[position] for position in sorted(chosen)]


def _conformed(given: Given, wanted: TableLayout) -> tuple[dict[str, list[Cell]], TableLayout]:
    """The table for the rule's library. What it leaves open is as in the rule's own sample."""
    frame, own = wanted.frame, given.layout
    cells, types = dict(given.cells), {}
    index = own.index if frame == "pandas" else {}
    if not own.index and wanted.index.keys() <= cells.keys():
        index = wanted.index
    for key in own.index.keys() - index.keys():
        if own.index[key] != key:
            del cells[key]
    for name, column in cells.items():
        kind, usual = own.types.get(name, ColumnType()), wanted.types.get(name)
        if own.frame != frame:
            kind = kind.without_dtype()
        if usual and not kind.cells and kind.categories is None and usual.fits(column):
            # Text in a file or a stored case stands for the sample's dates and categories.
            kind = usual if usual.cells or usual.categories or not kind.dtype else kind
        if kind.cells:
            with at(f"The column {name!r}"):
                cells[name] = column = list(map(kind.read, column))
            categories = kind.categories and tuple(map(kind.read, kind.categories))
            kind = msgspec.structs.replace(kind, categories=categories)
        if not kind.dtype and kind.categories is None and frame != "records":
            kind = usual_type(frame, column)
        if kind != ColumnType() or Nested in map(type, column):
            types[name] = kind
    return cells, TableLayout(frame, types, index)


def _overridden(name: str, cells: list[Cell] | None, values: Values, length: int) -> list[Cell]:
    rng = Random(name)

    def drawn() -> Cell:
        return None if values.gaps and rng.random() < 0.1 else values.at(rng.random())

    if cells is None:
        return [drawn() for _ in range(length)]
    return [one if values.holds(one) else drawn() for one in cells]


def _values(
    cells: list[Cell], kind: ColumnType | None, declared: Values | None, as_sample: bool
) -> Values:
    if declared and (as_sample or all(map(declared.holds, cells))):
        return replace(declared, shared=frozenset(() if declared.is_range else declared.listed))
    return Values.seen(cells, kind.categories if kind and kind.ordered else None)


def _keys(cells: Mapping[str, list[Cell]], layout: TableLayout, declared: Declaration) -> list[str]:
    """The id first, and then its copies and the index, if that tells the rows apart."""

    def identifies(name: str) -> bool:
        column = cells[name]
        plain = set(map(type, column)) in ({int}, {str}) or name not in layout.index
        return plain and None not in column and len(set(column)) == len(column)

    free = [name for name in cells if name not in declared.names]
    named = declared.id or next((name for name in free if name.lower() == ID), None)
    if named is not None:
        if named not in cells:
            raise unknown_name("column", named, cells)
        _require_ids(named, cells[named])
    titled = [name for name in free if is_id_title(name)]
    id = named or next(filter(identifies, [*titled, *layout.index]), None)
    if id is None:
        return []
    text = list(map(str, cells[id]))
    copies = [name for name in free if str(cells[name][0]) == text[0] and len(text) > 1]
    copies = [n for n in copies if is_id_title(n) and list(map(str, cells[n])) == text]
    return list(dict.fromkeys([id, *copies, *filter(identifies, layout.index)]))


def _require_ids(name: str, ids: list[Cell]) -> None:
    seen: dict[Cell, int] = {}
    for number, id in enumerate(ids, start=1):
        if id is None:
            raise InputError(f"Row {number} has nothing in the column {name!r}.")
        if (first := seen.setdefault(id, number)) != number:
            raise InputError(f"Rows {first} and {number} have the same {name} {id!r}.")


def _checked(columns: Columns) -> Columns:
    values = dict(columns.values)
    if columns.score is not None and not columns.scores.ordered:
        raise InputError(
            f"The scores in the column {columns.score!r} must be numbers, dates or ordered "
            f"categories, and it has {_some_of(columns.scores)}. If there is no score, say "
            "score=None or --no-score."
        )
    for name in columns.privileges:
        if (pair := values[name].as_privilege()) is None:
            raise InputError(
                f"The privilege {name!r} must be true or false, yes or no, or 1 or 0, and it has "
                f"{_some_of(values[name])}. For other values, check helps:{name}=VALUE."
            )
        values[name] = pair
    return replace(columns, values=values)


def _some_of(values: Values) -> str:
    return listing([repr(shown(one)) for one in values.listed], 4) or "only gaps"


def type_name(columns: Columns, name: str) -> str:
    """A column's type, as the rule's library would call it."""
    kind = columns.layout.types.get(name, ColumnType())
    if kind.categories is not None:
        return "ordered categories" if kind.ordered else "categories"
    cells = (row[name] for row in columns.sample)
    return kind.dtype or " or ".join(dict.fromkeys(type(one).__name__ for one in cells))
