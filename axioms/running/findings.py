"""From a failing case to a result: replay it on the plain rule, shrink it, and put it in words."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from allocators import Q
from axioms.catalogue.definition import Axiom
from axioms.core.domain import Domain
from axioms.core.people import People
from axioms.core.runs import Case, Problem, Run
from axioms.judging.examiner import REPEATS, Examiner, Trial
from axioms.judging.faults import HANG, SKIPPED, UNREPEATABLE, OutOfTime, RuleFault
from axioms.judging.tolerance import stated_tolerance
from axioms.results.counterexample import Counterexample
from axioms.results.naming import module_with, name_rule
from axioms.results.report import Result
from axioms.results.verdicts import Status
from axioms.running.feasible import infeasibility, loosened_feasibility
from axioms.shrinking.faults import shrink_fault
from axioms.shrinking.shrinker import Shrinker

SHRUNK = "shrunk, but not known to be the smallest"

_MOST_TABLES, _MOST_CALLS = 1_200, 40_000  # For shrinking one counterexample of people.


def verdict(examiner: Examiner, axiom: Axiom, status: Status, **fields: Any) -> Result:
    asked = examiner.tolerances.of(axiom)
    fields.setdefault("tolerance", stated_tolerance(asked, examiner.roundoff))
    if status in ("not_found", "proved"):
        fields["caveat"] = loosened_feasibility(examiner, axiom)
    own = not axiom.builtin
    if own:
        home = getattr(axiom.obligations, "__module__", "")
        fields["axiom_module"] = module_with(axiom, axiom.name, home)
    name, fields["picks"] = name_rule(examiner.rule), examiner.domain.columns is not None
    return Result(name, axiom.name, status, statement=axiom.statement, own_axiom=own, **fields)


def not_checked(examiner: Examiner, axiom: Axiom, error: Result, cases: int = 0) -> Result:
    """The result for another axiom once the rule has failed, so that one fault is reported once."""
    return verdict(examiner, axiom, "unknown", cases=cases, reason=error.stopped_by_this())


def why_no_case(axiom: Axiom, domain: Domain) -> str:
    no_change = f"no change led to another problem in {domain}"
    if axiom.builtin:
        return f"No case applied: {no_change}."
    other_cause = f", or {no_change}" if axiom.compares else ""
    return (
        f"No case applied: the axiom yielded no obligation{other_cause}. "
        "If it looks for groups by name, check the names, or give Domain(labels=[...]) or --label."
    )


def violation(examiner: Examiner, axiom: Axiom, case: Case, **fields: Any) -> Result:
    """The result for a case that breaks an axiom. Raises RuleFault unless it does so every time."""
    with replace(examiner, deadline=math.inf) as unhurried:
        return _confirmed(unhurried, axiom, case, fields)


def _confirmed(examiner: Examiner, axiom: Axiom, case: Case, fields: dict[str, Any]) -> Result:
    trial = examiner.examine(axiom, case)
    if trial is None or not trial.clashes:
        raise RuleFault(
            Problem(case.instance, case.k),
            UNREPEATABLE,
            f"The rule is not repeatable: it broke {axiom.name} on this input once, "
            "and not when it was run again.",
        )
    for run in trial.runs * REPEATS:
        examiner.repeat(run)
    found = _counterexample(examiner, axiom, trial)
    fields |= {"counterexample": found, "gap": trial.gap, "tolerance": trial.tolerance}
    return verdict(examiner, axiom, "violated", **fields)


def shrink(
    examiner: Examiner, axiom: Axiom, case: Case, *, people: bool = True, budget: bool = True
) -> Case:
    """A smaller case that still breaks the axiom. Unless `people`, the population stays, and
    then unless `budget`, so does k. Its answers are no less feasible."""

    calls: dict[int, int] = {}  # By problem, so that what the examiner remembers changes nothing.

    def run(problem: Problem) -> Run:
        answer = examiner.recall(problem)
        if examiner.domain.columns:
            calls[hash(problem[:2])] = answer.calls
            if len(calls) > _MOST_TABLES or (
                answer.calls > 1 and sum(calls.values()) > _MOST_CALLS
            ):
                shrinker.stop()
        return answer

    def still_fails(candidate: Case) -> bool:
        try:
            trial = examiner.examine(axiom, candidate, run)
        except (RuleFault, OutOfTime) as fault:
            if isinstance(fault, OutOfTime) or fault.kind == HANG:
                shrinker.stop()
            return False
        return bool(trial and trial.clashes and infeasibility(examiner, trial) <= at_first)

    try:
        at_first = infeasibility(examiner, examiner.examine(axiom, case, examiner.recall))
    except OutOfTime:
        return case
    shrinker = Shrinker(case, axiom.change, examiner.domain, still_fails)
    return shrinker.shrink() if people else shrinker.shrink_in_place(budget=budget)


def as_feasible(examiner: Examiner, axiom: Axiom, case: Case, other: Case) -> bool:
    """Whether the rule's answers in this case are no less feasible than in the other."""
    with replace(examiner, deadline=math.inf) as unhurried:
        trials = [unhurried.examine(axiom, one, unhurried.recall) for one in (case, other)]
    return infeasibility(examiner, trials[0]) <= infeasibility(examiner, trials[1])


def error(
    examiner: Examiner, axiom: Axiom, fault: RuleFault, *, shrunk: bool = True, cases: int = 0
) -> Result:
    """The result for a rule that failed, with a small input that shows it."""
    if fault.kind == SKIPPED:
        return verdict(examiner, axiom, "unknown", cases=cases, reason=fault.reason)
    if shrunk:
        with suppress(OutOfTime):
            fault = shrink_fault(examiner, fault)
    problem = as_seen(Problem(fault.problem.instance, fault.problem.k))
    found = Counterexample((problem,), conditions=_conditions(examiner, examiner.tolerances.common))
    fields = {"reason": fault.reason, "traceback": fault.trace, "counterexample": found}
    return verdict(examiner, axiom, "error", cases=cases, **fields)


def as_seen(problem: Problem) -> Problem:
    """A rule that picks people got its k as an int, and can be given it again."""
    whole = isinstance(problem.instance, People)
    return problem._replace(k=cast(Q, int(problem.k))) if whole else problem


def _counterexample(examiner: Examiner, axiom: Axiom, trial: Trial) -> Counterexample:
    return Counterexample(
        tuple(as_seen(Problem(run.instance, run.k, run.origins)) for run in trial.runs),
        tuple(tuple(run.shares) for run in trial.runs),
        axiom.change.describe(*trial.runs) if axiom.compares else "",
        tuple(trial.breaches()),
        _conditions(examiner, examiner.tolerances.of(axiom)),
    )


def _conditions(examiner: Examiner, tolerance: Q | None) -> dict[str, Any]:
    return ({} if tolerance is None else {"tolerance": str(tolerance)}) | examiner.conditions()
