"""Every small case, fewest people first. Only this stage can call a counterexample the smallest."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import combinations_with_replacement, repeat
from typing import NamedTuple

from allocators import Bucket, Instance, Q
from allocators.labels import group_name
from axioms.core.domain import Domain, Span
from axioms.core.runs import case_of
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
                count = len(_populations(domain, level))
                for start in range(0, count, _INSTANCES_PER_STAGE):
                    work = partial(_enumerate, level, start)
                    yield Stage(f"enumeration {level} {start}", work, enumerates=people)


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
    return [one for one in everything if len(one) >= span.least and not seen_before.issuperset(one)]


def _enumerate(level: _Level, start: int, batch: Batch) -> None:
    domain = batch.domain
    grid = ", ".join(map(str, domain.grid(fine=level.fine)))
    labels = [group_name(label) for label in domain.labels or ("A", "B", "...")]
    scope = (
        f"smallest with probabilities in {{{grid}}}, whole budgets "
        f"and groups {', '.join(labels[:6])} in that order"
    )
    # Budgets that leave a choice come first: their counterexamples say more.
    wholes = [Q(n) for n in range(level.people + 1)]
    scopes = {a.name: f"{scope}; {a.change.grid}" if a.change.grid else scope for a in batch.open}
    for population in _populations(domain, level)[start : start + _INSTANCES_PER_STAGE]:
        instance = Instance._of(
            Bucket(domain.label(position), p, wholes[size])
            for position, group in enumerate(population)
            for p, size in Counter(group).items()
        )
        if not domain.allows(instance):
            continue
        for k in (*wholes[1:], wholes[0]):
            if not batch.open:
                return
            if not batch.visit(instance, k):
                continue
            for axiom in batch.open:
                steps = axiom.change.every(instance, k, domain)
                cases = map(case_of, zip(repeat(instance), repeat(k), steps))
                batch.judge(axiom, cases, scopes[axiom.name])
