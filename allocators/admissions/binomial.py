"""Clopper-Pearson intervals with Bonferroni's correction: valid at every sample size."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from gmpy2 import comb, lcm, mpz

from allocators.admissions import fields
from allocators.admissions.estimates import GRID, Estimates, FailureRate
from allocators.errors import InputError, require
from allocators.numbers import ONE, Q

MAX_RECORDS = 10**9
_SCALE = 1 << 100
_MOST_EXACT_RECORDS = 2_000
_LONGEST_DENOMINATOR = 10**60


def clopper_pearson(
    history: Mapping[str, tuple[object, object]], confidence: object = "0.95"
) -> Estimates:
    """Intervals from type name -> (failed, admitted), all right at once with chance `confidence`.

    The ends are rounded outward to millionths. Each estimate is failed / admitted, exactly unless
    the common denominator of them all has over 60 digits; then they are rounded to millionths.
    """
    level = fields.level(confidence)
    counts, common = {}, mpz(1)
    for name, pair in history.items():
        place = f"history, type {name!r}"
        entries = fields.listed(pair, place, "two counts, failed and admitted")
        if len(entries) != 2:
            raise InputError(f"{place} must be two counts, failed and admitted.")
        failed = fields.count(entries[0], f"{place}: failed")
        admitted = fields.count(entries[1], f"{place}: admitted")
        if failed > admitted:
            raise InputError(f"{place}: {failed} failed, but only {admitted} were admitted.")
        if admitted > MAX_RECORDS:
            raise InputError(f"{place}: admitted is above the limit of {MAX_RECORDS:,}.")
        if admitted:
            counts[fields.label(name, "history: a type")] = failed, admitted
            if common < _LONGEST_DENOMINATOR:
                common = lcm(common, Q(failed, admitted).denominator)

    rates = {}
    for name, (failed, admitted) in counts.items():
        tail = (1 - level) / (2 * len(history))
        estimate = Q(failed, admitted)
        if common >= _LONGEST_DENOMINATOR:
            estimate = Q(round(estimate * GRID), GRID)
        low = 1 - upper_limit(admitted - failed, admitted, tail)
        rates[name] = FailureRate(estimate, low, upper_limit(failed, admitted, tail))
    return Estimates(rates, "Clopper-Pearson with Bonferroni", level, guaranteed=True)


@lru_cache(maxsize=1 << 16)
def upper_limit(failed: int, admitted: int, tail: Q) -> Q:
    """The least multiple of 1/GRID at which `failed` or fewer has a chance of at most `tail`."""
    if failed == admitted:
        return ONE

    def is_enough(step: int) -> bool:
        return _tail_at_most(failed, admitted, step, tail)

    # SciPy's floats only say where to look first.
    special = require("scipy.special", "admissions")
    guess = special.betainccinv(failed + 1, admitted - failed, float(tail))
    if 0 < guess <= 1 and is_enough(step := math.ceil(guess * GRID)) and not is_enough(step - 1):
        return Q(step, GRID)
    return Q(bisect_left(range(GRID + 1), True, key=is_enough), GRID)


def _tail_at_most(k: int, n: int, step: int, tail: Q) -> bool:
    """Whether P(Binomial(n, step / GRID) <= k) is certainly at most `tail`, which is below 1/2."""
    if step == GRID:
        return True
    if step * n <= k * GRID:
        return False  # The mean is at most k, and so is the median.
    iv, rest = _intervals(), GRID - step
    log_choose = _log_factorial(n) - _log_factorial(k) - _log_factorial(n - k)
    log_last_term = log_choose + _log_chance(step) * k + _log_chance(rest) * (n - k)
    chance = iv.exp(log_last_term) * iv.mpf(_terms_over_last(k, n, step)) / _SCALE
    slack = iv.mpf(int(tail.numerator)) / int(tail.denominator) - chance
    if slack.a > 0 or slack.b < 0 or n > _MOST_EXACT_RECORDS:
        return bool(slack.a > 0)
    total = sum(comb(n, i) * mpz(step) ** i * mpz(rest) ** (n - i) for i in range(k + 1))
    return Q(total, mpz(GRID) ** n) <= tail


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


@lru_cache(maxsize=1 << 14)
def _log_factorial(n: int) -> Any:
    return _intervals().loggamma(n + 1)


def _log_chance(step: int) -> Any:
    return _intervals().log(_intervals().mpf(step) / GRID)


@cache
def _intervals() -> Any:
    """Interval arithmetic in a context of our own, which leaves the user's precision alone."""
    context = type(require("mpmath", "admissions").iv)()
    context.prec = 128
    return context
