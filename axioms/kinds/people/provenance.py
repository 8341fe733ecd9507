"""Whether real people can show a fault, or only rows that the search has changed."""

import heapq
from collections.abc import Callable
from random import Random
from typing import cast

from axioms.core.runs import Case
from axioms.kinds.people.cells import Cell, Record
from axioms.kinds.people.columns import Columns
from axioms.kinds.people.table import People
from axioms.kinds.people.values import Values

_NEAREST, _TRIED_IN_TURN, _MOST_CHANGED, _DRAWS = 30, 5, 12, 60


def provenance(found: Case, shrunk: Case, fails: Callable[[Case], bool]) -> str:
    if not cast(People, found.population).columns.sample:
        return ""
    if _fails_row_by_row(found, fails) or _fails_among_lookalikes(shrunk, fails):
        return "The fault was found among rows of the sample, just as they are."
    return (
        "The fault was found among rows with cells that the search had changed, so check "
        "that such people can exist."
    )


def _fails_row_by_row(case: Case, fails: Callable[[Case], bool]) -> bool:
    """Whether each changed row in turn can give way to a real one."""
    people = cast(People, case.population)
    columns, rows = people.columns, people.rows
    real = {row[columns.id]: row for row in columns.sample}
    changed = [n for n, row in enumerate(rows) if real.get(row[columns.id]) != row]
    if len(changed) > _MOST_CHANGED:
        return False
    for position in changed:
        before, after = rows[:position], rows[position + 1 :]
        taken = {row[columns.id] for row in before + after}
        free = [one for one in _nearest(rows[position], columns) if one[columns.id] not in taken]
        tables = ([*before, one, *after] for one in free[:_TRIED_IN_TURN])
        if not (rows := next((one for one in tables if fails(_on(one, case))), [])):
            return False
    return True


def _fails_among_lookalikes(case: Case, fails: Callable[[Case], bool]) -> bool:
    """A tie seldom survives the change of one row, but may that of all of them."""
    people, rng = cast(People, case.population), Random(0)
    if len(people.members) > _MOST_CHANGED:
        return False
    columns = people.columns
    choices = [_nearest(row, columns) for row in people.rows]
    for draw in range(_DRAWS):
        rows: list[Record] = []
        for nearest in choices:
            free = [one for one in nearest if one not in rows][: 2 + draw // 2]
            rows += rng.sample(free, min(1, len(free)))
        if len(rows) == len(choices) and fails(_on(rows, case)):
            return True
    return False


def _on(rows: list[Record], case: Case) -> Case:
    return case._replace(population=People.of(rows, cast(People, case.population).columns))


def _nearest(row: Record, columns: Columns) -> list[Record]:
    read = [(name, one) for name, one in columns.values.items() if name not in columns.ignored]

    def distance(other: Record) -> float:
        return sum(_apart(values, row[name], other[name]) for name, values in read)

    return heapq.nsmallest(_NEAREST, columns.sample, key=distance)


def _apart(values: Values, one: Cell, other: Cell) -> float:
    """From 0 to 1."""
    if one == other or None in (one, other) or not (values.is_range and values.holds(other)):
        return float(one != other)
    low, high = values.ends
    return float(abs(values.rank(one) - values.rank(other)) / (high - low or 1))
