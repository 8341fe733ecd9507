"""Reading spreadsheets."""

import io
import re
import zipfile
from collections.abc import Sequence
from datetime import date, datetime, time
from functools import reduce
from typing import Any

import polars as pl
from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

from allocators import InputError
from fairaxioms.tables.header import TOP_ROWS, below_header, find_header
from fairaxioms.tables.limits import MAX_BYTES, within, within_shape
from fairaxioms.tables.table import Table

_LAST_CELL = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d{1,9})"')


def read_workbook(source: str, content: bytes, expected: Sequence[str]) -> Table:
    """Read the first visible sheet that has the most of the expected columns."""
    try:
        if content.startswith(b"PK"):
            _refuse_huge(source, content)
        book = load_workbook(io.BytesIO(content))
        sheets = [
            book.get_sheet_by_name(sheet.name)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{source} cannot be read as a spreadsheet: {error}.") from None
    tops = [sheet.to_python(skip_empty_area=False, nrows=TOP_ROWS) for sheet in sheets]
    headers = [find_header([list(map(_text, row)) for row in top], expected) for top in tops]
    filled = [i for i, header in enumerate(headers) if header.cells]
    if not filled:
        raise InputError(f"{source} is empty.")
    chosen = max(filled, key=lambda i: headers[i].names_found)
    columns = list(zip(*sheets[chosen].to_python(skip_empty_area=False), strict=True))
    within_shape(len(columns[0]), len(columns), source)
    grid = pl.DataFrame(
        [pl.Series(str(i), list(map(_text, cells)), pl.String) for i, cells in enumerate(columns)]
    )
    table = below_header(
        source, grid, headers[chosen], lambda i, rows: _typed([columns[i][row] for row in rows])
    )
    if len(filled) > 1:
        table.notes += (f"{source} has several sheets. Only {sheets[chosen].name!r} was read.",)
    return table


def _refuse_huge(source: str, content: bytes) -> None:
    """Look before loading, since the reader sets aside memory for every cell up to the last."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        within(MAX_BYTES, sum(part.file_size for part in parts), "bytes once unpacked", source)
        for part in parts:
            if "worksheets/" in part.filename:
                with archive.open(part) as sheet:
                    last = _LAST_CELL.search(sheet.read(4096))
                if last:
                    width = reduce(lambda total, letter: 26 * total + letter - 64, last[1], 0)
                    within_shape(int(last[2]), width, source)


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _typed(cells: list[Any]) -> pl.Series:
    """A column keeps its type if all its cells have the same, and is text otherwise."""
    values = [None if cell == "" else cell for cell in cells]
    kinds = set(map(type, values)) - {type(None)}
    if kinds and kinds <= {int, float}:
        if all(v is None or (v % 1 == 0 and abs(v) < 2**53) for v in values):
            return pl.Series([None if v is None else int(v) for v in values], dtype=pl.Int64)
        return pl.Series(values, dtype=pl.Float64)
    if kinds in ({bool}, {date}, {datetime}, {time}):
        return pl.Series(values)
    return pl.Series(list(map(_text, cells)), dtype=pl.String)
