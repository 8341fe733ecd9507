"""Decisions that were already made: their rates, their inversions, and what they cost."""

from dataclasses import asdict, dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from allocators import Allocation, Bucket, InputError, Instance, Q, best_signature
from allocators.numbers import ONE, ZERO
from axioms import __version__
from fairaxioms.decisions.comparison import as_text
from fairaxioms.decisions.inversions import Inversions, find_inversions
from fairaxioms.decisions.luck import LotteryGaps, try_lotteries
from fairaxioms.decisions.rates import GroupRates, RateGaps, group_rates
from fairaxioms.population.loading import Population
from fairaxioms.population.warnings import table_warnings
from fairaxioms.tables.arrays import Integers, add_up
from fairaxioms.tables.categories import read_decisions, read_outcomes
from fairaxioms.tables.table import name_key


@dataclass(frozen=True)
class Decided(RateGaps):
    """What a column of decisions amounts to."""

    column: str
    from_outcomes: bool  # Otherwise the rates take the scores as probabilities.
    k: Q
    people: Q
    groups: tuple[GroupRates, ...]
    efficiency: Q  # The places that went, or are expected to have gone, to positives.
    fair_efficiency: Q  # The most that equalized odds allows with as many places.
    uniform_efficiency: Q
    inversions: Inversions
    lottery: LotteryGaps
    warnings: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON, with exact numbers as strings."""
        names = ["k", "people", "true_positive_gap", "false_positive_gap"]
        names += ["efficiency", "fair_efficiency", "uniform_efficiency"]
        return {
            "format": 1,
            "version": __version__,
            "decided": self.column,
            "rates_from": "outcomes" if self.from_outcomes else "scores",
            **as_text({name: getattr(self, name) for name in names}),
            "groups": [as_text(vars(row) | {"mean_share": row.mean_share}) for row in self.groups],
            "inversions": asdict(self.inversions),
            "lottery": as_text(asdict(self.lottery)),
            "warnings": list(self.warnings),
        }


def measure_decisions(population: Population, column: str, seed: int = 0) -> Decided:
    if not isinstance(column, str) or not isinstance(seed, Integral):
        raise InputError("decided is the name of a column, and seed is a whole number.")
    table, meaning, scored = population.table, population.columns, population.instance
    if meaning.bands is not None:
        raise InputError("--bands pools scores for a rule. Leave it out for decisions made.")
    if table.position(column) in (table.find(name) for name in (*meaning.group, meaning.score)):
        raise InputError(f"The column {column!r} holds groups or scores, not decisions.")
    won = read_decisions(table, column)
    _refuse_numbers_of_winners(population, column, won)
    group_of_bucket = {group: index for index, group in enumerate(scored.groups)}
    # A row with nobody in it has the bucket -1. Any group will do for it.
    group_of = np.array([group_of_bucket[b.group] for b in scored.buckets])[population.bucket_of]

    outcome = meaning.outcome if meaning.outcome and table.has(meaning.outcome) else None
    instance, bucket_of = scored, np.maximum(population.bucket_of, 0)
    if outcome is not None:
        positive = read_outcomes(table, outcome, meaning.positive)
        instance, bucket_of = _by_outcome(population, group_of, positive)
    winners = add_up(population.counts * won, bucket_of)
    sizes = [bucket.size for bucket in instance.buckets]
    shares = Allocation._of(
        instance, [n / size for n, size in zip(winners.tolist(), sizes, strict=True)]
    )
    k = shares.spent
    return Decided(
        column,
        outcome is not None,
        k,
        instance.size,
        group_rates(shares),
        shares.efficiency,
        scored.positives * best_signature(scored, k)[0],
        k * instance.positives / instance.size,
        find_inversions(population, group_of, won),
        try_lotteries(instance, winners, seed, by_outcome=outcome is not None),
        tuple(table_warnings(population)),
    )


def _refuse_numbers_of_winners(population: Population, column: str, won: NDArray[np.bool_]) -> None:
    """In the result of a draw, a 1 means one winner and not the whole row."""
    table, shared = population.table, won & (population.counts > 1)
    if "share_exact" in table.header and name_key(column) == "selected" and shared.any():
        first = int(shared.argmax())
        raise table.error(
            first,
            column,
            f"a draw picked 1 of this row's {population.counts[first]:,} people, but a decision "
            "is about a whole row. Give winners and losers rows of their own, without share_exact.",
        )


def _by_outcome(
    population: Population, group_of: Integers, positive: NDArray[np.bool_]
) -> tuple[Instance, Integers]:
    """With the outcomes known, each probability is 1 or 0. Also gives each row's bucket."""
    cell_of = 2 * group_of + ~positive
    sizes = add_up(population.counts, cell_of)
    buckets = [
        Bucket(population.instance.groups[cell // 2], ZERO if cell % 2 else ONE, Q(size))
        for cell, size in enumerate(sizes.tolist())
        if size
    ]
    return Instance._of(buckets), np.maximum(np.cumsum(sizes > 0) - 1, 0)[cell_of]
