"""Largest remainders, and the Alabama paradox: one more place costs a group one of its own.

The method apportioned the US House of Representatives in the late nineteenth century. See Balinski
and Young, Fair Representation.
"""

from axioms import selects


@selects(frame="pandas")
def largest_remainders(people, k):
    """Groups get the whole part of their quota, and the largest fractions get what is left."""
    quotas = people["group"].value_counts().sort_index() * k
    places, remainders = divmod(quotas, len(people))
    places[remainders.nlargest(k - places.sum()).index] += 1
    rank = people.groupby("group")["score"].rank(method="first", ascending=False)
    return rank <= people["group"].map(places)
