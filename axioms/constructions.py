"""Impossibility proofs, as recipes for counterexamples to a given rule."""

from collections.abc import Iterable
from typing import NamedTuple, cast

from allocators import InputError, Instance, Q, Rule
from allocators.allocation import budget
from allocators.numbers import ZERO
from axioms.catalogue.feasibility import feasibility
from axioms.catalogue.paradoxes import consistency, population_monotonicity
from axioms.core.axiom import Axiom
from axioms.core.domain import Domain, domain_for
from axioms.core.runs import Case, Problem
from axioms.engine import findings
from axioms.kinds.buckets.constructions import theorem3_cases, theorem4_case
from axioms.kinds.buckets.kind import Buckets
from axioms.kinds.seats.axioms import SEAT_AXIOMS
from axioms.kinds.seats.declaring import apportions
from axioms.kinds.seats.domain import SeatDomain
from axioms.kinds.seats.generator import balinski_young_cases
from axioms.options import read_options
from axioms.results.report import Result
from axioms.subjects.faults import RuleFault
from axioms.subjects.subject import Subject

__all__ = [
    "Theorem4Outcome",
    "balinski_young_counterexample",
    "theorem3_counterexample",
    "theorem4_counterexample",
]


def theorem3_counterexample(rule: Rule, instance: Instance, k: object) -> Result:
    """The verdict on consistency. It is `violated` for any feasible rule with equalized odds whose
    answer to `(instance, k)` is not uniform."""
    if len(instance.groups) < 2:
        raise InputError("Theorem 3 needs at least two groups.")
    cases = theorem3_cases(instance, budget(instance, k))
    with _subject(rule) as subject:
        return _first_violation(subject, consistency, cases, "the construction of Theorem 3")


class Theorem4Outcome(NamedTuple):
    result: Result
    ratio: Q | None
    """The rule's efficiency on Instance I, over the fair optimum a. None if the rule failed."""


def theorem4_counterexample(rule: Rule, a: int) -> Theorem4Outcome:
    """For a feasible rule with equalized odds, either `result` is a violation of population
    monotonicity or `ratio` is at most 1 / a."""
    if type(a) is not int or a < 2:
        raise InputError(f"Theorem 4 needs a whole number a from 2 up, not {a!r}.")
    with _subject(rule) as subject:
        case = theorem4_case(a, [subject.domain.label(position) for position in (0, 1)])
        scope = f"the construction of Theorem 4 with a = {a}"
        result = _first_violation(subject, population_monotonicity, [case], scope)
        if result.status == "error":
            return Theorem4Outcome(result, None)
        return Theorem4Outcome(result, subject.run(Problem(*case[:2])).shares.efficiency / a)


def balinski_young_counterexample(rule: Rule) -> Result:
    """For a rule that apportions, a violation of a quota, size order or growth monotonicity, or
    else of feasibility. Only a lottery, or a rule that turns the two problems down, has none."""
    options = read_options(apportions(rule), axioms=[feasibility, *SEAT_AXIOMS])
    scope, results = "the construction of Balinski and Young", []
    with options.subject() as subject:
        for axiom in options.axioms:
            cases = balinski_young_cases(cast(SeatDomain, subject.domain), axiom.change)
            allowed = filter(subject.domain.allows_problem, cases)
            results.append(_first_violation(subject, axiom, allowed, scope))
            if results[-1].status in ("violated", "error"):
                break
    return results[-1]


def _subject(rule: Rule) -> Subject:
    return Subject(Buckets(rule, domain_for(rule, Domain(degenerate=True))))


def _first_violation(subject: Subject, axiom: Axiom, cases: Iterable[Case], scope: str) -> Result:
    tried, tolerance = 0, ZERO
    try:
        for trial in (subject.examine(axiom, case) for case in cases):
            if trial.skipped:
                continue
            tried, tolerance = tried + 1, trial.tolerance
            if trial.clashes:
                return findings.violation(subject, axiom, trial.case, cases=tried, scope=scope)
    except findings.UnconfirmedError:
        return findings.verdict(subject, axiom, "unknown", reason="The samples were not clear.")
    except RuleFault as fault:
        return findings.error(subject, axiom, fault)
    if not tried:
        return findings.verdict(subject, axiom, "unknown", reason=f"No case of {scope} applied.")
    fields = {"cases": tried, "scope": scope, "tolerance": tolerance}
    return findings.verdict(subject, axiom, "not_found", **fields)
