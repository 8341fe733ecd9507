"""Judging a long population by its few different shares.

Most built-in axioms see only each person's share and each group's totals. They find the same gaps
if neighbouring buckets with one share are pooled into a bucket of their mean probability. A pooled
trial says whether a case fails and by how much, but its buckets are not the caller's.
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
from axioms.catalogue.definition import Axiom
from axioms.core.blocks import block_starts
from axioms.core.runs import Run

# Each has one run, or a change that keeps the buckets in order and adds none.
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


def pooled(axiom: Axiom, instance: Instance) -> Axiom:
    """The axiom with the same gaps on this population, and less work; or else the axiom itself."""
    suits = type(instance) is Instance and len(instance.buckets) >= _FEWEST_BUCKETS
    if not (suits and axiom.name in POOLED and AXIOMS[axiom.name] is axiom):
        return axiom
    return replace(axiom, obligations=lambda *runs: axiom.obligations(*_pool(runs)))


def _pool(runs: Sequence[Run]) -> Sequence[Run]:
    before, count = runs[0], len(runs[0].shares)
    starts = {before.instance.span(group).start for group in before.instance.groups}
    starts.update(block_starts(before.shares))
    origins = cast(Sequence[int], runs[-1].origins)
    if len(runs) > 1:
        starts.update(origins[start] for start in block_starts(runs[1].shares))
    # The allowance for floats depends on the size of each bucket.
    if 2 * len(starts) > count or any(run.roundoff for run in runs):
        return runs
    spans = list(pairwise([*sorted(starts), count]))
    first = _merged(before, spans, None)
    if len(runs) == 1:
        return (first,)
    moved = [(bisect_left(origins, start), bisect_left(origins, stop)) for start, stop in spans]
    kept = [index for index, (start, stop) in enumerate(moved) if start < stop]
    return first, _merged(runs[1], [moved[index] for index in kept], kept)


def _merged(run: Run, spans: Sequence[tuple[int, int]], origins: Sequence[int] | None) -> Run:
    people, positives = _running_totals(run.instance)
    pools = []
    for start, stop in spans:
        size = people[stop] - people[start]
        mean = (positives[stop] - positives[start]) / size
        pools.append(Bucket(run.instance.buckets[start].group, mean, size))
    instance = Instance._of(pools)
    shares = Allocation._of(instance, [run.shares[start] for start, _ in spans])
    return Run(instance, run.k, shares, run.budget_is_limit, origins)


@per_instance
def _running_totals(instance: Instance) -> tuple[list[Q], list[Q]]:
    people = accumulate([bucket.size for bucket in instance.buckets], initial=ZERO)
    positives = accumulate([p * size for _, p, size in instance.buckets], initial=ZERO)
    return list(people), list(positives)
