"""A solver for two variables that needs no z3: cylindrical decomposition, at rational points only.

Between two roots of the projection, the curves neither cross nor turn, so one x stands for all.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from math import prod
from typing import Any

from flint import fmpq_poly

from allocators import Q
from allocators.numbers import ZERO
from axioms.symbolic.algebra import Condition
from axioms.symbolic.monotone import some_budgets
from axioms.symbolic.roots import Real, Root, between, ceiling, floor, real_roots, to_flint
from axioms.symbolic.solving.finder import Failure, Question
from axioms.symbolic.symbol import sign

_MAX_DEGREE = 6
_WHOLE_TRIES = 200


class PlaneSolver:
    """For questions whose conditions keep both variables at or below `most`."""

    def __init__(self, most: Q) -> None:
        self._end = floor(most) + 1

    def solve(self, question: Question, attempt: int) -> dict[int, Q] | Failure:
        conditions, whole = question.conditions, bool(question.whole)
        curves = {f: question.algebra.factors[f] for c in conditions for f in c.factors}
        if any(curve.total_degree() > _MAX_DEGREE for curve in curves.values()):
            return Failure.UNDECIDED
        certain = True
        for start, end in self._cells(list(_projection(list(curves.values())))):
            x = _inside(start, end)
            if self._height(curves, conditions, x, False) is None:
                # At an irrational height there may still be a curve with rational points on it.
                certain &= start is end or not self._meets_a_curve(curves, conditions, x)
                continue
            tries = [x]
            if whole and start is end:
                tries = [x] if floor(x) == x else []
            elif whole:
                tries = some_budgets(start, end, True, _WHOLE_TRIES)
                certain &= len(tries) >= ceiling(end) - floor(start) - 1
            for x in tries:
                if (y := self._height(curves, conditions, x, whole)) is not None:
                    return {0: x, 1: y}
        return Failure.IMPOSSIBLE if certain else Failure.UNDECIDED

    def _roots(self, polynomials: Sequence[Any]) -> list[Real]:
        found = sorted(r for p in polynomials for r in real_roots(p) if ZERO < r < self._end)
        return [ZERO, *(b for a, b in pairwise([ZERO, *found]) if a != b), self._end]

    def _cells(self, polynomials: Sequence[Any]) -> list[tuple[Real, Real]]:
        """The open intervals between roots, then the rational roots as (root, root)."""
        roots = self._roots(polynomials)
        return [*pairwise(roots), *((root, root) for root in roots if type(root) is Q)]

    def _height(
        self, curves: dict[int, Any], conditions: Sequence[Condition], x: Q, whole: bool
    ) -> Q | None:
        sections = _sections(curves, x)
        for start, end in self._cells(list(sections.values())):
            y = _inside(start, end)
            signs = {f: sign(section(to_flint(y))) for f, section in sections.items()}
            if (not whole or floor(y) == y) and _hold(conditions, signs):
                return y
        return None

    def _meets_a_curve(self, curves: dict[int, Any], conditions: Sequence[Condition], x: Q) -> bool:
        sections = _sections(curves, x)
        for root, above in pairwise(self._roots(list(sections.values()))):
            if isinstance(root, Root):
                y = to_flint(between(root, above))
                signs = {
                    f: 0 if (section % root.polynomial).is_zero() else sign(section(y))
                    for f, section in sections.items()
                }
                if _hold(conditions, signs):
                    return True
        return False


def _inside(start: Real, end: Real) -> Q:
    return start if start is end and isinstance(start, Q) else between(start, end)


def _hold(conditions: Sequence[Condition], signs: dict[int, int]) -> bool:
    return all(prod(signs[f] for f in c.factors) in c.signs for c in conditions)


def _sections(curves: dict[int, Any], x: Q) -> dict[int, Any]:
    return {f: _in_one_variable(curve.subs({"x0": to_flint(x)}), 1) for f, curve in curves.items()}


def _projection(curves: Sequence[Any]) -> Iterator[Any]:
    slanted = [curve for curve in curves if curve.degrees()[1]]
    for curve in curves:
        yield _in_one_variable(curve.subs({"x1": 0}), 0)
    for curve in slanted:
        # This resultant is the leading coefficient times the discriminant.
        yield _in_one_variable(curve.resultant(curve.derivative("x1"), "x1"), 0)
    for first, second in combinations(slanted, 2):
        yield _in_one_variable(first.resultant(second, "x1"), 0)


def _in_one_variable(polynomial: Any, index: int) -> Any:
    coefficients = {int(exponents[index]): value for exponents, value in polynomial.terms()}
    return fmpq_poly([coefficients.get(e, 0) for e in range(max(coefficients, default=0) + 1)])
