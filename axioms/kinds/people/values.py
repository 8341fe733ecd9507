"""What one column may hold: as the user declared it, or as a sample shows it."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import product
from typing import Any, Self

from allocators import InputError, Q, exact
from allocators.errors import at
from axioms.kinds.people.cells import (
    Cell,
    cell,
    has_magnitude,
    is_named,
    is_number,
    magnitude,
    with_magnitude,
)

MAX_VALUES = 1_000_000

_MOST_LISTED = 1_000  # Of a sample's column.
_MOST_CODES = 12  # Up to so many whole numbers that repeat are codes, with nothing between them.
MOST_LABELS = 50
_SEVERAL = 3
_DRAWN_EXAMPLES = 200
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.]+Z?)?")
_UNITS = [Q(1, 10**digits) for digits in range(10)]
_TIME_UNITS = [Q(1), Q(1, 24), Q(1, 24 * 60), Q(1, 24 * 60 * 60)]  # In days.

_NO_AND_YES = [(False, True), ("no", "yes"), ("n", "y"), ("false", "true"), (None, "x")]


@dataclass(frozen=True)
class Values:
    """These values or, as a range, everything between these two."""

    listed: tuple[Cell, ...]
    is_range: bool = False
    gaps: bool = False
    ordered: bool = True
    """Whether they are listed from low to high."""
    unit: Q | None = None
    """In a sample's range, the step between the values that it is written in."""
    shared: frozenset[Cell] = frozenset()
    """In a sample, the values that several people have, and that so identify nobody."""

    @classmethod
    def read(cls, name: str, given: Any) -> Self:
        """`(low, high)` is a range, `(low, high, None)` one with gaps, and all else is a list."""
        if type(given).__module__.startswith("hypothesis"):
            given = _examples(given)
        if isinstance(given, range) and given.step == 1 and given:
            given = (given[0], given[-1])
        if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
            raise InputError(f"{name} is a range (low, high) or a list of values, not {given!r}.")
        if isinstance(given, Sized) and len(given) > MAX_VALUES:
            raise InputError(f"{name} has more than {MAX_VALUES:,} values. Give a range.")
        with at(name):
            all_cells = [cell(value) for value in given]
        cells, gaps = [one for one in all_cells if one is not None], None in all_cells
        if not cells:
            raise InputError(f"{name} has no values.")
        if all(map(is_number, cells)) and float in map(type, cells):
            cells = list(map(float, cells))
        if isinstance(given, tuple) and len(cells) == 2 and _on_one_scale(cells):
            if cells[0] > cells[1]:
                raise InputError(f"{name} is a range (low, high), and {given!r} runs backwards.")
            return cls(tuple(cells), True, gaps)
        if isinstance(given, set | frozenset):
            cells.sort(key=repr)
        return cls._listing(dict.fromkeys(cells), gaps)

    @classmethod
    def _listing(cls, cells: Iterable[Cell], gaps: bool) -> Self:
        listed = list(cells)
        dated = all(type(one) is str and _ISO_DATE.fullmatch(one) for one in listed)
        ordered = _on_one_scale(listed) or dated or set(map(type, listed)) == {bool}
        return cls(tuple(sorted(listed) if ordered else listed), gaps=gaps, ordered=ordered)

    @classmethod
    def seen(cls, cells: Sequence[Cell], order: Sequence[Cell] | None = None) -> Self:
        """Of a real column. `order` has its categories, if they are ordered."""
        counts = Counter(cells)
        gaps = counts.pop(None, 0) > 0
        repeats = 2 * len(counts) <= counts.total() + 1
        enough = 2 if repeats and len(counts) <= _MOST_CODES else _SEVERAL
        shared = frozenset(value for value, times in counts.items() if times >= enough)
        if 2 * sum(counts[value] for value in shared) < counts.total():
            shared = frozenset()  # Where most cells are their owners' alone, these are namesakes.
        if order is not None:
            labels = frozenset(order) if len(order) <= MOST_LABELS else shared
            return cls(tuple(order), gaps=gaps, shared=labels)
        if set(map(type, counts)) == {bool}:
            return cls((False, True), gaps=gaps, shared=frozenset((False, True)))
        common = [value for value, _ in counts.most_common(_MOST_LISTED)]
        if _on_one_scale(common) and len(common) > 1:
            unit = _unit(common)
            if not (repeats and len(counts) <= _MOST_CODES and unit == 1 and is_number(common[0])):
                with suppress(TypeError):  # A rare cell may be of another type.
                    ends = [min(counts), max(counts)]
                    ends = list(map(float, ends)) if float in map(type, common) else ends
                    return cls(tuple(ends), True, gaps, unit=unit)
        return replace(cls._listing(common, gaps), shared=shared)

    def as_privilege(self) -> Self | None:
        """The two values for no and yes, in that order; None if these are not such values."""
        known = self.everything()[:4] or self.listed
        found = {_lowered(one): one for one in known if one is not None}
        model = next(iter(found.values()), False)
        for no, yes in _NO_AND_YES:
            if found.keys() <= {no, yes}:
                no = None if self.gaps and no not in found else no
                pair = tuple(found.get(one, _spelt_like(one, model)) for one in (no, yes))
                return replace(self, listed=pair, is_range=False, shared=frozenset(pair))
        return None

    @cached_property
    def numeric(self) -> bool:
        return bool(self.listed) and all(map(is_number, self.listed))

    @cached_property
    def measurable(self) -> bool:
        """Whether the order is that of numbers, dates or durations, and not of categories."""
        return _on_one_scale(self.listed) and list(self.listed) == sorted(self.listed)

    @cached_property
    def is_labels(self) -> bool:
        """Whether a sample's column holds a few words that repeat, and these are all of them."""
        return (
            bool(self.shared) and len(self.listed) <= MOST_LABELS and str in map(type, self.listed)
        )

    @cached_property
    def ends(self) -> tuple[Q, Q]:
        return self.rank(self.listed[0]), self.rank(self.listed[-1])

    @cached_property
    def bits(self) -> float:
        """How often a range can be halved before its values are neighbours."""
        return math.log2(1 + (self.ends[1] - self.ends[0]) / self.unit) if self.unit else 10

    @cached_property
    def _positions(self) -> dict[Cell, int]:
        return {value: position for position, value in enumerate(self.listed)}

    def rank(self, value: Cell) -> Q:
        """A number that rises with the value, in a column that has an order."""
        if self.measurable or not (self.listed or type(value) is str):
            return magnitude(value)
        if (position := self._positions.get(value)) is not None:
            return Q(position)
        return sum(str(one) < str(value) for one in self.listed) - Q(1, 2)

    def holds(self, value: Cell) -> bool:
        if value is None:
            return self.gaps or value in self._positions
        if not self.is_range:
            return value in self._positions
        low, high = self.listed
        fits = type(value) is type(low) or (type(value) is int and self.numeric)
        return fits and bool(low <= value <= high)

    def named(self, text: str) -> Cell:
        """The value that a user means by this text, or None if the column has no such value."""
        if self.is_range and self.numeric:
            with suppress(InputError):
                return next((v for v in [self.like(exact(text))] if is_named(v, text)), None)
        return next((value for value in self.listed if is_named(value, text)), None)

    def at(self, part: float) -> Cell:
        """The value this far from the first to the last, with few digits."""
        if not self.is_range:
            return self.listed[round(part * (len(self.listed) - 1))] if self.listed else None
        low, high = self.listed
        if self.unit is None and type(low) is float:
            digits = 3 - math.floor(math.log10(high - low or 1))
            return min(max(round(low + (high - low) * part, digits), low), high)
        (least, most), unit = self.ends, self.unit or 1
        number = least + int((most - least) / unit * Q(part) + Q(1, 2)) * unit
        return with_magnitude(min(number, most), low)

    def spread(self, count: int) -> list[Cell]:
        """At most this many different values, evenly apart, in order."""
        return list(dict.fromkeys(self.at(i / max(1, count - 1)) for i in range(count)))

    def round_values(self, count: int) -> list[Cell]:
        """At least so many values of a range, if it has them, with as few digits as can be."""
        (least, most), unit = self.ends, self.unit or 0
        step = Q(10) ** math.ceil(math.log10(most - least or 1))
        while (most - least) / step < count and step / 10 >= unit:
            step /= 10
        multiples = range(math.ceil(least / step), math.floor(most / step) + 1)
        return [with_magnitude(n * step, self.listed[0]) for n in multiples] or [self.listed[0]]

    def first_days(self, months: int) -> list[Cell]:
        """In a range of dates, the first day of every so many months."""
        low, high = self.listed
        starts = product(range(low.year, high.year + 1), range(1, 13, months))
        days = (self.like(magnitude(date(year, month, 1))) for year, month in starts)
        return [day for day in days if day is not None]

    def everything(self) -> Sequence[Cell]:
        """All the values; none for a range of decimals or dates, which has too many."""
        if not self.is_range or self.listed[0] == self.listed[1]:
            return tuple(dict.fromkeys([*self.listed, *[None] * self.gaps]))
        low, high = self.listed
        if self.unit == 1 and self.numeric and high - low < _MOST_CODES:
            whole = map(type(low), range(int(low), int(high) + 1))
            return (*whole, *[None] * self.gaps)
        if type(low) is not int or (self.gaps and high - low > MAX_VALUES):
            return ()
        return (*range(low, high + 1), None) if self.gaps else range(low, high + 1)

    def like(self, number: Q) -> Cell:
        """This number as the column would hold it, or None if it cannot."""
        if not (self.measurable and self.ends[0] <= number <= self.ends[1]):
            return None
        value = with_magnitude(number - number % self.unit if self.unit else number, self.listed[0])
        return value if self.holds(value) else None


ZERO_TO_ONE = Values((0.0, 1.0), True)
NO_OR_YES = Values((False, True))


def _on_one_scale(cells: Sequence[Cell]) -> bool:
    kinds = {int if type(one) is float else type(one) for one in cells}
    return len(kinds) == 1 and has_magnitude(cells[0])


def _unit(cells: Sequence[Cell]) -> Q:
    units = _UNITS if is_number(cells[0]) else _TIME_UNITS
    steps = [magnitude(one) - magnitude(cells[0]) * (units is _TIME_UNITS) for one in cells[:200]]
    finest = min(units[-1], max(map(abs, steps)) * units[-1])
    return next((unit for unit in units if not any(step % unit for step in steps)), finest)


def _lowered(value: Cell) -> Cell:
    return value.lower() if type(value) is str else value


def means_yes(value: Cell) -> bool:
    return any(_lowered(value) == yes for _, yes in _NO_AND_YES)


def _spelt_like(answer: Cell, model: Cell) -> Cell:
    if type(answer) is not str:
        return None if answer is None else type(model)(answer)
    return answer.upper() if model.isupper() else answer.title() if model.istitle() else answer


def _examples(strategy: Any) -> list[object]:
    """The same ones every time, so that a seed still gives one report."""
    import hypothesis

    found: list[object] = []

    @hypothesis.settings(
        max_examples=_DRAWN_EXAMPLES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.seed(0)
    @hypothesis.given(strategy)
    def collect(value: object) -> None:
        if value not in (math.inf, -math.inf):
            found.append(value)

    with suppress(hypothesis.errors.Unsatisfiable):
        collect()
    return found
