"""A sampled chance, which remembers what an axiom works out from it.

An obligation that is linear in the chances has a value in every single draw, and its mean over the
draws is what the axiom is about. So it can be tested draw by draw.
"""

from dataclasses import dataclass, field
from heapq import heappop, heappush
from typing import TypeAlias

from allocators import Q, exact
from allocators.numbers import ONE, ZERO, Quantity
from axioms.core.intervals import Interval, bounds

Place: TypeAlias = tuple[int, int]
"""Which run of a case, and which member of it."""


class UndecidedDivisionError(ZeroDivisionError):
    """The draws so far leave open whether the divisor is zero."""


@dataclass(frozen=True, slots=True)
class Estimate(Interval):
    """`rate` is the value in the draws that were made."""

    rate: Q
    place: Place | None = field(default=None, compare=False, repr=False)
    parts: tuple[tuple[Q, "Estimate"], ...] = field(default=(), compare=False, repr=False)
    """What it was worked out from, each with its slope."""
    linear: bool = field(default=True, compare=False, repr=False)
    depth: int = field(default=0, compare=False, repr=False)

    def __add__(self, other: Quantity) -> "Estimate":
        rate = self.rate + rate_of(other)
        return _made(Interval.__add__(self, other), rate, (ONE, self), (ONE, other))

    def __mul__(self, other: Quantity) -> "Estimate":
        factor = rate_of(other)
        parts = (factor, self), (self.rate, other)
        linear = not isinstance(other, Interval)
        return _made(Interval.__mul__(self, other), self.rate * factor, *parts, linear=linear)

    def __neg__(self) -> "Estimate":
        return self * -1

    def __sub__(self, other: Quantity) -> "Estimate":
        return self + -other

    def __rsub__(self, other: Quantity) -> "Estimate":
        return -self + other

    def __truediv__(self, other: Quantity) -> "Estimate":
        return self * (ONE / (other if isinstance(other, Interval) else exact(other)))

    def __rtruediv__(self, other: Quantity) -> "Estimate":
        if self.low <= 0 <= self.high:
            raise UndecidedDivisionError
        limits, slope = Interval(1 / self.high, 1 / self.low), -1 / self.rate**2
        return _made(limits, 1 / self.rate, (slope, self), linear=False) * other

    __radd__ = __add__
    __rmul__ = __mul__

    def slopes(self) -> list[tuple[Q, "Estimate"]]:
        """The chances that it depends on, each with its coefficient if it is `linear`."""
        if not self.parts:
            return [(ONE, self)]
        # The deepest part comes first, so one that was used twice is still unfolded only once.
        waiting, slopes, found = [(-self.depth, id(self), self)], {id(self): ONE}, []
        while waiting:
            _, mark, one = heappop(waiting)
            if not one.parts:
                found.append((slopes[mark], one))
            for slope, part in one.parts:
                if id(part) not in slopes:
                    heappush(waiting, (-part.depth, id(part), part))
                slopes[id(part)] = slopes.get(id(part), ZERO) + slopes[mark] * slope
        return found


def rate_of(value: Quantity) -> Q:
    """The likeliest value of a number, an interval or an estimate."""
    return value.rate if isinstance(value, Estimate) else sum(bounds(value), ZERO) / 2


def is_linear(value: Quantity) -> bool:
    return value.linear if isinstance(value, Estimate) else not isinstance(value, Interval)


def _made(limits: Interval, rate: Q, *given: tuple[Q, Quantity], linear: bool = True) -> Estimate:
    parts = tuple((slope, one) for slope, one in given if isinstance(one, Estimate))
    linear = linear and all(is_linear(one) for _, one in given)
    depth = 1 + max(one.depth for _, one in parts)
    return Estimate(limits.low, limits.high, rate, None, parts, linear, depth)
