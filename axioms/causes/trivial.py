"""Differences that explain nothing: the input, the answer, and places in a queue that shrank."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import mul
from typing import Any

from allocators import Q
from axioms.causes.reading import COUNT, NOBODY, Observable, Values, Who
from axioms.causes.runs import RecordedCall, TracedSide, alike
from axioms.core.intervals import bounds
from axioms.core.populations import Origins, Population


def is_trivial(observable: Observable, sides: Sequence[TracedSide], origins: Origins) -> bool:
    both = [side.values[observable] for side in sides]
    if observable.reading == NOBODY:
        return bool(set.intersection(*map(_totals_copied, sides, both)))
    if observable.part.endswith(COUNT):
        return counts_the_groups(observable, sides)
    columns = _columns_marked if observable.is_membership else _columns_copied
    if set.intersection(*map(columns, sides, both)) or _only_moved_up(sides, both, origins):
        return True
    if not all(_is_answer(observable, side, side.call) for side in sides):
        return False
    # In a case this small, a shortlist can be the same as the winners by chance.
    return _is_answer(observable, sides[0], sides[0].at_another_budget)


def counts_the_groups(observable: Observable, sides: Sequence[TracedSide]) -> bool:
    return all(_are_head_counts(side, side.values[observable]) for side in sides)


def is_draft(observable: Observable, sides: Sequence[TracedSide]) -> bool:
    """Whether it hands out the whole budget in both runs, or holds just the winners in one."""
    if observable.is_membership:
        return any(_is_answer(observable, side, side.call) for side in sides)
    return all(_spends_the_budget(side, side.values[observable]) for side in sides)


def _spends_the_budget(side: TracedSide, values: Values) -> bool:
    counts = side.population.counts
    shares = [values.get(Who(position), [None])[-1] for position in range(len(counts))]
    if any(type(share) not in (int, float, Q) for share in shares):
        return False
    return math.isclose(sum(map(mul, shares, counts)), side.k)


def magnitudes(numbers: Iterable[Any]) -> list[Any]:
    """A number is often negated for sorting, which makes it no new value."""
    return [abs(one) if isinstance(one, int | float | Q) else None for one in numbers]


def _totals_copied(side: TracedSide, values: Values) -> set[int]:
    """Which of the numbers that describe the input this one is."""
    population, number = side.population, values[Who()][0]
    sums = [
        sum(column) if all(type(cell) in (int, float, Q) for cell in column) else math.nan
        for column in zip(*(cells.values() for cells in side.cells), strict=True)
    ]
    totals = [side.k, population.size, len(population.members), len(population.groups), *sums]
    return {i for i, total in enumerate(totals) if type(number) is not bool and total == number}


def _columns_copied(side: TracedSide, values: Values) -> set[str]:
    """The columns of the input that these values repeat, perhaps in another order."""
    seen = [(who.member, one) for who, some in values.items() for one in some]
    if any(member is None for member, _ in seen):
        return set()

    def repeats(title: str) -> bool:
        cells = magnitudes(side.cells[member or 0][title] for member, _ in seen)
        own = magnitudes(one for _, one in seen)
        if None not in cells and None not in own:
            cells, own = sorted(cells), sorted(own)
        return all(map(alike, cells, own))

    return set(filter(repeats, side.cells[0]))


def _columns_marked(side: TracedSide, values: Values) -> set[str]:
    """The true-or-false columns of the input that say who is in a collection."""
    inside = [Who(position) in values for position in range(len(side.cells))]
    return {
        title
        for title in side.cells[0]
        if all(cells[title] is one for cells, one in zip(side.cells, inside, strict=True))
    }


def _are_head_counts(side: TracedSide, values: Values) -> bool:
    sizes = Counter[Any]()
    for member, count in zip(side.population.members, side.population.counts, strict=True):
        sizes[member.group] += count  # type: ignore[assignment]
    return all(who.member is None and some[-1] == sizes[who.group] for who, some in values.items())


def _only_moved_up(sides: Sequence[TracedSide], both: Sequence[Values], origins: Origins) -> bool:
    """Whether the values are ranks, among all or in each group, and nobody passed anybody."""
    stayed = [(Who(old), Who(new)) for new, old in enumerate(origins) if old is not None]
    olds, news = both
    for by_group in (False, True):
        first, second = (_queues(side.population, by_group) for side in sides)
        if max(map(len, first)) < 2 or not _bases(first, olds) & _bases(second, news):
            continue
        places = [[(olds[a][0], news[b][0]) for a, b in stayed if a in queue] for queue in first]
        if all(map(_keep_their_order, places)):
            return True
    return False


def _keep_their_order(places: list[tuple[Any, Any]]) -> bool:
    """Those who tied must still tie, and nobody else."""
    return all(a < c and b < d for (a, b), (c, d) in pairwise(sorted(set(places))))


def _queues(population: Population, by_group: bool) -> list[list[Who]]:
    queues: dict[Any, list[Who]] = {}
    for position, member in enumerate(population.members):
        queues.setdefault(member.group if by_group else None, []).append(Who(position))
    return list(queues.values())


def _bases(queues: list[list[Who]], values: Values) -> set[int]:
    """Whether the values number each queue from 0, or from 1. Those who tie may share a number."""
    numbers = [[values.get(who, [None])[0] for who in queue] for queue in queues]
    if any(type(number) not in (int, float) for some in numbers for number in some):
        return set()
    return {
        base
        for base in (0, 1)
        if all(set(some) == set(range(base, base + len(set(some)))) for some in numbers)
    }


def _is_answer(observable: Observable, side: TracedSide, call: RecordedCall | None) -> bool:
    """Whether the values are the shares, what each bucket gets, the winners, or the losers.
    So they are taken to be if the call shows nothing."""
    if call is None or (values := call.values(observable)) is None:
        return True
    if any(who.member is None for who in values):
        return False
    shares = [bounds(share)[0] for share in call.answer]
    if observable.is_membership:
        inside = [Who(position) in values for position in range(len(shares))]
        return len({one == bool(share) for one, share in zip(inside, shares, strict=True)}) == 1
    amounts = [share * count for share, count in zip(shares, side.population.counts, strict=True)]
    return any(
        all(alike(some[-1], answer[who.member or 0]) for who, some in values.items())
        for answer in (shares, amounts, [not share for share in shares])
    )
