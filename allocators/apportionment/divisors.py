"""The divisor methods: each seat goes to the party with the highest size / d(seats so far)."""

from collections.abc import Callable
from heapq import heapify, heapreplace

from allocators.apportionment.method import breaks
from allocators.numbers import Q

_MISSES_A_QUOTA = "the common divisor can move a large party by more than a seat"


@breaks(upper_quota="rounding down favours large parties")
def dhondt(sizes: list[int], k: int) -> list[int]:
    """The method of D'Hondt and of Jefferson, with the divisors 1, 2, 3 and so on."""
    return _highest_averages(sizes, k, lambda size, held: Q(held + 1, size))


@breaks(lower_quota=_MISSES_A_QUOTA, upper_quota=_MISSES_A_QUOTA)
def sainte_lague(sizes: list[int], k: int) -> list[int]:
    """The method of Sainte-Lague and of Webster, with the divisors 1/2, 3/2, 5/2 and so on."""
    return _highest_averages(sizes, k, lambda size, held: Q(2 * held + 1, size))


@breaks(lower_quota="rounding up favours small parties")
def adams(sizes: list[int], k: int) -> list[int]:
    """The divisors are 0, 1, 2 and so on. With fewer seats than parties, the largest get one."""
    return _highest_averages(sizes, k, lambda size, held: Q(held, size))


@breaks(lower_quota=_MISSES_A_QUOTA, upper_quota=_MISSES_A_QUOTA)
def huntington_hill(sizes: list[int], k: int) -> list[int]:
    """The divisor after s seats is the root of s (s + 1), so first seats go as under `adams`."""
    return _highest_averages(sizes, k, lambda size, held: Q(held * (held + 1), size * size))


def _highest_averages(sizes: list[int], k: int, turn: Callable[[int, int], Q]) -> list[int]:
    """`turn(size, held)` rises with d(held) / size, which unlike its inverse is always finite.

    Every method has s <= d(s) <= s + 1. So with n parties and t = (k - n) / total, at most k
    seats have d / size <= t, and each party's first floor(t * size) are among them. Those are
    given at once, which leaves fewer than 2 n to give one by one, however large k is.
    """
    total, sure = sum(sizes), max(k - len(sizes), 0)
    seats = [size * sure // total for size in sizes]
    queue = [(turn(size, seats[party]), -size, party) for party, size in enumerate(sizes)]
    heapify(queue)
    for _ in range(k - sum(seats)):
        party = queue[0][-1]
        seats[party] += 1
        heapreplace(queue, (turn(sizes[party], seats[party]), -sizes[party], party))
    return seats
