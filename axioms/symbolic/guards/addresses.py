"""Detecting a real set whose order depends on where its members lie in memory.

C code can iterate over a set with no hook to see it, so a set is checked when it is made or grows.
"""

import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from axioms.symbolic.guards.allowed import SETS, hashes_by_address
from axioms.symbolic.guards.call import Substitutes, current
from axioms.symbolic.guards.reach import ORDER_BY_ADDRESS


def _check_members(members: Iterable[object]) -> None:
    if (call := current.get()) is None:
        return
    new = {id(one): one for one in members if id(one) not in call.set_members}
    call.set_members |= new
    if any(map(hashes_by_address, new.values())):
        if not call.general:
            call.outside.distrust(ORDER_BY_ADDRESS)
        elif call.path:
            call.path.refuse(ORDER_BY_ADDRESS)  # It is run again with our sets, in every order.


def check_set(value: Any) -> None:
    if issubclass(kind := type(value), SETS):
        _check_members(set.__iter__(value) if issubclass(kind, set) else frozenset.__iter__(value))


def _call_and_check(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    result = function(*arguments, **options)
    for value in (result, *arguments[:1]):
        check_set(value)
    return result


def _checked_method(name: str) -> Callable[..., Any]:
    def method(members: Any, /, *others: Any, **options: Any) -> Any:
        kind = set if issubclass(type(members), set) else frozenset
        result = getattr(kind, name)(members, *others, **options)
        if name == "add":
            _check_members(others)
        else:
            check_set(members)
            check_set(result)
        return result

    method.__name__ = name
    return method


_ADD_MEMBERS = "__init__ add update union symmetric_difference symmetric_difference_update"
CHECKED_SET_METHODS = {name: _checked_method(name) for name in _ADD_MEMBERS.split()}
"""What to use in place of these methods of a real set."""

_MAKERS = (
    *(*SETS, operator.and_, operator.or_, operator.sub),
    *(vars(kind)[name] for kind in SETS for name in CHECKED_SET_METHODS.keys() & vars(kind)),
)
CHECKED_SET_MAKERS: Substitutes = {
    **{id(function): partial(_call_and_check, function) for function in _MAKERS},
    **dict.fromkeys(SETS, _call_and_check),
}
