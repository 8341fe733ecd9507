"""Between SymPy's formulas and the numbers that a rule gets. No text is ever parsed by SymPy."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from allocators import InputError, Q, exact
from allocators.errors import require
from allocators.numbers import ONE, ZERO
from axioms.symbolic.symbol import (
    IS_ZERO,
    MAX_EXPONENT,
    NEGATIVE,
    NOT_NEGATIVE,
    NOT_POSITIVE,
    NOT_ZERO,
    POSITIVE,
    sign,
)

sympy = require("sympy", "proofs")

Expression: TypeAlias = Any
"""A SymPy expression or condition. SymPy has no type annotations."""

Values: TypeAlias = Mapping[Expression, Any]
"""For each symbol a `Q`, or a symbol of the prover's."""

SIGNS = {
    "<": NEGATIVE,
    "<=": NOT_POSITIVE,
    "==": IS_ZERO,
    "!=": NOT_ZERO,
    ">=": NOT_NEGATIVE,
    ">": POSITIVE,
}


def rational(number: Any) -> Expression:
    return sympy.Rational(int(number.numerator), int(number.denominator))


def read_formula(given: Any) -> Expression:
    """A quotient of polynomials. A float means the decimal that it prints as."""
    if not isinstance(given, sympy.Basic):
        return rational(exact(given))
    formula = given.xreplace({one: rational(exact(float(one))) for one in given.atoms(sympy.Float)})
    for part in sympy.preorder_traversal(formula):
        power = part.is_Pow and part.exp.is_Integer and abs(part.exp) <= MAX_EXPONENT
        if not (power or part.is_Add or part.is_Mul or part.is_Symbol or part.is_Rational):
            raise InputError(
                f"{part} is not made of rationals, symbols, + - * / and whole powers "
                f"up to {MAX_EXPONENT}."
            )
    if any(sympy.cancel(divisor) == 0 for divisor in divisors(formula)):
        raise InputError(f"{formula} divides by zero.")
    return formula


def divisors(formula: Expression) -> list[Expression]:
    return [
        part.base for part in sympy.postorder_traversal(formula) if part.is_Pow and part.exp < 0
    ]


def value(formula: Any, values: Values) -> Any:
    """What a formula comes to, or a step with formulas in it. On symbols it takes no branch, so
    the caller must demand that no divisor is zero."""
    if type(formula) is tuple:
        return tuple(value(part, values) for part in formula)
    return _compiled(formula)(values) if isinstance(formula, sympy.Basic) else formula


def meets(condition: Expression, values: Values) -> bool:
    """Whether plain numbers meet a condition, which they do not where it is undefined."""
    try:
        difference = value(condition.lhs, values) - value(condition.rhs, values)
    except ZeroDivisionError:
        return False
    return sign(difference) in SIGNS[condition.rel_op]


@lru_cache(maxsize=10_000)
def _compiled(formula: Expression) -> Callable[[Values], Any]:
    """SymPy's own substitution is a hundred times slower, and cannot take the prover's symbols."""
    if formula.is_Rational:
        constant = Q(formula.p, formula.q)
        return lambda values: constant
    if formula.is_Symbol:
        return lambda values: values[formula]
    parts = list(map(_compiled, formula.args))
    if formula.is_Add:
        return lambda values: sum([part(values) for part in parts], ZERO)
    if formula.is_Mul:
        return lambda values: math.prod([part(values) for part in parts], start=ONE)
    if formula.is_Pow:
        exponent = int(formula.exp)
        return lambda values: _power(parts[0](values), exponent)
    assert isinstance(formula, sympy.floor), formula
    return lambda values: Q(math.floor(parts[0](values)))


def _power(base: Any, exponent: int) -> Any:
    return base**exponent if exponent > 0 or type(base) is Q else base._reciprocal() ** -exponent
