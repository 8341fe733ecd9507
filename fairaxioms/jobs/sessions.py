"""The jobs: check, measure, prove and replay. Only this module builds the engine's sessions."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from allocators import InputError, Instance
from axioms import Measurements, Report, Result
from axioms.declarations import Parties
from axioms.proving import proof
from axioms.replaying import replay_observed
from axioms.sessions import (
    AUTOMATIC,
    Measuring,
    Observer,
    Options,
    RuleFault,
    Search,
    default_timeout,
    read_options,
    renamed,
    shrink_fault,
    stopped_by,
)
from fairaxioms.jobs.loading import built_in_rule, from_home, load_object
from fairaxioms.jobs.requests import Request
from fairaxioms.jobs.watch import FatalFault

R = TypeVar("R", Report, Measurements)
_Returned = TypeVar("_Returned", covariant=True)


class Runnable(Protocol[_Returned]):
    """A session of the engine. Its `report` may be asked at any time for what is known so far."""

    def run(self, progress: Callable[[int, int], None]) -> _Returned: ...
    def report(self, *, interrupted: bool) -> _Returned: ...


@dataclass(frozen=True)
class Job(ABC, Generic[R]):
    """Something to do with a rule. It is sent to the process that runs the rule."""

    request: Request
    instance: Instance | Parties | None = None
    """The population to audit. Without one, the problems are made up."""
    k: object = None

    @abstractmethod
    def session(self, observer: Observer | None) -> Runnable[R]:
        """Load the rule and build the session. This runs in the rule's process."""

    @abstractmethod
    def with_fault(self, known: R, fault: FatalFault) -> R:
        """What was `known`, with the error of a rule that hung or ended its process."""

    @abstractmethod
    def finish(self, report: R) -> R:
        """The report as the user is to see it."""

    def unstarted(self) -> R | None:
        """The report to give if the job stops before its session has sent one."""
        return None

    @property
    def has_workers(self) -> bool:
        return False

    @property
    def shrinks_faults(self) -> bool:
        """A rule that is too slow for the user's population need not hang on any part of it."""
        return self.instance is None

    @property
    def default_timeout(self) -> float:
        return default_timeout(self.instance)

    def _options(self) -> Options:
        options = read_options(self.request.load_rule(), **self.request.keywords())
        return replace(options, everything="all_axioms" in self.request.options)

    def try_fault(self, observer: Observer, fault: RuleFault, *, smaller: bool) -> None:
        """Call the rule on the fault's input, or on `smaller` ones, with no timeout of its own."""
        with replace(self._options().subject(observer=observer), timeout=math.inf) as subject:
            if smaller:
                shrink_fault(subject, fault)
            else:
                subject.run(fault.problem)

    def _error(self, axiom: Result | None, fault: FatalFault) -> Result:
        return replace(
            axiom or Result(self.request.name(), "feasibility", "unknown"),
            status="error",
            reason=fault.reason,
            traceback=fault.trace,
            counterexample=fault.counterexample,
            format=fault.counterexample.kind.format,
        )


class _VerdictJob(Job[Report]):
    """A job whose result is one verdict for each axiom."""

    def unstarted(self) -> Report:
        result = Result(self.request.name(), "feasibility", "unknown", reason="Interrupted.")
        return Report((result,), interrupted=True)

    def with_fault(self, known: Report, fault: FatalFault) -> Report:
        results = list(known.results)
        unsettled = [i for i, result in enumerate(results) if result.status == "unknown"] or [-1]
        first = results[unsettled[0]]
        for index in unsettled:
            results[index] = replace(results[index], reason=first.stopped_by_this())
        results[unsettled[0]] = self._error(first, fault)
        return replace(known, results=tuple(results), interrupted=False)

    def finish(self, report: Report) -> Report:
        """Give a user's rule the name that was typed, which a wrapped function may not have."""
        if not self.request.names_a_function:
            return report
        name = self.request.name()
        results = (
            r if r.name.builtin else replace(r, name=name._replace(decorated=r.name.decorated))
            for r in report
        )
        return replace(report, results=tuple(results))

    def _with_claims(self, report: Report, *, required: bool) -> Report:
        """Expect of a built-in rule the violations that it claims.

        On one population or one shape a claimed violation need not show, so it is not `required`.
        """
        first = report.results[0]
        if (rule := built_in_rule(first.rule if first.name.builtin else self.request.spec)) is None:
            return report
        required = required and first.name.builtin  # A wide gap's paradoxes can be out of reach.
        claims = {
            result.axiom: rule.breaks[result.axiom]
            for result in report
            if result.axiom in rule.breaks
            and not result.own_axiom
            and (required or result.status == "violated")
        }
        return report.expecting({**report.expected, **claims})


class CheckJob(_VerdictJob):
    def session(self, observer: Observer | None) -> Runnable[Report]:
        options = self._options()
        if observer and "jobs" not in self.request.options:
            options = replace(options, jobs=AUTOMATIC)
        return Search(options, self.instance, self.k, observer)

    def finish(self, report: Report) -> Report:
        in_reach = self.instance is None and not self.request.narrowed
        return self._with_claims(super().finish(report), required=in_reach)

    @property
    def has_workers(self) -> bool:
        """A quick check of a built-in rule is over before workers could pay for themselves."""
        options = self.request.options
        return bool(options.get("jobs", 1 if options.get("effort") == "quick" else AUTOMATIC) != 1)


@dataclass(frozen=True, kw_only=True)
class ProveJob(_VerdictJob):
    shape: tuple[int, int] | None
    people: int | None

    def session(self, observer: Observer | None) -> Runnable[Report]:
        spec = self.request.options.get("family")
        family = None if spec is None else load_object(spec)
        if spec is not None and family is None:
            raise InputError(f"--family {spec} is None, not a Family.")
        return proof(self._options(), self.shape, self.people, observer, family)

    def finish(self, report: Report) -> Report:
        return self._with_claims(super().finish(report), required=False)


@dataclass(frozen=True, kw_only=True)
class ReplayJob(_VerdictJob):
    file: Path

    def session(self, observer: Observer | None) -> Runnable[Report]:
        return _Replaying(self, observer)

    @property
    def shrinks_faults(self) -> bool:
        return False


@dataclass(frozen=True)
class _Replaying:
    """A replay as a session. It knows nothing until it has ended."""

    job: ReplayJob
    observer: Observer | None

    def run(self, progress: object) -> Report:
        request = self.job.request
        rule = request.load_for_replay()
        given = request.keywords()
        return replay_observed(
            from_home(self.job.file),
            rule,
            given.get("axioms", ()),
            given.get("tolerance"),
            given.get("timeout"),
            self.observer,
            given.get("expect_violated"),
            request.refusals(),
        )

    def report(self, *, interrupted: bool) -> Report:
        return self.job.unstarted()


@dataclass(frozen=True, kw_only=True)
class MeasureJob(Job[Measurements]):
    people: int | None = None
    curves: bool = False
    only: Sequence[str] = ()
    """The names of the axioms to measure, if they are not all of the request's."""

    def session(self, observer: Observer | None) -> Runnable[Measurements]:
        options = self._options()
        if self.only:
            # `options.axioms` would hold them to the columns before the table is known.
            known = {one.name: one for one in (*options.kind.all_axioms(), *options.named)}
            chosen = tuple(axiom for name, axiom in known.items() if name in self.only)
            options = replace(options, named=chosen, everything=False)
        return Measuring(options, self.instance, self.k, self.people, observer, curves=self.curves)

    def with_fault(self, known: Measurements, fault: FatalFault) -> Measurements:
        return stopped_by(known, self._error(None, fault))

    def finish(self, report: Measurements) -> Measurements:
        return renamed(report, self.request.name()) if self.request.names_a_function else report
