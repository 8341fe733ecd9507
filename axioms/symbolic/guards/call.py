"""The state of the guarded call that is under way in this thread."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import accumulate, dropwhile, filterfalse, groupby, starmap, takewhile
from types import FunctionType, GenericAlias
from typing import Any, NoReturn, TypeAlias

from axioms.symbolic.guards import places
from axioms.symbolic.guards.allowed import MUTATING_FUNCTIONS, mutated_by
from axioms.symbolic.guards.reach import OutsideValues
from axioms.symbolic.symbol import Path, Unfollowable, cannot_follow

BranchLog: TypeAlias = list[tuple[str, int]]
"""The place and the offset of each branch that fell through, and of each turn of a loop."""

Substitutes: TypeAlias = Mapping[int | type, Any]
"""What to call in place of a built-in, by the built-in's id. If the key is a class, the value makes
instances of its subclasses, and takes the subclass as its first argument."""


@dataclass(slots=True)
class Call:
    outside: OutsideValues
    path: Path | None  # None if the numbers are plain.
    substitutes: Substitutes
    general: bool  # See `Path.general`.
    branches: BranchLog = field(default_factory=list)
    set_members: dict[int, object] = field(default_factory=dict)  # Already checked, by id.
    set_orders: dict[tuple[int, ...], list[Any]] = field(default_factory=dict)


current: ContextVar[Call | None] = ContextVar("current", default=None)


def callee(function: Any) -> Any:
    """What to call in place of this function: a substitute, or the function itself.

    The swap happens at the moment of the call, so the rule never gets a substitute to inspect.
    """
    if (call := current.get()) is None:
        return function
    if (container := mutated_by(function)) is not None:
        call.outside.write(container)
    if id(function) in MUTATING_FUNCTIONS or _is_init(function):
        target = call.substitutes.get(id(function), function)
        return partial(_checked_mutation, call.outside, target)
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
    """Whether this is an `__init__`. A dataclass's sets attributes with no hook to see it."""
    return type(function) is FunctionType and function.__name__ == "__init__"


def _checked_mutation(outside: OutsideValues, function: Any, /, *given: Any, **options: Any) -> Any:
    outside.write(given[0] if given else options.get("a"))  # `insort` calls its list `a`.
    return function(*given, **options)


def refuse(what: str) -> NoReturn:
    if (call := current.get()) and call.path:
        call.path.refuse(what)
    raise Unfollowable(cannot_follow(what, places.here()))


def _with_substitute(function: Any, place: int, /, *given: Any, **options: Any) -> Any:
    options.update({name: callee(options[name]) for name in options.keys() & {"func", "key"}})
    applied = map(callee, given[place : place + 1])
    return function(*given[:place], *applied, *given[place + 1 :], **options)


HIGHER_ORDER: Substitutes = {
    id(function): partial(_with_substitute, function, place)
    for place, functions in (
        (0, (map, starmap, reduce, filter, filterfalse, takewhile, dropwhile)),
        (1, (accumulate, groupby)),
    )
    for function in functions
}
"""These call a function from C, where no hook sees it, so they are given its substitute."""
