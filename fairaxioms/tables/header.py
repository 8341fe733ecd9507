"""From a grid of cells to a `Table`: which row is the header, and which rows hold people."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from allocators import InputError
from fairaxioms.tables.table import Table, name_key

TOP_ROWS = 100
_TOTAL = (
    r"(?i)^\s*((grand )?totals?|totale?( g[eé]n[eé]rale?| geral)?|(eind)?totaal|sum|summe"
    r"|(ins)?gesamt(ergebnis|summe)?|итого|合計|合计|総計|总计)\s*:?\s*$"
)


class Header(NamedTuple):
    """A candidate for the header. Of two, the greater is the better."""

    names_found: int
    several_cells: bool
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


def below_header(
    source: str,
    grid: pl.DataFrame,
    header: Header,
    typed: Callable[[int, list[int]], pl.Series] | None = None,
) -> Table:
    """Drop the title, empty rows and unnamed empty columns from a grid of text.

    `typed(column, rows)` gives those cells of the grid with their types, if they have any.
    """
    if not header.cells:
        raise InputError(f"{source} is empty.")
    is_filled = pl.all().str.strip_chars() != ""
    kept = np.flatnonzero(grid.select(pl.any_horizontal(is_filled)).to_series().to_numpy())
    kept = kept[kept > header.place]
    if not kept.size:
        raise InputError(f"{source} has a header and no rows.")
    whole = len(kept) == kept[-1] - kept[0] + 1
    body = grid.slice(int(kept[0]), len(kept)) if whole else grid[kept]
    titles = grid.row(header.place)
    used = [
        i
        for i, title in enumerate(titles)
        if title.strip() or (body.to_series(i).str.strip_chars() != "").any()
    ]
    first = body.to_series(next(i for i, cell in enumerate(body.row(-1)) if cell.strip()))
    if len(body) > 1 and first[-1:].str.contains(_TOTAL)[0] and (first == first[-1]).sum() == 1:
        raise InputError(f"{source}, row {kept[-1] + 1} looks like a row of totals. Delete it.")

    def stored(position: int) -> pl.Series:
        return typed(used[position], kept.tolist()) if typed else body.to_series(used[position])

    return Table(source, [titles[i] for i in used], kept + 1, stored)
