"""One task of a search. What it finds for an axiom does not depend on the other axioms, or on the
process that runs it; that is why a report is the same for any number of workers."""

import math
import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from allocators import Q
from axioms.core.axiom import Axiom
from axioms.core.generator import Generator
from axioms.core.populations import Population
from axioms.core.randomness import SearchRandom
from axioms.core.runs import Case, Problem, Run, problem_of
from axioms.engine.budget import Budget
from axioms.engine.collectors import Collector
from axioms.engine.ties import rests_on_tie
from axioms.subjects.faults import SKIPPED, OutOfTime, RuleFault
from axioms.subjects.subject import Subject
from axioms.subjects.tracing import Coverage, Lines
from axioms.subjects.trials import Skip, Trial

C = TypeVar("C", bound=Collector)

Strategy: TypeAlias = Callable[["TaskContext"], None]

_REPEAT_EVERY = 16
_LEAST_WORK = 10  # For a problem that gets no answer, so that every task ends.


class Task(NamedTuple):
    name: str  # Unique within a search: it seeds the task.
    strategy: Strategy
    work: float = math.inf
    max_people: int | None = None  # A cap below the domain's own.
    scope: str | None = None
    """Set if what the task finds needs no shrinking."""
    enumerates: int = 0
    """The people in each of its cases, if it is a part of the enumeration."""
    optional: bool = False
    """Whether it runs only to look for a smaller counterexample than one that is known."""
    looks_closely: int = 0
    """The `part` for `Subject.looking_closely`, if its cases deserve many draws."""
    varies: bool = False
    """Whether a race may go on from its cases to others."""


@dataclass
class TaskResult(Generic[C]):
    collectors: Mapping[str, C]
    unreached: Lines = field(default_factory=dict)
    fault: RuleFault | None = None  # One that ends the search.
    late: bool = False  # The time limit cut the task short.
    held_lines: int = 0  # What the rule printed or logged, if it ran in a worker.


class TaskContext:
    """What a strategy works with."""

    def __init__(
        self,
        subject: Subject,
        generator: Generator,
        collectors: Mapping[Axiom, Any],
        seed: str,
        work: float,
    ) -> None:
        self.subject, self.generator, self.domain = subject, generator, subject.domain
        self.collectors = {axiom.name: collector for axiom, collector in collectors.items()}
        self.open = tuple(collectors)
        self.entrants: dict[str, dict[Case, Trial]] = {name: {} for name in self.collectors}
        """The cases with sampled chances, which are collected after their race."""
        self.rng = SearchRandom(seed)
        self.rngs = {axiom.name: SearchRandom(f"{seed}/{axiom.name}") for axiom in collectors}
        self.budget = Budget(work)
        """Only first problems are charged, since they are the same whichever axioms are open."""
        self._first_run: Run | None = None
        self._population: Population | None = None
        self._populations = 0

    @property
    def active(self) -> bool:
        return bool(self.open and self.budget)

    def perform(self, strategy: Strategy) -> TaskResult[Any]:
        result = TaskResult(self.collectors)
        try:
            if self.open:
                strategy(self)
            if self._first_run is not None:
                # After many other calls, a rule that keeps state is likely to show it.
                self._repeat(self._first_run)
        except RuleFault as fault:
            result.fault = fault
        except OutOfTime:
            result.late = True
        if isinstance(self.subject.tracer, Coverage):
            result.unreached = self.subject.tracer.unreached
        return result

    def visit(self, population: Population, k: Q, answer: Run | None = None) -> Run | None:
        """Run a first problem, which all axioms then share. None if the rule has no answer."""
        if not (self.budget and self.domain.allows_budget(population, k)):
            self.budget.spend(_LEAST_WORK)
            return None
        try:
            run = answer or self.subject.recall(problem_of((population, k, None)))
        except RuleFault as fault:
            self.skip(fault, self.open)
            self.budget.spend(
                _LEAST_WORK + len(population.members) + self.subject.kind.call_cost(population)
            )
            return None
        if population is not self._population:
            self._population, self._populations = population, self._populations + 1
            self._first_run = self._first_run or run
            if self._populations % _REPEAT_EVERY == 1:
                self._repeat(run)
        self.budget.spend(self.subject.cost(run))
        return run

    def judge(self, axiom: Axiom, cases: Iterable[Case], before: Run | None = None) -> None:
        """Try cases until the axiom's collector is done. `before` is the run that all start at."""
        collector = self.collectors[axiom.name]
        for case in () if collector.done else cases:
            if (trial := self.examine(axiom, case, before)) is None:
                continue
            if trial.clashes and collector.passes_ties and rests_on_tie(self.subject, axiom, trial):
                collector.tied, trial = collector.tied or case, trial._replace(clashes=())
            if trial.suspicion and not trial.clashes:
                self.entrants[axiom.name][case] = trial
            elif self.collect(axiom, trial):
                return

    def collect(self, axiom: Axiom, trial: Trial) -> bool:
        """True if the axiom's collector is then done."""
        (collector := self.collectors[axiom.name]).add(trial)
        if collector.done:
            self.close(axiom)
        return bool(collector.done)

    def examine(self, axiom: Axiom, case: Case, before: Run | None = None) -> Trial | None:
        """None if the rule fails on it."""
        try:
            return self.subject.examine(axiom, case, before)
        except RuleFault as fault:
            fault.axiom = axiom.name
            self.skip(fault, [axiom])
            return None

    def close(self, axiom: Axiom) -> None:
        self.open = tuple(other for other in self.open if other is not axiom)

    def explore(self, before: Run, changes: int = 1, *, backwards: bool = False) -> None:
        """Try a run under each open axiom, with random changes from its problem and to it."""
        population, k, generator = before.population, before.k, self.generator
        for axiom in self.open:
            if not axiom.compares:
                self.judge(axiom, [Case(population, k)], before)
                continue
            change, rng = axiom.change, self.rngs[axiom.name]
            steps = [change.sample(rng, population, k, generator) for _ in range(changes)]
            self.judge(axiom, [Case(population, k, s) for s in steps if s is not None], before)
            if backwards and (case := change.sample_backwards(rng, population, k, generator)):
                self.judge(axiom, [case])
            if backwards:
                self.judge(axiom, change.close_calls(rng, before, generator))

    def try_steps(self, axiom: Axiom, before: Run, steps: Iterable[Any]) -> None:
        self.judge(axiom, (Case(before.population, before.k, step) for step in steps), before)

    def scan(self, population: Population, budgets: Iterable[Q]) -> None:
        """One call for each budget serves all the axioms about one run or about the budget."""
        for k in budgets:
            if self.open and (before := self.visit(population, k)):
                for axiom in self.open:
                    if not axiom.compares or axiom.change.over_budgets:
                        steps = axiom.change.single_steps(population, k, self.domain)
                        self.try_steps(axiom, before, steps)

    def skip(self, fault: RuleFault, axioms: Iterable[Axiom]) -> None:
        """Count a problem that the rule did not answer. Raises a fault that ends the search."""
        collectors = [self.collectors[axiom.name] for axiom in axioms]
        survived = fault.is_local and all(one.survives_crashes for one in collectors)
        if fault.kind != SKIPPED and not survived:
            raise fault
        crash = None if fault.kind == SKIPPED else self._with_plain_labels(fault)
        for collector in collectors:
            if crash is not None:
                collector.skips[Skip.CRASH] += 1
                collector.crash = collector.crash or crash
            elif fault.kind == SKIPPED:
                collector.skips[Skip.PRECONDITION] += 1
            elif collector.odd_labels is None:
                labels = reprlib.repr(fault.problem.population.groups)
                collector.odd_labels = (
                    f"Cases with labels such as {labels} were skipped, since the rule fails on "
                    f"them but not on plain text. {fault.reason.removesuffix('.')}."
                )

    def _with_plain_labels(self, fault: RuleFault) -> RuleFault | None:
        """The fault as it is with plain labels, if the odd ones were our idea. None if it goes."""
        population, k, _ = fault.problem
        plain = self.subject.kind.plainly(population) if self.generator.odd_labels else None
        if plain is None:
            return fault
        try:
            self.subject.recall(Problem(plain, k))
        except RuleFault as again:
            if not again.is_local:
                raise
            return None if again.kind == SKIPPED else again
        return None

    def _repeat(self, run: Run) -> None:
        try:
            self.subject.repeat(run)
        except RuleFault as fault:
            self.skip(fault, self.open)
