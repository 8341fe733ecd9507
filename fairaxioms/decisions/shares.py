"""Getting shares from a rule, for a decision about real people."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from allocators import RULES, Allocation, InputError, Instance, Q, Rule, eo_within, exact
from allocators.numbers import readable
from allocators.rules.claims import BuiltinRule
from allocators.rules.small_groups import WithMinGroup, inner_rule
from allocators.rules.within import WithinGap
from axioms.declarations import as_selector
from axioms.reporting import subject
from axioms.sessions import BadAnswerError, read_answer
from fairaxioms.jobs.loading import is_users, load_rule
from fairaxioms.jobs.supervisor import Supervisor
from fairaxioms.jobs.watch import LostChildError, Timeouts

# Float shares may miss the budget by this part of it, as long as nobody is drawn.
_ROUNDING = Q(1, 10**6)
_BORROWED = " (not built in)"


class RuleError(InputError):
    """A user's rule raised, or gave shares that cannot be handed out."""


def is_built_in(rule: Rule) -> bool:
    rule = inner_rule(rule)
    return type(rule) is WithinGap or any(rule is ours for ours in RULES.values())


def is_our_name(name: str) -> bool:
    return re.split(r"[ (]", name)[0] in (*RULES, eo_within.__name__)


def rule_name(rule: Rule) -> str:
    """A user's function cannot pass for one of ours by taking its name."""
    rule = inner_rule(rule)
    name = str(getattr(rule, "__name__", type(rule).__name__))
    borrowed = is_our_name(name) and not is_built_in(rule) and not name.endswith(_BORROWED)
    return name + _BORROWED if borrowed else name


def run_rule(rule: Rule, instance: Instance, k: Q) -> Allocation:
    """Shares from 0 to 1 that spend k: exactly, or up to rounding if they are floats."""
    if isinstance(rule, WithMinGroup):
        return rule.divide(instance, k, partial(run_rule, rule.rule))
    if isinstance(rule, BuiltinRule | _SupervisedRule):
        return rule(instance, k)
    if as_selector(rule):
        raise InputError(
            f"{rule_name(rule)} picks people itself, and this needs a rule that gives shares to "
            "buckets. To audit it on a table, use: fairaxioms check RULE --data FILE"
        )
    try:
        allocation, roundoff = read_answer(rule(instance, k), instance)
    except BadAnswerError as error:
        raise RuleError(str(error)) from None
    except (Exception, SystemExit) as error:
        raise RuleError(f"The rule raised {type(error).__name__}: {error}") from error
    for bucket, share in zip(instance.buckets, allocation, strict=True):
        if not _is_probability(share):
            shown = readable(share) if type(share) is Q else "an interval"
            raise RuleError(
                f"The rule gives {shown} to {subject(bucket)}. A share is a number from 0 to 1."
            )
    if roundoff and allocation.spent != k:
        allocation = Allocation(instance, [exact(float(share)) for share in allocation])
    if abs(allocation.spent - k) > (_ROUNDING * k if roundoff else 0):
        raise RuleError(f"The rule's shares add up to {readable(allocation.spent)}, not k = {k}.")
    return allocation


@contextmanager
def supervised_rule(spec: str, timeout: float | None = None) -> Iterator[Rule]:
    """The rule that a spec names. A user's own runs in a child, with no time limit by default."""
    limits = Timeouts.of(timeout, math.inf)
    if not is_users(spec):
        yield load_rule(spec)
        return
    with Supervisor() as supervisor:
        name, built_in = supervisor.run(_identify, spec, code=[spec], limits=limits)
        yield load_rule(name) if built_in else _SupervisedRule(supervisor, spec, name, limits)


class _SupervisedRule:
    """Gives what `run_rule` gives in the child."""

    def __init__(self, supervisor: Supervisor, spec: str, name: str, limits: Timeouts) -> None:
        self._supervisor, self._spec, self.__name__ = supervisor, spec, name
        self._limits = limits._replace(task=limits.call, between_calls=math.inf)

    def __call__(self, instance: Instance, k: Q) -> Allocation:
        spec, limits = self._spec, self._limits
        try:
            shares = self._supervisor.run(
                _shares, spec, instance, k, code=[spec], limits=limits, subject="The rule"
            )
        except LostChildError as error:
            raise RuleError(str(error)) from None
        return Allocation._of(instance, shares)


def _identify(observer: object, progress: object, spec: str) -> tuple[str, bool]:
    name = rule_name(rule := load_rule(spec))
    return name, is_built_in(rule)


def _shares(observer: object, progress: object, spec: str, instance: Instance, k: Q) -> list[Q]:
    return list(run_rule(load_rule(spec), instance, k))


def require_exact_budget(allocation: Allocation, k: Q) -> None:
    if miss := allocation.spent - k:
        raise RuleError(
            f"The rule's shares miss k = {k} by {readable(abs(miss))}, so no draw can give "
            "everyone exactly their share. Compute with the exact numbers that the rule gets."
        )


def _is_probability(share: Any) -> bool:
    return type(share) is Q and bool(0 <= share <= 1)
