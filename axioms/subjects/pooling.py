"""Judging a long population by its few different shares.

Most built-in axioms about one run see only shares and each group's totals. They find the same gaps
if neighbouring buckets with one share are pooled into a bucket of their mean probability. The three
paradox axioms see only shares, so one bucket can stand for its neighbours. A pooled trial says
whether a case fails and by how much, but not for whom.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import cast

from allocators import Allocation, Bucket, Instance, Q
from allocators.instance import per_instance
from allocators.numbers import ZERO
from axioms.catalogue import AXIOMS
from axioms.core.axiom import Axiom
from axioms.core.blocks import block_starts
from axioms.core.populations import Origins, Population
from axioms.core.runs import Run

POOLED = (
    "feasibility",
    "equalized_odds",
    "equal_opportunity",
    "demographic_parity",
    "score_order",
    "envy_freeness",
    "resource_monotonicity",
    "consistency",
    "population_monotonicity",
)
_FEWEST_BUCKETS = 24


def pooled(axiom: Axiom, population: Population) -> Axiom:
    """The axiom with the same gaps on this population, and less work; or else the axiom itself."""
    suits = type(population) is Instance and len(population.members) >= _FEWEST_BUCKETS
    if not (suits and axiom.name in POOLED and AXIOMS[axiom.name] is axiom):
        return axiom
    return replace(axiom, obligations=lambda *runs: axiom.obligations(*_pool(runs)))


def _pool(runs: Sequence[Run]) -> Sequence[Run]:
    before, after, count = runs[0], runs[-1], len(runs[0].shares)
    starts = {before.instance.span(group).start for group in before.instance.groups}
    starts.update(block_starts(before.shares))
    origins = after.origins or ()
    if len(runs) > 1:
        starts.update(cast(int, origins[start]) for start in block_starts(after.shares))
    # The allowance for floats depends on the size of each bucket.
    if 2 * len(starts) > count or before.roundoff or after.roundoff:
        return runs
    spans = list(pairwise([*sorted(starts), count]))
    if len(runs) == 1:
        return (_of(before, spans, [_merged(before.instance, *span) for span in spans]),)
    moved = [[bisect_left(cast(Sequence[int], origins), end) for end in span] for span in spans]
    kept = [index for index, (start, stop) in enumerate(moved) if start < stop]
    stayers = [moved[index] for index in kept]
    return (
        _of(before, spans, [before.instance.buckets[start] for start, _ in spans]),
        _of(after, stayers, [after.instance.buckets[start] for start, _ in stayers], kept),
    )


def _of(
    run: Run, spans: Sequence[Sequence[int]], pools: list[Bucket], origins: Origins | None = None
) -> Run:
    instance = Instance._of(pools)
    shares = Allocation._of(instance, [run.shares[start] for start, _ in spans])
    return Run(instance, run.k, shares, run.limits, origins)


def _merged(instance: Instance, start: int, stop: int) -> Bucket:
    people, positives = _running_totals(instance)
    size = people[stop] - people[start]
    return Bucket(instance.buckets[start].group, (positives[stop] - positives[start]) / size, size)


@per_instance
def _running_totals(instance: Instance) -> tuple[list[Q], list[Q]]:
    people = accumulate([bucket.size for bucket in instance.buckets], initial=ZERO)
    positives = accumulate([p * size for _, p, size in instance.buckets], initial=ZERO)
    return list(people), list(positives)
