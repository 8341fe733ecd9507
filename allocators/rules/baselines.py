"""The three rules that equalized odds is compared with."""

from collections.abc import Sequence

from allocators.instance import Bucket, Instance, per_instance
from allocators.numbers import ONE, ZERO, Q
from allocators.rules.claims import NOT_UNIFORM, breaks

_IGNORES_ERROR_RATES = {
    **NOT_UNIFORM,
    "equalized_odds": "it does not look at error rates",
    "equal_opportunity": "it does not look at error rates",
    "optimality": "it is not fair",
}


@breaks(optimality="it ignores the scores")
def uniform(instance: Instance, k: Q) -> list[Q]:
    """Everyone gets k / D."""
    return [k / instance.size] * len(instance.buckets)


@breaks(**_IGNORES_ERROR_RATES, demographic_parity="it does not look at groups")
def greedy(instance: Instance, k: Q) -> list[Q]:
    """Serve by falling probability. Equal probabilities share alike across groups."""
    shares = [ZERO] * len(instance.buckets)
    for people, tied in score_levels(instance):
        share = ONE if k > people else k / people
        for index in tied:
            shares[index] = share
        if share is not ONE:
            break
        k -= people
    return shares


@breaks(
    **_IGNORES_ERROR_RATES,
    consistency="a departure changes each group's quota",
    population_monotonicity="a departure shrinks the quota of the leaver's group",
)
def demographic_parity(instance: Instance, k: Q) -> list[Q]:
    """Give each group k * D_g / D, and serve it by falling probability."""
    rate = k / instance.size
    shares = []
    for group in instance.groups:
        shares += _threshold(instance.buckets_of(group), rate * instance.totals(group).size)
    return shares


@per_instance
def score_levels(instance: Instance) -> tuple[tuple[Q, tuple[int, ...]], ...]:
    """For each distinct probability, falling: how many people have it, and in which buckets."""
    _, probabilities, sizes = zip(*instance.buckets, strict=True)
    falling = sorted(range(len(sizes)), key=probabilities.__getitem__, reverse=True)
    levels, tied, people = [], falling[:1], sizes[falling[0]]
    for index in falling[1:]:
        if probabilities[index] == probabilities[tied[0]]:
            tied.append(index)
            people += sizes[index]
        else:
            levels.append((people, tuple(tied)))
            tied, people = [index], sizes[index]
    return (*levels, (people, tuple(tied)))


def _threshold(buckets: Sequence[Bucket], amount: Q) -> list[Q]:
    served = 0
    while served < len(buckets) - 1 and amount > buckets[served].size:
        amount -= buckets[served].size
        served += 1
    return [ONE] * served + [amount / buckets[served].size] + [ZERO] * (len(buckets) - served - 1)
