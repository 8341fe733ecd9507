"""A table in a stored case or a pasted test: its rows, and what it takes to rebuild its types."""

from collections.abc import Mapping
from typing import Any

import msgspec

from allocators import InputError
from axioms.kinds.people.cells import stored
from axioms.kinds.people.columns import Columns
from axioms.kinds.people.disguising import identifies
from axioms.kinds.people.frames import (
    ColumnType,
    Given,
    TableLayout,
    read_given,
    stored_type,
    usual_type,
)
from axioms.kinds.people.table import People
from axioms.results.storage import convert


class _StoredTable(msgspec.Struct):
    rows: list[dict[str, Any]]
    frame: str = "records"
    """Whose names the types have."""
    types: dict[str, str | ColumnType] = {}
    index: dict[str, str | None] = {}
    eligible: list[bool] | None = None


def encode_table(people: People) -> dict[str, Any]:
    """As JSON, and so also as Python. What the rows show by themselves is left out."""
    rows, layout = [person.row for person in people.members], people.columns.layout
    types = {}
    for name, kind in layout.types.items():
        cells = [row[name] for row in rows]
        if kind.cells or kind != usual_type(layout.frame, cells):
            types[name] = stored_type(_without_real_text(people.columns, name, kind, cells))
    extras = {
        "frame": types and layout.frame,
        "types": types,
        "index": dict(layout.index),
        "eligible": people.eligible and list(people.eligible),
    }
    encoded = [{name: stored(value) for name, value in row.items()} for row in rows]
    return {"rows": encoded} | {name: value for name, value in extras.items() if value}


def _without_real_text(columns: Columns, name: str, kind: ColumnType, cells: list[Any]) -> Any:
    """Categories are real text too. None is needed if the cells are all placeholders."""
    if not (kind.categories and columns.sample):
        return kind
    kept: tuple[Any, ...] = ()
    if name not in columns.keys and not set(cells).isdisjoint(kind.categories):
        kept = tuple(one for one in kind.categories if not identifies(columns, name, one))
    return msgspec.structs.replace(kind, categories=kept)


def decode_table(content: Mapping[str, Any]) -> tuple[Given, list[bool] | None]:
    """The table, and who was eligible. Raises InputError."""
    table = convert(content, _StoredTable, "a run on a table")
    given = read_given(table.rows)
    types = {n: ColumnType(one) if isinstance(one, str) else one for n, one in table.types.items()}
    if not given.cells.keys() >= {*types, *table.index}:
        raise InputError("The types or the index name a column that the rows do not have.")
    if table.eligible is not None and len(table.eligible) != given.length:
        raise InputError(f"eligible has {len(table.eligible)} entries for {given.length} rows.")
    return Given(given.cells, TableLayout(table.frame, types, table.index)), table.eligible


def literal(population: People) -> list[str]:
    """Lines of Python: a list of dicts, or a dict that has them as its `rows`."""
    extras = encode_table(population)
    rows = [f"    {row!r}," for row in extras.pop("rows")]
    if not extras:
        return ["[", *rows, "]"]
    return ["{'rows': [", *rows, f"], {repr(extras)[1:]}"]
