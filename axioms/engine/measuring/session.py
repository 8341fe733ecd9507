"""One measurement of a rule, from its options to its results."""

import numbers
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from random import Random
from typing import cast

from allocators import Allocation, InputError, Q
from allocators.numbers import ZERO
from axioms.core.axiom import Axiom
from axioms.core.domain import Domain
from axioms.core.populations import Population
from axioms.core.runs import Problem, Run
from axioms.core.wording import people
from axioms.engine import findings, plan
from axioms.engine.budget import EFFORTS, Effort
from axioms.engine.collectors import AllFailures
from axioms.engine.measuring.counting import StepCount
from axioms.engine.measuring.sizing import deepest, measurement
from axioms.engine.measuring.steps import Steps
from axioms.engine.options import Options
from axioms.engine.session import Session, Ticks
from axioms.engine.strategies.audit import usual_budgets
from axioms.results.measurement import GapCurve, Measurement
from axioms.results.measurements import Measurements, stopped_by
from axioms.results.naming import name_rule
from axioms.results.report import Result
from axioms.subjects.faults import SKIPPED, RuleFault
from axioms.subjects.subject import Observer

MOST_PEOPLE = 10**6

_TICKS = 100


class Measuring(Session[Measurements]):
    """On the `given` population, from k or every whole budget; or among at most `most` people.

    With `curves`, the other budgets get a quick look even if k is given, for a plot.
    """

    def __init__(
        self,
        options: Options,
        given: object = None,
        k: object = None,
        most: int | None = None,
        observer: Observer | None = None,
        *,
        curves: bool = False,
    ) -> None:
        if given is not None and most is not None:
            raise InputError("people limits a search of made-up populations, so give no instance.")
        super().__init__(options, given, k, observer)
        self._curves = curves
        self._name = name_rule(options.kind.rule).shown
        if self.population is None:
            self._most = _most_people(most, self.stated, options.kind.measured_people)
            self.subject = self.subject.within(self.stated.capped(self._most))
            return
        domain = self.stated.over(Domain(groups=(1, None), degenerate=True)).around(self.population)
        self.subject = self.subject.within(domain)
        lowest = Q(domain.least_budget(self.population)) if self.k is None else self.k
        if not domain.allows_budget(self.population, lowest):
            what = "any budget for so few people" if k is None else f"k = {k}"
            raise InputError(f"{self.stated} does not allow {what}.")

    def _forget(self) -> None:
        self._results: list[Measurement] = []
        self._run: Run | None = None
        self._error: Result | None = None

    @property
    def finished(self) -> int:
        """How many axioms have been measured."""
        return len(self._results)

    def report(self, *, interrupted: bool = False) -> Measurements:
        options, reason = self.options, "Interrupted before it was measured."
        waiting = options.axioms[len(self._results) :]
        rest = [Measurement(self._name, one.name, "none", reason=reason) for one in waiting]
        results, kind = (*self._results, *rest), (options.kind.format, options.kind.declared_by)
        known = Measurements(
            self._name, results, options.seed, self.k, self._run, interrupted, *kind
        )
        return stopped_by(known, self._error) if self._error else known

    def _fail(self, fault: RuleFault, *, shrunk: bool) -> None:
        axiom = self.options.axioms[len(self._results)]
        self._error = findings.error(self.subject, axiom, fault, shrunk=shrunk)

    def _steps(self) -> Ticks:
        self.survey()
        shown = -1
        parts = self._search() if self.population is None else self._count(self.population)
        for part in parts:
            if (now := int(part * _TICKS)) > shown:
                shown = now
                yield now, _TICKS * (1 if self.population is None else len(self.options.axioms))

    def _search(self) -> Iterator[float]:
        axioms, scheduler = self.options.axioms, self._scheduler()
        found = {axiom.name: AllFailures() for axiom in axioms}
        tasks = plan.for_widest_gap(self.subject, self._most, self.options.effort)
        for done, task in enumerate(tasks):
            yield done / len(tasks)
            if fault := scheduler.perform(task, found).fault:
                raise fault
        scope = self.subject.kind.say("populations of at most {}").format(people(self._most))
        scope += f" in {self.stated}" if self.stated.restricts else ""
        for axiom in axioms:
            self._results.append(
                measurement(self.subject, axiom, found[axiom.name], "search", scope)
            )

    def _count(self, population: Population) -> Iterator[float]:
        k, first, effort = self.k, self._first_run(population), self.options.effort
        kind = self.subject.kind
        scope = kind.audit_scope(population, k) + kind.say(" at every whole budget") * (k is None)
        for done, axiom in enumerate(self.options.axioms):
            count = self._step_count(first, axiom, k, effort)
            yield from (done + part for part in count.take())
            result = measurement(self.subject, axiom, count, count.selection.method, scope)
            result = replace(
                result,
                reason=result.reason or count.selection.reason,
                steps_by_person=count.steps_by_person,
                violating_by_person=count.violating_by_person if result.violating else ZERO,
            )
            if axiom.compares:
                losses = count.losses if result.violating else [ZERO] * len(count.losses)
                ever = sum(compress(population.counts, losses), ZERO)
                result = replace(result, ever_losers=ever, losses=tuple(losses))
            if k is not None and (count.drawdown or self._curves):
                at_k, depth = count.by_budget, effort if count.drawdown else EFFORTS["quick"]
                count = self._step_count(first, axiom, None, depth)
                yield from (done + part for part in count.take())
                count.by_budget |= at_k
            drop = deepest(self.subject, axiom, count) if count.drawdown else None
            curve = GapCurve(tuple(sorted(count.by_budget.items())), count.complete)
            self._results.append(replace(result, drop=drop, curve=curve))

    def _first_run(self, population: Population) -> Run:
        """The answer by which rules are compared, which also shows what a step costs."""
        k = usual_budgets(population, self.k, self.subject.domain)[-1]
        try:
            first = self.subject.recall(Problem(population, k))
        except RuleFault as fault:
            if fault.kind != SKIPPED:
                raise
            return Run(population, k, cast(Allocation, ()))
        self.subject.repeat(first)
        self._run = self.subject.measured(first)
        return first

    def _step_count(self, first: Run, axiom: Axiom, k: Q | None, effort: Effort) -> StepCount:
        steps = Steps(self.subject, axiom, first, k, effort)
        selection = steps.select(Random(f"{self.options.seed}/{axiom.name}"))
        return StepCount(steps, selection, self.options.kind.domain, asked=k == self.k)


def _most_people(most: object, domain: Domain, usual: int) -> int:
    if most is None:
        return domain.max_people or max(usual, domain.fewest)
    if not isinstance(most, numbers.Integral) or not domain.fewest <= int(most) <= MOST_PEOPLE:
        raise InputError(
            f"people is a whole number from {domain.fewest} to {MOST_PEOPLE:,}, not {most!r}."
        )
    return min(int(most), domain.max_people or MOST_PEOPLE)
