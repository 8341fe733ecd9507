"""One measurement of a rule, from its options to its results."""

import numbers
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any, TypedDict

from allocators import InputError, Instance, Q
from allocators.allocation import budget
from allocators.numbers import ZERO
from axioms.catalogue.definition import Axiom
from axioms.core.domain import Domain
from axioms.core.runs import Problem, Run
from axioms.core.wording import number, people
from axioms.generation.hints import harvest
from axioms.judging.examiner import Observer
from axioms.judging.faults import HANG, RuleFault
from axioms.judging.roundoff import find_roundoff
from axioms.measuring.counting import Answers, Count, Walk, widest_clash
from axioms.measuring.losses import note_losses, toll
from axioms.measuring.measurements import Deepest, Measurement, Method
from axioms.measuring.report import Measurements
from axioms.measuring.steps import Itinerary, Steps
from axioms.measuring.widest import Hunt
from axioms.results.naming import name_rule
from axioms.running import findings
from axioms.running.options import Options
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
    """Measure on `instance`, at k or at every whole budget; or else among at most `most` people."""

    def __init__(
        self,
        options: Options,
        instance: Instance | None = None,
        k: Any = None,
        most: int | None = None,
        observer: Observer | None = None,
    ) -> None:
        if instance is not None and not isinstance(instance, Instance):
            raise InputError(f"instance must be an Instance, not a {type(instance).__name__}.")
        if instance is None and k is not None:
            raise InputError("k is the budget for one population, so it needs an instance.")
        if instance is not None and most is not None:
            raise InputError("people limits a search of made-up populations, so give no instance.")
        self._options, self._instance = options, instance
        self._k = None if instance is None or k is None else budget(instance, k)
        self._examiner = examiner = options.examiner(instance)
        examiner.observer = observer
        if instance is None:
            self._most = _most_people(most, options.domain)
            examiner.domain = Domain(max_people=self._most).over(options.domain)
        else:
            widened = options.domain.over(Domain(groups=(1, None), degenerate=True))
            examiner.domain = audit_domain(widened, instance)
            if self._k is not None and not examiner.domain.allows_budget(instance, self._k):
                raise InputError(f"The domain has only whole budgets, and k is {k}.")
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
        return Measurements(self._name, results, seed, self._k, self._run, interrupted)

    def _measure(self) -> Measurements:
        try:
            found = self._searched() if self._instance is None else self._walked(self._instance)
            for result in found:
                self._results.append(result)
        except RuleFault as fault:
            axiom = self._options.axioms[len(self._results)]
            worth_shrinking = self._instance is None or fault.kind != HANG
            error = findings.error(self._examiner, axiom, fault, shrunk=worth_shrinking)
            return self.report().stopped_by(error)
        return self.report()

    def _tick(self, parts: int, done: int, part: float) -> None:
        if self._progress and (now := int((done + part) * _TICKS)) > self._shown:
            self._shown = now
            self._progress(now, parts * _TICKS)

    def _searched(self) -> Iterator[Measurement]:
        examiner, options = self._examiner, self._options
        hints = harvest(options.rule)
        examiner.roundoff = find_roundoff(examiner, small_problems(examiner.domain))
        hunt = Hunt(examiner, hints, options.axioms, options.seed)
        hunt.search(self._most, options.effort, partial(self._tick, 1, 0))
        scope = f"populations of at most {people(self._most)}"
        scope += f" in {options.domain}" if options.domain.restricts else ""
        for axiom in options.axioms:
            yield self._result(axiom, hunt.counts[axiom.name], "search", scope)

    def _walked(self, instance: Instance) -> Iterator[Measurement]:
        examiner, k, axioms = self._examiner, self._k, self._options.axioms
        budgets = [instance.size // 3, instance.size // 2] if k is None else [k]
        problems = [Problem(instance, Q(one)) for one in budgets]
        examiner.roundoff = find_roundoff(examiner, problems)
        answers = Answers(examiner, instance, audit_domain(self._options.domain, instance))
        first = answers.run(problems[-1])
        examiner.repeat(first)
        self._run = first
        at = "at every whole budget" if k is None else f"at k = {number(k)}"
        for done, axiom in enumerate(axioms):
            tick = partial(self._tick, len(axioms), done)
            walk, route = self._walk(answers, axiom, k, tick)
            result = self._result(axiom, walk, route.method, f"this population {at}")
            result = replace(result, reason=result.reason or route.reason)
            if axiom.compares:
                hit = zip(instance.buckets, walk.losses, strict=True)
                ever = sum((bucket.size for bucket, loss in hit if loss), ZERO)
                result = replace(result, ever_losers=ever, losses=tuple(walk.losses))
            if walk.drawdown:
                if k is not None:
                    walk, route = self._walk(answers, axiom, None, tick)
                drop, curve = self._deepest(axiom, walk, route), sorted(walk.by_budget.items())
                result = replace(result, drop=drop, by_budget=tuple(curve))
            yield result

    def _walk(
        self, answers: Answers, axiom: Axiom, k: Q | None, tick: Callable[[float], None]
    ) -> tuple[Walk, Itinerary]:
        steps = Steps(self._examiner, axiom, answers.instance, k, self._options.effort)
        route = steps.itinerary(Random(f"{self._options.seed}/{axiom.name}"))
        walk = Walk(answers, axiom)
        walk.take(steps, route.stretches, tick)
        return walk, route

    def _deepest(self, axiom: Axiom, walk: Walk, route: Itinerary) -> Deepest:
        case = walk.drawdown.deepest if walk.drawdown else None
        trial = case and self._examiner.examine(axiom, case)
        if not (trial and trial.clashes):
            return Deepest(ZERO, route.method != "sample", None)
        witness = findings.violation(self._examiner, axiom, trial.case, scope="this population")
        return Deepest(widest_clash(trial), route.method != "sample", witness)

    def _result(self, axiom: Axiom, count: Count, method: Method, scope: str) -> Measurement:
        examiner, case = self._examiner, count.witness
        result = Measurement(
            self._name,
            axiom.name,
            method,
            scope,
            count.steps,
            count.violating,
            count.worst,
            count.tolerance,
            case and findings.violation(examiner, axiom, case, scope=scope),
            by_budget=tuple(sorted(count.by_budget.items())),
            reason=None if count.steps else findings.why_no_case(axiom, examiner.domain),
            statement=axiom.statement,
        )
        if not axiom.compares:
            return result
        if not (trial := case and examiner.examine(axiom, case)):
            return replace(result, losers=ZERO, places_lost=ZERO)
        losers, places = toll(trial)
        note_losses(losses := [ZERO] * len(trial.case.instance.buckets), trial)
        return replace(result, losers=losers, places_lost=places, losses=tuple(losses))


def _most_people(most: object, domain: Domain) -> int:
    if most is None:
        return domain.max_people or max(DEFAULT_PEOPLE, domain.fewest)
    if not isinstance(most, numbers.Integral) or not domain.fewest <= int(most) <= MOST_PEOPLE:
        raise InputError(
            f"people is a whole number from {domain.fewest} to {MOST_PEOPLE:,}, not {most!r}."
        )
    return min(int(most), domain.max_people or MOST_PEOPLE)
