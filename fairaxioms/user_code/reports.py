"""A report from a supervised task, also when the rule takes its process down."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from allocators import Q
from axioms.changes import NO_CHANGE
from axioms.core.domain import Domain, domain_for
from axioms.core.runs import Case, Problem
from axioms.judging.examiner import Examiner, Observer
from axioms.judging.faults import HANG, RuleFault
from axioms.results.counterexample import Counterexample
from axioms.results.report import Report, Result
from axioms.shrinking.shrinker import Shrinker
from fairaxioms.user_code.loading import load_rule, typed_name
from fairaxioms.user_code.parent import run_child

_GRACE = 1.5  # The child's own timer gets the first chance: it gives a better traceback.
_SECONDS_TO_SHRINK = 4.0
_SMALL = Q(6)


def supervised_report(
    task: Callable[..., Report],
    arguments: tuple[Any, ...],
    *,
    rule: str,
    timeout: float,
    update: Callable[[int, int], None],
    shrink_within: Domain | None = None,
) -> Report:
    """Run `task(observer, progress, *arguments)` in a child.

    The task calls `progress(done, total, report)` with what it knows so far, or with None.
    """
    name = typed_name(rule)
    known = Report((Result(name, "feasibility", "unknown", reason="Interrupted."),), 0, {}, True)

    def on_progress(done: int, total: int, report: Report | None = None) -> None:
        nonlocal known
        known = known if report is None else report
        update(done, total)

    try:
        report: Report = run_child(
            task, arguments, timeout=timeout, grace=_GRACE, on_progress=on_progress
        )
    except KeyboardInterrupt:
        report = replace(known, interrupted=True)
    except RuleFault as fault:
        if shrink_within is not None:
            report = _with_error(known, _shrink(rule, fault, shrink_within, timeout))
        else:
            report = _with_error(known, fault)
    results = (one if one.name.builtin else replace(one, name=name) for one in report)
    return replace(report, results=tuple(results))


def _with_error(known: Report, fault: RuleFault) -> Report:
    results = list(known.results)
    unsettled = [i for i, result in enumerate(results) if result.status == "unknown"] or [-1]
    first = results[unsettled[0]]
    for index in unsettled:
        results[index] = replace(results[index], reason=first.stopped_by_this())
    results[unsettled[0]] = replace(
        first,
        status="error",
        reason=fault.reason,
        traceback=fault.trace,
        counterexample=Counterexample((fault.problem,)),
    )
    return replace(known, results=tuple(results), interrupted=False)


def _shrink(rule: str, fault: RuleFault, domain: Domain, timeout: float) -> RuleFault:
    """A child tries smaller inputs until one kills it; the next child goes on from that one."""

    def attempt(task: Callable[..., None], problem: Problem, wait: float) -> RuleFault | None:
        try:
            run_child(task, (rule, problem, domain), timeout=wait, grace=0, on_progress=None)
        except RuleFault as again:
            return again if again.kind == fault.kind else None
        return None

    smallest, deadline = fault, time.monotonic() + _SECONDS_TO_SHRINK
    while smallest.problem.instance.size > _SMALL and time.monotonic() < deadline:
        if (smaller := attempt(_try_smaller, smallest.problem, min(timeout, 0.3))) is None:
            break
        smallest = smaller
    if fault.kind == HANG and smallest is not fault:
        return attempt(_try_once, smallest.problem, timeout) or fault
    return smallest


def _try_smaller(
    log: Observer, progress: object, rule: str, problem: Problem, domain: Domain
) -> None:
    domain = domain_for(load_rule(rule), domain)

    def survives(case: Case) -> bool:
        _try_once(log, progress, rule, Problem(case.instance, case.k), domain)
        return False

    Shrinker(Case(problem.instance, problem.k), NO_CHANGE, domain, survives).shrink()


def _try_once(log: Observer, progress: object, rule: str, problem: Problem, domain: Domain) -> None:
    with Examiner(load_rule(rule), domain, timeout=math.inf, observer=log) as examiner:
        try:
            examiner.run(problem)
        except RuleFault:
            return  # Another fault than the one being shrunk.
