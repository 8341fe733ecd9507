"""From a grid of cells to a `Table`: which row is the header, and which rows hold people."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from allocators import InputError
from axioms.core.wording import count, listing
from fairaxioms.tables.arrays import Integers
from fairaxioms.tables.markup import Markup
from fairaxioms.tables.table import Sheet, Table, name_key

TOP_ROWS = 100
_TOTAL = (
    r"((grand )?totals?|totale?( g[eé]n[eé]rale?| geral)?|(eind)?totaal|sum|summe"
    r"|(ins)?gesamt(ergebnis|summe)?|итого|合計|合计|総計|总计)"
)
TOTAL_LABEL = rf"(?i)^\s*{_TOTAL}\s*:?\s*$"
TOTAL_WORD = rf"(?i)\b(sub)?{_TOTAL}\d?\b"  # The digit is a footnote's.


class Header(NamedTuple):
    """A candidate for the header. Of two, the greater is the better."""

    names_found: int
    several_cells: bool  # so that a title which is also a column name loses
    rows_from_top: int  # negated, so that higher up is greater
    cells: int

    @property
    def place(self) -> int:
        return -self.rows_from_top


def find_header(top: Sequence[Sequence[str]], expected: Sequence[str]) -> Header:
    """The first row that names the most expected columns, or else the first that is well filled."""
    wanted = set(map(name_key, expected))
    filled = [[cell for cell in row if cell.strip()] for row in top]
    fullest = max(map(len, filled), default=0)
    candidates = [
        Header(found, len(cells) > 1, -place, len(cells))
        for place, cells in enumerate(filled)
        if (found := len(wanted.intersection(map(name_key, cells)))) or 2 * len(cells) > fullest
    ]
    return max(candidates, default=Header(0, False, 0, 0))


@dataclass(eq=False)
class Grid:
    """All the cells of a file as text, and which row looks most like the header."""

    source: str
    cells: pl.DataFrame
    header: Header
    notes: tuple[str, ...] = ()
    typed: Callable[[int, list[int]], pl.Series] | None = None  # a column's cells in these rows
    markup: Markup | None = None
    decimal_commas_likely: bool = False
    other_sheets: tuple[str, ...] = ()  # that are not empty, if no sheet was asked for

    @cached_property
    def body_rows(self) -> Integers:
        """The rows below the header that are not empty, counted from 0."""
        is_filled = pl.any_horizontal(pl.all().str.strip_chars() != "")
        filled = np.flatnonzero(self.cells.select(is_filled).to_series().to_numpy())
        return filled[filled > self.header.place]

    def table(self, with_totals: bool = False) -> Table:
        """Drop the title, empty rows and unnamed empty columns. Refuse totals unless asked."""
        source, grid, typed = self.source, self.cells, self.typed
        if not self.header.cells:
            raise InputError(f"{source} is empty.")
        if not (kept := self.body_rows).size:
            raise InputError(f"{source} has a header and no rows.")
        whole = len(kept) == kept[-1] - kept[0] + 1
        body = grid.slice(int(kept[0]), len(kept)) if whole else grid[kept]
        titles = grid.row(self.header.place)
        used = [
            i
            for i, title in enumerate(titles)
            if title.strip() or (body.to_series(i).str.strip_chars() != "").any()
        ]
        first = body.to_series(next(i for i, cell in enumerate(body.row(-1)) if cell.strip()))
        is_total = first[-1:].str.contains(TOTAL_LABEL)[0] and (first == first[-1]).sum() == 1
        if len(body) > 1 and is_total and not with_totals:
            raise InputError(f"{source}, row {kept[-1] + 1} looks like a row of totals. Delete it.")

        def stored(position: int) -> pl.Series:
            return typed(used[position], kept.tolist()) if typed else body.to_series(used[position])

        table = Table(source, [titles[i] for i in used], kept + 1, stored)
        table.doubts, table.decimal_commas_likely = self.notes, self.decimal_commas_likely
        table.other_sheets = self.other_sheets
        if self.markup is not None:
            table.sheet = Sheet(self.markup, used)
            table.doubts += tuple(self._unseen_rows(table.sheet))
        return table

    def _unseen_rows(self, sheet: Sheet) -> Iterator[str]:
        """Rows that count though their owner does not see them, and the other way round."""
        numbers = self.body_rows + 1
        if hidden := np.intersect1d(numbers, sheet.markup.hidden_rows).astype(int).tolist():
            yield (
                f"{self.source} has {count(len(hidden), 'hidden or filtered row')}, which still "
                f"count{'s' * (len(hidden) == 1)}: {_rows(hidden)}. Delete any that should not."
            )
        failed = {row for column in sheet.columns for row in sheet.markup.errors(column)}
        below = [row for row in failed if row > self.header.place + 1]
        if lost := np.setdiff1d(below, numbers).astype(int).tolist():
            yield f"{self.source}: left out, with nothing but errors such as #N/A: {_rows(lost)}."


def _rows(numbers: Sequence[int]) -> str:
    return f"row{'s' * (len(numbers) > 1)} {listing(list(map(str, numbers)))}"
