"""Large sparse programs with an exact answer, and its proof.

HiGHS suggests which constraints are tight. Rational elimination then gives the point and the
weights, and every constraint and sign is tested. Where rounding misled HiGHS, exact simplex steps
go on from its suggestion, by Bland's rule.
"""

from collections.abc import Sequence
from contextlib import suppress

from allocators.lp.constraints import Conflict, Constraint, Optimum, Undecided, Vector
from allocators.lp.elimination import Elimination, dot
from allocators.lp.floating import FloatProgram
from allocators.numbers import ONE, ZERO, Q

MAX_WORK = 5_000_000
"""Exact steps times constraints."""


def maximise(objective: Vector, constraints: Sequence[Constraint]) -> Optimum | Conflict:
    """Variables are free but for the constraints, which must bound the objective.

    Raises Undecided if that takes more than MAX_WORK.
    """
    variables = variables_of(objective, constraints)
    tight = FloatProgram(objective, constraints, variables).tight()
    if tight is None and isinstance(found := satisfy(constraints), Conflict):
        return found
    return _Simplex(constraints, variables, tight).finish(objective)


def satisfy(
    constraints: Sequence[Constraint], costs: Sequence[Q] | None = None
) -> Vector | Conflict:
    """A point that meets the constraints, or a conflict that tends to avoid the costly ones.

    Each constraint may fall short by its cost times one common slack, which is minimised.
    """
    variables = variables_of({}, constraints)
    slack = max(variables, default=0) + 1
    relaxed, sources = [], []
    for index, (terms, constant, equal) in enumerate(constraints):
        room = {slack: ONE if costs is None else costs[index]}
        relaxed.append(Constraint({**terms, **room}, constant))
        sources.append((index, 1))
        if equal:
            relaxed.append(Constraint({key: -c for key, c in terms.items()} | room, -constant))
            sources.append((index, -1))
    relaxed.append(Constraint({slack: ONE}, ZERO))
    objective, variables = {slack: -ONE}, [*variables, slack]
    tight = FloatProgram(objective, relaxed, variables).tight()
    best = _Simplex(relaxed, variables, tight).finish(objective)
    assert isinstance(best, Optimum), "Enough slack meets every constraint."
    if not best.value:
        return best.point
    return Conflict({sources[row][0]: sources[row][1] * w for row, w in best.weights.items()})


def variables_of(objective: Vector, constraints: Sequence[Constraint]) -> list[int]:
    return sorted(set(objective).union(*(constraint.terms for constraint in constraints)))


class _Simplex:
    """A vertex, as one tight constraint for each variable. Below zero, an index is a stopgap that
    holds a variable at zero, and gives way as soon as anything pushes it."""

    def __init__(
        self, constraints: Sequence[Constraint], variables: Sequence[int], tight: list[int] | None
    ) -> None:
        self._constraints, self._variables = constraints, variables
        self._work = 0
        if tight is not None and len(tight) == len(variables):
            with suppress(ZeroDivisionError):  # The suggestion is singular in exact arithmetic.
                self._move_to(tight)
                return
        self._move_to([~column for column in range(len(variables))])

    def finish(self, objective: Vector) -> Optimum | Conflict:
        downhill = {variable: -coefficient for variable, coefficient in objective.items()}
        weights = self._factors.express(downhill)
        # Without the weights of the wrong sign, this vertex is optimal for a nearby objective.
        nearby = {index: w for index, w in weights.items() if not self._gives_way(index, -w)}
        while (broken := self._first_broken()) is not None:
            if conflict := self._mend(broken, nearby):
                return conflict
        while True:
            weights = self._factors.express(downhill)
            wrong = [index for index, w in weights.items() if self._gives_way(index, -w)]
            if not wrong:
                return Optimum(dot(objective, self._point), self._point, weights)
            self._improve(min(wrong), weights[min(wrong)])

    def _move_to(self, tight: list[int]) -> None:
        rows = {
            index: self._constraints[index]
            if index >= 0
            else Constraint({self._variables[~index]: ONE}, ZERO)
            for index in tight
        }
        self._factors = Elimination({index: row.terms for index, row in rows.items()})
        self._point = self._factors.solve({index: -row.constant for index, row in rows.items()})
        self._tight = tight

    def _swap(self, leaving: int, entering: int) -> None:
        self._work += len(self._constraints)
        if self._work > MAX_WORK:
            raise Undecided("Floating point is too coarse for this linear program.")
        self._move_to([entering if index == leaving else index for index in self._tight])

    def _gives_way(self, index: int, push: Q) -> bool:
        """Whether a tight constraint's value may move in this direction."""
        return index < 0 or (push > 0 and not self._constraints[index].equal)

    def _first_broken(self) -> int | None:
        broken = (i for i, one in enumerate(self._constraints) if not one.holds(self._point))
        return next(broken, None)

    def _mend(self, broken: int, weights: dict[int, Q]) -> Conflict | None:
        """A dual step, which makes this constraint tight and brings `weights` up to date."""
        constraint = self._constraints[broken]
        sign = ONE if constraint.value(self._point) < 0 else -ONE
        parts = self._factors.express({key: sign * c for key, c in constraint.terms.items()})
        helpful = [
            (weights.get(index, ZERO) / part, index)
            for index, part in parts.items()
            if self._gives_way(index, part)
        ]
        if not helpful:
            return Conflict({broken: sign} | {index: -part for index, part in parts.items()})
        step, leaving = min(helpful)
        for index, part in parts.items():
            weights[index] = weights.get(index, ZERO) - step * part
        weights[broken] = sign * step
        self._swap(leaving, broken)
        return None

    def _improve(self, leaving: int, weight: Q) -> None:
        """A primal step, away from a constraint that holds the objective back no longer."""
        direction = self._factors.solve({leaving: -weight})
        blocking = [
            (constraint.value(self._point) / -rate, index)
            for index, constraint in enumerate(self._constraints)
            if (rate := dot(constraint.terms, direction)) and (rate < 0 or constraint.equal)
        ]
        if not blocking:
            raise ArithmeticError("The linear program is unbounded.")
        self._swap(leaving, min(blocking)[1])
