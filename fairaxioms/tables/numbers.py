"""Columns of numbers, read exactly."""

import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from allocators import InputError, Q, exact
from allocators.numbers import is_whole
from fairaxioms.tables.limits import MAX_NUMBER_LENGTH, MAX_PEOPLE, within
from fairaxioms.tables.table import Integers, Table

_PLAIN = r"^-?[0-9]{1,30}(\.[0-9]{1,60})?([eE][+-]?[0-9]{1,2})?$"
_COULD_BE_THOUSANDS = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'\u2019\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_HUGE = Q(10) ** 300


@dataclass(frozen=True)
class Numbers:
    """Each row's number as text that `exact` reads, and a float that never reverses the order."""

    texts: pl.Series
    floats: NDArray[np.float64]

    def values(self, indices: Integers) -> list[Q]:
        return [exact(text) for text in self.texts.gather(indices).to_list()]


def read_numbers(table: Table, name: str, *, mark: str | None = None) -> Numbers:
    """Read a column. `mark` is the decimal mark to assume if the column does not show its own."""
    cells = table.filled(name)
    unusual = ~cells.str.contains(_PLAIN)
    if mark == "," or unusual.any():
        mark = decimal_mark(cells) or mark
        if mark == ",":
            unusual |= cells.str.contains(_COULD_BE_THOUSANDS)
    floats = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
    if unusual.any():
        spelt, nearest = {}, {}
        for cell in cells.filter(unusual).unique(maintain_order=True).to_list():
            try:
                spelt[cell] = _standard(cell, mark)
                nearest[cell] = _nearest_float(exact(spelt[cell]))
            except InputError as error:
                raise table.error((cells == cell).arg_true()[0], name, error) from None
        floats[unusual.to_numpy()] = cells.filter(unusual).replace_strict(nearest).to_numpy()
        cells = cells.replace(spelt)
    return Numbers(cells, floats)


def exact_column(table: Table, name: str) -> list[Q]:
    """Every row's exact number."""
    return read_numbers(table, name).values(np.arange(len(table)))


def read_counts(table: Table, name: str, *, mark: str | None = None) -> Integers:
    """A column of whole numbers of people."""
    numbers = read_numbers(table, name, mark=mark)
    levels, firsts = rank([numbers])
    counts = numbers.values(firsts)
    wrong = np.array([count < 0 or not is_whole(count) for count in counts])
    if wrong.any():
        index = int(wrong[levels].argmax())
        cell = table.column(name)[index]
        raise table.error(index, name, f"a count is a whole number from 0 up, not {cell}.")
    within(MAX_PEOPLE, int(counts[-1]), "people", table.source)
    people = np.array([int(count) for count in counts])[levels]
    within(MAX_PEOPLE, int(people.sum()), "people", table.source)
    return people


def rank(columns: Sequence[Numbers]) -> tuple[Integers, Integers]:
    """Number the distinct values of columns laid end to end, from the lowest up.

    Returns each row's level, and a row for each level. Floats do the sorting, and exact values
    are compared only where equal floats come from different text.
    """
    floats = np.concatenate([column.floats for column in columns])
    texts = pl.concat([column.texts for column in columns], rechunk=True)
    order = np.argsort(floats)
    ordered, ordered_texts = floats[order], texts.gather(order)
    rises = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    respelt = (ordered_texts[1:] != ordered_texts[:-1]).to_numpy()
    doubtful = np.unique(ordered[1:][respelt & ~rises[1:]])
    if doubtful.size:
        places = np.flatnonzero(np.isin(ordered, doubtful))
        tied = ordered_texts.gather(places)
        values = {text: exact(text) for text in tied.unique().to_list()}
        position = {value: i for i, value in enumerate(sorted(set(values.values())))}
        finer = tied.replace_strict({t: position[v] for t, v in values.items()}).to_numpy()
        order[places] = order[places[np.argsort(finer)]]
        rises[places[1:]] = np.diff(np.sort(finer)) > 0
    levels = np.empty(len(order), dtype=np.int64)
    levels[order] = np.cumsum(rises) - 1
    return levels, order[rises]


def decimal_mark(cells: pl.Series) -> str | None:
    """The decimal mark that a column shows beyond doubt, if it shows exactly one."""
    clear = cells.filter(~cells.str.contains(_COULD_BE_THOUSANDS))
    marks = [m for m in ".," if clear.str.contains(rf"^[^{m}]*[{m}][0-9]+[^.,]*$").any()]
    return marks[0] if len(marks) == 1 else None


def _standard(cell: str, mark: str | None) -> str:
    """Respell a number with a decimal point and no thousands separators."""
    if len(cell) > MAX_NUMBER_LENGTH:
        raise InputError(f"{reprlib.repr(cell)} is longer than {MAX_NUMBER_LENGTH} characters.")
    text = cell.replace("\N{MINUS SIGN}", "-")
    if re.match(_COULD_BE_THOUSANDS, text):
        if mark is None and "," in text:
            raise InputError(
                f"{cell} could mean {text.replace(',', '')} or {text.replace(',', '.')}. "
                "Write the one that you mean."
            )
        return text.replace(",", ".") if (mark or ".") in text else re.sub("[.,]", "", text)
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    text = re.sub(r"\s+%", "%", text)
    return text.replace(",", ".") if re.fullmatch(r"[+-]?\d*,\d+([eE][+-]?\d+)?%?", text) else text


def _nearest_float(value: Q) -> float:
    if abs(value) > _HUGE:
        return np.inf if value > 0 else -np.inf
    return int(value.numerator) / int(value.denominator)
