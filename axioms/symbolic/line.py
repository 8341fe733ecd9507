"""Symbols that are functions of the budget alone, on one piece of its range."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from flint import fmpq_poly

from allocators import Q
from allocators.numbers import ONE, ZERO
from axioms.symbolic.roots import Real, between, ceiling, floor, from_flint, real_roots, to_flint
from axioms.symbolic.symbol import Path, Signs, Symbol, sign

MAX_DEGREE = 48
MAX_BITS = 400_000

_UNIT = fmpq_poly([1])


class BudgetPiece(Path):
    """A path of the sweep: the open interval of budgets from `low` to `high`.

    The rule is run just to the right of `probe`. Each comparison moves the ends in, to the nearest
    budgets at which its answer can change.
    """

    def __init__(self, low: Real, high: Real, whole: bool) -> None:
        self.low, self.high, self.whole = low, high, whole
        self.probe: Q = low if type(low) is Q else between(low, high)

    def budget(self) -> "Linear":
        return Linear(self, ZERO, ONE)

    def cut(self, root: Real) -> None:
        if root > self.probe:
            if root < self.high:
                self.high = root
        elif root > self.low:
            self.low = root

    def sign_of(self, polynomial: Any) -> int:
        """The polynomial's sign just to the right of the probe. Its roots cut the piece."""
        for root in real_roots(polynomial):
            self.cut(root)
        probe = to_flint(self.probe)
        while not (value := polynomial(probe)):
            polynomial = polynomial.derivative()
        return sign(value)

    def sample(self) -> Q:
        """A budget inside the piece, and a whole one if there is any."""
        return between(self.low, self.high)

    def is_empty(self) -> bool:
        return self.whole and floor(self.low) + 1 >= ceiling(self.high)

    def stretches(self, number: Any, signs: Signs) -> Iterator[tuple[Real, Real]]:
        """The open intervals of this piece on which a number has one of these non-zero signs."""
        low, high = self.low, self.high
        if type(number) is Q:
            if sign(number) in signs:
                yield low, high
        elif type(number) is Linear:
            root, rising = -number._height / number._slope, sign(number._slope)
            if -rising in signs and root > low:
                yield low, min(root, high)
            if rising in signs and root < high:
                yield max(root, low), high
        else:
            top, bottom = polynomials(number)
            roots = [root for root in real_roots(top) + real_roots(bottom) if low < root < high]
            for start, end in pairwise([low, *sorted(roots), high]):
                if sign(value_at(number, between(start, end))) in signs:
                    yield start, end


class _OfBudget(Symbol):
    __slots__ = ()

    def _plus(self, other: Any) -> Any:
        (a, b), (c, d) = polynomials(self), polynomials(other)
        if d is _UNIT:
            return quotient(self._path, a + c * b, b, reduced=True)
        return quotient(self._path, *((a + c, b) if b == d else (a * d + c * b, b * d)))

    def _times(self, other: Any) -> Any:
        (a, b), (c, d) = polynomials(self), polynomials(other)
        return quotient(self._path, a * c, b * d, reduced=type(other) is Q and bool(other))

    def _inverse(self) -> Any:
        top, bottom = polynomials(self)
        self._path.sign_of(top)
        return quotient(self._path, bottom, top)

    def _has_sign(self, signs: Signs) -> bool:
        top, bottom = polynomials(self)
        return self._path.sign_of(top) * self._path.sign_of(bottom) in signs

    def _value(self) -> Q:
        return value_at(self, self._path.sample())


class Linear(_OfBudget):
    """height + slope * k. It serves most rules, and is several times quicker than a Ratio."""

    __slots__ = ("_height", "_slope")

    def __init__(self, path: BudgetPiece, height: Q, slope: Q) -> None:
        self._path, self._height, self._slope = path, height, slope

    def _plus(self, other: Any) -> Any:
        if type(other) is Q:
            return Linear(self._path, self._height + other, self._slope)
        if type(other) is not Linear:
            return super()._plus(other)
        height, slope = self._height + other._height, self._slope + other._slope
        return Linear(self._path, height, slope) if slope else height

    def _times(self, other: Any) -> Any:
        if type(other) is not Q:
            return super()._times(other)
        return Linear(self._path, self._height * other, self._slope * other) if other else other

    def _has_sign(self, signs: Signs) -> bool:
        root = -self._height / self._slope
        self._path.cut(root)
        return (-1 if (root > self._path.probe) == (self._slope > 0) else 1) in signs


class Ratio(_OfBudget):
    """A quotient of polynomials in k, in lowest terms."""

    __slots__ = ("_bottom", "_top")

    def __init__(self, path: BudgetPiece, top: Any, bottom: Any) -> None:
        self._path, self._top, self._bottom = path, top, bottom


def quotient(path: BudgetPiece, top: Any, bottom: Any, reduced: bool = False) -> Any:
    if not reduced:
        common = top.gcd(bottom) * bottom[bottom.degree()]
        top, bottom = top // common, bottom // common
    if bottom.degree() == 0 and top.degree() <= 1:
        height, slope = from_flint(top[0]), from_flint(top[1])
        return Linear(path, height, slope) if slope else height
    too_long = max(top.degree(), bottom.degree()) > MAX_DEGREE
    if too_long or top.numer().height_bits() > MAX_BITS:
        path.refuse("builds a formula that is too large")
    return Ratio(path, top, bottom)


def polynomials(number: Any) -> tuple[Any, Any]:
    """The numerator and the denominator of a Q, a Linear or a Ratio."""
    if type(number) is Ratio:
        return number._top, number._bottom
    terms = (number,) if type(number) is Q else (number._height, number._slope)
    return fmpq_poly([to_flint(term) for term in terms]), _UNIT


def value_at(number: Any, k: Q) -> Q:
    if type(number) is Linear:
        return number._height + number._slope * k
    if type(number) is Ratio:
        point = to_flint(k)
        return from_flint(number._top(point) / number._bottom(point))
    return number  # type: ignore[no-any-return]
