"""Offering k places down a waiting list, past those who have declined."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from allocators import Allocation, InputError
from axioms.core.wording import count, listing, people
from fairaxioms.decisions.columns import Decision
from fairaxioms.population.identifiers import id_column, id_keys, is_id_title
from fairaxioms.population.loading import Population
from fairaxioms.tables.categories import read_marks
from fairaxioms.tables.frames import as_frame, as_table
from fairaxioms.tables.reading import read_grid
from fairaxioms.tables.table import Table, UnknownSheetError, name_key


def read_declined(population: Population, declined: object) -> tuple[str, ...] | None:
    """The ids in a file, a frame or a list."""
    if declined is None:
        return None
    title = population.table.header[_id_position(population)]
    if isinstance(declined, str | os.PathLike):
        ids = _ids_in_file(population, os.fspath(declined), title)
    elif isinstance(declined, Mapping) or as_frame(declined) is not None:
        frame = as_frame(declined)
        empty = frame is not None and frame.is_empty()
        ids = [] if empty else _ids_in(as_table(declined, source="declined"), title)
    elif isinstance(declined, Iterable):
        listed = list(declined)
        ids = _ids_in(as_table({title: listed}, source="declined"), title) if listed else []
    else:
        raise InputError(f"declined is a list of ids, a frame or a path, not {declined!r}.")
    return tuple(dict.fromkeys(ids))


def _ids_in_file(population: Population, path: str, title: str) -> list[str]:
    """A table with the id column, or bare ids, perhaps under a heading of another name."""
    grid = read_grid(path, [title])
    if grid.other_sheets:  # Any other with ids might be that of all the applicants.
        try:
            grid = read_grid(path, [title], "declined")
        except UnknownSheetError:
            raise InputError(
                f"{path} has several sheets. Call the one with the ids 'declined', or save it as a "
                "file of its own."
            ) from None
    if grid.header.names_found:
        return _ids_in(grid.table(), title) if grid.body_rows.size else []
    cells = [cell.strip() for row in grid.cells.iter_rows() for cell in row if cell.strip()]
    if cells and (is_id_title(cells[0]) or name_key(cells[0]) in ("declined", "ids")):
        own = population.table.column(title)
        return cells if cells[0] in own else cells[1:]
    return cells


def _ids_in(table: Table, title: str) -> list[str]:
    """In a list of everyone with a column `declined`, only the rows that are marked in it."""
    if len(table.header) == 1:
        return table.filled(table.header[0]).to_list()
    if table.find("declined") not in (None, table.position(title)):
        table = table.where(read_marks(table, "declined"))
    return table.filled(title).to_list()


def find_declined(population: Population, ids: Sequence[str]) -> NDArray[np.bool_]:
    """Whether each row of the table has declined. Every id must be that of one person."""
    table, exact = population.table, population.columns.exact_labels
    position = _id_position(population)
    keys = id_keys(table.stored(position), exact)
    wanted = id_keys(pl.Series(ids, dtype=pl.String), exact)
    declined = keys.is_in(wanted.implode()).to_numpy()
    found: Counter[str] = Counter()
    for key, size in zip(keys.filter(declined), population.counts[declined].tolist(), strict=True):
        found[key] += size
    where = f"the column {table.header[position].strip()!r} of {table.source}"
    if unknown := [repr(id) for id, key in zip(ids, wanted, strict=True) if key not in found]:
        raise InputError(f"--declined has {listing(unknown)}, but no such id is in {where}.")
    for id, key in zip(ids, wanted, strict=True):
        if found[key] > 1:
            raise InputError(
                f"The id {id!r} stands for {people(found[key])} in {where}, so it is not clear "
                "who declined."
            )
    return declined


def _id_position(population: Population) -> int:
    columns = population.columns
    position = id_column(population.table, columns.id, columns.jobs)
    if position is None:
        raise InputError("--declined lists ids: name the table's column of ids with --id.")
    return position


def offer_places(
    ranked: Decision, allocation: Allocation, declined: NDArray[np.bool_] | None
) -> Decision:
    """Add `selected`: the first k on the list who have not declined."""
    assert ranked.rows is not None
    k, ranks = int(allocation.spent), ranked.added["rank"]
    gone = np.zeros(len(ranks), dtype=np.bool_) if declined is None else declined[ranked.rows]
    order = np.argsort(ranks.to_numpy())
    winners = order[~gone[order]][:k]
    selected = np.zeros(len(ranks), dtype=np.int64)
    selected[winners] = 1
    added = {"rank": ranks}
    if declined is not None:
        added["declined"] = pl.Series(gone.astype(np.int64))
    added["selected"] = pl.Series(selected)
    empty = k - len(winners)
    note = f"The list has run out, so {count(empty, 'place stays', 'places stay')} empty."
    return Decision(ranked.population, added, ranked.rows, allocation, (note,) if empty else ())
