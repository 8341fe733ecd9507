"""The watched call that is under way in this thread."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from types import GenericAlias
from typing import Any, TypeAlias

from axioms.symbolic.guards.reach import Reach
from axioms.symbolic.symbol import Path

Trail: TypeAlias = list[tuple[str, int]]
"""The place and the offset of each branch that fell through, and of each turn of a loop."""


@dataclass(slots=True)
class Call:
    reach: Reach
    path: Path | None  # None if the numbers are plain.
    substitutes: Mapping[int, Any]  # What to call in place of a built-in, by the built-in's id.
    trail: Trail = field(default_factory=list)
    set_orders: dict[tuple[int, ...], list[Any]] = field(default_factory=dict)


current: ContextVar[Call | None] = ContextVar("current", default=None)


def callee(function: Any) -> Any:
    """What to call for this function. The rule never holds a substitute, and so cannot test it."""
    call = current.get()
    origin = function.__origin__ if type(function) is GenericAlias else function
    return call.substitutes.get(id(origin), function) if call else function
