"""The methods that give each party its quota, size * k / total, rounded down or up."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import accumulate

from allocators.apportionment.method import breaks
from allocators.errors import InputError
from allocators.numbers import Q

MAX_STEPS = 10_000_000

_KEEPS_THE_QUOTAS = {
    "consistency": "a departure changes every quota",
    "population_monotonicity": "a departure changes which quotas are rounded up",
    "growth_monotonicity": "Balinski and Young: no rule has it with both quotas and size order",
}


@breaks(
    **_KEEPS_THE_QUOTAS,
    resource_monotonicity="the Alabama paradox: a large party's remainder grows faster",
)
def hamilton(sizes: list[int], k: int) -> list[int]:
    """Round every quota down, and give the seats that are left to the largest remainders."""
    total = sum(sizes)
    seats = [size * k // total for size in sizes]
    order = sorted((-(size * k % total), -size, party) for party, size in enumerate(sizes))
    for _, _, party in order[: k - sum(seats)]:
        seats[party] += 1
    return seats


@breaks(**_KEEPS_THE_QUOTAS)
def quota_method(sizes: list[int], k: int) -> list[int]:
    """Balinski and Young's: as `dhondt`, seat by seat, but never beyond a party's upper quota.

    Each party is sure of its lower quota at k, and can win one extra seat. Every claim to a sure
    seat has a higher average than every claim to an extra one. So the order among the sure seats
    does not matter, and an extra seat is given just when no claim to a sure one is open.
    """
    total = sum(sizes)
    seats = [size * k // total for size in sizes]
    extras = sorted((_opens(size, seats[party], total), party) for party, size in enumerate(sizes))
    skipped = min(k, _first_spare_house(sizes, seats, [party for _, party in extras]) - 1)
    if k - skipped > MAX_STEPS:
        raise InputError(
            f"quota_method would have to give {k - skipped:,} seats one by one, and its limit is "
            f"{MAX_STEPS:,}. Lower k, leave out the smallest parties, or use another method."
        )
    extras.reverse()
    queue: list[tuple[Q, int, int]] = []
    for house in _spare_houses(sizes, tuple(seats), skipped, k):
        while extras and extras[-1][0] <= house:
            _, party = extras.pop()
            heappush(queue, (Q(seats[party] + 1, sizes[party]), -sizes[party], party))
        seats[heappop(queue)[-1]] += 1
    return seats


def _opens(size: int, held: int, total: int) -> int:
    """The smallest house in which a party's upper quota allows more seats than it holds."""
    return held * total // size + 1


def _first_spare_house(sizes: list[int], sure: list[int], order: list[int]) -> int:
    """No extra seat is given until some parties' quotas together pass their sure seats by one.

    `order` has the parties in the order in which their quotas pass their sure seats.
    """
    total = sum(sizes)
    joint_sizes = accumulate(sizes[party] for party in order)
    joint_seats = accumulate(sure[party] for party in order)
    return min(
        -(-(seats + 1) * total // size)
        for size, seats in zip(joint_sizes, joint_seats, strict=True)
    )


def _spare_houses(sizes: list[int], sure: tuple[int, ...], skipped: int, k: int) -> Iterator[int]:
    """The houses up to k with no open claim to a sure seat. There is none up to `skipped`."""
    total, first = sum(sizes), skipped + 1
    waiting, opening = -skipped, [0] * (k - skipped)
    for size, due in zip(sizes, sure, strict=True):
        opened = min(due, -(-size * skipped // total))
        waiting += opened
        for held in range(opened, due):
            opening[_opens(size, held, total) - first] += 1
    for house, claims in enumerate(opening, first):
        waiting += claims
        if waiting:
            waiting -= 1
        else:
            yield house
