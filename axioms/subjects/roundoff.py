"""Whether a rule answers in floats, and how coarse they are."""

import sys
from collections.abc import Callable, Iterable
from types import FrameType

from allocators import Q
from allocators.numbers import ZERO
from axioms.core.runs import Problem, Run
from axioms.subjects.faults import HANG, OutOfTime, RuleFault
from axioms.subjects.tracing import Tracer

# Numerical solvers meet their constraints only to about 1e-7, which is single precision.
_SOLVERS = ("scipy.optimize", "highspy", "cvxpy", "pulp", "ortools", "pyomo", "mip", "gurobipy")
_SOLVER_PRECISION = Q(1, 2**23)


class _Modules(Tracer):
    """The modules whose code a call runs."""

    def __init__(self) -> None:
        self.names = set[str]()

    def entering(self, frame: FrameType, event: str, argument: object) -> None:
        self.names.add(str(frame.f_globals.get("__name__")))


def find_roundoff(run: Callable[[Problem, Tracer | None], Run], problems: Iterable[Problem]) -> Q:
    """The precision of the coarsest floats in the answers. Only a hang is raised here; the search
    meets other faults again, on smaller inputs."""
    roundoff, modules = ZERO, _Modules()
    for index, problem in enumerate(problems):
        try:
            found = run(problem, None).roundoff
            if found and index < 8 and any(solver in sys.modules for solver in _SOLVERS):
                run(problem, modules)
            roundoff = max(roundoff, found)
        except RuleFault as fault:
            if fault.kind == HANG:
                raise
        except OutOfTime:
            break
    solved = any(name.startswith(_SOLVERS) for name in modules.names)
    return max(roundoff, _SOLVER_PRECISION) if solved else roundoff
