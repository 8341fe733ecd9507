"""Skipping problems that a rule was never meant for."""

from allocators import InputError


class UnmetAssumptionError(InputError):
    """Inside a check it skips the problem. Anywhere else it refuses the input."""


def assume(condition: object) -> None:
    """In a rule or an axiom: skip this problem unless the condition holds."""
    if not condition:
        raise UnmetAssumptionError("The rule assumes something that this input does not meet.")
