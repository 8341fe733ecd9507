"""What each gap buys at one budget."""

from allocators.instance import Instance
from allocators.numbers import ZERO, Q
from allocators.rules.baselines import greedy
from allocators.rules.box import greedy_gap
from allocators.rules.opportunity import equal_opportunity
from allocators.rules.within import eo_within

ROUND_GAPS = [ZERO, *(Q(percent, 100) for percent in (1, 2, 5, 10, 20, 50))]


class GapPrices:
    """The best efficiency is concave in the gap, and is greedy's from the gap `enough` on."""

    def __init__(self, instance: Instance, k: Q) -> None:
        self.instance, self.k = instance, k
        self.enough, self.greedy = greedy_gap(instance, k), greedy(instance, k).efficiency
        self.equal_opportunity = equal_opportunity(instance, k).efficiency
        self.listed = {gap: self.at(gap) for gap in ROUND_GAPS if gap < self.enough}
        """Gap -> efficiency, for round gaps and last of all `enough`."""
        self.listed[self.enough] = self.greedy

    def at(self, gap: Q) -> Q:
        return eo_within(gap)(self.instance, self.k).efficiency
