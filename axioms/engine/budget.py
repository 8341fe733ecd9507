"""A time limit for each axiom, when several axioms are searched together."""

import math
import time


class Clock:
    """Time that passes is charged in equal parts to the axioms that were open."""

    def __init__(self, limit: float | None) -> None:
        self._left, self._open, self._since = limit or math.inf, 0, 0.0

    def deadline(self, open_axioms: int, part: float = 1) -> float:
        """When so many axioms will have used this part of the time that they have left."""
        now = time.time()
        if self._open:
            self._left -= (now - self._since) / self._open
        self._open, self._since = max(1, open_axioms), now
        return now + self._left * self._open * part
