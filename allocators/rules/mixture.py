"""The optimal fair rule that the paper's authors published."""

from allocators.geometry import best_signature, border, budget_line
from allocators.instance import Instance
from allocators.labels import Group
from allocators.numbers import Q
from allocators.rules.claims import FAIR_AND_OPTIMAL, breaks
from allocators.rules.signatures import realise


@breaks(**FAIR_AND_OPTIMAL, resource_monotonicity="the uniform part can shrink as k grows")
def eo_mixture(instance: Instance, k: Q) -> list[Q]:
    """In each group, mix the uniform allocation with a threshold allocation."""
    line = budget_line(instance, k)
    best = best_signature(instance, k)
    even = k / instance.size

    def mix(group: Group) -> list[Q]:
        count = len(instance.buckets_of(group))
        if count == 1:
            return [even]
        served, fraction, (x, _) = line.crossing(border(instance, group))
        if x == even:
            return [even] * count
        weight = (best[0] - even) / (x - even)
        base = even - weight * even
        return [base + weight] * served + [base + weight * fraction] + [base] * (count - served - 1)

    return realise(instance, best, mix)
