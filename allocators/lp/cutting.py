"""A linear program with a few variables, and too many constraints to write down.

This is the dual simplex method, which asks for a constraint only when it needs one. It compares
lexicographically, so it cannot cycle, and its answer does not depend on which constraints it met.
"""

from collections.abc import Callable, Iterable, Sequence
from operator import mul
from typing import NamedTuple

from allocators.numbers import ONE, ZERO, Q

_GRID = 2**64


class Cut(NamedTuple):
    """The constraint weights . point >= least."""

    weights: Sequence[Q]
    least: Q

    def shortfall(self, point: Sequence[Q]) -> Q:
        return self.least - _dot(self.weights, point)


def least_point(
    size: int, known: Iterable[Cut], separate: Callable[[Sequence[Q]], Cut]
) -> Sequence[Q]:
    """The lexicographically least point >= 0 that meets every constraint. There must be one.

    For a point that meets the `known` constraints, or such a point rounded down, `separate` returns
    a constraint from a finite set: one that the point fails, if there is any.
    """
    point = [ZERO] * size
    edges = [[ONE if i == j else ZERO for j in range(size)] for i in range(size)]
    cuts = [*(Cut(edge, ZERO) for edge in edges), *known]
    while True:
        cut = next((cut for cut in reversed(cuts) if cut.shortfall(point) > 0), None)
        if cut is None:
            # Long numbers are slow to ask about, and a point close by mostly gives a cut as good.
            near = list(map(_shortened, point))
            cut = separate(near)
            if near != point and cut.shortfall(point) <= 0:
                cut = separate(point)
            cuts.append(cut)
        if (shortfall := cut.shortfall(point)) <= 0:
            return point
        gains = [_dot(cut.weights, edge) for edge in edges]
        step, taken = min(
            ([part / gain for part in edges[i]], i) for i, gain in enumerate(gains) if gain > 0
        )
        point = _moved(point, step, shortfall)
        edges = [
            step if i == taken else _moved(edges[i], step, -gain) for i, gain in enumerate(gains)
        ]


def _shortened(value: Q) -> Q:
    """Rounded down, if it is a long number and not one of the prover's symbols."""
    if type(value) is not Q or value.denominator < _GRID**4:
        return value
    return Q(value.numerator * _GRID // value.denominator, _GRID)


def _dot(first: Sequence[Q], second: Sequence[Q]) -> Q:
    return sum(map(mul, first, second), ZERO)


def _moved(start: Sequence[Q], direction: Sequence[Q], distance: Q) -> list[Q]:
    return [here + distance * part for here, part in zip(start, direction, strict=True)]
