"""Feasibility beside another axiom's verdict: whether a tolerance or a shrink gave it away."""

from dataclasses import replace

from allocators import Q
from axioms.catalogue.definition import Axiom
from axioms.catalogue.feasibility import feasibility
from axioms.core.runs import Case, Run
from axioms.judging.examiner import Examiner
from axioms.judging.pooling import pooled
from axioms.judging.tolerance import Tolerances, stated_tolerance
from axioms.judging.trials import Trial

_LIKE_ROUNDING = Q(1, 10**6)


def loosened_feasibility(examiner: Examiner, axiom: Axiom) -> str | None:
    """A caveat, if feasibility has a wide tolerance only because all axioms were given it."""
    gap = examiner.tolerances.common
    if axiom is not feasibility or gap is None or axiom.name in examiner.tolerances.by_axiom:
        return None
    if gap <= max(_LIKE_ROUNDING, stated_tolerance(None, examiner.roundoff)):
        return None
    shown = f"{float(gap):g}"
    return (
        f"The one tolerance loosens feasibility too: the rule may overspend or underspend k by "
        f"{float(100 * gap):g}%, and a share may lie {shown} outside 0 to 1. To loosen one axiom "
        f'only, pass tolerance={{"equalized_odds": "{shown}"}}, or --tolerance '
        f"equalized_odds={shown}."
    )


def infeasibility(examiner: Examiner, trial: Trial | None) -> int:
    """0 if the trial's answers are feasible, 1 if only within the caller's tolerance, else 2."""

    def breaks(judge: Examiner, run: Run) -> bool:
        axiom = pooled(feasibility, run.instance)
        judged = judge.examine(axiom, Case(run.instance, run.k), lambda problem: run)
        return bool(judged and judged.clashes)

    strict = replace(examiner, tolerances=Tolerances())
    suspects = [run for run in (trial.runs if trial else ()) if breaks(strict, run)]
    return bool(suspects) + any(breaks(examiner, run) for run in suspects)
