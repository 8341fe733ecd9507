"""From a CSV, TSV, xlsx or Parquet file to a `Table`."""

import hashlib
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from allocators import InputError
from allocators.errors import require
from fairaxioms.tables.limits import MAX_BYTES, within, within_shape
from fairaxioms.tables.table import Table

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(path: str | Path, expected: Sequence[str] = ()) -> Table:
    """Read a file, whose content and not its name decides the format.

    `expected` names some of the columns, which tells the header from any title above it.
    """
    source = str(path)
    try:
        with open(path, "rb") as file:
            within(MAX_BYTES, Path(path).stat().st_size, "bytes", source)
            content = file.read(MAX_BYTES + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.") from None
    within(MAX_BYTES, len(content), "bytes", source)

    if content.startswith(b"PAR1"):
        table = _read_parquet(source, content)
    elif content.startswith(_WORKBOOKS):
        require("python_calamine", "tables")
        from fairaxioms.tables.workbook import read_workbook

        table = read_workbook(source, content, expected)
    else:
        require("ftfy", "tables")
        from fairaxioms.tables.delimited import read_delimited

        table = read_delimited(source, content, expected)
    table.file_sha256 = hashlib.sha256(content).hexdigest()
    return table


def _read_parquet(source: str, content: bytes) -> Table:
    try:
        scan = pl.scan_parquet(io.BytesIO(content))
        within_shape(scan.select(pl.len()).collect().item(), scan.collect_schema().len(), source)
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{source} cannot be read as Parquet: {error}") from None
    if frame.is_empty():
        raise InputError(f"{source} has a header and no rows.")
    return Table(source, frame.columns, np.arange(1, len(frame) + 1), frame.to_series)
