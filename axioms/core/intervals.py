"""Irrational shares, held between two exact rationals."""

from dataclasses import dataclass
from typing import Any

from allocators import Q, exact
from allocators.errors import require
from allocators.numbers import Quantity


@dataclass(frozen=True, slots=True)
class Interval:
    """A number known to lie in [low, high]. It has the arithmetic that axioms need."""

    low: Q
    high: Q

    def __add__(self, other: Quantity) -> "Interval":
        low, high = bounds(other)
        return Interval(self.low + low, self.high + high)

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def __sub__(self, other: Quantity) -> "Interval":
        low, high = bounds(other)
        return Interval(self.low - high, self.high - low)

    def __rsub__(self, other: Quantity) -> "Interval":
        return Interval(*bounds(other)) - self

    def __mul__(self, other: Quantity) -> "Interval":
        products = [mine * theirs for mine in (self.low, self.high) for theirs in bounds(other)]
        return Interval(min(products), max(products))

    def __truediv__(self, other: Quantity) -> "Interval":
        low, high = bounds(other)
        if low <= 0 <= high:
            raise ZeroDivisionError("division by an interval that holds zero")
        return self * Interval(1 / high, 1 / low)

    def __rtruediv__(self, other: Quantity) -> "Interval":
        return Interval(*bounds(other)) / self

    __radd__ = __add__
    __rmul__ = __mul__

    def __contains__(self, value: object) -> bool:
        return bool(self.low <= exact(value) <= self.high)

    def __str__(self) -> str:
        return f"[{self.low}, {self.high}]"


def bounds(value: Quantity) -> tuple[Q, Q]:
    """The least and the most that a number or an interval can be."""
    if isinstance(value, Interval):
        return value.low, value.high
    return exact(value), exact(value)


def interval(value: object) -> Any:
    """An `mpmath.iv` interval around an exact number. (mpmath itself refuses a `Q`.)"""
    iv, number = require("mpmath", "proofs").iv, exact(value)
    return iv.mpf(int(number.numerator)) / iv.mpf(int(number.denominator))
