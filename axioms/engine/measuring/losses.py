"""Whose share falls between two runs, and between any two budgets."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from allocators import Q
from allocators.numbers import ZERO
from axioms.core.blocks import blocks
from axioms.core.intervals import bounds
from axioms.core.populations import Population
from axioms.core.runs import Case, Run
from axioms.subjects.trials import Trial


class Move(NamedTuple):
    """Buckets of the second run that had one share and now have another."""

    where: slice
    old: Any
    new: Any


def moves(before: Run, after: Run) -> Iterator[Move]:
    """All who were there before the change, in blocks."""
    assert after.origins is not None
    olds: Any = before.shares
    if after.origins != range(len(olds)):
        olds = [None if origin is None else olds[origin] for origin in after.origins]
    for start, stop in blocks(olds, after.shares):
        if olds[start] is not None:
            yield Move(slice(start, stop), olds[start], after.shares[start])


def _falls(trial: Trial) -> Iterator[tuple[slice, Q]]:
    """Buckets of the second run whose share is certainly lower by more than the tolerance."""
    for where, old, new in moves(*trial.runs):
        if (fall := bounds(old)[0] - bounds(new)[1]) > trial.tolerance:
            yield where, fall


def toll(trial: Trial) -> tuple[Q, Q]:
    """How many people lose in this step, and how many expected places they lose together."""
    losers, places, counts = ZERO, ZERO, trial.runs[1].population.counts
    for where, fall in _falls(trial):
        people = sum(counts[where], ZERO)
        losers, places = losers + people, places + people * fall
    return losers, places


def note_losses(largest: list[Q], trial: Trial) -> None:
    """Raise each bucket's largest fall so far to its fall in this step."""
    for where, fall in _falls(trial):
        for origin in (trial.runs[1].origins or ())[where]:
            if origin is not None and fall > largest[origin]:
                largest[origin] = fall


class Drawdown:
    """The largest fall of any share from an earlier peak. Show it runs by rising budget."""

    def __init__(self, population: Population) -> None:
        self._peaks: list[tuple[Q, Q] | None] = [None] * len(population.members)  # (share, k)
        self._depth = ZERO
        self.deepest: Case | None = None

    def see(self, run: Run) -> None:
        for start, stop in blocks(self._peaks, run.shares):
            peak, (low, high) = self._peaks[start], bounds(run.shares[start])
            if peak is None or low >= peak[0]:
                self._peaks[start:stop] = [(low, run.k)] * (stop - start)
            elif peak[0] - high > self._depth:
                self._depth, self.deepest = peak[0] - high, Case(run.population, peak[1], run.k)
