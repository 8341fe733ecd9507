"""Whether a rule answers in floats, and how coarse they are."""

import sys
from collections.abc import Iterable
from types import FrameType

from allocators import Q
from allocators.numbers import ZERO
from axioms.core.runs import Problem
from axioms.judging.examiner import Examiner
from axioms.judging.faults import HANG, OutOfTime, RuleFault

# Numerical solvers meet their constraints only to about 1e-7, which is single precision.
_SOLVERS = ("scipy.optimize", "highspy", "cvxpy", "pulp", "ortools", "pyomo", "mip", "gurobipy")
_SOLVER_PRECISION = Q(1, 2**23)


def find_roundoff(examiner: Examiner, problems: Iterable[Problem]) -> Q:
    """The precision of the coarsest floats in the answers. Only a hang is raised here; the search
    meets other faults again, on smaller inputs."""
    roundoff = ZERO
    for index, problem in enumerate(problems):
        try:
            found = examiner.run(problem).roundoff
            if found and index < 8 and _calls_a_solver(examiner, problem):
                found = max(found, _SOLVER_PRECISION)
            roundoff = max(roundoff, found)
        except RuleFault as fault:
            if fault.kind == HANG:
                raise
        except OutOfTime:
            break
    return roundoff


def _calls_a_solver(examiner: Examiner, problem: Problem) -> bool:
    if not any(solver in sys.modules for solver in _SOLVERS):
        return False
    modules, outer = set[str](), sys.getprofile()

    def note(frame: FrameType, event: str, argument: object) -> None:
        modules.add(str(frame.f_globals.get("__name__")))

    sys.setprofile(note)
    try:
        examiner.run(problem)
    finally:
        sys.setprofile(outer if callable(outer) else None)
        if enable := getattr(
            outer, "enable", None
        ):  # cProfile's is no function, and installs itself.
            enable()
    return any(module.startswith(_SOLVERS) for module in modules)
