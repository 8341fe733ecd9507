"""Keeping real people out of repositories: placeholders for their cells, and what is left."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import count, islice
from typing import cast

from allocators.numbers import ONE, ZERO
from axioms.core.runs import Problem
from axioms.core.wording import listing
from axioms.kinds.people.cells import Cell, Nested, can_be_stored, has_magnitude, with_magnitude
from axioms.kinds.people.columns import Columns
from axioms.kinds.people.table import People
from axioms.kinds.people.values import MOST_LABELS

_TEXTS = 60  # Enough for each row of a case that is worth a test.
_DATE = re.compile(r"(\d{4}|\d\d?)[-/.]\d\d?[-/.](\d{4}|\d\d?)([ T][\d:.]+Z?)?")


@lru_cache(maxsize=4_000)
def levels(columns: Columns, name: str) -> list[list[Cell]]:
    """Lists of plain values for a column, each rising, the plainest list first."""
    values = columns.values[name]
    if not columns.sample:
        return [values.spread(11)[1:-1], values.spread(11), values.spread(101)[1:]]
    # Even a round number or a label says something about people, if the rule does not read it.
    unread = name in columns.ignored and name in columns.further
    if values.is_range:
        dated = isinstance(values.listed[0], date)
        one = [with_magnitude(ZERO if dated else ONE, values.listed[0])]
        coarse = (values.first_days(12) or values.first_days(1)) if dated else []
        coarse = coarse or values.round_values(4)
        return [*[one] * unread, coarse, values.round_values(40), values.round_values(400)]
    labels = [one for one in values.listed if _is_general(one) or one in values.shared]
    texts = [one for one in values.listed if not _is_general(one)]
    if not texts or name not in columns.further:
        return [labels, *_invented(name, texts)] if texts and not labels else [labels]
    invented = _invented(name, texts)
    return [*invented, labels] if unread or not values.is_labels else [labels, *invented]


def _is_general(value: Cell) -> bool:
    """Whether it is a number, a date or the like, which names nobody."""
    return value is None or type(value) is bool or has_magnitude(value)


def _invented(name: str, real: Sequence[Cell]) -> list[list[Cell]]:
    """Text that nobody has: after the column's name, and in the pattern of its cells."""
    model, taken = real[0], set(real)
    if isinstance(model, Nested):
        return [[Nested(type(model.value)())]]

    def patterned(number: int) -> str:
        if is_date(model):
            return re.sub(r"\d+", lambda run: _date_part(run[0], number), model)
        letters = re.sub(r"[^\W\d]+", chr(ord("a") + number % 26) * (1 + number // 26), str(model))
        return re.sub(r"\d+", lambda run: str(number + 1).zfill(len(run[0])), letters)

    stem = re.sub(r"\W+", "_", name.lower())
    named = (f"{stem}_{number:02}" for number in count(1))
    sources = [map(patterned, range(_TEXTS))] + [islice(named, 2 * _TEXTS)] * (not is_date(model))
    return [sorted(set(source) - taken)[:_TEXTS] for source in reversed(sources)]


def is_date(value: Cell) -> bool:
    return type(value) is str and bool(_DATE.fullmatch(value))


def _date_part(digits: str, number: int) -> str:
    return str(2001 + number) if len(digits) == 4 else "1".zfill(len(digits))


def placeholders(columns: Columns, name: str) -> list[Cell]:
    """For a column of real people, the first values to try in place of theirs."""
    if not columns.sample:
        return []
    return [value for level in levels(columns, name) for value in level[:MOST_LABELS]]


@lru_cache(maxsize=4_000)
def _plain(columns: Columns, name: str) -> dict[Cell, int]:
    return {
        one: n for n, level in reversed(list(enumerate(levels(columns, name)))) for one in level
    }


def is_plain(columns: Columns, name: str, value: Cell) -> bool:
    """Whether the cell says nothing about a real person."""
    return not columns.sample or value is None or value in _plain(columns, name)


def realness(columns: Columns, name: str, value: Cell) -> int:
    """0 for the plainest placeholders, and highest for what a real person may have."""
    return 0 if not columns.sample or value is None else _plain(columns, name).get(value, 4)


def identifies(columns: Columns, name: str, value: Cell) -> bool:
    """Whether it is real text, other than a date or a label that several people share."""
    if is_plain(columns, name, value) or _is_general(value) or is_date(value):
        return False
    values = columns.values[name]
    return value not in values.shared and not (values.is_labels and not values.holds(value))


def has_real_ids(people: People) -> bool:
    columns = people.columns
    ids = (person.row[key] for person in people.members for key in columns.keys)
    return bool(columns.sample) and not all(map(columns.made_up.holds, ids))


def exposure(problems: Sequence[Problem]) -> str:
    """What the case holds of real people, in words; nothing if it is fit for a repository."""
    tables = [cast(People, problem.population) for problem in problems]
    if has_real_ids(tables[0]):
        return "real people's rows"
    names = dict.fromkeys(name for table in tables for name in _identifying(table))
    cells = (cell for table in tables for person in table.members for cell in person.row.values())
    if not names and not all(map(can_be_stored, cells)):
        return "objects that no file can hold"
    return f"a real person's {listing(list(map(repr, names)))}" if names else ""


def _identifying(people: People) -> Iterator[str]:
    columns = people.columns
    for name in columns.values if columns.sample else ():
        if any(identifies(columns, name, person.row[name]) for person in people.members):
            yield name
