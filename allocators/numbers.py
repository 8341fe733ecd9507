"""Exact numbers: the one way in, and the ways to write them out."""

import numbers
import re
import reprlib
from decimal import Decimal
from typing import Any, Protocol, TypeAlias

from gmpy2 import mpfr, mpq, mpz

from allocators.errors import InputError

Q: TypeAlias = mpq

ZERO = Q(0)
HALF = Q(1, 2)
ONE = Q(1)

MAX_DIGITS = 100_000
MAX_EXPONENT = 1_000

_RATIO = re.compile(r"([+-]?\d+)\s*/\s*(\d+)", re.ASCII)
_DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?\s*(%?)", re.ASCII)


class Quantity(Protocol):
    """A number or a symbol: a `Q`, a float, an interval, or a formula of the prover's.

    They share arithmetic and nothing else. An interval has no order, and a symbol no digits.
    """

    def __neg__(self) -> "Quantity": ...
    def __add__(self, other: Any, /) -> "Quantity": ...
    def __sub__(self, other: Any, /) -> "Quantity": ...
    def __mul__(self, other: Any, /) -> "Quantity": ...
    def __truediv__(self, other: Any, /) -> "Quantity": ...


class StandIn:
    """Base of the number types that the checker passes to a rule in place of a `Q`."""

    __slots__ = ()

    def _as_q(self) -> Any:
        """What stands for `exact` of the number that this stands for."""
        return self


def exact(value: object) -> Q:
    """Convert an int, rational, Decimal, float or string to a `Q`.

    A float means the decimal that it prints as, so 0.3 is 3/10. Strings may be decimals
    ("0.3", "3e-1"), ratios ("3/10") or percentages ("30%").
    """
    if type(value) is Q:
        return value
    if isinstance(value, StandIn):
        return value._as_q()  # type: ignore[no-any-return]
    if type(value) is int:
        return Q(value)
    if isinstance(value, str):
        return _parse(value)
    if isinstance(value, numbers.Rational):
        return Q(int(value.numerator), int(value.denominator))
    if isinstance(value, mpfr) and value.precision == 53:
        # An mpfr prints 17 digits where the same float prints the fewest that identify it.
        return _parse(str(float(value)))
    if isinstance(value, numbers.Real | Decimal):
        return _parse(str(value))
    raise InputError(f"{reprlib.repr(value)} is not a number.")


def _parse(text: str) -> Q:
    if len(text) > MAX_DIGITS:
        raise InputError(f"{reprlib.repr(text)} has more than {MAX_DIGITS:,} digits.")
    if decimal := _DECIMAL.fullmatch(text.strip()):
        sign, whole, fraction, exponent, percent = decimal.groups("")
        if exponent and abs(mpz(exponent)) > MAX_EXPONENT:
            raise InputError(f"{reprlib.repr(text)} has an exponent beyond {MAX_EXPONENT:,}.")
        digits = mpz(sign + whole + fraction)
        power = int(mpz(exponent or 0)) - len(fraction) - 2 * len(percent)
        return Q(digits * 10**power) if power >= 0 else Q(digits, 10**-power)
    if ratio := _RATIO.fullmatch(text.strip()):
        if not mpz(ratio[2]):
            raise InputError(f"{reprlib.repr(text)} divides by zero.")
        return Q(mpz(ratio[1]), mpz(ratio[2]))
    raise InputError(f"{reprlib.repr(text)} is not a finite number such as 0.3, 3/10 or 30%.")


def is_whole(value: Q) -> bool:
    return value.denominator == 1


def readable(value: Q, longest: int = 24) -> str:
    """The exact value if it is short enough to read, else "about" and ten significant digits."""
    text = str(value)
    return text if len(text) <= longest else f"about {mpfr(value):.10g}"
