"""Telling a fault from the breaking of a tie, which every rule has to do somehow."""

from axioms.core.axiom import Axiom
from axioms.core.runs import Case
from axioms.subjects.faults import RuleFault
from axioms.subjects.subject import Subject
from axioms.subjects.trials import Trial

ONLY_TIES = "Only ties showed this fault: the search found no counterexample without one."


def rests_on_tie(subject: Subject, axiom: Axiom, trial: Trial) -> bool:
    """Whether the case still fails when it is multiplied up, but passes after some nudge."""

    def fails(case: Case) -> bool | None:
        try:
            again = subject.examine(axiom, case)
        except RuleFault as fault:
            if not fault.is_local:
                raise
            return None
        return None if again.skipped else bool(again.clashes)

    if any(run.draws for run in trial.runs):
        return False  # A sample that passes would show nothing.
    subject = subject.within(whole) if (whole := subject.domain.uncapped) else subject
    if not (cases := subject.kind.untied(axiom.change, trial.case)):
        return False
    return False in map(fails, cases[1:]) and bool(fails(cases[0]))
