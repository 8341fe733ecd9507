"""How many people win in each bucket, by systematic sampling.

Lay the buckets' amounts, size * share, end to end from 0 to k. For one uniform offset u in [0, 1),
a bucket has as many winners as it holds of the points u, u + 1, ..., u + k - 1.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from allocators.allocation import Allocation
from allocators.errors import InputError
from allocators.instance import Bucket, Instance
from allocators.lotteries.randomness import Randomness
from allocators.numbers import ONE, ZERO, Q, is_whole, readable

MAX_LISTED = 10_000_000


class Outcome(NamedTuple):
    """With this probability, each bucket has this many winners."""

    probability: Q
    counts: dict[Bucket, int]


def draw_counts(allocation: Allocation, randomness: Randomness) -> list[int]:
    """Winners per bucket. They add up to k, and each has its amount as expectation."""
    ends = list(_ends(allocation))
    # The offset is only ever narrowed down, so no common denominator is needed.
    low, high = ZERO, ONE
    for _, fraction in ends:
        if low < fraction < high:
            if randomness.chance((fraction - low) / (high - low)):
                high = fraction
            else:
                low = fraction
    return _counts(ends, low)


def lottery(allocation: Allocation) -> list[Outcome]:
    """Every outcome of `draw_counts`, with its exact probability."""
    ends, buckets = list(_ends(allocation)), allocation.instance.buckets
    offsets = sorted({fraction for _, fraction in ends})
    if len(offsets) * len(buckets) > MAX_LISTED:
        raise InputError(
            f"The lottery has {len(offsets):,} outcomes over {len(buckets):,} buckets. "
            f"The limit for listing it is {MAX_LISTED:,} counts in all."
        )
    return [
        Outcome(high - low, dict(zip(buckets, _counts(ends, low), strict=True)))
        for low, high in pairwise([*offsets, ONE])
    ]


def require_whole_people(instance: Instance) -> None:
    for group, _, size in instance.buckets:
        if not is_whole(size):
            raise InputError(f"A draw needs whole people, but {group!r} has a bucket of {size}.")


def _ends(allocation: Allocation) -> Iterator[tuple[int, Q]]:
    """Where each bucket's amount ends, as a whole part and a fraction."""
    require_whole_people(allocation.instance)
    total = ZERO
    for bucket, share in zip(allocation.instance.buckets, allocation, strict=True):
        if not 0 <= share <= 1:
            raise InputError(f"A share of {readable(share)} is not a probability.")
        total += bucket.size * share
        whole = total.numerator // total.denominator
        yield int(whole), total - whole
    if not is_whole(total):
        raise InputError(f"A draw needs a whole number of places, not {readable(total)}.")


def _counts(ends: list[tuple[int, Q]], offset: Q) -> list[int]:
    points_before = [0, *(whole + (fraction > offset) for whole, fraction in ends)]
    return [later - earlier for earlier, later in pairwise(points_before)]
