"""One measurement of a rule, from its options to its results."""

import numbers
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any, TypedDict

from allocators import Allocation, InputError, Instance, Q
from allocators.allocation import budget
from allocators.numbers import ZERO
from axioms.catalogue.definition import Axiom
from axioms.core.domain import Domain
from axioms.core.runs import Problem, Run
from axioms.core.wording import number, people
from axioms.generation.hints import harvest
from axioms.judging.examiner import Observer
from axioms.judging.faults import HANG, SKIPPED, RuleFault
from axioms.judging.picking.examiner import PickingExaminer
from axioms.judging.roundoff import find_roundoff
from axioms.measuring.counting import Answers, Walk
from axioms.measuring.measurements import GapCurve, Measurement
from axioms.measuring.report import Measurements, stopped_by
from axioms.measuring.sizing import closer_look, deepest, measurement
from axioms.measuring.steps import Steps
from axioms.measuring.widest import Hunt
from axioms.results.naming import name_rule
from axioms.running import findings
from axioms.running.options import EFFORTS, Effort, Options
from axioms.search import tables
from axioms.search.audit import audit_domain
from axioms.search.survey import small_problems

DEFAULT_PEOPLE = 6
MOST_PEOPLE = 10**6
_TICKS = 100


class MeasureOptions(TypedDict, total=False):
    """Those options of a check that a measurement has too."""

    axioms: Iterable[str | Axiom] | None
    domain: Domain | None
    effort: str
    seed: int
    tolerance: Any
    timeout: float | None


class Measuring:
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
        instance = None if given is None else options.population(given)
        if instance is None and k is not None:
            raise InputError("k is the budget for one population, so it needs an instance.")
        if instance is not None and most is not None:
            raise InputError("people limits a search of made-up populations, so give no instance.")
        self._options, self._instance, self._curves = options, instance, curves
        self._k = None if instance is None or k is None else budget(instance, k)
        self._examiner = examiner = options.examiner(instance)
        examiner.observer = observer
        if instance is None:
            self._most = _most_people(most, options.domain)
            examiner.domain = options.domain.capped(self._most)
        else:
            widened = options.domain.over(Domain(groups=(1, None), degenerate=True))
            examiner.domain = audit_domain(widened, instance)
            lowest = Q(examiner.domain.budgets.least)
            if not examiner.domain.allows_budget(instance, lowest if self._k is None else self._k):
                what = "any budget for so few people" if k is None else f"k = {k}"
                raise InputError(f"{options.domain} does not allow {what}.")
        self._name = name_rule(options.rule).shown
        self._results: list[Measurement] = []
        self._run: Run | None = None
        self._progress: Callable[[int, int], None] | None = None
        self._shown = -1

    def run(self, progress: Callable[[int, int], None] | None = None) -> Measurements:
        self._progress = progress
        try:
            with self._examiner:
                return self._measure()
        except KeyboardInterrupt:
            return self.report(interrupted=True)

    @property
    def finished(self) -> int:
        """How many axioms have been measured."""
        return len(self._results)

    def report(self, *, interrupted: bool = False) -> Measurements:
        """What is known so far."""
        waiting = self._options.axioms[len(self._results) :]
        reason = "Interrupted before it was measured."
        rest = [Measurement(self._name, one.name, "none", reason=reason) for one in waiting]
        results, seed = (*self._results, *rest), self._options.seed
        picks = self._options.domain.columns is not None
        return Measurements(self._name, results, seed, self._k, self._run, interrupted, picks)

    def _measure(self) -> Measurements:
        domain = self._examiner.domain
        try:
            found = self._searched() if self._instance is None else self._walked(self._instance)
            for result in found:
                self._results.append(result)
        except RuleFault as fault:
            if self._examiner.learns_from(fault):
                self._results, self._examiner.domain = [], domain
                return self._measure()
            axiom = self._options.axioms[len(self._results)]
            worth_shrinking = self._instance is None or fault.kind != HANG
            error = findings.error(self._examiner, axiom, fault, shrunk=worth_shrinking)
            return stopped_by(self.report(), error)
        return self.report()

    def _survey(self, examiner: PickingExaminer) -> tables.Habits:
        """If the rule's lots can only be sampled, consistency stays, and says that it cannot."""
        habits = tables.survey(examiner, self._instance, self._k)
        self._options = self._options.suited_to(random=habits.random, sampled=False)
        return habits

    def _tick(self, parts: int, done: int, part: float) -> None:
        if self._progress and (now := int((done + part) * _TICKS)) > self._shown:
            self._shown = now
            self._progress(now, parts * _TICKS)

    def _searched(self) -> Iterator[Measurement]:
        examiner, most, effort = self._examiner, self._most, self._options.effort
        hints = harvest(examiner.rule, examiner.domain)
        if isinstance(examiner, PickingExaminer):
            examiner.domain = self._survey(examiner).domain
        else:
            examiner.roundoff = find_roundoff(examiner, small_problems(examiner.domain))
        options = self._options
        hunt = Hunt(examiner, hints, options.axioms, options.seed)
        hunt.search(most, effort, partial(self._tick, 1, 0))
        scope = f"populations of at most {people(most)}"
        scope += f" in {options.domain}" if options.domain.restricts else ""
        for axiom in options.axioms:
            yield measurement(examiner, axiom, hunt.counts[axiom.name], "search", scope)

    def _walked(self, instance: Instance) -> Iterator[Measurement]:
        answers = Answers(self._examiner, instance, audit_domain(self._options.domain, instance))
        k, first = self._k, self._first_run(answers)
        scope = "this population at " + ("every whole budget" if k is None else f"k = {number(k)}")
        for done, axiom in enumerate(axioms := self._options.axioms):
            tick = partial(self._tick, len(axioms), done)
            walk = self._walk(answers, first, axiom, k, self._options.effort, tick)
            result = measurement(self._examiner, axiom, walk, walk.route.method, scope)
            result = replace(result, reason=result.reason or walk.route.reason)
            if axiom.compares:
                losses = walk.losses if result.violating else [ZERO] * len(walk.losses)
                hit = zip(instance.buckets, losses, strict=True)
                ever = sum((bucket.size for bucket, loss in hit if loss), ZERO)
                result = replace(result, ever_losers=ever, losses=tuple(losses))
            if k is not None and (walk.drawdown or self._curves):
                effort = self._options.effort if walk.drawdown else EFFORTS["quick"]
                at_k, walk = walk.by_budget, self._walk(answers, first, axiom, None, effort, tick)
                walk.by_budget |= at_k
            drop = deepest(self._examiner, axiom, walk) if walk.drawdown else None
            curve = GapCurve(tuple(sorted(walk.by_budget.items())), walk.complete)
            yield replace(result, drop=drop, curve=curve)

    def _first_run(self, answers: Answers) -> Run:
        """The answer by which rules are compared, which also shows what a step costs."""
        examiner, instance = self._examiner, answers.instance
        usual = [Q(examiner.domain.budgets.clip(int(instance.size // n))) for n in (3, 2)]
        problems = [Problem(instance, k) for k in (usual if self._k is None else [self._k])]
        if isinstance(examiner, PickingExaminer):
            self._survey(examiner)
        else:
            examiner.roundoff = find_roundoff(examiner, problems)
        try:
            first = answers.run(problems[-1])
        except RuleFault as fault:
            if fault.kind != SKIPPED:
                raise
            return Run(instance, problems[-1].k, Allocation._of(instance, ()))
        examiner.repeat(first)
        self._run = closer_look(examiner, first)
        return first

    def _walk(
        self,
        answers: Answers,
        first: Run,
        axiom: Axiom,
        k: Q | None,
        effort: Effort,
        tick: Callable[[float], None],
    ) -> Walk:
        steps = Steps(self._examiner, axiom, first, k, effort)
        route = steps.itinerary(Random(f"{self._options.seed}/{axiom.name}"))
        walk = Walk(answers, axiom, route, detour=k != self._k)
        walk.take(steps, tick)
        return walk


def _most_people(most: object, domain: Domain) -> int:
    if most is None:
        return domain.max_people or max(DEFAULT_PEOPLE, domain.fewest)
    if not isinstance(most, numbers.Integral) or not domain.fewest <= int(most) <= MOST_PEOPLE:
        raise InputError(
            f"people is a whole number from {domain.fewest} to {MOST_PEOPLE:,}, not {most!r}."
        )
    return min(int(most), domain.max_people or MOST_PEOPLE)
