"""Getting shares from a rule, for a decision about real people."""

import re
from typing import Any

from allocators import Allocation, InputError, Instance, Q, Rule, exact
from allocators.allocation import budget
from allocators.numbers import readable
from allocators.rules.claims import BuiltinRule
from axioms.core.wording import subject
from axioms.judging.answers import BadAnswerError, read_answer

# Float shares may miss the budget by this part of it, as long as nobody is drawn.
_ROUNDING = Q(1, 10**6)


class RuleError(InputError):
    """A user's rule raised, or gave shares that cannot be handed out."""


def rule_name(rule: Rule) -> str:
    return str(getattr(rule, "__name__", type(rule).__name__))


def read_budget(instance: Instance, k: object) -> Q:
    if isinstance(k, str) and "%" in k:
        raise InputError(f"k is a number of places from 0 to {instance.size}, not a percentage.")
    if isinstance(k, str) and re.fullmatch(r"[1-9]\d{0,2}([., ]\d{3})+", k):
        whole = re.sub(r"\D", "", k)
        raise InputError(
            f"Write k without a thousands separator: {whole}, if that is meant by {k}."
        )
    return budget(instance, k)


def run_rule(rule: Rule, instance: Instance, k: Q) -> Allocation:
    """Shares from 0 to 1 that spend k: exactly, or up to rounding if they are floats."""
    if isinstance(rule, BuiltinRule):
        return rule(instance, k)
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


def require_exact_budget(allocation: Allocation, k: Q) -> None:
    if miss := allocation.spent - k:
        raise RuleError(
            f"The rule's shares miss k = {k} by {readable(abs(miss))}, so no draw can give "
            "everyone exactly their share. Compute with the exact numbers that the rule gets."
        )


def _is_probability(share: Any) -> bool:
    return type(share) is Q and bool(0 <= share <= 1)
