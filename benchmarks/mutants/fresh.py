"""Ten faults that the search was not tuned on. They were written without seeing or running it."""

from bisect import bisect_left
from itertools import accumulate, groupby, pairwise

from allocators import (
    Instance,
    Q,
    corner_budgets,
    demographic_parity,
    eo_banded,
    eo_mixture,
    eo_ranked,
)
from allocators.numbers import HALF, ONE, ZERO
from benchmarks.mutants.planting import Subject, like

FAULTS: list[Subject] = []

EPSILON = Q(1, 10**6)
PAGE = 32
LONG_GROUP = 16


def _by_falling_score(instance: Instance) -> list[int]:
    buckets = instance.buckets
    return sorted(range(len(buckets)), key=lambda i: buckets[i].probability, reverse=True)


def _serve(instance: Instance, levels: list[list[int]], k: Q) -> list[Q]:
    """Serve the levels in turn. The buckets of one level share alike."""
    shares = [ZERO] * len(instance.buckets)
    for level in levels:
        people = sum([instance.buckets[index].size for index in level], ZERO)
        amount = min(k, people)
        for index in level:
            shares[index] = amount / people
        k -= amount
    return shares


@like("greedy", FAULTS)
def ties_within_epsilon(instance: Instance, k: Q) -> list[Q]:
    """Scores within a millionth of a level's best count as tied, which is not transitive."""
    scores = [bucket.probability for bucket in instance.buckets]
    levels: list[list[int]] = []
    for index in _by_falling_score(instance):
        if levels and scores[levels[-1][0]] - scores[index] < EPSILON:
            levels[-1].append(index)
        else:
            levels.append([index])
    return _serve(instance, levels, k)


@like("greedy", FAULTS)
def tie_split_by_a_page(instance: Instance, k: Q) -> list[Q]:
    """The ranking is read 32 buckets at a time, so a tie across two pages becomes two levels."""
    order = _by_falling_score(instance)
    levels = []
    for start in range(0, len(order), PAGE):
        page = groupby(order[start : start + PAGE], key=lambda i: instance.buckets[i].probability)
        levels += [list(tied) for _, tied in page]
    return _serve(instance, levels, k)


@like("eo_ranked", FAULTS)
def cache_key_omits_scores(instance: Instance, k: Q) -> list[Q]:
    """A group reuses the shares of an earlier one with the same bucket sizes and base rate."""
    correct = eo_ranked(instance, k)
    keys, shares = [], []
    for group in instance.groups:
        sizes = [bucket.size for bucket in instance.buckets_of(group)]
        key = (sizes, instance.totals(group).positives)
        keys.append(key)
        shares += correct[instance.span(instance.groups[keys.index(key)])]
    return shares


@like("eo_ranked", FAULTS)
def sliver_falls_back_to_mixing(instance: Instance, k: Q) -> list[Q]:
    """Between two corners under D / 10,000 apart it uses the mixing rule, as if that were equal."""
    for low, high in pairwise(corner_budgets(instance)):
        if low < k < high and high - low < instance.size / 10_000:
            return list(eo_mixture(instance, k))
    return list(eo_ranked(instance, k))


@like("eo_ranked", FAULTS)
def perfect_scores_judged_by_the_ends(instance: Instance, k: Q) -> list[Q]:
    """A fast path for perfect scores at k = P looks only at each group's first and last bucket."""
    groups = map(instance.buckets_of, instance.groups)
    if k == instance.positives and all(
        buckets[0].probability == 1 and buckets[-1].probability == 0 for buckets in groups
    ):
        return [bucket.probability for bucket in instance.buckets]
    return list(eo_ranked(instance, k))


@like("demographic_parity", FAULTS)
def tiny_group_taken_for_empty(instance: Instance, k: Q) -> list[Q]:
    """The guard against empty groups skips any with under a millionth of the people."""
    shares = list(demographic_parity(instance, k))
    for group in instance.groups:
        if instance.totals(group).size / instance.size < EPSILON:
            shares[instance.span(group)] = [ZERO] * len(instance.buckets_of(group))
    return shares


@like("demographic_parity", FAULTS)
def bisection_drops_an_exact_fit(instance: Instance, k: Q) -> list[Q]:
    """Groups of over 16 buckets are bisected, and an inner bucket that just fits gets nothing."""
    shares = list(demographic_parity(instance, k))
    for group in instance.groups:
        sizes = [bucket.size for bucket in instance.buckets_of(group)]
        if len(sizes) > LONG_GROUP and k < instance.size:
            ends = list(accumulate(sizes))
            quota = k * ends[-1] / instance.size
            cut = bisect_left(ends, quota)
            left = quota - (ends[cut] - sizes[cut])
            partial = left / sizes[cut] if left < sizes[cut] else ZERO
            shares[instance.span(group)] = [ONE] * cut + [partial] + [ZERO] * (len(sizes) - cut - 1)
    return shares


@like("eo_banded", FAULTS)
def band_has_a_relative_floor(instance: Instance, k: Q) -> list[Q]:
    """The band's margin is kept above D / 1,000,000, which can be more than half a person."""
    if not k:
        return [ZERO] * len(instance.buckets)
    margin = max(HALF, instance.size * EPSILON)
    low = k / (instance.size + margin)
    high = k / (instance.size - margin) if k < instance.size - margin else ONE
    width = high - low
    return [low + width * s for s in eo_ranked(instance, (k - instance.size * low) / width)]


@like("eo_banded", FAULTS)
def parts_joined_in_text_order(instance: Instance, k: Q) -> list[Q]:
    """Each group's shares are filed by its number as text, so part 10 comes before part 2."""
    correct = eo_banded(instance, k)
    parts = {f"part{n}": correct[instance.span(g)] for n, g in enumerate(instance.groups)}
    return [share for name in sorted(parts) for share in parts[name]]


@like("uniform", FAULTS)
def almost_full_snaps_to_one(instance: Instance, k: Q) -> list[Q]:
    """A share within a millionth of 1 is rounded up, and the largest bucket pays for it."""
    share, sizes = k / instance.size, [bucket.size for bucket in instance.buckets]
    if 1 - share >= EPSILON:
        return [share] * len(sizes)
    shares, largest = [ONE] * len(sizes), max(sizes)
    shares[sizes.index(largest)] -= (instance.size - k) / largest
    return shares
