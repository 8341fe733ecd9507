"""What history says: an interval for each type's failure rate, and from it one for p."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from allocators.numbers import HALF, ONE, ZERO, Q


class FailureRate(NamedTuple):
    estimate: Q
    low: Q
    high: Q


class Estimates(NamedTuple):
    """Failure rates by type name, meant to be right all at once with chance `confidence`.

    `guaranteed` says whether that is a theorem at every sample size or only an approximation.
    """

    failure_rates: Mapping[str, FailureRate]
    method: str
    confidence: Q
    guaranteed: bool


def class_interval(rate: FailureRate | None, failure: Sequence[Q]) -> tuple[Q, Q, Q, str]:
    """The estimate, ends and source of p, by inverting q = p q_1 + (1 - p) q_2."""
    first, second = failure
    if rate is None:
        return HALF, ZERO, ONE, "no_records"
    if first == second:
        return HALF, ZERO, ONE, "unidentified"
    p, one_end, other_end = ((second - q) / (second - first) for q in rate)
    low, high = sorted((one_end, other_end))
    if high < 0 or low > 1:
        return clip(p), ZERO, ONE, "misfit"
    return clip(p), clip(low), clip(high), "history"


def clip(value: Q) -> Q:
    return ZERO if value < 0 else ONE if value > 1 else value
