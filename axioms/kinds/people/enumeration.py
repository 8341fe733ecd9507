"""Small tables, listed in order: on a grid of values, by the sizes of their groups, or all."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from random import Random
from typing import Any, TypeAlias, cast

from allocators import InputError, Q
from allocators.labels import group_name
from axioms.core.change import LazyList
from axioms.core.kind import Grid
from axioms.core.runs import Problem
from axioms.kinds.people.cells import Cell, Record, shown
from axioms.kinds.people.columns import Columns
from axioms.kinds.people.domain import TableDomain, grid_of
from axioms.kinds.people.generator import TableGenerator
from axioms.kinds.people.subsets import SampleGenerator
from axioms.kinds.people.table import People
from axioms.kinds.people.values import Values

_Choices: TypeAlias = Mapping[str, Sequence[Cell]]

# For each effort, the most rows on the grid, and the most people split into groups in every way.
_REACH = {"quick": (3, 7), "normal": (4, 9), "thorough": (4, 14)}
_MOST_TABLES = {"quick": 400, "normal": 1_800, "thorough": 15_000}
_ROUND_LENGTHS = (20, 50, 100, 120)
_TINY, _SOME = 3, 200
_SUBSETS = {2: 3, 3: 3, 5: 3, 7: 4, 10: 3, 20: 1}  # By length, at normal effort.


def grids(domain: TableDomain, effort: str, *, dear: bool) -> Iterator[Grid]:
    """Of too many tiny tables, a selection. Where calls are `dear`, fewer are too many."""
    longest, longest_split = (min(n, domain.max_people or n) for n in _REACH[effort])
    most = max(_MOST_TABLES["quick"], _MOST_TABLES[effort] // (4 if dear else 1))
    choices = _choices(domain, domain.groups.clip(2))
    for length in range(domain.fewest, longest + 1):
        if (grid := _grid(choices, length, domain.columns)).size <= most:
            yield grid
        elif length <= _TINY:
            rng = Random(length)
            yield Grid(length, [grid.populations[rng.randrange(grid.size)] for _ in range(_SOME)])
    for length in range(domain.fewest, longest_split + 1):
        splits = _partitions(length, domain.groups.clip(4), length)
        yield Grid(length, [_split(sizes, domain) for sizes in splits], only_budgets=True)
    # People choose round numbers, and there a percentage in floats lands on a whole number.
    for length in _ROUND_LENGTHS:
        if domain.fewest <= length <= (domain.max_people or length):
            table = TableGenerator(domain, large=False).table(Random(length), length)
            yield Grid(length, [table], only_budgets=True)


def subsets(domain: TableDomain, effort: str) -> Iterator[Grid]:
    """The first tables for a sample hold nothing but its own rows."""
    generator, rng = SampleGenerator(domain), Random(0)
    times, columns = {"quick": 1 / 3, "normal": 1, "thorough": 6}[effort], domain.columns
    for length, count in _SUBSETS.items():
        if domain.fewest <= length <= min(len(columns.sample), domain.max_people or length):
            drawn = (generator.subset(rng, length) for _ in range(math.ceil(times * count)))
            tables = dict.fromkeys(People.of(rows, columns) for rows in drawn)
            yield Grid(length, list(tables), only_budgets=length > _TINY)


def whole_space(domain: TableDomain, people: int) -> Iterator[Grid]:
    """Without labels, the groups are A and B, or as many as the domain must or may have."""
    if domain.columns.sample:
        raise InputError(
            "A proof tries every value, and a sample shows only some. Leave it out, and list each "
            "column's values with columns= or --column."
        )
    for name, values in domain.columns.values.items():
        if not values.everything():
            low, high = values.listed
            raise InputError(
                f"A proof tries every value, and the column {name!r} may hold anything from "
                f"{low} to {high}. List its values, as in scores=[1, 2, 3] or --scores 1,2,3."
            )
    choices = _choices(domain, domain.groups.most or domain.groups.clip(2))
    return (_grid(choices, length, domain.columns) for length in range(domain.fewest, people + 1))


def _choices(domain: TableDomain, groups: int) -> _Choices:
    """The values of each column that enumeration uses."""
    columns = domain.columns
    count = len(domain.labels) if domain.labels and domain.complete else groups
    labels = list(map(domain.label, range(count)))
    choices: _Choices = {} if columns.labelled is None else {columns.labelled: labels}
    return {
        **choices,
        **{
            name: grid_of(values, 3, domain)[::-1]
            if name == columns.score
            else grid_of(values, 2, domain)
            for name, values in columns.values.items()
        },
    }


def _grid(choices: _Choices, length: int, columns: Columns) -> Grid:
    listed = [f"{name} in {{{_shown(values)}}}" for name, values in choices.items()]
    count = math.prod(map(len, choices.values())) ** length
    tables = LazyList(count, partial(_nth_table, choices, length, columns))
    return Grid(length, tables, f"among tables with {', '.join(listed)}")


def _shown(values: Sequence[Cell]) -> str:
    if isinstance(values, range) and len(values) > 6:
        return f"{values[0]}, {values[1]}, ..., {values[-1]}"
    return ", ".join(group_name(shown(value)) for value in values)


def _nth_table(choices: _Choices, length: int, columns: Columns, index: int) -> People:
    """The index is a number with one digit for each cell."""
    rows: list[Record] = [dict.fromkeys(choices) for _ in range(length)]
    for row, name in product(reversed(rows), reversed(list(choices))):
        index, digit = divmod(index, len(choices[name]))
        row[name] = choices[name][digit]
    return People.identified(rows, columns)


def _partitions(total: int, parts: int, largest: int) -> Iterator[tuple[int, ...]]:
    if not total:
        yield ()
    for last in range(min(total, largest), 0, -1) if parts else ():
        yield from ((*rest, last) for rest in _partitions(total - last, parts - 1, last))


def _split(sizes: Sequence[int], domain: TableDomain) -> People:
    """Groups of these sizes, and falling scores. Quotas break on such tables."""
    columns, length = domain.columns, sum(sizes)
    rows = TableGenerator(domain).table(Random(repr(sizes)), length).rows
    labels = [domain.label(i) for i, size in enumerate(sizes) for _ in range(size)]
    for position, row in enumerate(rows):
        if columns.score is not None:
            row[columns.score] = columns.scores.at(1 - (position + 1) / max(10, length + 1))
        row |= _group_cells(columns, labels[position])
    return People.of(rows, columns)


def crowd(length: int, k: int, lowest: bool, domain: TableDomain) -> Problem:
    """About so many equal people. Their numbers are middling, or else the `lowest` above 0."""
    columns, groups = domain.columns, domain.groups.least
    length = max(length, 2 * groups, domain.fewest)
    if domain.max_people and length > domain.max_people:
        length, k = domain.max_people, math.ceil(k * domain.max_people / length)
    cells: Record = {name: _usual(values, lowest) for name, values in columns.values.items()}
    if columns.sample:  # A real row, so that its cells go together.
        cells = columns.sample[0 if lowest else -1]
    labels = [domain.label(position % groups) for position in range(length)]
    rows = [
        {**dict.fromkeys(columns.names), **cells, **_group_cells(columns, one)} for one in labels
    ]
    return Problem(People.identified(rows, columns), Q(domain.budgets.clip(k)))


def _group_cells(columns: Columns, label: Any) -> Record:
    return {columns.labelled: label} if columns.labelled else columns.known_groups.get(label, {})


def _usual(values: Values, lowest: bool) -> Cell:
    """One ticket too many matters most where each has few."""
    if not (lowest and values.numeric):
        return values.at(0.5)
    whole = values.like(Q(1)) if type(values.listed[0]) is int else None
    low = (value for value in map(values.at, (0, 0.01, 0.1, 0.5)) if cast(float, value) > 0)
    return whole or next(low, values.at(1))
