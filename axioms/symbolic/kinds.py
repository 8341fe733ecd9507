"""Symbols that stand for another kind of number than a `Q`: an int, an mpz, a float, an mpfr.

Each holds the value that exact arithmetic would give. Its kind is whatever the same operation gives
on plain numbers of the operands' kinds, so the rules of Python and gmpy2 are not repeated here.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from gmpy2 import mpz

from allocators import Q, exact
from allocators.numbers import HALF, ONE, ZERO
from axioms.symbolic.guards.call import Substitutes
from axioms.symbolic.symbol import (
    COMPARISONS,
    FLOATS,
    NEGATIVE,
    POSITIVE,
    ROUNDS,
    TO_FLOAT,
    Signs,
    Symbol,
    is_rational,
    is_symbol,
)

MAX_INDEX = 32

_TINY = Q(1, 10**100)  # Far above where floats underflow, and far below any real divisor.
_STAY_EXACT = (
    "Keep the numbers exact until the shares are returned: leave out float(), and write "
    "Q(57, 100) for 0.57."
)
_DIVISIONS = (operator.truediv, operator.floordiv, operator.mod)
_CANCELLING: dict[Any, Signs] = {operator.add: NEGATIVE, operator.sub: POSITIVE}
"""For each operation, the sign of the operands' product at which their digits can cancel."""


class TypedSymbol(Symbol):
    """A symbol that stands for an int or a float, or for a `Q` that was made from a float.

    `_rounded` says that a float had a part in it, so that the real value is only near `_exact`.
    `_cancelled` says that rounded values were subtracted, which can leave none of their digits.
    """

    __slots__ = ("_cancelled", "_exact", "_kind", "_rounded")
    _is_q = False
    _path: Any

    def __init__(self, path: Any, value: Any, kind: type, rounded: bool, cancelled: bool) -> None:
        self._path, self._exact, self._kind = path, value, kind
        self._rounded, self._cancelled = rounded, cancelled

    def _value(self) -> Any:
        return self._kind(self._exact._value() if is_symbol(self._exact) else self._exact)

    def _as_q(self) -> Any:
        return _typed(self._path, self._exact, Q, self._rounded, self._cancelled)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(self._kind, name):
            raise AttributeError(name)
        if self._path.live:
            self._path.refuse(f"uses .{name} of a number")
        return getattr(self._value(), name)

    def __index__(self) -> int:
        if not self._path.live or self._kind not in (int, mpz):
            return operator.index(self._value())
        for index in range(MAX_INDEX + 1):
            if self == index:
                return index
        what = f"uses a number as an index or a count, and not just from 0 to {MAX_INDEX}"
        return int(self._path.refuse(what))


def without_rounding(number: Any) -> Any:
    """The value that exact arithmetic gives for a symbol of any kind: a formula or a `Q`."""
    return number._exact if type(number) is TypedSymbol else number


def is_float(number: object) -> bool:
    return type(number) is TypedSymbol and number._kind in FLOATS


def is_rounded(number: Any) -> bool:
    return type(number) is TypedSymbol and number._rounded


def rounded_like(symbol: Any, value: Any) -> Any:
    """Mark `value` as a rounded `Q`, on the same path as `symbol`."""
    return TypedSymbol(symbol._path, value, Q, rounded=True, cancelled=True)


def _is_cancelled(number: Any) -> bool:
    return type(number) is TypedSymbol and number._cancelled


def _typed(
    path: Any, value: Any, kind: type, rounded: bool = False, cancelled: bool = False
) -> Any:
    if not rounded and (kind is Q or (kind in (int, mpz) and type(value) is Q)):
        return value if kind is Q else kind(value)
    return TypedSymbol(path, value, kind, rounded, cancelled)


def apply(path: Any, operation: Callable[..., Any], *operands: Any) -> Any:
    """Apply an operation that takes a whole part, or has an operand that is not a `Q`.

    The result of float arithmetic may be returned as a share, but may never decide a branch.
    """
    rounded = any(map(is_rounded, operands))
    if operation in COMPARISONS:
        if rounded:
            path.refuse("compares a number that comes from a float", _STAY_EXACT)
        return operation(*(_exact_value(path, one, as_printed=False) for one in operands))

    values = [_exact_value(path, one, as_printed=True) for one in operands]
    samples = [one._kind(1) if is_symbol(one) else one for one in operands]
    rounded |= any(type(sample) in FLOATS for sample in samples)
    if operation in _DIVISIONS:
        if not rounded and values[1] == 0:
            operation(samples[0], type(samples[1])(0))  # This raises what the plain rule would.
        _require_nonzero(path, operands[1], values[1])
    kind = type(operation(*samples))
    rounded |= kind in FLOATS
    path.rounded |= rounded
    if operation in _WHOLE:
        if rounded:
            path.refuse(f"{ROUNDS} that comes from a float", _STAY_EXACT)
        return _typed(path, _WHOLE[operation](path.floor, *values), kind)
    if operation is operator.pow:
        values[1] = operands[1]
        if values[1] < 0:
            _require_nonzero(path, operands[0], values[0])
    cancelled = any(map(_is_cancelled, operands))
    if rounded and operation in _CANCELLING:
        cancelled |= path.condition(values[0] * values[1], _CANCELLING[operation]) is not False
    value = values[0] if operation is float else operation(*values)
    return _typed(path, value, kind, rounded, cancelled)


def _require_nonzero(path: Any, divisor: Any, value: Any) -> None:
    """Refuse a divisor that may be zero. A float can be zero although its exact value is not."""
    if value == 0 or _is_cancelled(divisor) or (is_rounded(divisor) and abs(value) < _TINY):
        path.refuse("may divide a float by zero", _STAY_EXACT)


def _exact_value(path: Any, number: Any, as_printed: bool) -> Any:
    """An operand as a formula or a `Q`. With `as_printed`, the float 0.1 means 1/10."""
    kind = type(number)
    if is_symbol(number):
        if number._path is not path:
            path.refuse("keeps a number from an earlier call")
        return without_rounding(number)
    if kind in FLOATS and not math.isfinite(number):
        path.refuse("calculates with an infinite float")
    if not (kind in FLOATS or is_rational(kind)):
        path.refuse(f"mixes an exact number with a value of type {kind.__name__}")
    return exact(number) if as_printed else Q(number)


def _truncated(floor: Callable[[Any], Any], x: Any) -> Any:
    return -floor(-x) if x < ZERO else floor(x)


def _nearest(floor: Callable[[Any], Any], x: Any, digits: Q = ZERO) -> Any:
    """Round as Python does, with a tie going to the even neighbour."""
    scale = Q(10) ** int(digits)
    up = floor(x * scale + HALF)
    return (2 * floor(up / 2) if up == x * scale + HALF else up) / scale


_WHOLE: dict[Any, Callable[..., Any]] = {
    math.floor: lambda floor, x: floor(x),
    math.ceil: lambda floor, x: -floor(-x),
    math.trunc: _truncated,
    int: _truncated,
    round: _nearest,
    operator.floordiv: lambda floor, a, b: floor(a / b),
    operator.mod: lambda floor, a, b: a - b * floor(a / b),
}


def _converted(kind: type, /, *arguments: Any, **options: Any) -> Any:
    """The substitute for `int`, `float` and `Q`, since the real ones cannot return a symbol."""
    if options or not any(map(is_symbol, arguments)):
        return kind(*arguments, **options)
    first, *rest = arguments
    if kind is not Q:
        what = ROUNDS if kind is int else TO_FLOAT
        return kind(*arguments) if rest else first._path.apply_other(what, kind, first)
    Q(*(one._kind(1) if is_symbol(one) else one for one in arguments))  # This checks the types.
    return exact(first) / exact(rest[0] if rest else ONE)


CONVERSIONS: Substitutes = {id(kind): partial(_converted, kind) for kind in (int, float, Q)}
