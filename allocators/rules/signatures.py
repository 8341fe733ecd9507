"""What the optimal fair rules share: each gives every group the best fair signature."""

from collections.abc import Callable

from allocators.geometry import Point, is_mixed
from allocators.instance import Instance
from allocators.labels import Group
from allocators.numbers import Q


def realise(instance: Instance, signature: Point, mixed: Callable[[Group], list[Q]]) -> list[Q]:
    """Shares for all buckets: x for a group of only positives, y for one of only negatives,
    and `mixed(group)` for the others."""
    shares = []
    for group in instance.groups:
        if is_mixed(instance, group):
            shares += mixed(group)
        else:
            shares.append(signature[0] if instance.totals(group).positives else signature[1])
    return shares
