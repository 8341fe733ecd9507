"""Reading CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest

import polars as pl
from ftfy import guess_bytes

from allocators import InputError
from fairaxioms.tables.header import TOP_ROWS, CellGrid, Expected, find_header
from fairaxioms.tables.limits import MAX_ROWS, within, within_shape

_TOP_CHARACTERS = 1_000_000
_ROWS_AT_ONCE = 4_000


def read_delimited(source: str, content: bytes, expected: Expected) -> CellGrid:
    within(MAX_ROWS, content.count(b"\n") - TOP_ROWS, "rows", source)
    try:
        text, encoding = guess_bytes(content)
    except UnicodeError as error:
        raise InputError(f"{source} is damaged text: {error}.") from None
    text = text.removeprefix("\N{BYTE ORDER MARK}")

    # The separator is the one that shows the best header.
    tops = {separator: _top(text, separator) for separator in ",;\t|"}
    headers = {separator: find_header(top, expected) for separator, top in tops.items()}
    separator = max(headers, key=headers.__getitem__)
    header = headers[separator]
    if not header.names_found and "\0" in text[:1000]:
        raise InputError(f"{source} is not a CSV, TSV, xlsx or Parquet table.")
    titles = tops[separator][header.place] if header.cells else [""]
    padded = len(titles) > 1 and all(title.startswith(" ") for title in titles[1:])
    if padded or '"' in text:
        grid = _parse(source, text, separator, padded)
    else:
        grid = _split(source, text, separator)

    for surplus in grid.get_columns()[len(titles) :]:
        if (rows := (surplus[header.place :].str.strip_chars() != "").arg_true()).len():
            raise InputError(
                f"{source}, row {header.place + rows[0] + 1} has more cells than the header's "
                f"{len(titles)}. Put quotes around a value that has {separator!r} in it."
            )
    notes: tuple[str, ...] = ()
    if not encoding.startswith("utf"):
        name = encoding.removeprefix("sloppy-")
        notes = (f"{source} is not UTF-8 and was read as {name}. Check any accented letters.",)
    return CellGrid(source, grid, header, notes, decimal_commas_likely=separator == ";")


def _top(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # _parse names the row
        lines = io.StringIO(text[:_TOP_CHARACTERS], newline="")
        for row in islice(csv.reader(lines, delimiter=separator), TOP_ROWS):
            rows.append(row)
    return rows


def _split(source: str, text: str, separator: str) -> pl.DataFrame:
    """The cells of text without quotes, in which every line is a row."""
    lines = pl.Series([text.replace("\r\n", "\n").replace("\r", "\n")]).str.split("\n")[0]
    width = lines.str.count_matches(separator, literal=True).max() + 1
    within_shape(len(lines) - TOP_ROWS, width, source)
    return pl.DataFrame(lines.str.splitn(separator, width).struct.unnest().fill_null(""))


def _parse(source: str, text: str, separator: str, padded: bool) -> pl.DataFrame:
    """The cells of any text. polars' own reader names no row when quotes do not match."""
    rows = _rows(source, text, separator, padded)
    parts, height, width = [pl.DataFrame()], 0, 1
    while part := list(islice(rows, _ROWS_AT_ONCE)):
        height, width = height + len(part), max(width, *map(len, part))
        within_shape(height - TOP_ROWS, width, source)
        columns = enumerate(zip_longest(*part, fillvalue=""))
        parts.append(pl.DataFrame([pl.Series(str(i), cells, pl.String) for i, cells in columns]))
    return pl.concat(parts, how="diagonal", rechunk=True).fill_null("")


def _rows(source: str, text: str, separator: str, padded: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    done = 0
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True):
            done += 1
            yield row or [""]
    except csv.Error as error:
        raise InputError(
            f"{source}, row {done + 1}: a quote is not closed properly, or a cell is too long "
            f"({error})."
        ) from None
