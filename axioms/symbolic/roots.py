"""Exact real roots of polynomials in one variable, and rationals that lie between them."""

import math
from collections.abc import Iterator
from typing import Any, TypeAlias

from flint import fmpq, fmpq_poly
from gmpy2 import mpz

from allocators import Q

Real: TypeAlias = "Q | Root"


def to_flint(value: Q) -> Any:
    return fmpq(int(value.numerator), int(value.denominator))


def from_flint(value: Any) -> Q:
    return Q(int(value.p), int(value.q))


class Root:
    """An irrational number: the only root of an irreducible polynomial between low and high."""

    __slots__ = ("high", "index", "low", "polynomial")

    def __init__(self, polynomial: Any, index: int, low: Q, high: Q) -> None:
        self.polynomial, self.index, self.low, self.high = polynomial, index, low, high

    def narrow(self) -> None:
        middle = (self.low + self.high) / 2
        if (self.polynomial(to_flint(middle)) > 0) == (self.polynomial(to_flint(self.low)) > 0):
            self.low = middle
        else:
            self.high = middle

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is Root
            and self.index == other.index
            and bool(self.polynomial == other.polynomial)
        )

    def __lt__(self, other: Real) -> bool:
        return self != other and _apart(self, other)[0]

    def __gt__(self, other: Real) -> bool:
        return self != other and not _apart(self, other)[0]


def _apart(first: Real, second: Real) -> tuple[bool, Q, Q]:
    """Whether the first of two different numbers is less, and a rational gap between them."""
    while True:
        (low, high), (other_low, other_high) = _bounds(first), _bounds(second)
        if high < other_low:
            return True, high, other_low
        if other_high < low:
            return False, other_high, low
        for number in (first, second):
            if type(number) is Root:
                number.narrow()


def _bounds(number: Real) -> tuple[Q, Q]:
    return (number.low, number.high) if isinstance(number, Root) else (number, number)


def real_roots(polynomial: Any) -> list[Real]:
    """The distinct real roots, in no order. A constant has none."""
    if polynomial.degree() == 1:
        return [from_flint(-polynomial[0] / polynomial[1])]
    found: list[Real] = []
    for factor, _ in polynomial.numer().factor()[1] if polynomial.degree() > 1 else ():
        monic = fmpq_poly(factor) / factor[factor.degree()]
        if monic.degree() == 1:
            found.append(from_flint(-monic[0]))
            continue
        # FLINT's enclosures are certified and disjoint, and a real root's is exactly real.
        balls = [root.real for root, _ in factor.complex_roots() if root.imag.is_zero()]
        centred = sorted((_dyadic(ball.mid()), _dyadic(ball.rad())) for ball in balls)
        found += [Root(monic, i, mid - rad, mid + rad) for i, (mid, rad) in enumerate(centred)]
    return found


def _dyadic(ball: Any) -> Q:
    mantissa, exponent = ball.man_exp()
    return int(mantissa) * Q(2) ** int(exponent)


def floor(number: Real) -> Q:
    while isinstance(number, Root) and math.floor(number.low) != math.floor(number.high):
        number.narrow()
    return Q(math.floor(_bounds(number)[0]))


def ceiling(number: Real) -> Q:
    return floor(number) + 1 if isinstance(number, Root) else Q(math.ceil(number))


def between(low: Real, high: Real) -> Q:
    """A rational strictly between the two, with a small denominator."""
    _, start, end = _apart(low, high)
    # The continued fraction so far maps x to (ax + b) / (cx + d).
    a, b, c, d = map(mpz, (1, 0, 0, 1))
    while (whole := math.floor(start)) + 1 >= end:
        a, b, c, d = a * whole + b, a, c * whole + d, c
        if start == whole:
            whole = math.floor(1 / (end - whole))
            break
        start, end = 1 / (end - whole), 1 / (start - whole)
    return Q(a * (whole + 1) + b, c * (whole + 1) + d)


def approaching(start: Q, end: Real) -> Iterator[Q]:
    """Rationals that go from `start` towards `end`, and come as close as you like."""
    while True:
        yield start
        rising = _apart(start, end)[0]
        if isinstance(end, Root):
            for _ in range(4):
                end.narrow()
        near = _bounds(end)[0 if rising else 1]
        start = between(*sorted((near + (start - near) / 16, near)))
