"""Feasibility beside another axiom's verdict: whether a tolerance or a shrink gave it away."""

from dataclasses import replace

from allocators import Q
from axioms.catalogue.feasibility import feasibility
from axioms.core.axiom import Axiom
from axioms.core.runs import Case, Run
from axioms.subjects.pooling import pooled
from axioms.subjects.subject import Subject
from axioms.subjects.tolerance import Tolerances, stated_tolerance
from axioms.subjects.trials import Trial

_LIKE_ROUNDING = Q(1, 10**6)


def loosened_feasibility(subject: Subject, axiom: Axiom) -> str | None:
    """A caveat, if feasibility has a wide tolerance only because all axioms were given it."""
    gap = subject.tolerances.common
    if axiom is not feasibility or gap is None or axiom.name in subject.tolerances.by_axiom:
        return None
    if gap <= max(_LIKE_ROUNDING, stated_tolerance(None, subject.roundoff)):
        return None
    shown = f"{float(gap):g}"
    return (
        f"The one tolerance loosens feasibility too: the rule may overspend or underspend k by "
        f"{float(100 * gap):g}%, and a share may lie {shown} outside 0 to 1. To loosen one axiom "
        f'only, pass tolerance={{"equalized_odds": "{shown}"}}, or --tolerance '
        f"equalized_odds={shown}."
    )


def infeasibility(subject: Subject, trial: Trial) -> int:
    """0 if the trial's answers are feasible, 1 if only within the caller's tolerance, else 2."""

    def breaks(judge: Subject, run: Run) -> bool:
        axiom = pooled(feasibility, run.population)
        return bool(judge.examine(axiom, Case(run.population, run.k), run).clashes)

    strict = replace(subject, tolerances=Tolerances())
    suspects = [run for run in trial.runs if breaks(strict, run)]
    return bool(suspects) + any(breaks(subject, run) for run in suspects)
