"""The three axioms of fair division that each rule out a paradox."""

from axioms.changes import Departure, LargerBudget
from axioms.core.axiom import axiom
from axioms.core.obligations import Series
from axioms.core.runs import Run

_SOURCE = "Goelz, Kahng and Procaccia, Section 2.3"


def nobody_loses(before: Run, after: Run) -> Series:
    members, old, new = after.columns_since(before)
    return Series(new, False, old, "The share of {who} falls from {1} to {0}.", members)


def nothing_moves(before: Run, after: Run) -> Series:
    members, old, new = after.columns_since(before)
    return Series(new, True, old, "The share of {who} changes from {1} to {0}.", members)


@axiom(change=LargerBudget(), source=_SOURCE)
def resource_monotonicity(before: Run, after: Run) -> Series:
    """A larger budget lowers no share."""
    return nobody_loses(before, after)


@axiom(change=Departure(with_shares=True), source=_SOURCE)
def consistency(before: Run, after: Run) -> Series:
    """When people leave with their shares, the rest keep theirs."""
    return nothing_moves(before, after)


@axiom(change=Departure(), source=_SOURCE)
def population_monotonicity(before: Run, after: Run) -> Series:
    """When people leave and the budget stays, no remaining share falls."""
    return nobody_loses(before, after)
