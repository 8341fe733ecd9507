"""pytest helpers: one item per axiom, and single examples as regression tests."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, TypeVar, Unpack

import hypothesis
import pytest
from hypothesis.errors import NoSuchExample, Unsatisfiable

from allocators import InputError, Rule
from axioms.core.axiom import Axiom
from axioms.core.populations import Origins
from axioms.core.runs import Problem
from axioms.engine.context import Task, TaskContext
from axioms.engine.options import Options
from axioms.engine.replay import Replay
from axioms.engine.search import Search
from axioms.options import CheckOptions, read_options
from axioms.results.report import Report, Result
from axioms.strategies import RANDOMS
from axioms.subjects.drawing import DrawingKind
from axioms.subjects.faults import RuleFault

__all__ = ["AxiomCase", "check_answer", "check_example", "for_each_axiom"]

_HYPOTHESIS_WORK = 100_000

F = TypeVar("F", bound=Callable[..., Any])


class _SharedSearch:
    """One search for all the items of a rule. Whichever runs first waits for it."""

    def __init__(self, options: Options, instance: object, k: object) -> None:
        self._options, self._instance, self._k = options, instance, k
        self._done: dict[str, Report] = {}

    def axioms(self) -> tuple[Axiom, ...]:
        search = self._search(self._options)
        if search.options.by_default and isinstance(search.options.kind, DrawingKind):
            # The defaults depend on whether the rule draws lots. The search meets a failure again.
            with search.subject, suppress(RuleFault):
                search.survey()
        return search.options.axioms

    def _search(self, options: Options) -> Search:
        last = Task("hypothesis", _draw_with_hypothesis, _HYPOTHESIS_WORK)
        return Search(
            options, self._instance, self._k, last=last if self._instance is None else None
        )

    def outcome(self, axiom: Axiom) -> Report:
        if axiom.name not in self._done:
            try:
                self._run(self._options)
            except InputError:
                # A slip in one axiom of the user's own must not fail the other items.
                self._run(replace(self._options, named=(axiom.original or axiom,)))
        return self._done[axiom.name]

    def _run(self, options: Options) -> None:
        search = self._search(options)
        names = [axiom.name for axiom in search.options.axioms]
        report = search.run()
        if report.interrupted:
            raise KeyboardInterrupt(str(report))
        self._done |= dict.fromkeys([*names, *(one.axiom for one in report)], report)


@dataclass(frozen=True)
class AxiomCase:
    """One axiom of one rule, as `for_each_axiom` hands it to a test."""

    axiom: Axiom
    _shared: _SharedSearch = field(repr=False)

    def check(self) -> Result:
        """Search, and fail the test unless the verdict is the expected one."""
        __tracebackhide__ = True
        report = self._shared.outcome(self.axiom)
        if self.axiom.name in report.left_out:
            pytest.skip(report.left_out[self.axiom.name])
        result = report[self.axiom.name]
        error = next((one for one in report if one.status == "error"), None)
        if error and result.status == "unknown" and error.stopped_by_this() in str(result.reason):
            pytest.skip(f"The rule failed; see the error under {error.axiom}.")
        return _require(replace(report, results=(result,), tradeoffs=(), left_out={}))


def for_each_axiom(
    rule: Rule, *, instance: object = None, k: Any = None, **options: Unpack[CheckOptions]
) -> Callable[[F], F]:
    """Parametrize a test by `case`, one item per axiom. It takes the options of `check`.

    The items share one seeded search, and then one driven by Hypothesis, under the current
    profile and with its database. An expected violation that is not found fails the test.
    """
    shared = _SharedSearch(read_options(rule, **options), instance, k)
    cases = [AxiomCase(axiom, shared) for axiom in shared.axioms()]
    ids = [case.axiom.name for case in cases]
    return pytest.mark.parametrize("case", cases, ids=ids)


def check_example(
    rule: Rule,
    axiom: str | Axiom,
    *problems: tuple[object, object],
    origins: Origins | None = None,
    **options: Any,
) -> None:
    """Fail if the rule breaks the axiom on one or two problems: `(instance, k)` or `(rows, k)`.

    Under consistency the second k is worked out again from the rule's first answer. `origins`
    matches the second problem's buckets to the first's, where their groups were renamed.
    """
    __tracebackhide__ = True
    chosen = read_options(rule, axioms=[axiom], **options)
    given = [_problem(chosen, instance, k)._replace(origins=origins) for instance, k in problems]
    _require(Replay(chosen, given).run())


def check_answer(rule: Rule, problem: tuple[object, object], **options: Any) -> None:
    """Fail unless the rule gives a repeatable answer of the right shape to `(instance, k)`."""
    __tracebackhide__ = True
    chosen = read_options(rule, axioms=["feasibility"], **options)
    _require(Replay(chosen, [_problem(chosen, *problem)], is_error=True).run())


def _problem(options: Options, given: object, k: object) -> Problem:
    population = options.kind.read(given)
    return Problem(population, options.kind.budget(population, k))


def _require(report: Report) -> Result:
    __tracebackhide__ = True
    if not report.ok:
        raise AssertionError(str(report))
    return report.results[0]


def _draw_with_hypothesis(context: TaskContext) -> None:
    """Hypothesis draws a problem, and a seed for the changes that all the axioms make to it."""
    generator = replace(context.generator, large=False, odd_labels=False)
    context.generator, faults = generator, list[BaseException]()

    def draw(rng: Random) -> tuple[Problem, int]:
        population = generator.population(rng)
        return Problem(population, generator.budget(rng, population)), rng.getrandbits(32)

    def breaks_an_axiom(example: tuple[Problem, int]) -> bool:
        """Hypothesis must see a fault as a find, or it would run a hanging rule again and again."""
        (population, k, _), seed = example
        if (
            not (faults or example in failing)
            and context.active
            and context.domain.allows(population)
        ):
            was_open = context.open
            try:
                for rng in context.rngs.values():
                    rng.seed(seed)
                if before := context.visit(population, k):
                    context.explore(before)
            except BaseException as fault:
                faults.append(fault)
            if context.open != was_open:
                failing.append(example)
        return bool(faults) or example in failing

    # Our own shrinker knows the domain, so Hypothesis's is switched off.
    current = hypothesis.settings()
    phases = [phase for phase in current.phases if phase.name not in ("shrink", "explain")]
    settings = hypothesis.settings(current, phases=phases, deadline=None)
    failing: list[tuple[Problem, int]] = []
    rule = getattr(context.subject.rule, "__qualname__", "")
    with suppress(NoSuchExample, Unsatisfiable, hypothesis.errors.Flaky):
        while context.active and not faults:
            key = "/".join(["fairaxioms", rule, *(axiom.name for axiom in context.open)]).encode()
            failing.clear()
            hypothesis.find(RANDOMS.map(draw), breaks_an_axiom, settings=settings, database_key=key)
    if faults:
        raise faults[0]
