"""The user's own subclasses of dict, keyed by symbols.

An instance is replaced by a dictionary of ours that has the class's methods. That is no dict to C
code, which so cannot read it unnoticed. C code also skips some overriding methods and calls others,
so a class with an override that such code might meet is left as it is.
"""

from abc import ABC
from collections.abc import Callable
from functools import cached_property, partial
from types import FunctionType, MemberDescriptorType
from typing import Any, Generic

from axioms.symbolic.guards.allowed import DICTS
from axioms.symbolic.guards.call import Substitutes, current, refuse
from axioms.symbolic.guards.containers import KeyedDict, fill

_ARITHMETIC = ("add", "mul", "sub", "truediv")
_ONLY_CALLED_BY_THE_RULE = (
    *("clear", "copy", "get", "pop", "popitem", "setdefault", "update", "values", "__call__"),
    *(f"__{side}{name}__" for name in _ARITHMETIC for side in ("", "i", "r")),
)
"""Of a subclass of dict itself. The other dictionaries call some of their own methods."""
_BINDING = (
    FunctionType,
    staticmethod,
    classmethod,
    property,
    cached_property,
    MemberDescriptorType,
)
_LEFT_OUT = frozenset(
    f"__{name}__"
    for names in (
        "annotate_func annotations annotations_cache dict doc firstlineno module orig_bases",
        "abstractmethods parameters repr slots static_attributes str type_params weakref",
    )
    for name in names.split()
) | {"_abc_impl"}


class _Heir(KeyedDict):
    """The base of each twin. `_real` is of a subclass too, as Python treats those differently."""

    _stands_for_: Any
    _real_kind_: Any

    __init__ = fill

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self._stands_for_

    def __setattr__(self, name: str, value: object) -> None:
        if hasattr(type(self._real), name):
            refuse(f"hashes numbers, and sets the attribute {name} of a dictionary")
        super().__setattr__(name, value)


def _twin(kind: type, is_own: Callable[[type], bool]) -> Any:
    """The class to use in place of this one, or None if it might act differently."""
    base = next(cls for cls in kind.__mro__ if cls in DICTS)
    own = [cls for cls in kind.__mro__ if cls not in (*base.__mro__, ABC, Generic)]
    if not all(map(is_own, own)):
        return None
    members = {}
    for name in {name for cls in own for name in vars(cls)} - _LEFT_OUT:
        holder = next(cls for cls in kind.__mro__ if name in vars(cls))
        member = vars(holder)[name]
        if holder not in own or not _may_define(base, name, member):
            return None
        if type(member) is not MemberDescriptorType:  # A slot becomes an ordinary attribute.
            bound = type(member) is classmethod
            members[name] = staticmethod(getattr(kind, name)) if bound else member
    for name in _ARITHMETIC:
        if f"__{name}__" in members:
            members.setdefault(f"__i{name}__", members[f"__{name}__"])  # Ahead of a Counter's.
    missing = {"__missing__": _missing} if "__missing__" in members else {}
    about = {"_stands_for_": kind, "_real_kind_": type(kind.__name__, (base,), missing)}
    return type(kind.__name__, (_Heir,), {**members, **about, "__module__": __name__})


def _may_define(base: type, name: str, member: object) -> bool:
    if name in ("__init__", "__missing__") or (base is dict and name in _ONLY_CALLED_BY_THE_RULE):
        return type(member) is FunctionType
    taken = hasattr(base, name) or name.startswith("__") or name in ("_real", "_only_added")
    return not taken and (type(member) in _BINDING or not hasattr(type(member), "__get__"))


def _missing(real: Any, slot: Any) -> Any:
    return type(real.holder).__missing__(real.holder, slot.key)


def _new(kind: type, /, *arguments: Any, **options: Any) -> Any:
    call = current.get()
    if not (twin := call and call.reach.twin(kind, _twin)):
        return kind(*arguments, **options)
    made, real = object.__new__(twin), twin._real_kind_()
    real.holder = made
    object.__setattr__(made, "_real", real)
    made._only_added = False
    twin.__init__(made, *arguments, **options)
    return made


def inherited(parent: Any, name: str) -> Any:
    """An attribute of what `super` gave."""
    if issubclass(type(heir := parent.__self__), _Heir):
        order = heir._stands_for_.__mro__
        later = order[order.index(parent.__thisclass__) + 1 :]
        if next((cls for cls in later if name in vars(cls)), None) in DICTS:
            parent = super(type(heir), heir)
    return getattr(parent, name)


def _unbound(method: Any, name: str, first: Any, /, *rest: Any, **options: Any) -> Any:
    """As in `dict.get(shares, bucket)`."""
    if issubclass(type(first), KeyedDict) and getattr(type(first._real), name) is method:
        method = fill if name == "__init__" else getattr(KeyedDict, name)
    return method(first, *rest, **options)


SUBCLASSES: Substitutes = {
    dict: _new,
    **{
        id(method): partial(_unbound, method, name)
        for kind in DICTS
        for name, method in vars(kind).items()
        if callable(method) and hasattr(KeyedDict, name) and name != "__new__"
    },
}
