"""The two kinds of population, buckets and tables of people, behind one set of questions.

Changes, axioms and storage ask `kind_of(instance)`, and are otherwise the same for both.
"""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias, cast

from allocators import Allocation, Bucket, Instance, Q
from allocators.labels import Group
from axioms.core.columns import ID, Cell
from axioms.core.intervals import bounds
from axioms.core.people import People, Person, Shares

Origins: TypeAlias = Sequence[int | None]
"""For each bucket after a change, its index before the change, or None if it is new."""

Renaming: TypeAlias = tuple[tuple[Group, Group], ...]


class BucketKind:
    """It compares numbers and never hashes them, so the prover's symbols get through."""

    def shares(self, instance: Instance, shares: Iterable[Any]) -> Allocation:
        return Allocation._of(instance, shares)

    def holding(self, instance: Instance, buckets: Iterable[Bucket]) -> Instance:
        """A population like this one, of some of its buckets or of smaller ones."""
        return Instance._of(buckets)

    def match(self, before: Instance, after: Instance) -> Origins:
        """Origins by group and probability."""
        origins: list[int | None] = []
        for group in after.groups:
            span = before.span(group) if group in before.groups else slice(0, 0)
            index = span.start
            for _, probability, _ in after.buckets_of(group):
                while index < span.stop and before.buckets[index].probability > probability:
                    index += 1
                found = index < span.stop and before.buckets[index].probability == probability
                origins.append(index if found else None)
        return origins

    def mover(self, before: Instance, after: Instance) -> tuple[int, int] | None:
        """Where the first person who moved was, and where they are now."""
        origins, old = self.match(before, after), before.buckets
        left = {origin: bucket.size for origin, bucket in zip(origins, after.buckets, strict=True)}
        sources = [i for i in range(len(old)) if i not in left or left[i] < old[i].size]
        targets = [
            index
            for index, origin in enumerate(origins)
            if origin is None or left[origin] > old[origin].size
        ]
        return (sources[0], targets[0]) if sources and targets else None

    def renamed(self, instance: Instance, names: Renaming) -> tuple[Instance, Origins]:
        buckets, origins = [], list[int]()
        for old, new in names:
            span = instance.span(old)
            buckets += [Bucket(new, p, size) for _, p, size in instance.buckets[span]]
            origins += range(span.start, span.stop)
        return Instance._of(buckets), origins

    def scaled(self, instance: Instance, factor: Q) -> tuple[Instance, Origins]:
        buckets = [Bucket(group, p, size * factor) for group, p, size in instance.buckets]
        return Instance._of(buckets), range(len(buckets))

    def score(self, instance: Instance, index: int) -> Any:
        return instance.buckets[index].probability

    def merit(self, instance: Instance, score: Any) -> Q:
        return cast(Q, score)

    def rescored(self, instance: Instance, index: int, score: Any) -> Instance:
        """One person of a bucket has this higher score instead."""
        group, p, size = instance.buckets[index]
        buckets = list(instance.buckets)
        buckets[index : index + 1] = [Bucket(group, p, size - 1)] if size > 1 else []
        while index > instance.span(group).start and buckets[index - 1].probability < score:
            index -= 1
        if index > instance.span(group).start and buckets[index - 1].probability == score:
            buckets[index - 1] = Bucket(group, score, buckets[index - 1].size + 1)
        else:
            buckets.insert(index, Bucket(group, score, Q(1)))
        return Instance._of(buckets)

    def ladders(self, shares: Allocation) -> Iterable[tuple[Sequence[Any], Sequence[Bucket]]]:
        """The shares of those who differ only in score, best score first, and whose they are."""
        instance = shares.instance
        return [
            (shares[span], instance.buckets[span]) for span in map(instance.span, instance.groups)
        ]

    def to_dict(self, instance: Instance, k: Q, shares: Sequence[Any] | None) -> dict[str, Any]:
        texts = map(str, shares) if shares else [None] * len(instance.buckets)
        buckets = [
            {"group": _plain(group), "probability": str(p), "size": str(size), "share": share}
            for (group, p, size), share in zip(instance.buckets, texts, strict=True)
        ]
        return {"k": str(k), "buckets": buckets}


class PeopleKind(BucketKind):
    def shares(self, instance: Any, shares: Iterable[Any]) -> Allocation:
        return Shares._of(instance, shares)

    def holding(self, instance: Any, buckets: Iterable[Any]) -> Instance:
        return People(buckets, instance.columns)

    def match(self, before: Any, after: Any) -> Origins:
        """Origins by id."""
        return [before.positions.get(person.id) for person in after.buckets]

    def mover(self, before: Any, after: Any) -> tuple[int, int] | None:
        pairs = enumerate(zip(before.buckets, after.buckets, strict=False))
        return next(((index, index) for index, (old, new) in pairs if old != new), None)

    def renamed(self, instance: Any, names: Renaming) -> tuple[Instance, Origins]:
        """The rows stay in their order: `row_order` is an axiom of its own."""
        new, columns = cast(dict[Group, Cell], dict(names)), instance.columns
        rows = [person.row | {columns.group: new[person.group]} for person in instance.buckets]
        return People.of(rows, columns), range(len(rows))

    def scaled(self, instance: Any, factor: Q) -> tuple[Instance, Origins]:
        """Copies stand right after their original."""
        persons, copies = [], range(2, int(factor) + 1)
        for person in instance.buckets:
            twins = [person.row | {ID: f"{person.id}#{copy}"} for copy in copies]
            persons += [person, *(Person.of(row, instance.columns) for row in twins)]
        return People(persons, instance.columns), [i // int(factor) for i in range(len(persons))]

    def score(self, instance: Any, index: int) -> Any:
        return instance.buckets[index].row[instance.columns.score]

    def merit(self, instance: Any, score: Any) -> Q:
        return cast(People, instance).columns.merit(score)

    def rescored(self, instance: Any, index: int, score: Any) -> Instance:
        return cast(People, instance).edited(index, {instance.columns.score: score})

    def ladders(self, shares: Allocation) -> Iterable[tuple[Sequence[Any], Sequence[Bucket]]]:
        """Equal scores go by falling share, so that no way of breaking a tie looks like a rise."""
        people = cast(People, shares.instance)
        pairs = list(zip(shares, people.buckets, strict=True))
        for positions in people.alike(but=[people.columns.score]):
            ladder = [pairs[position] for position in positions]
            ladder.sort(key=lambda pair: (pair[1].probability, bounds(pair[0])), reverse=True)
            if len(ladder) > 1:
                yield [share for share, _ in ladder], [person for _, person in ladder]

    def to_dict(self, instance: Any, k: Q, shares: Sequence[Any] | None) -> dict[str, Any]:
        return {"k": str(k), "rows": instance.rows, "shares": shares and list(map(str, shares))}


_BUCKETS, _PEOPLE = BucketKind(), PeopleKind()


def kind_of(instance: Instance) -> BucketKind:
    return _PEOPLE if type(instance) is People else _BUCKETS


def _plain(group: Group) -> object:
    return [_plain(part) for part in group] if isinstance(group, tuple) else group
