"""Columns of labels: groups and outcomes."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from allocators import InputError
from allocators.labels import Group, group_name
from fairaxioms.tables.limits import MAX_GROUPS, within
from fairaxioms.tables.table import Integers, Table

_TRUTH = {
    **dict.fromkeys(("1", "1.0", "1.00", "1,0", "1,00", "true", "t", "yes", "y"), True),
    **dict.fromkeys(("0", "0.0", "0.00", "0,0", "0,00", "false", "f", "no", "n"), False),
}


def read_groups(table: Table, names: Sequence[str]) -> tuple[list[Group], Integers]:
    """The groups in order of first appearance, and each row's place among them."""
    cells = pl.DataFrame({str(i): table.filled(name) for i, name in enumerate(names)})
    found = cells.unique(maintain_order=True)
    within(MAX_GROUPS, len(found), "groups", table.source)
    places: dict[Group, int] = {}
    codes = []
    for row in found.iter_rows():
        parts = tuple(" ".join(unicodedata.normalize("NFC", part).split()) for part in row)
        codes.append(places.setdefault(parts if len(parts) > 1 else parts[0], len(places)))
    coded = cells.join(
        found.with_columns(code=pl.Series(codes)), cells.columns, maintain_order="left"
    )
    return list(places), coded["code"].to_numpy()


def lookalike_warnings(groups: Sequence[Group]) -> list[str]:
    alike: dict[str, list[Group]] = {}
    for group in groups:
        alike.setdefault(repr(group).casefold(), []).append(group)
    return [
        f"The groups {' and '.join(repr(group_name(g)) for g in same)} differ only in letter case "
        "and are kept apart. If they are one group, spell them alike."
        for same in alike.values()
        if len(same) > 1
    ]


def read_outcomes(table: Table, name: str, positive: str | None) -> NDArray[np.bool_]:
    """Whether each row's outcome is the positive one."""
    cells = table.filled(name)
    spellings = cells.unique(maintain_order=True).head(100).to_list()
    meanings = {cell: _meaning(cell) for cell in spellings}
    wanted = True if positive is None else _meaning(positive)
    kinds = [True, False] if isinstance(wanted, bool) else list(dict.fromkeys(meanings.values()))
    for cell, meaning in meanings.items():
        if meaning not in kinds[:2]:
            problem = (
                f"an outcome is 1 or 0, yes or no, or true or false, not {cell!r}. "
                "For other words, name the positive one with --positive."
                if isinstance(wanted, bool)
                else f"{cell!r} is a third outcome, after {kinds[0]!r} and {kinds[1]!r}."
            )
            raise table.error((cells == cell).arg_true()[0], name, problem)
    if wanted not in kinds:
        raise InputError(f"{table.source}: no row has {positive!r} in the column {name!r}.")
    return cells.is_in([cell for cell in spellings if meanings[cell] == wanted]).to_numpy()


def _meaning(cell: str) -> bool | str:
    word = cell.strip().casefold()
    return _TRUTH.get(word, word)
