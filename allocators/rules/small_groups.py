"""Leaving small groups out of a rule, so that they cannot hold everyone else back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

from allocators.allocation import Allocation, budget
from allocators.instance import Instance, per_instance
from allocators.labels import Group
from allocators.numbers import Q
from allocators.rules.baselines import demographic_parity
from allocators.rules.claims import Rule


@dataclass(frozen=True)
class WithMinGroup:
    """A group of fewer than `min_group` people gets its part of the places, best scores first.

    `rule` divides the rest among the other groups, which are the *covered* ones.
    """

    rule: Rule
    min_group: int

    def __call__(self, instance: Instance, k: object) -> Allocation:
        return self.divide(instance, budget(instance, k), self.rule)

    def divide(
        self, instance: Instance, k: Q, run: Callable[[Instance, Q], Iterable[Q]]
    ) -> Allocation:
        """`run` stands in for the rule, for a caller that must check its answers."""
        shares: dict[Group, list[Q]] = {}
        rules: tuple[Rule, Rule] = (run, demographic_parity)
        for part, rule in zip(self.split(instance), rules, strict=True):
            if part is not None:
                answer = list(rule(part, k * part.size / instance.size))
                shares |= {group: answer[part.span(group)] for group in part.groups}
        return Allocation._of(instance, chain(*map(shares.__getitem__, instance.groups)))

    def left_out(self, instance: Instance) -> tuple[Group, ...]:
        return tuple(g for g in instance.groups if instance.totals(g).size < self.min_group)

    def split(self, instance: Instance) -> tuple[Instance | None, Instance | None]:
        """The covered groups and the small ones. Either is None if there are none."""
        known = _known_splits(instance)
        if self.min_group not in known:
            small = set(self.left_out(instance))
            known[self.min_group] = (
                _only(instance, set(instance.groups) - small),
                _only(instance, small),
            )
        return known[self.min_group]


@per_instance
def _known_splits(instance: Instance) -> dict[int, tuple[Instance | None, Instance | None]]:
    """Kept, so that a rule's own work on the covered groups is kept from one budget to the next."""
    return {}


def _only(instance: Instance, groups: set[Group]) -> Instance | None:
    if len(groups) == len(instance.groups):
        return instance
    return Instance._of(b for b in instance.buckets if b.group in groups) if groups else None


def inner_rule(rule: Rule) -> Rule:
    """The rule for the covered groups."""
    return rule.rule if isinstance(rule, WithMinGroup) else rule
