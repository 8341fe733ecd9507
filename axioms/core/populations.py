"""Those among whom a rule shares something out: buckets, the rows of a table, or parties."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic, Protocol, Self, TypeAlias, TypeVar, cast

from allocators import Q
from allocators.labels import Group
from allocators.numbers import ONE, ZERO

Origins: TypeAlias = Sequence[int | None]
"""For each member after a change, its position before the change, or None if it is new."""

Renaming: TypeAlias = tuple[tuple[Group, Group], ...]


class Member(Protocol):
    """What has one share in a rule's answer."""

    @property
    def group(self) -> Group: ...


class Population(Protocol):
    """Immutable and hashable. The methods that change it also say where each member came from."""

    @property
    def members(self) -> Sequence[Member]: ...

    @property
    def counts(self) -> Sequence[Q]:
        """How many get each member's share."""

    @property
    def groups(self) -> tuple[Group, ...]: ...

    @property
    def size(self) -> Q:
        """The number of people, by which the smaller of two counterexamples is told."""

    def without(self, leavers: Sequence[Any]) -> "tuple[Population, Sequence[int]] | None":
        """`leavers` has a number for each member. None unless someone leaves and someone stays."""

    def renamed(self, names: Renaming) -> "tuple[Population, Origins]": ...

    def scaled(self, factor: Q) -> "tuple[Population, Origins]": ...

    def origins(self, before: Any) -> Origins:
        """Where each member stands in another population of the same kind."""


class Individual:
    """A member that is one person or party, known by a name that no change alters."""

    __slots__ = ()
    noun: ClassVar[str]

    @property
    def name(self) -> Hashable:
        raise NotImplementedError


M = TypeVar("M", bound=Individual)


class Individuals(Generic[M]):
    """The base of a population whose members each count once."""

    eligible: Sequence[bool] | None = None
    """Who may get anything, if the rule has said so. It is set when the rule is first called."""

    def __init__(self, members: Iterable[M]) -> None:
        self.members = tuple(members)
        self.size = Q(len(self.members))

    def holding(self, members: Iterable[M]) -> Self:
        """A population like this one, of other members."""
        return type(self)(members)

    def shares(self, values: Iterable[Any]) -> Any:
        """One share for each member, as a run holds them."""
        return Shares(values)

    @property
    def counts(self) -> list[Q]:
        return [ONE] * len(self.members)

    @cached_property
    def groups(self) -> tuple[Group, ...]:
        return tuple(dict.fromkeys([cast(Member, member).group for member in self.members]))

    @cached_property
    def positions(self) -> dict[Hashable, int]:
        return {member.name: position for position, member in enumerate(self.members)}

    def without(self, leavers: Sequence[Any]) -> tuple[Self, list[int]] | None:
        members = self.members
        origins = [position for position, gone in enumerate(leavers) if not gone]
        if not 0 < len(origins) < len(members):
            return None
        return self.holding([members[position] for position in origins]), origins

    def origins(self, before: Self) -> Origins:
        return [before.positions.get(member.name) for member in self.members]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.members == other.members

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.members)

    def __reduce__(self) -> tuple[Any, ...]:
        """Without what is cached, since text hashes differently in each process."""
        return type(self), (self.members,)


class Shares(tuple[Any, ...]):
    """One share for each individual."""

    @property
    def spent(self) -> Q:
        return cast(Q, sum(self, ZERO))


def moved(before: Population, after: Population) -> tuple[int, int] | None:
    """Where the one person whom a change has edited was, and where they are now."""
    origins, old, new = after.origins(before), before.counts, after.counts
    left = dict(zip(origins, new, strict=True))
    sources = [i for i in range(len(old)) if i not in left or left[i] < old[i]]
    targets = [i for i, origin in enumerate(origins) if origin is None or new[i] > old[origin]]
    if sources and targets:
        return sources[0], targets[0]
    kept = ((origin, i) for i, origin in enumerate(origins) if origin is not None)
    return next(((was, i) for was, i in kept if before.members[was] != after.members[i]), None)
