"""Group labels: what may be one, and how they and other users' text are shown."""

import numbers
import unicodedata
from collections.abc import Sequence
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
        return printable(str(group)) or "''"
    parts = [group_name(part) for part in group]
    return " / ".join(repr(part) if "/" in part else part for part in parts)


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Lay out a plain-text table. It is never cut to a terminal's width."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(c + " " * (w - _width(c)) for c, w in zip(row, widths, strict=True)).rstrip()
        for row in cells
    )


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(unicodedata.combining(c) > 0 for c in text)
