"""Arrays of whole numbers, which stand in for exact values wherever only order matters."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]


def number_distinct(keys: Integers) -> tuple[Integers, Integers]:
    """The distinct keys, rising from 0 or more, and each key's place among them."""
    if keys.max() > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    used = np.bincount(keys) > 0  # no sorting
    return np.flatnonzero(used), (np.cumsum(used) - 1)[keys]


def add_up(values: Integers, places: Integers) -> Integers:
    """The total of the values at each place."""
    totals = np.zeros(places.max() + 1, dtype=np.int64)
    np.add.at(totals, places, values)
    return totals
