"""Group labels: what may be one, and how one is shown."""

import numbers
from typing import TypeAlias

from allocators.errors import InputError

Group: TypeAlias = "str | int | tuple[Group, ...]"


def group_label(label: object) -> Group:
    """Accept the labels that survive JSON: text, whole numbers and tuples of them."""
    if type(label) in (str, int, bool):
        return label  # type: ignore[return-value]
    if isinstance(label, str):
        return str.__str__(label)
    if isinstance(label, numbers.Integral):
        return int(label)
    if isinstance(label, tuple):
        return tuple(group_label(part) for part in label)
    raise InputError(f"A group label is text, a whole number or a tuple of them, not {label!r}.")


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def group_name(group: Group) -> str:
    """A label for people to read. A tuple's parts are quoted if they could be confused."""
    if not isinstance(group, tuple):
        return printable(str(group))
    parts = [group_name(part) for part in group]
    return " / ".join(repr(part) if "/" in part else part for part in parts)
