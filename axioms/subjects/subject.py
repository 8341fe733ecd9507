"""The rule under test. Every verdict comes from putting a case to it and judging the answers."""

import math
import time
from abc import abstractmethod
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self, TypeVar, cast

from allocators import Allocation, InputError, Q
from allocators.numbers import ZERO
from axioms.core import axiom_errors, wording
from axioms.core.axiom import Axiom
from axioms.core.domain import Domain
from axioms.core.kind import Kind
from axioms.core.obligations import equal
from axioms.core.populations import Population
from axioms.core.preconditions import UnmetAssumptionError, assume
from axioms.core.runs import Case, Problem, Run, problem_of
from axioms.subjects.cache import RunCache, key
from axioms.subjects.faults import SKIPPED, UNREPEATABLE, OutOfTime, RuleFault, fault_from
from axioms.subjects.output import HeldOutput, calling
from axioms.subjects.roundoff import find_roundoff
from axioms.subjects.tolerance import Tolerances, allowance, stated_tolerance
from axioms.subjects.tracing import Tracer
from axioms.subjects.trials import Skip, Trial, judge
from axioms.subjects.watchdog import Watchdog, is_interruption

T = TypeVar("T")

DEFAULT_TIMEOUT = 6.0

_JUDGING = 30
_MOST_LEVELLED = 4  # Pairs in one case.

REPEATS = 3
"""How often a rule must give the same answer again before anything is said of it."""


class Observer(Protocol):
    """Told of each call, so that another process can name the input if this one dies."""

    def examining(self, kind: Kind) -> None: ...

    def starting(self, population: Population, k: Q) -> None: ...

    def finished(self) -> None: ...


class SharingKind(Kind):
    """A kind of rule that answers with every member's share at once."""

    @abstractmethod
    def answer(self, problem: Problem) -> tuple[Allocation, Q]:
        """Call the rule. Gives the shares, and the precision of their floats."""


@dataclass(frozen=True)
class Subject:
    """Use it as a context manager, which starts the clock that cuts off hangs.

    It never changes. A copy made with `replace` shares its cache and its clock.
    """

    kind: Kind
    tolerances: Tolerances = field(default_factory=Tolerances)
    timeout: float = DEFAULT_TIMEOUT
    observer: Observer | None = None
    roundoff: Q = ZERO
    """Of the floats that the rule is known to use; even its whole answers may then be rounded."""
    deadline: float = math.inf
    """The `time.time()` after which a call raises OutOfTime."""
    tracer: Tracer | None = field(default=None, repr=False)
    cache: RunCache = field(default_factory=RunCache, repr=False)
    watchdog: Watchdog = field(default_factory=Watchdog, repr=False)
    output: HeldOutput = field(default_factory=HeldOutput, repr=False)

    def __enter__(self) -> Self:
        if self.observer:
            self.observer.examining(self.kind)
        self.watchdog.__enter__()
        self.output.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self.watchdog.__exit__()
        self.output.__exit__()

    @property
    def rule(self) -> Callable[..., Any]:
        return self.kind.rule

    @property
    def domain(self) -> Domain:
        return self.kind.domain

    def within(self, domain: Domain) -> Self:
        return replace(self, kind=self.kind.within(domain))

    # What the rule is like

    def surveyed(self, problems: Iterable[Problem], *, given: bool = False) -> Self:
        """With the traits that these problems show; `given` if the first are the user's own.

        Raises a RuleFault that ends the check. The search meets the others again.
        """
        return replace(self, roundoff=find_roundoff(self.watched, problems))

    def allowing_for(self, fault: RuleFault) -> Self | None:
        """If the fault only showed that the rule draws lots, a subject that expects it to."""
        return None

    @property
    def draws_lots(self) -> bool:
        return False

    @property
    def only_sampled(self) -> bool:
        """Whether no lottery of the survey could be followed exactly."""
        return False

    def looking_closely(self, part: int = 1, *, reports: int = 1) -> Self:
        """For cases that deserve 1 / `part` of the most draws, suspect or not. The error bound is
        shared among so many `reports`."""
        return self

    def glancing(self) -> Self:
        """For a race: a case with sampled chances gets only a first look."""
        return self

    def for_shrinking(self, axiom: Axiom, case: Case) -> tuple[Self, float]:
        """The subject that judges smaller cases like this one, and the most work that is worth."""
        return self, math.inf

    def remark(self) -> str | None:
        """What every verdict on this rule must say."""
        return None

    def cost(self, run: Run) -> int:
        """The work of making and judging a run, by counts and never by the clock."""
        population = run.population
        return _JUDGING + len(population.members) + run.calls * self.kind.call_cost(population)

    # Calling it

    def guarded(self, problem: Problem, function: Callable[..., T], *arguments: Any) -> T:
        """Call something that runs the rule on `problem`, and turn any failure into a RuleFault."""
        self._starting(problem)
        outer, calling.output = calling.output, self.output
        try:
            if self.tracer is not None and self.tracer.is_needed():
                return self.tracer.call(
                    lambda: self.watchdog.call(self.timeout, function, *arguments)
                )
            return self.watchdog.call(self.timeout, function, *arguments)
        except BaseException as error:
            if isinstance(error, OutOfTime) or is_interruption(error):
                raise
            fault = fault_from(error, problem, self.timeout, self.kind)
            fault.show_output(self.output.of_last_call())
            raise fault from None
        finally:
            calling.output = outer
            if self.observer:
                self.observer.finished()

    def _starting(self, problem: Problem) -> None:
        if time.time() > self.deadline:
            raise OutOfTime
        self.output.latest.clear()
        if self.observer:
            self.observer.starting(problem.population, problem.k)

    def run(self, problem: Problem) -> Run:
        """Call the rule. Raises RuleFault, of the kind SKIPPED if a precondition is not met."""
        return self.guarded(problem, self._run, problem)

    def _run(self, problem: Problem) -> Run:
        self._require_preconditions(problem)
        shares, roundoff = cast(SharingKind, self.kind).answer(problem)
        population, k, origins = problem
        return Run(population, k, shares, self.kind.domain.limits, origins, roundoff)

    def _require_preconditions(self, problem: Problem) -> None:
        domain = self.kind.domain
        if domain.restricts:
            assume(domain.budgets.holds(problem.k))
            assume(domain.where is None or self.kind.meets(domain.where, problem))

    def watched(self, problem: Problem, tracer: Tracer | None = None) -> Run:
        """As `run`, under this tracer alone."""
        return replace(self, tracer=tracer).run(problem)

    def recall(self, problem: Problem) -> Run:
        """As `run`, but a problem that was put before is not put again."""
        given, k, origins = problem
        population, answers = self.cache.of(given)
        run: Run | RuleFault | None = answers.get(place := key(k))
        if run is None:
            try:
                run = answers[place] = self.run(problem_of((population, k, origins)))
            except RuleFault as fault:
                if fault.is_local:
                    answers[place] = copy(fault)  # Without the frames that its traceback holds.
                    self.cache.added(population)
                raise
            self.cache.added(population, len(run.outcomes))
            return run
        if isinstance(run, RuleFault):
            raise copy(run)
        return run.after(origins)

    # Judging it

    def examine(self, axiom: Axiom, case: Case, before: Run | None = None) -> Trial:
        """Judge a case whose first problem is in the domain. `before` is its run, if at hand."""
        try:
            if before is None:
                before = self.recall(problem_of((case.population, case.k, None)))
            if not axiom.compares:
                trial = self.judge(axiom, case, (before,))
                return self._among_equals(axiom, trial) if trial.clashes else trial
            second = self._second_problem(axiom, before, case)
            if isinstance(second, Skip):
                return Trial(case, skipped=second)
            return self.judge(axiom, case, (before, self.recall(second)))
        except (RuleFault, UnmetAssumptionError) as error:
            if isinstance(error, RuleFault) and error.kind != SKIPPED:
                raise
            return Trial(case, skipped=Skip.PRECONDITION)

    def _among_equals(self, axiom: Axiom, trial: Trial) -> Trial:
        """Two people may count as alike because the rule seemed to ignore where they differ. Their
        clash stands only if it is still there once they are really equal."""
        kind, case, kept, tests = self.kind, trial.case, [], 0
        for clash in sorted(trial.clashes, key=lambda clash: -clash.gap):
            if (level := kind.levelled(axiom, case.population, clash.pair)) is None:
                kept.append(clash)
            elif (tests := tests + 1) <= _MOST_LEVELLED:
                again = self.judge(axiom, case, (self.recall(Problem(level, case.k)),))
                kept += [clash] * any(
                    not kind.levelled(axiom, level, c.pair) for c in again.clashes
                )
        if not tests:
            return trial
        return trial._replace(clashes=kept) if kept else Trial(case, skipped=Skip.NOT_ALIKE)

    def _second_problem(self, axiom: Axiom, before: Run, case: Case) -> Problem | Skip:
        if (second := axiom.change.apply(before, case.step)) is not None:
            changed, k, _ = second
            domain, least = self.kind.domain, self.kind.least_compared
            if least and min(k, before.k) < least:
                return Skip.NO_SECOND_PROBLEM
            same = changed is before.population
            if domain.allows_budget(changed, k) and (same or domain.allows(changed)):
                return second
        return Skip.NO_SECOND_PROBLEM

    def judge(self, axiom: Axiom, case: Case, runs: tuple[Run, ...]) -> Trial:
        try:
            return judge(axiom, case, runs, self.tolerances.of(axiom), self.roundoff)
        except UnmetAssumptionError:
            raise
        except Exception as error:
            if axiom.builtin and not isinstance(error, InputError):
                raise
            what = f"The axiom {axiom.name}"
            raise axiom_errors.failure(what, error, case.population, case.k) from error

    def confirm(self, axiom: Axiom, case: Case) -> Trial | None:
        """The trial that an accusation may rest on. None if it was sampled and failed its test."""
        trial = replace(self, cache=RunCache()).examine(axiom, case)
        if not trial.clashes:
            raise RuleFault(
                Problem(case.population, case.k),
                UNREPEATABLE,
                f"The rule is not repeatable: it broke {axiom.name} on this input once, "
                "and not when it was run again.",
            )
        self.insist(trial)
        return trial

    def insist(self, trial: Trial) -> None:
        """Raise a RuleFault unless the rule stands by the trial's answers."""
        for run in trial.runs * REPEATS:
            self.repeat(run)

    def repeat(self, run: Run) -> None:
        """Run the same problem again, and raise a RuleFault if the answer differs."""
        problem = Problem(run.population, run.k)
        again = self.watched(problem)  # Untraced, so a coverage tool still sees the rule run.
        if again.shares == run.shares:
            return
        roundoff = max(self.roundoff, run.roundoff, again.roundoff)
        tolerance = stated_tolerance(self.tolerances.common, roundoff)
        for who, was, now in zip(run.population.members, run.shares, again.shares, strict=True):
            same = equal(was, now, who=who)
            if same.clash()[0] > allowance(same, (0,), (run,), tolerance, roundoff):
                first, second = wording.distinguished(was, now)
                raise RuleFault(
                    problem,
                    UNREPEATABLE,
                    f"The rule is not repeatable: on the same input, {wording.subject(who)} "
                    f"got {first} and then {second}. A rule keeps no state, and returns "
                    "each person's chance, not a random draw. For a lottery, see axioms.selects.",
                )

    def measured(self, run: Run, error: Q | None = None) -> Run:
        """The run for a measurement. Sampled shares come from fresh draws, and with an `error`
        they are intervals that all hold but for that chance."""
        return run
