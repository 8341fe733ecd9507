"""From a count to a measurement: the worst step is confirmed on the plain rule, and sized.

Where chances are sampled, a count only holds suspects. Nothing is said to fail unless one of the
worst stands the subject's test, and its size comes from fresh draws.
"""

from dataclasses import replace

from allocators import Q
from allocators.numbers import ZERO
from axioms.core.axiom import Axiom
from axioms.core.runs import Case
from axioms.engine import findings
from axioms.engine.collectors import AllFailures
from axioms.engine.feasible import loosened_feasibility
from axioms.engine.measuring.counting import StepCount
from axioms.engine.measuring.losses import note_losses, toll
from axioms.results.measurement import Deepest, Measurement, Method
from axioms.results.naming import name_rule
from axioms.results.report import Result
from axioms.subjects.subject import Subject
from axioms.subjects.trials import Skip, Trial

_ERROR_OF_A_SIZE = Q(1, 40)  # For each of two runs.


def measurement(
    subject: Subject, axiom: Axiom, count: AllFailures, method: Method, scope: str
) -> Measurement:
    caveats = loosened_feasibility(subject, axiom), subject.remark()
    result = Measurement(
        name_rule(subject.rule).shown,
        axiom.name,
        method,
        scope,
        count.cases,
        tolerance=count.tolerance,
        reason=None if count.cases else _why_no_step(subject, axiom, count),
        caveat=" ".join(filter(None, caveats)) or None,
        skipped=count.skips[Skip.PRECONDITION] + count.skips[Skip.SAMPLED_SHARES],
        sampled_chances=count.sampled,
        own_axiom=not axiom.builtin,
        statement=subject.kind.say(axiom.statement),
    )
    if axiom.compares:
        result = replace(result, losers=ZERO, places_lost=ZERO)
    suspects = (_sized(subject, axiom, case, scope) for case in reversed(count.records))
    if (found := next(filter(None, suspects), None)) is None:
        return result
    witness, trial, gap = found
    result = replace(result, violating=count.violating, worst=gap, witness=witness)
    if not axiom.compares:
        return result
    losers, places = toll(trial)
    note_losses(losses := [ZERO] * len(trial.case.population.members), trial)
    return replace(result, losers=losers, places_lost=places, losses=tuple(losses))


def deepest(subject: Subject, axiom: Axiom, count: StepCount) -> Deepest:
    case, complete = count.drawdown and count.drawdown.deepest, count.complete and not count.sampled
    scope = subject.kind.audit_scope(case.population, None) if case else ""
    # The fall may be within the tolerance.
    trial = case and subject.examine(axiom, case)
    if trial and trial.clashes and (found := _sized(subject, axiom, trial.case, scope)):
        return Deepest(found[2], complete, found[0])
    return Deepest(ZERO, complete, None)


def _sized(
    subject: Subject, axiom: Axiom, case: Case, scope: str
) -> tuple[Result, Trial, Q] | None:
    """The verdict on a case, its runs and its gap. None if it does not stand its test."""
    try:
        witness = findings.violation(subject, axiom, case, scope=scope)
    except findings.UnconfirmedError:
        return None
    runs = tuple(
        subject.measured(run, _ERROR_OF_A_SIZE) for run in subject.examine(axiom, case).runs
    )
    trial = subject.judge(axiom, case, runs)
    tested = witness.counterexample.breaches[0].gap if witness.counterexample else ZERO
    return witness, trial, max(tested, trial.excess)


def _why_no_step(subject: Subject, axiom: Axiom, count: AllFailures) -> str:
    if count.skips[Skip.SAMPLED_SHARES]:
        return findings.needs_exact_chances(axiom.name)
    if count.skips[Skip.PRECONDITION]:
        return "No step met the preconditions."
    if axiom.builtin and not subject.kind.nobody_to_compare(axiom):
        return "No step leads to a valid problem, as when k would exceed the number of people."
    return findings.why_no_case(axiom, subject.kind)
