"""A population: groups of people in buckets of equal probability."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, wraps
from itertools import compress
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Self, TypeVar

from allocators.errors import InputError, UnknownGroupError
from allocators.labels import Group, group_label
from allocators.numbers import ZERO, Q, exact, is_whole

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")


class Bucket(NamedTuple):
    """`size` people of one group, each positive with `probability`."""

    group: Group
    probability: Q
    size: Q


class Totals(NamedTuple):
    """A number of people, and how many are expected to be positive and negative."""

    size: Q
    positives: Q
    negatives: Q


class BucketArrays(NamedTuple):
    probabilities: "NDArray[np.float64]"
    sizes: "NDArray[np.float64]"


class Instance:
    """An immutable population, given as group -> probability -> people.

    Equal probabilities in a group are merged, and empty buckets and groups are dropped.
    """

    buckets: tuple[Bucket, ...]
    """Groups in the order given, and falling probability inside each."""
    groups: tuple[Group, ...]
    size: Q
    _spans: dict[Group, slice]

    def __init__(self, population: Mapping[Any, Mapping[Any, object]]) -> None:
        if not isinstance(population, Mapping) or not all(
            isinstance(sizes, Mapping) for sizes in population.values()
        ):
            raise InputError(
                'An instance maps group to probability to people, as in {"A": {"3/4": 4}}.'
            )
        rows = (
            (group, p, size) for group, sizes in population.items() for p, size in sizes.items()
        )
        self._fill(_tidy(rows))

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[object, object, object]]) -> Self:
        """Build from (group, probability, people) rows in any order."""
        return cls._of(_tidy(rows))

    @classmethod
    def _of(cls, buckets: Iterable[Bucket]) -> Self:
        """Build without checks, from buckets that are already exact, merged and in order."""
        instance = object.__new__(cls)
        instance._fill(buckets)
        return instance

    def _fill(self, ordered: Iterable[Bucket]) -> None:
        buckets = tuple(ordered)
        spans, start, size = {}, 0, ZERO
        for index, bucket in enumerate(buckets):
            size += bucket.size
            if bucket.group != buckets[start].group:
                spans[buckets[start].group] = slice(start, index)
                start = index
        spans[buckets[start].group] = slice(start, len(buckets))
        self.__dict__.update(buckets=buckets, groups=tuple(spans), size=size, _spans=spans)

    def span(self, group: Group) -> slice:
        """Where a group's buckets lie in `buckets`, and so in any list of shares."""
        try:
            return self._spans[group]
        except KeyError:
            raise UnknownGroupError(f"No group {group!r} among {list(self.groups)}.") from None

    def buckets_of(self, group: Group) -> tuple[Bucket, ...]:
        return self.buckets[self.span(group)]

    def totals(self, group: Group) -> Totals:
        """The paper's D_g, P_g and N_g."""
        self.span(group)
        return self._totals[group]

    @cached_property
    def _totals(self) -> dict[Group, Totals]:
        totals = {}
        for group, span in self._spans.items():
            size = positives = ZERO
            for _, probability, people in self.buckets[span]:
                size += people
                positives += probability * people
            totals[group] = Totals(size, positives, size - positives)
        return totals

    @cached_property
    def positives(self) -> Q:
        """The expected number of positives, P."""
        return sum([totals.positives for totals in self._totals.values()], ZERO)

    @cached_property
    def negatives(self) -> Q:
        """The expected number of negatives, N."""
        return self.size - self.positives

    @property
    def members(self) -> tuple[Bucket, ...]:
        """Whatever has a share each. The checker's other populations have people or parties."""
        return self.buckets

    @property
    def counts(self) -> list[Q]:
        """How many get each share."""
        return [bucket.size for bucket in self.buckets]

    def without(self, leavers: Sequence[Any]) -> "tuple[Instance, list[int]] | None":
        """Who stays when so many leave each bucket, and where each remaining bucket was.

        None unless someone leaves and someone stays.
        """
        buckets, origins = list(self.buckets), list(range(len(self.buckets)))
        leaving = list(compress(origins, leavers))
        for index in reversed(leaving):
            group, p, size = buckets[index]
            if (left := size - leavers[index]) <= ZERO:
                del buckets[index], origins[index]
            else:
                buckets[index] = tuple.__new__(Bucket, (group, p, left))
        return (Instance._of(buckets), origins) if buckets and leaving else None

    def renamed(self, names: Iterable[tuple[Group, Group]]) -> "tuple[Instance, list[int]]":
        """With these (old, new) labels, in that order; and where each bucket was."""
        buckets, origins = [], list[int]()
        for old, new in names:
            span = self.span(old)
            buckets += [Bucket(new, p, size) for _, p, size in self.buckets[span]]
            origins += range(span.start, span.stop)
        return Instance._of(buckets), origins

    def scaled(self, factor: Q) -> "tuple[Instance, range]":
        """With every size multiplied; and where each bucket was."""
        buckets = [Bucket(group, p, size * factor) for group, p, size in self.buckets]
        return Instance._of(buckets), range(len(buckets))

    def origins(self, before: "Instance") -> list[int | None]:
        """Where each bucket's group and probability stand in `before`, if anywhere."""
        origins: list[int | None] = []
        for group in self.groups:
            span = before.span(group) if group in before.groups else slice(0, 0)
            index = span.start
            # Comparing, and not hashing, lets the prover's symbolic numbers through.
            for _, probability, _ in self.buckets_of(group):
                while index < span.stop and before.buckets[index].probability > probability:
                    index += 1
                found = index < span.stop and before.buckets[index].probability == probability
                origins.append(index if found else None)
        return origins

    def to_numpy(self) -> BucketArrays:
        """Fresh float arrays `(probabilities, sizes)` in bucket order."""
        import numpy as np

        return BucketArrays(
            np.array([float(bucket.probability) for bucket in self.buckets]),
            np.array([float(bucket.size) for bucket in self.buckets]),
        )

    def to_dict(self) -> dict[Group, dict[str, int | str]]:
        """The mapping that builds an equal instance, in plain strings and ints."""
        return {
            group: {
                str(p): int(size) if is_whole(size) else str(size)
                for _, p, size in self.buckets_of(group)
            }
            for group in self.groups
        }

    def __repr__(self) -> str:
        return f"Instance({self.to_dict()!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Instance) and self.buckets == other.buckets

    def __hash__(self) -> int:
        known: dict[str, int] = self.__dict__
        return known.get("_hash") or known.setdefault("_hash", hash(self.buckets))

    def __reduce__(self) -> tuple[object, ...]:
        return self._of, (self.buckets,)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("An Instance is immutable.")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("An Instance is immutable.")


def per_instance(compute: Callable[[Instance], T]) -> Callable[[Instance], T]:
    """Cache a function of an instance on that instance. The result must not depend on k."""
    key = f"{compute.__module__}:{compute.__qualname__}"

    @wraps(compute)
    def cached(instance: Instance) -> T:
        cache: dict[str, T] = instance.__dict__
        if key not in cache:
            cache[key] = compute(instance)
        return cache[key]

    return cached


def _tidy(rows: Iterable[tuple[object, object, object]]) -> list[Bucket]:
    by_group: dict[Group, list[Bucket]] = {}
    for label, probability, people in rows:
        group = group_label(label)
        try:
            bucket = Bucket(group, exact(probability), exact(people))
        except InputError as error:
            raise InputError(f"Group {group!r}: {error}") from None
        if not 0 <= bucket.probability <= 1:
            raise InputError(f"Group {group!r}: probability {probability} is outside 0 to 1.")
        if bucket.size < 0:
            raise InputError(f"Group {group!r} has {people} people at probability {probability}.")
        if bucket.size:
            by_group.setdefault(group, []).append(bucket)
    if not by_group:
        raise InputError("An instance needs at least one person.")

    # Merging by comparison, not by hashing, lets the prover's symbolic numbers through.
    merged: list[Bucket] = []
    for group, buckets in by_group.items():
        buckets.sort(key=itemgetter(1), reverse=True)
        merged.append(buckets[0])
        for bucket in buckets[1:]:
            if bucket.probability == merged[-1].probability:
                merged[-1] = Bucket(group, bucket.probability, merged[-1].size + bucket.size)
            else:
                merged.append(bucket)
    return merged
