"""From a failing case to a result: replay it on the plain rule, shrink it, and put it in words."""

from typing import Any

from axioms.catalogue.definition import Axiom
from axioms.core.domain import Domain
from axioms.core.runs import Case, Problem
from axioms.judging.examiner import REPEATS, Examiner, Trial
from axioms.judging.faults import HANG, UNREPEATABLE, RuleFault
from axioms.judging.tolerance import stated_tolerance
from axioms.results.counterexample import Counterexample
from axioms.results.naming import module_with, name_rule
from axioms.results.report import Result
from axioms.results.verdicts import Status
from axioms.shrinking.faults import shrink_fault
from axioms.shrinking.shrinker import Shrinker

SHRUNK = "shrunk, but not known to be the smallest"


def verdict(examiner: Examiner, axiom: Axiom, status: Status, **fields: Any) -> Result:
    fields.setdefault("tolerance", stated_tolerance(examiner.tolerance, examiner.roundoff))
    own = not axiom.builtin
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
    if axiom.builtin:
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
    for run in trial.runs * REPEATS:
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
        fault = shrink_fault(examiner, fault)
    problem = Problem(fault.problem.instance, fault.problem.k)
    found = Counterexample((problem,), conditions=_conditions(examiner))
    fields = {"reason": fault.reason, "traceback": fault.trace, "counterexample": found}
    return verdict(examiner, axiom, "error", cases=cases, **fields)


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
