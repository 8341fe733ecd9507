"""Letting symbols be keys of the user's own subclasses of dict.

An instance is replaced by a proxy: a KeyedDict that has the class's methods. C code does not take
the proxy for a dict, and so cannot read it directly. On a real subclass, C code calls some
overriding methods and skips others. A proxy cannot copy that, so a class with such an override gets
none.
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
"""What a direct subclass of dict may override. Counter and the like call these internally."""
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


class _SubclassProxy(KeyedDict):
    """The base of each proxy class. Its `_real` is a subclass too, as Python treats those apart."""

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


def _make_proxy(kind: type, is_own: Callable[[type], bool]) -> Any:
    """The proxy class for this subclass, or None if a proxy might act differently."""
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
            members.setdefault(
                f"__i{name}__", members[f"__{name}__"]
            )  # `+=` must use the override.
    missing = {"__missing__": _missing} if "__missing__" in members else {}
    about = {"_stands_for_": kind, "_real_kind_": type(kind.__name__, (base,), missing)}
    return type(kind.__name__, (_SubclassProxy,), {**members, **about, "__module__": __name__})


def _may_define(base: type, name: str, member: object) -> bool:
    if name in ("__init__", "__missing__") or (base is dict and name in _ONLY_CALLED_BY_THE_RULE):
        return type(member) is FunctionType
    taken = hasattr(base, name) or name.startswith("__") or name in ("_real", "_only_added")
    return not taken and (type(member) in _BINDING or not hasattr(type(member), "__get__"))


def _missing(real: Any, wrapped: Any) -> Any:
    return type(real.holder).__missing__(real.holder, wrapped.key)


def _new(kind: type, /, *arguments: Any, **options: Any) -> Any:
    call = current.get()
    if not (proxy := call and call.outside.proxy(kind, _make_proxy)):
        return kind(*arguments, **options)
    made, real = object.__new__(proxy), proxy._real_kind_()
    real.holder = made
    object.__setattr__(made, "_real", real)
    made._only_added = False
    proxy.__init__(made, *arguments, **options)
    return made


def inherited(parent: Any, name: str) -> Any:
    """Read an attribute of a `super()` object, sending a proxy's dict methods to KeyedDict."""
    if issubclass(type(proxy := parent.__self__), _SubclassProxy):
        order = proxy._stands_for_.__mro__
        later = order[order.index(parent.__thisclass__) + 1 :]
        if next((cls for cls in later if name in vars(cls)), None) in DICTS:
            parent = super(type(proxy), proxy)
    return getattr(parent, name)


def _unbound(method: Any, name: str, first: Any, /, *rest: Any, **options: Any) -> Any:
    """Call an unbound method, as in `dict.get(shares, bucket)`, on a real or a keyed dict."""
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
