"""pytest helpers: one item per axiom, and single examples as regression tests."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar, Unpack, cast

import hypothesis
import pytest
from hypothesis.errors import NoSuchExample, Unsatisfiable

from allocators import Rule
from allocators.allocation import budget
from axioms.catalogue.definition import Axiom
from axioms.core.kinds import Origins
from axioms.core.runs import Case, Problem
from axioms.generation.tables import generator_for
from axioms.judging.faults import RuleFault
from axioms.judging.picking.examiner import PickingExaminer
from axioms.results.report import Report, Result
from axioms.results.xdist import reported_elsewhere
from axioms.running.findings import needs_exact_chances
from axioms.running.options import CheckOptions, Options
from axioms.running.replaying import replay_case
from axioms.search import tables
from axioms.search.batch import Batch, Stage
from axioms.search.conclusions import mostly_crashed
from axioms.search.engine import Search
from axioms.strategies import RANDOMS

__all__ = ["AxiomCase", "check_answer", "check_example", "for_each_axiom"]

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class AxiomCase:
    """One axiom of one rule, as `for_each_axiom` hands it to a test."""

    axiom: Axiom
    _options: Options
    _instance: object
    _k: Any
    _errors: list[tuple[Result, bool]]  # Shared by the items; and can a search go on past it?

    def check(self) -> Result:
        """Search, and fail the test unless the verdict is the expected one."""
        __tracebackhide__ = True
        others = [(e, passable) for e, passable in self._errors if e.axiom != self.axiom.name]
        error, passable = others[0] if others else (None, True)
        if error and not passable:
            pytest.skip(f"The rule failed; see the error under {error.axiom}.")
        options = replace(self._options, axioms=(self.axiom,), by_default=False)
        last = Stage("hypothesis", _hypothesis) if self._instance is None else None
        search = Search(options, self._instance, self._k, last=last, error=error)
        report = search.run()
        if report.interrupted:
            raise KeyboardInterrupt(str(report))
        if self._options.by_default and search.no_whole_budget():
            pytest.skip(needs_exact_chances(self.axiom.name))
        (result,) = report
        tally = search.tallies[result.axiom]
        if self._options.by_default and search.extent.has_no_peers(
            search.examiner, self.axiom, tally
        ):
            pytest.skip(str(result.reason))
        if result.status == "error":
            passable = result is search.extent.error
            if first := reported_elsewhere(result, passable):
                self._errors.insert(0, (replace(result, axiom=first), passable))
                return self.check()
            self._errors.append((result, passable))
        elif error and mostly_crashed(tally):
            pytest.skip(f"The rule failed; see the error under {error.axiom}.")
        return _require(report)


def for_each_axiom(
    rule: Rule, *, instance: object = None, k: Any = None, **options: Unpack[CheckOptions]
) -> Callable[[F], F]:
    """Parametrize a test by `case`, one item per axiom. It takes the options of `check`.

    After the seeded search, `case.check()` runs one driven by Hypothesis, under the current
    profile and with its database. An expected violation that is not found fails the test.
    """
    chosen, errors = Options.read(rule, **options), list[tuple[Result, bool]]()
    if chosen.by_default and chosen.domain.columns:
        # A failure here is met again, and reported, by the first item.
        with chosen.examiner() as examiner, suppress(RuleFault):
            habits = tables.survey(cast(PickingExaminer, examiner))
            chosen = chosen.suited_to(random=habits.random, sampled=habits.only_sampled)
    cases = [AxiomCase(axiom, chosen, instance, k, errors) for axiom in chosen.axioms]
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
    chosen = Options.read(rule, axioms=[axiom], **options)
    given = [_problem(chosen, instance, k)._replace(origins=origins) for instance, k in problems]
    _require(Report((replay_case(chosen, given),)))


def check_answer(rule: Rule, problem: tuple[object, object], **options: Any) -> None:
    """Fail unless the rule gives a repeatable answer of the right shape to `(instance, k)`."""
    __tracebackhide__ = True
    chosen = Options.read(rule, axioms=["feasibility"], **options)
    _require(Report((replay_case(chosen, [_problem(chosen, *problem)], is_error=True),)))


def _problem(options: Options, given: object, k: object) -> Problem:
    instance = options.population(given)
    return Problem(instance, budget(instance, k))


def _require(report: Report) -> Result:
    __tracebackhide__ = True
    if not report.ok:
        raise AssertionError(str(report))
    return report.results[0]


def _hypothesis(batch: Batch) -> None:
    (axiom,) = batch.open
    examiner, hints, floats = batch.examiner, batch.generator.hints, batch.generator.floats
    generator = generator_for(batch.domain, hints, floats=floats, large=False)
    failures: list[Case] = []

    def draw(rng: Any) -> Case:
        instance = generator.instance(rng)
        k = generator.budget(rng, instance)
        return Case(instance, k, axiom.change.sample(rng, instance, k, generator))

    def fails(case: Case) -> bool:
        in_domain = batch.domain.allows(case.instance) and batch.domain.allows_budget(*case[:2])
        if batch.calls_left <= 0 or not in_domain or (axiom.compares and case.step is None):
            return False
        trial = examiner.examine(axiom, case)
        batch.calls_left -= trial.runs[0].calls if trial else 0
        batch.tally(axiom).cases += trial is not None and trial.applies
        failures.extend([case] if trial and trial.clashes else [])
        return bool(trial and trial.clashes)

    def fails_once(case: Case) -> bool:
        """Hypothesis must see a fault as a find, or it would run a hanging rule again and again."""
        try:
            return bool(faults) or fails(case)
        except BaseException as fault:
            faults.append(fault)
            return True

    faults: list[BaseException] = []
    # Our own shrinker knows the domain, so Hypothesis's is switched off.
    current = hypothesis.settings()
    phases = [phase for phase in current.phases if phase.name not in ("shrink", "explain")]
    name = getattr(examiner.rule, "__qualname__", "")
    with suppress(NoSuchExample, Unsatisfiable, hypothesis.errors.Flaky):
        hypothesis.find(
            RANDOMS.map(draw),
            fails_once,
            settings=hypothesis.settings(current, phases=phases, deadline=None),
            database_key=f"fairaxioms/{name}/{axiom.name}".encode(),
        )
    if faults:
        raise faults[0]
    if failures:
        batch.tally(axiom).witness = failures[0]
