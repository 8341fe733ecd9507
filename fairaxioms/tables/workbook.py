"""Reading spreadsheets."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import polars as pl
from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

from allocators import InputError
from allocators.errors import unknown_name
from fairaxioms.tables.header import TOP_ROWS, CellGrid, Expected, find_header
from fairaxioms.tables.limits import MAX_BYTES, within, within_shape
from fairaxioms.tables.markup import Markup
from fairaxioms.tables.table import UnknownSheetError

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, ParseError)


def read_workbook(source: str, content: bytes, expected: Expected, sheet: str | None) -> CellGrid:
    """Read this sheet, or else the first visible one that has the most of the expected columns."""
    try:
        markups = _markups(source, content) if content.startswith(b"PK") else {}
        book = load_workbook(io.BytesIO(content))
        worksheets = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
        names = [one.name for one in worksheets if one.visible == SheetVisibleEnum.Visible]
        if sheet is not None:
            names = [_find_sheet(source, sheet, [one.name for one in worksheets], names)]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except _DAMAGE as error:
        raise InputError(f"{source} cannot be read as a spreadsheet: {error}.") from None
    tops = [one.to_python(skip_empty_area=False, nrows=TOP_ROWS) for one in sheets]
    headers = [find_header([list(map(_text, row)) for row in top], expected) for top in tops]
    filled = [i for i, header in enumerate(headers) if header.cells]
    if not filled:
        return CellGrid(source, pl.DataFrame(), find_header([], expected))
    found = [header.names_found for header in headers]
    chosen = max(filled, key=found.__getitem__)
    if not (most := found[chosen]):  # The error that follows should offer a table's columns.
        chosen = max(filled, key=lambda i: headers[i].cells)
    columns = list(zip(*sheets[chosen].to_python(skip_empty_area=False), strict=True))
    within_shape(len(columns[0]), len(columns), source)
    grid = pl.DataFrame(
        [pl.Series(str(i), list(map(_text, cells)), pl.String) for i, cells in enumerate(columns)]
    )
    name = names[chosen]
    return CellGrid(
        source if sheet is None and len(filled) == 1 else f"{source} (sheet {name!r})",
        grid,
        headers[chosen],
        (),
        lambda i, rows: _typed([columns[i][row] for row in rows]),
        markups.get(name),
        other_sheets=tuple(names[i] for i in filled if i != chosen),
        rival_sheets=tuple(names[i] for i in filled if i != chosen and 0 < most == found[i]),
    )


def _find_sheet(source: str, wanted: str, names: Sequence[str], visible: Sequence[str]) -> str:
    """A name, in any case, comes before a number, which counts the visible sheets from 1."""
    known = {str(number): name for number, name in enumerate(visible, 1)}
    known |= {name.strip().casefold(): name for name in names}
    found = wanted if wanted in names else known.get(wanted.strip().casefold())
    if found is None:
        error = unknown_name("sheet", wanted, visible)
        raise UnknownSheetError(f"{source}: {error} Or give a number from 1 to {len(visible)}.")
    return found


def _markups(source: str, content: bytes) -> dict[str, Markup]:
    """Look before loading, since the reader sets aside memory for every cell up to the last."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    unpacked = sum(part.file_size for part in archive.infolist())
    within(MAX_BYTES, unpacked, "bytes once unpacked", source)
    markups = Markup.of_sheets(archive)
    for markup in markups.values():
        if shape := markup.wide_shape:
            within_shape(*shape, source)
    return markups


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
