"""A table as text, with the row numbers that its owner sees."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from allocators import InputError
from allocators.errors import unknown_name

Integers: TypeAlias = NDArray[np.int64]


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
        self.notes: tuple[str, ...] = ()
        self.file_sha256: str | None = None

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
            known = filter(None, self.header)
            raise InputError(f"{self.source}: {unknown_name('column', name, known)}")
        return position

    def text(self, position: int) -> pl.Series:
        """A column as it was typed. An empty cell is ""."""
        return as_text(self.stored(position))

    def column(self, name: str) -> pl.Series:
        """A column as text, less the spaces around each cell. An empty cell is ""."""
        return self.text(self.position(name)).str.strip_chars()

    def filled(self, name: str) -> pl.Series:
        """The same, but an empty cell is an error."""
        cells = self.column(name)
        if (empty := (cells == "").arg_true()).len():
            others = f" So are {empty.len() - 1:,} more in that column." if empty.len() > 1 else ""
            raise self.error(empty[0], name, f"the value is missing.{others}")
        return cells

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
        column = column.fill_nan(None)
    elif column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
        return pl.Series(["" if v is None else str(v) for v in column.to_list()], dtype=pl.String)
    return column.cast(pl.String).fill_null("")
