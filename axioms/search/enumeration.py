"""Every small case, fewest people first. Only this stage can call a counterexample the smallest."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement, islice
from typing import NamedTuple

from allocators import Bucket, Instance, Q
from allocators.labels import group_name
from axioms.core.domain import Domain
from axioms.core.runs import Case
from axioms.search.batch import Batch, Stage

_INSTANCES_PER_STAGE = 400


class _Level(NamedTuple):
    people: int
    fine: bool
    every_order: bool  # Otherwise one order of the groups stands for all.


# The most people on the coarse and the fine grid. All levels but the last of each grid try every
# order of the groups, so "no case with fewer people" holds even for a rule that minds the order.
_REACH = {"quick": (5, 3), "normal": (5, 4), "thorough": (6, 5)}


def stages(domain: Domain, effort: str) -> Iterator[Stage]:
    for people in range(domain.fewest, max(_REACH[effort]) + 1):
        for fine, reach in enumerate(_REACH[effort]):
            if people <= reach:
                level = _Level(people, bool(fine), people < reach)
                count = sum(1 for _ in _populations(domain, level))
                for start in range(0, count, _INSTANCES_PER_STAGE):
                    yield Stage(f"enumeration {level} {start}", partial(_enumerate, level, start))


def _populations(domain: Domain, level: _Level) -> Iterator[list[tuple[Q, ...]]]:
    """Lists of groups, each a tuple with one probability per person."""
    grid, coarse = domain.grid(fine=level.fine)[::-1], set(domain.grid(fine=False))
    groups = [
        group
        for size in range(level.people, 0, -1)
        for group in combinations_with_replacement(grid, size)
    ]
    first_of_size = {len(group): index for index, group in reversed(list(enumerate(groups)))}

    def extend(chosen: list[tuple[Q, ...]], left: int, start: int) -> Iterator[list[tuple[Q, ...]]]:
        if not left:
            yield chosen
        elif domain.groups.most is None or len(chosen) < domain.groups.most:
            for index in range(max(start, first_of_size[left]), len(groups)):
                rest = left - len(groups[index])
                yield from extend([*chosen, groups[index]], rest, 0 if level.every_order else index)

    for population in extend([], level.people, 0):
        seen_before = level.fine and all(coarse.issuperset(group) for group in population)
        if len(population) >= domain.groups.least and not seen_before:
            yield population


def _enumerate(level: _Level, start: int, batch: Batch) -> None:
    domain = batch.domain
    grid = ", ".join(map(str, domain.grid(fine=level.fine)))
    labels = [group_name(label) for label in domain.labels or ("A", "B", "...")]
    scope = (
        f"smallest with probabilities in {{{grid}}}, whole budgets "
        f"and groups {', '.join(labels[:6])} in that order"
    )
    for population in islice(_populations(domain, level), start, start + _INSTANCES_PER_STAGE):
        instance = Instance._of(
            Bucket(domain.label(position), p, Q(size))
            for position, group in enumerate(population)
            for p, size in Counter(group).items()
        )
        if not domain.allows(instance):
            continue
        # Budgets that leave a choice come first: their counterexamples say more.
        for k in map(Q, (*range(1, level.people + 1), 0)):
            if not batch.open:
                return
            if not batch.visit(instance, k):
                continue
            for axiom in batch.open:
                steps = axiom.change.every(instance, k, domain)
                narrower = f"; {axiom.change.grid}" if axiom.change.grid else ""
                batch.judge(axiom, (Case(instance, k, step) for step in steps), scope + narrower)
