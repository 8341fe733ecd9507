"""One check, from its options to its report."""

from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import replace

from allocators import InputError, Q
from axioms.catalogue.paradoxes import consistency
from axioms.core.axiom import Axiom
from axioms.core.runs import Case, Problem
from axioms.core.wording import count
from axioms.engine import findings, plan
from axioms.engine.budget import Clock
from axioms.engine.collectors import FirstFailure
from axioms.engine.conclusions import Extent, mostly_crashed
from axioms.engine.context import Task, TaskResult
from axioms.engine.options import Options
from axioms.engine.scheduler import Scheduler
from axioms.engine.session import Ticks, VerdictSession
from axioms.engine.ties import ONLY_TIES, without_tie
from axioms.results.report import Result
from axioms.subjects.faults import OutOfTime, RuleFault
from axioms.subjects.hints import users_code
from axioms.subjects.subject import Observer, SharingKind
from axioms.subjects.tracing import Coverage
from axioms.subjects.trials import Skip

_BY_HAND = 12  # The most members that an audit is content to shrink a population to.
_HOPELESS = 300  # So many crashes, with next to no answers, end the search.


class Search(VerdictSession):
    """`last` is one more task, run in this process for the axioms that are still open."""

    leaves_the_grids = True
    """Whether a counterexample may be larger than those that enumeration tries."""

    def __init__(
        self,
        options: Options,
        given: object = None,
        k: object = None,
        observer: Observer | None = None,
        last: Task | None = None,
    ) -> None:
        super().__init__(options, given, k, observer)
        domain = self.subject.domain
        if (
            self.population
            and self.k is not None
            and not domain.allows_budget(self.population, self.k)
        ):
            which = "whole budgets" if domain.budgets.holds(self.k) else "other budgets"
            raise InputError(f"The domain has only {which}, and k is {k}.")
        self._last, self._clock = last, Clock(options.time_limit)
        if self.population is None and (codes := users_code(options.kind.rule)):
            self.subject = replace(self.subject, tracer=Coverage(codes))

    def _forget(self) -> None:
        super()._forget()
        self.found: defaultdict[str, FirstFailure] = defaultdict(FirstFailure)
        self.extent = Extent(self.population, self.k)
        self._unsettled: dict[str, Q] = {}
        """The people in each counterexample that enumeration may yet better."""
        self._tied: set[str] = set()
        """The axioms whose counterexample rests on a tie, and stands only until one does not."""

    def _open(self, task: Task | None = None) -> list[Axiom]:
        """The axioms without a verdict, and those whose counterexample the task could better."""
        level, optional = (task.enumerates, task.optional) if task else (0, False)
        return [
            axiom
            for axiom in self.options.axioms
            if 0 < level <= self._unsettled.get(axiom.name, 0)
            or not (optional or axiom.name in self._results.keys() - self._tied)
        ]

    def _cases(self, axiom: Axiom) -> int:
        return self.found[axiom.name].cases

    def _found_not_to_apply(self) -> dict[str, str]:
        options, subject = self.options, self.subject
        named = {*options.expected, *self._results, *(axiom.name for axiom in options.named)}
        return {
            axiom.name: reason
            for axiom in options.axioms
            if axiom.name not in named
            and (reason := self.extent.why_left_out(subject, axiom, self.found[axiom.name]))
        }

    def survey(self) -> None:
        super().survey()
        self.extent.population = self.population
        self.options = replace(self.options, sampled=self.subject.only_sampled)
        self._saved = self._saved_cases()

    def _tasks(self) -> list[Task]:
        effort = self.options.effort
        if self.population is not None:
            return plan.for_audit(self.subject, self.population, self.k, effort)
        return [plan.saved(self._saved)] * bool(self._saved) + plan.for_domain(self.subject, effort)

    def _steps(self) -> Ticks:
        self._until(self._clock.deadline(len(self._open()), part=1 / 4))
        self.survey()
        tasks = self._tasks()
        odd_labels = self.population is None and self.subject.domain.labels is None
        scheduler = self._scheduler(odd_labels=odd_labels)
        required = sum(not task.optional for task in tasks)
        with closing(scheduler.results(tasks, self._assign, self.options.jobs)) as results:
            for done, (task, result) in enumerate(zip(tasks, results, strict=False), start=1):
                if self._needs_redoing(task, result):
                    result = scheduler.perform(task, *self._assign(task))
                if result.late and not task.optional:
                    self.extent.cut_short = (
                        f", until the time limit of {self.options.time_limit:g} s ended it "
                        f"after {done - 1:,} of {count(required, 'stage')}"
                    )
                self._absorb(task, result, scheduler)
                finished = result.late or not any(map(self._open, tasks[done:]))
                if result.collectors:
                    yield min(done, required), required
                if finished:
                    break
        if self._last is not None and self._open() and not self.extent.cut_short:
            self._absorb(
                self._last, scheduler.perform(self._last, *self._assign(self._last)), scheduler
            )
        if self._no_whole_budget():
            self.options = replace(self.options, sampled=True)

    def _end_with(self, fault: RuleFault) -> bool:
        self._until(self._clock.deadline(len(self._open())))
        try:
            return super()._end_with(fault)
        except OutOfTime:
            # The rule's answers vary, and the time ran out before the cause was known. Cases that
            # took one draw for the only answer show nothing.
            self.found.clear()
            self.extent.cut_short = f", until the time limit of {self.options.time_limit:g} s"
            return True

    def _no_whole_budget(self) -> bool:
        """Whether a lottery's chances never let consistency be tried. That is no fault of its."""
        untried = consistency in self._open() and not self.found[consistency.name].telling
        stopped = self.extent.cut_short or self.extent.error
        kind = self.subject.kind
        gives_chances = kind.domain.integer_budgets and isinstance(kind, SharingKind)
        return (self.subject.draws_lots or gives_chances) and untried and not stopped

    def _until(self, deadline: float) -> None:
        self.subject = replace(self.subject, deadline=deadline)

    def _assign(self, task: Task) -> tuple[dict[str, FirstFailure], float]:
        deadline = self._clock.deadline(len(self._open()) + len(self._unsettled))
        made_up = self.population is None  # A tie in the user's own population is as real as any.
        return {one.name: FirstFailure(passes_ties=made_up) for one in self._open(task)}, deadline

    def _needs_redoing(self, task: Task, result: TaskResult[FirstFailure]) -> bool:
        """Whether a worker that got the task a while ago came back unlike one job would."""
        tried, wanted = set(result.collectors), {axiom.name for axiom in self._open(task)}
        if not tried > wanted:
            return tried != wanted
        tracer = self.subject.tracer
        news = isinstance(tracer, Coverage) and tracer.is_news(result.unreached)
        return news or result.fault is not None

    def _absorb(self, task: Task, result: TaskResult[FirstFailure], scheduler: Scheduler) -> None:
        self._until(self._assign(task)[1])
        if isinstance(self.subject.tracer, Coverage):
            self.subject.tracer.merge(result.unreached)
        tried = self._open(task)
        for axiom in tried:
            self.found[axiom.name].merge(result.collectors[axiom.name])
        self._report_first_crash(tried)
        for axiom in self._open(task):
            self._settle(axiom, task, scheduler)
        if result.fault is not None:
            raise result.fault

    def _report_first_crash(self, tried: list[Axiom]) -> None:
        """One axiom carries the error, if possible one that has no counterexample to lose."""
        crashes = [
            (axiom, crash)
            for axiom in tried
            if (crash := self.found[axiom.name].crash) and axiom.name not in self._results
        ]
        if crashes and self.extent.error is None:
            axiom, crash = min(crashes, key=lambda pair: self.found[pair[0].name].done)
            error = findings.error(self.subject, axiom, crash, cases=self._cases(axiom))
            self._results[axiom.name] = self.extent.error = error

    def _settle(self, axiom: Axiom, task: Task, scheduler: Scheduler) -> None:
        found = self.found[axiom.name]
        if found.proved:
            self._results[axiom.name] = self.extent.proved(self.subject, axiom, found)
        elif found.witness is not None:
            self._unsettled.pop(axiom.name, None)
            self._tied.discard(axiom.name)
            bettered = self._results.get(axiom.name)
            try:
                # If it fails its test, chance made it suspect, or only a larger case stood one.
                with suppress(findings.UnconfirmedError):
                    self._record_violation(axiom, found.witness, task, scheduler)
            except RuleFault as fault:
                self._results.pop(axiom.name, None)
                fault.axiom = axiom.name
                raise
            if axiom.name in self._results:
                self._save(axiom, bettered)
        elif found.tied is not None and axiom.name not in self._results:
            self._record_tie(axiom, found.tied, task, scheduler)
        elif found.skips[Skip.CRASH] > _HOPELESS and mostly_crashed(found):
            self._results.setdefault(axiom.name, self._result(axiom, False))

    def _record_tie(self, axiom: Axiom, case: Case, task: Task, scheduler: Scheduler) -> None:
        self._record(axiom, case, "not shrunk")
        with suppress(OutOfTime):
            if self.leaves_the_grids and (real := without_tie(self.subject, axiom, case)):
                self._record_violation(
                    axiom, real, task._replace(scope=None, enumerates=0), scheduler
                )
                self._save(axiom)
                return
        self._record(axiom, findings.shrink(self.subject, axiom, case), findings.SHRUNK)
        result = self._results[axiom.name]
        if result.counterexample and result.counterexample.tied:
            self._results[axiom.name] = replace(result, reason=ONLY_TIES)
            self._tied.add(axiom.name)
        self._save(axiom)

    def _record_violation(self, axiom: Axiom, case: Case, task: Task, scheduler: Scheduler) -> None:
        subject, scope = self.subject, task.scope
        if task.enumerates and axiom.change.grid:
            scope = f"{scope}; {axiom.change.grid}"
        if task.enumerates and self.found[axiom.name].tied:
            scope = f"{scope}; ties aside"
        if scope or not subject.draws_lots:
            self._record(axiom, case, scope or "not shrunk")
        # A lottery takes thousands of calls to confirm, so its case is shrunk first.
        try:
            self._record_shrunk(axiom, case, scope, scheduler)
        except findings.UnconfirmedError:
            if axiom.name not in self._results:
                audit = self.population and subject.kind.audit_scope(self.population, self.k)
                self._record(axiom, case, audit or "not shrunk")

    def _record_shrunk(
        self, axiom: Axiom, case: Case, scope: str | None, scheduler: Scheduler
    ) -> None:
        subject = self.subject
        if self.population is not None:
            case = findings.shrink(subject, axiom, case, people=False, budget=self.k is None)
            self._record(axiom, case, subject.kind.audit_scope(self.population, self.k))
            small = findings.shrink(subject, axiom, case)
            if len(small.population.members) > _BY_HAND:
                small = self._smaller(axiom, small, scheduler) or small
            real = subject.kind.exposure([Problem(case.population, case.k)])
            if real or small.population.size < case.population.size:
                shrunk = findings.violation(subject, axiom, small, scope="").counterexample
                self._record(
                    axiom, case, subject.kind.audit_scope(self.population, self.k), shrunk=shrunk
                )
        elif scope is None:
            smaller: Case | None = findings.shrink(subject, axiom, case)
            while smaller:
                provenance = findings.provenance(subject, axiom, case, smaller)
                self._record(axiom, smaller, findings.SHRUNK, provenance=provenance)
                self._unsettled[axiom.name] = smaller.population.size
                smaller = self._smaller(axiom, smaller, scheduler)

    def _smaller(self, axiom: Axiom, case: Case, scheduler: Scheduler) -> Case | None:
        """Look for the fault among fewer people, since shrinking cannot keep a coincidence."""
        for task in plan.below(self.subject, case.population, self.options.effort):
            collectors = {axiom.name: FirstFailure(passes_ties=True)}
            result = scheduler.perform(task, collectors, self.subject.deadline)
            if result.fault or result.late:
                break
            if (found := result.collectors[axiom.name].witness) is not None:
                fewer = found.population.size < case.population.size
                if fewer and findings.as_feasible(self.subject, axiom, found, case):
                    small, key = (
                        findings.shrink(self.subject, axiom, found),
                        self.subject.kind.sort_key,
                    )
                    return small if key(small.population) < key(case.population) else None
                break
        return None

    def _result(self, axiom: Axiom, interrupted: bool) -> Result:
        if axiom.name in self._results:
            return self._results[axiom.name]
        found = self.found[axiom.name]
        return self.extent.conclude(self.subject, self.options, axiom, found, interrupted)
