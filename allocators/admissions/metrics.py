"""The fairness metrics of the paper's Table 1. Each is linear in the policy."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol

from allocators.admissions.applicants import ApplicantType
from allocators.admissions.priority import admitted, dot
from allocators.errors import unknown_name
from allocators.numbers import ONE, ZERO, Q

CRITERIA = {
    "none": (),
    "statistical": ("statistical",),
    "fpr": ("fpr",),
    "tpr": ("tpr",),
    "resource": ("resource",),
    "error_rate_balance": ("fpr", "tpr"),
}
"""The metrics that each criterion compares between groups."""


def criterion_name(given: object) -> str:
    name = re.sub("[ -]", "_", str(given).strip().lower()).removesuffix("_parity")
    if not isinstance(given, str) or name not in CRITERIA:
        raise unknown_name("criterion", given, CRITERIA)
    return name


class Applicants(Protocol):
    """What a metric needs to know of a model."""

    @property
    def types(self) -> Sequence[ApplicantType]: ...
    @property
    def members(self) -> Mapping[str, Sequence[int]]: ...
    @property
    def shares(self) -> Mapping[str, Q]: ...
    @property
    def failure(self) -> Sequence[Q]: ...
    @property
    def capacity(self) -> Q: ...


class Metric:
    """F_g(a) = (sum of rate * weight * a over the group) / totals[g] - targets[g].

    A group whose total is 0 has no value, and is left out of `compared`.
    """

    def __init__(self, problem: Applicants, name: str) -> None:
        self.problem, self.name = problem, name
        self.uncertain = name in ("fpr", "tpr")
        self.weights = [self.weight(x, x.chances) for x in problem.types]
        self.masses = [x.rate * h for x, h in zip(problem.types, self.weights, strict=True)]
        if name == "resource":
            self.totals = dict.fromkeys(problem.shares, ONE)
            self.targets = {g: share * problem.capacity for g, share in problem.shares.items()}
        else:
            self.totals = {
                group: sum([self.masses[i] for i in members], ZERO)
                for group, members in problem.members.items()
            }
            self.targets = dict.fromkeys(problem.shares, ZERO)
        self.compared = [group for group, total in self.totals.items() if total > 0]
        self.per_slot = [h / x.stay for x, h in zip(problem.types, self.weights, strict=True)]

    def weight(self, x: ApplicantType, chances: Sequence[Q]) -> Q:
        """How much one admitted person counts, if the classes have these chances."""
        if self.name == "resource":
            return x.stay
        if self.name == "statistical":
            return ONE
        fails = dot(chances, self.problem.failure)
        return fails if self.name == "fpr" else 1 - fails

    def value(self, group: str, policy: Sequence[Q]) -> Q | None:
        if not self.totals[group] > 0:
            return None
        mass = admitted(self.masses, policy, self.problem.members[group])
        return mass / self.totals[group] - self.targets[group]

    def values(self, policy: Sequence[Q]) -> dict[str, Q | None]:
        return {group: self.value(group, policy) for group in self.totals}

    def spread(self, policy: Sequence[Q]) -> Q:
        defined = [value for value in self.values(policy).values() if value is not None]
        return max(defined) - min(defined) if defined else ZERO

    def shifts(self, multipliers: dict[str, Q]) -> list[Q]:
        """What a price on each group's metric takes off each type's score."""
        scale = {group: price / self.totals[group] for group, price in multipliers.items()}
        pairs = zip(self.problem.types, self.per_slot, strict=True)
        return [scale.get(x.group, ZERO) * t for x, t in pairs]
