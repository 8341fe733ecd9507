"""What a count of wins says about a chance.

Only `certain_limits` decides anything. The rest is in floats, and chooses what to test.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

from allocators import Q
from allocators.binomial import chance_limits
from axioms.core.intervals import Interval

ERROR_BOUND = Q(1, 10**6)
"""The most chance that a report accuses a correct rule, or that `chances` misses a true value."""

MANY = 10
_GRID = 10**4
_STRICTER, _CLEAR = 0.75, 2.0
_TEST_WIDTH = 6.5


@lru_cache(maxsize=1 << 12)
def certain_limits(wins: int, draws: int, tail: Q) -> Interval:
    """Clopper-Pearson limits, rounded outward to four decimals."""
    low, high = chance_limits(wins, draws, tail)
    return Interval(Q(math.floor(low * _GRID), _GRID), Q(math.ceil(high * _GRID), _GRID))


def _wilson(rate: float, draws: int, width: float) -> float:
    """One end of Wilson's interval, `width` standard errors from the rate."""
    spread = width * math.sqrt(max(0, rate * (1 - rate)) / draws + (width / draws / 2) ** 2)
    return (rate + width**2 / draws / 2 + spread) / (1 + width**2 / draws)


@lru_cache(maxsize=1 << 16)
def likely_limits(rate: Q, draws: int, width: float, test_draws: int = 0) -> Interval:
    """Rough limits. With `test_draws`, as wide again as those of a test of that size will be."""
    low, high = _wilson(float(rate), draws, -width), _wilson(float(rate), draws, width)
    if test_draws:
        low, high = _wilson(low, test_draws, -_TEST_WIDTH), _wilson(high, test_draws, _TEST_WIDTH)
    return Interval(min(rate, Q(low)), max(rate, Q(high)))


def noise_width(people: int) -> float:
    """How many standard errors chance alone often puts on each side of the widest gap."""
    return 0.9 * math.sqrt(2 * math.log(max(2, people)))


def suspect_width(people: int, draws: int) -> float:
    """Limits this wide must separate for a case to get more draws."""
    return noise_width(people) + _STRICTER * (draws > 64)


def clear_width(people: int) -> float:
    """Limits this wide must separate for a case to be worth a test."""
    return noise_width(people) + _CLEAR


def missed_gap(people: int, draws: int, most_draws: int) -> float:
    """A gap between two chances that screening, from `draws` on, finds 19 times in 20."""
    first = (suspect_width(people, draws) + 2) / math.sqrt(draws)
    return min(1, max(first, (clear_width(people) + 2) / math.sqrt(most_draws)))


def are_uneven(rates: Sequence[float], draws: int) -> bool:
    """Whether many rates spread too far to share one chance, though no two need stand out."""
    mean = sum(rates) / max(1, len(rates))
    if len(rates) < MANY or not 0 < mean < 1:
        return False
    chi_squared = sum((rate - mean) ** 2 for rate in rates) * draws / (mean * (1 - mean))
    return chi_squared > len(rates) + 6 * math.sqrt(2 * len(rates))
