"""Telling a fault from the breaking of a tie, which every rule has to do somehow."""

from axioms.core.axiom import Axiom
from axioms.core.runs import Case
from axioms.subjects.faults import RuleFault
from axioms.subjects.subject import Subject
from axioms.subjects.trials import Skip, Trial

ONLY_TIES = "Only ties showed this fault: the search found no counterexample without one."


def rests_on_tie(subject: Subject, axiom: Axiom, trial: Trial) -> bool:
    """Whether the case still fails when it is multiplied up, but passes after some nudge."""
    if any(run.draws for run in trial.runs):
        return False  # A sample that passes would show nothing.
    subject = subject.within(whole) if (whole := subject.domain.uncapped) else subject
    if not (cases := subject.kind.untied(axiom.change, trial.case)):
        return False
    nudged = (_trial(subject, axiom, case) for case in cases[1:])
    passes = any(not (one.skipped or one.clashes) for one in nudged)
    return passes and bool(_trial(subject, axiom, cases[0]).clashes)


def without_tie(subject: Subject, axiom: Axiom, case: Case) -> Case | None:
    """A failing case next to one that rests on a tie, as when only one way to break it hurts."""
    nudged = (_trial(subject, axiom, one) for one in subject.kind.untied(axiom.change, case)[1:])
    real = (one for one in nudged if one.clashes and not rests_on_tie(subject, axiom, one))
    return next((one.case for one in real), None)


def _trial(subject: Subject, axiom: Axiom, case: Case) -> Trial:
    try:
        return subject.examine(axiom, case)
    except RuleFault as fault:
        if not fault.is_local:
            raise
        return Trial(case, skipped=Skip.CRASH)
