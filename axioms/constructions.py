"""The paper's impossibility proofs, as recipes for counterexamples to a given rule."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from allocators import Bucket, InputError, Instance, Q, Rule
from allocators.allocation import budget
from allocators.labels import Group
from allocators.numbers import HALF, ONE, ZERO
from axioms import findings
from axioms.calling.faults import RuleFault
from axioms.catalogue.paradoxes import consistency, population_monotonicity
from axioms.definition import Axiom
from axioms.domain import Domain, domain_for
from axioms.examiner import Examiner
from axioms.runs import Case, Problem
from axioms.verdicts import Result

__all__ = ["Theorem4Outcome", "theorem3_counterexample", "theorem4_counterexample"]


def theorem3_cases(instance: Instance, k: Q) -> Iterator[Case]:
    """Departures from Instance II: back to Instance I, and to each Instance III.

    A fair rule that is consistent on all of them is uniform on `instance`.
    """
    padded = Instance.from_rows([*instance.buckets, *((g, HALF, 2) for g in instance.groups)])
    padded_k, buckets = k * padded.size / instance.size, padded.buckets
    yield Case(padded, padded_k, tuple(2 if b.probability == HALF else 0 for b in buckets))
    for kept in buckets:
        leavers = tuple(b.size if b.group == kept.group and b is not kept else 0 for b in buckets)
        yield Case(padded, padded_k, leavers)


def theorem4_case(a: int, labels: Sequence[Group] = ("A", "B")) -> Case:
    """Instance I, and the departure of the first group's bucket at 0."""
    first, second = labels
    instance = Instance({first: {Q(a - 1, a): a, 0: 2 * a}, second: {1: 1, 0: 2 * a * a - a - 1}})
    return Case(instance, Q(2 * a), (0, 2 * a, 0, 0))


def newcomer_case(instance: Instance, k: Q, label: Group) -> Case:
    """A new group of one person at 1/2 forces a fair rule to be uniform on average; they leave."""
    joined = Instance._of([*instance.buckets, Bucket(label, HALF, ONE)])
    return Case(joined, k, (*[0] * len(instance.buckets), 1))


def theorem3_counterexample(rule: Rule, instance: Instance, k: Any) -> Result:
    """The verdict on consistency. It is `violated` for any feasible rule with equalized odds whose
    answer to `(instance, k)` is not uniform."""
    if len(instance.groups) < 2:
        raise InputError("Theorem 3 needs at least two groups.")
    cases = theorem3_cases(instance, budget(instance, k))
    with _examiner(rule) as examiner:
        return _first_violation(examiner, consistency, cases, "the construction of Theorem 3")


class Theorem4Outcome(NamedTuple):
    result: Result
    ratio: Q | None
    """The rule's efficiency on Instance I, over the fair optimum a. None if the rule failed."""


def theorem4_counterexample(rule: Rule, a: int) -> Theorem4Outcome:
    """For a feasible rule with equalized odds, either `result` is a violation of population
    monotonicity or `ratio` is at most 1 / a."""
    if type(a) is not int or a < 2:
        raise InputError(f"Theorem 4 needs a whole number a from 2 up, not {a!r}.")
    with _examiner(rule) as examiner:
        case = theorem4_case(a, [examiner.domain.label(position) for position in (0, 1)])
        scope = f"the construction of Theorem 4 with a = {a}"
        result = _first_violation(examiner, population_monotonicity, [case], scope)
        if result.status == "error":
            return Theorem4Outcome(result, None)
        return Theorem4Outcome(result, examiner.run(Problem(*case[:2])).shares.efficiency / a)


def _examiner(rule: Rule) -> Examiner:
    return Examiner(rule, domain_for(rule, Domain(degenerate=True)))


def _first_violation(examiner: Examiner, axiom: Axiom, cases: Iterable[Case], scope: str) -> Result:
    tried, tolerance = 0, ZERO
    try:
        for trial in filter(None, (examiner.examine(axiom, case) for case in cases)):
            tried, tolerance = tried + 1, trial.tolerance
            if trial.clashes:
                return findings.violation(examiner, axiom, trial.case, cases=tried, scope=scope)
    except RuleFault as fault:
        return findings.error(examiner, axiom, fault)
    if not tried:
        return findings.verdict(examiner, axiom, "unknown", reason=f"No case of {scope} applied.")
    fields = {"cases": tried, "scope": scope, "tolerance": tolerance}
    return findings.verdict(examiner, axiom, "not_found", **fields)
