"""A report from a supervised task, also when the rule takes its process down."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from axioms.judging.examiner import Observer
from axioms.judging.faults import HANG, RuleFault
from axioms.results.counterexample import Counterexample
from axioms.results.naming import RuleName
from axioms.results.report import Report, Result
from axioms.running.findings import as_seen
from axioms.running.options import Options
from axioms.shrinking.faults import SECONDS_TO_SHRINK, shrink_fault
from fairaxioms.user_code.supervisor import Supervisor
from fairaxioms.user_code.watch import Limits, LostChildError

_BRIEF = 0.3


class Subject(Protocol):
    """A rule and its options as words, which become code only in the child."""

    def code(self) -> Sequence[str]: ...
    def name(self) -> RuleName: ...
    def options(self) -> Options: ...


def supervised_report(
    supervisor: Supervisor,
    task: Callable[..., Report],
    subject: Subject,
    *arguments: Any,
    limits: Limits,
    update: Callable[[int, int], None],
    shrink: bool,
) -> Report:
    """Run `task(observer, progress, subject, *arguments)` in a child.

    The task calls `progress(done, total, report)` with what it knows so far.
    """
    name = subject.name()
    known = Report((Result(name, "feasibility", "unknown", reason="Interrupted."),), 0, {}, True)

    def on_progress(done: int, total: int, report: Report) -> None:
        nonlocal known
        known = report
        update(done, total)

    try:
        try:
            report = supervisor.run(
                task,
                subject,
                *arguments,
                code=subject.code(),
                limits=limits._replace(between_calls=limits.load),
                on_progress=on_progress,
            )
        except RuleFault as fault:
            before = known
            report = known = _with_error(before, fault)
            if shrink:
                report = _with_error(before, _shrink(subject, fault, limits))
    except KeyboardInterrupt:
        report = replace(known, interrupted=True)
    results = (
        one if one.name.builtin else replace(one, name=name._replace(decorated=one.name.decorated))
        for one in report
    )
    return replace(report, results=tuple(results))


def fatal_error(name: RuleName, fault: RuleFault) -> Result:
    """The result for a rule that took its process down."""
    return _failed(Result(name, "feasibility", "unknown"), fault)


def _failed(result: Result, fault: RuleFault) -> Result:
    return replace(
        result,
        status="error",
        reason=fault.reason,
        traceback=fault.trace,
        counterexample=Counterexample((as_seen(fault.problem),), conditions=fault.conditions),
        picks="selects" in fault.conditions,
    )


def _with_error(known: Report, fault: RuleFault) -> Report:
    results = list(known.results)
    unsettled = [i for i, result in enumerate(results) if result.status == "unknown"] or [-1]
    first = results[unsettled[0]]
    for index in unsettled:
        results[index] = replace(results[index], reason=first.stopped_by_this())
    results[unsettled[0]] = _failed(first, fault)
    return replace(known, results=tuple(results), interrupted=False)


def _shrink(subject: Subject, fault: RuleFault, limits: Limits) -> RuleFault:
    """A child shrinks the fault until a smaller input kills it; the next goes on from that one."""

    def fatal(task: Callable[..., None], start: RuleFault, seconds: float) -> RuleFault | None:
        within = limits._replace(call=seconds, grace=0, task=SECONDS_TO_SHRINK + seconds)
        try:
            supervisor.run(task, subject, start, code=subject.code(), limits=within)
        except RuleFault as again:
            return again if again.kind == fault.kind else None
        except LostChildError:
            pass
        return None

    smallest, deadline = fault, time.monotonic() + SECONDS_TO_SHRINK
    with Supervisor(quiet=True) as supervisor:
        while time.monotonic() < deadline:
            smaller = fatal(_try_smaller, smallest, min(limits.call, _BRIEF))
            if smaller is None:
                break
            smallest = smaller
        if fault.kind == HANG and smallest is not fault:
            return fatal(_try_again, smallest, limits.call) or fault
    return smallest


def _try_smaller(log: Observer, progress: object, subject: Subject, fault: RuleFault) -> None:
    shrink_fault(replace(subject.options().examiner(), timeout=math.inf, observer=log), fault)


def _try_again(log: Observer, progress: object, subject: Subject, fault: RuleFault) -> None:
    with replace(subject.options().examiner(), timeout=math.inf, observer=log) as examiner:
        examiner.run(fault.problem)
