"""The three decisions about a population, each as columns to add to its table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np
import polars as pl

from allocators import Allocation, InputError, Instance, Q, Rule
from allocators.lotteries import Randomness, draw_counts, waiting_list
from allocators.lotteries.randomness import Seed
from allocators.numbers import is_whole
from fairaxioms.decisions.shares import require_exact_budget, run_rule
from fairaxioms.options.tables import read_budget
from fairaxioms.population.loading import TablePopulation
from fairaxioms.tables.arrays import Integers
from fairaxioms.tables.limits import MAX_PICKS
from fairaxioms.tables.result import ResultTable
from fairaxioms.tables.table import Table

_TEXTS_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class Decision(ResultTable):
    population: TablePopulation
    added: dict[str, pl.Series]
    rows: Integers | None = None  # the table's row for each row of the result, unless they match
    allocation: Allocation | None = None  # None for a waiting list without k
    notes: tuple[str, ...] = ()

    @property
    def table(self) -> Table:
        return self.population.table


def shares_to_draw(rule: Rule, instance: Instance, k: object) -> Allocation:
    """The rule's shares, if a draw can give everyone exactly theirs."""
    places = read_budget(instance, k)
    if not is_whole(places):
        raise InputError(f"A draw needs a whole number of places, not k = {k}.")
    allocation = run_rule(rule, instance, places)
    require_exact_budget(allocation, places)
    return allocation


def share_out(population: TablePopulation, allocation: Allocation) -> Decision:
    """Add `share` and `share_exact`. They are empty in a row with nobody in it."""
    # Neighbours often have equal shares, and an exact share can be long: write each once.
    changes = np.array([True, *(a != b for a, b in pairwise(allocation))])
    distinct: list[Q] = [allocation[i] for i in np.flatnonzero(changes).tolist()]
    place = pl.Series((np.cumsum(changes) - 1)[population.bucket_of])
    place = place.scatter(np.flatnonzero(population.bucket_of < 0), None)
    decimals = pl.Series([int(share.numerator) / int(share.denominator) for share in distinct])
    texts = pl.concat(
        pl.Series(list(map(str, distinct[start : start + _TEXTS_AT_ONCE])))
        for start in range(0, len(distinct), _TEXTS_AT_ONCE)
    )
    added = {"share": decimals.gather(place), "share_exact": texts.gather(place)}
    return Decision(population, added, allocation=allocation)


def draw_people(population: TablePopulation, allocation: Allocation, seed: Seed) -> Decision:
    """Add the shares and `selected`: how many of each row's people won."""
    randomness = Randomness(seed)
    counts, selected = population.counts, np.zeros_like(population.counts)
    contests = []
    winners = draw_counts(allocation, randomness)
    for rows, bucket, won in zip(
        _rows_by_bucket(population), allocation.instance.buckets, winners, strict=True
    ):
        if won == bucket.size:
            selected[rows] = counts[rows]
        elif len(rows) == 1:
            selected[rows] = won
        elif won:
            contests.append((rows, won, int(bucket.size)))
    if sum(won for _, won, _ in contests) > MAX_PICKS:
        raise InputError(f"A draw is limited to {MAX_PICKS:,} winners picked one by one.")
    for rows, won, size in contests:
        picked = np.searchsorted(np.cumsum(counts[rows]), randomness.pick(won, size), side="right")
        selected[rows] = np.bincount(picked, minlength=len(rows))
    shares = share_out(population, allocation).added
    return Decision(population, {**shares, "selected": pl.Series(selected)}, None, allocation)


def rank_people(
    population: TablePopulation,
    rule: Rule,
    seed: Seed,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Decision:
    """Give every person a row, in the table's order, and add `rank`."""
    by_bucket = waiting_list(rule, population.instance, Randomness(seed), progress)
    rows = np.repeat(np.arange(len(population.counts)), population.counts)
    ranks = np.empty_like(rows)
    ranks[np.argsort(population.bucket_of[rows], kind="stable")] = list(chain(*by_bucket))
    return Decision(population, {"rank": pl.Series(ranks)}, rows)


def by_rank(ranked: Decision) -> Decision:
    """The same waiting list with rank 1 at the top."""
    assert ranked.rows is not None
    order = np.argsort(ranked.added["rank"].to_numpy())
    added = {name: column.gather(order) for name, column in ranked.added.items()}
    return replace(ranked, added=added, rows=ranked.rows[order])


def _rows_by_bucket(population: TablePopulation) -> Iterator[Integers]:
    order = np.argsort(population.bucket_of, kind="stable")
    buckets = np.arange(len(population.instance.buckets) + 1)
    for start, stop in pairwise(np.searchsorted(population.bucket_of[order], buckets).tolist()):
        yield order[start:stop]
