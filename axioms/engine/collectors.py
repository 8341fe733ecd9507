"""What is kept of the trials of one axiom: a check keeps the first failure, and a measure all."""

from collections import Counter
from dataclasses import dataclass, field
from typing import ClassVar, Self

from allocators import Q
from allocators.numbers import ZERO
from axioms.catalogue.feasibility import places_due
from axioms.core.intervals import bounds
from axioms.core.runs import Case, Run
from axioms.subjects.faults import RuleFault
from axioms.subjects.trials import Skip, Trial


@dataclass
class Collector:
    """What every use of the engine counts."""

    survives_crashes: ClassVar[bool] = False
    """Whether the search goes on past a problem on which the rule fails."""

    cases: int = 0
    gap: Q = ZERO  # The widest, within the tolerance or not.
    tolerance: Q = ZERO
    skips: Counter[Skip] = field(default_factory=Counter)
    missed: set[float] = field(default_factory=set)  # See `Trial.missed`.
    crash: RuleFault | None = None  # The first.
    odd_labels: str | None = None  # A note, if the rule failed only for want of text labels.
    done: bool = False
    passes_ties: bool = False  # Whether the search goes on past a failure that rests on a tie.
    tied: Case | None = None  # The first of those.

    def add(self, trial: Trial, weight: int = 1) -> None:
        """Take a trial that stands for so many cases."""
        if trial.skipped:
            self.skips[trial.skipped] += 1
        elif trial.applies:
            self.cases += weight
            if trial.missed:
                self.missed.add(trial.missed)
            if trial.gap or trial.tolerance:
                self.gap = max(self.gap, trial.gap)
                self.tolerance = max(self.tolerance, trial.tolerance)
            if trial.clashes:
                self.add_failure(trial, weight)

    def add_failure(self, trial: Trial, weight: int) -> None:
        raise NotImplementedError


@dataclass
class FirstFailure(Collector):
    survives_crashes = True

    witness: Case | None = None
    proved: bool = False
    swept: int = 0  # Populations on which the sweep decided every budget.
    pieces: int = 0  # The cases that are the sweep's.
    unswept: str | None = None  # Why the sweep gave way to sampling.

    funded: int = 0  # Cases with a budget above 0, and someone who may have it.
    telling: int = 0  # Cases in which some places went out, and not everyone won for certain.
    moved: bool = False  # Whether any change altered an answer.

    def add(self, trial: Trial, weight: int = 1) -> None:
        super().add(trial, weight)
        if trial.applies:
            first, last = trial.runs[0], trial.runs[-1]
            self.funded += weight * bool(places_due(first))
            self.telling += weight * (_leaves_a_choice(first) or _leaves_a_choice(last))
            self.moved = self.moved or (first is not last and first.shares != last.shares)

    def add_failure(self, trial: Trial, weight: int) -> None:
        self.witness, self.done = trial.case, True

    def merge(self, later: Self) -> None:
        self.cases += later.cases
        self.swept += later.swept
        self.pieces += later.pieces
        self.funded += later.funded
        self.telling += later.telling
        self.moved |= later.moved
        self.skips += later.skips
        self.missed |= later.missed
        self.tied = self.tied or later.tied
        self.crash = self.crash or later.crash
        self.odd_labels = self.odd_labels or later.odd_labels
        self.unswept = self.unswept or later.unswept
        self.gap, self.tolerance = max(self.gap, later.gap), max(self.tolerance, later.tolerance)
        self.witness, self.proved, self.done = later.witness, later.proved, later.done


def _leaves_a_choice(run: Run) -> bool:
    """A rule that hands out seats has no one who wins for certain."""
    most, first = run.limits.most, run.shares[0]
    if most is None:
        return bool(run.k)
    if type(first) is Q and ZERO < first < most:
        return True
    some = not_all = False
    for share in run.shares:
        low, high = (share, share) if type(share) is Q else bounds(share)
        some, not_all = some or high > ZERO, not_all or low < most
        if some and not_all:
            return True
    return False


@dataclass
class AllFailures(Collector):
    violating: int = 0
    worst: Q = ZERO  # The widest gap beyond the tolerance.
    records: list[Case] = field(default_factory=list)  # The last few that were the worst so far.
    by_shape: dict[tuple[int, int], tuple[Q, Case]] = field(default_factory=dict)
    """The worst case for each number of groups and of members."""

    sampled: bool = False  # Whether any chances were.

    def add(self, trial: Trial, weight: int = 1) -> None:
        super().add(trial, weight)
        self.sampled |= trial.applies and any(run.draws for run in trial.runs)

    def add_failure(self, trial: Trial, weight: int) -> None:
        gap, population = trial.excess, trial.case.population
        self.violating += weight
        if gap > self.worst:
            self.worst, self.records = gap, [*self.records[-2:], trial.case]
        shape = len(population.groups), len(population.members)
        if shape not in self.by_shape or gap > self.by_shape[shape][0]:
            self.by_shape[shape] = gap, trial.case
