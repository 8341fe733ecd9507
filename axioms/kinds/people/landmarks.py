"""The values of a column at which a rule is likeliest to change its course."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import pairwise, product

from allocators import Q
from allocators.numbers import ONE
from axioms.core.generator import Hints
from axioms.kinds.people.cells import Cell, magnitude
from axioms.kinds.people.values import Values

_MOST_YEARS = 3


def named(values: Values, hints: Hints) -> list[Cell]:
    """Those that the rule's constants name, each with the values on either side of it."""
    if values.numeric:
        return _around(values, [one for number in hints.numbers for one in (number, -number)])
    if values.measurable and isinstance(values.listed[0], date):
        return _around(values, list(map(magnitude, _named_dates(values, hints))))
    if not values.ordered or values.measurable:
        return []
    places = (values.rank(text) for text in hints.labels)
    inside = [int(place) for place in places if 0 <= place < len(values.listed) - 1]
    return [one for place in inside for one in values.listed[max(0, place - 1) : place + 2]]


def rollovers(values: Values) -> list[Cell]:
    """Where a digit is added, or a month or a year turns, with the values on either side."""
    if values.numeric:
        return _around(values, [Q(0), *(Q(10) ** power for power in range(10))])
    if not (values.measurable and isinstance(values.listed[0], date)):
        return []
    firsts = (date(year, month, 1) for year in _years(values) for month in (1, 3, 10))
    return _around(values, list(map(magnitude, firsts)))


def neighbours(values: Values, cells: list[Cell]) -> list[tuple[Cell, Cell]]:
    """The pairs of these cells that have no other between them."""
    return list(pairwise(sorted(set(cells), key=values.rank)))


def _around(values: Values, numbers: list[Q]) -> list[Cell]:
    low, high = values.ends
    unit = values.unit or (ONE if type(values.listed[0]) is not float else (high - low) / 1000)
    inside = (number for number in numbers if low <= number <= high)
    cells = (values.like(number + step * unit) for number in inside for step in (-1, 0, 1))
    return [one for one in dict.fromkeys(cells) if one is not None]


def _years(values: Values) -> range:
    years = range(values.listed[0].year, values.listed[-1].year + 1)
    return years[:: 1 + len(years) // (_MOST_YEARS + 1)]


def _named_dates(values: Values, hints: Hints) -> Iterator[date]:
    """Written as text, or as `date(2024, 9, 1)`, of which only the three numbers are known."""
    wholes = [1, *(int(one) for one in hints.numbers if one.denominator == 1)]
    first, last = values.listed[0].year, values.listed[-1].year
    for text in hints.labels:
        with suppress(ValueError, OverflowError):
            yield (day := datetime.fromisoformat(text))
            yield day + timedelta(days=1)  # A deadline may or may not include its own day.
            # An age or a wait that is counted up to that day turns on its anniversaries.
            yield from (day.replace(year=day.year - n) for n in wholes if day.year - n >= first)
    years = [year for year in wholes if first <= year <= last]
    months, days = ([one for one in wholes if one <= most] for most in (12, 31))
    for parts in product(years, months, days):
        with suppress(ValueError):
            yield date(*parts)
