"""How far equalized odds on fitted rates carries over to people who were not in the fit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from allocators import InputError, Q, Rule
from allocators.allocation import Signature
from allocators.labels import Group
from fairaxioms.decisions.rates import gap
from fairaxioms.decisions.shares import run_rule
from fairaxioms.population.buckets import fill_calibrated
from fairaxioms.population.calibration import Calibration, ScoreCounts, fit
from fairaxioms.tables.arrays import Integers, add_up


@dataclass(frozen=True)
class HeldOut:
    """The rates that half of the history really had, under curves fitted to the other half."""

    people: int
    rates: Mapping[Group, Signature]
    is_lottery: bool  # everyone had the same share, which leaves no gap whatever the curves are

    @property
    def true_positive_gap(self) -> Q | None:
        return gap(rate.x for rate in self.rates.values())

    @property
    def false_positive_gap(self) -> Q | None:
        return gap(rate.y for rate in self.rates.values())


def hold_out(
    calibration: Calibration, groups: Iterable[Group], rule: Rule, served: Q
) -> HeldOut | None:
    """Serve this part of the held-out members of `groups`. None if that cannot be tried."""
    levels, wanted = calibration.curves.levels, set(groups)
    fitted, held = _halves(calibration.history)
    usable = [i for i in np.unique(fitted.keys // levels) if calibration.groups[i] in wanted]
    held = held.where(np.isin(held.keys // levels, usable))
    if not held.keys.size:
        return None
    instance, bucket_of = fill_calibrated(
        calibration.groups, held.keys // levels, held.keys, held.people, fit(fitted, levels)
    )
    try:
        shares = run_rule(rule, instance, Q(round(served * instance.size)))
    except InputError:
        return None  # a user's rule need not answer for a population other than theirs
    positives = add_up(held.positives, bucket_of)
    negatives = add_up(held.people, bucket_of) - positives

    def rate(group: Group, kind: Integers) -> Q | None:
        span = instance.span(group)
        people: list[int] = kind[span].tolist()
        amount = sum([n * share for n, share in zip(people, shares[span], strict=True)], Q(0))
        return amount / sum(people) if any(people) else None

    rates = {
        group: Signature(rate(group, positives), rate(group, negatives))
        for group in instance.groups
    }
    return HeldOut(int(instance.size), rates, len(set(shares)) == 1)


def _halves(history: ScoreCounts) -> tuple[ScoreCounts, ScoreCounts]:
    """Toss a coin for each person. NumPy keeps the stream of RandomState fixed."""
    keys, people, positives = history
    coins = np.random.RandomState(0)
    good = coins.binomial(positives, 0.5)
    size = good + coins.binomial(people - positives, 0.5)
    first, second = (
        ScoreCounts(keys, size, good),
        ScoreCounts(keys, people - size, positives - good),
    )
    return first.where(first.people > 0), second.where(second.people > 0)
