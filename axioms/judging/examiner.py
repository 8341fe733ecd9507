"""Putting one case to the plain rule, and judging the answers. Every verdict comes from here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from allocators import Instance, Q, Rule
from allocators.numbers import ZERO
from axioms.catalogue.definition import Axiom
from axioms.core import axiom_errors, wording
from axioms.core.domain import Domain
from axioms.core.obligations import Obligation, equal
from axioms.core.runs import Case, Problem, Run
from axioms.judging.answers import read_answer
from axioms.judging.faults import UNREPEATABLE, RuleFault, fault_from
from axioms.judging.tolerance import allowance, own_rounding, stated_tolerance
from axioms.judging.watchdog import Watchdog

T = TypeVar("T")

DEFAULT_TIMEOUT = 6.0
REPEATS = 3
"""How often a rule must give the same answer again before anything is said of it."""


class Breach(NamedTuple):
    """A broken obligation: the two values that clash, whose they are, and the gap between them."""

    template: str
    values: tuple[Any, Any]
    who: tuple[Any, Any]
    gap: Q
    total: bool

    def worded(self, first: str, second: str) -> str:
        who, other = map(wording.subject, self.who)
        return wording.sentence(self.template.format(first, second, who=who, other=other))

    @property
    def says(self) -> str:
        return self.worded(*wording.distinguished(*self.values))


class Trial(NamedTuple):
    """One case, run and judged."""

    case: Case
    runs: tuple[Run, ...]
    clashes: list[tuple[Obligation, Q, int, int]]  # Those beyond the tolerance.
    gap: Q  # The widest, within the tolerance or not.
    tolerance: Q
    applies: bool  # Whether the axiom demanded anything.

    def breaches(self) -> list[Breach]:
        """The clashes, widest first."""
        found = [
            Breach(
                one.says, (one.values[i], one.values[j]), (one.who[i], one.who[j]), gap, one.total
            )
            for one, gap, i, j in self.clashes
        ]
        return sorted(found, key=lambda breach: -breach.gap)


class Observer(Protocol):
    """Told of each call, so that another process can name the input if this one dies."""

    def starting(self, instance: Instance, k: Q) -> None: ...
    def finished(self) -> None: ...


@dataclass
class Examiner:
    """Use it as a context manager, which starts the clock that cuts off hangs."""

    rule: Rule
    domain: Domain
    tolerance: Q | None = None
    timeout: float = DEFAULT_TIMEOUT
    roundoff: Q = ZERO
    """Of the floats that the rule is known to use; even its whole answers may then be rounded."""
    observer: Observer | None = None
    watchdog: Watchdog = field(init=False, repr=False)

    def __enter__(self) -> Self:
        self.watchdog = Watchdog(self.timeout).__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self.watchdog.__exit__()
        del self.watchdog

    def guarded(self, problem: Problem, function: Callable[..., T], *arguments: Any) -> T:
        """Call something that runs the rule on `problem`, and turn any failure into a RuleFault."""
        if self.observer:
            self.observer.starting(problem.instance, problem.k)
        try:
            return self.watchdog.call(function, *arguments)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise fault_from(error, problem, self.watchdog.timeout) from None
        finally:
            if self.observer:
                self.observer.finished()

    def _answer(self, instance: Instance, k: Q) -> Any:
        return read_answer(self.rule(instance, k), instance)

    def run(self, problem: Problem) -> Run:
        instance, k, origins = problem
        shares, roundoff = self.guarded(problem, self._answer, instance, k)
        return Run(instance, k, shares, self.domain.budget == "at_most", origins, roundoff)

    def repeat(self, run: Run) -> None:
        """Run the same problem again, and raise a RuleFault if the answer differs."""
        problem = Problem(run.instance, run.k)
        again = self.run(problem)
        if again.shares == run.shares:
            return
        roundoff = max(self.roundoff, run.roundoff, again.roundoff)
        tolerance = stated_tolerance(self.tolerance, roundoff)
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
                    f"got {values[0]} and then {values[1]}. A rule returns each person's chance, "
                    "not a random draw, and keeps no state.",
                )

    def examine(
        self, axiom: Axiom, case: Case, run: Callable[[Problem], Run] | None = None
    ) -> Trial | None:
        """Judge a case whose first problem is in the domain. None if the second is not.

        `run` may stand in for `self.run`, to reuse answers.
        """
        run = run or self.run
        before = run(Problem(case.instance, case.k))
        runs: tuple[Run, ...] = (before,)
        if axiom.compares:
            second = axiom.change.apply(before, case.step)
            if (
                second is None
                or not self.domain.allows_budget(second.instance, second.k)
                or not (second.instance is case.instance or self.domain.allows(second.instance))
            ):
                return None
            runs = (before, run(second))

        try:
            return self._judge(axiom, case, runs)
        except Exception as error:
            subject = f"The axiom {axiom.name}"
            raise axiom_errors.failure(subject, error, case.instance, case.k) from error

    def _judge(self, axiom: Axiom, case: Case, runs: tuple[Run, ...]) -> Trial:
        roundoff = max(self.roundoff, runs[0].roundoff, runs[-1].roundoff)
        stated = tolerance = stated_tolerance(self.tolerance, roundoff)
        clashes, widest, applies = [], ZERO, False
        for obligation in axiom_errors.require_obligations(axiom.obligations(*runs)):
            if type(obligation) is not Obligation:
                raise axiom_errors.not_an_obligation(obligation)
            applies = True
            gap, i, j = obligation.clash()
            if not gap:
                continue
            widest = max(widest, gap)
            if gap > tolerance:
                own_tolerance, own = own_rounding(obligation, (i, j), self.tolerance)
                stated = max(stated, own_tolerance)
                if gap > own + allowance(obligation, (i, j), runs, tolerance, roundoff):
                    axiom_errors.require_sentence(obligation.says)
                    clashes.append((obligation, gap, i, j))
        return Trial(case, runs, clashes, widest, stated, applies)
