"""One check, from its options to its report."""

from collections import defaultdict
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import cast

from allocators import InputError, Instance, Q
from allocators.allocation import budget
from axioms.catalogue.definition import Axiom
from axioms.core.runs import Case, Problem
from axioms.core.wording import count, number, people
from axioms.generation.hints import harvest
from axioms.judging.examiner import Observer
from axioms.judging.faults import HANG, RuleFault
from axioms.judging.picking.examiner import PickingExaminer
from axioms.judging.picking.selector import Selector
from axioms.judging.roundoff import find_roundoff
from axioms.results.report import Result
from axioms.running import findings
from axioms.running.clock import Clock
from axioms.running.options import Options
from axioms.running.session import Session
from axioms.search import audit, lotteries, plan, survey, tables
from axioms.search.batch import Outcome, Stage, Tally
from axioms.search.workers import Orders, Workshop, outcomes

_LEAST_PART_JUDGED = Q(1, 100)
_BY_HAND = 12  # The most rows that an audit is content to shrink a table to.


class _MoreLuckError(Exception):
    """The rule varies in a way that the search did not allow for, so the search starts again."""


class Search(Session):
    """`last` is one more stage, run in this process for the axioms that are still open."""

    def __init__(
        self,
        options: Options,
        instance: object = None,
        k: object = None,
        observer: Observer | None = None,
        last: Stage | None = None,
    ) -> None:
        self.instance = population = None if instance is None else options.population(instance)
        if population is None and k is not None:
            raise InputError("k is the budget for one population, so it needs an instance.")
        super().__init__(options, options.examiner(population))
        self.k = None if population is None or k is None else budget(population, k)
        self.examiner.observer = observer
        if population is not None:
            domain = self.examiner.domain = audit.audit_domain(options.domain, population)
            if self.k is not None and not domain.allows_budget(population, self.k):
                kind = "whole budgets" if domain.budgets.holds(self.k) else "other budgets"
                raise InputError(f"The domain has only {kind}, and k is {k}.")
        self._tallies: defaultdict[str, Tally] = defaultdict(Tally)
        self._last, self._limit, self._cut_short = last, "", ""
        self._clock = Clock(options.time_limit)

    def _open(self) -> list[str]:
        return [axiom.name for axiom in self.options.axioms if axiom.name not in self._results]

    def _cases(self, axiom: Axiom) -> int:
        return self._tallies[axiom.name].cases

    def _steps(self) -> Generator[tuple[int, int], None, None]:
        domain = self.examiner.domain
        while True:
            try:
                return (yield from self._search())
            except _MoreLuckError:
                self._results.clear()
                self._tallies.clear()
                self.examiner.domain, self._limit = domain, ""

    def _search(self) -> Generator[tuple[int, int], None, None]:
        try:
            self.examiner.deadline = self._clock.deadline(len(self._open()), part=1 / 4)
            workshop, stages = self._prepare()
        except RuleFault as fault:
            self._stop(self.options.axioms[0], fault)
            return

        def orders() -> Orders:
            self.examiner.deadline = self._clock.deadline(len(self._open()))
            return Orders(self._open(), self.examiner.deadline)

        with closing(outcomes(workshop, stages, orders, self.options.jobs)) as arriving:
            for done, (stage, outcome) in enumerate(zip(stages, arriving, strict=False), start=1):
                if outcome.fault is not None and outcome.blamed in self._results:
                    # A worker tripped over an axiom that is settled by now; one job would not have.
                    outcome = workshop.perform(stage, orders())
                if outcome.late:
                    self._cut_short = (
                        f", until the time limit of {self.options.time_limit:g} s ended it "
                        f"after {done - 1:,} of {count(len(stages), 'stage')}"
                    )
                self._absorb(outcome, workshop)
                yield done, len(stages)
                if outcome.late or not self._open():
                    return
        if self._last is not None:
            self._absorb(workshop.perform(lotteries.short(self._last), orders()), workshop)

    def _prepare(self) -> tuple[Workshop, list[Stage]]:
        examiner, instance = self.examiner, self.instance
        hints = harvest(
            self.options.rule, examiner.domain
        )  # Before a call fills the rule's caches.
        if isinstance(examiner, PickingExaminer):
            stages = self._plan_tables(examiner)
        elif instance is None:
            problems = survey.small_problems(examiner.domain)
            examiner.roundoff = find_roundoff(examiner, problems)
            stages = self._plan(problems[-1].instance)
        else:
            budgets = [instance.size // 3, instance.size // 2] if self.k is None else [self.k]
            examiner.roundoff = find_roundoff(examiner, [Problem(instance, Q(k)) for k in budgets])
            stages = audit.stages(instance, self.k, self.options.effort)
        if instance is None and self._saved:
            stages.insert(0, lotteries.patient(plan.saved_stage(self._saved)))
        return Workshop(replace(examiner), hints, self.options.axioms, self.options.seed), stages

    def _plan_tables(self, examiner: PickingExaminer) -> list[Stage]:
        instance, effort = self.instance, self.options.effort
        habits = tables.survey(examiner, instance, self.k)
        self.options = self.options.suited_to(random=habits.random, sampled=habits.only_sampled)
        self._saved = self._saved_cases()
        if instance is not None:
            first = [lotteries.first_of_audit(instance, self.k, effort)] * self._draws_lots()
            return first + audit.stages(instance, self.k, effort)
        domain = examiner.domain = habits.domain
        if domain.groups.least > 1 and not domain.gives("groups"):
            self._limit += ", with two or more groups"
        kind = lotteries if self._draws_lots() else tables
        return list(kind.stages(domain, effort, cast(Selector, examiner.rule)))

    def _draws_lots(self) -> bool:
        return isinstance(self.examiner, PickingExaminer) and bool(self.examiner.drawing.variation)

    def _plan(self, sample: Instance) -> list[Stage]:
        domain, effort = self.examiner.domain, self.options.effort
        stages = plan.stages(domain, effort)
        unbounded = domain.max_people is None and domain.sizes.most is None
        if unbounded and (caps := survey.affordable_people(self.examiner, sample)):
            usually, at_most = (max(cap, 10 * domain.fewest) for cap in caps)
            self.examiner.domain = domain.capped(at_most)
            self._limit = f", up to {people(at_most)} since the rule works person by person"
            stages = [stage._replace(max_people=usually) for stage in stages]
            stages += plan.short_search(at_most, effort.sampled // 100)
        return stages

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
                except findings.UnconfirmedError:
                    # Either chance made it suspect, or only a larger case stood its test.
                    tally.witness = None
                    if axiom.name in self._results:
                        self._save(axiom)
                except RuleFault as fault:
                    self._results.pop(axiom.name, None)
                    self._stop(axiom, fault)
        if outcome.fault is not None and (names := self._open()):
            blamed = outcome.blamed if outcome.blamed in names else names[0]
            self._stop(next(a for a in self.options.axioms if a.name == blamed), outcome.fault)

    def _record_violation(self, axiom: Axiom, case: Case, tally: Tally, workshop: Workshop) -> None:
        examiner = self.examiner
        self._record(axiom, case, tally.scope or "not shrunk")
        if self.instance is not None:
            case = findings.shrink(examiner, axiom, case, people=False, budget=self.k is None)
            self._record(axiom, case, self._audit_scope())
            small = findings.shrink(examiner, axiom, case)
            if examiner.domain.columns and small.instance.size > _BY_HAND:
                small = self._smaller(axiom, small, workshop) or small
            if small.instance.size < case.instance.size:
                shrunk = findings.violation(examiner, axiom, small).counterexample
                self._record(axiom, case, self._audit_scope(), shrunk=shrunk)
        elif tally.scope is None:
            case = findings.shrink(examiner, axiom, case)
            self._record(axiom, case, findings.SHRUNK)
            while smaller := self._smaller(axiom, case, workshop):
                case = smaller
                self._record(axiom, case, findings.SHRUNK)
        self._save(axiom)

    def _smaller(self, axiom: Axiom, case: Case, workshop: Workshop) -> Case | None:
        orders = Orders([axiom.name], self.examiner.deadline)
        found = _search_below(workshop, orders, case.instance.size)
        if found is None or not findings.as_feasible(self.examiner, axiom, found, case):
            return None
        return findings.shrink(self.examiner, axiom, found)

    def _stop(self, axiom: Axiom, fault: RuleFault) -> None:
        if self.examiner.learns_from(fault):
            raise _MoreLuckError
        # A rule that is too slow for the user's population need not hang on any part of it.
        self._fail(axiom, fault, shrunk=self.instance is None or fault.kind != HANG)

    def _audit_scope(self) -> str:
        return "this population" + ("" if self.k is None else f" at k = {number(self.k)}")

    def _proved_scope(self) -> str:
        whole = "whole " if self.examiner.domain.whole_budgets else ""
        return f"this population at every {whole}budget, if the rule is a pure function"

    def _why_unknown(self, axiom: Axiom, tally: Tally, interrupted: bool) -> str | None:
        if interrupted:
            return f"Interrupted after {count(tally.cases, 'case')}, with none found so far."
        if tally.skipped and tally.cases < _LEAST_PART_JUDGED * tally.skipped:
            return (
                f"Only {tally.cases:,} of {count(tally.cases + tally.skipped, 'case')} met the "
                "preconditions, and the rest were skipped. Narrow the Domain to suit the rule."
            )
        if tally.cases:
            return None
        if tally.unsuited:
            return findings.needs_exact_chances(axiom.name)
        if self._cut_short:
            return f"No case was judged within the time limit of {self.options.time_limit:g} s."
        return findings.why_no_case(axiom, self.examiner.domain)

    def _result(self, axiom: Axiom, interrupted: bool) -> Result:
        if axiom.name in self._results:
            return self._results[axiom.name]
        tally, examiner = self._tallies[axiom.name], self.examiner
        if reason := self._why_unknown(axiom, tally, interrupted):
            return findings.verdict(examiner, axiom, "unknown", cases=tally.cases, reason=reason)
        if self.instance is not None:
            scope = self._audit_scope()
        else:
            swept = f"; every budget on {count(tally.swept, 'instance')}" if tally.swept else ""
            kinds = (
                "enumerated and random tables"
                if examiner.domain.columns
                else "enumerated, random and guided cases"
            )
            scope = (
                f"{kinds} in {self.options.domain}{self._limit}, "
                f"at {self.options.effort.name} effort{swept}"
            )
        scope += self._cut_short
        if tally.unsuited:
            scope += "; only where the first chances were exact"
        if tally.skipped:
            scope += f"; {count(tally.skipped, 'more case')} skipped by a precondition"
        fields = {"cases": tally.cases, "scope": scope, "gap": tally.gap}
        fields["only_case"] = self.k is not None and not axiom.compares and not tally.missed
        fields["missed"] = tally.missed
        if tally.tolerance:
            fields["tolerance"] = tally.tolerance
        if tally.unswept and not tally.swept:
            fields["reason"] = f"Budgets were sampled, not swept. {tally.unswept}"
        return findings.verdict(examiner, axiom, "not_found", **fields)


def _search_below(workshop: Workshop, orders: Orders, size: Q) -> Case | None:
    """Look for the fault among fewer people. Shrinking alone cannot keep a coincidence alive."""
    domain = workshop.examiner.domain
    for stage in (plan if domain.columns is None else tables).below(size, domain):
        outcome = workshop.perform(lotteries.short(stage), orders)
        if (witness := outcome.tallies[orders.axioms[0]].witness) or outcome.fault:
            return witness
    return None
