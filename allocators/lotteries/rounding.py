"""Dependent rounding of a matrix (Gandhi, Khuller, Parthasarathy and Srinivasan, 2006).

Entries that are not whole are edges between their row and their column. Shifting the entries of
a cycle up and down in turn keeps every row sum and column sum, and a shift that is zero on average
keeps every expectation. Each cycle is removed as soon as it appears, so the edges form a forest.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import count
from typing import TypeAlias

from allocators.lotteries.randomness import Randomness
from allocators.numbers import Q

_Edge: TypeAlias = tuple[int, int, Q]  # column, row, and the entry's part after the point


def round_matrix(
    height: int,
    read_row: Callable[[int], Iterable[tuple[int, Q]]],
    randomness: Randomness,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Counter[int]]:
    """Round a matrix with whole row sums and column sums.

    `read_row` gives a row's (column, entry) pairs, and is called once for each row, in order.
    """
    wholes: list[Counter[int]] = [Counter() for _ in range(height)]
    merges = count(1)

    def forest_of(start: int, stop: int) -> list[_Edge]:
        if stop - start == 1:
            edges = []
            for column, entry in read_row(start):
                if entry >= 1:
                    wholes[start][column] = int(entry.numerator // entry.denominator)
                    entry -= wholes[start][column]
                if entry:
                    edges.append((column, start, entry))
            return edges
        # Halving keeps the cycles short: most of them are removed between a few rows.
        middle = (start + stop) // 2
        forest = _Forest(wholes, randomness)
        for column, row, fraction in sorted(forest_of(start, middle) + forest_of(middle, stop)):
            forest.add(~row, column, fraction)
        progress(next(merges), height - 1)
        return forest.edges()

    forest_of(0, height)  # It is empty: a leaf would be a row or column whose sum is not whole.
    return wholes


class _Forest:
    """Column c is the node c and row r is the node ~r. A node holds the edge to its parent."""

    def __init__(self, wholes: list[Counter[int]], randomness: Randomness) -> None:
        self._wholes = wholes
        self._randomness = randomness
        self._parent: dict[int, int] = {}
        self._fraction: dict[int, Q] = {}

    def edges(self) -> list[_Edge]:
        return [
            (node, ~above, self._fraction[node])
            if node >= 0
            else (above, ~node, self._fraction[node])
            for node, above in self._parent.items()
        ]

    def add(self, row: int, column: int, fraction: Q) -> None:
        parent, fractions = self._parent, self._fraction
        self._make_root(row)
        path, node = [], column
        while node in parent:
            path.append(node)
            node = parent[node]
        if node == row:
            # Close the cycle, with the new edge held by the root for the moment.
            parent[row], fractions[row] = column, fraction
            self._shift([row, *path])
            if row not in parent:
                return
            del parent[row]
            fraction = fractions.pop(row)
        self._make_root(column)
        parent[column], fractions[column] = row, fraction

    def _shift(self, cycle: list[int]) -> None:
        """Move the cycle's entries until one of them is whole."""
        fractions = self._fraction
        rising, falling = cycle[::2], cycle[1::2]
        odd, even = [fractions[n] for n in rising], [fractions[n] for n in falling]
        step, step_back = min(1 - max(odd), min(even)), min(min(odd), 1 - max(even))
        if not self._randomness.chance(step_back / (step + step_back)):
            step, rising, falling = step_back, falling, rising
        for node in rising:
            fractions[node] += step
            if fractions[node] == 1:
                row, column = sorted((node, self._parent.pop(node)))
                self._wholes[~row][column] += 1
                del fractions[node]
        for node in falling:
            fractions[node] -= step
            if not fractions[node]:
                del fractions[node], self._parent[node]

    def _make_root(self, node: int) -> None:
        parent, fractions = self._parent, self._fraction
        if node not in parent:
            return
        above, fraction = parent.pop(node), fractions.pop(node)
        while above in parent:
            further, next_fraction = parent[above], fractions[above]
            parent[above], fractions[above] = node, fraction
            node, above, fraction = above, further, next_fraction
        parent[above], fractions[above] = node, fraction
