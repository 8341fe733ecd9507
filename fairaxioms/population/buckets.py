"""Sorting rows into the buckets of an `Instance`."""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np

from allocators import Bucket, Instance, Q
from allocators.labels import Group
from allocators.numbers import ZERO
from fairaxioms.population.calibration import Curves
from fairaxioms.tables.arrays import Integers, add_up, number_distinct


def fill_buckets(
    groups: Sequence[Group],
    group_of: Integers,
    level_of: Integers,
    counts: Integers,
    probabilities: Callable[[Integers], list[Q]],
) -> tuple[Instance, Integers]:
    """The instance, and each row's bucket, which is -1 for a row with nobody in it.

    Inside a group, `probabilities(levels)` must rise strictly with the level.
    """
    present, top = counts > 0, int(level_of.max())
    keys = group_of * (top + 1) + top - level_of
    distinct, inverse = number_distinct(keys[present])
    owners, depths = np.divmod(distinct, top + 1)
    sizes = add_up(counts[present], inverse)
    exact_sizes = {size: Q(size) for size in np.unique(sizes).tolist()}
    buckets = map(
        Bucket,
        map(groups.__getitem__, owners.tolist()),
        probabilities(top - depths),
        map(exact_sizes.__getitem__, sizes.tolist()),
    )
    bucket_of = np.full(len(counts), -1)
    bucket_of[present] = inverse
    return Instance._of(buckets), bucket_of


def fill_calibrated(
    groups: Sequence[Group], group_of: Integers, keys: Integers, counts: Integers, curves: Curves
) -> tuple[Instance, Integers]:
    """The same, with each row's probability read from its group's curve."""
    return fill_buckets(groups, group_of, curves.step_of(keys), counts, curves.rates)


def pool_bands(instance: Instance, bucket_of: Integers, bands: int) -> tuple[Instance, Integers]:
    """Pool each group into at most `bands` buckets, and find each row's bucket among those.

    A pool has its people's mean probability, so a group's rates under any shares are the same
    whether they are worked out from the pools or from the scores.
    """
    pooled: list[Bucket] = []
    pool_of: list[int] = []
    for group in instance.groups:
        for members in _bands_of(instance.buckets_of(group), bands):
            size = sum([bucket.size for bucket in members], ZERO)
            positives = sum([bucket.size * bucket.probability for bucket in members], ZERO)
            pool_of += [len(pooled)] * len(members)
            pooled.append(Bucket(group, positives / size, size))
    return Instance._of(pooled), np.array([*pool_of, -1])[bucket_of]


def _bands_of(buckets: Sequence[Bucket], bands: int) -> list[list[Bucket]]:
    """Bands of equal width, from the group's highest probability to its lowest."""
    if len(buckets) <= bands:
        return [[bucket] for bucket in buckets]
    top = buckets[0].probability
    width = (top - buckets[-1].probability) / bands
    runs = groupby(buckets, lambda bucket: min((top - bucket.probability) // width, bands - 1))
    return [list(members) for _, members in runs]
