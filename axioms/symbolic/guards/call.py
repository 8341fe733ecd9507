"""The watched call that is under way in this thread."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import accumulate, dropwhile, filterfalse, groupby, starmap, takewhile
from types import FunctionType, GenericAlias
from typing import Any, NoReturn, TypeAlias

from axioms.symbolic.guards import places
from axioms.symbolic.guards.allowed import MUTATING_FUNCTIONS, mutated_by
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
    if (container := mutated_by(function)) is not None:
        call.reach.write(container)
    if id(function) in MUTATING_FUNCTIONS or _is_init(function):
        return partial(_mutating, call.reach, call.substitutes.get(id(function), function))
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


def _is_init(function: Any) -> bool:
    """A dataclass's `__init__` sets attributes without hooks, and can be called a second time."""
    return type(function) is FunctionType and function.__name__ == "__init__"


def _mutating(reach: Reach, function: Any, /, *given: Any, **options: Any) -> Any:
    reach.write(given[0] if given else options.get("a"))  # `insort` calls its list `a`.
    return function(*given, **options)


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
    for place, functions in (
        (0, (map, starmap, reduce, filter, filterfalse, takewhile, dropwhile)),
        (1, (accumulate, groupby)),
    )
    for function in functions
}
"""These call a function from C, where no hook sees it, so they are given its substitute."""
