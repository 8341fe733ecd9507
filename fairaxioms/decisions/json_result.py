"""A decision as one JSON object, with a line for each row."""

import json
from collections.abc import Mapping
from pathlib import Path

import msgspec
import polars as pl

from allocators import InputError
from axioms import __version__
from axioms.files import read_limited
from fairaxioms.tables.limits import MAX_BYTES
from fairaxioms.tables.result import ResultTable
from fairaxioms.tables.table import as_text, distinct_names


class _Result(msgspec.Struct):
    rows: list[dict[str, str | int | None]]


def write_json(decision: ResultTable, fields: Mapping[str, object]) -> bytes:
    """The table's own cells are text, and no share is a float."""
    own = len(decision.table.header)
    columns = dict(zip(distinct_names(decision.header()), decision.columns(), strict=True))
    columns |= {name: as_text(columns[name]) for name in list(columns)[:own]}
    if "share" in decision.added:
        columns["share"] = columns["share_exact"]
    head = json.dumps({"format": 1, "version": __version__, **fields}, indent=2).removesuffix("\n}")
    rows = pl.DataFrame(columns).write_ndjson().removesuffix("\n").replace("\n", ",\n    ")
    return f'{head},\n  "rows": [\n    {rows}\n  ]\n}}\n'.encode()


def read_json_rows(path: str | Path) -> list[dict[str, str | int | None]]:
    try:
        return msgspec.json.decode(read_limited(path, MAX_BYTES), type=_Result).rows
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is not a result in JSON: {error}") from None
