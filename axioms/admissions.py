"""Admissions policies as ordinary rules, so that `check` runs on them.

A bucket becomes a type whose rate is its size, whose stay is 1 and whose p is its probability.
The budget is the capacity. It is an upper limit, since an optimal policy may leave slots idle.
"""

from collections.abc import Iterable, Mapping

from allocators import Allocation, InputError, Instance, Q
from allocators.admissions import fields
from allocators.admissions.applicants import ApplicantType
from allocators.admissions.metrics import CRITERIA, criterion_name
from allocators.admissions.model import Model
from allocators.admissions.problem import read_classes, read_shares
from allocators.admissions.solution import optimal_policy, paper_policy
from allocators.allocation import budget
from allocators.errors import unknown_name
from allocators.labels import Group
from allocators.numbers import ONE
from axioms.core.domain import Domain

__all__ = [
    "PolicyRule",
    "efficiency_only",
    "error_rate_balance",
    "fpr_parity",
    "paper_statistical_parity",
    "resource_parity",
    "statistical_parity",
    "tpr_parity",
    "unequal_resource_parity",
]


class PolicyRule:
    """The optimal policy for a criterion and weight, or with `paper` the paper's, as a rule.

    By default the first class never fails, the second always does, and only denying the first class
    has a cost, so a bucket's efficiency score is its probability. A group with nobody in it is not
    compared.
    """

    def __init__(
        self,
        criterion: str,
        eta: object = None,
        *,
        paper: bool = False,
        shares: Mapping[str, object] | None = None,
        failure: Iterable[object] = (0, 1),
        cost_admit: Iterable[object] = (0, 0),
        cost_deny: Iterable[object] = (1, 0),
        name: str | None = None,
    ) -> None:
        self.criterion, self.paper = criterion_name(criterion), paper
        self.eta = fields.non_negative(eta or 0 if self.criterion == "none" else eta, "eta")
        self._classes = read_classes(failure, cost_admit, cost_deny)
        if len(self._classes["failure"]) != 2:
            raise InputError("A bucket has one probability, so a rule needs two classes.")
        labels = [str(group) for group in shares] if isinstance(shares, Mapping) else ["A", "B"]
        self._shares = None if shares is None else read_shares(shares, labels)
        if paper and (len(labels) > 2 or len(CRITERIA[self.criterion]) > 1):
            raise InputError(
                "The paper's policy is for two groups, and not for error_rate_balance."
            )
        self.domain = Domain(labels=labels, groups=len(labels), budget="at_most")
        self.__name__ = name or f"{'paper_' * paper}{self.criterion}(eta={self.eta})"

    def __call__(self, instance: Instance, k: object) -> Allocation:
        keys = {group: repr(group) for group in instance.groups}
        problem = Model(
            **self._classes,
            capacity=budget(instance, k),
            eta=self.eta,
            criterion=self.criterion,
            shares={key: self._share(group, len(keys)) for group, key in keys.items()},
            types=tuple(
                ApplicantType("", keys[group], size, ONE, (p, 1 - p), p, p)
                for group, p, size in instance.buckets
            ),
        )
        return Allocation._of(instance, (paper_policy if self.paper else optimal_policy)(problem))

    def _share(self, group: Group, groups: int) -> Q:
        if self._shares is None:
            return Q(1, groups)
        if str(group) not in self._shares:
            raise InputError(f"shares: {unknown_name('group', group, self._shares)}")
        return self._shares[str(group)]

    def __repr__(self) -> str:
        return f"<rule {self.__name__}>"


efficiency_only = PolicyRule("none", name="efficiency_only")
statistical_parity = PolicyRule("statistical", 10, name="statistical_parity")
fpr_parity = PolicyRule("fpr", 10, name="fpr_parity")
tpr_parity = PolicyRule("tpr", 10, name="tpr_parity")
resource_parity = PolicyRule("resource", 1, name="resource_parity")
unequal_resource_parity = PolicyRule(
    "resource", 1, shares={"A": "3/4", "B": "1/4"}, name="unequal_resource_parity"
)
error_rate_balance = PolicyRule("error_rate_balance", 1, name="error_rate_balance")
paper_statistical_parity = PolicyRule("statistical", 1, paper=True, name="paper_statistical_parity")
