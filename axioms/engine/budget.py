"""How much a search may do. Work is counted and not timed, so the same seed gives the same report.

The unit of work is one member of a population handled once; `Subject.cost` prices a run.
"""

import math
import time
from typing import NamedTuple

from axioms.core.kind import Kind
from axioms.core.populations import Population


class Effort(NamedTuple):
    name: str
    work: int  # For the random cases of a check. All else is sized in proportion to it.


EFFORTS = {
    effort.name: effort
    for effort in (
        Effort("quick", 40_000),
        Effort("normal", 400_000),
        Effort("thorough", 4_000_000),
    )
}


def stretched(work: float, kind: Kind, population: Population) -> float:
    """A rule with dear calls gets more work, though still fewer cases."""
    return work * (1 + min(3, kind.call_cost(population) / 200))


class Budget:
    """The work that one task or one shrink has left."""

    def __init__(self, work: float = math.inf) -> None:
        self.left = work

    def spend(self, work: float) -> None:
        self.left -= work

    def __bool__(self) -> bool:
        return self.left > 0


class Clock:
    """A time limit for each axiom. Time that passes is charged equally to those that were open."""

    def __init__(self, limit: float | None) -> None:
        self._left, self._open, self._since = limit or math.inf, 0, 0.0

    def deadline(self, open_axioms: int, part: float = 1) -> float:
        """When so many axioms will have used this part of the time that they have left."""
        now = time.time()
        if self._open:
            self._left -= (now - self._since) / self._open
        self._open, self._since = max(1, open_axioms), now
        return now + self._left * self._open * part
