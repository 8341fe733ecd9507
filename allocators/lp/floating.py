"""Asking HiGHS, in floats, which constraints are tight at the optimum. It is only a suggestion."""

from collections.abc import Sequence
from math import inf
from typing import Any

from allocators.errors import require
from allocators.lp.constraints import Constraint, Vector
from allocators.numbers import ONE, Q

_QUICK = 5_000  # Fewer rows are solved before Ctrl-C could be missed.
_LARGE = 25_000  # With more, an interior point and its crossover save seconds over the simplex.
_FAR = Q(10**15)


class FloatProgram:
    """A program to maximise, in HiGHS's form: a constraint on one variable is a bound."""

    def __init__(
        self, objective: Vector, constraints: Sequence[Constraint], variables: Sequence[int]
    ) -> None:
        self._highspy = highspy = require("highspy", "proofs")
        column_of = {variable: column for column, variable in enumerate(variables)}
        lower, upper = [-inf] * len(variables), [inf] * len(variables)
        self._lower_from: dict[int, int] = {}
        self._upper_from: dict[int, int] = {}
        self._rows: list[int] = []
        starts, columns, entries, least, most = [0], list[int](), list[float](), [], []
        for index, (terms, constant, equal) in enumerate(constraints):
            if len(terms) == 1:
                ((variable, coefficient),) = terms.items()
                column, bound = column_of[variable], _within_range(-constant / coefficient)
                if (equal or coefficient > 0) and bound > lower[column]:
                    lower[column], self._lower_from[column] = bound, index
                if (equal or coefficient < 0) and bound < upper[column]:
                    upper[column], self._upper_from[column] = bound, index
                continue
            # Scaling in rationals keeps the floats in HiGHS's range, whatever the units.
            size = max(map(abs, terms.values()), default=ONE)
            self._rows.append(index)
            columns += [column_of[variable] for variable in terms]
            entries += [float(coefficient / size) for coefficient in terms.values()]
            starts.append(len(columns))
            least.append(_within_range(-constant / size))
            most.append(least[-1] if equal else inf)

        size = max(map(abs, objective.values()), default=ONE)
        lp = highspy.HighsLp()
        lp.num_col_, lp.num_row_ = len(variables), len(self._rows)
        lp.col_cost_ = [-float(objective.get(variable, 0) / size) for variable in variables]
        lp.col_lower_, lp.col_upper_, lp.row_lower_, lp.row_upper_ = lower, upper, least, most
        lp.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
        lp.a_matrix_.start_, lp.a_matrix_.index_, lp.a_matrix_.value_ = starts, columns, entries
        self.solver = highspy.Highs()
        self.solver.setOptionValue("output_flag", False)
        self.solver.setOptionValue("solver", "ipm" if len(self._rows) > _LARGE else "simplex")
        self.solver.passModel(lp)

    def tight(self) -> list[int] | None:
        """One constraint for each variable, or None if HiGHS finds no optimum.

        The entry ~c stands for "the variable in column c is zero", where no constraint is needed.
        """
        _run(self.solver, interruptible=len(self._rows) > _QUICK)
        basis, status = self.solver.getBasis(), self._highspy.HighsBasisStatus
        if self.solver.getModelStatus() != self._highspy.HighsModelStatus.kOptimal:
            return None
        basic, at_upper = status.kBasic, status.kUpper
        rows = zip(self._rows, basis.row_status, strict=False)
        tight = [index for index, state in rows if state != basic]
        for column, state in enumerate(basis.col_status):
            if state != basic:
                bounds = self._upper_from if state == at_upper else self._lower_from
                tight.append(bounds.get(column, ~column))
        return tight


def _within_range(value: Q) -> float:
    return float(value if -_FAR < value < _FAR else _FAR if value > 0 else -_FAR)


def _run(solver: Any, *, interruptible: bool) -> None:
    if not interruptible:
        solver.run()
        return
    # Python notices Ctrl-C only while it waits, so the solver gets a thread of its own.
    solver.HandleUserInterrupt = True
    thread = solver.startSolve()
    try:
        while not solver.wait(0.1)[0]:
            pass
    finally:
        solver.cancelSolve()
        thread.join()
