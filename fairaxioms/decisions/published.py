"""Whether a published table shows the result of a draw or waiting list."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from allocators import InputError, exact
from axioms.declarations import names_people
from axioms.reporting import listing
from fairaxioms.decisions.columns import Decision
from fairaxioms.decisions.json_result import read_json_rows
from fairaxioms.decisions.record import MismatchError
from fairaxioms.population.identifiers import id_column, id_keys, matching_id_column, respelt_ids
from fairaxioms.tables.arrays import Integers
from fairaxioms.tables.categories import meaning_of
from fairaxioms.tables.frames import as_frame, as_table
from fairaxioms.tables.table import Table, as_text, distinct_names, name_key

_Sameness: TypeAlias = Callable[[str, str], bool]
_MARKS = {"selected", "declined"}
_TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)?( ?\d\d:\d\d:\d\d)?(\.\d+)?")


class Agreement(NamedTuple):
    """What was found to be the same, and what that leaves open."""

    text: str
    caveats: list[str]


def compare_published(decision: Decision, published: object) -> list[Agreement]:
    """Compare a table, or each of a list of files or frames. Raises `MismatchError`."""
    several = (
        isinstance(published, list | tuple)
        and len(published) > 0
        and all(isinstance(one, str | Path) or as_frame(one) is not None for one in published)
    )
    tables = published if several and isinstance(published, Sequence) else [published]
    return [_compare(decision, one) for one in tables]


def _compare(decision: Decision, published: object) -> Agreement:
    """Columns may be left out. Where rows have ids, they may be in any order, or only winners'."""
    names, own = distinct_names(decision.header()), decision.population.table
    source = "The published table"
    if isinstance(published, str | Path) and Path(published).suffix.lower() == ".json":
        source, published = str(published), read_json_rows(published)
    table = as_table(published, names, source, certain=False)
    if table.rival_sheets:
        raise InputError(
            f"{table.source} is one of several sheets that could be the result. Save the one that "
            "is meant as a file of its own."
        )
    table.require_certain()
    shared = _shared_columns(table, names)
    ours = [as_text(column).str.strip_chars() for column in decision.columns()]
    columns = decision.population.columns
    ids = _naming_column(decision, table, shared)
    for name in ("selected", "rank"):
        if name not in decision.added and table.has(name) and table.find(name) not in shared:
            hint = " Give the -k that it was made with." if name == "selected" else ""
            raise InputError(f"{table.source} has a column {name!r}, and the record none.{hint}")

    rows = None if ids is None else _rows_by_id(own, ids, table, shared, ours[ids])
    others = [repr(title) for at, title in enumerate(table.header) if at not in shared]
    decisive = {"selected", "rank"} & set(decision.added)
    is_marked = bool(decisive & {names[position] for position in shared.values()})
    winners = _winners_if_listed(decision, rows, is_marked)
    if winners is None and not is_marked:
        raise MismatchError(
            f"{table.source} has no column {' or '.join(map(repr, sorted(decisive)))}, and is not "
            "a list of the winners' ids."
        )
    matched_on = None if rows is None else next(at for at in shared if shared[at] == ids)
    if rows is None:
        if others:
            raise MismatchError(
                f"{table.source} cannot be verified: it has no column of ids to match its rows by, "
                f"and the result has no column {listing(others)}, which may name other people. "
                "Give its columns the names that they have in the table."
            )
        rows = _rows_by_place(decision, table, has_own=min(shared.values()) < len(own.header))

    labels = [ids, *map(own.find, columns.group)]
    same: dict[int | None, _Sameness] = dict.fromkeys(labels, operator.eq)
    same |= {names.index(name): _say_the_same for name in _MARKS & decision.added.keys()}
    faults = [
        fault
        for at, position in shared.items()
        if at != matched_on
        if (fault := _first_fault(table, at, ours[position], rows, same.get(position, _resaved)))
    ]
    if (surplus := np.flatnonzero(rows < 0)).size:
        faults.append((int(surplus[0]), "is not in the recorded result, or is there only once."))
    due = np.arange(len(ours[0])) if winners is None else winners
    if (losers := np.flatnonzero((rows >= 0) & ~np.isin(rows, due))).size:
        faults.append((int(losers[0]), "is of someone who was not selected."))
    if faults:
        index, words = min(faults, key=lambda found: found[0])
        raise MismatchError(
            f"{table.source} is not the recorded result: row {table.row_numbers[index]} {words}"
        )
    if (missing := np.setdiff1d(due, rows)).size:
        index = int(missing[0] if decision.rows is None else decision.rows[missing[0]])
        who = "" if ids is None else f" (id {own.text(ids)[index]!r})"
        raise MismatchError(
            f"{table.source} is not the recorded result: it lacks row {own.row_numbers[index]} of "
            f"{own.source}{who}."
        )
    text = (
        f"{table.source} is the recorded result{', for the winners only' * (winners is not None)}."
    )
    caveats = [f"Not compared, since the result has no such column: {listing(others)}."]
    return Agreement(text, [*caveats * bool(others), *table.notes])


def _naming_column(decision: Decision, table: Table, shared: dict[int, int]) -> int | None:
    """The result's column that tells people apart. Under another title, it is added to `shared`."""
    own, columns = decision.population.table, decision.population.columns
    ids = id_column(own, columns.id, columns.jobs)
    if ids is not None and ids not in shared.values():
        at = matching_id_column(own, ids, table)
        if at is not None and at not in shared and names_people(table.header[at]):
            shared[at] = ids
    if ids in shared.values():
        return ids
    named = (at for at in shared.values() if at < len(own.header) and names_people(own.header[at]))
    return next((at for at in named if own.text(at).n_unique() == len(own)), ids)


def _shared_columns(table: Table, names: Sequence[str]) -> dict[int, int]:
    """For the published columns that the result has too, where it has them."""
    places = {name_key(name): position for position, name in enumerate(names)}
    shared = {}
    for at, title in enumerate(distinct_names(table.header)):
        if title in names:
            shared[at] = names.index(title)
        elif (key := name_key(table.header[at].removeprefix("'"))) in places:
            shared[at] = places[key]
    return shared


def _rows_by_id(
    own: Table, ids: int, table: Table, shared: dict[int, int], ours: pl.Series
) -> Integers | None:
    """The result's row for each published one, or -1. None if ids do not tell the rows apart."""
    at = next((at for at, position in shared.items() if position == ids), None)
    if at is None:
        return None
    known, given = (
        id_keys(cells, exact=True).str.strip_prefix("'")
        for cells in (ours, respelt_ids(own, ids, table, at, exact=True))
    )
    if known.n_unique() < len(known):
        return None
    rows = given.replace_strict(known, np.arange(len(known)), default=-1).to_numpy()
    return np.where(given.is_first_distinct().to_numpy(), rows, -1)


def _winners_if_listed(
    decision: Decision, rows: Integers | None, is_marked: bool
) -> Integers | None:
    """The winners' rows, if the published ones are meant to be those and not everyone's."""
    selected = decision.added.get("selected")
    if rows is None or selected is None or len(rows) >= len(selected):
        return None
    winners = np.flatnonzero(selected)
    nearer_to_them = abs(len(rows) - len(winners)) < len(selected) - len(rows)
    return winners if nearer_to_them or not is_marked else None


def _rows_by_place(decision: Decision, table: Table, has_own: bool) -> Integers:
    """Rows in the table's order, or by rank if most of the published ranks count up."""
    order = np.arange(len(next(iter(decision.added.values()))))
    if has_own and "rank" in decision.added and table.has("rank"):
        ranks = table.column("rank").cast(pl.Int64, strict=False).fill_null(-1).to_numpy()
        both = min(len(ranks), len(order))
        in_place = np.sum(ranks[:both] == decision.added["rank"].to_numpy()[:both])
        if np.sum(np.diff(ranks, prepend=0) == 1) > in_place:
            order = np.argsort(decision.added["rank"].to_numpy())
    return np.concatenate([order, np.full(len(table), -1)])[: len(table)]


def _first_fault(
    table: Table, at: int, ours: pl.Series, rows: Integers, same: _Sameness
) -> tuple[int, str] | None:
    theirs = as_text(table.returned(at)).str.strip_chars()
    expected = ours.gather(np.maximum(rows, 0))
    for index in np.flatnonzero((theirs != expected).to_numpy() & (rows >= 0)).tolist():
        found, wanted = theirs[index], expected[index]
        if found.removeprefix("'").strip() != wanted and not same(found, wanted):
            return index, f"has {found!r} in the column {table.header[at]!r}, not {wanted!r}."
    return None


def _say_the_same(found: str, wanted: str) -> bool:
    """A 1 or a 0 may be published as yes or no."""
    return meaning_of(found) == meaning_of(wanted) or _resaved(found, wanted)


def _resaved(found: str, wanted: str) -> bool:
    """Whether two cells are one number or time, as another format or a spreadsheet writes it."""
    with suppress(InputError, OverflowError):
        a, b = (exact(cell.replace(",", ".")) for cell in (found, wanted))
        return a == b or (a.denominator > 1 and math.isclose(a, b, rel_tol=1e-14))
    return _moment(found) == _moment(wanted)


def _moment(cell: str) -> object:
    parts = _TIMESTAMP.fullmatch(cell)
    if not (cell and parts):
        return cell
    return parts[1], (parts[2] or "00:00:00").strip(), (parts[3] or "").rstrip("0.")
