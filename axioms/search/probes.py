"""Numbers that act as themselves, and note each comparison and how it depends on the inputs.

They only suggest inputs. No verdict ever rests on a run with probes.
"""

import math
import operator
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from allocators import Q
from allocators.numbers import ONE, ZERO, StandIn
from axioms.judging.answers import read_share

_MOST_COMPARISONS = 2_000


class Reading(NamedTuple):
    site: tuple[str, int, int]  # The place in the code.
    difference: Q
    left: "Probe"
    right: Any


class Tape:
    """The record of one run."""

    def __init__(self) -> None:
        self.probes: list[Probe] = []
        self.comparisons: list[Reading] = []

    def slopes(self, comparison: Reading, inputs: int) -> list[Q]:
        """The derivative of left - right by each of the first `inputs` probes."""
        slopes = [ZERO] * len(self.probes)
        slopes[comparison.left.index] += 1
        if isinstance(comparison.right, Probe) and comparison.right.tape is self:
            slopes[comparison.right.index] -= 1
        for probe in reversed(self.probes):
            if slope := slopes[probe.index]:
                for source, partial in probe.sources:
                    if isinstance(source, Probe) and source.tape is self:
                        slopes[source.index] += slope * partial
        return slopes[:inputs]


def _value(number: Any) -> Any:
    if type(number) in (Q, int):
        return number
    if isinstance(number, Probe):
        return number.value
    if isinstance(number, str) or getattr(number, "shape", ()) != ():
        return None
    try:
        return read_share(number)[0]
    except (ArithmeticError, TypeError, ValueError):
        return None


def _arithmetic(rule: Callable[[Any, Any], tuple[Any, Any, Any]]) -> tuple[Any, Any]:
    """An operator and its reflection, from (a, b) -> (result, slope by a, slope by b)."""

    def apply(probe: "Probe", left: Any, right: Any) -> Any:
        a, b = _value(left), _value(right)
        if a is None or b is None:
            return NotImplemented
        result, by_left, by_right = rule(a, b)
        return type(probe)(Q(result), probe.tape, ((left, by_left), (right, by_right)))

    return (lambda self, other: apply(self, self, other)), (
        lambda self, other: apply(self, other, self)
    )


def _comparison(holds: Callable[[Any, Any], bool]) -> Any:
    def compare(self: "Probe", other: Any = 0) -> Any:
        if isinstance(other, float) and math.isinf(other):
            return holds(0, other)
        if (value := _value(other)) is None:
            return NotImplemented
        if len(self.tape.comparisons) < _MOST_COMPARISONS:
            frame = sys._getframe(1)
            site = frame.f_code.co_filename, frame.f_lineno, frame.f_lasti
            self.tape.comparisons.append(Reading(site, self.value - value, self, other))
        return holds(self.value, value)

    return compare


def _plainly(function: Any) -> Any:
    return lambda self, *arguments: function(self.value, *arguments)


class Probe(StandIn):
    __slots__ = ("index", "sources", "tape", "value")

    def __init__(self, value: Q, tape: Tape, sources: tuple[tuple[Any, Any], ...] = ()) -> None:
        self.value, self.tape, self.sources, self.index = value, tape, sources, len(tape.probes)
        tape.probes.append(self)

    __add__, __radd__ = _arithmetic(lambda a, b: (a + b, 1, 1))
    __sub__, __rsub__ = _arithmetic(lambda a, b: (a - b, 1, -1))
    __mul__, __rmul__ = _arithmetic(lambda a, b: (a * b, b, a))
    __truediv__, __rtruediv__ = _arithmetic(lambda a, b: (Q(a) / b, ONE / b, -Q(a) / b / b))
    # A staircase is followed by its overall slope.
    __floordiv__, __rfloordiv__ = _arithmetic(lambda a, b: (a // b, ONE / b, -Q(a) / b / b))
    __mod__, __rmod__ = _arithmetic(lambda a, b: (a % b, 1, -(a // b)))

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __bool__ = _comparison(operator.ne)

    __hash__, __str__, __repr__, __format__ = map(_plainly, (hash, str, repr, format))
    __float__, __int__, __trunc__ = map(_plainly, (float, int, math.trunc))
    __floor__, __ceil__, __round__ = map(_plainly, (math.floor, math.ceil, round))

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        return -self if self.value < 0 else self

    def __pow__(self, exponent: Any) -> Any:
        if type(exponent) is not int or exponent < 1:
            return self.value ** _value(exponent)
        slope = exponent * self.value ** (exponent - 1)
        return type(self)(self.value**exponent, self.tape, ((self, slope),))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in Probe.__slots__:
            raise AttributeError(name)
        return getattr(self.value, name)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return Q


class ConvertibleProbe(Probe):
    """For rules that call Q(x). gmpy2 then also converts it in `Q(2) * x`, which ends its trail."""

    __slots__ = ()

    def __mpq__(self) -> Q:
        return self.value
