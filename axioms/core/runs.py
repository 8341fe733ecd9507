"""The records that pass between axioms, changes and the search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from allocators import Allocation, Bucket, Instance, Q
from allocators.numbers import ZERO

Origins = Sequence[int | None]
"""For each bucket after a change, its index before the change, or None if it is new."""


class Problem(NamedTuple):
    """One input to a rule."""

    instance: Instance
    k: Q
    origins: Origins | None = None


class Case(NamedTuple):
    """One test of an axiom. `step` says how far the axiom's change goes, in the change's terms."""

    instance: Instance
    k: Q
    step: Any = None


@dataclass(slots=True)
class Run:
    """A rule's answer to one problem."""

    instance: Instance
    k: Q
    shares: Allocation
    budget_is_limit: bool = False
    origins: Origins | None = None
    roundoff: Q = ZERO  # The precision of the floats in the answer; zero if it had none.

    def since(self, before: "Run") -> Iterator[tuple[Bucket, Q, Q]]:
        """(bucket, old share, new share) for each bucket that was there before the change."""
        assert self.origins is not None, "Only the run after a change has a past."
        old = before.shares
        for bucket, new, origin in zip(
            self.instance.buckets, self.shares, self.origins, strict=True
        ):
            if origin is not None:
                yield bucket, old[origin], new


def match_buckets(before: Instance, after: Instance) -> Origins:
    """Origins by group and probability. It compares and never hashes, so symbols get through."""
    origins: list[int | None] = []
    for group in after.groups:
        span = before.span(group) if group in before.groups else slice(0, 0)
        index = span.start
        for bucket in after.buckets_of(group):
            while index < span.stop and before.buckets[index].probability > bucket.probability:
                index += 1
            found = index < span.stop and before.buckets[index].probability == bucket.probability
            origins.append(index if found else None)
    return origins
