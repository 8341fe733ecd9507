"""What the rule has answered, so that no problem is put to it twice."""

from typing import Any, TypeAlias

from allocators import Q
from axioms.core.populations import Population

Answers: TypeAlias = dict[object, Any]
"""For each budget its run or its fault; for a lottery, also the draws so far."""

_MOST_MEMBERS = 150_000
"""Summed over the runs of one generation."""


class RunCache:
    """Two generations. The older one is dropped when the younger is full, so a population stays
    for as long as it keeps coming up."""

    def __init__(self) -> None:
        self._young: dict[Population, tuple[Population, Answers]] = {}
        self._old: dict[Population, tuple[Population, Answers]] = {}
        self._members = 0

    def __reduce__(self) -> tuple[object, ...]:
        """A worker starts with none."""
        return RunCache, ()

    def of(self, population: Population) -> tuple[Population, Answers]:
        """The answers on a population, by `key`. Rules keep their work on an instance, so this
        also gives the equal population that they saw before."""
        if (entry := self._young.get(population)) is None:
            entry = self._young[population] = self._old.get(population) or (population, {})
        return entry

    def added(self, population: Population, outcomes: int = 0) -> None:
        """A run without outcomes is of a rule that gives shares. Those are cheap to make again,
        and dear for the garbage collector to keep."""
        self._members += (len(population.members) + 8) * (1 + outcomes // 8 if outcomes else 10)
        if self._members > _MOST_MEMBERS:
            self._old, self._young, self._members = self._young, {}, 0
            # One long population at many budgets must not keep all its runs alive.
            self._old[population] = population, dict(list(self.of(population)[1].items())[-2:])
            del self._young[population]


def key(k: Q) -> object:
    """Hashing a new Q takes ten times as long as hashing its two parts."""
    return k.numerator, k.denominator
