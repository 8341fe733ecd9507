"""Priority policies: admit by falling score until the capacity is used (Definition 1)."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, TypeAlias

from allocators.numbers import ONE, ZERO, Q

Policy: TypeAlias = tuple[Q, ...]
"""The fraction of each type that is admitted, in the order of the problem's types."""

_FEW = 32


def dot(left: Sequence[Q], right: Sequence[Q]) -> Q:
    return sum([a * b for a, b in zip(left, right, strict=True)], ZERO)


def sort_keys(values: Sequence[Q]) -> Sequence[Any]:
    """Keys that compare exactly as the values do, but faster when the fractions are long."""
    if len(values) > _FEW:
        # Rounding never reverses an order, and the exact value settles ties between floats.
        with suppress(OverflowError):
            return [(float(value), value) for value in values]
    return [(ZERO, value) for value in values]


def falling(values: Sequence[Q]) -> list[int]:
    """Positions, from the highest value to the lowest."""
    return sorted(range(len(values)), key=sort_keys(values).__getitem__, reverse=True)


def fill(
    loads: Sequence[Q],
    capacity: Q,
    scores: Sequence[Q],
    tie_breaks: Sequence[Q],
    *,
    admit_negative: bool = False,
) -> Policy:
    """Admit by falling (score, tie break). Types that tie on both get the same fraction."""
    policy, left = [ZERO] * len(loads), capacity
    for score, level in groupby(falling(scores), key=scores.__getitem__):
        ranked = sorted(level, key=tie_breaks.__getitem__, reverse=True)
        for tie_break, tied in groupby(ranked, key=tie_breaks.__getitem__):
            if not admit_negative and (score, tie_break) < (ZERO, ZERO):
                return tuple(policy)
            block = list(tied)
            load = sum([loads[i] for i in block], ZERO)
            fraction = ONE if load < left else left / load
            for i in block:
                policy[i] = fraction
            if fraction is not ONE:
                return tuple(policy)
            left -= load
    return tuple(policy)


def boundary(loads: Sequence[Q], capacity: Q, scores: Sequence[Q]) -> Q | None:
    """The score at which the load, added up by falling score, reaches the capacity, if it does."""
    used = ZERO
    for i in falling(scores):
        used += loads[i]
        if used >= capacity:
            return scores[i]
    return None
