"""Gaussian elimination on a sparse square matrix of rationals."""

from collections import defaultdict
from collections.abc import Mapping
from heapq import heapify, heappop, heappush

from allocators.lp.constraints import Vector
from allocators.numbers import ZERO, Q


class Elimination:
    """The factors of a matrix, given row by row. Raises ZeroDivisionError if it is singular."""

    def __init__(self, matrix: Mapping[int, Vector]) -> None:
        rows = {index: dict(terms) for index, terms in matrix.items()}
        rows_with = defaultdict[int, set[int]](set)
        for index, terms in rows.items():
            for column in terms:
                rows_with[column].add(index)
        # Each pivot: its row, column and entry, the rest of the row, and the multiples of the
        # row that were taken from later ones.
        self._pivots: list[tuple[int, int, Q, Vector, Vector]] = []

        # The shortest row and its rarest column come first, which keeps the rest sparse.
        queue = [(len(terms), index) for index, terms in rows.items()]
        heapify(queue)
        while queue:
            length, index = heappop(queue)
            if index not in rows or len(rows[index]) != length:
                continue
            rest = rows.pop(index)
            if not rest:
                raise ZeroDivisionError("The matrix is singular.")
            for column in rest:
                rows_with[column].remove(index)
            pivot = min(rest, key=lambda column: len(rows_with[column]))
            entry, multiples = rest.pop(pivot), {}
            for later in rows_with.pop(pivot):
                terms = rows[later]
                multiple = multiples[later] = terms.pop(pivot) / entry
                for column, coefficient in rest.items():
                    if left := terms.get(column, ZERO) - multiple * coefficient:
                        terms[column] = left
                        rows_with[column].add(later)
                    else:
                        del terms[column]
                        rows_with[column].remove(later)
                heappush(queue, (len(terms), later))
            self._pivots.append((index, pivot, entry, rest, multiples))

    def solve(self, right: Vector) -> dict[int, Q]:
        """The point at which each row has the value that `right` gives it."""
        left, point = dict(right), dict[int, Q]()
        for index, _, _, _, multiples in self._pivots:
            if value := left.get(index):
                _subtract(left, value, multiples)
        for index, pivot, entry, rest, _ in reversed(self._pivots):
            if value := left.get(index, ZERO) - dot(rest, point):
                point[pivot] = value / entry
        return point

    def express(self, target: Vector) -> dict[int, Q]:
        """The weights with which the rows add up to `target`."""
        left, weights = dict(target), dict[int, Q]()
        for index, pivot, entry, rest, _ in self._pivots:
            if value := left.get(pivot):
                weights[index] = value / entry
                _subtract(left, weights[index], rest)
        for index, _, _, _, multiples in reversed(self._pivots):
            if value := weights.pop(index, ZERO) - dot(multiples, weights):
                weights[index] = value
        return weights


def dot(short: Vector, other: Vector) -> Q:
    return sum([value * other[key] for key, value in short.items() if key in other], ZERO)


def _subtract(vector: dict[int, Q], multiple: Q, other: Vector) -> None:
    for key, value in other.items():
        vector[key] = vector.get(key, ZERO) - multiple * value
