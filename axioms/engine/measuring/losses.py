"""Whose share falls between two runs, and between any two budgets."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from allocators import Q
from allocators.numbers import ONE, ZERO
from axioms.core.blocks import blocks
from axioms.core.intervals import bounds
from axioms.core.populations import Population, moved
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


def _falls(trial: Trial) -> Iterator[tuple[Iterable[int | None], Q, Q]]:
    """Those whose share is certainly lower by more than the tolerance: their positions in the first
    run, how many people they are, and the fall."""
    before, after = trial.runs
    found: Iterable[tuple[Iterable[int | None], Q, Any, Any]]
    if places := _wronged_mover(trial):
        was, now = places
        found = [((was,), ONE, before.shares[was], after.shares[now])]
    else:
        origins, counts = after.origins or (), after.population.counts
        found = ((origins[at], sum(counts[at], ZERO), a, b) for at, a, b in moves(before, after))
    for positions, people, old, new in found:
        if (fall := bounds(old)[0] - bounds(new)[1]) > trial.tolerance:
            yield positions, people, fall


def _wronged_mover(trial: Trial) -> tuple[int, int] | None:
    """Where one edited person was and is, if the broken promise was made to them alone.

    Others may rightly lose when one person's claim changes, so their falls are no part of it.
    """
    before, after = trial.runs
    if before.k != after.k or before.population.size != after.population.size:
        return None
    if not (trial.clashes and (places := moved(before.population, after.population))):
        return None
    mover = after.population.members[places[1]]
    for obligation, _, i, j in trial.clashes:
        if obligation.equal or not obligation.who[i] == obligation.who[j] == mover:
            return None
    return places


def toll(trial: Trial) -> tuple[Q, Q]:
    """How many people lose in this step, and how many expected places they lose together."""
    losers, places = ZERO, ZERO
    for _, people, fall in _falls(trial):
        losers, places = losers + people, places + people * fall
    return losers, places


def note_losses(largest: list[Q], trial: Trial) -> None:
    """Raise each bucket's largest fall so far to its fall in this step."""
    for positions, _, fall in _falls(trial):
        for position in positions:
            if position is not None and fall > largest[position]:
                largest[position] = fall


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
