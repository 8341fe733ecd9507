"""From a file to the table that a rule which picks people gets: its own columns, one row each."""

import io
import os
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from allocators.errors import InputError, at, require
from axioms.declarations import (
    FRAMES,
    MAX_COLUMNS,
    Cell,
    Declaration,
    Given,
    People,
    TableLayout,
    of_real_people,
    read_given,
    read_rows,
)
from fairaxioms.population.identifiers import require_distinct_ids
from fairaxioms.population.loading import ColumnRoles, TablePopulation
from fairaxioms.tables.categories import read_decisions
from fairaxioms.tables.cells import as_numbers, guessed
from fairaxioms.tables.frames import as_table
from fairaxioms.tables.limits import within
from fairaxioms.tables.table import Table, distinct_names

MAX_CELLS = 5_000_000
"""In an audit. Every call of the rule gets a fresh copy of the table."""

_FLAGS = {"group": "--group, or say --no-groups", "score": "--score, or say --no-score"}


_Doubts: TypeAlias = dict[str, str]
"""For each column that looks like numbers and stays text, the reason."""


class SheetOf(NamedTuple):
    """The path of a workbook, with the sheet that is meant."""

    path: str
    sheet: str | int

    def __fspath__(self) -> str:
        return self.path


def read_file(file: str | os.PathLike[str], wanted: Declaration) -> Given:
    """A rule's sample. The rule was written for it, so its columns keep their spelling."""
    named = [name for name in wanted.names if name not in wanted.optional]
    table = as_table(file, named, sheet=file.sheet if isinstance(file, SheetOf) else None)
    required = [name for name in named if name not in wanted.values]
    doubts: _Doubts = {}
    given = _given(table, _names(table, wanted, required, named), wanted, doubts)
    # These notes go into the report, which may be shared, so they quote no cell.
    as_text = (
        f"The rule gets the column {name!r} as text, although it looks like numbers. To read it "
        "in your own way, give a frame, or file.py:name."
        for name in doubts
    )
    return given._replace(notes=(*table.notes, *as_text))


def load_people(
    data: object, wanted: Declaration, exact_labels: bool = False, sheet: str | int | None = None
) -> TablePopulation:
    """A table to audit. The columns that the rule knows get the rule's spelling."""
    table = as_table(data, wanted.names, sheet=sheet)
    within(MAX_CELLS, len(table) * len(table.header), "cells", table.source)
    required = [name for name in wanted.names if name not in wanted.optional]
    names = _names(table, wanted, required, [*wanted.layout.types, *wanted.names], exact_labels)
    doubts: _Doubts = {}
    if isinstance(data, str | os.PathLike | dict | Table):
        given = _given(table, names, wanted, doubts)
    else:
        given = _renamed(read_given(data), dict(zip(table.header, names, strict=True)))
    with at(table.source):
        rows, columns = read_rows(given, wanted, (f"p{n}" for n in table.row_numbers.tolist()))
    view = People.of(rows, of_real_people(rows, columns)).view
    id = table.header[names.index(columns.id)] if columns.id in names else None
    roles = ColumnRoles(
        columns.groups, columns.score, None, None, None, wanted.lower_is_better, id=id
    )
    each, one = np.arange(len(table)), np.ones(len(table), dtype=np.int64)
    notes = (
        *table.notes,
        *(f"{one} So the rule gets that column as text." for one in doubts.values()),
    )
    return TablePopulation(view, table, roles, each, one, None, None, notes, view)


def _names(
    table: Table, wanted: Declaration, required: list[str], known: list[str], exact: bool = False
) -> list[str]:
    """What the rule calls each column. Raises InputError for a missing one, or a repeated id."""
    within(MAX_COLUMNS - 1, len(table.header), "columns", table.source)
    table.require((name, _FLAGS["group"]) for name in required if name in wanted.groups)
    table.require((name, _FLAGS["score"]) for name in required if name == wanted.score)
    names = distinct_names(table.header)
    id = wanted.id if wanted.id not in wanted.layout.index else None
    for name in [*known, id] if id else known:
        if name in required or name == id or table.has(name):
            names[table.position(name)] = name
    if id is not None or table.has("id"):
        require_distinct_ids(table, id or "id", exact)
    return names


def _renamed(given: Given, names: dict[str, str]) -> Given:
    types = {names.get(name, name): kind for name, kind in given.layout.types.items()}
    cells = {names.get(name, name): column for name, column in given.cells.items()}
    return Given(cells, replace(given.layout, types=types))


def _given(table: Table, names: list[str], wanted: Declaration, doubts: _Doubts) -> Given:
    """Text is typed by the rule's own library. Cells that have a type in the file keep it."""
    frame, stored = wanted.layout.frame, {n: table.stored(i) for i, n in enumerate(names)}
    texts = [n for n, one in stored.items() if one.dtype == pl.String and not table.is_typed]
    parts = []
    with at(table.source):
        if typed := {name: one for name, one in stored.items() if name not in texts}:
            parts.append(read_given(pl.DataFrame(typed)))
        if texts and frame != "records":
            columns = {name: _with_points(stored[name], table) for name in texts}
            parts.append(_read_csv(columns, frame))
    if texts and frame != "records":
        for name, column in parts[-1].cells.items():
            _look_again(table, names.index(name), name, column, wanted, doubts)
    elif texts:
        cells = {name: _column(table, names.index(name), name, wanted, doubts) for name in texts}
        parts.append(Given(cells, TableLayout()))
    cells = {name: column for part in parts for name, column in part.cells.items()}
    types = {
        name: kind if part.layout.frame == frame else kind.without_dtype()
        for part in parts
        for name, kind in part.layout.types.items()
    }
    return Given({name: cells[name] for name in names}, TableLayout(frame, types))


def _with_points(column: pl.Series, table: Table) -> pl.Series:
    """A file with semicolons writes 0.5 as 0,5, which `read_csv` would be told."""
    numeric = column.str.contains(r"^\s*([-+]?\d+(,\d+)?|NA|N/A)?\s*$")
    if table.decimal_commas_likely and numeric.all():
        column = column.str.replace(",", ".", literal=True)
    return column.replace("", None)


def _look_again(
    table: Table, position: int, name: str, cells: list[Cell], wanted: Declaration, doubts: _Doubts
) -> None:
    """At a column that `read_csv` has typed. Raises InputError if it may have been misread."""
    is_text = str in map(type, cells)
    if not (is_text or table.decimal_commas_likely):
        return
    own, doubt = guessed(table, position)
    if doubt and (not is_text or name.strip().lower() == (wanted.score or "").lower()):
        raise InputError(doubt)
    if is_text and (doubt or not {int, float}.isdisjoint(map(type, own))):
        doubts[name] = doubt or f"read_csv does not take the column {name!r} for numbers."


def _read_csv(columns: dict[str, pl.Series], frame: str) -> Given:
    # Under numbers for names, so that the library respells none.
    text = pl.DataFrame({str(n): one for n, one in enumerate(columns.values())}).write_csv()
    options: dict[str, Any] = {"infer_schema_length": None}
    if frame == "pandas":
        options = {"skip_blank_lines": False, "low_memory": False}
    read = require(frame, FRAMES[frame]).read_csv(io.StringIO(text), **options)
    read.columns = list(columns)
    return read_given(read)


def _column(
    table: Table, position: int, name: str, wanted: Declaration, doubts: _Doubts
) -> list[Cell]:
    """For records: cells of the type that the rule declares, or else that they look to have."""
    values = wanted.values.get(name)
    kinds = set(map(type, values.listed)) if values else set()
    if kinds == {bool}:
        return list(read_decisions(table, name, "a true-or-false value").tolist())
    if (kinds and kinds <= {int, float}) or (name == wanted.score and not kinds):
        return as_numbers(table, position)
    if kinds == {str}:
        return [text or None for text in table.text(position).str.strip_chars()]
    cells, doubt = guessed(table, position)
    if doubt:
        doubts[name] = doubt
    return cells
