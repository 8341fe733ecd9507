"""Linear programs with an exact answer: HiGHS proposes a basis, and rationals have the last word.

Every variable has two finite bounds, so any basis is dual feasible once the other variables sit at
the bound that their reduced cost asks for. If rounding misled HiGHS, dual simplex steps repair it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from allocators.errors import require
from allocators.numbers import ONE, ZERO, Q


class Variable(NamedTuple):
    """A variable between 0 and `upper`, with its coefficient in each row where it has one."""

    cost: Q
    upper: Q
    column: dict[int, Q]


def minimise(variables: Sequence[Variable], limits: Sequence[Q]) -> tuple[list[Q], list[Q]]:
    """Minimise the cost with each row at most its limit. Returns the values and the rows' duals.

    The program must be feasible.
    """
    # A slack's upper bound is out of reach, so it never affects the duals.
    room = [limit + 1 for limit in limits]
    for variable in variables:
        for row, coefficient in variable.column.items():
            room[row] += abs(coefficient) * variable.upper
    everything = [*variables, *(Variable(ZERO, most, {row: ONE}) for row, most in enumerate(room))]
    basis, at_upper = _proposal(variables, limits)
    try:
        values, duals = _dual_simplex(everything, limits, basis, at_upper)
    except ZeroDivisionError:  # The proposed basis is singular in exact arithmetic.
        values, duals = _dual_simplex(everything, limits, _slacks(variables, limits), set())
    return values[: len(variables)], duals


def _slacks(variables: Sequence[Variable], limits: Sequence[Q]) -> list[int]:
    return list(range(len(variables), len(variables) + len(limits)))


def _proposal(variables: Sequence[Variable], limits: Sequence[Q]) -> tuple[list[int], set[int]]:
    """The basic variables and those at their upper bound, according to floating point."""
    highspy = require("highspy", "admissions")
    # Scaling in rationals keeps the floats in the range that HiGHS accepts, whatever the units.
    row_size = [abs(limit) for limit in limits]
    for variable in variables:
        for row, coefficient in variable.column.items():
            row_size[row] = max(row_size[row], abs(coefficient) * variable.upper)
    row_size = [size or ONE for size in row_size]
    costs = [variable.cost * variable.upper for variable in variables]
    sizes = sorted(abs(cost) for cost in costs if cost) or [ONE]
    cost_size = max(sizes[len(sizes) // 2], sizes[-1] / 10**9)

    lp = highspy.HighsLp()
    lp.num_col_, lp.num_row_ = len(variables), len(limits)
    lp.col_cost_ = [float(cost / cost_size) for cost in costs]
    lp.col_lower_, lp.col_upper_ = [0.0] * len(variables), [1.0] * len(variables)
    lp.row_lower_ = [-highspy.kHighsInf] * len(limits)
    lp.row_upper_ = [float(limit / size) for limit, size in zip(limits, row_size, strict=True)]
    starts, rows, entries = [0], [], []
    for _, upper, column in variables:
        rows += list(column)
        entries += [float(value * upper / row_size[row]) for row, value in column.items()]
        starts.append(len(rows))
    lp.a_matrix_.start_, lp.a_matrix_.index_, lp.a_matrix_.value_ = starts, rows, entries

    solver = highspy.Highs()
    for option, value in (("output_flag", False), ("solver", "simplex"), ("presolve", "off")):
        solver.setOptionValue(option, value)
    solver.passModel(lp)
    solver.run()
    found, status = solver.getBasis(), highspy.HighsBasisStatus
    columns = list(found.col_status)
    basis = [j for j, s in enumerate([*columns, *found.row_status]) if s == status.kBasic]
    if not found.valid or len(basis) != len(limits):
        return _slacks(variables, limits), set()
    return basis, {j for j, s in enumerate(columns) if s == status.kUpper}


def _dual_simplex(
    variables: Sequence[Variable], limits: Sequence[Q], basis: list[int], at_upper: set[int]
) -> tuple[list[Q], list[Q]]:
    """Returns only when the basis is both primal and dual feasible, which proves it optimal."""
    import flint

    while True:
        matrix = flint.fmpq_mat(len(basis), len(basis))
        for place, j in enumerate(basis):
            for row, coefficient in variables[j].column.items():
                matrix[row, place] = _to_flint(coefficient)
        duals = _solve(matrix.transpose(), [variables[j].cost for j in basis])
        reduced = [variable.cost - _times(duals, variable) for variable in variables]
        at_upper = {j for j, d in enumerate(reduced) if d < 0 or (d == 0 and j in at_upper)}
        at_upper -= set(basis)

        values, left = [ZERO] * len(variables), list(limits)
        for j in at_upper:
            values[j] = variables[j].upper
            for row, coefficient in variables[j].column.items():
                left[row] -= coefficient * values[j]
        for j, value in zip(basis, _solve(matrix, left), strict=True):
            values[j] = value
        outside = [j for j in basis if not 0 <= values[j] <= variables[j].upper]
        if not outside:
            return values, duals

        leaving = min(outside)
        too_high = values[leaving] > 0
        excess = values[leaving] - variables[leaving].upper if too_high else -values[leaving]
        unit = [(ONE if too_high else -ONE) if j == leaving else ZERO for j in basis]
        direction = _solve(matrix.transpose(), unit)
        helpers = []
        for j, variable in enumerate(variables):
            help_ = _times(direction, variable) * (-1 if j in at_upper else 1)
            if help_ > 0 and j != leaving:
                helpers.append((abs(reduced[j]) / help_, j, help_ * variable.upper))
        entering, flipped = _ratio_test(sorted(helpers), excess)
        at_upper ^= flipped
        if too_high:
            at_upper.add(leaving)
        basis[basis.index(leaving)] = entering


def _ratio_test(helpers: Sequence[tuple[Q, int, Q]], excess: Q) -> tuple[int, set[int]]:
    """The variable that enters, and those that cross to their other bound on the way."""
    for passed, (step, j, capacity) in enumerate(helpers):
        excess -= capacity
        if excess <= 0:
            if step == 0:  # No progress, so follow Bland's rule, which cannot cycle.
                return helpers[0][1], set()
            return j, {helper[1] for helper in helpers[:passed]}
    raise ArithmeticError("The linear program is infeasible.")


def _times(row: Sequence[Q], variable: Variable) -> Q:
    return sum([row[i] * coefficient for i, coefficient in variable.column.items()], ZERO)


def _to_flint(value: Q) -> Any:
    import flint

    return flint.fmpq(int(value.numerator), int(value.denominator))


def _solve(matrix: Any, right: Sequence[Q]) -> list[Q]:
    column = type(matrix)(len(right), 1, [_to_flint(value) for value in right])
    return [Q(int(value.p), int(value.q)) for value in matrix.solve(column).entries()]
