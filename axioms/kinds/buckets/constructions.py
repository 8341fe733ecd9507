"""The cases in the paper's impossibility proofs."""

from collections.abc import Iterator, Sequence

from allocators import Bucket, Instance, Q
from allocators.labels import Group
from allocators.numbers import HALF, ONE
from axioms.core.runs import Case


def theorem3_cases(instance: Instance, k: Q) -> Iterator[Case]:
    """Departures from Instance II: back to Instance I, and to each Instance III.

    A fair rule that is consistent on all of them is uniform on `instance`.
    """
    padded = Instance.from_rows([*instance.buckets, *((g, HALF, 2) for g in instance.groups)])
    padded_k, buckets = k * padded.size / instance.size, padded.buckets
    yield Case(padded, padded_k, tuple(2 if b.probability == HALF else 0 for b in buckets))
    for kept in buckets:
        leavers = tuple(b.size if b.group == kept.group and b is not kept else 0 for b in buckets)
        yield Case(padded, padded_k, leavers)


def theorem4_case(a: int, labels: Sequence[Group] = ("A", "B")) -> Case:
    """Instance I, and the departure of the first group's bucket at 0."""
    first, second = labels
    instance = Instance({first: {Q(a - 1, a): a, 0: 2 * a}, second: {1: 1, 0: 2 * a * a - a - 1}})
    return Case(instance, Q(2 * a), (0, 2 * a, 0, 0))


def newcomer_case(instance: Instance, k: Q, label: Group) -> Case:
    """A new group of one person at 1/2 forces a fair rule to be uniform on average; they leave."""
    joined = Instance._of([*instance.buckets, Bucket(label, HALF, ONE)])
    return Case(joined, k, (*[0] * len(instance.buckets), 1))
