"""Skipping problems that a rule was never meant for."""

from collections.abc import Iterable
from typing import TypeAlias

from allocators import InputError

Refusals: TypeAlias = tuple[type[Exception], ...]


class UnmetAssumptionError(InputError):
    """Inside a check it skips the problem. Anywhere else it refuses the input."""


def assume(condition: object) -> None:
    """In a rule or an axiom: skip this problem unless the condition holds."""
    if not condition:
        raise UnmetAssumptionError("The rule assumes something that this input does not meet.")


def read_refusals(given: object) -> Refusals:
    """The option `refuses`: one class of exception, or several."""
    several = isinstance(given, Iterable) and not isinstance(given, str | type)
    found = []
    for one in given if several else () if given is None else [given]:  # type: ignore[attr-defined]
        if not (isinstance(one, type) and issubclass(one, Exception)):
            raise InputError(f"refuses takes exception classes, such as ValueError, not {one!r}.")
        found.append(one)
    return tuple(sorted(set(found), key=lambda one: one.__name__))


def refusal_names(refusals: Refusals) -> str:
    return " or ".join(one.__name__ for one in refusals)
