"""From a pandas or polars frame, a list of rows or a mapping of columns to a `Table`."""

import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from allocators import InputError
from fairaxioms.tables.header import Expected
from fairaxioms.tables.limits import within_shape
from fairaxioms.tables.reading import NoSheetsError, read_table
from fairaxioms.tables.table import Table, distinct_cells

_MISSING = ("None", "nan", "NaN", "NaT", "<NA>")


def as_table(
    data: Any,
    expected: Expected = (),
    source: str = "The table",
    sheet: str | int | None = None,
    *,
    certain: bool = True,
    with_totals: bool = False,
) -> Table:
    """Accept a path, a frame, a list of dicts or a dict of lists. Rows are numbered from 1."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return read_table(os.fspath(data), expected, sheet, with_totals, certain=certain)
    if sheet is not None:
        raise NoSheetsError.of(source, sheet)
    if (frame := as_frame(data)) is not None:
        header, rows = frame.columns, len(frame)

        def stored(position: int) -> pl.Series:
            return _from_series(frame.get_column(header[position]))
    else:
        columns = _plain_columns(data, source)
        header, values = list(columns), list(columns.values())
        rows = len(values[0]) if values else 0

        def stored(position: int) -> pl.Series:
            return _from_objects(values[position])

    within_shape(rows, len(header), source)
    if not rows:
        raise InputError(f"{source} has no rows.")
    return Table(source, [str(title) for title in header], np.arange(1, rows + 1), stored)


def as_frame(data: Any) -> nw.DataFrame[Any] | None:
    try:
        frame = nw.from_native(data, eager_only=True, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise InputError(" ".join(str(error).split())) from None
    return frame if isinstance(frame, nw.DataFrame) else None


def series_like(frame: nw.DataFrame[Any], name: str, column: pl.Series) -> nw.Series[Any]:
    """A polars column as one of the frame's own kind. This needs no pyarrow."""
    if frame.implementation.is_polars():
        return nw.from_native(column.alias(name), series_only=True)
    values = column.to_numpy() if column.dtype != pl.String else _shared_texts(column)
    return nw.new_series(name, values, backend=frame.implementation)


def _shared_texts(column: pl.Series) -> list[str | None]:
    """Rows with the same text get the same object: a long share may be that of a million rows."""
    texts, of_row = distinct_cells(column)
    return list(np.array(texts.to_list(), dtype=object)[of_row].tolist())


def _plain_columns(data: Any, source: str) -> dict[Any, list[Any]]:
    if isinstance(data, Mapping) and all(
        isinstance(values, Collection) and not isinstance(values, str | Mapping)
        for values in data.values()
    ):
        data = _aligned(data, source)
        if len({len(values) for values in data.values()}) > 1:
            raise InputError(f"{source} has columns of different lengths.")
        return {title: list(values) for title, values in data.items()}
    if isinstance(data, Sequence) and all(isinstance(row, Mapping) for row in data):
        titles = dict.fromkeys(title for row in data for title in row)
        return {title: [row.get(title) for row in data] for title in titles}
    raise InputError(
        f"{source} must be a path, a data frame (collect a lazy one), a list of dicts or a dict "
        f"of lists, not a {type(data).__name__} like this."
    )


def _aligned(columns: Mapping[Any, Any], source: str) -> Mapping[Any, Any]:
    """Pair pandas Series by their indexes, in the order of the first."""
    indexes = {
        title: values.index
        for title, values in columns.items()
        if nw.dependencies.is_pandas_like_series(values)
    }
    first, order = next(iter(indexes.items()), (None, None))
    for title, index in indexes.items():
        if order is None or index.equals(order):
            continue
        same_labels = len(index) == len(order) and index.isin(order).all()
        if not (same_labels and index.is_unique and len(indexes) == len(columns)):
            raise InputError(
                f"{source}: the columns {first!r} and {title!r} have different indexes, so it is "
                "not clear which values are one person's. Make one data frame of them first."
            )
        columns = {**columns, title: columns[title].reindex(order)}
    return columns


def _from_series(series: nw.Series[Any]) -> pl.Series:
    if isinstance(native := series.to_native(), pl.Series):
        return native
    missing = series.is_null().to_numpy()
    if not missing.any():
        if series.dtype.is_integer() or series.dtype.is_float():
            return pl.Series(series.to_numpy())
        if series.dtype == nw.String:
            return _from_objects(series.to_numpy().tolist())
    pairs = zip(series.to_list(), missing, strict=True)
    return _from_objects([None if absent else value for value, absent in pairs])


def _from_objects(values: list[Any]) -> pl.Series:
    """Values of one plain type keep it. Any others become the text that they print as."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({str}, {float}, {bool}) or (
        kinds == {int} and all(abs(value or 0) < 2**63 for value in values)
    ):
        return pl.Series(values)
    return pl.Series(list(map(_printed, values)), dtype=pl.String)


def _printed(value: object) -> str | None:
    """None for the missing values of Python, NumPy and pandas."""
    text = str(value)
    return None if not isinstance(value, str) and text in _MISSING else text
