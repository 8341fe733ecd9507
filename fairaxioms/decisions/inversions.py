"""Pairs of people in which the worse score won a place and the better one did not."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from allocators.labels import Group
from fairaxioms.population.rows import Rows
from fairaxioms.tables.arrays import Integers, add_up, number_distinct
from fairaxioms.tables.numbers import rank

_MOST_EXAMPLES = 10


@dataclass(frozen=True)
class Contender:
    row: int  # as a spreadsheet numbers it
    group: Group
    score: str  # as it was typed


@dataclass(frozen=True)
class Inversion:
    won: Contender
    lost: Contender


@dataclass(frozen=True)
class Inversions:
    pairs: int
    within_groups: int  # Of those, the pairs from one group. Fairness between groups needs none.
    possible_pairs: int  # Each winner with each loser.
    examples: tuple[Inversion, ...]  # The widest inside each group, and then the widest of all.


def find_inversions(
    rows: Rows, score: str, lower_is_better: bool, won: NDArray[np.bool_]
) -> Inversions:
    """By the scores as they were given, since calibration makes different ones equal."""
    table, group_of = rows.table, rows.group_of
    level_of, levels = rank([rows.scores])
    if lower_is_better:
        level_of = len(levels) - 1 - level_of
    winners, losers = rows.counts * won, rows.counts * ~won
    scores = table.column(score)

    def count(pool_of: Integers) -> int:
        keys, key_of = number_distinct(pool_of * len(levels) + level_of)
        so_far = np.cumsum(add_up(losers, key_of))
        pool_ends = np.searchsorted(keys, (keys // len(levels) + 1) * len(levels)) - 1
        return int(add_up(winners, key_of) @ (so_far[pool_ends] - so_far))

    def contender(index: int) -> Contender:
        group = rows.groups[group_of[index]]
        return Contender(int(table.row_numbers[index]), group, scores[index])

    def widest(pool_of: Integers) -> list[tuple[int, int]]:
        lowest, highest = _first(pool_of, level_of, winners), _first(pool_of, -level_of, losers)
        pairs = [(lowest[pool], highest[pool]) for pool in lowest if pool in highest]
        return [(low, high) for low, high in pairs if level_of[low] < level_of[high]]

    everyone = np.zeros_like(group_of)
    shown = dict.fromkeys(widest(group_of)[: _MOST_EXAMPLES - 1] + widest(everyone))
    return Inversions(
        count(everyone),
        count(group_of),
        int(winners.sum()) * int(losers.sum()),
        tuple(Inversion(contender(low), contender(high)) for low, high in shown),
    )


def _first(pool_of: Integers, order: Integers, people: Integers) -> dict[int, int]:
    """For each pool, the row that comes first in this order, among those with people."""
    rows = np.flatnonzero(people)
    rows = rows[np.lexsort((order[rows], pool_of[rows]))]
    pools, starts = np.unique(pool_of[rows], return_index=True)
    return dict(zip(pools.tolist(), rows[starts].tolist(), strict=True))
