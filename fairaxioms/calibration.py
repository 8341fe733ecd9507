"""Turning scores into probabilities: an isotonic curve per group, with exact rates."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from allocators import Q

Integers: TypeAlias = NDArray[np.int64]


class Tally(NamedTuple):
    """People and positives at each rising `key`, which is group * levels + the score's level."""

    keys: Integers
    people: Integers
    positives: Integers

    def pooled(self, starts: NDArray[np.bool_]) -> "Tally":
        """Merge each entry into the nearest start at or before it."""
        at = np.flatnonzero(starts)
        return Tally(
            self.keys[at], np.add.reduceat(self.people, at), np.add.reduceat(self.positives, at)
        )

    def where(self, kept: NDArray[np.bool_] | Integers) -> "Tally":
        return Tally(self.keys[kept], self.people[kept], self.positives[kept])


def tally(keys: Integers, people: Integers, positive: NDArray[np.bool_]) -> Tally:
    """Add up rows with equal keys, so that neither row order nor outcomes can break a tie."""
    rows = Tally(keys, people, people * positive).where(people > 0)
    rows = rows.where(np.argsort(rows.keys))
    return rows.pooled(np.diff(rows.keys, prepend=-1) > 0)


@dataclass(frozen=True)
class Curves:
    """Every group's curve: steps whose rates rise strictly with the score."""

    steps: Tally
    levels: int

    def step_of(self, keys: Integers) -> Integers:
        """The group's last step that starts at or below each score, or else its first step."""
        first = np.searchsorted(self.steps.keys, keys - keys % self.levels)
        return np.maximum(np.searchsorted(self.steps.keys, keys, side="right") - 1, first)

    def rates(self, steps: Integers) -> list[Q]:
        chosen = self.steps.where(steps)
        return list(map(Q, chosen.positives.tolist(), chosen.people.tolist()))


def fit(history: Tally, levels: int) -> Curves:
    """Pool adjacent violators, comparing rates by cross-multiplying whole numbers."""
    # Pooling whole runs at once is quick while it pays, and the stack finishes in linear time.
    while True:
        keys, people, positives = history
        starts = np.diff(keys // levels, prepend=-1) > 0
        starts[1:] |= positives[:-1] * people[1:] < positives[1:] * people[:-1]
        history = history.pooled(starts)
        if 10 * len(history.keys) >= 9 * len(keys):
            break
    stack: list[tuple[int, int, int]] = []
    for key, size, good in zip(*(part.tolist() for part in history), strict=True):
        while stack and stack[-1][0] // levels == key // levels:
            if stack[-1][2] * size < good * stack[-1][1]:
                break
            key, size_below, good_below = stack.pop()
            size, good = size + size_below, good + good_below
        stack.append((key, size, good))
    return Curves(Tally(*np.array(stack, dtype=np.int64).T), levels)
