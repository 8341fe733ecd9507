"""The three axioms of fair division that each rule out a paradox."""

from collections.abc import Iterator

from axioms.catalogue.definition import axiom
from axioms.changes import Departure, LargerBudget
from axioms.core.obligations import Obligation, at_least, equal
from axioms.core.runs import Run

_SOURCE = "Goelz, Kahng and Procaccia, Section 2.3"


def nobody_loses(before: Run, after: Run) -> Iterator[Obligation]:
    for bucket, old, new in after.since(before):
        yield at_least(new, old, "The share of {who} falls from {1} to {0}.", who=bucket)


def nothing_moves(before: Run, after: Run) -> Iterator[Obligation]:
    for bucket, old, new in after.since(before):
        yield equal(new, old, "The share of {who} changes from {1} to {0}.", who=bucket)


@axiom(change=LargerBudget(), source=_SOURCE)
def resource_monotonicity(before: Run, after: Run) -> Iterator[Obligation]:
    """A larger budget lowers no share."""
    return nobody_loses(before, after)


@axiom(change=Departure(with_shares=True), source=_SOURCE)
def consistency(before: Run, after: Run) -> Iterator[Obligation]:
    """When people leave with their shares, the rest keep theirs."""
    return nothing_moves(before, after)


@axiom(change=Departure(), source=_SOURCE)
def population_monotonicity(before: Run, after: Run) -> Iterator[Obligation]:
    """When people leave and the budget stays, no remaining share falls."""
    return nobody_loses(before, after)
