"""How options make a rule that apportions."""

from collections.abc import Mapping
from typing import Any

from allocators import InputError, Rule
from allocators.apportionment import Method
from axioms import apportions
from axioms.declarations import as_apportioner
from fairaxioms.options import flag_name

TABLE_OPTIONS = ("size", "id", "exact_labels", "sheet")

_KEYWORDS = {"apportions": "given", "minimum": "minimum", "rng": "rng"}
_FLAGS = {"frame": "--selects", "columns": "--column", "privileges": "--privilege"}


def divides_seats(rule: object) -> bool:
    return isinstance(rule, Method) or as_apportioner(rule) is not None


def declare(rule: Rule, flags: Mapping[str, Any], table: Mapping[str, Any]) -> Rule:
    """The rule, with the flags laid over its own options."""
    for name in (*flags, *table):
        if name not in (*_KEYWORDS, *TABLE_OPTIONS, "command"):
            flag = _FLAGS.get(name) or flag_name(name)
            raise InputError(f"{flag} is not for a rule that apportions, which gets only sizes.")
    return apportions(rule, **{new: flags[old] for old, new in _KEYWORDS.items() if old in flags})


def refuse_options(flags: Mapping[str, Any], table: Mapping[str, Any]) -> None:
    """For a rule that does not apportion."""
    if name := "minimum" * ("minimum" in flags) or "size" * ("size" in table):
        raise InputError(
            f"{flag_name(name)} is for a rule that apportions, such as hamilton. If this one "
            "divides seats by sizes, add --apportions list."
        )
