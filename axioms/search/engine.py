"""One check, from its options to its report."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from allocators import InputError, Instance, Q
from allocators.allocation import budget
from axioms.catalogue.definition import Axiom
from axioms.core.domain import Domain
from axioms.core.runs import Case, Problem
from axioms.core.wording import count, number, people
from axioms.generation.hints import harvest
from axioms.judging.examiner import Observer
from axioms.judging.faults import HANG, RuleFault
from axioms.judging.roundoff import find_roundoff
from axioms.results import storage
from axioms.results.report import Report, Result
from axioms.running import findings
from axioms.running.options import Options
from axioms.search import audit, plan, survey
from axioms.search.batch import Outcome, Stage, Tally
from axioms.search.workers import Workshop, outcomes


class Search:
    """`run` does the work. `report` may be called at any time, for what is known so far."""

    def __init__(
        self,
        options: Options,
        instance: Instance | None = None,
        k: Any = None,
        observer: Observer | None = None,
    ) -> None:
        if instance is not None and not isinstance(instance, Instance):
            raise InputError(f"instance must be an Instance, not a {type(instance).__name__}.")
        if instance is None and k is not None:
            raise InputError("k is the budget for one population, so it needs an instance.")
        self.options, self.instance = options, instance
        self.k = None if instance is None or k is None else budget(instance, k)
        self.examiner = options.examiner(instance)
        self.examiner.observer = observer
        if instance is not None:
            self.examiner.domain = audit.audit_domain(options.domain, instance)
            if self.k is not None and not self.examiner.domain.allows_budget(instance, self.k):
                raise InputError(f"The domain has only whole budgets, and k is {k}.")
        self._saved = storage.saved_cases(options.saved, options.axioms) if options.saved else {}
        self._tallies = {axiom.name: Tally() for axiom in options.axioms}
        self._results: dict[str, Result] = {}
        self._limit = ""

    def run(
        self, progress: Callable[[int, int], None] | None = None, last: Stage | None = None
    ) -> Report:
        """`last` is one more stage, run in this process for the axioms that are still open."""
        try:
            with self.examiner, closing(self._steps(last)) as steps:  # type: ignore[type-var]
                for done, total in steps:
                    if progress:
                        progress(done, total)
        except KeyboardInterrupt:
            return self.report(interrupted=True)
        return self.report()

    def report(self, *, interrupted: bool = False) -> Report:
        results = (
            self._results.get(axiom.name) or self._unsettled(axiom, interrupted)
            for axiom in self.options.axioms
        )
        return Report(tuple(results), self.options.seed, self.options.expected, interrupted)

    def _open(self) -> list[str]:
        return [name for name in self._tallies if name not in self._results]

    def _steps(self, last: Stage | None) -> Iterator[tuple[int, int]]:
        try:
            workshop, stages = self._prepare()
        except RuleFault as fault:
            self._fail(self.options.axioms[0], fault)
            return
        with closing(outcomes(workshop, stages, self._open, self.options.jobs)) as arriving:
            for done, (stage, outcome) in enumerate(zip(stages, arriving, strict=False), start=1):
                if outcome.fault is not None and outcome.blamed in self._results:
                    # A worker tripped over an axiom that is settled by now; one job would not have.
                    outcome = workshop.perform(stage, self._open())
                self._absorb(outcome, workshop)
                yield done, len(stages)
                if not self._open():
                    return
        if last is not None:
            self._absorb(workshop.perform(last, self._open()), workshop)

    def _prepare(self) -> tuple[Workshop, list[Stage]]:
        examiner, options, instance = self.examiner, self.options, self.instance
        hints = harvest(options.rule)  # Before any call, which could fill the rule's caches.
        if instance is None:
            problems = survey.small_problems(examiner.domain)
            examiner.roundoff = find_roundoff(examiner, problems)
            stages = self._plan(problems[-1].instance)
        else:
            budgets = [instance.size // 3, instance.size // 2] if self.k is None else [self.k]
            problems = [Problem(instance, Q(k)) for k in budgets]
            examiner.roundoff = find_roundoff(examiner, problems)
            stages = audit.stages(instance, self.k, options.effort)
        return Workshop(replace(examiner), hints, options.axioms, options.seed), stages

    def _plan(self, sample: Instance) -> list[Stage]:
        domain, effort = self.examiner.domain, self.options.effort
        stages = plan.stages(domain, effort)
        unbounded = domain.max_people is None and domain.sizes.most is None
        if unbounded and (caps := survey.affordable_people(self.examiner, sample)):
            usually, at_most = (max(cap, 10 * domain.fewest) for cap in caps)
            self.examiner.domain = Domain(max_people=at_most).over(domain)
            self._limit = f", up to {people(at_most)} since the rule works person by person"
            stages = [stage._replace(max_people=usually) for stage in stages]
            stages += plan.short_search(at_most, effort.sampled // 100)
        return [plan.saved_stage(self._saved), *stages] if self._saved else stages

    def _absorb(self, outcome: Outcome, workshop: Workshop) -> None:
        for axiom in self.options.axioms:
            if axiom.name in self._results:
                continue
            tally = self._tallies[axiom.name]
            tally.add(outcome.tallies[axiom.name])
            if tally.proved:
                fields = {"cases": tally.cases, "scope": self._proved_scope()}
                self._results[axiom.name] = findings.verdict(
                    self.examiner, axiom, "proved", **fields
                )
            elif tally.witness is not None:
                try:
                    self._record_violation(axiom, tally.witness, tally, workshop)
                except RuleFault as fault:
                    self._results.pop(axiom.name, None)
                    self._fail(axiom, fault)
        if outcome.fault is not None and (names := self._open()):
            blamed = outcome.blamed if outcome.blamed in names else names[0]
            self._fail(next(a for a in self.options.axioms if a.name == blamed), outcome.fault)

    def _record_violation(self, axiom: Axiom, case: Case, tally: Tally, workshop: Workshop) -> None:
        def record(case: Case, scope: str, **fields: Any) -> None:
            self._results[axiom.name] = findings.violation(
                self.examiner, axiom, case, cases=tally.cases, scope=scope, **fields
            )

        # It is recorded before shrinking too, so that Ctrl-C does not lose it.
        record(case, tally.scope or "not shrunk")
        if self.instance is not None:
            case = findings.shrink(self.examiner, axiom, case, people=False, budget=self.k is None)
            record(case, self._audit_scope())
            small = findings.shrink(self.examiner, axiom, case)
            if small.instance.size < case.instance.size:
                shrunk = findings.violation(self.examiner, axiom, small).counterexample
                record(case, self._audit_scope(), shrunk=shrunk)
        elif tally.scope is None:
            case = findings.shrink(self.examiner, axiom, case)
            record(case, findings.SHRUNK)
            if (smaller := _search_below(workshop, axiom, case.instance.size)) is not None:
                record(findings.shrink(self.examiner, axiom, smaller), findings.SHRUNK)
        if self.options.saved is not None:
            storage.add_to(self.options.saved, self._results[axiom.name], self.options.seed)

    def _fail(self, axiom: Axiom, fault: RuleFault) -> None:
        # A rule that is too slow for the user's population need not hang on any part of it.
        worth_shrinking = self.instance is None or fault.kind != HANG
        cases = self._tallies[axiom.name].cases
        error = findings.error(self.examiner, axiom, fault, shrunk=worth_shrinking, cases=cases)
        self._results[axiom.name] = error
        for other in self.options.axioms:
            stopped = findings.not_checked(
                self.examiner, other, error, self._tallies[other.name].cases
            )
            self._results.setdefault(other.name, stopped)

    def _audit_scope(self) -> str:
        return "this population" + ("" if self.k is None else f" at k = {number(self.k)}")

    def _proved_scope(self) -> str:
        whole = "whole " if self.examiner.domain.whole_budgets else ""
        return f"this population at every {whole}budget, if the rule is a pure function"

    def _unsettled(self, axiom: Axiom, interrupted: bool) -> Result:
        tally, examiner = self._tallies[axiom.name], self.examiner
        if interrupted or not tally.cases:
            reason = (
                f"Interrupted after {count(tally.cases, 'case')}, with none found so far."
                if interrupted
                else findings.why_no_case(axiom, examiner.domain)
            )
            return findings.verdict(examiner, axiom, "unknown", cases=tally.cases, reason=reason)
        if self.instance is not None:
            scope = self._audit_scope()
        else:
            swept = f"; every budget on {count(tally.swept, 'instance')}" if tally.swept else ""
            scope = (
                f"enumerated, random and guided cases in {self.options.domain}{self._limit}, "
                f"at {self.options.effort.name} effort{swept}"
            )
        fields = {"cases": tally.cases, "scope": scope, "gap": tally.gap}
        if tally.tolerance:
            fields["tolerance"] = tally.tolerance
        if tally.unswept and not tally.swept:
            fields["reason"] = f"Budgets were sampled, not swept. {tally.unswept}"
        return findings.verdict(examiner, axiom, "not_found", **fields)


def _search_below(workshop: Workshop, axiom: Axiom, size: Q) -> Case | None:
    """Look for the fault among fewer people. Shrinking alone cannot keep a coincidence alive."""
    for most in (8, 30, 500, 20_000):
        if workshop.examiner.domain.fewest <= most < size / 2:
            for stage in plan.short_search(most, 400):
                outcome = workshop.perform(stage, [axiom.name])
                if (witness := outcome.tallies[axiom.name].witness) or outcome.fault:
                    return witness
    return None
