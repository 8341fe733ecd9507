"""The admissions model: minimise cost + eta * unfairness within the capacity."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from allocators.admissions.applicants import ApplicantType
from allocators.admissions.metrics import CRITERIA, Metric
from allocators.admissions.priority import admitted, dot
from allocators.numbers import ZERO, Q


@dataclass(eq=False)
class Model:
    """The inputs, unchecked so that the checker's symbolic numbers pass, and what follows."""

    capacity: Q
    eta: Q
    criterion: str
    failure: tuple[Q, ...]
    cost_admit: tuple[Q, ...]
    cost_deny: tuple[Q, ...]
    types: tuple[ApplicantType, ...]
    shares: Mapping[str, Q]
    """Each group's target share of the capacity, in order of first appearance among the types."""

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(self.shares)

    @cached_property
    def members(self) -> dict[str, list[int]]:
        """The positions of each group's types."""
        members: dict[str, list[int]] = {group: [] for group in self.shares}
        for position, x in enumerate(self.types):
            members[x.group].append(position)
        return members

    @cached_property
    def loads(self) -> list[Q]:
        """The slots that each type fills if all of it is admitted: rate * stay (Little's law)."""
        return [x.rate * x.stay for x in self.types]

    @cached_property
    def benefits(self) -> list[Q]:
        """The expected cost saved by admitting one person of each type."""
        savings = [d - a for d, a in zip(self.cost_deny, self.cost_admit, strict=True)]
        return [dot(x.chances, savings) for x in self.types]

    @cached_property
    def efficiency_scores(self) -> list[Q]:
        """The cost saved for each slot used: the first row of the paper's Table 1."""
        return [benefit / x.stay for x, benefit in zip(self.types, self.benefits, strict=True)]

    @cached_property
    def metrics(self) -> tuple[Metric, ...]:
        return tuple(Metric(self, name) for name in CRITERIA[self.criterion])

    @cached_property
    def _cost_terms(self) -> tuple[Q, list[Q]]:
        deny_all = sum([x.rate * dot(x.chances, self.cost_deny) for x in self.types], ZERO)
        return deny_all, [x.rate * b for x, b in zip(self.types, self.benefits, strict=True)]

    def cost(self, policy: Sequence[Q]) -> Q:
        """The expected cost of admitting these fractions of the types."""
        deny_all, savings = self._cost_terms
        return deny_all - admitted(savings, policy, range(len(savings)))

    def unfairness(self, policy: Sequence[Q]) -> Q:
        """The highest group's metric less the lowest's, added up over the criterion's metrics."""
        return sum([metric.spread(policy) for metric in self.metrics], ZERO)

    def objective(self, policy: Sequence[Q]) -> Q:
        return self.cost(policy) + self.eta * self.unfairness(policy)
