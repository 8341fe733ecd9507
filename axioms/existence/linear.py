"""A share that no rule has fixed yet. It allows what keeps it linear, and refuses all else."""

import numbers
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from typing import NoReturn, TypeAlias

from allocators import InputError, Q, exact
from allocators.lp.constraints import Constraint, Vector
from allocators.numbers import ONE, ZERO, Quantity, StandIn

Value: TypeAlias = "LinearForm | Q"

AS_TEXT = "\N{OBJECT REPLACEMENT CHARACTER}"
"""How a LinearForm looks in an f-string."""

_TYPED_DIGITS = 12

_uses: ContextVar[list[str]] = ContextVar("uses")


class NotLinear(Exception):
    """The message says what was done to a share."""


@contextmanager
def recording() -> Iterator[list[str]]:
    """Collect each refusal, even one that is caught, and AS_TEXT for each share put in text."""
    token = _uses.set(uses := list[str]())
    try:
        yield uses
    finally:
        _uses.reset(token)


def refuse(what: str) -> NoReturn:
    _uses.get([]).append(what)
    raise NotLinear(what)


def _refusing(what: str) -> Callable[..., NoReturn]:
    return lambda *_: refuse(what)


def as_value(given: object) -> Value:
    """An exact number or a form. A float is the decimal that was typed, unless it was rounded."""
    if type(given) is Q or type(given) is LinearForm:
        return given
    if isinstance(given, numbers.Rational):
        return exact(given)
    if not isinstance(given, numbers.Real | Decimal):
        refuse(f"works with a value of type {type(given).__name__}, which is not a plain number")
    try:
        if (value := exact(given)) == exact(f"{float(given):.{_TYPED_DIGITS}g}"):
            return value
    except InputError:
        pass
    refuse(f"uses the rounded float {float(given)}, where a fraction such as Q(1, 3) is exact")


class LinearForm(StandIn):
    """constant + sum of coefficient * variable, with at least one variable. Immutable."""

    __slots__ = ("_constant", "_terms")

    def __init__(self, terms: Vector, constant: Q = ZERO) -> None:
        self._terms, self._constant = terms, constant

    def __add__(self, other: object) -> Value:
        if type(other) is not LinearForm:
            number = as_value(other)
            return LinearForm(self._terms, self._constant + number) if number else self
        terms = dict(self._terms)
        for variable, coefficient in other._terms.items():
            if variable not in terms:
                terms[variable] = coefficient
            elif total := terms.pop(variable) + coefficient:
                terms[variable] = total
        constant = self._constant + other._constant
        return LinearForm(terms, constant) if terms else constant

    def __sub__(self, other: object) -> Value:
        return self + -as_value(other)

    def __rsub__(self, other: object) -> Value:
        return -self + other

    def __neg__(self) -> "LinearForm":
        return LinearForm({variable: -c for variable, c in self._terms.items()}, -self._constant)

    def __pos__(self) -> "LinearForm":
        return self

    def __mul__(self, other: object) -> Value:
        factor = as_value(other)
        if isinstance(factor, LinearForm):
            refuse("multiplies shares")
        if factor == 1:
            return self
        if not factor:
            return ZERO
        terms = {variable: factor * c for variable, c in self._terms.items()}
        return LinearForm(terms, factor * self._constant)

    def __truediv__(self, other: object) -> Value:
        return self * (ONE / as_value(other))

    def __format__(self, spec: str) -> str:
        _uses.get([]).append(AS_TEXT)
        return AS_TEXT

    def __repr__(self) -> str:
        return format(self)

    __radd__, __rmul__ = __add__, __mul__
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refusing("compares shares")
    __bool__ = __hash__ = _refusing("branches on a share")
    __abs__ = _refusing("takes an absolute value, where two obligations would do")
    __rtruediv__ = _refusing("divides by a share")
    __pow__ = __rpow__ = _refusing("takes a power with a share")
    __float__ = __complex__ = _refusing("turns a share into a float")
    __int__ = __index__ = __round__ = __floor__ = __ceil__ = __trunc__ = _refusing("rounds a share")
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __divmod__ = __rdivmod__ = __int__
    numerator = denominator = property(_refusing("takes a share apart"))


def as_constraint(value: Quantity, equal: bool = False) -> Constraint:
    """The demand that a value is zero, or not negative."""
    if isinstance(value, LinearForm):
        return Constraint(value._terms, value._constant, equal)
    return Constraint({}, exact(value), equal)
