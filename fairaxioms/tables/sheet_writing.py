"""Writing xlsx, in which a cell comes back as it was or a note names it."""

import io
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from functools import cache
from typing import NamedTuple

import polars as pl

from allocators import InputError
from allocators.errors import require
from axioms.reporting import listing
from fairaxioms.tables.arrays import Integers
from fairaxioms.tables.markup import Stored
from fairaxioms.tables.table import Sheet, as_text

_SHEET_ROWS = 1_048_576
_CELL_LENGTH = 32_767  # in UTF-16, where an emoji counts twice
_DATE_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}
_CUT = "Text that is too long for a cell was cut (.csv and .parquet keep it whole)"
_ERROR = "A spreadsheet's error such as #N/A was written as text"
_UNSAVED = "A formula that was saved without its value was left empty"


class Origin(NamedTuple):
    """The sheet that the first columns were read from, and its number for each row written."""

    sheet: Sheet
    row_numbers: Integers

    def hidden_columns(self) -> list[int]:
        markup, columns = self.sheet
        return [at for at, column in enumerate(columns) if markup.hides_column(column)]


class _AllDigits(float):
    """XlsxWriter asks a number for 16 digits, and some floats need 17."""

    def __format__(self, spec: str) -> str:
        return repr(float(self)).removesuffix(".0")


def write_sheet(
    header: Sequence[str],
    columns: Sequence[pl.Series],
    origin: Origin | None,
    buffer: io.BytesIO,
    progress: Callable[[int, int], None],
) -> list[str]:
    """Returns notes on the cells that could not be kept as they were."""
    if len(columns[0]) >= _SHEET_ROWS:
        raise InputError(f"A sheet holds {_SHEET_ROWS:,} rows. Write .csv or .parquet instead.")
    xlsxwriter = require("xlsxwriter", "tables")
    from_1904 = origin is not None and origin.sheet.markup.dates_from_1904
    rows = [] if origin is None else [0, *origin.row_numbers.tolist()]
    hidden = [] if origin is None else origin.hidden_columns()
    changed: dict[str, list[str]] = {_CUT: [], _ERROR: [], _UNSAVED: []}
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "date_1904": from_1904}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        style = cache(lambda code: book.add_format({"num_format": code}) if code else None)
        for position, (title, column) in enumerate(zip(header, columns, strict=True)):
            progress(position, len(header) + 1)
            values = [title, *(column if _fits_a_cell(column) else as_text(column)).to_list()]
            losses = _too_long(values)
            if origin is not None and position < len(origin.sheet.columns):
                losses |= _restore(values, rows, origin.sheet, position)
            for row, loss in losses.items():
                name = xlsxwriter.utility.xl_rowcol_to_cell(row, position)
                changed[loss].append(f"{name} (row {row + 1}, column {title!r})")
            width = min(max(len(title) + 2, _width(values)), 40)
            sheet.set_column(position, position, width, None, {"hidden": position in hidden})
            for row, value in enumerate(values):
                code = _DATE_FORMATS.get(type(value), 0)
                if isinstance(value, Stored):
                    value, code = value
                if value and isinstance(value, str):
                    sheet.write_string(row, position, value)
                elif isinstance(value, float):
                    sheet.write_number(row, position, _AllDigits(value), style(code))
                elif value not in (None, ""):
                    sheet.write(row, position, value, style(code))
    return [f"{loss}: {listing(cells, 10)}." for loss, cells in changed.items() if cells]


def _too_long(values: Sequence[object]) -> dict[int, str]:
    """The rows that the library will cut. Text that is too long by any count is refused."""
    long = {row: v for row, v in enumerate(values) if type(v) is str and 2 * len(v) > _CELL_LENGTH}
    for row, text in long.items():
        if len(text) > _CELL_LENGTH:
            raise InputError(
                f"Row {row + 1} of the column {values[0]!r:.50} has more than the "
                f"{_CELL_LENGTH:,} characters that a cell holds. Write .csv or .parquet instead."
            )
    return {row: _CUT for row, v in long.items() if len(v.encode("utf-16-le")) > 2 * _CELL_LENGTH}


def _restore(values: list[object], rows: list[int], sheet: Sheet, position: int) -> dict[int, str]:
    """Put back each number with its own format, and return the rows that cannot be put back."""
    markup, column = sheet.markup, sheet.columns[position]
    stored = markup.stored(column)
    values[:] = map(stored.get, rows, values)
    losses = dict.fromkeys(markup.errors(column), _ERROR)
    losses |= dict.fromkeys(markup.unsaved(column), _UNSAVED)
    return {row: losses[number] for row, number in enumerate(rows) if number in losses}


def _width(values: Sequence[object]) -> int:
    """A spreadsheet shows ### for a timestamp that does not fit."""
    return 20 if any(isinstance(v, datetime) or _shows_time(v) for v in values[:100]) else 12


def _shows_time(value: object) -> bool:
    return isinstance(value, Stored) and (
        value.number_format == 22 or "h" in str(value.number_format).lower()
    )


def _fits_a_cell(column: pl.Series) -> bool:
    """Whether a spreadsheet has a type that holds these values as they are."""
    if column.dtype.is_integer():
        return bool((column.cast(pl.Float64).abs() < 1e15).all())
    if column.dtype == pl.Float64:
        return bool(column.is_finite().all())
    if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
        return False
    if column.dtype in (pl.Datetime, pl.Time) and (column.dt.nanosecond() % 10**6 > 0).any():
        return False
    if column.dtype in (pl.Date, pl.Datetime):
        return bool(column.dt.year().is_between(1901, 9999).all())
    return column.dtype in (pl.Boolean, pl.Time)
