"""One unit of the search. What it finds for an axiom does not depend on the other axioms, or on
the process that runs it; that is why a report is the same for any number of workers."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from allocators import Instance, Q
from allocators.numbers import ZERO
from axioms.catalogue.definition import Axiom
from axioms.core.runs import Case, Problem, Run
from axioms.generation.generator import Generator
from axioms.judging.examiner import Examiner
from axioms.judging.faults import SKIPPED, OutOfTime, RuleFault

_REPEAT_EVERY = 16


@dataclass
class Tally:
    """What has been learnt about one axiom."""

    cases: int = 0
    gap: Q = ZERO
    tolerance: Q = ZERO
    swept: int = 0
    skipped: int = 0  # Cases that did not meet a precondition.
    unsuited: int = 0  # Cases that need exact shares, where those were sampled.
    missed: set[float] = field(default_factory=set)  # See `Trial.missed`.
    witness: Case | None = None
    proved: bool = False
    scope: str | None = None  # Of a witness that needs no shrinking.
    unswept: str | None = None  # Why the sweep gave way to sampling.

    @property
    def settled(self) -> bool:
        return self.proved or self.witness is not None

    def add(self, later: "Tally") -> None:
        self.cases += later.cases
        self.swept += later.swept
        self.skipped += later.skipped
        self.unsuited += later.unsuited
        self.missed |= later.missed
        self.gap, self.tolerance = max(self.gap, later.gap), max(self.tolerance, later.tolerance)
        self.witness, self.proved, self.scope = later.witness, later.proved, later.scope
        self.unswept = self.unswept or later.unswept


@dataclass
class Outcome:
    tallies: dict[str, Tally] = field(default_factory=dict)
    fault: RuleFault | None = None
    blamed: str | None = None  # The axiom whose second run hit the fault; None for a first run.
    late: bool = False  # The time limit cut the stage short.


class Stage(NamedTuple):
    name: str  # Unique within a search: it seeds the stage.
    work: Callable[["Batch"], None]
    max_people: int | None = None  # A cap below the domain's own.


class Batch:
    def __init__(
        self, examiner: Examiner, generator: Generator, axioms: Sequence[Axiom], seed: str
    ) -> None:
        self.examiner, self.generator, self.domain = examiner, generator, examiner.domain
        self.rng = Random(seed)
        self.open = tuple(axioms)
        self.outcome = Outcome({axiom.name: Tally() for axiom in axioms})
        self.rngs = {axiom.name: Random(f"{seed}/{axiom.name}") for axiom in axioms}
        self.calls_left = math.inf
        """For first problems, which cost the same whichever axioms are open."""
        self._instance: Instance | None = None
        self._runs: dict[Q, Run] = {}
        self._first_run: Run | None = None
        self._instances_seen = 0

    def perform(self, stage: Stage) -> Outcome:
        try:
            stage.work(self)
            if self._first_run is not None:
                # After many other calls, a rule that keeps state is likely to show it.
                self.outcome.blamed = None
                self.examiner.repeat(self._first_run)
        except RuleFault as fault:
            self.outcome.fault = None if fault.kind == SKIPPED else fault
        except OutOfTime:
            self.outcome.late = True
        return self.outcome

    def tally(self, axiom: Axiom) -> Tally:
        self.outcome.blamed = axiom.name
        return self.outcome.tallies[axiom.name]

    def close(self, axiom: Axiom) -> None:
        self.open = tuple(other for other in self.open if other is not axiom)

    def visit(self, instance: Instance, k: Q) -> bool:
        """Run a first problem, which all axioms then share. False if it is not for this rule."""
        if self.calls_left <= 0 or not self.domain.allows_budget(instance, k):
            return False
        self.outcome.blamed = None
        if instance is not self._instance:
            self._instance, self._runs = instance, {}
            self._instances_seen += 1
        try:
            run = self._run(Problem(instance, k))
        except RuleFault as fault:
            if fault.kind != SKIPPED:
                raise
            for axiom in self.open:
                self.outcome.tallies[axiom.name].skipped += 1
            return False
        if self._instances_seen % _REPEAT_EVERY == 1 and len(self._runs) <= _REPEAT_EVERY:
            self.examiner.repeat(run)
        self._first_run = self._first_run or run
        self.calls_left -= run.calls
        return True

    def judge(self, axiom: Axiom, cases: Iterable[Case], scope: str | None = None) -> None:
        """Try cases until one breaks the axiom. `scope` says that it would need no shrinking."""
        tally = self.tally(axiom)
        for case in cases:
            if tally.settled:
                return
            skipped, unsuited = self.examiner.skipped, self.examiner.unsuited
            if (trial := self.examiner.examine(axiom, case, self._run)) is None:
                tally.skipped += self.examiner.skipped - skipped
                tally.unsuited += self.examiner.unsuited - unsuited
                continue
            tally.cases += trial.applies
            if trial.missed and trial.applies:
                tally.missed.add(trial.missed)
            if trial.gap or trial.tolerance:
                tally.gap = max(tally.gap, trial.gap)
                tally.tolerance = max(tally.tolerance, trial.tolerance)
            if trial.clashes:
                # A rationed stage leaves tables out, so it cannot vouch for the smallest.
                tally.witness, tally.scope = case, scope if self.calls_left == math.inf else None
                self.close(axiom)

    def explore(self, instance: Instance, k: Q, steps: int, *, backwards: bool = True) -> None:
        """Try a problem under each open axiom, with random changes from it and to it."""
        if not self.visit(instance, k):
            return
        for axiom in self.open:
            if not axiom.compares:
                self.judge(axiom, [Case(instance, k)])
                continue
            change, rng = axiom.change, self.rngs[axiom.name]
            cases = [change.leading_to(rng, instance, k, self.generator)] if backwards else []
            for _ in range(steps):
                step = change.sample(rng, instance, k, self.generator)
                cases.append(None if step is None else Case(instance, k, step))
            self.judge(axiom, filter(None, cases))

    def _run(self, problem: Problem) -> Run:
        """Reuse answers on the current instance, however large, and on small ones."""
        instance, k, origins = problem
        if instance is not self._instance:
            return self.examiner.recall(problem)
        if (run := self._runs.get(k)) is None:
            if len(self._runs) * len(instance.buckets) > 100_000:
                self._runs.clear()
            run = self._runs[k] = self.examiner.recall(problem)
        return run.after(origins)
