"""Clopper-Pearson limits for a chance: valid at every sample size, and rounded outward."""

import math
from bisect import bisect_left
from functools import lru_cache

import gmpy2
from gmpy2 import comb, mpfr, mpz

from allocators.numbers import ONE, Q

GRID = 10**6
"""Limits are multiples of 1/GRID."""

_SCALE = 1 << 100
_MOST_EXACT_TRIALS = 2_000
_BITS = 160
_ROUNDING = Q(1, 2**80)
"""Bounds the relative error of a term: MPFR rounds correctly, and the logarithms are below 2^60."""


def chance_limits(hits: int, trials: int, tail: Q) -> tuple[Q, Q]:
    """An interval for the chance of a hit. Each end is wrong with a chance of at most `tail`."""
    return 1 - upper_limit(trials - hits, trials, tail), upper_limit(hits, trials, tail)


@lru_cache(maxsize=1 << 16)
def upper_limit(hits: int, trials: int, tail: Q, guess: float = 0.0) -> Q:
    """The least multiple of 1/GRID at which `hits` or fewer has a chance of at most `tail`.

    A good `guess` only saves time.
    """
    if hits == trials:
        return ONE

    def is_enough(step: int) -> bool:
        return _tail_at_most(hits, trials, step, tail)

    if 0 < guess <= 1 and is_enough(step := math.ceil(guess * GRID)) and not is_enough(step - 1):
        return Q(step, GRID)
    return Q(bisect_left(range(GRID + 1), True, key=is_enough), GRID)


def _tail_at_most(k: int, n: int, step: int, tail: Q) -> bool:
    """Whether P(Binomial(n, step / GRID) <= k) is certainly at most `tail`, which is below 1/2."""
    if step == GRID:
        return True
    if step * n <= k * GRID:
        return False  # The mean is at most k, and so is the median.
    rest, (least, most) = GRID - step, _terms_over_last(k, n, step)
    with gmpy2.context(precision=_BITS):
        log_choose = gmpy2.lngamma(n + 1) - gmpy2.lngamma(k + 1) - gmpy2.lngamma(n - k + 1)
        log_powers = gmpy2.log(mpfr(step) / GRID) * k + gmpy2.log(mpfr(rest) / GRID) * (n - k)
        last_term = gmpy2.exp(log_choose + log_powers) / _SCALE
        if last_term * most * (1 + _ROUNDING) < tail:
            return True
        if last_term * least * (1 - _ROUNDING) > tail or n > _MOST_EXACT_TRIALS:
            return False
    total = sum(comb(n, i) * mpz(step) ** i * mpz(rest) ** (n - i) for i in range(k + 1))
    return bool(Q(total, mpz(GRID) ** n) <= tail)


def _terms_over_last(k: int, n: int, step: int) -> list[int]:
    """Bounds on _SCALE * P(X <= k) / P(X = k). Below the mean, the terms fall ever faster."""
    term_low = term_high = low = high = _SCALE
    for i in range(k, 0, -1):
        top, bottom = i * (GRID - step), (n - i + 1) * step
        if term_high < _SCALE >> 50:
            return [low, high + term_high * top // (bottom - top) + 1]
        term_low, term_high = term_low * top // bottom, term_high * top // bottom + 1
        low, high = low + term_low, high + term_high
    return [low, high]
