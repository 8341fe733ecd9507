"""A result as CSV, TSV, xlsx or Parquet, in which users' text stays text."""

import io
from collections.abc import Sequence
from datetime import date, datetime, time
from pathlib import Path
from typing import NamedTuple

import polars as pl

from allocators import InputError
from allocators.errors import require
from fairaxioms.tables.table import as_text, distinct_names

_FORMULA = r"^(\s*[=+\-@]\s*\S|[\t\r])"
_SIGNED_NUMBER = r"^ *[+-][0-9.,]+([eE][+-]?[0-9]+)? *%? *$"
_SHEET_ROWS = 1_048_576
_CELL_LENGTH = 32_767
_DATE_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}


class Written(NamedTuple):
    content: bytes
    notes: list[str]


def output_kind(path: Path | None) -> str:
    """The format that a file name asks for."""
    suffix = path.suffix.lower() if path else ""
    if suffix in (".xls", ".xlsm", ".xlsb", ".ods", ".json", ".html", ".pdf", ".gz", ".zip"):
        raise InputError(f"Cannot write {path}: a table is .csv, .tsv, .xlsx or .parquet.")
    return suffix[1:] if suffix in (".tsv", ".xlsx", ".parquet") else "csv"


def write_table(header: Sequence[str], columns: Sequence[pl.Series], kind: str) -> Written:
    buffer, notes = io.BytesIO(), []
    if kind == "parquet":
        pl.DataFrame(dict(zip(distinct_names(header), columns, strict=True))).write_parquet(buffer)
    elif kind == "xlsx":
        _write_sheet(header, columns, buffer)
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


def _write_sheet(header: Sequence[str], columns: Sequence[pl.Series], buffer: io.BytesIO) -> None:
    if len(columns[0]) >= _SHEET_ROWS:
        raise InputError(f"A sheet holds {_SHEET_ROWS:,} rows. Write .csv or .parquet instead.")
    columns = [column if _fits_a_cell(column) else as_text(column) for column in columns]
    for title, column in zip(header, columns, strict=True):
        if column.dtype == pl.String and (column.str.len_chars() > _CELL_LENGTH).any():
            raise InputError(
                f"The column {title!r} has a value longer than the {_CELL_LENGTH:,} characters "
                "that a cell holds. Write .csv or .parquet instead."
            )
    with require("xlsxwriter", "tables").Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        styles = {kind: book.add_format({"num_format": f}) for kind, f in _DATE_FORMATS.items()}
        for position, (title, column) in enumerate(zip(header, columns, strict=True)):
            sheet.set_column(position, position, min(max(len(title) + 2, 12), 40))
            for row, value in enumerate([title, *column.to_list()]):
                if value and isinstance(value, str):
                    sheet.write_string(row, position, value)
                elif value not in (None, ""):
                    sheet.write(row, position, value, styles.get(type(value)))


def _fits_a_cell(column: pl.Series) -> bool:
    """Whether a spreadsheet has a type that holds these values as they are."""
    if column.dtype.is_integer():
        return bool((column.cast(pl.Float64).abs() < 1e15).all())
    if column.dtype == pl.Float64:
        return bool(column.is_finite().all())
    if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
        return False
    if column.dtype in (pl.Date, pl.Datetime):
        return bool((column.dt.year() > 1900).all())
    return column.dtype in (pl.Boolean, pl.Time)
