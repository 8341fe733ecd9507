"""How many of each group or tier really won, beside how many were expected to."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from allocators import Allocation, Q, Rule
from allocators.labels import Group
from fairaxioms.decisions.columns import Decision
from fairaxioms.decisions.held_out import HeldOut
from fairaxioms.decisions.plans import sharing_rule
from fairaxioms.decisions.summary import summarize_allocation
from fairaxioms.tables.arrays import Integers

_MILESTONES = (Q(1, 10), Q(1, 4), Q(1, 2), Q(3, 4))


class GroupWinners(NamedTuple):
    group: Group
    people: Q
    expected: Q
    won: int


class TierWinners(NamedTuple):
    tier: int
    people: int
    share: Q | None  # None on a waiting list without k
    won: int | None


def _by_bucket(decision: Decision, won: Integers) -> Integers:
    population = decision.population
    bucket_of = (
        population.bucket_of if decision.rows is None else population.bucket_of[decision.rows]
    )
    return np.bincount(bucket_of[won > 0], won[won > 0], len(population.instance.buckets))


def winners_by_tier(decision: Decision) -> list[TierWinners]:
    """The tiers that have anyone in them, in the order in which they are served."""
    population, allocation = decision.population, decision.allocation
    people, won, shares = Counter[Q](), Counter[Q](), dict[Q, Q]()
    by_bucket = allocation and _by_bucket(decision, decision.added["selected"].to_numpy())
    for at, (_, key, size) in enumerate(population.instance.buckets if population.tiers else ()):
        people[key] += int(size)
        if allocation and by_bucket is not None:
            won[key] += int(by_bucket[at])
            shares[key] = allocation[at]
    return [
        TierWinners(tier, people[key], shares.get(key), won.get(key))
        for tier, key in population.tiers
        if people[key]
    ]


def winners_by_group(
    decision: Decision, allocation: Allocation, won: Integers
) -> list[GroupWinners]:
    """`won` has the number of winners in each row of the result."""
    instance, by_bucket = allocation.instance, _by_bucket(decision, won)
    return [
        GroupWinners(
            group,
            size := instance.totals(group).size,
            size * allocation.mean_share(group),
            int(by_bucket[instance.span(group)].sum()),
        )
        for group in instance.groups
    ]


def winners_down_the_list(ranked: Decision, rule: Rule) -> dict[int, list[GroupWinners]]:
    """The same for the first k of a waiting list, at a few k."""
    instance, ranks = ranked.population.instance, ranked.added["rank"].to_numpy()
    rule = sharing_rule(ranked.population, rule)
    return {
        k: winners_by_group(ranked, rule(instance, k), (ranks <= k).astype(np.int64))
        for k in _milestones(instance.size)
    }


def held_out_gaps(decision: Decision, rule: Rule) -> dict[int, HeldOut | None]:
    """For calibrated scores: at the decision's k, or at a few k if it has none."""
    population, allocation = decision.population, decision.allocation
    if population.calibration is None:
        return {}
    instance = population.instance
    allocations = (
        [allocation] if allocation else (rule(instance, k) for k in _milestones(instance.size))
    )
    return {
        int(one.spent): summarize_allocation(population, rule, one.spent, one).held_out
        for one in allocations
    }


def _milestones(people: Q) -> list[int]:
    return sorted({int(math.ceil(part * people)) for part in _MILESTONES})
