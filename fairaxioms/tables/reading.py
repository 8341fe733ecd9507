"""From a CSV, TSV, xlsx or Parquet file to a `Table`."""

import hashlib
import io
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from allocators import InputError
from allocators.errors import require
from axioms.files import read_limited
from fairaxioms.tables.header import CellGrid, Expected, find_header
from fairaxioms.tables.limits import MAX_BYTES, within_shape
from fairaxioms.tables.table import Table, as_text

_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class NoSheetsError(InputError):
    """A sheet was asked of something that is not a workbook."""

    @classmethod
    def of(cls, source: str, sheet: str | int) -> Self:
        return cls(
            f"{source} is not a workbook, so it has no sheet {sheet!r}. --sheet is for the table, "
            "and --history-sheet for its history."
        )


def read_table(
    path: str | Path,
    expected: Expected = (),
    sheet: str | int | None = None,
    with_totals: bool = False,
    *,
    certain: bool = True,
) -> Table:
    """Read a file, whose content and not its name decides the format.

    `expected` names some of the columns, which tells the header from any title above it.
    `sheet` is the name of a workbook's sheet, or its number from 1. A last row of totals is
    refused, unless the caller says by `with_totals` that it looks for one itself. Unless
    `certain`, it is left to the caller to see that the right sheet and all its rows were read.
    """
    source, content = str(path), read_limited(path, MAX_BYTES)
    if content.startswith(_PARQUET) and sheet is None:
        frame = _read_parquet(source, content)
        if frame.is_empty():
            raise InputError(f"{source} has a header and no rows.")
        table = Table(source, frame.columns, np.arange(1, len(frame) + 1), frame.to_series)
        table.is_typed = True
    else:
        table = _grid(source, content, expected, sheet).table(with_totals)
    table.file_sha256 = hashlib.sha256(content).hexdigest()
    if certain:
        table.require_certain()
    return table


def read_grid(path: str | Path, expected: Expected, sheet: str | None = None) -> CellGrid:
    """The cells of a file that may have no header, or nothing below it."""
    return _grid(str(path), read_limited(path, MAX_BYTES), expected, sheet)


def _grid(source: str, content: bytes, expected: Expected, sheet: str | int | None) -> CellGrid:
    if sheet is not None and not content.startswith(_WORKBOOKS):
        raise NoSheetsError.of(source, sheet)
    if content.startswith(_PARQUET):
        frame = _read_parquet(source, content)
        cells = [pl.concat([pl.Series(c.name, [c.name]), as_text(c)]) for c in frame.get_columns()]
        return CellGrid(source, pl.DataFrame(cells), find_header([frame.columns], expected))
    if content.startswith(_WORKBOOKS):
        require("python_calamine", "tables")
        from fairaxioms.tables.workbook import read_workbook

        return read_workbook(source, content, expected, None if sheet is None else str(sheet))
    require("ftfy", "tables")
    from fairaxioms.tables.delimited import read_delimited

    return read_delimited(source, content, expected)


def _read_parquet(source: str, content: bytes) -> pl.DataFrame:
    try:
        scan = pl.scan_parquet(io.BytesIO(content))
        within_shape(scan.select(pl.len()).collect().item(), scan.collect_schema().len(), source)
        return scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{source} cannot be read as Parquet: {error}") from None
