"""Each group's rates with their intervals, set against those of everyone else."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from allocators import Q
from axioms.reporting import sampling_margin
from fairaxioms.decisions.intervals import Proportion, RateInterval, wilson
from fairaxioms.decisions.significance import LEVEL, Significance, Tally, compare_with_rest


class Counts(NamedTuple):
    """For each group, the people to whom one rate applies and those of them who were chosen.

    Where scores stand in for outcomes these are expected numbers, to which nobody in a group adds
    more than its unit. They vary no more than a count of whole units would, and are tested as one.
    """

    chosen: Sequence[Q]
    people: Sequence[Q]
    units: Sequence[Q]

    def rate(self, group: int) -> Q | None:
        return self.chosen[group] / self.people[group] if self.people[group] else None

    def tally(self, group: int) -> Tally:
        chosen, others = self.chosen[group], self.people[group] - self.chosen[group]
        won, lost = (round(float(amount / self.units[group])) for amount in (chosen, others))
        return Tally(won, won + lost)


@dataclass(frozen=True)
class Rate:
    """One rate of one group. The last three are None if no other group has that rate."""

    value: Q
    people: Q  # Those to whom it applies.
    interval: RateInterval
    rest: Q | None  # The same rate among everyone else.
    p_value: float | None
    chance: Q | None  # The p-value, corrected for all the groups and rates.

    @property
    def differs(self) -> bool:
        return self.chance is not None and bool(self.chance < LEVEL)


@dataclass(frozen=True)
class LotteryGaps:
    """For each rate, the smallest corrected chance of any group. None if none were compared."""

    draws: int
    selection_gap: Q | None
    true_positive_gap: Q | None
    false_positive_gap: Q | None
    margin: float  # Each chance is this close to what endless draws would give, 19 times in 20.


def compare_rates(
    counts: Sequence[Counts], seed: int
) -> tuple[list[list[Rate | None]], LotteryGaps]:
    """From the counts of everyone, the positives and the negatives: each group's three rates."""
    tallies = [[one.tally(group) for group in range(len(one.people))] for one in counts]
    tests, draws = compare_with_rest([[t for t in row if t.people] for row in tallies], seed)
    rates = list(map(_rates, counts, tests))
    selection, true_positive, false_positive = (
        min((one.chance for one in row if one and one.chance is not None), default=None)
        for row in rates
    )
    margin = round(sampling_margin(draws), 4)
    return rates, LotteryGaps(draws, selection, true_positive, false_positive, margin)


def _rates(counts: Counts, tests: dict[Tally, Significance]) -> list[Rate | None]:
    all_chosen, everyone = sum(counts.chosen), sum(counts.people)

    def rate(group: int) -> Rate | None:
        if (value := counts.rate(group)) is None:
            return None
        people = counts.people[group]
        seen = Proportion(float(value), float(people / counts.units[group]))
        interval = wilson(seen, float(LEVEL))
        if people == everyone:
            return Rate(value, people, interval, None, None, None)
        rest = (all_chosen - counts.chosen[group]) / (everyone - people)
        return Rate(value, people, interval, rest, *tests[counts.tally(group)])

    return list(map(rate, range(len(counts.people))))
