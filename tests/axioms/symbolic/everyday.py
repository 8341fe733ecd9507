"""Feasible, resource monotone rules as people write them. All must be provable."""

import abc
import bisect
import functools
import heapq
import math
import operator
from collections import Counter, OrderedDict, defaultdict
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from fractions import Fraction
from itertools import accumulate, groupby
from types import MappingProxyType
from typing import NamedTuple, NewType

import allocators
from allocators import Allocation, Bucket, Instance, Q, demographic_parity, exact, greedy, uniform


def by_bucket(instance, k):
    shares = {}
    for bucket in sorted(instance.buckets, key=lambda b: (-b.probability, b.group)):
        given = min(k, bucket.size)
        shares[bucket] = given / bucket.size
        k -= given
    return shares


def by_bucket_with_a_default(instance, k):
    rates = dict(zip(instance.buckets, uniform(instance, k), strict=True))
    labels = {bucket.group for bucket in instance.buckets}
    return [rates.get(bucket, 0) for bucket in instance.buckets if bucket.group in labels]


def clipped(instance, k):
    sizes = [bucket.size for bucket in instance.buckets]
    ahead = accumulate(sizes, initial=0)
    return [max(0, min(1, (k - a) / size)) for a, size in zip(ahead, sizes, strict=False)]


def blended(instance, k):
    pairs = zip(greedy(instance, k), allocators.uniform(instance, k), strict=True)
    return Allocation(instance, [Q(1, 2) * a + exact("0.5") * b for a, b in pairs])


def with_fractions(instance, k):
    if Fraction(0) == k or Fraction(-1, 2) > k:
        return [0.0] * len(instance.buckets)
    return [Fraction(1, 3) * 3 * k / instance.size for _ in instance.buckets]


def by_ties(instance, k):
    order = sorted(enumerate(instance.buckets), key=lambda pair: pair[1].probability, reverse=True)
    shares = [None] * len(order)
    for _, tied in groupby(order, key=lambda pair: pair[1].probability):
        tied = list(tied)
        people = sum(bucket.size for _, bucket in tied)
        share = min(Q(1), k / people)
        k -= share * people
        for index, _ in tied:
            shares[index] = share
    assert all(share is not None for share in shares), f"{shares} is incomplete"
    return shares


def from_a_heap(instance, k):
    heap = [(-b.probability, i) for i, b in enumerate(instance.buckets)]
    heapq.heapify(heap)
    shares = defaultdict(int)
    while heap and k > 0.0:
        _, index = heapq.heappop(heap)
        shares[index] = min(1, k / instance.buckets[index].size)
        k -= shares[index] * instance.buckets[index].size
    yield from (shares[index] for index in range(len(instance.buckets)))


def by_bisection(instance, k):
    ends = list(accumulate(map(operator.attrgetter("size"), instance.buckets)))
    last = bisect.bisect_left(ends, k)
    part = 1 - abs(ends[last] - k) / instance.buckets[last].size
    return [1] * last + [part] + [0] * (len(ends) - last - 1)


def careful(instance, k):
    from math import inf

    if not isinstance(k, Q) or k >= inf or k < -math.inf:
        raise TypeError(f"{k} is of type {type(k)}")

    def share(bucket: allocators.Bucket) -> list[Q]:
        others = sum(other.size for other in instance.buckets if other is not bucket)
        try:
            return k**2 / (k * (others + bucket.size))
        except ZeroDivisionError:
            return 0

    return tuple(map(share, instance.buckets))


def group_by_group(instance, k):
    shares = []
    for group in instance.groups:
        alone = Instance.from_rows(instance.buckets_of(group))
        shares += greedy(alone, k * alone.size / instance.size)
    return shares


class Mode(Enum):
    EVEN = "even"
    QUOTA = "quota"


class Part(NamedTuple):
    weight: Q
    mode: Mode


@dataclass(frozen=True)
class Mixture:
    parts: tuple[Part, ...]

    def __call__(self, instance, k):
        columns = [self.column(part._replace(), instance, k) for part in self.parts]
        return [functools.reduce(operator.add, row) for row in zip(*columns, strict=True)]

    @staticmethod
    def column(part, instance, k):
        rule = uniform if part.mode is Mode.EVEN else demographic_parity
        return [Weighted(part.weight, share).value for share in rule(instance, k)]


@dataclass
class Weighted:
    weight: Q
    share: Q

    @property
    def value(self):
        return self.weight * self.share


def scaled(factor, instance, k):
    assert uniform in {uniform, greedy}
    return [factor * k / (factor * instance.size)] * len(instance.buckets)


def decorated(rule):
    @functools.wraps(rule)
    def wrapper(*arguments):
        return rule(*arguments)

    return wrapper


@dataclass(frozen=True)
class Seat:
    group: str
    position: int


@dataclass
class Ledger:
    rates: dict = field(default_factory=dict)


def in_many_dictionaries(instance, k):
    ledger, nested, mixed = Ledger(), defaultdict(dict), {"budget": k, "people": instance.size}
    seats = {Seat(bucket.group, i): bucket for i, bucket in enumerate(instance.buckets)}
    people = Counter({bucket: bucket.size for bucket in seats.values()})
    for bucket, _ in people.most_common():
        mixed[bucket] = nested[bucket.group][bucket] = mixed["budget"] / people.total()
    for group in set(instance.groups):
        ledger.rates |= nested[group]
    shares = dict[Bucket, Q](OrderedDict.fromkeys(instance.buckets, 0))
    shares.update({**ledger.rates}, spare=0)
    del shares["spare"]
    return shares


class Shares(dict[Bucket, Q]):
    def total(self):
        return sum(bucket.size * share for bucket, share in self.items())


class Vector(Shares, abc.ABC):
    __slots__ = ("name",)

    def get(self, bucket):
        return super().get(bucket, 0)

    def __add__(self, other):
        return Vector({bucket: self.get(bucket) + other[bucket] for bucket in other})


class Filling(Shares):
    def __init__(self, budget):
        super().__init__()
        self.budget = budget

    def __missing__(self, bucket):
        return super().setdefault(bucket, min(1, (self.budget - self.total()) / bucket.size))


class Rates(defaultdict):
    def __init__(self):
        defaultdict.__init__(self, int)


def in_its_own_dictionaries(instance, k):
    filling, rates, shares = Filling(k), Rates(), Shares.fromkeys(instance.buckets, 0)
    for bucket in shares:
        rates[bucket] += filling[bucket]
    shares |= rates
    total = Vector()
    total.name = total.elements = "shares"
    assert total.name == total.elements
    total += Vector(MappingProxyType(shares))
    return total


NO_SHARES, Share = {}, NewType("Share", Q)


def in_dictionaries_made_indirectly(instance, k):
    nested, shares = defaultdict(functools.partial(defaultdict, int)), NO_SHARES.copy()
    everyone = nested[frozenset(instance.groups)]
    for bucket in (+Counter(instance.buckets)).elements():
        everyone[bucket] += k / instance.size
        shares[bucket] = Share(dict.get(everyone, bucket))
    listed = []
    listed += shares.keys()
    return None if shares.keys() - listed else shares


def with_keywords_and_patterns(instance, k):
    def share(*parts, scale=1, shift=0, **rest):
        match parts:
            case (Bucket(_, _, size=size), total) if size > 0:
                return scale * k / total + shift + rest["more"]

    options = {"shift": 0}
    return {b: share(*(b, instance.size), more=0, **options) for b in instance.buckets}


class Level(IntEnum):
    FULL = 1


class Policy(abc.ABC):
    def __call__(self, instance, k):
        return list(self._shares(instance.buckets, k / instance.size))

    @abc.abstractmethod
    def _shares(self, buckets, rate):
        yield from ()


class Even(Policy):
    def _shares(self, buckets, rate):
        yield from super()._shares(buckets, rate)
        for _ in buckets:
            try:
                yield rate * Level.FULL.value
            finally:
                rate += 0


def _with_a_local_import():
    from operator import attrgetter

    return lambda i, k: [k / i.size for _ in sorted(i.buckets, key=attrgetter("size"))]


EVERYDAY = [
    *(by_bucket, by_bucket_with_a_default, clipped, blended, with_fractions, by_ties),
    *(from_a_heap, by_bisection, careful, group_by_group, decorated(clipped)),
    Mixture((Part(Q(1, 3), Mode.EVEN), Part(Q(2, 3), Mode.QUOTA))),
    *(functools.partial(scaled, 3), in_its_own_dictionaries, in_dictionaries_made_indirectly),
    *(in_many_dictionaries, with_keywords_and_patterns, Even(), _with_a_local_import()),
    lambda instance, k: [k / instance.size for _ in instance.buckets],
]
