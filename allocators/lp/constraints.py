"""What a sparse linear program is made of, and what solving it can give."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from allocators.numbers import Q

Vector: TypeAlias = Mapping[int, Q]
"""The entries that are not zero, by position. Any whole numbers serve as positions."""


class Constraint(NamedTuple):
    """constant + sum of coefficient * variable is zero if `equal`, and at least zero otherwise."""

    terms: Vector
    constant: Q
    equal: bool = False

    def value(self, point: Vector) -> Q:
        total = self.constant
        for variable, coefficient in self.terms.items():
            total += coefficient * point.get(variable, 0)
        return total

    def holds(self, point: Vector) -> bool:
        value = self.value(point)
        return not value or (value > 0 and not self.equal)


class Optimum(NamedTuple):
    """`point` meets every constraint and has `value`. The objective plus the constraints, each
    times its weight, is that same value whatever the variables are, so no point does better."""

    value: Q
    point: Vector
    weights: Vector


class Conflict(NamedTuple):
    """The constraints, each times its weight, add up to a negative constant, so no point meets
    them all. Without any one of them, some point does."""

    weights: Vector


class Undecided(ArithmeticError):
    """Floating point was too far off for exact pivots to finish within their limit."""
