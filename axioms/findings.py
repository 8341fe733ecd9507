"""From a failing case to a result: replay it on the plain rule, shrink it, and put it in words."""

import time
from dataclasses import replace
from typing import Any

from axioms.calling.faults import HANG, UNREPEATABLE, RuleFault
from axioms.catalogue import AXIOMS
from axioms.changes import NO_CHANGE
from axioms.definition import Axiom
from axioms.domain import Domain
from axioms.examiner import Examiner, Trial
from axioms.naming import module_with, name_rule
from axioms.runs import Case, Problem
from axioms.shrinking import Shrinker
from axioms.tolerance import stated_tolerance
from axioms.verdicts import Counterexample, Result, Status

SHRUNK = "shrunk, but not known to be the smallest"

_REPEATS = 3
_SECONDS_TO_SHRINK_A_HANG = 4.0


def verdict(examiner: Examiner, axiom: Axiom, status: Status, **fields: Any) -> Result:
    fields.setdefault("tolerance", stated_tolerance(examiner.tolerance, examiner.roundoff))
    own = AXIOMS.get(axiom.name) is not axiom
    if own:
        home = getattr(axiom.obligations, "__module__", "")
        fields["axiom_module"] = module_with(axiom, axiom.name, home)
    name = name_rule(examiner.rule)
    return Result(name, axiom.name, status, statement=axiom.statement, own_axiom=own, **fields)


def not_checked(examiner: Examiner, axiom: Axiom, error: Result, cases: int = 0) -> Result:
    """The result for another axiom once the rule has failed, so that one fault is reported once."""
    return verdict(examiner, axiom, "unknown", cases=cases, reason=error.stopped_by_this())


def why_no_case(axiom: Axiom, domain: Domain) -> str:
    no_change = f"no change led to another problem in {domain}"
    if AXIOMS.get(axiom.name) is axiom:
        return f"No case applied: {no_change}."
    other_cause = f", or {no_change}" if axiom.compares else ""
    return (
        f"No case applied: the axiom yielded no obligation{other_cause}. "
        "If it looks for groups by name, check the names, or give Domain(labels=[...]) or --label."
    )


def violation(examiner: Examiner, axiom: Axiom, case: Case, **fields: Any) -> Result:
    """The result for a case that breaks an axiom. Raises RuleFault unless it does so every time."""
    trial = examiner.examine(axiom, case)
    if trial is None or not trial.clashes:
        raise RuleFault(
            Problem(case.instance, case.k),
            UNREPEATABLE,
            f"The rule is not repeatable: it broke {axiom.name} on this input once, "
            "and not when it was run again.",
        )
    for run in trial.runs * _REPEATS:
        examiner.repeat(run)
    found = _counterexample(examiner, axiom, trial)
    fields |= {"counterexample": found, "gap": trial.gap, "tolerance": trial.tolerance}
    return verdict(examiner, axiom, "violated", **fields)


def shrink(
    examiner: Examiner, axiom: Axiom, case: Case, *, people: bool = True, budget: bool = True
) -> Case:
    """A smaller case that still breaks the axiom. Unless `people`, the population stays, and
    then unless `budget`, so does k."""

    def still_fails(candidate: Case) -> bool:
        try:
            trial = examiner.examine(axiom, candidate)
        except RuleFault as fault:
            if fault.kind == HANG:
                shrinker.stop()
            return False
        return trial is not None and bool(trial.clashes)

    shrinker = Shrinker(case, axiom.change, examiner.domain, still_fails)
    return shrinker.shrink() if people else shrinker.shrink_in_place(budget=budget)


def error(
    examiner: Examiner, axiom: Axiom, fault: RuleFault, *, shrunk: bool = True, cases: int = 0
) -> Result:
    """The result for a rule that failed, with a small input that shows it."""
    if shrunk:
        fault = _shrink_fault(examiner, fault)
    problem = Problem(fault.problem.instance, fault.problem.k)
    found = Counterexample((problem,), conditions=_conditions(examiner))
    fields = {"reason": fault.reason, "traceback": fault.trace, "counterexample": found}
    return verdict(examiner, axiom, "error", cases=cases, **fields)


def _shrink_fault(examiner: Examiner, fault: RuleFault) -> RuleFault:
    def failure(prober: Examiner, case: Case) -> RuleFault | None:
        try:
            run = prober.run(Problem(case.instance, case.k))
            for _ in range(_REPEATS if fault.kind == UNREPEATABLE else 0):
                prober.repeat(run)
        except RuleFault as again:
            return again
        return None

    def still_fails(case: Case) -> bool:
        again = failure(prober, case)
        if fault.kind == HANG and time.monotonic() > deadline:
            shrinker.stop()
        if again is not None and again.kind == HANG != fault.kind:
            shrinker.stop()
        if again is None or again.kind != fault.kind:
            return False
        seen.append(again)
        return True

    # Waiting out every hang would take minutes, so candidates get a short timeout, and only the
    # last one the full wait.
    brief = min(examiner.timeout, 0.1) if fault.kind == HANG else examiner.timeout
    deadline, seen = time.monotonic() + _SECONDS_TO_SHRINK_A_HANG, [fault]
    start = Case(fault.problem.instance, fault.problem.k)
    shrinker = Shrinker(start, NO_CHANGE, examiner.domain, still_fails)
    with replace(examiner, timeout=brief) as prober:
        smallest = shrinker.shrink()
    if fault.kind != HANG or smallest is start:
        return seen[-1]
    confirmed = failure(examiner, smallest)
    return confirmed if confirmed is not None and confirmed.kind == HANG else fault


def _counterexample(examiner: Examiner, axiom: Axiom, trial: Trial) -> Counterexample:
    return Counterexample(
        tuple(Problem(run.instance, run.k, run.origins) for run in trial.runs),
        tuple(tuple(run.shares) for run in trial.runs),
        axiom.change.describe(*trial.runs) if axiom.compares else "",
        tuple(trial.breaches()),
        _conditions(examiner),
    )


def _conditions(examiner: Examiner) -> dict[str, Any]:
    conditions: dict[str, Any] = {}
    if examiner.tolerance is not None:
        conditions["tolerance"] = str(examiner.tolerance)
    if examiner.domain.budget != "exact":
        conditions["budget"] = examiner.domain.budget
    if examiner.domain.whole_budgets:
        conditions["whole_budgets"] = True
    return conditions
