"""Putting one case to the plain rule, and having it judged. Every verdict comes from here."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Protocol, Self, TypeVar

from allocators import InputError, Instance, Q, Rule
from allocators.numbers import ZERO
from axioms.catalogue.definition import Axiom
from axioms.core import axiom_errors, wording
from axioms.core.domain import Domain
from axioms.core.obligations import equal
from axioms.core.preconditions import UnmetAssumptionError, assume
from axioms.core.runs import Case, Problem, Run, problem_of
from axioms.judging.answers import read_answer
from axioms.judging.faults import SKIPPED, UNREPEATABLE, OutOfTime, RuleFault, fault_from
from axioms.judging.memory import Memory
from axioms.judging.picking.selector import Selector
from axioms.judging.tolerance import Tolerances, allowance, stated_tolerance
from axioms.judging.tracing import Tracer
from axioms.judging.trials import Trial, judge
from axioms.judging.watchdog import Watchdog, is_interruption

T = TypeVar("T")

DEFAULT_TIMEOUT = 6.0
REPEATS = 3
"""How often a rule must give the same answer again before anything is said of it."""


class Observer(Protocol):
    """Told of each call, so that another process can name the input if this one dies."""

    def examining(self, conditions: dict[str, Any]) -> None: ...
    def starting(self, instance: Instance, k: Q) -> None: ...
    def finished(self) -> None: ...


@dataclass
class Examiner:
    """Use it as a context manager, which starts the clock that cuts off hangs."""

    rule: Rule
    domain: Domain
    tolerances: Tolerances = field(default_factory=Tolerances)
    timeout: float = DEFAULT_TIMEOUT
    roundoff: Q = ZERO
    """Of the floats that the rule is known to use; even its whole answers may then be rounded."""
    observer: Observer | None = None
    deadline: float = math.inf
    """The `time.time()` after which a call raises OutOfTime."""
    known: Memory = field(default_factory=Memory, repr=False)
    tracer: Tracer | None = field(default=None, repr=False)
    skipped: int = field(default=0, init=False)
    """How many cases have failed a precondition."""
    unsuited: int = field(default=0, init=False)
    """How many cases needed exact shares, where those were sampled."""
    watchdog: Watchdog = field(init=False, repr=False)

    def __enter__(self) -> Self:
        if self.observer:
            self.observer.examining(self.conditions())
        self.watchdog = Watchdog(self.timeout).__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self.watchdog.__exit__()
        del self.watchdog

    def conditions(self) -> dict[str, Any]:
        """What it takes to call the rule in the same way again."""
        conditions: dict[str, Any] = {}
        if self.domain.budget != "exact":
            conditions["budget"] = self.domain.budget
        if isinstance(self.rule, Selector):
            conditions["selects"] = self.rule.essentials()
        elif self.domain.whole_budgets:
            conditions["whole_budgets"] = True
        return conditions

    @contextmanager
    def traced_by(self, tracer: Tracer | None) -> Iterator[None]:
        usual, self.tracer = self.tracer, tracer
        try:
            yield
        finally:
            self.tracer = usual

    def guarded(self, problem: Problem, function: Callable[..., T], *arguments: Any) -> T:
        """Call something that runs the rule on `problem`, and turn any failure into a RuleFault."""
        self._starting(problem)
        try:
            if self.tracer is not None and self.tracer.is_needed():
                return self.tracer.call(lambda: self.watchdog.call(function, *arguments))
            return self.watchdog.call(function, *arguments)
        except BaseException as error:
            if isinstance(error, OutOfTime) or is_interruption(error):
                raise
            raise fault_from(error, problem, self.watchdog.timeout) from None
        finally:
            if self.observer:
                self.observer.finished()

    def _starting(self, problem: Problem) -> None:
        if time.time() > self.deadline:
            raise OutOfTime
        if self.observer:
            self.observer.starting(problem.instance, problem.k)

    def run(self, problem: Problem) -> Run:
        """Call the rule. Raises RuleFault, of the kind SKIPPED if a precondition is not met."""
        run = self._answer(problem)
        run.budget_is_limit, run.origins = self.domain.budget == "at_most", problem.origins
        return run

    def _answer(self, problem: Problem) -> Run:
        return self.guarded(problem, self._shares, problem)

    def _shares(self, problem: Problem) -> Run:
        instance, k, _ = problem
        domain = self.domain
        assume(domain.budgets.holds(k) and (domain.where is None or domain.where(instance, k)))
        shares, roundoff = read_answer(self.rule(instance, k), instance)
        return Run(instance, k, shares, False, None, roundoff)

    def recall(self, problem: Problem) -> Run:
        """As `run`, but a problem that was put before is not put again."""
        instance, k, origins = problem
        shelf, key = self.known.place(instance, k)
        if (run := shelf.get(key)) is None:
            try:
                run = shelf[key] = self.run(problem)
            except RuleFault as fault:
                if fault.is_local:
                    shelf[key] = copy(fault)  # Without the frames that its traceback holds.
                raise
            return run
        if isinstance(run, RuleFault):
            raise copy(run)
        return run.after(origins)

    def repeat(self, run: Run) -> None:
        """Run the same problem again, and raise a RuleFault if the answer differs."""
        problem = Problem(run.instance, run.k)
        again = self.run(problem)
        if again.shares == run.shares:
            return
        roundoff = max(self.roundoff, run.roundoff, again.roundoff)
        tolerance = stated_tolerance(self.tolerances.common, roundoff)
        for bucket, first, second in zip(
            run.instance.buckets, run.shares, again.shares, strict=True
        ):
            same = equal(first, second, who=bucket)
            if same.clash()[0] > allowance(same, (0,), (run,), tolerance, roundoff):
                values = wording.distinguished(first, second)
                raise RuleFault(
                    problem,
                    UNREPEATABLE,
                    f"The rule is not repeatable: on the same input, {wording.subject(bucket)} "
                    f"got {values[0]} and then {values[1]}. A rule keeps no state, and returns "
                    "each person's chance, not a random draw. For a lottery, see axioms.selects.",
                )

    def insist(self, trial: Trial) -> None:
        """Raise a RuleFault unless the rule stands by the trial's answers."""
        for run in trial.runs * REPEATS:
            self.repeat(run)

    def confirm(self, axiom: Axiom, case: Case) -> Trial | None:
        """The trial that an accusation may rest on. None if it was sampled and failed its test."""
        trial = self.examine(axiom, case)
        if trial is None or not trial.clashes:
            raise RuleFault(
                Problem(case.instance, case.k),
                UNREPEATABLE,
                f"The rule is not repeatable: it broke {axiom.name} on this input once, "
                "and not when it was run again.",
            )
        self.insist(trial)
        return trial

    def learns_from(self, fault: RuleFault) -> bool:
        """Whether the fault only showed luck that will be allowed for from now on."""
        return False

    def remark(self) -> str | None:
        """What every verdict on this rule must say."""
        return None

    def examine(
        self, axiom: Axiom, case: Case, run: Callable[[Problem], Run] | None = None
    ) -> Trial | None:
        """Judge a case whose first problem is in the domain. None if the second is not, or if a
        precondition is not met.

        `run` may stand in for `self.run`, to reuse answers.
        """
        try:
            runs = self._runs(axiom, case, run or self.run)
            return runs and self._judge_or_blame(axiom, case, runs)
        except (RuleFault, UnmetAssumptionError) as error:
            if isinstance(error, RuleFault) and error.kind != SKIPPED:
                raise
            self.skipped += 1
            return None

    def _runs(
        self, axiom: Axiom, case: Case, run: Callable[[Problem], Run]
    ) -> tuple[Run] | tuple[Run, Run] | None:
        instance, k, _ = case
        before = run(problem_of((instance, k, None)))
        if not axiom.compares:
            return (before,)
        if (second := self._second_problem(axiom, before, case)) is None:
            return None
        changed, k, _ = second
        domain = self.domain
        if domain.allows_budget(changed, k) and (
            changed is before.instance or domain.allows(changed)
        ):
            return before, run(second)
        return None

    def _second_problem(self, axiom: Axiom, before: Run, case: Case) -> Problem | None:
        return axiom.change.apply(before, case.step)

    def _judge_or_blame(self, axiom: Axiom, case: Case, runs: tuple[Run, ...]) -> Trial:
        try:
            return judge(axiom, case, runs, self.tolerances.of(axiom), self.roundoff)
        except UnmetAssumptionError:
            raise
        except Exception as error:
            if axiom.builtin and not isinstance(error, InputError):
                raise
            subject = f"The axiom {axiom.name}"
            raise axiom_errors.failure(subject, error, case.instance, case.k) from error
