"""The records that pass between axioms, changes and the search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

from allocators import Allocation, Bucket, Instance, Q
from allocators.numbers import ZERO
from axioms.core.columns import Record
from axioms.core.kinds import Origins, kind_of
from axioms.core.people import People


class Problem(NamedTuple):
    """One input to a rule."""

    instance: Instance
    k: Q
    origins: Origins | None = None

    @property
    def rows(self) -> list[Record]:
        """For a rule that picks people, the table just as it saw it."""
        if not isinstance(self.instance, People):
            raise AttributeError("This problem has buckets, not rows: see its instance.")
        return self.instance.rows


class Case(NamedTuple):
    """One test of an axiom. `step` says how far the axiom's change goes, in the change's terms."""

    instance: Instance
    k: Q
    step: Any = None


# The search makes millions of these, and calling the class takes twice as long.
problem_of: Callable[[tuple[Instance, Q, Origins | None]], Problem] = partial(
    tuple.__new__, Problem
)
case_of: Callable[[tuple[Instance, Q, Any]], Case] = partial(tuple.__new__, Case)


class Pick(NamedTuple):
    """The positions of those whom one call of a rule picked, repeats and all."""

    winners: tuple[int, ...]
    how: str = ""  # For a random rule, the words that say which draw this was.
    seed: int | None = None


@dataclass(slots=True)
class Run:
    """A rule's answer to one problem."""

    instance: Instance
    k: Q
    shares: Allocation
    budget_is_limit: bool = False
    origins: Origins | None = None
    roundoff: Q = ZERO  # The precision of the floats in the answer; zero if it had none.
    odd_picks: tuple[Pick, ...] = ()  # Those of other than k different people, which chances hide.
    calls: int = 1  # Of the rule; more than one if it drew lots.
    draws: int = 0  # How many the shares were sampled from; 0 if they are exact.

    @property
    def rows(self) -> list[Record]:
        """For a rule that picks people, the table, in the order of `shares`."""
        return Problem(self.instance, self.k).rows

    def after(self, origins: Origins | None) -> "Run":
        """The same answer, as reached by another change."""
        if origins is self.origins:
            return self
        return Run(
            self.instance,
            self.k,
            self.shares,
            self.budget_is_limit,
            origins,
            self.roundoff,
            self.odd_picks,
            self.calls,
            self.draws,
        )

    def mover(self, before: "Run") -> tuple[Bucket, Q, Q]:
        """(new bucket, old share, new share) of the one person whom the change moved."""
        moved = kind_of(self.instance).mover(before.instance, self.instance)
        assert moved is not None, "Only a change to one person has a mover."
        return self.instance.buckets[moved[1]], before.shares[moved[0]], self.shares[moved[1]]

    def since(self, before: "Run") -> Iterator[tuple[Bucket, Q, Q]]:
        """(bucket, old share, new share) for each bucket that was there before the change."""
        return zip(*self.columns_since(before), strict=True)

    def columns_since(self, before: "Run") -> tuple[Sequence[Bucket], Sequence[Q], Sequence[Q]]:
        """What `since` gives, as three sequences."""
        assert self.origins is not None, "Only the run after a change has a past."
        buckets, shares = self.instance.buckets, before.shares
        old = [shares[origin] for origin in self.origins if origin is not None]
        if len(old) == len(buckets):
            return buckets, old, self.shares
        kept = [origin is not None for origin in self.origins]
        return list(compress(buckets, kept)), old, list(compress(self.shares, kept))
