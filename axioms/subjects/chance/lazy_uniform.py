"""The stand-in that a scripted `random()` returns, to compare, shift, scale or round down."""

import math
from typing import NoReturn

from allocators import Q
from allocators.numbers import ONE, ZERO
from axioms.subjects.chance.uniforms import Uniforms

_FINEST = Q(1, 2**36)
"""A number that is this narrow beside its offset would often tie with another as a real float."""


class LazyUniform:
    """offset + scale * (a uniform number).

    It is no subclass of float, so compiled code cannot read a value without our knowing. It gives
    up when asked for its class or for any attribute, which is how libraries meet a new object.
    """

    __slots__ = ("_number", "_offset", "_scale", "_uniforms")

    def __init__(self, uniforms: Uniforms, number: int, scale: Q = ONE, offset: Q = ZERO) -> None:
        self._uniforms, self._number, self._scale, self._offset = uniforms, number, scale, offset

    def _give_up(self, *arguments: object) -> NoReturn:
        self._uniforms.script.give_up()

    __float__ = __repr__ = __str__ = __format__ = __reduce_ex__ = __round__ = __hash__ = _give_up
    __pow__ = __rpow__ = __mod__ = __rmod__ = __rtruediv__ = __abs__ = __getattr__ = _give_up
    __floordiv__ = __rfloordiv__ = __divmod__ = __rdivmod__ = __pos__ = _give_up
    __class__ = property(_give_up)
    __array_ufunc__ = None  # NumPy's scalars then leave their operators to ours.

    def __bool__(self) -> bool:
        return True

    def _mapped(self, factor: Q, shift: Q) -> "LazyUniform | float":
        scale, offset = self._scale * factor, self._offset * factor + shift
        if not scale:
            return float(offset)
        if abs(scale) < abs(offset) * _FINEST:
            self._give_up()
        return LazyUniform(self._uniforms, self._number, scale, offset)

    def _read(self, other: object) -> Q:
        return self._uniforms.read(other)

    def __add__(self, other: object) -> "LazyUniform | float":
        return self._mapped(ONE, self._read(other))

    def __sub__(self, other: object) -> "LazyUniform | float":
        return self._mapped(ONE, -self._read(other))

    def __rsub__(self, other: object) -> "LazyUniform | float":
        return self._mapped(-ONE, self._read(other))

    def __mul__(self, other: object) -> "LazyUniform | float":
        return self._mapped(self._read(other), ZERO)

    def __truediv__(self, other: object) -> "LazyUniform | float":
        return self._mapped(1 / self._read(other), ZERO)

    def __neg__(self) -> "LazyUniform | float":
        return self._mapped(-ONE, ZERO)

    __radd__ = __add__
    __rmul__ = __mul__

    def _range(self) -> list[Q]:
        return sorted(self._offset + self._scale * end for end in self._uniforms.span(self._number))

    def _is_below(self, point: Q) -> bool:
        below = self._uniforms.is_below(self._number, (point - self._offset) / self._scale)
        return below == bool(self._scale > 0)

    def _sign(self, other: object) -> int:
        """The sign of self - other."""
        if not isinstance(other, LazyUniform):
            if isinstance(other, float) and math.isinf(other):
                return -1 if other > 0 else 1
            return -1 if self._is_below(self._read(other)) else 1
        if other._uniforms is not self._uniforms:
            self._give_up()
        if (self._scale, self._offset) == (other._scale, other._offset):
            if self._number == other._number:
                return 0
            less = self._uniforms.is_less(self._number, other._number)
            return -1 if less == bool(self._scale > 0) else 1
        (low, high), (other_low, other_high) = self._range(), other._range()
        if high > other_low and other_high > low:
            self._give_up()
        return -1 if low < other_low else 1

    def __lt__(self, other: object) -> bool:
        return self._sign(other) < 0

    def __le__(self, other: object) -> bool:
        return self._sign(other) <= 0

    def __gt__(self, other: object) -> bool:
        return self._sign(other) > 0

    def __ge__(self, other: object) -> bool:
        return self._sign(other) >= 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LazyUniform):
            # It almost never equals a given number, but an array would compare item by item.
            return self._give_up() if hasattr(other, "shape") else False
        return self._number == other._number and self._sign(other) == 0

    def __floor__(self) -> int:
        low, high = self._range()
        first, last = int(math.floor(low)), int(math.ceil(high))
        self._uniforms.script.expect(max(1, (last - first) // 2))
        while last - first > 1:
            middle = (first + last) // 2
            first, last = (first, middle) if self._is_below(Q(middle)) else (middle, last)
        return first

    def __ceil__(self) -> int:
        return self.__floor__() + 1

    def __int__(self) -> int:
        floor = self.__floor__()
        return floor + (floor < 0)

    __trunc__ = __int__
