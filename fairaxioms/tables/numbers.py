"""Columns of numbers, read exactly."""

import math
import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import polars as pl
from numpy.typing import NDArray

from allocators import InputError, Q, exact
from allocators.numbers import is_whole
from fairaxioms.tables.arrays import Integers
from fairaxioms.tables.limits import MAX_DENOMINATOR_DIGITS, MAX_NUMBER_LENGTH, MAX_PEOPLE, within
from fairaxioms.tables.table import Table

_PLAIN = r"^-?[0-9]{1,30}(\.[0-9]{1,60})?([eE][+-]?[0-9]{1,2})?$"
_COULD_BE_THOUSANDS = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'\u2019\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_HUGE = Q(10) ** 300
# Full-width digits and signs, as East Asian keyboards type them, and the typeset minus.
_NARROW = {0xFEE0 + ord(c): c for c in "0123456789.,/%+-"} | {0x2212: "-"}


@dataclass(frozen=True)
class Numbers:
    """A column's distinct numbers as text that `exact` reads, and which of them each row has."""

    texts: pl.Series
    floats: NDArray[np.float64]  # correctly rounded, so they never reverse the order
    of_row: Integers
    mark: str | None  # the decimal mark, if the column shows it

    def values(self, spellings: Integers) -> list[Q]:
        return [exact(text) for text in self.texts.gather(spellings).to_list()]


def read_numbers(
    table: Table, name: str, *, mark: str | None = None, whole: bool = False
) -> Numbers:
    """Read a column. `mark` is the decimal mark to assume if the column does not show its own."""
    spellings = table.spellings(name)
    cells = spellings.texts
    doubtful = cells.str.contains(_COULD_BE_THOUSANDS)
    mark = _decimal_mark(cells.filter(~doubtful)) or mark
    unusual = ~cells.str.contains(_PLAIN)
    if mark == "," or (mark is None and (whole or table.decimal_commas_likely)):
        unusual |= doubtful
    floats = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
    places, texts = unusual.arg_true().to_list(), []
    for place, cell in zip(places, cells.filter(unusual), strict=True):
        try:
            texts.append(_standard(cell, mark, whole))
            floats[place] = _nearest_float(exact(texts[-1]))
        except InputError as error:
            raise table.error(spellings.first_row(place), name, error) from None
    return Numbers(
        cells.scatter(places, texts) if places else cells, floats, spellings.of_row, mark
    )


def shown_mark(table: Table, names: Sequence[str]) -> str | None:
    """The decimal mark that these columns show between them, if they show exactly one."""
    cells = pl.concat([table.column(name).alias("") for name in names])
    return _decimal_mark(cells.filter(~cells.str.contains(_COULD_BE_THOUSANDS)))


def exact_column(table: Table, name: str, *, mark: str | None = None) -> list[Q]:
    """Every row's exact number."""
    numbers = read_numbers(table, name, mark=mark)
    return numbers.values(numbers.of_row)


def read_counts(table: Table, name: str, *, mark: str | None = None) -> Integers:
    """A column of whole numbers of people."""
    numbers = read_numbers(table, name, mark=mark, whole=True)
    counts = [exact(text) for text in numbers.texts]
    for spelling, count in enumerate(counts):
        if count < 0 or not is_whole(count):
            row = int((numbers.of_row == spelling).argmax())
            cell = table.column(name)[row]
            raise table.error(row, name, f"a count is a whole number from 0 up, not {cell}.")
    within(MAX_PEOPLE, int(max(counts)), "people", table.source)
    people = np.array([int(count) for count in counts])[numbers.of_row]
    within(MAX_PEOPLE, int(people.sum()), "people", table.source)
    return people


def refuse_long_denominator(numbers: Numbers, source: str) -> None:
    """Ratios with many different denominators make every exact sum as long as all of them."""
    common, longest = 1, 10**MAX_DENOMINATOR_DIGITS
    for text in numbers.texts.filter(numbers.texts.str.contains("/", literal=True)):
        common = math.lcm(common, int(exact(text).denominator))
        if common >= longest:
            raise InputError(
                f"{source}: the common denominator of the scores has more than "
                f"{MAX_DENOMINATOR_DIGITS:,} digits, which is the limit. Write them as decimals."
            )


def rank(columns: Sequence[Numbers]) -> tuple[Integers, Integers]:
    """Number the distinct values of columns laid end to end, from the lowest up.

    Returns each row's level, and a spelling of each level. Floats do the sorting, and exact
    values are compared only where equal floats come from different text.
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
    starts = accumulate((len(column.texts) for column in columns), initial=0)
    rows = [start + column.of_row for start, column in zip(starts, columns, strict=False)]
    return levels[np.concatenate(rows)], order[rises]


def _decimal_mark(cells: pl.Series) -> str | None:
    """The decimal mark that these cells show, if they show exactly one."""
    marks = [m for m in ".," if cells.str.contains(rf"^[^{m}]*[{m}][0-9]+[^.,]*$").any()]
    return marks[0] if len(marks) == 1 else None


def _standard(cell: str, mark: str | None, whole: bool) -> str:
    """Respell a number with a decimal point and no thousands separators."""
    if len(cell) > MAX_NUMBER_LENGTH:
        raise InputError(f"{reprlib.repr(cell)} is longer than {MAX_NUMBER_LENGTH} characters.")
    text = cell.translate(_NARROW)
    if re.match(_COULD_BE_THOUSANDS, text):
        large, small = re.sub("[.,]", "", text), text.replace(",", ".")
        if mark:
            return small if mark in text else large
        if whole and "," in text and not text.endswith("000"):
            return large
        small = small.rstrip("0").rstrip(".")
        raise InputError(
            f"{cell} could mean {large} or {small}. Write it without a thousands separator, "
            "or with more or fewer than three decimals."
        )
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    text = re.sub(r"\s+%", "%", text)
    return text.replace(",", ".") if re.fullmatch(r"[+-]?\d*,\d+([eE][+-]?\d+)?%?", text) else text


def _nearest_float(value: Q) -> float:
    if abs(value) > _HUGE:
        return np.inf if value > 0 else -np.inf
    return int(value.numerator) / int(value.denominator)
