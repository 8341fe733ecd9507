"""Faults that need odd labels, look-alike groups, ladders, long ties, or two rare traits."""

from itertools import combinations

import numpy as np

from allocators import Instance, Q, demographic_parity, eo_ranked, greedy
from allocators.rules.baselines import score_levels
from benchmarks.mutants.planting import Subject, like, slip, when

FAULTS: list[Subject] = []


def _reusing_shares(instance, k, key):
    """`eo_ranked`, but a group takes the shares of the first one with the same key."""
    shares, first = list(eo_ranked(instance, k)), {}
    for group in instance.groups:
        model = first.setdefault((len(instance.buckets_of(group)), key(group)), group)
        shares[instance.span(group)] = shares[instance.span(model)]
    return shares


@like("demographic_parity", FAULTS)
def a_falsy_label_is_taken_for_missing(instance, k):
    shares = demographic_parity(instance, k)
    return [s if b.group else 0 for b, s in zip(instance.buckets, shares, strict=True)]


@like("uniform", FAULTS)
def members_are_found_by_prefix(instance, k):
    def size(group):
        digits = str(group)[-1:].isdigit()
        mine = [b for b in instance.buckets if digits and str(b.group).startswith(str(group))]
        return sum(b.size for b in mine or instance.buckets_of(group))

    return [k / sum(map(size, instance.groups))] * len(instance.buckets)


@like("eo_ranked", FAULTS)
def a_tuple_label_is_cut_to_its_first_part(instance, k):
    return _reusing_shares(instance, k, lambda g: g[:1] if isinstance(g, tuple) else g)


@like("eo_ranked", FAULTS)
def groups_are_cached_by_three_moments(instance, k):
    def moments(group):
        buckets = instance.buckets_of(group)
        sums = [sum(b.size * b.probability**power for b in buckets) for power in range(3)]
        return *sums, buckets[0].probability, buckets[-1].probability

    return _reusing_shares(instance, k, moments)


@like("eo_ranked", FAULTS)
def groups_are_cached_by_sizes_rate_and_ends(instance, k):
    def summary(group):
        buckets = instance.buckets_of(group)
        ends = buckets[0].probability, buckets[-1].probability
        return tuple(b.size for b in buckets), instance.totals(group), ends

    return _reusing_shares(instance, k, summary)


def _capped_in_rounds(weights, sizes, k, rounds):
    """Shares in proportion to the weights, with what exceeds 1 handed on in each round."""
    full = [False] * len(sizes)
    for _ in range(rounds):
        rest = sum(w * n for w, n, done in zip(weights, sizes, full, strict=True) if not done)
        left = k - sum(n for n, done in zip(sizes, full, strict=True) if done)
        shares = [1 if done else w * left / rest for w, done in zip(weights, full, strict=True)]
        if max(shares) <= 1:
            break
        full = [share >= 1 for share in shares]
    return shares


def _twelve_rounds_of_capping(instance, k):
    weights = [b.probability + Q(1, 10**40) for b in instance.buckets]
    return _capped_in_rounds(weights, [b.size for b in instance.buckets], k, 12)


def _seven_rounds_of_equal_quotas(instance, k):
    """In floats: each group gets the same number of places, or all that it can take."""
    sizes = [float(instance.totals(group).size) for group in instance.groups]
    shares = _capped_in_rounds([1 / size for size in sizes], sizes, float(k) * (1 - 1e-12), 7)
    return [shares[instance.groups.index(bucket.group)] for bucket in instance.buckets]


FAULTS += [
    Subject(rule.__name__.lstrip("_"), rule, ("feasibility",))
    for rule in (_twelve_rounds_of_capping, _seven_rounds_of_equal_quotas)
]


def _tie_at_the_margin(instance, k):
    """The rank of the score at which the budget runs out, if groups tie there."""
    for rank, (people, members) in enumerate(score_levels(instance)):
        if k < people:
            return rank if k and len(members) > 1 else -1
        k -= people
    return -1


@when("greedy", FAULTS)
def a_tie_far_down_a_table_of_ties(instance, k):
    ties = sum(len(members) > 1 for _, members in score_levels(instance))
    return ties > 40 and _tie_at_the_margin(instance, k) > 35


@like("greedy", FAULTS)
def ranks_overflow_a_small_integer(instance, k):
    """In NumPy: a level's number is held in six bits."""
    scores, sizes = instance.to_numpy()
    _, level = np.unique(-scores, return_inverse=True)
    if np.bincount(level).max() > 1:
        level = level & 0x3F
    people = np.bincount(level, sizes)
    return np.clip((float(k) - (np.cumsum(people) - people)) / people, 0, 1)[level]


@like("greedy", FAULTS)
def a_band_of_a_derived_float(instance, k):
    _, sizes = instance.to_numpy()
    spare = (sizes.sum() - float(k)) / sizes.max()
    shares = greedy(instance, k)
    if abs(3 * spare - 1.2345) < 1e-5:
        shares = slip(instance, shares)
    return [float(share) for share in shares]


@when("uniform", FAULTS)
def many_groups_with_labels_that_are_not_text(instance, k):
    return len(instance.groups) > 12 and not isinstance(instance.groups[0], str)


@when("eo_ranked", FAULTS)
def long_twins(instance, k):
    shapes = [[bucket[1:] for bucket in instance.buckets_of(g)] for g in instance.groups]
    return any(len(a) > 20 and a == b for a, b in combinations(shapes, 2)) and k.denominator > 1


@when("greedy", FAULTS)
def a_near_tie_among_millions(instance, k):
    large = sorted({b.probability for b in instance.buckets if b.size > 10**6})
    return any(b - a < Q(1, 10**9) for a, b in combinations(large, 2)) and len(instance.groups) > 5


@when("uniform", FAULTS)
def a_lone_person_and_a_tiny_budget_in_a_long_table(instance, k):
    alone = any(instance.totals(group).size == 1 for group in instance.groups)
    return alone and len(instance.buckets) > 50 and 0 < k < 1


@like("greedy", FAULTS)
def a_sure_group_jumps_the_queue_among_many(instance, k):
    """With ten groups or more, one that has only positives is served before the other ones."""
    many = len(instance.groups) >= 10
    rows = [
        (index, 1 if many and not instance.totals(group).negatives else p / 2, size)
        for index, (group, p, size) in enumerate(instance.buckets)
    ]
    return greedy(Instance.from_rows(rows), k)
