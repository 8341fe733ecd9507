"""Types and history from tables. Only these need the `tables` extra."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from allocators import InputError, Q
from allocators.admissions.applicants import TYPE_FIELDS
from allocators.admissions.problem import MAX_TYPES
from allocators.errors import require

if TYPE_CHECKING:
    from fairaxioms.tables import Table
    from fairaxioms.tables.arrays import Integers


class Entry(NamedTuple):
    """One row's fields, and its place in words."""

    place: str
    row: dict[str, object]


class PastAdmissions(NamedTuple):
    place: str
    type: str
    failed: int
    admitted: int


def types_table(path: Path, sheet: str | None, classes: int, notes: list[str]) -> list[Entry]:
    """Columns are named as the fields are. With more classes, p is in p_1, p_2 and so on."""
    from fairaxioms.tables import read_table
    from fairaxioms.tables.categories import read_groups
    from fairaxioms.tables.limits import within
    from fairaxioms.tables.numbers import shown_mark

    table = read_table(path, TYPE_FIELDS, sheet)
    within(MAX_TYPES, len(table), "types", table.source)
    per_class = [f"p_{j}" for j in range(1, classes + 1)]
    by_class = classes > 2 or (not table.has("p") and all(map(table.has, per_class)))
    numeric = [name for name in ("rate", "p", "p_low", "p_high") if table.has(name)] + ["stay"]

    groups, codes = read_groups(table, ["group"])
    columns: dict[str, Sequence[object]] = {"group": [groups[code] for code in codes]}
    mark = shown_mark(table, numeric + per_class * by_class)
    columns |= {name: _numbers(table, name, mark) for name in numeric}
    if table.has("type"):
        columns["type"] = table.filled("type").to_list()
    if by_class:
        columns["p"] = list(zip(*(_numbers(table, name, mark) for name in per_class), strict=True))
    elif table.has("p_1"):
        first = _numbers(table, "p_1", mark)
        for index, (p, p_1) in enumerate(zip(columns.get("p", first), first, strict=True)):
            if p_1 is not None and p != p_1:
                raise table.error(index, "p_1", "it differs from p. Keep one of the two columns.")

    used = {table.find(name) for name in (*columns, *per_class * by_class)}
    unused = [repr(title) for i, title in enumerate(table.header) if title and i not in used]
    notes += table.notes
    if unused:
        notes.append(f"{table.source}: these columns are not used: {', '.join(unused)}.")
    return [
        Entry(f"{table.source}, row {number}", dict(zip(columns, cells, strict=True)))
        for number, *cells in zip(table.row_numbers, *columns.values(), strict=True)
    ]


def history_table(
    path: Path, sheet: str | None, type_columns: Sequence[str], failed_column: str, notes: list[str]
) -> list[PastAdmissions]:
    """A row is one person, or with a column `admitted` that many, of whom `failed` failed."""
    from fairaxioms.tables import read_table
    from fairaxioms.tables.limits import within
    from fairaxioms.tables.numbers import read_counts

    pl = require("polars", "tables")
    table = read_table(path, [*type_columns, failed_column, "admitted"], sheet, certain=False)
    table.sheet_flag = "--history-sheet"
    table.require_certain()
    notes += table.notes
    if table.has("admitted"):
        # Where nobody was admitted there is no outcome to record.
        admitted = read_counts(table, "admitted")
        if admitted.max() == 1 and table.has("count") and (table.column("count") != "1").any():
            raise InputError(
                f"{table.source} has 'count', and only 0 or 1 in 'admitted', so it is not clear "
                "how many people a row stands for. Keep one of the two columns."
            )
        if admitted.any():
            table = table.where((admitted > 0) | (table.column(failed_column) != "").to_numpy())

    names = table.filled(type_columns[0])
    for column in type_columns[1:]:
        names = names + " / " + table.filled(column)
    if table.has("admitted"):
        failed, admitted = read_counts(table, failed_column), read_counts(table, "admitted")
        if (wrong := failed > admitted).any():
            index = int(wrong.argmax())
            problem = f"{failed[index]} failed, but only {admitted[index]} were admitted."
            raise table.error(index, failed_column, problem)
        counts = {"failed": failed, "admitted": admitted}
    else:
        counts = _people(table, failed_column)
    totals = (
        pl.DataFrame({"type": names, "row": table.row_numbers, **counts})
        .group_by("type", maintain_order=True)
        .agg(pl.col("row").first(), pl.col("failed", "admitted").sum())
    )
    within(MAX_TYPES, len(totals), "types", table.source)
    return [
        PastAdmissions(f"{table.source}, row {row}", name, *sums)
        for name, row, *sums in totals.rows()
    ]


def _people(table: "Table", failed_column: str) -> dict[str, "Integers"]:
    """One outcome a row, shared by `count` people if there is such a column."""
    import numpy as np

    from fairaxioms.tables.categories import read_outcomes
    from fairaxioms.tables.numbers import read_counts

    advice = "For numbers of people, add a column 'admitted'."
    failed = read_outcomes(table, failed_column, None, advice)
    people = read_counts(table, "count") if table.has("count") else np.ones(len(table), np.int64)
    return {"failed": failed * people, "admitted": people}


def _numbers(table: "Table", name: str, mark: str | None) -> list[Q | None]:
    """A column's exact numbers, with None for an empty cell."""
    from fairaxioms.tables.numbers import exact_column

    filled = (table.column(name) != "").to_numpy()
    numbers = iter(exact_column(table.where(filled), name, mark=mark) if filled.any() else ())
    return [next(numbers) if present else None for present in filled]
