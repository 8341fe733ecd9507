"""From a CSV, TSV, xlsx or Parquet file to a `Table`."""

import csv
import io
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np
import polars as pl

from allocators import InputError
from allocators.errors import require
from fairaxioms.tables.table import Table


def read_table(path: str | Path, expected: Sequence[str] = ()) -> Table:
    """Read a file. `expected` names columns that help to tell the header from a title."""
    source = str(path)
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.") from None
    if content.startswith(b"PAR1"):
        frame = pl.read_parquet(io.BytesIO(content))
        return Table(source, frame.columns, np.arange(1, len(frame) + 1), frame.to_series)
    if content.startswith(b"PK"):
        book = require("python_calamine", "tables").load_workbook(io.BytesIO(content))
        rows = [
            [str(int(c)) if isinstance(c, float) and c.is_integer() else str(c) for c in row]
            for row in book.get_sheet_by_index(0).to_python(skip_empty_area=False)
        ]
    else:
        text = content.decode("utf-8-sig")
        try:
            separator = csv.Sniffer().sniff(text[:4000], ",;\t|").delimiter
        except csv.Error:
            separator = ","
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
    kept = [(n, row) for n, row in enumerate(rows, 1) if any(row)]
    if len(kept) < 2:
        raise InputError(f"{source} has no rows.")
    columns = list(zip_longest(*(row for _, row in kept[1:]), fillvalue=""))
    numbers = np.array([n for n, _ in kept[1:]])
    return Table(source, kept[0][1], numbers, lambda i: pl.Series(columns[i], dtype=pl.String))
