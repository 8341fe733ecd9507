"""One unit of the search. What it finds for an axiom does not depend on the other axioms, or on
the process that runs it; that is why a report is the same for any number of workers."""

import math
import reprlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from allocators import Instance, Q
from allocators.numbers import ZERO
from axioms.catalogue.definition import Axiom
from axioms.core.kinds import kind_of
from axioms.core.runs import Case, Problem, Run
from axioms.generation.generator import Generator
from axioms.generation.styles import Dice
from axioms.judging.examiner import Examiner
from axioms.judging.faults import SKIPPED, OutOfTime, RuleFault
from axioms.judging.tracing import Lines
from axioms.judging.trials import Trial

_REPEAT_EVERY = 16


@dataclass
class Tally:
    """What has been learnt about one axiom."""

    cases: int = 0
    gap: Q = ZERO
    tolerance: Q = ZERO
    swept: int = 0
    skipped: int = 0  # Cases that did not meet a precondition.
    crashed: int = 0  # Cases on which the rule failed.
    crash: RuleFault | None = None  # The first such failure.
    odd_labels: str | None = None  # A note, if the rule failed only for want of text labels.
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
        self.crashed += later.crashed
        self.crash = self.crash or later.crash
        self.odd_labels = self.odd_labels or later.odd_labels
        self.unsuited += later.unsuited
        self.missed |= later.missed
        self.gap, self.tolerance = max(self.gap, later.gap), max(self.tolerance, later.tolerance)
        self.witness, self.proved, self.scope = later.witness, later.proved, later.scope
        self.unswept = self.unswept or later.unswept


@dataclass
class Yield:
    """What one stage brings back."""

    tallies: dict[str, Tally] = field(default_factory=dict)
    unreached: Lines = field(default_factory=dict)
    fault: RuleFault | None = None  # One that ends the check.
    blamed: str | None = None  # The axiom whose second run hit the fault; None for a first run.
    late: bool = False  # The time limit cut the stage short.


class Stage(NamedTuple):
    name: str  # Unique within a search: it seeds the stage.
    work: Callable[["Batch"], None]
    max_people: int | None = None  # A cap below the domain's own.
    enumerates: int = 0  # The people in each of its cases, if it is a part of the enumeration.


class Batch:
    skips_crashes = True

    def __init__(
        self, examiner: Examiner, generator: Generator, axioms: Sequence[Axiom], seed: str
    ) -> None:
        self.examiner, self.generator, self.domain = examiner, generator, examiner.domain
        self.rng = Dice(seed)
        self.open = tuple(axioms)
        self.found = Yield({axiom.name: Tally() for axiom in axioms})
        self.rngs = {axiom.name: Dice(f"{seed}/{axiom.name}") for axiom in axioms}
        self.calls_left = math.inf
        """For first problems, which cost the same whichever axioms are open."""
        self._instance: Instance | None = None
        self._runs: dict[object, Run] = {}
        self._visited: tuple[Q, Run] | None = None
        self._first_run: Run | None = None
        self._repeated: Instance | None = None
        self._instances_seen = 0

    def perform(self, stage: Stage) -> Yield:
        try:
            self._perform(stage)
        except OutOfTime:
            self.found.late = True
        if self.examiner.tracer is not None:
            self.found.unreached = self.examiner.tracer.unreached
        return self.found

    def _perform(self, stage: Stage) -> None:
        """Skipping a fault may call the rule again, so the time can run out there too."""
        try:
            if self.open:
                stage.work(self)
            if self._first_run is not None:
                # After many other calls, a rule that keeps state is likely to show it.
                self.found.blamed = None
                self._repeat(self._first_run)
        except RuleFault as fault:
            if fault.is_local:
                self.skip(fault, [a for a in self.open if self.found.blamed in (None, a.name)])
            else:
                self.found.fault = fault

    def skip(self, fault: RuleFault, axioms: Iterable[Axiom]) -> None:
        """Count a problem that the rule did not answer. Raises a fault that ends the check."""
        if fault.kind != SKIPPED and not (fault.is_local and self.skips_crashes):
            raise fault
        crash = None if fault.kind == SKIPPED else self._with_text_labels(fault)
        for tally in (self.found.tallies[axiom.name] for axiom in axioms):
            if crash is not None:
                tally.crashed, tally.crash = tally.crashed + 1, tally.crash or crash
            elif fault.kind == SKIPPED:
                tally.skipped += 1
            elif tally.odd_labels is None:
                labels = reprlib.repr(fault.problem.instance.groups)
                tally.odd_labels = (
                    f"Cases with labels such as {labels} were skipped, since the rule fails on "
                    f"them but not on plain text. {fault.reason.removesuffix('.')}."
                )

    def _with_text_labels(self, fault: RuleFault) -> RuleFault | None:
        """The fault as it is with plain labels, if the odd ones were our idea. None if it goes."""
        instance, k, _ = fault.problem
        if not self.generator.odd_labels or all(type(g) is str and g for g in instance.groups):
            return fault
        names = tuple((group, self.domain.label(n)) for n, group in enumerate(instance.groups))
        try:
            self.examiner.recall(Problem(kind_of(instance).renamed(instance, names)[0], k))
        except RuleFault as again:
            if not again.is_local:
                raise
            return None if again.kind == SKIPPED else again
        return None

    def _repeat(self, run: Run) -> None:
        """These calls are not traced, so a coverage tool still sees the rule run."""
        with self.examiner.traced_by(None):
            self.examiner.repeat(run)

    def tally(self, axiom: Axiom) -> Tally:
        self.found.blamed = axiom.name
        return self.found.tallies[axiom.name]

    def close(self, axiom: Axiom) -> None:
        self.open = tuple(other for other in self.open if other is not axiom)

    def visit(self, instance: Instance, k: Q, answer: Run | None = None) -> bool:
        """Run a first problem, which all axioms then share. False if the rule has no answer."""
        if self.calls_left <= 0 or not self.domain.allows_budget(instance, k):
            return False
        self.found.blamed = None
        if instance is not self._instance:
            self._instance, self._runs, self._visited = instance, {}, None
            self._instances_seen += 1
        try:
            run = answer or self._run(Problem(instance, k))
        except RuleFault as fault:
            self.skip(fault, self.open)
            return False
        if self._instances_seen % _REPEAT_EVERY == 1 and self._repeated is not instance:
            self._repeated = instance
            self._repeat(run)
        self._first_run, self._visited = self._first_run or run, (k, run)
        self.calls_left -= run.calls
        return True

    def judge(self, axiom: Axiom, cases: Iterable[Case], scope: str | None = None) -> Trial | None:
        """Try cases until one breaks the axiom, and return the last trial.

        `scope` says that a counterexample would need no shrinking.
        """
        tally, examiner, trial = self.tally(axiom), self.examiner, None
        skipped, unsuited = examiner.skipped, examiner.unsuited
        examine, run = examiner.examine, self._run
        for case in () if tally.settled else cases:
            try:
                if (trial := examine(axiom, case, run)) is None:
                    continue
            except RuleFault as fault:
                self.skip(fault, [axiom])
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
                break
        tally.skipped += examiner.skipped - skipped
        tally.unsuited += examiner.unsuited - unsuited
        return trial

    def explore(self, instance: Instance, k: Q, steps: int, *, backwards: bool = True) -> None:
        """Try a problem under each open axiom, with random changes from it and to it."""
        if self.visit(instance, k):
            for axiom in self.open:
                self.judge(axiom, self.cases_at(axiom, instance, k, steps, backwards=backwards))

    def cases_at(
        self, axiom: Axiom, instance: Instance, k: Q, steps: int, *, backwards: bool = False
    ) -> list[Case]:
        if not axiom.compares:
            return [Case(instance, k)]
        change, rng = axiom.change, self.rngs[axiom.name]
        cases = [change.leading_to(rng, instance, k, self.generator)] if backwards else []
        for _ in range(steps):
            step = change.sample(rng, instance, k, self.generator)
            cases.append(None if step is None else Case(instance, k, step))
        return list(filter(None, cases))

    def _run(self, problem: Problem) -> Run:
        """Reuse answers on the current instance, however large, and the examiner's on others."""
        instance, k, origins = problem
        if instance is not self._instance:
            return self.examiner.recall(problem)
        if self._visited is not None and self._visited[0] is k:
            run = self._visited[1]
        elif (known := self._runs.get(key := (k.numerator, k.denominator))) is not None:
            run = known
        else:
            if len(self._runs) * len(instance.buckets) > 100_000:
                self._runs.clear()
            run = self._runs[key] = self.examiner.recall(problem)
        return run if origins is run.origins else run.after(origins)
