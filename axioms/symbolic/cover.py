"""Running one axiom's cases at every budget of one instance.

The range of k is cut into open pieces on which the rule does the same thing, and the points between
them. A piece is run on a symbolic budget, and a point on a plain one. Budgets are rational, so an
irrational point needs no run.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from allocators import Instance, Q
from allocators.numbers import ZERO
from axioms.core.runs import Case, Problem
from axioms.symbolic.following import Follower, Played
from axioms.symbolic.line import BudgetPiece, value_at
from axioms.symbolic.roots import Real, ceiling, floor
from axioms.symbolic.symbol import Unfollowable

OWN_INSTANCE = "A subclass of Instance cannot be copied for a run on symbols."

_STEPS_PER_PIECE = 3_000


class Cover:
    """Iterates over points and pieces that together hold every budget, or every whole one.

    They come from left to right, each with its runs. Iteration raises Unfollowable if the rule
    cannot be followed, or if there are more than `most` of them.
    """

    def __init__(
        self,
        follower: Follower,
        instance: Instance,
        step_at: Callable[[Any], Any],
        most: int,
        *,
        whole: bool,
    ) -> None:
        self._follower, self._instance, self._step_at = follower, instance, step_at
        self._most, self._whole = most, whole
        # A copy, so that no symbol can end up in a cache on the caller's instance.
        self._copy = Instance._of(instance.buckets)
        self.pieces = 0
        self.k: Q = ZERO  # The budget that was being followed last.

    def __iter__(self) -> Iterator[tuple[Any, Played]]:
        if type(self._instance) is not Instance:
            raise Unfollowable(OWN_INSTANCE)
        last = floor(self._instance.size) if self._whole else self._instance.size
        waiting: list[Any] = [last, (ZERO, last), ZERO] if last else [ZERO]
        while waiting:
            item = waiting.pop()
            if type(item) is Q:
                self._count(item)
                yield item, self._follower.plain(self._case(item))
            elif isinstance(item[0], BudgetPiece):
                yield item
            else:
                waiting += reversed(self._split(*item))

    def _case(self, k: Any) -> Case:
        return Case(self._copy, k, self._step_at(k))

    def _split(self, low: Real, high: Real) -> list[Any]:
        """Run one piece of an open interval, and return it between the parts that remain."""
        piece = BudgetPiece(low, high, self._whole)
        if piece.is_empty():
            return []
        self._count(piece.probe)
        try:
            near = Problem(self._instance, piece.probe)
            outcome = self._follower.symbolic(piece, self._case(piece.budget()), near)
        except Unfollowable:
            self.k = piece.sample()
            raise
        parts: list[Any] = []
        if piece.low != low:
            parts += [(low, piece.low), piece.low] if type(piece.low) is Q else [(low, piece.low)]
        if not piece.is_empty():
            self.k = k = piece.sample()
            self._follower.compare(outcome, self._case(k), partial(value_at, k=k))
            parts.append((piece, outcome))
        end = ceiling(piece.high) if self._whole else piece.high
        if end != high:
            parts += [end, (end, high)] if type(end) is Q else [(end, high)]
        return parts

    def _count(self, k: Q) -> None:
        if self.pieces >= self._most:
            raise Unfollowable(f"The budget's range falls into more than {self._most:,} pieces.")
        watch, steps = self._follower.watch, self._most * _STEPS_PER_PIECE
        if watch and watch.steps > steps:
            raise Unfollowable(f"Following the rule at every budget takes over {steps:,} steps.")
        self.pieces, self.k = self.pieces + 1, k
