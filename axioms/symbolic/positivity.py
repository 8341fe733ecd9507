"""Reading a polynomial's sign off its coefficients, with no solver.

A variable x between lo and hi is written (lo + hi * y) / (1 + y), for y from 0 to infinity. If all
coefficients then have one sign, so has the polynomial. (They are its Bernstein coefficients.)
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from axioms.symbolic.symbol import ANY_SIGN, IS_ZERO, Signs, sign

_MAX_TERMS = 5_000


class Enclosure(NamedTuple):
    """The range of one variable.

    Each end is a polynomial, and may not use a variable whose range is listed earlier. If `high` is
    None, `low` must be zero.
    """

    variable: int
    low: Any
    high: Any
    reaches_low: bool = True
    reaches_high: bool = True


def evident_signs(polynomial: Any, ranges: Sequence[Enclosure]) -> Signs:
    """The signs that are not ruled out. A variable with no range is from zero up."""
    ends = {index: [0] for index in range(polynomial.context().nvars())}
    for index, low, high, reaches_low, reaches_high in ranges:
        ends[index] = [0] * reaches_low
        if high is not None:
            if len(polynomial) > _MAX_TERMS:
                return ANY_SIGN
            degree = int(polynomial.degrees()[index])
            ends[index] += [degree] * reaches_high
            polynomial = _stretched(polynomial, index, degree, low, high)
    signs = frozenset(map(sign, polynomial.coeffs()))
    if len(signs) != 1:
        return ANY_SIGN
    reached = [(index, exponents) for index, exponents in ends.items() if exponents]
    return signs if _never_vanishes(polynomial.monoms(), reached) else signs | IS_ZERO


def _stretched(polynomial: Any, index: int, degree: int, low: Any, high: Any) -> Any:
    y = polynomial.context().gens()[index]
    total = polynomial * 0
    for power in range(degree + 1):
        polynomial, coefficient = divmod(polynomial, y)
        total += coefficient * (low + high * y) ** power * (1 + y) ** (degree - power)
    return total


def _never_vanishes(terms: list[Any], ends: list[tuple[int, list[int]]]) -> bool:
    """Whether some term is left at each corner: at 0 or infinity, only one power of y counts."""
    if not terms or not ends:
        return bool(terms)
    index, exponents = ends[0]
    return all(
        _never_vanishes([term for term in terms if term[index] == exponent], ends[1:])
        for exponent in set(exponents)
    )
