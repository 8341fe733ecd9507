"""Columns of labels: groups and outcomes."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from allocators import InputError
from allocators.labels import Group
from fairaxioms.tables.arrays import Integers, number_distinct
from fairaxioms.tables.limits import MAX_GROUPS, within
from fairaxioms.tables.table import Table

_FORMULA_ERROR = r"^#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!)$"
_TRUTH = {
    **dict.fromkeys(("1", "1.0", "1.00", "1,0", "1,00", "true", "t", "yes", "y"), True),
    **dict.fromkeys(("0", "0.0", "0.00", "0,0", "0,00", "false", "f", "no", "n"), False),
}


def read_groups(table: Table, names: Sequence[str]) -> tuple[list[Group], Integers]:
    """The groups in order of first appearance, and each row's place among them."""
    columns = [table.spellings(name) for name in names]
    key = np.zeros(len(table), dtype=np.int64)
    for name, column in zip(names, columns, strict=True):
        for spelling in column.texts.str.contains(_FORMULA_ERROR).arg_true().head(1):
            problem = f"{column.texts[spelling]} is a spreadsheet's error, not a group."
            raise table.error(column.first_row(spelling), name, problem)
        distinct, key = number_distinct(key * len(column.texts) + column.of_row)
        within(MAX_GROUPS, len(distinct), "groups", table.source)
    first_rows = np.full(len(distinct), len(table))
    np.minimum.at(first_rows, key, np.arange(len(table)))
    places: dict[Group, int] = {}
    place_of = np.empty_like(first_rows)
    for row in np.sort(first_rows).tolist():
        parts = tuple(_tidy(texts[int(of_row[row])]) for texts, of_row in columns)
        place_of[key[row]] = places.setdefault(parts if len(parts) > 1 else parts[0], len(places))
    return list(places), place_of[key]


def _tidy(label: str) -> str:
    """Spaces and the way that accents are stored do not make a different label."""
    return " ".join(unicodedata.normalize("NFC", label).split())


def read_outcomes(
    table: Table,
    name: str,
    positive: str | None,
    advice: str = "For other words, name the positive one with --positive.",
) -> NDArray[np.bool_]:
    """Whether each row's outcome is the positive one. `advice` follows an unknown word's error."""
    cells = table.spellings(name)
    wanted = True if positive is None else meaning_of(positive)
    kinds: list[bool | str] = [True, False] if positive is None else []
    meanings = []
    for spelling, cell in enumerate(cells.texts):
        meanings.append(meaning := meaning_of(cell))
        if meaning not in kinds:
            kinds.append(meaning)
        if len(kinds) > 2:
            problem = f"{cell!r} is a third kind of outcome, and there can only be two."
            if positive is None:
                problem = (
                    f"an outcome is 1 or 0, yes or no, or true or false, not {cell!r}. {advice}"
                )
            raise table.error(cells.first_row(spelling), name, problem)
    if wanted not in kinds:
        raise InputError(f"{table.source}: no row has {positive!r} in the column {name!r}.")
    return np.array([meaning == wanted for meaning in meanings])[cells.of_row]


def read_decisions(table: Table, name: str, what: str = "a decision") -> NDArray[np.bool_]:
    """Whether each row was given a place, or says yes to `what` else."""
    cells = table.spellings(name)
    meanings = list(map(meaning_of, cells.texts))
    for spelling, meaning in enumerate(meanings):
        if not isinstance(meaning, bool):
            cell = cells.texts[spelling]
            problem = f"{what} is 1 or 0, yes or no, or true or false, not {cell!r}."
            raise table.error(cells.first_row(spelling), name, problem)
    return np.array(meanings, dtype=np.bool_)[cells.of_row]


def meaning_of(cell: str) -> bool | str:
    """Yes or no, however it is spelt; or else the word."""
    word = cell.strip().casefold()
    return _TRUTH.get(word, word)
