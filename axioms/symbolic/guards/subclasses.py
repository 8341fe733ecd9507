"""The user's own subclasses of dict, keyed by symbols.

An instance is replaced by a dictionary of ours that has the class's methods. That is no dict to C
code, which so cannot read it unnoticed. C code also skips some overriding methods and calls others,
so a class that overrides more than `__init__` and `__missing__` is left as it is.
"""

from collections.abc import Callable
from functools import cached_property, partial
from types import FunctionType
from typing import Any, Generic

from axioms.symbolic.guards.allowed import DICTS
from axioms.symbolic.guards.call import Substitutes, current, refuse
from axioms.symbolic.guards.containers import KeyedDict

_OVERRIDABLE = ("__init__", "__missing__")
_BINDING = (FunctionType, staticmethod, classmethod, property, cached_property)
_LEFT_OUT = frozenset(
    f"__{name}__"
    for names in (
        "annotate_func annotations annotations_cache dict doc firstlineno module orig_bases",
        "parameters repr slots static_attributes str type_params weakref",
    )
    for name in names.split()
)


class _Heir(KeyedDict):
    """The base of each twin. `_real` is of a subclass too, as Python treats those differently."""

    _stands_for_: Any
    _real_kind_: Any

    __init__ = KeyedDict._fill

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self._stands_for_

    def __getattr__(self, name: str) -> Any:
        _refuse_if_built_in(self._real, name)
        raise AttributeError(name)

    def __setattr__(self, name: str, value: object) -> None:
        _refuse_if_built_in(self._real, name)
        super().__setattr__(name, value)


def _refuse_if_built_in(real: object, name: str) -> None:
    if hasattr(type(real), name):
        refuse(f"hashes numbers, and uses the attribute {name} of a dictionary")


def _twin(kind: type, is_own: Callable[[type], bool]) -> Any:
    """The class to use in place of this one, or None if it might act differently."""
    base = next(cls for cls in kind.__mro__ if cls in DICTS)
    own = [cls for cls in kind.__mro__ if cls not in (*base.__mro__, Generic)]
    if type(kind) is not type or not all(map(is_own, own)):
        return None
    members = {name: one for cls in own[::-1] for name, one in vars(cls).items()}
    members = {name: one for name, one in members.items() if name not in _LEFT_OUT}
    for name, one in members.items():
        overrides = hasattr(base, name) or (name.startswith("_") and hasattr(_Heir, name))
        if name in _OVERRIDABLE:
            fits = type(one) is FunctionType and getattr(kind, name) is one
        else:
            fits = not (overrides or name.startswith("__"))
        if not fits or (hasattr(type(one), "__get__") and type(one) not in _BINDING):
            return None
        if type(one) is classmethod:
            members[name] = staticmethod(getattr(kind, name))
    missing = {"__missing__": _missing} if "__missing__" in members else {}
    about = {"_stands_for_": kind, "_real_kind_": type(kind.__name__, (base,), missing)}
    return type(kind.__name__, (_Heir,), {**members, **about, "__module__": __name__})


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
        method = getattr(KeyedDict, "_fill" if name == "__init__" else name)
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
