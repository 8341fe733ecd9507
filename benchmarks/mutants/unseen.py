"""Fifteen slips of everyday code, written once the tuning of the search was over."""

import math
from bisect import bisect_left
from itertools import accumulate, groupby

import numpy as np

from allocators import Instance, Q, demographic_parity, eo_ranked, greedy
from benchmarks.mutants.planting import Subject, like

FAULTS: list[Subject] = []


def _served_by(instance, k, key):
    """Serve by rising key. Buckets with equal keys share alike."""
    shares = [Q(0)] * len(instance.buckets)
    order = sorted(range(len(shares)), key=key)
    for _, tied in groupby(order, key):
        level = list(tied)
        people = sum(instance.buckets[index].size for index in level)
        for index in level:
            shares[index] = min(k, people) / people
        k -= min(k, people)
    return shares


@like("demographic_parity", FAULTS)
def quotas_are_filed_under_lower_case_names(instance, k):
    quotas = {str(g).lower(): k * instance.totals(g).size / instance.size for g in instance.groups}
    shares = []
    for group in instance.groups:
        own = Instance.from_rows(instance.buckets_of(group))
        shares += greedy(own, min(own.size, quotas[str(group).lower()]))
    return shares


@like("uniform", FAULTS)
def names_are_cut_to_a_fixed_width(instance, k):
    sizes = {str(group)[:16]: instance.totals(group).size for group in instance.groups}
    return [min(1, k / sum(sizes.values()))] * len(instance.buckets)


@like("uniform", FAULTS)
def equal_large_sizes_collapse_in_a_set(instance, k):
    sizes = [bucket.size for bucket in instance.buckets]
    total = sum(n for n in sizes if n < 50_000) + sum({n for n in sizes if n >= 50_000})
    return [min(1, k / total)] * len(sizes)


@like("uniform", FAULTS)
def the_last_chunk_is_counted_twice(instance, k):
    sizes = [bucket.size for bucket in instance.buckets]
    whole, rest = divmod(len(sizes), 48)
    total = sum(sizes[: 48 * whole]) + sum(sizes[-rest:])
    return [k / total] * len(sizes)


@like("uniform", FAULTS)
def the_head_count_is_summed_in_single_precision(instance, k):
    total = np.array([int(b.size) for b in instance.buckets], dtype=np.float32).sum()
    return [k / int(total)] * len(instance.buckets)


@like("uniform", FAULTS)
def a_budget_near_a_whole_number_is_snapped(instance, k):
    near = math.isclose(k, round(k), rel_tol=1e-12)
    return [(Q(round(k)) if near else k) / instance.size] * len(instance.buckets)


@like("greedy", FAULTS)
def the_sort_key_packs_score_and_position(instance, k):
    """Beyond 255 buckets, the position spills into the score."""
    scores = sorted({bucket.probability for bucket in instance.buckets}, reverse=True)
    ranks = {score: rank for rank, score in enumerate(scores)}
    return _served_by(
        instance, k, lambda i: (ranks[instance.buckets[i].probability] * 256 + i) >> 8
    )


@like("greedy", FAULTS)
def only_the_best_hundred_are_sorted(instance, k):
    scores = sorted((bucket.probability for bucket in instance.buckets), reverse=True)
    cut = scores[:100][-1]
    return _served_by(instance, k, lambda i: -max(instance.buckets[i].probability, cut))


@like("greedy", FAULTS)
def scores_are_scaled_by_their_range_and_rounded(instance, k):
    scores = [bucket.probability for bucket in instance.buckets]
    width = max(scores) - min(scores) or 1
    return _served_by(instance, k, lambda i: -round((scores[i] - min(scores)) / width * 2**40))


@like("greedy", FAULTS)
def a_tie_is_sought_only_eight_places_on(instance, k):
    seen: dict[Q, int] = {}
    keys = []
    for bucket in instance.buckets:
        seen[bucket.probability] = seen.get(bucket.probability, -1) + 1
        keys.append((-bucket.probability, seen[bucket.probability] // 9))
    return _served_by(instance, k, keys.__getitem__)


@like("greedy", FAULTS)
def a_bisection_stops_after_six_halvings(instance, k):
    scores = sorted({bucket.probability for bucket in instance.buckets}, reverse=True)
    sizes = dict.fromkeys(scores, 0)
    for _, p, size in instance.buckets:
        sizes[p] += size
    ends, low, high = list(accumulate(sizes.values())), 0, len(scores) - 1
    for _ in range(6):
        middle = (low + high) // 2
        low, high = (min(middle + 1, high), high) if ends[middle] < k else (low, middle)
    part = (k - ends[low]) / sizes[scores[low]] + 1
    return [part if p == scores[low] else int(p > scores[low]) for _, p, _ in instance.buckets]


@like("eo_ranked", FAULTS)
def groups_of_one_size_and_rate_are_taken_to_be_alike(instance, k):
    """A shortcut for three or more groups that all agree in their totals."""
    totals = {instance.totals(group) for group in instance.groups}
    if len(instance.groups) > 2 and len(totals) == 1 and instance.size > 60:
        return demographic_parity(instance, k)
    return eo_ranked(instance, k)


@like("eo_ranked", FAULTS)
def shares_are_stored_with_short_denominators(instance, k):
    shares = eo_ranked(instance, k)
    return [s if s.denominator < 2**1000 else Q(int(s * 2**64), 2**64) for s in shares]


@like("demographic_parity", FAULTS)
def the_median_group_is_found_by_its_size(instance, k):
    """Among nine or more groups, two of the median size get one group's shares."""
    shares = list(demographic_parity(instance, k))
    groups = sorted(instance.groups, key=lambda group: instance.totals(group).size)
    sizes = [instance.totals(group).size for group in groups]
    if len(groups) >= 9:
        middle = groups[len(groups) // 2]
        found = groups[bisect_left(sizes, instance.totals(middle).size)]
        if len(instance.buckets_of(found)) == len(instance.buckets_of(middle)):
            shares[instance.span(middle)] = shares[instance.span(found)]
    return shares


@like("demographic_parity", FAULTS)
def a_remainder_below_a_billionth_of_a_bucket_is_dropped(instance, k):
    shares = demographic_parity(instance, k)
    inner = [i and instance.buckets[i - 1].group == b.group for i, b in enumerate(instance.buckets)]
    return [0 if later and s < Q(1, 10**9) else s for s, later in zip(shares, inner, strict=True)]
