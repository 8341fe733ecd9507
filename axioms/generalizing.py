"""`generalize` turns one violation into a family of them."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from allocators import InputError, Rule
from axioms.core.axiom import Axiom
from axioms.core.counterexample import Counterexample
from axioms.core.domain import Domain
from axioms.core.kind import Kind
from axioms.kinds import CATALOGUE
from axioms.options import read_options
from axioms.results import storage
from axioms.results.report import Result
from axioms.subjects.faults import RuleFault
from axioms.subjects.subject import Observer

if TYPE_CHECKING:
    from axioms.families.generalization import Generalization

SECONDS = 40.0


def generalize(
    rule: Rule,
    result: Result,
    *,
    axioms: Iterable[Axiom] = (),
    domain: Domain | None = None,
    time_limit: float | None = None,
    timeout: float | None = None,
) -> "Generalization":
    """Put symbols for the probabilities, sizes and budgets of a violation, and prove where it
    still occurs. Of an audit, the shrunk case is taken. This needs the `proofs` extra.

    axioms: the result's own axiom, if it is not at the top level of a module.
    domain: the one that the check was given, for the family to stay within.
    time_limit: seconds for widening the family and simplifying its conditions; by default 40.

    Raises InputError, with the reason, if no number can be freed.
    """
    options = {"domain": domain, "time_limit": time_limit, "timeout": timeout}
    return generalize_observed(rule, result, axioms, options, None)


def generalize_observed(
    rule: Rule,
    result: Result,
    axioms: Iterable[Axiom],
    given: Mapping[str, Any],
    observer: Observer | None,
) -> "Generalization":
    from axioms.families.generalizer import find_family  # SymPy may be missing.

    found, axiom = _counterexample(result), _axiom(result, axioms)
    options = read_options(rule, **given, tolerance=found.conditions.get("tolerance"))
    options = replace(options, kind=_kind_for(found, options.kind))
    case = storage.case_from(axiom, found.problems)
    with options.subject(observer=observer) as subject:
        try:
            trial = subject.examine(axiom, case)
        except RuleFault as fault:
            raise InputError(f"The rule fails on the counterexample: {fault.reason}") from None
        if not trial.clashes:
            raise InputError(f"This rule does not break {axiom.name} on the counterexample.")
        seconds = options.time_limit or SECONDS
        return find_family(subject, axiom, case, seconds, result.rule, found.change)


def _kind_for(found: Counterexample, kind: Kind) -> Kind:
    """With the domain of the check, widened if the counterexample is from an audit."""
    if not kind.symbolic or found.kind is not type(kind):
        raise InputError("Only a violation by a rule that gives shares to buckets has a family.")
    stored = {name: found.conditions.get(name) for name in ("budget", "whole_budgets")}
    kind = kind.within(kind.domain.changed(**stored))
    for problem in found.problems:
        if not kind.domain.allows(problem.population):
            kind = kind.around(problem.population)
    return kind


def _counterexample(result: object) -> Counterexample:
    if not isinstance(result, Result):
        raise InputError('Give one result of a report, as in report["consistency"].')
    if result.status != "violated" or result.counterexample is None:
        raise InputError(f"{result.axiom} is {result.status}, so there is nothing to generalize.")
    return result.shrunk or result.counterexample


def _axiom(result: Result, supplied: Iterable[Axiom]) -> Axiom:
    if not result.own_axiom:
        return CATALOGUE[result.axiom]
    home = getattr(sys.modules.get(result.axiom_module or ""), result.axiom, None)
    for one in (*supplied, home):
        if isinstance(one, Axiom) and one.name == result.axiom:
            return one
    raise InputError(f"{result.axiom} is your own axiom. Supply it, as in axioms=[{result.axiom}].")
