"""From a table of people to shares, a draw or a waiting list.

These names are imported on first use, since they need the `tables` extra.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fairaxioms.api import (
        TableWarning,
        allocate,
        draw,
        lottery,
        measure,
        summarize,
        verify,
        waitlist,
    )
    from fairaxioms.decisions.record import MismatchError

__all__ = [
    "MismatchError",
    "TableWarning",
    "allocate",
    "draw",
    "lottery",
    "measure",
    "summarize",
    "verify",
    "waitlist",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        import_module("fairaxioms.tables")  # says how to install the extra if it is missing
        home = "decisions.record" if name == "MismatchError" else "api"
        return getattr(import_module(f"fairaxioms.{home}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
