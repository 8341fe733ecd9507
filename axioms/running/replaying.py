"""Running stored counterexamples again, without any search."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from allocators import RULES, InputError, Rule
from allocators.errors import at
from allocators.numbers import ZERO, is_whole
from axioms.catalogue import CATALOGUE
from axioms.catalogue.definition import Axiom
from axioms.core.domain import Domain
from axioms.core.runs import Case, Problem
from axioms.judging.examiner import Examiner, Observer
from axioms.judging.faults import RuleFault
from axioms.judging.picking.examiner import PickingExaminer
from axioms.judging.picking.selector import as_selector, selects
from axioms.judging.roundoff import find_roundoff
from axioms.results import storage
from axioms.results.report import Report, Result
from axioms.running import findings
from axioms.running.options import Options
from axioms.running.tolerances import read_tolerances

_ONLY_ANSWERS = Axiom("", "", "", lambda run: ())


def replay_counterexamples(
    file: storage.SavedFile,
    rule: Rule | None,
    own: Mapping[str, Axiom],
    tolerance: Any,
    timeout: float | None,
    observer: Observer | None,
) -> Report:
    tolerances, cases = read_tolerances(tolerance, own.values()), storage.load(file)
    if not cases:
        raise InputError(f"{file.path} holds no counterexamples.")
    known, results = {**CATALOGUE, **own}, []
    for stored in cases:
        with at(stored.place):
            if rule is None and not (stored.builtin_rule and stored.rule in RULES):
                raise InputError(
                    f"{stored.rule!r} is not a built-in rule, and code is never loaded on a file's "
                    "word. Name the rule, as in: fairaxioms replay FILE my_rules.py:my_rule"
                )
            axiom = storage.axiom_named(stored.axiom, own if stored.own_axiom else known)
            conditions, asked = stored.conditions, tolerances.of(axiom)
            options = Options.read(
                _as_stored(RULES[stored.rule] if rule is None else rule, conditions.selects),
                axioms=[axiom],
                domain=Domain(budget=conditions.budget, whole_budgets=conditions.whole_budgets),
                tolerance=conditions.tolerance if asked is None else asked,
                timeout=timeout,
                seed=conditions.seed,
            )
            result = replay_case(options, stored.problems, stored.is_error, observer, len(cases))
            results.append(result)
    return Report(tuple(results))


def _as_stored(rule: Rule, table: storage.Selects | None) -> Rule:
    """A rule that was checked through `selects` or its flags is called the same way again."""
    selector = as_selector(rule)
    if table is None:
        if selector:
            raise InputError("The counterexample is about buckets, and this rule picks people.")
        return rule
    stored = msgspec.to_builtins(table)
    if selector:
        # What the rule says of itself stands: it may have been rewritten for another frame.
        stored = {n: v for n, v in stored.items() if n not in (*selector.given, "frame", "rng")}
    return selector if selector and not stored else selects(selector or rule, **stored)


def replay_case(
    options: Options,
    problems: Sequence[Problem],
    is_error: bool = False,
    observer: Observer | None = None,
    cases: int = 1,
) -> Result:
    """The verdict on one of a report's `cases`. For a stored error, the rule only has to answer."""
    (axiom,) = options.axioms
    judged = _ONLY_ANSWERS if is_error else axiom
    if columns := options.domain.columns:
        problems = storage.with_columns(problems, columns)
        if not all(is_whole(problem.k) for problem in problems):
            raise InputError("A rule that picks people takes a whole number of them.")
    case = storage.case_from(judged, problems)
    examiner = options.examiner()
    examiner.observer = observer
    examiner.domain = Domain(
        groups=(1, None),
        degenerate=True,
        budget=options.domain.budget,
        whole_budgets=options.domain.whole_budgets,
        where=options.domain.where,
    )
    examiner.domain.columns = columns
    if isinstance(examiner, PickingExaminer):
        examiner.patience = examiner.drawing.most_draws
        examiner.error_bound /= cases
    with examiner:
        while True:
            try:
                examiner.roundoff = ZERO if columns else find_roundoff(examiner, problems)
                return findings.remarked(_judged(examiner, axiom, judged, case), examiner.remark())
            except RuleFault as fault:
                if not examiner.learns_from(fault):
                    return findings.error(examiner, axiom, fault, shrunk=False)


def _judged(examiner: Examiner, axiom: Axiom, judged: Axiom, case: Case) -> Result:
    trial = examiner.examine(judged, case, examiner.recall)
    if trial is None:
        cause = (
            "it does not meet a precondition."
            if examiner.skipped
            else findings.needs_exact_chances(axiom.name)
            if examiner.unsuited
            else "the first answer leaves no valid second budget."
        )
        reason = f"The case no longer applies: {cause}"
        return findings.verdict(examiner, axiom, "unknown", reason=reason)
    if trial.clashes:
        try:
            return findings.violation(examiner, axiom, case, cases=1, scope="replayed")
        except findings.UnconfirmedError:
            reason = "The sampled chances look unfair, but by too little to stand a fresh test."
            return findings.verdict(examiner, axiom, "unknown", reason=reason)
    examiner.insist(trial)
    fields = {"cases": 1, "gap": trial.gap, "tolerance": trial.tolerance}
    fields["missed"] = [trial.missed] if trial.missed else []
    return findings.verdict(examiner, axiom, "not_found", scope="only the saved case", **fields)
