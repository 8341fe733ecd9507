"""Each group's rates under an allocation, and the gaps between them."""

from collections.abc import Iterable
from dataclasses import dataclass

from allocators import Allocation, Q
from allocators.labels import Group


@dataclass(frozen=True)
class GroupRates:
    """One group's part. A rate is None if the group has nobody to average over."""

    group: Group
    people: Q
    places: Q  # expected
    true_positive_rate: Q | None
    false_positive_rate: Q | None

    @property
    def mean_share(self) -> Q:
        return self.places / self.people


class RateGaps:
    """For a record that has each group's rates."""

    groups: tuple[GroupRates, ...]

    @property
    def true_positive_gap(self) -> Q | None:
        return gap(group.true_positive_rate for group in self.groups)

    @property
    def false_positive_gap(self) -> Q | None:
        return gap(group.false_positive_rate for group in self.groups)


def group_rates(allocation: Allocation) -> tuple[GroupRates, ...]:
    rates = []
    for group in allocation.instance.groups:
        people, positives, negatives = allocation.instance.totals(group)
        x, y = allocation.signature(group)
        rates.append(GroupRates(group, people, positives * (x or 0) + negatives * (y or 0), x, y))
    return tuple(rates)


def gap(rates: Iterable[Q | None]) -> Q | None:
    """The highest defined rate less the lowest, if there are two to compare."""
    defined = [rate for rate in rates if rate is not None]
    return max(defined) - min(defined) if len(defined) > 1 else None
