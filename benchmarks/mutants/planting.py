"""How a fault is planted: a correct rule, a trigger, and a small slip that keeps the budget."""

from collections.abc import Callable
from typing import Any, NamedTuple

from allocators import RULES, Instance, Q, Rule
from axioms import DEFAULT_AXIOMS


class Subject(NamedTuple):
    name: str
    rule: Rule
    axioms: tuple[str, ...]  # Those that the rule keeps, but for its fault.


def kept_by(base: str) -> tuple[str, ...]:
    return tuple(name for name in DEFAULT_AXIOMS if name in RULES[base].keeps)


def slip(instance: Instance, shares: Any) -> list[Q]:
    """Move a little from the first bucket that has any to the last other one with room."""
    shares, sizes = list(shares), [bucket.size for bucket in instance.buckets]
    for giver, share in enumerate(shares):
        takers = [index for index, other in enumerate(shares) if index != giver and other < 1]
        if share > 0 and takers:
            taker = takers[-1]
            amount = min(share * sizes[giver], (1 - shares[taker]) * sizes[taker]) / 2
            shares[giver] -= amount / sizes[giver]
            shares[taker] += amount / sizes[taker]
            break
    return shares


def when(base: str, into: list[Subject]) -> Callable[[Callable[[Instance, Q], Any]], None]:
    """Add the rule that is `base`, except that it slips whenever the decorated trigger holds."""

    def plant(trigger: Callable[[Instance, Q], Any]) -> None:
        correct = RULES[base]

        def rule(instance: Instance, k: Q) -> Any:
            shares = correct(instance, k)
            return slip(instance, shares) if trigger(instance, k) else shares

        into.append(Subject(trigger.__name__, rule, kept_by(base)))

    return plant


def like(base: str, into: list[Subject]) -> Callable[[Rule], Rule]:
    """Add the decorated rule, to be judged on the axioms that `base` keeps."""

    def add(rule: Rule) -> Rule:
        into.append(Subject(rule.__name__, rule, kept_by(base)))
        return rule

    return add
