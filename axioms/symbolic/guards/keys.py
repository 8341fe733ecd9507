"""Letting a rule key a dictionary by bucket, though a symbol has no hash.

A symbolic bucket hashes as its group does, so a dictionary compares it with the group's other
buckets, and that is exact. Two things would go wrong: a plain tuple that can equal a bucket hashes
differently and is never compared, and a set's order would not be that of real buckets. So once a
bucket is hashed, every object that the rule makes is looked at, between each two instructions.
"""

import gc
import numbers
from collections.abc import Iterable, Mapping
from typing import Any

from allocators import Bucket, Instance
from allocators.labels import Group
from axioms.symbolic.guards import places
from axioms.symbolic.symbol import Symbol


class KeyBucket(Bucket):
    __slots__ = ()

    def __hash__(self) -> int:
        if not issubclass(type(self.size), Symbol):
            return super().__hash__()
        hashed = self.size._path.hashed_groups  # type: ignore[attr-defined]
        if self.group not in hashed:
            hashed[self.group] = places.here()
        return hash(self.group)


def with_keys(instance: Instance) -> Instance:
    """The instance with buckets that can be hashed, if they are symbolic."""
    if not any(type(b) is Bucket and issubclass(type(b.size), Symbol) for b in instance.buckets):
        return instance
    return Instance._of(map(KeyBucket._make, instance.buckets))


class KeyInspector:
    """For one run, during which the garbage collector is off: its youngest generation then lists
    the containers that were made since the last look."""

    def __init__(self, hashed_groups: Mapping[Group, str]) -> None:
        self._hashed_groups = hashed_groups
        self.objection: str | None = None
        self._sets: list[Any] = []
        self._triples: list[Any] = []  # Held, so that `zip` cannot fill one again unseen.
        gc.collect(0)

    def look(self) -> None:
        self._inspect(gc.get_objects(0))
        gc.collect(0)

    def _inspect(self, values: Iterable[Any]) -> None:
        for value in values:
            if issubclass(type(value), set | frozenset):
                self._sets.append(value)
            elif issubclass(type(value), tuple) and len(value) == 3:
                self._triples.append(value)
        if any(_holds_bucket(members) for members in self._sets):
            self._suspect("puts buckets in a set, whose order depends on their hashes")

    def finish(self, stored: Iterable[Any]) -> None:
        """After the run, with the values from outside it that the rule could reach."""
        self._inspect(stored)
        if any(self._can_equal_a_bucket(*triple) for triple in self._triples):
            self._suspect("hashes buckets, and also has a plain tuple that may equal one")

    def _can_equal_a_bucket(self, group: Any, *rest: Any) -> bool:
        plain = all(issubclass(type(value), numbers.Number) for value in rest)
        return plain and not _holds(group, Symbol) and group in list(self._hashed_groups)

    def _suspect(self, what: str) -> None:
        self.objection = self.objection or what


def _holds_bucket(members: Iterable[Any]) -> bool:
    # Anything but a plain value may have a hash that is made from a bucket's.
    return any(
        _holds_bucket(member) if type(member) in (tuple, frozenset) else not _is_plain(member)
        for member in members
    )


def _is_plain(value: object) -> bool:
    return value is None or issubclass(type(value), str | numbers.Number)


def _holds(value: Any, kind: type) -> bool:
    if issubclass(type(value), tuple):
        return any(_holds(part, kind) for part in value)
    return issubclass(type(value), kind)
