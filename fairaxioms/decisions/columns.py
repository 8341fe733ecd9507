"""The three decisions about a population, each as columns to add to its table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
import polars as pl

from allocators import Allocation, InputError, Instance, Q, Rule
from allocators.lotteries import Randomness, draw_counts, waiting_list
from allocators.lotteries.randomness import Seed
from allocators.numbers import is_whole
from fairaxioms.decisions.shares import read_budget, require_exact_budget, run_rule
from fairaxioms.population.loading import Population
from fairaxioms.tables.arrays import Integers
from fairaxioms.tables.frames import as_frame, series_like
from fairaxioms.tables.limits import MAX_PICKS
from fairaxioms.tables.sheet_writing import Origin
from fairaxioms.tables.table import distinct_names

_TEXTS_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class Decision:
    population: Population
    added: dict[str, pl.Series]
    rows: Integers | None = None  # the table's row for each row of the result, unless they match
    allocation: Allocation | None = None  # None for a waiting list without k
    notes: tuple[str, ...] = ()

    def renamed(self) -> dict[str, str]:
        """New names for the table's own columns that the added ones would replace."""
        header, names = self.population.table.header, {}
        for title in header:
            if title in self.added:
                names[title] = title
                while names[title] in header:
                    names[title] = f"input_{names[title]}"
        return names

    def warnings(self) -> list[str]:
        renamed = self.renamed().items()
        return [
            *(f"The table's own column {old!r} is now called {new!r}." for old, new in renamed),
            *self.notes,
        ]

    def header(self) -> list[str]:
        renamed = self.renamed()
        return [*(renamed.get(title, title) for title in self.population.table.header), *self.added]

    def columns(self) -> list[pl.Series]:
        table = self.population.table
        own = map(table.returned, range(len(table.header)))
        kept = own if self.rows is None else (column.gather(self.rows) for column in own)
        return [*kept, *self.added.values()]

    def origin(self) -> Origin | None:
        table = self.population.table
        numbers = table.row_numbers if self.rows is None else table.row_numbers[self.rows]
        return table.sheet and Origin(table.sheet, numbers)

    def as_frame_like(self, data: object) -> Any:
        """The result as the kind of frame that `data` is, or else as a polars frame."""
        frame = as_frame(data)
        if frame is None:
            names = distinct_names(self.header())
            return pl.DataFrame(dict(zip(names, self.columns(), strict=True)))
        frame = frame.rename(self.renamed())
        if self.rows is not None:
            frame = frame[self.rows]
        added = [series_like(frame, name, column) for name, column in self.added.items()]
        return frame.with_columns(added).to_native()


def shares_to_draw(rule: Rule, instance: Instance, k: object) -> Allocation:
    """The rule's shares, if a draw can give everyone exactly theirs."""
    places = read_budget(instance, k)
    if not is_whole(places):
        raise InputError(f"A draw needs a whole number of places, not k = {k}.")
    allocation = run_rule(rule, instance, places)
    require_exact_budget(allocation, places)
    return allocation


def share_out(population: Population, allocation: Allocation) -> Decision:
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


def draw_people(population: Population, allocation: Allocation, seed: Seed) -> Decision:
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
    population: Population,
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


def _rows_by_bucket(population: Population) -> Iterator[Integers]:
    order = np.argsort(population.bucket_of, kind="stable")
    buckets = np.arange(len(population.instance.buckets) + 1)
    for start, stop in pairwise(np.searchsorted(population.bucket_of[order], buckets).tolist()):
        yield order[start:stop]
