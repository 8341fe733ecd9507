"""What a rule returns: one share per bucket, and what follows from the shares."""

from collections.abc import Iterable
from functools import cached_property
from numbers import Rational, Real
from typing import NamedTuple, Self

from allocators.errors import InputError
from allocators.instance import Instance
from allocators.labels import Group
from allocators.numbers import ZERO, Q, Quantity, exact


class Signature(NamedTuple):
    """The mean share of a group's positives and of its negatives; None where it has none."""

    x: Q | None
    y: Q | None


class Allocation(tuple[Q, ...]):
    """The share that each member of each bucket gets, in bucket order."""

    instance: Instance
    _floats: list[object] | None = None  # The shares as given, so that a check allows for rounding.

    def __new__(cls, instance: Instance, shares: Iterable[object]) -> Self:
        given = list(shares)
        allocation = cls._of(instance, map(exact, given))
        if any(isinstance(share, Real) and not isinstance(share, Rational) for share in given):
            allocation._floats = given
        if len(allocation) != len(instance.buckets):
            raise InputError(f"Got {len(allocation)} shares for {len(instance.buckets)} buckets.")
        return allocation

    @classmethod
    def _of(cls, instance: Instance, shares: Iterable[Quantity]) -> Self:
        """Build without checks, from shares of any number type."""
        allocation = tuple.__new__(cls, shares)
        allocation.instance = instance
        return allocation

    def __reduce__(self) -> tuple[object, ...]:
        return self._of, (self.instance, tuple(self)), self._floats and {"_floats": self._floats}

    @cached_property
    def spent(self) -> Q:
        """The total handed out."""
        return sum([b.size * s for b, s in zip(self.instance.buckets, self, strict=True)], ZERO)

    @property
    def efficiency(self) -> Q:
        """The expected amount that goes to positives."""
        pairs = zip(self.instance.buckets, self, strict=True)
        return sum([b.probability * b.size * share for b, share in pairs], ZERO)

    def signature(self, group: Group) -> Signature:
        """The group's true-positive and false-positive rates."""
        span = self.instance.span(group)
        to_positives = to_everyone = ZERO
        for (_, p, size), share in zip(self.instance.buckets[span], self[span], strict=True):
            amount = size * share
            to_everyone += amount
            to_positives += p * amount
        _, positives, negatives = self.instance.totals(group)
        return Signature(
            to_positives / positives if positives else None,
            (to_everyone - to_positives) / negatives if negatives else None,
        )

    def mean_share(self, group: Group) -> Q:
        """The mean share of the group's members."""
        span = self.instance.span(group)
        buckets = self.instance.buckets[span]
        given = sum([b.size * share for b, share in zip(buckets, self[span], strict=True)], ZERO)
        return given / sum([bucket.size for bucket in buckets], ZERO)

    def __repr__(self) -> str:
        return f"Allocation({', '.join(map(str, self))})"


def budget(instance: Instance, k: object) -> Q:
    """Read a budget exactly, and refuse one that does not fit the instance."""
    try:
        value = exact(k)
    except InputError as error:
        raise InputError(f"The budget k: {error}") from None
    if not 0 <= value <= instance.size:
        raise InputError(f"The budget k = {k} is outside the range 0 to {instance.size}.")
    return value
