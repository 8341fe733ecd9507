"""From a failing case to a result: replay it on the plain rule, shrink it, and put it in words."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from allocators import Q
from axioms.catalogue.feasibility import feasibility
from axioms.causes.comparing import find_cause
from axioms.core.axiom import Axiom
from axioms.core.counterexample import MOST_ROWS, Counterexample, Matters
from axioms.core.domain import Domain
from axioms.core.kind import Kind
from axioms.core.runs import Case, Problem
from axioms.engine.errors import shrink_fault
from axioms.engine.feasible import infeasibility, loosened_feasibility
from axioms.engine.shrinker import Shrinker
from axioms.engine.ties import rests_on_tie
from axioms.results.naming import module_with, name_rule
from axioms.results.report import Result
from axioms.results.sampling import Sampling
from axioms.results.storage import case_from
from axioms.results.verdicts import Status
from axioms.subjects.cache import RunCache
from axioms.subjects.draw_advice import advice_on_draws
from axioms.subjects.faults import HANG, SKIPPED, OutOfTime, RuleFault
from axioms.subjects.sampled import SampledSubject
from axioms.subjects.sorting import advice_on_sorts
from axioms.subjects.subject import Subject
from axioms.subjects.tolerance import stated_tolerance
from axioms.subjects.trials import Trial

SHRUNK = "shrunk, but not known to be the smallest"


def verdict(subject: Subject, axiom: Axiom, status: Status, **fields: Any) -> Result:
    asked = subject.tolerances.of(axiom)
    fields.setdefault("tolerance", stated_tolerance(asked, subject.roundoff))
    if status in ("not_found", "proved"):
        sampling = fields["sampling"] = Sampling.of_looks(fields.pop("missed", ()))
        caveats = loosened_feasibility(subject, axiom), f"{sampling}." if sampling else None
        fields["caveat"] = " ".join(filter(None, caveats)) or None
    own = not axiom.builtin
    if own:
        fields["axiom_module"] = module_with(axiom.original, axiom.name, axiom.home)
    name, fields["format"] = name_rule(subject.rule), subject.kind.format
    fields |= {"statement": subject.kind.say(axiom.statement), "own_axiom": own}
    return Result(name, axiom.name, status, declared_by=subject.kind.declared_by, **fields)


def not_checked(subject: Subject, axiom: Axiom, error: Result, cases: int = 0) -> Result:
    """The result for another axiom once the rule has failed, so that one fault is reported once."""
    return verdict(subject, axiom, "unknown", cases=cases, reason=error.stopped_by_this())


def why_no_case(axiom: Axiom, kind: Kind) -> str:
    if nobody := kind.nobody_to_compare(axiom):
        return nobody
    if axiom.made_by:
        return (
            "No case applied: on no table that was tried could it have failed. Check that its "
            "column holds more than one value, and that any share in it can bind."
        )
    no_change = f"no change led to another problem in {kind.domain}"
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


def violation(subject: Subject, axiom: Axiom, case: Case, **fields: Any) -> Result:
    """The result for a case that breaks an axiom. Raises RuleFault unless it does so every time,
    or UnconfirmedError if its chances were sampled."""
    trial = replace(subject, deadline=math.inf).confirm(axiom, case)
    if trial is None or not _holds_among_equals(subject, axiom, trial):
        raise UnconfirmedError
    found = replace(_counterexample(subject, axiom, trial), provenance=fields.pop("provenance", ""))
    if subject.kind.minds_sorts(axiom) and all(run.calls == 1 for run in trial.runs):
        found = replace(found, advice=advice_on_sorts(lambda: _passes(subject, axiom, case)))
    fields |= {"counterexample": found, "gap": trial.gap, "tolerance": trial.tolerance}
    if sampling := Sampling.of_test(trial):
        fields |= {"sampling": sampling, "scope": f"{fields['scope']}. {sampling}"}
    return verdict(subject, axiom, "violated", **fields)


def _holds_among_equals(subject: Subject, axiom: Axiom, trial: Trial) -> bool:
    """Sampled chances need a test of their own once the two people are really equal."""
    population, k, _ = trial.case
    widest = max(trial.clashes, key=lambda clash: clash.gap)
    if not trial.runs[0].draws or not (
        level := subject.kind.levelled(axiom, population, widest.pair)
    ):
        return True
    subject, case = replace(subject, deadline=math.inf), Case(level, k)
    first = subject.glancing().examine(axiom, case)
    again = subject.confirm(axiom, case) if first.clashes or first.suspicion else None
    return again is not None and not subject.kind.levelled(axiom, level, again.clashes[0].pair)


def explained(subject: Subject, axiom: Axiom, result: Result) -> Result:
    """With the cause of its smallest counterexample, and the cells that matter to it."""
    if result.status != "violated" or (found := result.shrunk or result.counterexample) is None:
        return result
    # A rule's values may be of any shape, and an explanation is never worth losing a verdict.
    with suppress(Exception):
        found = replace(found, cause=find_cause(subject, found))
    about_chances = axiom != feasibility and not axiom.every_draw
    if isinstance(subject, SampledSubject) and about_chances and not found.advice:
        with suppress(Exception):
            found = replace(found, advice=advice_on_draws(subject, axiom, found))
    if result.sampling is None and len(found.problems[0].population.members) <= MOST_ROWS:
        with suppress(Exception, OutOfTime):
            found = replace(found, matters=_what_matters(subject, axiom, found))
    if not (result.shrunk and result.counterexample):
        return replace(result, counterexample=found)
    columns = found.matters and dict.fromkeys(found.matters, ())
    return replace(
        result, shrunk=found, counterexample=replace(result.counterexample, matters=columns)
    )


def _what_matters(subject: Subject, axiom: Axiom, found: Counterexample) -> Matters | None:
    def fails(case: Case) -> bool:
        try:
            return bool(subject.examine(axiom, case).clashes)
        except RuleFault as fault:
            if not fault.is_local:
                raise
            return False

    problems = [problem._replace(k=Q(problem.k)) for problem in found.problems]
    return subject.kind.what_matters(case_from(axiom, problems), fails)


def provenance(subject: Subject, axiom: Axiom, found: Case, shrunk: Case) -> str:
    def fails(case: Case) -> bool:
        with suppress(RuleFault, OutOfTime):
            if subject.domain.allows_problem(case):
                trial = subject.examine(axiom, case)
                # Sampled chances would need a test of their own.
                return bool(trial.clashes) and not any(run.draws for run in trial.runs)
        return False

    return subject.kind.provenance(found, shrunk, fails)


def _passes(subject: Subject, axiom: Axiom, case: Case) -> bool:
    """Whether the case passes when the rule is called afresh."""
    fresh = replace(subject, deadline=math.inf, tracer=None, cache=RunCache())
    with suppress(RuleFault):
        trial = fresh.examine(axiom, case)
        return not (trial.skipped or trial.clashes)
    return False


def shrink(
    subject: Subject, axiom: Axiom, case: Case, *, people: bool = True, budget: bool = True
) -> Case:
    """A smaller case that still breaks the axiom. Unless `people`, the population stays, and
    then unless `budget`, so does k. Its answers are no less feasible, and it needs no new tie."""
    paid: set[int] = set()  # By problem, so that what the cache happens to hold changes nothing.

    def still_fails(candidate: Case) -> bool:
        try:
            trial = subject.examine(axiom, candidate)
            needs_a_tie = bool(trial.clashes) and not tied and rests_on_tie(subject, axiom, trial)
        except (RuleFault, OutOfTime) as fault:
            if isinstance(fault, OutOfTime) or fault.kind == HANG:
                shrinker.stop()
            return False
        for run in trial.runs:
            cost = run.calls * subject.kind.call_cost(run.population)
            if cost and (mark := hash((run.population, run.k, run.calls))) not in paid:
                paid.add(mark)
                shrinker.budget.spend(cost)
        return bool(trial.clashes) and not needs_a_tie and infeasibility(subject, trial) <= at_first

    try:
        subject, work = subject.for_shrinking(axiom, case)
        first = subject.examine(axiom, case)
        at_first, tied = infeasibility(subject, first), rests_on_tie(subject, axiom, first)
    except OutOfTime:
        return case
    shrinker = Shrinker(subject, case, axiom.change, still_fails)
    shrinker.budget.left = min(shrinker.budget.left, work)
    return shrinker.shrink() if people else shrinker.shrink_in_place(budget=budget)


def as_feasible(subject: Subject, axiom: Axiom, case: Case, other: Case) -> bool:
    """Whether the rule's answers in this case are no less feasible than in the other."""
    subject = replace(subject, deadline=math.inf)
    first, second = (infeasibility(subject, subject.examine(axiom, one)) for one in (case, other))
    return first <= second


def error(
    subject: Subject, axiom: Axiom, fault: RuleFault, *, shrunk: bool = True, cases: int = 0
) -> Result:
    """The result for a rule that failed, with a small input that shows it."""
    if fault.kind == SKIPPED:
        return verdict(subject, axiom, "unknown", cases=cases, reason=fault.reason)
    lead = fault.lead
    if shrunk:
        with suppress(OutOfTime):
            fault = shrink_fault(subject, fault)
    problem = as_seen(fault.problem._replace(origins=None), subject.domain)
    conditions = _conditions(subject, subject.tolerances.common, fault.seed)
    found = Counterexample((problem,), conditions=conditions, kind=type(subject.kind))
    fields = {
        "reason": f"{lead} {fault.reason}".lstrip(),
        "traceback": fault.trace,
        "counterexample": found,
    }
    return verdict(subject, axiom, "error", cases=cases, **fields)


def as_seen(problem: Problem, domain: Domain) -> Problem:
    """A rule that got its k as an int can be given it again."""
    return problem._replace(k=cast(Q, int(problem.k))) if domain.integer_budgets else problem


def _counterexample(subject: Subject, axiom: Axiom, trial: Trial) -> Counterexample:
    problems = (Problem(run.population, run.k, run.origins) for run in trial.runs)
    return Counterexample(
        tuple(as_seen(problem, subject.domain) for problem in problems),
        tuple(tuple(run.shares) for run in trial.runs),
        axiom.change.describe(*trial.runs) if axiom.compares else "",
        tuple(one._replace(template=subject.kind.say(one.template)) for one in trial.breaches()),
        _conditions(subject, subject.tolerances.of(axiom), trial.seed),
        tied=rests_on_tie(replace(subject, deadline=math.inf), axiom, trial),
        kind=type(subject.kind),
    )


def _conditions(subject: Subject, tolerance: Q | None, seed: int | None) -> dict[str, Any]:
    given = {"tolerance": None if tolerance is None else str(tolerance), "seed": seed}
    return {name: one for name, one in given.items() if one is not None} | subject.kind.conditions()
