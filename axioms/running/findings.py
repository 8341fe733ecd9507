"""From a failing case to a result: replay it on the plain rule, shrink it, and put it in words."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from allocators import Q
from axioms.catalogue.definition import Axiom
from axioms.catalogue.feasibility import feasibility
from axioms.catalogue.individuals import score_order
from axioms.catalogue.persons import equal_treatment, no_justified_envy, row_order
from axioms.core.domain import Domain
from axioms.core.people import People
from axioms.core.runs import Case, Problem, Run
from axioms.judging.examiner import Examiner
from axioms.judging.faults import HANG, SKIPPED, OutOfTime, RuleFault
from axioms.judging.picking.examiner import PickingExaminer
from axioms.judging.sorting import advice_on_sorts
from axioms.judging.tolerance import stated_tolerance
from axioms.judging.trials import Trial
from axioms.results.counterexample import Counterexample
from axioms.results.naming import module_with, name_rule
from axioms.results.report import Result
from axioms.results.sampling import Sampling
from axioms.results.verdicts import Status
from axioms.running.feasible import infeasibility, loosened_feasibility
from axioms.shrinking.faults import shrink_fault
from axioms.shrinking.shrinker import Shrinker

SHRUNK = "shrunk, but not known to be the smallest"

_MOST_TABLES, _LOOKS_TO_SHRINK = 1_200, 3  # For shrinking one counterexample of people.


def verdict(examiner: Examiner, axiom: Axiom, status: Status, **fields: Any) -> Result:
    asked = examiner.tolerances.of(axiom)
    fields.setdefault("tolerance", stated_tolerance(asked, examiner.roundoff))
    if status in ("not_found", "proved"):
        sampling = fields["sampling"] = Sampling.of_screening(fields.pop("missed", ()))
        caveats = loosened_feasibility(examiner, axiom), f"{sampling}." if sampling else None
        fields["caveat"] = " ".join(filter(None, caveats)) or None
    own = not axiom.builtin
    if own:
        home = getattr(axiom.obligations, "__module__", "")
        fields["axiom_module"] = module_with(axiom, axiom.name, home)
    name, fields["picks"] = name_rule(examiner.rule), examiner.domain.columns is not None
    return Result(name, axiom.name, status, statement=axiom.statement, own_axiom=own, **fields)


def not_checked(examiner: Examiner, axiom: Axiom, error: Result, cases: int = 0) -> Result:
    """The result for another axiom once the rule has failed, so that one fault is reported once."""
    return verdict(examiner, axiom, "unknown", cases=cases, reason=error.stopped_by_this())


def nobody_to_compare(axiom: Axiom, domain: Domain) -> str | None:
    """Why an axiom about people who are alike demanded nothing. None for any other axiom."""
    if domain.columns is None or axiom not in (score_order, equal_treatment, no_justified_envy):
        return None
    return (
        "Nobody was compared: no two people are alike in the way that the axiom needs. Every "
        "column counts, so delete any that the rule does not read, such as names."
    )


def why_no_case(axiom: Axiom, domain: Domain) -> str:
    if nobody := nobody_to_compare(axiom, domain):
        return nobody
    no_change = f"no change led to another problem in {domain}"
    if axiom.builtin:
        return f"No case applied: {no_change}."
    other_cause = f", or {no_change}" if axiom.compares else ""
    return (
        f"No case applied: the axiom yielded no obligation{other_cause}. "
        "If it looks for groups by name, check the names, or give Domain(labels=[...]) or --label."
    )


def needs_exact_chances(name: str) -> str:
    return f"{name} needs exact chances that add up to a whole new budget, and this rule gave none."


def remarked(result: Result, *remarks: str | None) -> Result:
    """With what must be said of the whole report."""
    said = " ".join(filter(None, (result.reason, *remarks)))
    return result if result.status == "error" or not said else replace(result, reason=said)


class UnconfirmedError(Exception):
    """A case with sampled chances did not stand its test."""


def violation(examiner: Examiner, axiom: Axiom, case: Case, **fields: Any) -> Result:
    """The result for a case that breaks an axiom. Raises RuleFault unless it does so every time,
    or UnconfirmedError if its chances were sampled."""
    with replace(examiner, deadline=math.inf) as unhurried:
        trial = unhurried.confirm(axiom, case)
    if trial is None:
        raise UnconfirmedError
    found = _counterexample(examiner, axiom, trial)
    # A stable sort follows the order of the rows, so it is no cure for depending on that.
    if examiner.domain.columns and axiom is not row_order and all(r.calls == 1 for r in trial.runs):
        found = replace(found, advice=advice_on_sorts(lambda: _passes(examiner, axiom, case)))
    fields |= {"counterexample": found, "gap": trial.gap, "tolerance": trial.tolerance}
    if sampling := Sampling.of_test(trial):
        fields |= {"sampling": sampling, "scope": f"{fields['scope']}. {sampling}"}
    return verdict(examiner, axiom, "violated", **fields)


def _passes(examiner: Examiner, axiom: Axiom, case: Case) -> bool:
    """Whether the case passes when the rule is called afresh."""
    with replace(examiner, deadline=math.inf, tracer=None) as fresh, suppress(RuleFault):
        trial = fresh.examine(axiom, case)
        return trial is not None and not trial.clashes
    return False


def shrink(
    examiner: Examiner, axiom: Axiom, case: Case, *, people: bool = True, budget: bool = True
) -> Case:
    """A smaller case that still breaks the axiom. Unless `people`, the population stays, and
    then unless `budget`, so does k. Its answers are no less feasible."""

    calls: dict[int, int] = {}  # By problem, so that what the examiner remembers changes nothing.

    def spend(run: Run) -> None:
        calls[hash((run.instance, run.k, run.calls))] = run.calls
        most = _LOOKS_TO_SHRINK * cast(PickingExaminer, examiner).drawing.most_draws
        if len(calls) > _MOST_TABLES or (run.calls > 1 and sum(calls.values()) > most):
            shrinker.stop()

    def run(problem: Problem) -> Run:
        answer = examiner.recall(problem)
        if examiner.domain.columns:
            spend(answer)
        return answer

    def still_fails(candidate: Case) -> bool:
        try:
            trial = examiner.examine(axiom, candidate, run)
        except (RuleFault, OutOfTime) as fault:
            if isinstance(fault, OutOfTime) or fault.kind == HANG:
                shrinker.stop()
            return False
        for sampled in (one for one in (trial.runs if trial else ()) if one.draws):
            spend(sampled)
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
    conditions = _conditions(examiner, examiner.tolerances.common, fault.seed)
    found = Counterexample((problem,), conditions=conditions)
    fields = {"reason": fault.reason, "traceback": fault.trace, "counterexample": found}
    return verdict(examiner, axiom, "error", cases=cases, **fields)


def as_seen(problem: Problem) -> Problem:
    """A rule that picks people got its k as an int, and can be given it again."""
    whole = isinstance(problem.instance, People)
    return problem._replace(k=cast(Q, int(problem.k))) if whole else problem


def _counterexample(examiner: Examiner, axiom: Axiom, trial: Trial) -> Counterexample:
    seeds = (pick.seed for run in trial.runs for pick in run.odd_picks if axiom is feasibility)
    return Counterexample(
        tuple(as_seen(Problem(run.instance, run.k, run.origins)) for run in trial.runs),
        tuple(tuple(run.shares) for run in trial.runs),
        axiom.change.describe(*trial.runs) if axiom.compares else "",
        tuple(trial.breaches()),
        _conditions(examiner, examiner.tolerances.of(axiom), next(seeds, None)),
    )


def _conditions(examiner: Examiner, tolerance: Q | None, seed: int | None) -> dict[str, Any]:
    given = {"tolerance": None if tolerance is None else str(tolerance), "seed": seed}
    return {name: one for name, one in given.items() if one is not None} | examiner.conditions()
