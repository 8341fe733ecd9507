"""Feasible rules that key by probability, round, or calculate with floats."""

import math
from collections import Counter, defaultdict

from allocators import Allocation, Q, greedy, uniform


def _fill(people, levels, k):
    rates = {}
    for level in levels:
        rates[level] = min(1, k / people[level])
        k -= rates[level] * people[level]
    return rates


def keyed_by_probability(instance, k):
    people = defaultdict(int)
    for bucket in instance.buckets:
        people[bucket.probability] += bucket.size
    rates = _fill(people, sorted(people, reverse=True), Q(k))
    return [rates[bucket.probability] for bucket in instance.buckets]


def from_a_sorted_set(instance, k):
    levels = sorted({bucket.probability for bucket in instance.buckets}, key=lambda p: -p)
    people = {p: sum(b.size for b in instance.buckets if b.probability == p) for p in levels}
    rates = _fill(people, levels, k)
    return {bucket: rates.get(bucket.probability, 0) for bucket in instance.buckets}


def from_an_unsorted_set(instance, k):
    people = Counter()
    for p in {bucket.probability for bucket in instance.buckets}:
        people[p] = sum(b.size for b in instance.buckets if b.probability == p)
    rates = _fill(people, sorted(people.keys(), reverse=True), k)
    return [rates[bucket.probability] for bucket in instance.buckets]


WEIGHTS = {Q(1, 2): Q(1, 3), 1: 1}


def weighted_from_a_table(instance, k):
    weight = WEIGHTS.get(instance.buckets[0].probability, 0)
    pairs = zip(greedy(instance, k), uniform(instance, k), strict=True)
    return [weight * a + (1 - weight) * b for a, b in pairs]


def in_bands(instance, k):
    bands = [min(int(bucket.probability * 3), 2) for bucket in instance.buckets]
    people = dict.fromkeys(bands, 0)
    for band, bucket in zip(bands, instance.buckets, strict=True):
        people[band] += bucket.size
    rates = _fill(people, sorted(people, reverse=True), k)
    return [rates[band] for band in bands]


def whole_seats_first(instance, k):
    seats = math.floor(k)
    rest = (k - seats) / (instance.size - seats) if k > seats else 0
    return [share + (1 - share) * rest for share in greedy(instance, seats)]


def whole_quotas(instance, k):
    """Each bucket gets the whole part of its quota, and the rest is spread over the others."""
    seats = [k * bucket.size // instance.size for bucket in instance.buckets]
    waiting = instance.size - sum(seats)
    rest = (k - sum(seats)) / waiting if waiting else 0
    return [
        (s + (b.size - s) * rest) / b.size for s, b in zip(seats, instance.buckets, strict=True)
    ]


def largest_remainders(instance, k):
    sizes = {group: instance.totals(group).size for group in instance.groups}
    quotas = {group: k * size / instance.size for group, size in sizes.items()}
    seats = {group: math.floor(quota) for group, quota in quotas.items()}
    for group in sorted(quotas, key=lambda group: seats[group] - quotas[group]):
        seats[group] += min(1, k - sum(seats.values()))
    return [seats[bucket.group] / sizes[bucket.group] for bucket in instance.buckets]


def float_weights(instance, k):
    pairs = zip(greedy(instance, k), uniform(instance, k), strict=True)
    return [0.7 * a + (1 - 0.7) * b for a, b in pairs]


def floats_at_the_end(instance, k):
    shares = []
    for bucket in instance.buckets:
        shares.append(float(max(0, min(1, k / bucket.size))))
        k -= bucket.size
    return Allocation(instance, shares)


EXACT = [
    *(keyed_by_probability, from_a_sorted_set, from_an_unsorted_set, weighted_from_a_table),
    *(in_bands, whole_seats_first, whole_quotas, largest_remainders),
]
FLOATING = [float_weights, floats_at_the_end]
