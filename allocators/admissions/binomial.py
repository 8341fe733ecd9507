"""Clopper-Pearson intervals with Bonferroni's correction: valid at every sample size."""

from collections.abc import Mapping

from gmpy2 import lcm, mpz

from allocators.admissions import fields
from allocators.admissions.estimates import Estimates, FailureRate
from allocators.binomial import GRID, upper_limit
from allocators.errors import InputError, require
from allocators.numbers import Q

MAX_RECORDS = 10**9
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
        low = 1 - _upper_limit(admitted - failed, admitted, tail)
        rates[name] = FailureRate(estimate, low, _upper_limit(failed, admitted, tail))
    return Estimates(rates, "Clopper-Pearson with Bonferroni", level, guaranteed=True)


def _upper_limit(failed: int, admitted: int, tail: Q) -> Q:
    # SciPy's floats only say where to look first.
    special = require("scipy.special", "admissions")
    guess = special.betainccinv(failed + 1, admitted - failed, float(tail))
    return upper_limit(failed, admitted, tail, float(guess))
