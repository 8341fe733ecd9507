"""`replay`: judge saved counterexamples again, or check a saved certificate."""

import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from allocators import InputError, Rule
from allocators.apportionment import Method
from allocators.errors import at
from axioms.core.axiom import Axiom
from axioms.core.domain import Domain
from axioms.core.kind import declared, is_program, refusing
from axioms.engine.replay import Replay
from axioms.kinds import CATALOGUE, DECLARATIONS, choose_axioms, kind_of
from axioms.kinds.people.requirements import column_axiom
from axioms.options import read_expectations, read_options, read_tolerances
from axioms.results import storage
from axioms.results.naming import builtin_rule
from axioms.results.report import Report, Result
from axioms.subjects.subject import Observer


def replay(
    file: str | os.PathLike[str],
    rule: Rule | None = None,
    *,
    axioms: Iterable[Axiom] = (),
    tolerance: object = None,
    timeout: float | None = None,
    expect_violated: Mapping[Any, str] | Iterable[str | Axiom] | None = None,
) -> Report:
    """Judge each counterexample in a saved file or report again, or each certificate of `exists`.

    A case that passes gives `not_found`. Without `rule`, the file must name built-in rules.
    A certificate gives `proved`, or `error` if it has a flaw.
    `axioms` supplies those of your own that the file names. `expect_violated` is as in `check`:
    `report.ok` then requires that those axioms' cases still fail.
    """
    return replay_observed(Path(file), rule, axioms, tolerance, timeout, None, expect_violated)


def replay_observed(
    file: Path,
    rule: Rule | None,
    axioms: Iterable[Axiom],
    tolerance: object,
    timeout: float | None,
    observer: Observer | None,
    expect_violated: object = None,
    refuses: Sequence[object] = (),
) -> Report:
    supplied = list(axioms)
    own = {axiom.name: axiom for axiom in (choose_axioms(supplied) if supplied else ())}
    saved = storage.SavedFile(file)
    if not (
        isinstance(saved.content, dict) and saved.content.keys() & {"certificate", "impossible"}
    ):
        expected = read_expectations(expect_violated, tuple(own.values()))
        report = _replay_counterexamples(saved, rule, own, tolerance, timeout, observer, refuses)
        return report.expecting(expected)
    if rule is not None or tolerance or expect_violated:
        raise InputError(
            f"{file} is about all rules and is exact: give no rule, tolerance or expectation."
        )
    from axioms.existence.stored import replay_certificates

    return replay_certificates(saved, own)


def _replay_counterexamples(
    file: storage.SavedFile,
    rule: Rule | None,
    own: Mapping[str, Axiom],
    tolerance: object,
    timeout: float | None,
    observer: Observer | None,
    refuses: Sequence[object],
) -> Report:
    tolerances, cases = read_tolerances(tolerance, own.values()), storage.load(file)
    if not cases:
        raise InputError(f"{file.path} holds no counterexamples.")
    known, results = {**CATALOGUE, **own}, list[Result]()
    for stored in cases:
        with at(stored.place):
            made = None if stored.own_axiom else column_axiom(stored.axiom)
            axiom = made or storage.axiom_named(stored.axiom, own if stored.own_axiom else known)
            conditions, asked = stored.conditions, tolerances.of(axiom)
            options = read_options(
                refusing(_as_stored(rule, stored), refuses),
                axioms=[axiom],
                domain=Domain(budget=conditions.budget, whole_budgets=conditions.whole_budgets),
                tolerance=conditions.tolerance if asked is None else asked,
                timeout=timeout,
                seed=conditions.seed,
            )
            problems, is_error = stored.problems(options.kind), stored.is_error
            one = Replay(options, problems, is_error=is_error, observer=observer, cases=len(cases))
            results += one.run()
    return Report(tuple(results))


def _as_stored(rule: Rule | None, stored: storage.SavedCase) -> Rule:
    if rule is None and stored.expression:
        raise InputError(
            "The rule is an expression, and code is never run on a file's word. If you trust it, "
            "give it again, after RULE's file if it had one: "
            f"fairaxioms replay FILE --call {shlex.quote(stored.rule)}"
        )
    if rule is None and stored.builtin_rule:
        rule = builtin_rule(stored.rule)
    if rule is None:
        raise InputError(
            f"{stored.rule!r} is not a built-in rule, and code is never loaded on a file's "
            "word. Name the rule, as in: fairaxioms replay FILE my_rules.py:my_rule"
        )
    # A program is taken to pick people unless something, such as the file, says otherwise.
    retold = stored.declared_by == "apportions" and is_program(getattr(rule, "function", None))
    fixed = (declared(rule) or isinstance(rule, Method)) and not retold
    if fixed and (own := kind_of(rule).declared_by) != stored.declared_by:
        about = f"a rule made with {stored.declared_by}" if stored.declared_by else "buckets"
        raise InputError(f"The counterexample is about {about}, and this rule is made with {own}.")
    declare = DECLARATIONS.get(stored.declared_by or "")
    return declare(rule, stored.options) if declare else rule
