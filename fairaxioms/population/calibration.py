"""Turning scores into probabilities: an isotonic curve per group, with exact rates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from allocators import Q
from allocators.labels import Group, group_name
from axioms.reporting import listing
from fairaxioms.tables.arrays import Integers, add_up, number_distinct

FEWEST_TRUSTED = 30


class ScoreCounts(NamedTuple):
    """People and positives at each rising `key`, which is group * levels + the score's level."""

    keys: Integers
    people: Integers
    positives: Integers

    def pooled(self, starts: NDArray[np.bool_]) -> "ScoreCounts":
        """Merge each entry into the nearest start at or before it."""
        at = np.flatnonzero(starts)
        return ScoreCounts(
            self.keys[at], np.add.reduceat(self.people, at), np.add.reduceat(self.positives, at)
        )

    def where(self, kept: NDArray[np.bool_] | Integers) -> "ScoreCounts":
        return ScoreCounts(self.keys[kept], self.people[kept], self.positives[kept])


def tally(keys: Integers, people: Integers, positive: NDArray[np.bool_]) -> ScoreCounts:
    """Add up rows with equal keys, so that neither row order nor outcomes can break a tie."""
    distinct, places = number_distinct(keys)
    totals = ScoreCounts(distinct, add_up(people, places), add_up(people * positive, places))
    return totals.where(totals.people > 0)


@dataclass(frozen=True)
class Curves:
    """Every group's curve: steps whose rates rise strictly with the score."""

    steps: ScoreCounts
    levels: int

    def step_of(self, keys: Integers) -> Integers:
        """The group's last step that starts at or below each score, or else its first step."""
        distinct, places = number_distinct(keys)
        first = np.searchsorted(self.steps.keys, distinct - distinct % self.levels)
        last = np.searchsorted(self.steps.keys, distinct, side="right") - 1
        return np.maximum(first, last)[places]

    def rates(self, steps: Integers) -> list[Q]:
        chosen = self.steps.where(steps)
        return list(map(Q, chosen.positives.tolist(), chosen.people.tolist()))


def fit(history: ScoreCounts, levels: int) -> Curves:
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
    return Curves(ScoreCounts(*np.array(stack, dtype=np.int64).T), levels)


@dataclass(frozen=True)
class Calibration:
    groups: Sequence[Group]  # in the order in which the keys number them
    history: ScoreCounts
    curves: Curves

    def warnings(self, used: Sequence[Group]) -> list[str]:
        """Reasons to doubt the curves of these groups."""
        found = []
        steps, levels = self.curves.steps, self.curves.levels
        totals = steps.pooled(np.diff(steps.keys // levels, prepend=-1) > 0)
        rarer = np.minimum(totals.positives, totals.people - totals.positives)
        few = {self.groups[i] for i in (totals.keys // levels)[rarer < FEWEST_TRUSTED].tolist()}
        if small := [group_name(group) for group in used if group in few]:
            found.append(
                f"Too small to trust, with fewer than {FEWEST_TRUSTED} positives or negatives in "
                f"the history: {listing(small)}."
            )
        trend = self._trends()
        if backwards := [group_name(group) for group in used if trend[group] < 0]:
            cause = "Check --lower-is-better and --positive."
            if any(trend[group] > 0 for group in used):
                cause = (
                    "Elsewhere they are commoner, so the scores or the outcomes there may be "
                    "reversed, or too few to show a trend."
                )
            found.append(
                f"The scores run against the outcomes in {listing(backwards)}: positives are "
                f"rarer at the better scores in the history, so the curve is nearly flat. {cause}"
            )
        return found

    def _trends(self) -> dict[Group, int]:
        """Whether each group's positives rank above (1) or below (-1) its average. Only to warn."""
        keys, people, positives = self.history
        group, level = np.divmod(keys, self.curves.levels)
        rate = np.bincount(group, positives) / np.maximum(np.bincount(group, people), 1)
        lead = np.bincount(group, level * (positives - rate[group] * people), len(self.groups))
        return dict(zip(self.groups, np.sign(lead.round(6)).astype(int).tolist(), strict=True))
