"""From a grid of cells to a `Table`: which row is the header, and which rows hold people."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from allocators import InputError
from axioms.declarations import names_people
from axioms.reporting import count, listing
from fairaxioms.tables.arrays import Integers
from fairaxioms.tables.markup import Markup
from fairaxioms.tables.table import Sheet, Table, name_key

Expected: TypeAlias = Sequence[str | tuple[str, ...]]
"""Names to find a header by. Those in a tuple count only if a row has them all."""

TOP_ROWS = 100
_NUMBER = re.compile(r"[+-]?[\d.,/ ]*\d\s?%?")
_REMARK = re.compile(r"^(#\s|sep=)|:(\s|$)")
_TOTAL = (
    r"((grand )?totals?|totale?( g[eé]n[eé]rale?| geral)?|(eind)?totaal|sum|summe"
    r"|(ins)?gesamt(ergebnis|summe)?|итого|合計|合计|総計|总计)"
)
TOTAL_LABEL = rf"(?i)^\s*{_TOTAL}\s*:?\s*$"
TOTAL_WORD = rf"(?i)\b(sub)?{_TOTAL}\d?\b"  # The digit is a footnote's.


class Header(NamedTuple):
    """A candidate for the header. Of two, the greater is the better."""

    names_found: int
    names_people: bool  # only in a row without any expected name
    several_cells: bool  # so that a title which is also a column name loses
    rows_from_top: int  # negated, so that higher up is greater
    cells: int

    @property
    def place(self) -> int:
        return -self.rows_from_top


def find_header(top: Sequence[Sequence[str]], expected: Expected) -> Header:
    """The first row that names the most expected columns, or else the first that is well filled.

    Among those, one with a heading such as `Name` is preferred to the titles above it.
    """
    wanted = [set(map(name_key, (one,) if isinstance(one, str) else one)) for one in expected]
    filled = [[cell for cell in row if cell.strip()] for row in top]
    fullest, widest_above = max(map(len, filled), default=0), 0
    candidates = [Header(0, False, False, 0, 0)] * (fullest == 0)
    for place, cells in enumerate(filled):
        keys = set(map(name_key, cells))
        found = len({name for names in wanted if names <= keys for name in names})
        if found or 2 * len(cells) > fullest:
            under_titles = widest_above < max(2, len(cells))
            heading = not found and under_titles and any(map(names_people, cells))
            candidates.append(Header(found, heading, len(cells) > 1, -place, len(cells)))
        widest_above = max(widest_above, len(cells))
    return max(candidates)


@dataclass(eq=False)
class CellGrid:
    """All the cells of a file as text, and which row looks most like the header."""

    source: str
    cells: pl.DataFrame
    header: Header
    notes: tuple[str, ...] = ()
    typed: Callable[[int, list[int]], pl.Series] | None = None  # a column's cells in these rows
    markup: Markup | None = None
    decimal_commas_likely: bool = False
    other_sheets: tuple[str, ...] = ()  # that are not empty, if no sheet was asked for
    rival_sheets: tuple[str, ...] = ()  # those of them that have the columns too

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
        table.other_sheets, table.rival_sheets = self.other_sheets, self.rival_sheets
        table.header_is_guessed = not self.header.names_found
        table.stray_row = self._stray_row()
        if self.markup is not None:
            table.sheet = Sheet(self.markup, used)
            table.doubts += tuple(self._unseen_rows(table.sheet))
        return table

    def above_header(self) -> list[str]:
        rows = self.cells.head(self.header.place).iter_rows()
        return [cell.strip() for row in rows for cell in row if cell.strip()]

    def bare_list(self, title: str, advice: str) -> Table:
        """The cells of a file with no header, which lie in one column or in one row."""
        filled = self.cells.select(pl.all().str.strip_chars() != "").to_numpy()
        rows, columns = np.nonzero(filled)
        if len(set(rows)) > 1 and len(set(columns)) > 1:
            first = listing([f"{cell!r:.60}" for cell in self.cells.row(int(rows[0]))])
            raise InputError(
                f"{self.source} has several rows and columns, and no column {title!r}: its first "
                f"row has {first}. {advice}"
            )
        cells = pl.Series(self.cells.to_numpy()[filled].tolist(), dtype=pl.String)
        table = Table(self.source, [title], rows + 1, lambda _: cells)
        if self.markup is not None and len(set(columns)) == 1:
            table.sheet = Sheet(self.markup, [int(columns[0])])
        return table

    def _stray_row(self) -> int | None:
        """The number of the row just above the header, if it looks like the row just below.

        That is where people end up when the header is sorted along with them.
        """
        if not self.header.place:
            return None
        rows = (self.header.place - 1, int(self.body_rows[0]))
        above, below = ([cell.strip() for cell in self.cells.row(row)] for row in rows)
        pairs = [(a, b) for a, b in zip(above, below, strict=True) if a and b]
        if not pairs or _REMARK.search(pairs[0][0]):
            return None
        numeric = [(bool(_NUMBER.fullmatch(a)), bool(_NUMBER.fullmatch(b))) for a, b in pairs]
        if self.header.cells == 1:
            alike = (" " in pairs[0][0]) <= (" " in pairs[0][1])
        else:
            alike = len(pairs) == self.header.cells or (len(pairs) > 1 and (True, True) in numeric)
        return self.header.place if alike and all(a == b for a, b in numeric) else None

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
