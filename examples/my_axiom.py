"""An axiom of one's own. It gets the search, shrinking, proofs, replay and reports as they are."""

from axioms import LargerBudget, at_least, axiom


@axiom(change=LargerBudget())
def groups_gain(before, after):
    """A larger budget lowers no group's mean share."""
    for group in before.instance.groups:
        old, new = before.shares.mean_share(group), after.shares.mean_share(group)
        yield at_least(new, old, "The mean share of {who} falls from {1} to {0}.", who=group)
