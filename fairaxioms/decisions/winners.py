"""How many of each group really won, beside how many were expected to."""

import math
from typing import NamedTuple

import numpy as np

from allocators import Allocation, Q, Rule
from allocators.labels import Group
from fairaxioms.decisions.columns import Decision
from fairaxioms.tables.arrays import Integers

_MILESTONES = (Q(1, 10), Q(1, 4), Q(1, 2), Q(3, 4))


class GroupWinners(NamedTuple):
    group: Group
    people: Q
    expected: Q
    won: int


def winners_by_group(
    decision: Decision, allocation: Allocation, won: Integers
) -> list[GroupWinners]:
    """`won` has the number of winners in each row of the result."""
    instance, bucket_of = allocation.instance, decision.population.bucket_of
    if decision.rows is not None:
        bucket_of = bucket_of[decision.rows]
    by_bucket = np.bincount(bucket_of[won > 0], won[won > 0], len(instance.buckets))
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
    return {
        k: winners_by_group(ranked, rule(instance, k), (ranks <= k).astype(np.int64))
        for k in sorted({int(math.ceil(part * instance.size)) for part in _MILESTONES})
    }
