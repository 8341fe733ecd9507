"""What is kept of the trials of one axiom: a check keeps the first failure, and a measure all."""

from collections import Counter
from dataclasses import dataclass, field
from typing import ClassVar, Self

from allocators import Q
from allocators.numbers import ZERO
from axioms.core.runs import Case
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
    unswept: str | None = None  # Why the sweep gave way to sampling.

    def add_failure(self, trial: Trial, weight: int) -> None:
        self.witness, self.done = trial.case, True

    def merge(self, later: Self) -> None:
        self.cases += later.cases
        self.swept += later.swept
        self.skips += later.skips
        self.missed |= later.missed
        self.tied = self.tied or later.tied
        self.crash = self.crash or later.crash
        self.odd_labels = self.odd_labels or later.odd_labels
        self.unswept = self.unswept or later.unswept
        self.gap, self.tolerance = max(self.gap, later.gap), max(self.tolerance, later.tolerance)
        self.witness, self.proved, self.done = later.witness, later.proved, later.done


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
