"""The most efficient shares with equal true-positive rates.

At a common rate, each group is cheapest to serve from its best score down. So the rule raises that
rate until the budget is spent.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter

from allocators.instance import Instance, per_instance
from allocators.numbers import ONE, ZERO, Q
from allocators.rules.claims import NOT_UNIFORM, breaks
from allocators.rules.queues import queues


@breaks(
    **NOT_UNIFORM,
    equalized_odds="it does not look at false-positive rates",
    optimality="it does not keep equalized odds",
    demographic_parity="groups with more positives get more",
    consistency="a departure changes the rate of the leaver's group",
    population_monotonicity="a departure can raise a group's rate, which is then evened out",
    score_monotonicity="a higher score raises the rate of its own group, which is then evened out",
)
def equal_opportunity(instance: Instance, k: Q) -> list[Q]:
    """One threshold in each group, such that the true-positive rates are equal."""

    def positions(rate: Q) -> list[Q]:
        return [queue.first_at(rate, of_positives=True).people for queue in queues(instance)]

    rates = _bending_rates(instance)
    end = bisect_left(rates, k, 1, key=lambda rate: sum(positions(rate), ZERO))
    before = positions(rates[end - 1])
    # Once every positive is served, those at probability 0 share what is left.
    after = positions(rates[end]) if end < len(rates) else [q.people[-1] for q in queues(instance)]
    spent = sum(before, ZERO)
    part = (k - spent) / (sum(after, ZERO) - spent) if k > spent else ZERO
    shares = []
    for queue, start, stop in zip(queues(instance), before, after, strict=True):
        shares += queue.serving(start + part * (stop - start))
    return shares


@per_instance
def _bending_rates(instance: Instance) -> list[Q]:
    """The rates at which some group moves on to its next bucket, with 0 and 1."""
    return [ZERO, *sorted(rate for rate, _ in _moves(instance)), ONE]


def _moves(instance: Instance) -> Iterator[tuple[Q, Q]]:
    """Each such rate, with the rise in the places that a further unit of rate costs."""
    for queue in queues(instance):
        total = queue.positives[-1]
        steps = pairwise(queue.probabilities)
        for served, (p, next_p) in zip(queue.positives[1:-1], steps, strict=True):
            if next_p:
                yield served / total, total / next_p - total / p


def opportunity_bends(instance: Instance) -> Iterator[Q]:
    """The budgets between which the shares are linear in k."""
    cost = sum(
        [q.positives[-1] / q.probabilities[0] for q in queues(instance) if q.positives[-1]], ZERO
    )
    spent = reached = ZERO
    for rate, rise in [*sorted(_moves(instance), key=itemgetter(0)), (ONE, ZERO)]:
        spent += cost * (rate - reached)
        reached, cost = rate, cost + rise
        yield spent
