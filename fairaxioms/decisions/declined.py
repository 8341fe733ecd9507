"""Reading who has declined. A list is read only if its meaning is certain."""

import os
import re
from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from allocators import InputError
from axioms.declarations import names_people, words_of
from axioms.reporting import listing
from fairaxioms.decisions.offers import id_position
from fairaxioms.population.identifiers import id_keys, matching_id_column, respelt_ids
from fairaxioms.population.loading import TablePopulation
from fairaxioms.tables.categories import meaning_of
from fairaxioms.tables.frames import as_frame, as_table
from fairaxioms.tables.header import CellGrid
from fairaxioms.tables.reading import read_grid
from fairaxioms.tables.table import Table, UnknownSheetError, as_text, distinct_cells

_TITLE = re.compile(r"(has |is |offer |place )?declined?( y n| yes no| on| date)?|date declined")
_DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){1,2})([ t][\d:.+z]+)?")
_ANSWERS = {"declined": True, "accepted": False, "": False}
_TICKS = ("x", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}")
_REMEDY = "Give only the ids of those who declined, or a column 'declined' with yes or no."


def read_declined(population: TablePopulation, declined: object) -> tuple[str, ...] | None:
    """The ids in a file, a frame or a list, or in all of a list of `Path` objects."""
    if declined is None:
        return None
    title = population.table.header[id_position(population)]
    if isinstance(declined, str | os.PathLike):
        ids = _ids_in_file(population, os.fspath(declined), title)
    elif isinstance(declined, Mapping) or as_frame(declined) is not None:
        frame = as_frame(declined)
        empty = frame is not None and frame.is_empty()
        ids = [] if empty else _ids_in(population, as_table(declined, source="declined"))
    elif isinstance(declined, Iterable) and not isinstance(declined, bytes):
        listed = list(declined)
        if all(isinstance(one, os.PathLike) for one in listed):
            ids = [id for one in listed for id in _ids_in_file(population, os.fspath(one), title)]
        else:
            rows = listed if isinstance(listed[0], Mapping) else {title: listed}
            ids = _ids_in(population, as_table(rows, source="declined"))
    else:
        raise InputError(f"declined is a list of ids, a frame or a path, not {declined!r}.")
    return tuple(dict.fromkeys(ids))


def _ids_in_file(population: TablePopulation, path: str, title: str) -> list[str]:
    grid = read_grid(path, [title])
    if grid.other_sheets:  # Any other with ids might be that of all the applicants.
        try:
            grid = read_grid(path, [title], "declined")
        except UnknownSheetError:
            raise InputError(
                f"{path} has several sheets. Call the one with the ids 'declined', or save it as a "
                "file of its own."
            ) from None
    if not grid.header.cells:
        return []
    if not _has_heading(population, grid):
        return _ids_in(population, grid.bare_list(title, _REMEDY))
    if strays := _known(population, grid.above_header()):
        raise InputError(
            f"{grid.source} has the id {strays[0]!r} above its heading in row "
            f"{grid.header.place + 1}. Put the heading first."
        )
    return _ids_in(population, grid.table()) if grid.body_rows.size else []


def _has_heading(population: TablePopulation, grid: CellGrid) -> bool:
    titles = [cell.strip() for cell in grid.cells.row(grid.header.place) if cell.strip()]
    looks_like_one = grid.header.names_people or any(map(_asks_who_declined, titles))
    # In a row that has someone's id, `declined` is an answer and not a title.
    return bool(grid.header.names_found or (looks_like_one and not _known(population, titles)))


def _known(population: TablePopulation, cells: list[str]) -> list[str]:
    """Those that are ids in the table."""
    exact, given = population.columns.exact_labels, pl.Series(cells, dtype=pl.String)
    keys = id_keys(population.table.stored(id_position(population)), exact)
    return list(given.filter(id_keys(given, exact).is_in(keys.implode())))


def _ids_in(population: TablePopulation, table: Table) -> list[str]:
    own, position, exact = (
        population.table,
        id_position(population),
        population.columns.exact_labels,
    )
    at = matching_id_column(own, position, table)
    if at is None:
        raise InputError(
            f"{table.source} has no column {own.header[position].strip()!r} with the ids, only "
            f"{listing(list(map(repr, table.header)))}."
        )
    ids = respelt_ids(own, position, table, at, exact)
    keys = id_keys(ids, exact)
    if len(table) == len(own) > 2 and set(keys) <= {"0", "1", "true", "false"}:
        raise InputError(f"{table.source} has a yes or no for each row, and no ids. {_REMEDY}")
    if (marks := _marks(table, at)) is None:
        _require_only_people(population, table, at, keys)
        marks = np.ones(len(table), dtype=np.bool_)
    for id in ids.filter(marks & keys.is_in(keys.filter(~marks).implode()).to_numpy()):
        if id:
            raise InputError(f"{table.source} says that {id!r} both has and has not declined.")
    if marks.any():
        table.where(marks).filled(table.header[at])
    hidden = table.sheet.markup.hidden_rows if table.sheet else []
    if unseen := np.intersect1d(table.row_numbers[marks], hidden).astype(int).tolist():
        raise InputError(
            f"{table.source}, row {unseen[0]} is hidden or filtered out, so it is not clear "
            "whether it counts. Show the hidden rows, or delete them."
        )
    return list(ids.filter(marks))


def _asks_who_declined(title: str) -> bool:
    return bool(_TITLE.fullmatch(" ".join(words_of(title))))


def _marks(table: Table, ids: int) -> NDArray[np.bool_] | None:
    """Whether each row has declined, if a column says so: by its title, or else by that word."""
    others = [at for at in range(len(table.header)) if at != ids]
    titled = [at for at in others if _asks_who_declined(table.header[at])]
    columns = titled or [at for at in others if (_words(table, at) == "declined").any()]
    if not columns:
        return None
    if len(columns) > 1:
        named = listing([repr(table.header[at]) for at in columns])
        raise InputError(f"{table.source}: the columns {named} each say who declined. Keep one.")
    words, of_row = distinct_cells(_words(table, columns[0]))
    meanings = [_answer(word) if titled else _ANSWERS.get(word) for word in words]
    if None in meanings:
        raise _unclear(table, columns[0], of_row == meanings.index(None))
    return np.array(meanings, dtype=np.bool_)[of_row]


def _words(table: Table, at: int) -> pl.Series:
    return as_text(table.returned(at)).str.strip_chars().str.to_lowercase()


def _answer(word: str) -> bool | None:
    """What a cell under `declined` means, if that is certain."""
    if isinstance(meaning := meaning_of(word), bool):
        return meaning
    return True if word in _TICKS or _DATE.fullmatch(word) else _ANSWERS.get(word)


def _require_only_people(
    population: TablePopulation, table: Table, ids: int, keys: pl.Series
) -> None:
    """Being listed means having declined only if no other column could say otherwise.

    Names and addresses cannot, and nor can cells that were copied from the table of applicants.
    """
    own = population.table
    own_keys = id_keys(own.stored(id_position(population)), population.columns.exact_labels)
    row_of = dict(zip(own_keys, range(len(own)), strict=True))
    rows = pl.Series([row_of.get(key) for key in keys], dtype=pl.Int64)
    for at, title in enumerate(table.header):
        if at == ids or names_people(title):
            continue
        differs = np.ones(len(table), dtype=np.bool_)
        if (position := own.find(title)) is not None:
            ours, theirs = _words(own, position).gather(rows), _words(table, at)
            a, b = (c.str.replace(",", ".").cast(pl.Float64, strict=False) for c in (ours, theirs))
            differs = ((ours != theirs) & (a != b).fill_null(True)).fill_null(False).to_numpy()
        if differs.any():
            raise _unclear(table, at, differs)
    if len(table.header) > 1 and len(own) > 1 and row_of.keys() <= set(keys):
        raise InputError(f"{table.source} lists everyone, and marks nobody. {_REMEDY}")


def _unclear(table: Table, at: int, doubtful: NDArray[np.bool_]) -> InputError:
    cells = as_text(table.returned(at)).str.strip_chars()
    values = pl.concat([cells.filter(doubtful), cells]).unique(maintain_order=True)
    return InputError(
        f"{table.source}, row {table.row_numbers[doubtful.argmax()]}: it is not clear who has "
        f"declined, since the column {table.header[at].strip()!r} has "
        f"{listing([f'{value!r:.60}' for value in values])}. {_REMEDY}"
    )
