"""Axioms that only a rule that apportions can be asked to keep."""

from collections.abc import Iterator
from itertools import groupby
from typing import cast

from allocators import Q
from axioms.core.axiom import Need, axiom
from axioms.core.intervals import bounds
from axioms.core.obligations import Obligation, at_least
from axioms.core.plain import ceil, floor
from axioms.core.runs import Run
from axioms.core.wording import number
from axioms.kinds.seats.changes import Resizing
from axioms.kinds.seats.parties import Claimant, Parties
from axioms.subjects.tolerance import stated_tolerance

SEATS = Need("it is for rules that apportion (see axioms.apportions, or --apportions)")

_SOURCE = "Balinski and Young, Fair Representation"


@axiom(change=Resizing(), source=_SOURCE, needs=(SEATS,))
def growth_monotonicity(before: Run, after: Run) -> Iterator[Obligation]:
    """A party never loses a seat while one that grew more slowly gains one."""
    parties, old, new = cast(Parties, after.population).members, before.shares, after.shares
    was = cast(Parties, before.population).numbers
    growth = [Q(party.size, size) for party, size in zip(parties, was, strict=True)]
    # A lottery's expected seats may have passed through floats.
    noise = stated_tolerance(None, max(before.roundoff, after.roundoff))
    gainers = [i for i in range(len(was)) if bounds(new[i])[0] > bounds(old[i])[1] + noise]
    if not gainers:
        yield at_least(new[0], new[0])  # The case has been judged, and holds.
        return
    slowest = min(gainers, key=growth.__getitem__)
    says = (
        "{who} grows faster than {other}, yet its seats fall from {1} to {0}, while those of "
        f"{{other}} rise from {number(old[slowest])} to {number(new[slowest])}."
    )
    for i, party in enumerate(parties):
        due = old[i] if growth[i] > growth[slowest] else new[i]
        yield at_least(new[i], due, says, who=party, other=parties[slowest])


@axiom(source=_SOURCE, needs=(SEATS,))
def size_order(run: Run) -> Iterator[Obligation]:
    """A larger party never has fewer seats."""
    parties, seats = cast(Parties, run.population), run.shares
    members, size = parties.members, parties.numbers.__getitem__
    says = "{who} is larger than {other}, yet has fewer seats: {0} against {1}."
    poorest: list[int] = []  # Among the larger parties so far, the one with the fewest seats.
    for _, level in groupby(sorted(range(len(members)), key=size, reverse=True), size):
        equals = list(level)
        for i, j in ((i, j) for i in poorest for j in equals):
            yield at_least(seats[i], seats[j], says, who=members[i], other=members[j])
        poorest = [min([*poorest, *equals], key=lambda i: bounds(seats[i])[1])]


def _quotas(run: Run) -> Iterator[tuple[Claimant, Q, Q]]:
    """Each party with its exact proportion of k, and its seats."""
    parties = cast(Parties, run.population)
    for party, seats in zip(parties.members, run.shares, strict=True):
        yield party, party.size * run.k / parties.size, seats


@axiom(source=_SOURCE, needs=(SEATS,))
def lower_quota(run: Run) -> Iterator[Obligation]:
    """No party has fewer seats than its exact proportion, rounded down."""
    says = "{who} gets {0}, but its proportion of the seats, rounded down, is {1}."
    for party, quota, seats in _quotas(run):
        yield at_least(seats, Q(floor(quota)), says, who=party)


@axiom(source=_SOURCE, needs=(SEATS,))
def upper_quota(run: Run) -> Iterator[Obligation]:
    """No party has more seats than its exact proportion, rounded up."""
    says = "{who} gets {1}, but its proportion of the seats, rounded up, is {0}."
    for party, quota, seats in _quotas(run):
        yield at_least(Q(ceil(quota)), seats, says, who=party)


SEAT_AXIOMS = (growth_monotonicity, size_order, lower_quota, upper_quota)
