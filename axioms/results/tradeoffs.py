"""Violations that no rule could avoid while keeping what this rule seems to keep.

The clashes are listed here so that a report needs no solver. A test holds them to `exists`.
"""

from collections.abc import Iterator, Sequence

from allocators import RULES, Allocation, Q
from allocators.numbers import HALF, ONE, ZERO
from axioms.catalogue.groups import optimality
from axioms.core.domain import Domain
from axioms.core.runs import Run
from axioms.results.verdicts import Verdict

AGAINST_OPTIMALITY = {
    "population_monotonicity": 3,
    "consistency": 3,
    "score_monotonicity": 4,
    "demographic_parity": 2,
    "envy_freeness": 2,
}
"""Each clashes with optimality, with this many people on the default grid of `exists`."""

DEFAULT_GRID = (ZERO, HALF, ONE)
INNER_GRID, INNER_PEOPLE = (Q(1, 4), HALF, Q(3, 4)), 4  # For a domain without 0 or 1.

_FEW_BUCKETS = 50
_MAY_HIDE_A_CLASH = ("buckets", "sizes", "budgets", "where")
_NARROWER = (
    "groups",
    "max_people",
    "probabilities",
    "probability_range",
    "whole_budgets",
    "budget",
)

_THEOREM_3 = (
    "By Theorem 3, only the uniform rule keeps both equalized_odds and consistency, so no other "
    "fair rule could avoid breaking consistency."
)


def tradeoffs(results: Sequence[Verdict], domain: Domain) -> Iterator[str]:
    """Nothing is said where the domain may leave out the populations that a proof needs."""
    if not domain.groups.holds(2) or any(map(domain.gives, _MAY_HIDE_A_CLASH)):
        return
    builtin = [result for result in results if not result.own_axiom]
    broken = {result.axiom: result for result in builtin if result.status == "violated"}
    kept = {result.axiom for result in builtin if result.status in ("not_found", "proved")}
    fair = bool(kept & {"equalized_odds", optimality.name})
    if fair and "consistency" in broken and not any(map(domain.gives, _NARROWER)):
        yield _THEOREM_3
    for name, people in AGAINST_OPTIMALITY.items():
        if (command := _command(name, people, domain)) is None:
            continue
        if optimality.name in broken and name in kept:
            yield _unavoidable(optimality.name, name, "seems to keep", command)
            return
        if name in broken and fair and optimality.name not in broken:
            checked = optimality.name in kept
            if evidence := "seems to keep" if checked else _sign_of_optimality(broken[name]):
                yield _unavoidable(name, optimality.name, evidence, command)


def _unavoidable(broken: str, kept: str, evidence: str, command: str) -> str:
    return (
        f"No rule can avoid breaking {broken} and always keep {kept}, which this rule {evidence}. "
        f"For the proof:\n  {command}"
    )


def _command(name: str, people: int, domain: Domain) -> str | None:
    for grid, needed in ((DEFAULT_GRID, people), (INNER_GRID, INNER_PEOPLE)):
        if all(map(domain.allows_probability, grid)) and (domain.max_people or needed) >= needed:
            flags = "" if grid is DEFAULT_GRID else "".join(f" --probability {p}" for p in grid)
            return f"fairaxioms exists --axiom {optimality.name} --axiom {name}{flags}"
    return None


def _sign_of_optimality(result: Verdict) -> str | None:
    """Optimality is not a default axiom, so often nothing but this speaks for it."""
    if result.name.builtin:
        return "claims" if optimality.name in RULES[result.rule].keeps else None
    found = result.shrunk or result.counterexample
    if found is None or len(found.problems[0].instance.buckets) > _FEW_BUCKETS:
        return None
    problems = [(problem.instance, problem.k) for problem in found.problems]
    optimal = all(
        obligation.clash()[0] <= result.tolerance * instance.size
        for (instance, k), shares in zip(problems, found.shares, strict=True)
        for obligation in optimality.obligations(Run(instance, k, Allocation._of(instance, shares)))
    )
    return "keeps in its counterexample" if optimal else None
