"""Each option is declared once, as a key of a TypedDict that is annotated with its `Flag`.

The Python functions take the keys as keywords, and the command line makes a flag of each. A dict
of options holds only those that were given, so each default is applied where the option is used.
These modules import no heavy library, so that `--help` is quick.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Flag:
    """How an option is written on the command line."""

    metavar: str | None
    help: str
    names: tuple[str, ...] = ()
    """The spellings of the flag, if they are not the option's own name."""
    typed: object = None
    """The type of what the user types, if it is not the option's own type."""
    read: Callable[[Any], object] = lambda value: value
    """Turns what the user typed into the option's value."""


def flag_name(option: str) -> str:
    return f"--{option.replace('_', '-')}"
