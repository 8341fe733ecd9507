"""From a count to a measurement: the worst step is confirmed on the plain rule, and sized.

Where chances are sampled, a count only holds suspects. Nothing is said to fail unless one of the
worst stands the examiner's test, and its size comes from fresh draws.
"""

from contextlib import suppress
from dataclasses import replace

from allocators import Q
from allocators.numbers import ZERO
from axioms.catalogue.definition import Axiom
from axioms.core.people import People
from axioms.core.runs import Case, Problem, Run
from axioms.judging.examiner import Examiner
from axioms.judging.picking.examiner import PickingExaminer
from axioms.judging.picking.runs import with_limits
from axioms.judging.trials import Trial
from axioms.measuring.counting import Count, Walk, widest_clash
from axioms.measuring.losses import note_losses, toll
from axioms.measuring.measurements import Deepest, GapCurve, Measurement, Method
from axioms.results.naming import name_rule
from axioms.results.report import Result
from axioms.running import findings
from axioms.running.feasible import loosened_feasibility

_ERROR_OF_A_SIZE = Q(1, 40)  # For each of two runs.


def measurement(
    examiner: Examiner, axiom: Axiom, count: Count, method: Method, scope: str
) -> Measurement:
    caveats = loosened_feasibility(examiner, axiom), examiner.remark()
    result = Measurement(
        name_rule(examiner.rule).shown,
        axiom.name,
        method,
        scope,
        count.steps,
        tolerance=count.tolerance,
        curve=GapCurve(tuple(sorted(count.by_budget.items()))),
        reason=None if count.steps else _why_no_step(examiner, axiom, count),
        caveat=" ".join(filter(None, caveats)) or None,
        skipped=count.skipped + count.unsuited,
        sampled_chances=count.sampled,
        statement=axiom.statement,
    )
    if axiom.compares:
        result = replace(result, losers=ZERO, places_lost=ZERO)
    suspects = (_sized(examiner, axiom, case, scope) for case in reversed(count.records))
    if (found := next(filter(None, suspects), None)) is None:
        return result
    witness, trial, gap = found
    result = replace(result, violating=count.violating, worst=gap, witness=witness)
    if not axiom.compares:
        return result
    losers, places = toll(trial)
    note_losses(losses := [ZERO] * len(trial.case.instance.buckets), trial)
    return replace(result, losers=losers, places_lost=places, losses=tuple(losses))


def deepest(examiner: Examiner, axiom: Axiom, walk: Walk) -> Deepest:
    case, complete = walk.drawdown and walk.drawdown.deepest, walk.complete and not walk.sampled
    # The fall may be within the tolerance.
    trial = case and examiner.examine(axiom, case)
    if (
        trial
        and trial.clashes
        and (found := _sized(examiner, axiom, trial.case, "this population"))
    ):
        return Deepest(found[2], complete, found[0])
    return Deepest(ZERO, complete, None)


def closer_look(examiner: Examiner, run: Run) -> Run:
    """A sampled run again, from more draws that are fresh. Any other run as it is."""
    if run.draws and isinstance(examiner, PickingExaminer) and isinstance(run.instance, People):
        return examiner.sample(run, examiner.drawing.last_look(run.instance) // 4, "size")
    return run


def _sized(
    examiner: Examiner, axiom: Axiom, case: Case, scope: str
) -> tuple[Result, Trial, Q] | None:
    """The verdict on a case, its runs and its gap. None if it does not stand its test."""

    def run(problem: Problem) -> Run:
        answer = closer_look(examiner, examiner.recall(problem))
        return with_limits(answer, _ERROR_OF_A_SIZE) if answer.draws else answer

    with suppress(findings.UnconfirmedError):
        witness = findings.violation(examiner, axiom, case, scope=scope)
        if trial := examiner.examine(axiom, case, run):
            tested = witness.counterexample.breaches[0].gap if witness.counterexample else ZERO
            return witness, trial, max(tested, widest_clash(trial))
    return None


def _why_no_step(examiner: Examiner, axiom: Axiom, count: Count) -> str:
    if count.unsuited:
        return findings.needs_exact_chances(axiom.name)
    if count.skipped:
        return "No step met the preconditions."
    if axiom.builtin and not findings.nobody_to_compare(axiom, examiner.domain):
        return "No step leads to a valid problem, as when k would exceed the number of people."
    return findings.why_no_case(axiom, examiner.domain)
