"""What a check, a proof and a measurement share: their input, a first look at the rule, a rule
that fails, and Ctrl-C."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from collections.abc import Generator as Stream
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import Any, Generic, TypeAlias, TypeVar

from allocators import InputError
from axioms.core.axiom import Axiom
from axioms.core.populations import Population
from axioms.core.runs import Case, Problem
from axioms.engine import findings
from axioms.engine.options import Options
from axioms.engine.scheduler import Scheduler, fewer_collections
from axioms.engine.strategies.audit import usual_budgets
from axioms.results import saving
from axioms.results.report import Report, Result
from axioms.results.tradeoffs import tradeoffs
from axioms.subjects.drawing import DrawingKind
from axioms.subjects.faults import HANG, RuleFault
from axioms.subjects.hints import harvest
from axioms.subjects.subject import Observer

R = TypeVar("R")

Progress: TypeAlias = Callable[[int, int], None]
Ticks: TypeAlias = Stream[tuple[int, int], None, None]


class Session(ABC, Generic[R]):
    """`run` does the work. `report` may be called at any time, for what is known so far."""

    def __init__(
        self,
        options: Options,
        given: object = None,
        k: object = None,
        observer: Observer | None = None,
    ) -> None:
        """`given` is the one population to look at, if any, and k its one budget."""
        self.stated = options.kind.domain
        """The domain as the caller gave it."""
        self.population = population = None if given is None else options.kind.audited(given)
        if population is not None:
            options = replace(options, kind=options.kind.around(population))
        elif k is not None:
            raise InputError("k is the budget for one population, so it needs an instance.")
        self.k = None if population is None or k is None else options.kind.budget(population, k)
        self.options, self.subject = options, options.subject(population, observer)
        self._hints = harvest(options.kind.rule)  # Before a call fills the rule's caches.
        self._forget()

    def run(self, progress: Progress | None = None) -> R:
        try:
            with self.subject, fewer_collections():
                while not self._attempt(progress):
                    self._forget()
                self._explain()
        except KeyboardInterrupt:
            return self.report(interrupted=True)
        return self.report()

    def _attempt(self, progress: Progress | None) -> bool:
        """False if the rule varies in a way that was not allowed for, so that all starts again."""
        try:
            with closing(self._steps()) as steps:
                for done, total in steps:
                    if progress:
                        progress(done, total)
        except RuleFault as fault:
            return self._end_with(fault)
        return True

    def _end_with(self, fault: RuleFault) -> bool:
        if wiser := self.subject.allowing_for(fault):
            self.subject = wiser
            return False
        # A rule that is too slow for the user's population need not hang on any part of it.
        self._fail(fault, shrunk=self.population is None or fault.kind != HANG)
        return True

    def survey(self) -> None:
        """Find the rule's traits, and the domain and default axioms that suit it."""
        if self.population is None:
            self._choose_options()
        self.population = self._study(self.population)
        subject, population = self.subject, self.population
        kind, given = subject.kind, list[Problem]()
        if population is not None:
            given = [Problem(population, k) for k in usual_budgets(population, self.k, kind.domain)]
        made_up = kind.first_problems() if isinstance(kind, DrawingKind) or not given else ()
        self.subject = subject = subject.surveyed(chain(given, made_up), given=bool(given))
        if population is None:
            self.subject = replace(subject, kind=kind.suited(subject.watched))
        self.options = replace(self.options, random=subject.draws_lots)

    def _choose_options(self) -> None:
        subject = self.subject
        kind = subject.kind.settled(replace(subject, deadline=math.inf).guarded)
        if kind is not subject.kind:
            self.subject = replace(subject, kind=kind)
            self.options = replace(self.options, kind=kind)
            if subject.observer:
                subject.observer.examining(kind)

    def _study(self, population: Population | None) -> Population | None:
        subject = self.subject
        guarded = replace(subject, deadline=math.inf).guarded
        kind, population = subject.kind.studied(
            guarded, population, self.options.axioms, subject.deadline
        )
        self.subject = replace(subject, kind=kind)
        return population

    def _explain(self) -> None:
        """Add to the finished results. It comes last, so that its calls can change no verdict."""

    def _scheduler(self, *, odd_labels: bool = False) -> Scheduler:
        options = self.options
        return Scheduler(self.subject, options.axioms, self._hints, options.seed, odd_labels)

    @abstractmethod
    def report(self, *, interrupted: bool = False) -> R: ...

    @abstractmethod
    def _forget(self) -> None:
        """Start with no results."""

    @abstractmethod
    def _steps(self) -> Ticks:
        """Do the work, and yield (steps done, steps in all) along the way. Raises RuleFault."""

    @abstractmethod
    def _fail(self, fault: RuleFault, *, shrunk: bool) -> None:
        """Report the failure that has ended the work."""


class VerdictSession(Session[Report]):
    """A session that gives one verdict for each axiom."""

    def _forget(self) -> None:
        self._results: dict[str, Result] = {}
        self._saved = self._saved_cases()

    def report(self, *, interrupted: bool = False) -> Report:
        options = self.options
        left_out = options.left_out | ({} if interrupted else self._found_not_to_apply())
        results = tuple(
            findings.remarked(self._result(axiom, interrupted), self.subject.remark())
            for axiom in options.axioms
            if axiom.name not in left_out
        )
        forced = tuple(tradeoffs(results, self.stated)) if options.kind.symbolic else ()
        broken, kept = (
            {one.axiom for one in results if one.status in statuses and not one.own_axiom}
            for statuses in (["violated"], ["not_found", "proved"])
        )
        forced += tuple(options.kind.unavoidable(broken, kept))
        fields: dict[str, Any] = {"left_out": left_out, "notes": tuple(self.subject.kind.notes())}
        return Report(
            results,
            options.seed,
            options.expected,
            interrupted,
            searched=True,
            tradeoffs=forced,
            **fields,
        )

    def _found_not_to_apply(self) -> dict[str, str]:
        """Such axioms, if the user did not name them, each with the words for it."""
        return {}

    @abstractmethod
    def _result(self, axiom: Axiom, interrupted: bool) -> Result:
        """The axiom's entry in `_results`, or else what can be said without one."""

    def _explain(self) -> None:
        for axiom in self.options.axioms:
            if result := self._results.get(axiom.name):
                self._results[axiom.name] = findings.explained(self.subject, axiom, result)

    def _cases(self, axiom: Axiom) -> int:
        return 0

    def _saved_cases(self) -> dict[str, list[Case]]:
        path, axioms = self.options.saved, self.options.axioms
        return saving.saved_cases(path, axioms, self.options.kind) if path else {}

    def _record(self, axiom: Axiom, case: Case, scope: str, **fields: Any) -> None:
        """Note a violation. Do so before shrinking too, so that Ctrl-C does not lose it."""
        fields.setdefault("cases", self._cases(axiom))
        found = findings.violation(self.subject, axiom, case, scope=scope, **fields)
        self._results[axiom.name] = found

    def _save(self, axiom: Axiom, bettered: Result | None = None) -> None:
        if (path := self.options.saved) is not None:
            saving.add_to(path, self._results[axiom.name], self.options.seed, bettered)

    def _fail(self, fault: RuleFault, *, shrunk: bool) -> None:
        """Report the rule's failure once, and leave the other open axioms unknown."""
        waiting = [axiom for axiom in self.options.axioms if axiom.name not in self._results]
        if not waiting:
            return
        axiom = next((one for one in waiting if one.name == fault.axiom), waiting[0])
        error = findings.error(self.subject, axiom, fault, shrunk=shrunk, cases=self._cases(axiom))
        for other in waiting:
            stopped = findings.not_checked(self.subject, other, error, self._cases(other))
            self._results[other.name] = error if other is axiom else stopped
