"""Noticing a real set whose order depends on where its members lie in memory.

Any C code can go through a set, so it is noticed when it is made or grows, and not when it is read.
"""

import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from axioms.symbolic.guards.allowed import SETS, hashes_by_address
from axioms.symbolic.guards.call import Substitutes, current
from axioms.symbolic.guards.reach import ORDER_BY_ADDRESS


def _joining(members: Iterable[object]) -> None:
    if (call := current.get()) is None:
        return
    new = {id(one): one for one in members if id(one) not in call.set_members}
    call.set_members |= new
    if any(map(hashes_by_address, new.values())):
        if not call.general:
            call.reach.suspect(ORDER_BY_ADDRESS)
        elif call.path:
            call.path.refuse(ORDER_BY_ADDRESS)  # It is run again with our sets, in every order.


def made(value: Any) -> None:
    if issubclass(kind := type(value), SETS):
        _joining(set.__iter__(value) if issubclass(kind, set) else frozenset.__iter__(value))


def _making(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    result = function(*arguments, **options)
    for value in (result, *arguments[:1]):
        made(value)
    return result


def _growing(name: str) -> Callable[..., Any]:
    def method(members: Any, /, *others: Any, **options: Any) -> Any:
        kind = set if issubclass(type(members), set) else frozenset
        result = getattr(kind, name)(members, *others, **options)
        if name == "add":
            _joining(others)
        else:
            made(members)
            made(result)
        return result

    method.__name__ = name
    return method


_BRING_MEMBERS = "__init__ add update union symmetric_difference symmetric_difference_update"
GROWING = {name: _growing(name) for name in _BRING_MEMBERS.split()}
"""What to use in place of these methods of a real set."""

_MAKERS = (
    *(*SETS, operator.and_, operator.or_, operator.sub),
    *(vars(kind)[name] for kind in SETS for name in GROWING.keys() & vars(kind)),
)
NOTICING: Substitutes = {
    **{id(function): partial(_making, function) for function in _MAKERS},
    **dict.fromkeys(SETS, _making),
}
