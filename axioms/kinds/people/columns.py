"""The columns of a table of people: what each one means, and which values it may hold."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Self, TypeAlias, cast

from allocators import InputError, Q, exact
from allocators.errors import at
from allocators.numbers import ONE

ID = "id"
MAX_COLUMNS = 1_000
MAX_VALUES = 1_000_000

Cell: TypeAlias = int | float | str | bool | None
Record: TypeAlias = dict[str, Cell]


def cell(value: object) -> Cell:
    """The plain int, float, str or bool that a table holds for this value."""
    if type(value).__module__ == "numpy" and hasattr(value, "item"):
        value = value.item()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal) and not math.isinf(value):
        return None if math.isnan(value) else float(value)
    raise InputError(f"{value!r} is not a finite number, text, True or False.")


def is_number(value: object) -> bool:
    return type(value) in (int, float)


@dataclass(frozen=True)
class Values:
    """What a column may hold: these values or, as a range, every number between these two."""

    listed: tuple[Cell, ...]
    is_range: bool = False

    @classmethod
    def read(cls, name: str, given: object) -> Self:
        """A tuple of two numbers is a range, and any other collection lists the values."""
        if isinstance(given, range) and given.step == 1 and given:
            given = (given[0], given[-1])
        if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
            raise InputError(f"{name} is a range (low, high) or a list of values, not {given!r}.")
        if hasattr(given, "__len__") and len(cast(Sequence[object], given)) > MAX_VALUES:
            raise InputError(f"{name} has more than {MAX_VALUES:,} values. Give a range.")
        with at(name):
            cells = [cell(value) for value in given]
        if all(map(is_number, cells)) and float in map(type, cells):
            cells = [float(cast(float, value)) for value in cells]
        if isinstance(given, tuple) and len(cells) == 2 and all(map(is_number, cells)):
            if exact(cells[0]) > exact(cells[1]):
                raise InputError(f"{name} is a range (low, high), and {given!r} runs backwards.")
            return cls(tuple(cells), True)
        if not cells:
            raise InputError(f"{name} has no values.")
        if all(map(is_number, cells)):
            cells.sort(key=lambda value: cast(float, value))
        elif isinstance(given, set | frozenset):
            cells.sort(key=repr)
        return cls(tuple(dict.fromkeys(cells)))

    @cached_property
    def numeric(self) -> bool:
        return all(map(is_number, self.listed))

    @cached_property
    def ends(self) -> tuple[Q, Q]:
        return exact(self.listed[0]), exact(self.listed[-1])

    @cached_property
    def _members(self) -> frozenset[Cell]:
        return frozenset(self.listed)

    def holds(self, value: Cell) -> bool:
        if not self.is_range:
            return value in self._members
        low, high = cast(tuple[float, float], self.listed)
        return type(value) in (int, type(low)) and low <= cast(float, value) <= high

    def at(self, part: float) -> Cell:
        """The value this far from the first to the last, with few digits."""
        if not self.is_range:
            return self.listed[round(part * (len(self.listed) - 1))]
        low, high = cast(tuple[float, float], self.listed)
        if type(low) is int:
            return low + int(int(high - low) * Q(part) + Q(1, 2))
        digits = 3 - math.floor(math.log10(high - low or 1))
        return min(max(round(low + (high - low) * part, digits), low), high)

    def spread(self, count: int) -> list[Cell]:
        """At most this many different values, evenly apart, in order."""
        return list(dict.fromkeys(self.at(i / max(1, count - 1)) for i in range(count)))

    def everything(self) -> Sequence[Cell]:
        """All the values; none for a range of decimals, which has too many."""
        low, high = self.listed[0], self.listed[-1]
        if not self.is_range or low == high:
            return tuple(dict.fromkeys(self.listed))
        return range(low, cast(int, high) + 1) if type(low) is int else ()

    def like(self, number: Q) -> Cell:
        """This number as the column would hold it, or None if it cannot."""
        whole = type(self.listed[0]) is int
        value = int(number) if whole else float(number) if abs(number) < 10**300 else None
        return value if self.numeric and self.holds(value) else None

    def as_given(self) -> tuple[Cell, ...] | list[Cell]:
        return self.listed if self.is_range else list(self.listed)


ZERO_TO_ONE = Values((0.0, 1.0), True)
_YES_OR_NO = Values((False, True))


@dataclass(frozen=True)
class Columns:
    group: str | None = "group"
    score: str = "score"
    scores: Values = ZERO_TO_ONE
    further: Mapping[str, Values] = field(default_factory=dict)
    privileges: tuple[str, ...] = ()
    lower_is_better: bool = False

    def __post_init__(self) -> None:
        names = self.names
        if len(names) > MAX_COLUMNS:
            raise InputError(f"A table may have up to {MAX_COLUMNS:,} columns.")
        for name in names:
            if not isinstance(name, str) or not name:
                raise InputError(f"A column's name is text, not {name!r}.")
            if names.count(name) > 1:
                always = " Every table has it already." if name == ID else ""
                raise InputError(f"The column {name!r} is named twice.{always}")
        if not self.scores.numeric:
            raise InputError(f"scores must be numbers, not {self.scores.as_given()!r}.")

    @cached_property
    def names(self) -> list[str]:
        groups = [] if self.group is None else [self.group]
        return [ID, *groups, self.score, *self.further, *self.privileges]

    @cached_property
    def values(self) -> dict[str, Values]:
        """Of every column but the id and the group."""
        privileges = dict.fromkeys(self.privileges, _YES_OR_NO)
        return {self.score: self.scores, **self.further, **privileges}

    @cached_property
    def has_probabilities(self) -> bool:
        return self.scores.ends[0] >= 0 and self.scores.ends[1] <= 1

    def merit(self, score: Cell) -> Q:
        """The score as an exact number of which more is better."""
        value = _exact(score)
        return value if not self.lower_is_better else ONE * self.has_probabilities - value

    def holding(self, rows: Sequence[Record]) -> Self:
        """These columns, widened to the columns and values of a given table."""
        values = dict(self.values)
        for name in rows[0]:
            seen = [row[name] for row in rows]
            if name not in (ID, self.group) and not (
                name in values and all(map(values[name].holds, seen))
            ):
                values[name] = Values.read(name, list(dict.fromkeys(seen)))
        further = {n: v for n, v in values.items() if n not in (self.score, *self.privileges)}
        return replace(self, scores=values[self.score], further=further)


_exact = lru_cache(maxsize=1 << 16)(exact)
