"""One check, from its options to its report."""

from collections import defaultdict
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

from allocators import InputError, Q
from allocators.allocation import budget
from axioms.catalogue.definition import Axiom
from axioms.catalogue.paradoxes import consistency
from axioms.core.runs import Case
from axioms.core.wording import count
from axioms.generation.hints import harvest, users_code
from axioms.judging.examiner import Observer
from axioms.judging.faults import HANG, OutOfTime, RuleFault
from axioms.judging.picking.examiner import PickingExaminer
from axioms.judging.tracing import Tracer
from axioms.results.report import Result
from axioms.running import findings
from axioms.running.clock import Clock
from axioms.running.options import Options
from axioms.running.session import Session
from axioms.search import audit, lotteries, plan, tables
from axioms.search.batch import Stage, Tally, Yield
from axioms.search.conclusions import Extent, mostly_crashed
from axioms.search.preparation import prepare
from axioms.search.workers import Orders, Workshop, yields

_BY_HAND = 12  # The most rows that an audit is content to shrink a table to.
_HOPELESS = 300  # So many crashes, with next to no answers, end the search.


class _MoreLuckError(Exception):
    """The rule varies in a way that the search did not allow for, so the search starts again."""


class Search(Session):
    """`last` is one more stage, run in this process for the axioms that are still open.

    `error` is a crash that another search has reported. This one then only skips crashes.
    """

    def __init__(
        self,
        options: Options,
        instance: object = None,
        k: object = None,
        observer: Observer | None = None,
        last: Stage | None = None,
        error: Result | None = None,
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
        self.tallies: defaultdict[str, Tally] = defaultdict(Tally)
        self._last, self._clock = last, Clock(options.time_limit)
        self.extent = Extent(population, self.k, error=error)
        self._unsettled: dict[str, Q] = {}
        """The people in each counterexample that enumeration may yet better."""

    def _open(self, stage: Stage | None = None) -> list[str]:
        """The axioms without a verdict, and those whose counterexample the stage could better."""
        level = stage and stage.enumerates
        return [
            name
            for name in (axiom.name for axiom in self.options.axioms)
            if name not in self._results or (level and level <= self._unsettled.get(name, 0))
        ]

    def _cases(self, axiom: Axiom) -> int:
        return self.tallies[axiom.name].cases

    def _steps(self) -> Generator[tuple[int, int], None, None]:
        domain, error = self.examiner.domain, self.extent.error
        while True:
            try:
                yield from self._search()
                if self.options.by_default and self.no_whole_budget():
                    self.options = self.options.without_consistency()
                return
            except _MoreLuckError:
                self._results.clear()
                self.tallies.clear()
                self._unsettled.clear()
                self.examiner.domain, self.extent.error = domain, error
            except OutOfTime:
                # The rule's answers vary, and the time ran out before the cause was known. Cases
                # that took one draw for the only answer show nothing.
                self.tallies.clear()
                self.extent.cut_short = f", until the time limit of {self.options.time_limit:g} s"
                return

    def no_whole_budget(self) -> bool:
        """Whether a lottery's chances never let consistency be tried. That is no fault of its."""
        lottery = isinstance(self.examiner, PickingExaminer) and self.examiner.drawing.variation
        asked = consistency in self.options.axioms and consistency.name not in self._results
        untried = asked and not self.tallies[consistency.name].cases
        return bool(lottery and untried and not (self.extent.cut_short or self.extent.error))

    def _search(self) -> Generator[tuple[int, int], None, None]:
        try:
            self.examiner.deadline = self._clock.deadline(len(self._open()), part=1 / 4)
            workshop, stages = self._prepare()
        except RuleFault as fault:
            self._stop(self.options.axioms[0], fault)
            return
        last_level = max((n for n, one in enumerate(stages, start=1) if one.enumerates), default=0)
        with closing(yields(workshop, stages, self._orders, self.options.jobs)) as arriving:
            for done, (stage, found) in enumerate(zip(stages, arriving, strict=False), start=1):
                if self._needs_redoing(stage, found):
                    found = workshop.perform(stage, self._orders(stage))
                if found.late:
                    self.extent.cut_short = (
                        f", until the time limit of {self.options.time_limit:g} s ended it "
                        f"after {done - 1:,} of {count(len(stages), 'stage')}"
                    )
                self._absorb(stage, found, workshop)
                if done >= last_level:
                    self._unsettled.clear()
                yield done, len(stages)
                if found.late or not (self._open() or self._unsettled):
                    return
        if self._last is not None:
            last = lotteries.short(self._last)
            self._absorb(last, workshop.perform(last, self._orders(last)), workshop)

    def _prepare(self) -> tuple[Workshop, list[Stage]]:
        examiner, rule = self.examiner, self.options.rule
        hints = harvest(rule, examiner.domain)  # Before a call fills the rule's caches.
        if self.instance is None and examiner.tracer is None and (codes := users_code(rule)):
            examiner.tracer = Tracer(codes)
        stages, options, self.extent.limit = prepare(examiner, self.options, self.instance, self.k)
        if options is not self.options:
            self.options = options
            self._saved = self._saved_cases()
        if self.instance is None and self._saved:
            stages.insert(0, lotteries.patient(plan.saved_stage(self._saved)))
        odd_labels = self.instance is None and examiner.domain.labels is None
        return Workshop(replace(examiner), hints, options.axioms, options.seed, odd_labels), stages

    def _orders(self, stage: Stage) -> Orders:
        self.examiner.deadline = self._clock.deadline(len(self._open()) + len(self._unsettled))
        return Orders(self._open(stage), self.examiner.deadline)

    def _needs_redoing(self, stage: Stage, found: Yield) -> bool:
        """Whether a worker, with orders that are out of date, came back unlike one job would."""
        tried, wanted = set(found.tallies), set(self._open(stage))
        if not tried > wanted:
            return tried != wanted
        tracer = self.examiner.tracer
        return found.fault is not None or bool(tracer and tracer.is_news(found.unreached))

    def _absorb(self, stage: Stage, found: Yield, workshop: Workshop) -> None:
        if self.examiner.tracer is not None:
            self.examiner.tracer.merge(found.unreached)
        names = self._open(stage)
        tried = [axiom for axiom in self.options.axioms if axiom.name in names]
        for axiom in tried:
            self.tallies[axiom.name].add(found.tallies[axiom.name])
        self._report_first_crash(tried)
        for axiom in tried:
            if axiom.name in self._open(stage):
                self._settle(axiom, self.tallies[axiom.name], workshop)
        if found.fault is not None:
            self._unsettled.clear()
            if names := self._open():
                blamed = found.blamed if found.blamed in names else names[0]
                self._stop(next(a for a in self.options.axioms if a.name == blamed), found.fault)

    def _report_first_crash(self, tried: list[Axiom]) -> None:
        """One axiom carries the error, if possible one that has no counterexample to lose."""
        crashes = [
            (axiom, crash)
            for axiom in tried
            if (crash := self.tallies[axiom.name].crash) and axiom.name not in self._results
        ]
        if crashes and self.extent.error is None:
            axiom, crash = min(crashes, key=lambda pair: self.tallies[pair[0].name].settled)
            error = findings.error(self.examiner, axiom, crash, cases=self._cases(axiom))
            self._results[axiom.name] = self.extent.error = error

    def _settle(self, axiom: Axiom, tally: Tally, workshop: Workshop) -> None:
        if tally.proved:
            self._results[axiom.name] = self.extent.proved(self.examiner, axiom, tally)
        elif tally.witness is not None:
            bettered = self._results[axiom.name] if self._unsettled.pop(axiom.name, 0) else None
            try:
                self._record_violation(axiom, tally.witness, tally, workshop)
            except findings.UnconfirmedError:
                # Either chance made it suspect, or only a larger case stood its test.
                tally.witness = None
            except RuleFault as fault:
                self._results.pop(axiom.name, None)
                self._stop(axiom, fault)
                return
            if axiom.name in self._results:
                self._save(axiom, bettered)
        elif tally.crashed > _HOPELESS and mostly_crashed(tally):
            self._results.setdefault(axiom.name, self._result(axiom, False))

    def _record_violation(self, axiom: Axiom, case: Case, tally: Tally, workshop: Workshop) -> None:
        examiner = self.examiner
        self._record(axiom, case, tally.scope or "not shrunk")
        if self.instance is not None:
            case = findings.shrink(examiner, axiom, case, people=False, budget=self.k is None)
            self._record(axiom, case, self.extent.audit_scope())
            small = findings.shrink(examiner, axiom, case)
            if examiner.domain.columns and small.instance.size > _BY_HAND:
                small = self._smaller(axiom, small, workshop) or small
            if small.instance.size < case.instance.size:
                shrunk = findings.violation(examiner, axiom, small, scope="").counterexample
                self._record(axiom, case, self.extent.audit_scope(), shrunk=shrunk)
        elif tally.scope is None:
            case = findings.shrink(examiner, axiom, case)
            self._record(axiom, case, findings.SHRUNK)
            while smaller := self._smaller(axiom, case, workshop):
                case = smaller
                self._record(axiom, case, findings.SHRUNK)
            self._unsettled[axiom.name] = case.instance.size

    def _smaller(self, axiom: Axiom, case: Case, workshop: Workshop) -> Case | None:
        orders = Orders([axiom.name], self.examiner.deadline)
        found = _search_below(workshop, orders, case.instance.size)
        if found is None or not findings.as_feasible(self.examiner, axiom, found, case):
            return None
        return findings.shrink(self.examiner, axiom, found)

    def _stop(self, axiom: Axiom, fault: RuleFault) -> None:
        self.examiner.deadline = self._clock.deadline(len(self._open()))
        if self.examiner.learns_from(fault):
            raise _MoreLuckError
        self._unsettled.clear()
        # A rule that is too slow for the user's population need not hang on any part of it.
        self._fail(axiom, fault, shrunk=self.instance is None or fault.kind != HANG)

    def _result(self, axiom: Axiom, interrupted: bool) -> Result:
        if axiom.name in self._results:
            return self._results[axiom.name]
        tally = self.tallies[axiom.name]
        return self.extent.conclude(self.examiner, self.options, axiom, tally, interrupted)


def _search_below(workshop: Workshop, orders: Orders, size: Q) -> Case | None:
    """Look for the fault among fewer people. Shrinking alone cannot keep a coincidence alive."""
    domain = workshop.examiner.domain
    for stage in (plan if domain.columns is None else tables).below(size, domain):
        found = workshop.perform(lotteries.short(stage), orders)
        if (witness := found.tallies[orders.axioms[0]].witness) or found.fault:
            return witness
    return None
