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
    ROUNDS,
    TO_FLOAT,
    Symbol,
    is_rational,
    is_symbol,
)

MAX_INDEX = 32

_CLOSE = Q(1, 10**6)
_BY_ZERO = "may divide a float by zero"
_DIVISIONS = (operator.truediv, operator.floordiv, operator.mod)


class Typed(Symbol):
    """`_rounded` says that a float had a part in it, so that the real value is only near this."""

    __slots__ = ("_exact", "_kind", "_rounded")
    _is_q = False
    _path: Any

    def __init__(self, path: Any, value: Any, kind: type, rounded: bool) -> None:
        self._path, self._exact, self._kind, self._rounded = path, value, kind, rounded

    def _value(self) -> Any:
        return self._kind(_at_sample(self._exact))

    def _as_q(self) -> Any:
        return _typed(self._path, self._exact, Q, self._rounded)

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


def bare(number: Any) -> Any:
    """The exact value of a symbol of any kind, as a formula or a `Q`."""
    return number._exact if type(number) is Typed else number


def is_float(number: object) -> bool:
    return type(number) is Typed and number._kind in FLOATS


def _at_sample(number: Any) -> Any:
    return number._value() if is_symbol(number) else number


def _typed(path: Any, value: Any, kind: type, rounded: bool) -> Any:
    if not rounded and (kind is Q or (kind in (int, mpz) and type(value) is Q)):
        return value if kind is Q else kind(value)
    return Typed(path, value, kind, rounded)


def apply(path: Any, operation: Callable[..., Any], *operands: Any) -> Any:
    """An operation that rounds, or that has an operand of another kind than `Q`."""
    rounded = any(type(one) is Typed and one._rounded for one in operands)
    if operation in COMPARISONS:
        first, second = (_exact_value(path, one, as_printed=rounded) for one in operands)
        if rounded and operation in (operator.eq, operator.ne):
            path.refuse("tests a float for equality, where rounding decides")
        if rounded:
            a, b = _at_sample(first), _at_sample(second)
            path.repeatable &= abs(a - b) > _CLOSE * (1 + abs(a))
        return operation(first, second)

    values = [_exact_value(path, one, as_printed=True) for one in operands]
    samples = [one._kind(1) if is_symbol(one) else one for one in operands]
    rounded |= any(type(sample) in FLOATS for sample in samples)
    if operation in _DIVISIONS and values[1] == 0:
        if not rounded:
            operation(samples[0], type(samples[1])(0))  # It raises what it would.
        path.refuse(_BY_ZERO)
    kind = type(operation(*samples))
    rounded |= kind in FLOATS
    path.rounded |= rounded
    if operation in _WHOLE:
        if rounded:
            path.refuse(f"{ROUNDS} that comes from a float, where the float's own error decides")
        return _typed(path, _WHOLE[operation](path.floor, *values), kind, False)
    if operation is operator.pow:
        values[1] = operands[1]
        if values[1] < 0 and values[0] == 0:
            path.refuse(_BY_ZERO)
    return _typed(path, values[0] if operation is float else operation(*values), kind, rounded)


def _exact_value(path: Any, number: Any, as_printed: bool) -> Any:
    kind = type(number)
    if is_symbol(number):
        if number._path is not path:
            path.refuse("keeps a number from an earlier call")
        return bare(number)
    if kind in FLOATS and not math.isfinite(number):
        path.refuse("calculates with an infinite float")
    if not (kind in FLOATS or is_rational(kind)):
        path.refuse(f"mixes an exact number with a value of type {kind.__name__}")
    return exact(number) if as_printed else Q(number)


def _truncated(floor: Callable[[Any], Any], x: Any) -> Any:
    return -floor(-x) if x < ZERO else floor(x)


def _nearest(floor: Callable[[Any], Any], x: Any, digits: Q = ZERO) -> Any:
    """A tie goes to the even one."""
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
    """`int`, `float` or `Q`, which Python lets no other class return a symbol from."""
    if options or not any(map(is_symbol, arguments)):
        return kind(*arguments, **options)
    first, *rest = arguments
    if kind is not Q:
        what = ROUNDS if kind is int else TO_FLOAT
        return kind(*arguments) if rest else first._path.beyond(what, kind, first)
    Q(*(one._kind(1) if is_symbol(one) else one for one in arguments))  # It raises what it would.
    return exact(first) / exact(rest[0] if rest else ONE)


CONVERSIONS: Substitutes = {id(kind): partial(_converted, kind) for kind in (int, float, Q)}
