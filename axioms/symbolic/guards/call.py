"""The watched call that is under way in this thread."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import accumulate, groupby, starmap
from types import GenericAlias
from typing import Any, NoReturn, TypeAlias

from axioms.symbolic.guards import places
from axioms.symbolic.guards.reach import Reach
from axioms.symbolic.symbol import Path, Unfollowable, cannot_follow

Trail: TypeAlias = list[tuple[str, int]]
"""The place and the offset of each branch that fell through, and of each turn of a loop."""

Substitutes: TypeAlias = Mapping[int | type, Any]
"""What to call in place of a built-in, by its id. Under a class itself is what makes an instance of
any subclass, which it is given first."""


@dataclass(slots=True)
class Call:
    reach: Reach
    path: Path | None  # None if the numbers are plain.
    substitutes: Substitutes
    general: bool  # As for the paths that it is on, or repeats.
    trail: Trail = field(default_factory=list)
    set_members: dict[int, object] = field(default_factory=dict)  # Of real sets, by id.
    set_orders: dict[tuple[int, ...], list[Any]] = field(default_factory=dict)


current: ContextVar[Call | None] = ContextVar("current", default=None)


def callee(function: Any) -> Any:
    """What to call for this function. The rule never holds a substitute, and so cannot test it."""
    if (call := current.get()) is None:
        return function
    origin: Any = function.__origin__ if type(function) is GenericAlias else function
    if substitute := call.substitutes.get(id(origin)):
        return substitute
    if type(origin) is partial and (inner := callee(origin.func)) is not origin.func:
        return partial(inner, *origin.args, **origin.keywords)
    if issubclass(type(origin), type):
        for base in origin.__mro__:
            if make := call.substitutes.get(base):
                return partial(make, origin)
    return function


def refuse(what: str) -> NoReturn:
    if (call := current.get()) and call.path:
        call.path.refuse(what)
    raise Unfollowable(cannot_follow(what, places.here()))


def _applying(function: Any, place: int, /, *given: Any, **options: Any) -> Any:
    options.update({name: callee(options[name]) for name in options.keys() & {"func", "key"}})
    applied = map(callee, given[place : place + 1])
    return function(*given[:place], *applied, *given[place + 1 :], **options)


APPLYING: Substitutes = {
    id(function): partial(_applying, function, place)
    for function, place in {map: 0, starmap: 0, reduce: 0, accumulate: 1, groupby: 1}.items()
}
"""These hand back what a function makes, so they have to be given its substitute."""
