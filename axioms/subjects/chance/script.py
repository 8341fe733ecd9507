"""A tree of random choices, walked one path for each run of the rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from allocators import Q
from allocators.numbers import ONE


class Unscripted(BaseException):
    """Ends a run that cannot be followed exactly. `except Exception` does not catch it."""


@dataclass(slots=True)
class _Fork:
    weights: Sequence[Q] | int  # A number stands for that many equal weights.
    taken: int = 0

    @property
    def width(self) -> int:
        return self.weights if isinstance(self.weights, int) else len(self.weights)


class Script:
    """Repeats the choices of the last run up to its last open fork, and takes the next branch."""

    def __init__(self, most_paths: int) -> None:
        self._most_paths = most_paths
        self._forks: list[_Fork] = []
        self._known_paths = 1
        self.failed = False  # It stays set, in case the rule swallows the exception.
        self._rewind()

    def _rewind(self) -> None:
        self._depth, self._likely_paths, self.chance = 0, 1, ONE

    def give_up(self, *arguments: object, **options: object) -> NoReturn:
        self.failed = True
        raise Unscripted

    def expect(self, branches: int) -> None:
        """Give up early if the tree would be too large, were every path like this one."""
        self._likely_paths *= branches
        if self._likely_paths > self._most_paths:
            self.give_up()

    def pick(self, weights: Sequence[Q] | int) -> int:
        """One of `weights` equal outcomes, or a position in positive weights that add up to 1."""
        fork = _Fork(weights)
        if fork.width == 1:
            return 0
        if self._depth == len(self._forks):
            self._known_paths += fork.width - 1
            self._forks.append(fork)
        fork = self._forks[self._depth]
        if fork.weights != weights or self._known_paths > self._most_paths:
            self.give_up()
        self._depth += 1
        self.chance *= Q(1, weights) if isinstance(weights, int) else weights[fork.taken]
        return fork.taken

    def advance(self) -> bool:
        """Move to the next path. False if there is none."""
        if self._depth < len(self._forks):
            self.give_up()  # The same choices led somewhere else last time.
        self._rewind()
        while self._forks and self._forks[-1].taken + 1 == self._forks[-1].width:
            self._forks.pop()
        if self._forks:
            self._forks[-1].taken += 1
        return bool(self._forks)
