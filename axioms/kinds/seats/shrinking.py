"""Fewer and smaller parties. A draft lists the old parties' successors, with None for one gone."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, count, takewhile
from math import gcd
from typing import TypeAlias

from axioms.core.plain import halvings
from axioms.kinds.seats.domain import SeatDomain
from axioms.kinds.seats.parties import Claimant, Parties

Draft: TypeAlias = Sequence[Claimant | None]

_FEW = 8


def lower_sizes(sizes: Sequence[int], each_up_to: int = 12) -> Iterator[list[int]]:
    """In nearly the same proportions, smallest first; and then with one size lowered."""
    largest, common = max(sizes), gcd(*sizes)
    tops = [
        *range(1, min(largest, each_up_to + 1)),
        *takewhile(largest.__gt__, (2**n for n in count(4))),
    ]
    for top in sorted({*tops, largest // common, largest * 3 // 4} - {0, largest}):
        yield [max(1, (2 * size * top + largest) // (2 * largest)) for size in sizes]
    for position, size in enumerate(sizes if len(sizes) <= _FEW else ()):
        for lower in dict.fromkeys((1, 2, size // 2, size * 9 // 10, size - 2, size - 1)):
            if 0 < lower < size:
                yield [*sizes[:position], lower, *sizes[position + 1 :]]


def _fewer_parties(parties: Parties, domain: SeatDomain) -> Iterator[Draft]:
    for gone in halvings(len(parties.members)):
        yield [None if at in gone else party for at, party in enumerate(parties.members)]


def _smaller_parties(parties: Parties, domain: SeatDomain) -> Iterator[Draft]:
    return (parties.resized(sizes).members for sizes in lower_sizes(parties.numbers))


def _usual_names(parties: Parties, domain: SeatDomain) -> Iterator[Draft]:
    yield domain.named(parties.numbers).members


def _other_parties(parties: Parties, domain: SeatDomain) -> Iterator[Draft]:
    """A paradox among many is a coincidence of quotas, which seldom survives a party's removal."""
    for many, largest in ((3, 12), (4, 6)):
        if many < len(parties.members):
            for sizes in sorted(
                combinations_with_replacement(range(1, largest + 1), many), key=sum
            ):
                yield [*domain.named(sizes).members, *[None] * (len(parties.members) - many)]


MOVES = (_fewer_parties, _smaller_parties, _usual_names)
LAST_MOVES = (_other_parties,)
