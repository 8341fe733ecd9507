"""A table as text, with the row numbers that its owner sees."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from allocators import InputError
from allocators.errors import unknown_name
from axioms.reporting import listing
from fairaxioms.tables.arrays import Integers
from fairaxioms.tables.markup import Markup


class UnknownSheetError(InputError):
    """A workbook has no sheet of the name or number that was asked for."""


class MissingColumnError(InputError):
    """A table lacks a column that its job requires."""


class Spellings(NamedTuple):
    """A column's distinct cells in order of first appearance, and which of them each row has."""

    texts: pl.Series
    of_row: Integers

    def first_row(self, spelling: int) -> int:
        return int((self.of_row == spelling).argmax())


class Sheet(NamedTuple):
    """Where in an xlsx file a table was found."""

    markup: Markup
    columns: Sequence[int]  # the sheet's column for each of the table's


class Table:
    """Rows below a header. An *index* counts rows from 0; a *row number* is for people to read.

    `stored(i)` gives column i with the type that it had in the file or frame.
    """

    def __init__(
        self,
        source: str,
        header: Sequence[str],
        row_numbers: Integers,
        stored: Callable[[int], pl.Series],
    ) -> None:
        self.source = source
        self.header = tuple(header)
        self.row_numbers = row_numbers
        self.stored = cache(stored)
        self.doubts: tuple[str, ...] = ()
        self.file_sha256: str | None = None
        self.decimal_commas_likely = False
        self.is_typed = False  # Whether even its text is known to be text, as in Parquet.
        self.sheet: Sheet | None = None
        self.other_sheets: tuple[str, ...] = ()
        self.rival_sheets: tuple[str, ...] = ()  # those of them that have the columns too
        self.sheet_flag = "--sheet"
        self.header_is_guessed = False
        self.stray_row: int | None = (
            None  # the number of a row above the header that looks like data
        )

    def __len__(self) -> int:
        return len(self.row_numbers)

    def find(self, name: str) -> int | None:
        """The position of a column. Case, spaces, hyphens and underscores are forgiven."""
        for key in (str, name_key):
            found = [i for i, title in enumerate(self.header) if key(title) == key(name)]
            if len(found) > 1:
                places = " and ".join(str(i + 1) for i in found)
                raise InputError(f"{self.source}: columns {places} are both {name!r}. Rename one.")
            if found:
                return found[0]
        return None

    def has(self, name: str) -> bool:
        return self.find(name) is not None

    def position(self, name: str) -> int:
        position = self.find(name)
        if position is None:
            raise InputError(self._lacks(name))
        return position

    def _lacks(self, name: str) -> str:
        error = unknown_name("column", name, filter(None, map(str.strip, self.header)))
        return f"{self.source}: {error}"

    def require(self, columns: Iterable[tuple[str, str]]) -> None:
        """Refuse a table without one of these (name, flag that gives the name)."""
        for name, flag in columns:
            if not self.has(name):
                advice = " ".join([f"Name it with {flag}.", *self._sheet_note()])
                raise MissingColumnError(f"{self._lacks(name)} {advice}")

    def require_certain(self, other: "Table | None" = None) -> None:
        """Refuse a file that may mean other rows. The sheet of the `other` table is not meant."""
        taken = other.source if other and other.file_sha256 == self.file_sha256 else ""
        if rivals := [one for one in self.rival_sheets if not taken.endswith(f"(sheet {one!r})")]:
            raise self.several_sheets(rivals)
        if self.stray_row is not None:
            raise InputError(
                f"{self.source}, row {self.stray_row} looks like data, but is above the header. "
                "Move the header to the top, or if the row is a title, leave an empty row under it."
            )

    def several_sheets(self, rivals: Sequence[str]) -> InputError:
        return InputError(
            f"{self.source} may not be the sheet that is meant: the file also has "
            f"{listing(list(map(repr, rivals)))}. Name one with {self.sheet_flag}, or save it as "
            "a file of its own."
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """What the owner should know about how the file was read."""
        return (*self._sheet_note(), *self.doubts)

    def _sheet_note(self) -> Iterator[str]:
        if self.other_sheets:
            yield (
                f"Only {self.source} was read, of several sheets. The file also has "
                f"{listing(list(map(repr, self.other_sheets)))}: {self.sheet_flag} picks one."
            )

    def text(self, position: int) -> pl.Series:
        """A column as it was typed. An empty cell is ""."""
        return as_text(self.stored(position))

    def shown(self, position: int) -> pl.Series:
        """The same, with whole numbers as a sheet's format such as 00000 shows them."""
        codes = self.sheet and self.sheet.markup.codes(self.sheet.columns[position])
        if not codes:
            return self.text(position)
        shown = pl.Series([codes.get(row) for row in self.row_numbers.tolist()], dtype=pl.String)
        return shown.fill_null(self.text(position))

    def returned(self, position: int) -> pl.Series:
        """A column to hand back. A sheet's errors, which are read as empty, are in it as text."""
        errors = self.sheet and self.sheet.markup.errors(self.sheet.columns[position])
        if not errors:
            return self.stored(position)
        shown = pl.Series([errors.get(row) for row in self.row_numbers.tolist()], dtype=pl.String)
        return shown.fill_null(self.text(position)) if shown.count() else self.stored(position)

    def column(self, name: str) -> pl.Series:
        """A column as text, less the spaces around each cell. An empty cell is ""."""
        return self.text(self.position(name)).str.strip_chars()

    def filled(self, name: str) -> pl.Series:
        """The same, but an empty cell is an error."""
        texts, of_row = self.spellings(name)
        return texts.gather(of_row)

    def spellings(self, name: str) -> Spellings:
        """The same again, with each distinct cell once: far less to read in a long table."""
        stored = self.stored(self.position(name))
        if not (stored.dtype.is_integer() or stored.dtype.is_float()):
            stored = as_text(stored)
        distinct, of_row = distinct_cells(stored)
        found = Spellings(as_text(distinct).str.strip_chars(), of_row)
        if (is_empty := (found.texts == "").to_numpy()).any():
            empty = np.flatnonzero(is_empty[found.of_row])
            problem = "the value is missing."
            if error := as_text(self.returned(self.position(name)))[int(empty[0])].strip():
                problem = f"the value is missing: the cell has the error {error}."
            elif len(empty) > 1:
                problem += f" It is missing in {len(empty):,} rows in all."
            elif self.file_sha256 and empty[0] in (0, len(self) - 1):
                problem += " If this row holds a note or units, delete it."
            raise self.error(int(empty[0]), name, problem)
        return found

    def where(self, kept: NDArray[np.bool_]) -> "Table":
        """Some of the rows, under their own numbers."""
        part = copy(self)
        part.row_numbers = self.row_numbers[kept]
        part.stored = cache(lambda position: self.stored(position).filter(kept))
        return part

    def row(self, index: int) -> dict[str, str]:
        """One row's cells, by column."""
        return {
            title: as_text(self.stored(position).slice(int(index), 1))[0]
            for position, title in enumerate(distinct_names(self.header))
        }

    def error(self, index: int, name: str, problem: object) -> InputError:
        """An error about one cell, which names its row and column."""
        title = self.header[self.position(name)].strip()
        return InputError(
            f"{self.source}, row {self.row_numbers[index]}, column {title!r}: {problem}"
        )


def distinct_cells(column: pl.Series) -> tuple[pl.Series, Integers]:
    """The distinct cells in order of first appearance, and which of them each row has."""
    distinct = column.unique(maintain_order=True)
    places = distinct.alias("cell").to_frame().with_row_index()
    rows = column.alias("cell").to_frame()
    of_row = rows.join(places, "cell", "left", nulls_equal=True, maintain_order="left")["index"]
    return distinct, of_row.cast(pl.Int64).to_numpy()


def name_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def distinct_names(header: Sequence[str]) -> list[str]:
    """Names for where empty or repeated ones cannot be used."""
    names: dict[str, None] = {}
    for position, title in enumerate(header, 1):
        name = title or f"column_{position}"
        while name in names or (name != title and name in header):
            name = f"{name}_{position}"
        names[name] = None
    return list(names)


def as_text(column: pl.Series) -> pl.Series:
    """A float becomes the shortest decimal that gives it; null and NaN become ""."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0").fill_null("")
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
        return pl.Series(["" if v is None else str(v) for v in column.to_list()], dtype=pl.String)
    return column.cast(pl.String).fill_null("")
