"""The shrinker's moves: ways to make a population smaller or plainer.

A move yields lists with one row per old bucket. A row of no people drops the bucket, and two rows
with the same group and probability merge.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from random import Random
from typing import TypeAlias

from allocators import Bucket, Instance, Q
from allocators.numbers import HALF, ONE, ZERO
from axioms.core.domain import Domain
from axioms.core.plain import complexity, halvings, plainer

Rows: TypeAlias = Sequence[Bucket]

_PLAIN = (ZERO, ONE, HALF, Q(1, 3), Q(2, 3), Q(1, 4), Q(3, 4))


def sort_key(instance: Instance, domain: Domain) -> tuple[object, ...]:
    usual = sum(group == domain.label(i) for i, group in enumerate(instance.groups))
    denominators = sum(complexity(bucket.probability) for bucket in instance.buckets)
    return instance.size, len(instance.buckets), len(instance.groups), denominators, -usual


def build(rows: Rows) -> tuple[Instance, list[int | None]] | None:
    """The instance, and where each row ended up in it. None if nobody is left."""
    if not any(row.size for row in rows):
        return None
    instance = Instance.from_rows(rows)
    position = {bucket[:2]: index for index, bucket in enumerate(instance.buckets)}
    return instance, [position[row[:2]] if row.size else None for row in rows]


def _edited(rows: Rows, index: int, **fields: object) -> Rows:
    return [*rows[:index], rows[index]._replace(**fields), *rows[index + 1 :]]  # type: ignore[arg-type]


def _drop_groups(instance: Instance, domain: Domain) -> Iterator[Rows]:
    for part in halvings(len(instance.groups)):
        gone = set(instance.groups[part.start : part.stop])
        yield [b._replace(size=ZERO) if b.group in gone else b for b in instance.buckets]


def _drop_buckets(instance: Instance, domain: Domain) -> Iterator[Rows]:
    rows = instance.buckets
    if len(rows) > 8:
        for parity in (0, 1):
            yield [b._replace(size=ZERO) if i % 2 == parity else b for i, b in enumerate(rows)]
    for part in halvings(len(rows)):
        yield [b._replace(size=ZERO) if i in part else b for i, b in enumerate(rows)]


def _scale_down(instance: Instance, domain: Domain) -> Iterator[Rows]:
    rows, least = instance.buckets, domain.sizes.least
    common = math.gcd(*(math.ceil(bucket.size) for bucket in rows))
    for divisor in (instance.size, common, 1000, 10, 2, Q(4, 3), Q(10, 9)):
        yield [b._replace(size=Q(max(least, math.floor(b.size / divisor)))) for b in rows]


def _smaller_buckets(instance: Instance, domain: Domain) -> Iterator[Rows]:
    rows, least = instance.buckets, domain.sizes.least
    for index in sorted(range(len(rows)), key=lambda i: -rows[i].size):
        size = math.ceil(rows[index].size)
        cut = size - least
        # Ever smaller cuts, so that repeating the move is a binary search.
        while cut > 0:
            yield _edited(rows, index, size=Q(size - cut))
            cut //= 2


def _alike_together(instance: Instance, domain: Domain) -> Iterator[Rows]:
    """Groups that must go on agreeing can only shrink in step."""
    rows, least = instance.buckets, Q(domain.sizes.least)
    ranks = [i - instance.span(row.group).start for i, row in enumerate(rows)]
    for keys in ([row.size for row in rows], [row.probability for row in rows], ranks):
        for shared in [key for key, times in Counter(keys).items() if times > 1]:
            alike = {index for index, key in enumerate(keys) if key == shared}
            fewest = min(rows[index].size for index in alike)
            for cut in dict.fromkeys((fewest, fewest - least, Q(fewest // 2), min(fewest, ONE))):
                yield [b._replace(size=b.size - cut * (i in alike)) for i, b in enumerate(rows)]


def _merge(instance: Instance, domain: Domain) -> Iterator[Rows]:
    rows = instance.buckets
    for index, (upper, lower) in enumerate(pairwise(rows)):
        if upper.group == lower.group:
            yield _edited(rows, index, probability=lower.probability)
            yield _edited(rows, index + 1, probability=upper.probability)
    for kept, joining in pairwise(instance.groups):
        yield [b._replace(group=kept) if b.group == joining else b for b in rows]


def _plainer_probabilities(instance: Instance, domain: Domain) -> Iterator[Rows]:
    rows = instance.buckets
    values = sorted({bucket.probability for bucket in rows})
    for ends in (0, 1):
        steps = max(1, len(values) - 1 + 2 * ends)
        spaced = {p: Q(rank + ends, steps) for rank, p in enumerate(values)}
        yield [b._replace(probability=spaced[b.probability]) for b in rows]
    for value in values:
        holders = [index for index, b in enumerate(rows) if b.probability == value]
        for plain in dict.fromkeys((*plainer(value), *(domain.probabilities or _PLAIN)[:7])):
            yield [b._replace(probability=plain) if b.probability == value else b for b in rows]
            if len(holders) > 1:
                yield from (_edited(rows, index, probability=plain) for index in holders)


def _usual_labels(instance: Instance, domain: Domain) -> Iterator[Rows]:
    usual = {group: domain.label(index) for index, group in enumerate(instance.groups)}
    yield [b._replace(group=usual[b.group]) for b in instance.buckets]
    for group, label in usual.items():
        if label not in instance.groups:
            yield [b._replace(group=label) if b.group == group else b for b in instance.buckets]


def _drop_and_adjust(instance: Instance, domain: Domain) -> Iterator[Rows]:
    """One person fewer, and someone else's probability or group changed to make up for it."""
    rows = instance.buckets
    if instance.size > 12:
        return
    for leaver, bucket in enumerate(rows):
        fewer = _edited(rows, leaver, size=max(ZERO, bucket.size - 1))
        for index, other in enumerate(fewer):
            if other.size:
                yield from (_edited(fewer, index, probability=p) for p in _PLAIN[:3])
                yield from (_edited(fewer, index, group=group) for group in instance.groups)
    for first, second in combinations(range(len(rows)), 2):
        yield _edited(_edited(rows, first, size=ZERO), second, size=ZERO)


def _fresh_start(instance: Instance, domain: Domain) -> Iterator[Rows]:
    """Smaller populations of the same build, with other probabilities and sizes."""
    rows, rng = instance.buckets, Random(0)
    if len(rows) > 8:
        return
    for _ in range(150):
        trial = [
            Bucket(
                group,
                p if rng.random() < 0.4 else rng.choice(domain.probabilities or _PLAIN),
                Q(domain.sizes.least + (size > 1 and rng.random() < 0.3)),
            )
            for group, p, size in rows
        ]
        if sum(row.size for row in trial) >= instance.size:
            yield _edited(trial, rng.randrange(len(rows)), size=ZERO)
        else:
            yield trial


MOVES = (
    _drop_groups,
    _scale_down,
    _drop_buckets,
    _smaller_buckets,
    _merge,
    _plainer_probabilities,
    _usual_labels,
)
LAST_MOVES = (_alike_together, _drop_and_adjust, _fresh_start)
