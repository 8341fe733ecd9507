"""What a count of wins says about one chance."""

import math
from functools import lru_cache

from allocators import Q
from allocators.binomial import chance_limits
from axioms.core.intervals import Interval

ERROR_BOUND = Q(1, 10**6)
"""The most chance that a report accuses a correct rule, or that `chances` misses a true value."""

_GRID = 10**4


@lru_cache(maxsize=1 << 12)
def certain_limits(total: int, draws: int, tail: Q, most: int = 1) -> Interval:
    """Limits on the mean of amounts from 0 to `most`, each wrong with a chance of at most `tail`.

    They are Clopper and Pearson's, rounded outward. For amounts that are more than a win or a loss,
    Bentkus's inequality lets the same limits serve, at a cost of e < 3 in the tail.
    """
    if not most:
        return Interval(Q(0), Q(0))
    tail = tail if most == 1 else tail / 3
    low = chance_limits(total // most, draws, tail)[0] * most
    high = chance_limits(-(-total // most), draws, tail)[1] * most
    return Interval(Q(math.floor(low * _GRID), _GRID), Q(math.ceil(high * _GRID), _GRID))


@lru_cache(maxsize=1 << 16)
def likely_limits(rate: Q, draws: int, rates: int, most: int) -> Interval:
    """Wilson's limits, wide enough for so many rates. They are quick, and decide nothing."""
    width, part = 2 + math.sqrt(math.log(rates)), float(rate / max(1, most))
    spread = width * math.sqrt(part * (1 - part) / draws + (width / draws / 2) ** 2)
    centre, scale = part + width**2 / draws / 2, most / (1 + width**2 / draws)
    low, high = Q(scale * (centre - spread)), Q(scale * (centre + spread))
    return Interval(min(rate, low), max(rate, high))
