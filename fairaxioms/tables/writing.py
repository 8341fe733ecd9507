"""A result as CSV, TSV, xlsx or Parquet, in which users' text stays text."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from allocators import InputError
from fairaxioms.tables.sheet_writing import Origin, write_sheet
from fairaxioms.tables.table import as_text, distinct_names

_FORMULA = r"^(\s*[=+\-@]\s*\S|[\t\r])"
_SIGNED_NUMBER = r"^ *[+-][0-9.,]+([eE][+-]?[0-9]+)? *%? *$"


class Written(NamedTuple):
    content: bytes
    notes: list[str]


def output_kind(path: Path | None) -> str:
    """The format that a file name asks for."""
    suffix = path.suffix.lower() if path else ""
    if suffix in (".xls", ".xlsm", ".xlsb", ".ods", ".html", ".pdf", ".gz", ".zip"):
        raise InputError(f"Cannot write {path}: a table is .csv, .tsv, .xlsx, .parquet or .json.")
    return suffix[1:] if suffix in (".tsv", ".xlsx", ".parquet") else "csv"


def write_table(
    header: Sequence[str],
    columns: Sequence[pl.Series],
    kind: str,
    origin: Origin | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Written:
    buffer, notes = io.BytesIO(), []
    if kind == "parquet":
        pl.DataFrame(dict(zip(distinct_names(header), columns, strict=True))).write_parquet(buffer)
    elif kind == "xlsx":
        notes = write_sheet(header, columns, origin, buffer, progress)
    elif quoted := _write_text(header, columns, "\t" if kind == "tsv" else ",", buffer):
        notes.append(
            f"A quote (') was put before {quoted:,} cell{'s' * (quoted > 1)} that a spreadsheet "
            "would run as a formula. Output to .xlsx or .parquet keeps such cells unchanged."
        )
    return Written(buffer.getvalue(), notes)


def _write_text(
    header: Sequence[str], columns: Sequence[pl.Series], separator: str, buffer: io.BytesIO
) -> int:
    """Returns how many cells were kept from running as formulas."""
    quoted, safe = 0, {}
    for position, (title, column) in enumerate(zip(header, columns, strict=True)):
        cells = pl.concat([pl.Series([title]), as_text(column).alias("")])
        if (risky := cells.str.contains(_FORMULA)).any():
            risky &= ~cells.str.contains(_SIGNED_NUMBER)
            quoted += int(risky.sum())
            cells = ("'" + cells).zip_with(risky, cells)
        safe[str(position)] = cells
    # polars writes "" in quotes, and null as the empty cell that it was.
    frame = pl.DataFrame(safe).select(pl.when(pl.col(name) != "").then(name) for name in safe)
    frame.write_csv(buffer, include_header=False, separator=separator)
    return quoted
