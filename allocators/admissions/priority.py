"""Priority policies: admit by falling score until the capacity is used (Definition 1)."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import TypeAlias

from allocators.numbers import ONE, ZERO, Q

Policy: TypeAlias = tuple[Q, ...]
"""The fraction of each type that is admitted, in the order of the problem's types."""

_FEW = 32


def dot(left: Sequence[Q], right: Sequence[Q]) -> Q:
    return sum([a * b for a, b in zip(left, right, strict=True)], ZERO)


def falling(values: Sequence[Q]) -> list[int]:
    """Positions, from the highest value to the lowest. Equal values stay in their order."""
    order = list(range(len(values)))
    if len(values) > _FEW:
        # Floats put the values almost in order, which leaves few exact comparisons to make.
        with suppress(OverflowError):
            order.sort(key=[*map(float, values)].__getitem__, reverse=True)
    return sorted(order, key=values.__getitem__, reverse=True)


class Queue:
    """The types by falling score, cut where the capacity runs out or the scores turn negative."""

    def __init__(
        self, loads: Sequence[Q], capacity: Q, scores: Sequence[Q], admit_negative: bool = False
    ) -> None:
        self._loads, order = loads, falling(scores)
        left, start = capacity, 0
        for i in order:
            if loads[i] > left or not (admit_negative or scores[i] > 0):
                break
            left, start = left - loads[i], start + 1
        end, self._at_zero = start, False
        if start < len(order) and (admit_negative or scores[order[start]] >= 0):
            score = scores[order[start]]
            self._at_zero = not admit_negative and score == 0
            while end < len(order) and scores[order[end]] == score:
                end += 1
            while start and scores[order[start - 1]] == score:
                left, start = left + loads[order[start - 1]], start - 1
        self._inside, self._tied, self._left = order[:start], order[start:end], left

    def policy(self, tie_breaks: Sequence[Q]) -> Policy:
        """Serve the types at the cut by falling tie break. Those that tie again share alike."""
        policy, left = [ZERO] * len(self._loads), self._left
        for i in self._inside:
            policy[i] = ONE
        ranked = sorted(self._tied, key=tie_breaks.__getitem__, reverse=True)
        for tie_break, tied in groupby(ranked, key=tie_breaks.__getitem__):
            if self._at_zero and tie_break < 0:
                break
            block = list(tied)
            load = sum([self._loads[i] for i in block], ZERO)
            fraction = ONE if load < left else left / load
            for i in block:
                policy[i] = fraction
            if load >= left:
                break
            left -= load
        return tuple(policy)


def admitted(amounts: Sequence[Q], policy: Sequence[Q], positions: Iterable[int]) -> Q:
    """The sum of amount * share over these types."""
    return sum([amounts[i] * policy[i] for i in positions if policy[i]], ZERO)


def boundary(loads: Sequence[Q], capacity: Q, scores: Sequence[Q]) -> Q | None:
    """The score at which the load, added up by falling score, reaches the capacity, if it does."""
    used = ZERO
    for i in falling(scores):
        used += loads[i]
        if used >= capacity:
            return scores[i]
    return None
