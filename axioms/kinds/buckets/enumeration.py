"""Every small instance on a grid of probabilities, fewest people first."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import combinations_with_replacement
from typing import NamedTuple

from allocators import Bucket, Instance, Q
from allocators.labels import group_name
from axioms.core.change import LazyList
from axioms.core.domain import Domain, Span
from axioms.core.kind import Grid


class _Level(NamedTuple):
    people: int
    fine: bool
    every_order: bool  # Otherwise one order of the groups stands for all.
    spare: bool = False  # Whether that one order is left out, as it has a level of its own.


# The most people on the coarse and the fine grid. All levels but the last of each grid try every
# order of the groups, so "no case with fewer people" holds even for a rule that minds the order.
_REACH = {"quick": (5, 3), "normal": (5, 4), "thorough": (6, 5)}


def grids(domain: Domain, effort: str) -> Iterator[Grid]:
    labels = [group_name(label) for label in domain.labels or ("A", "B", "...")]
    for people in range(domain.fewest, max(_REACH[effort]) + 1):
        for fine, reach in enumerate(_REACH[effort]):
            if people <= reach:
                values = ", ".join(map(str, domain.grid(fine=bool(fine))))
                scope = (
                    f"with probabilities in {{{values}}}, whole budgets "
                    f"and groups {', '.join(labels[:6])} in that order"
                )
                for level in _levels(people, bool(fine), people < reach):
                    count = len(_populations(domain, level))
                    instances = LazyList(count, partial(_instance, domain, level))
                    yield Grid(people, instances, scope, spare=level.spare)


def _levels(people: int, fine: bool, every_order: bool) -> list[_Level]:
    """On the fine grid the other orders are most of the work, and few rules mind the order."""
    if fine and every_order and people > 2:
        return [_Level(people, fine, False), _Level(people, fine, True, spare=True)]
    return [_Level(people, fine, every_order)]


def _instance(domain: Domain, level: _Level, index: int) -> Instance:
    return Instance._of(
        Bucket(domain.label(position), p, Q(size))
        for position, group in enumerate(_populations(domain, level)[index])
        for p, size in Counter(group).items()
    )


def _populations(domain: Domain, level: _Level) -> list[list[tuple[Q, ...]]]:
    """Lists of groups, each a tuple with one probability per person."""
    grids = (tuple(domain.grid(fine=fine)[::-1]) for fine in (level.fine, False))
    return _on_grid(level, domain.groups, *grids)


@lru_cache(maxsize=10)
def _on_grid(
    level: _Level, span: Span, grid: tuple[Q, ...], coarse: tuple[Q, ...]
) -> list[list[tuple[Q, ...]]]:
    groups = [
        group
        for size in range(level.people, 0, -1)
        for group in combinations_with_replacement(grid, size)
    ]
    first_of_size = {len(group): index for index, group in reversed(list(enumerate(groups)))}

    def extend(chosen: list[tuple[Q, ...]], left: int, start: int) -> Iterator[list[tuple[Q, ...]]]:
        if not left:
            yield chosen
        elif span.most is None or len(chosen) < span.most:
            for index in range(max(start, first_of_size[left]), len(groups)):
                rest = left - len(groups[index])
                yield from extend([*chosen, groups[index]], rest, 0 if level.every_order else index)

    seen_before = {group for group in groups if level.fine and set(coarse).issuperset(group)}
    everything = extend([], level.people, 0)
    if level.spare:
        place = {group: index for index, group in enumerate(groups)}
        everything = (one for one in everything if one != sorted(one, key=place.__getitem__))
    return [one for one in everything if len(one) >= span.least and not seen_before.issuperset(one)]
