"""Everything from outside the call that a rule gets hold of: is it allowed, and does it change?

Python does not show a tracer what is being called. But a rule can only call what it can reach, so
each value that it loads is searched, however deeply it is wrapped.
"""

import abc
import enum
import functools
import gc
import operator
import re
import sys
import types
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from allocators import Instance
from allocators.instance import per_instance
from allocators.numbers import StandIn
from axioms.core.ownership import standard_module
from axioms.symbolic.guards import places
from axioms.symbolic.guards.allowed import ALLOWED, CONSTANTS, HOLDERS, is_introspective

MAX_VALUES = 200_000
KEEPS_STATE = "keeps state from one call to the next"

_WORD = re.compile(r"[^\W\d]\w*")
_IMMUTABLE_TYPE = 1 << 8
_CACHED_CODE = per_instance(len).__code__  # type: ignore[arg-type]
_METHOD_WRAPPERS = (staticmethod, classmethod, property, functools.cached_property)
_C_METHODS = (types.MethodDescriptorType, types.ClassMethodDescriptorType)
_OFF_LIMITS = ("axioms.symbolic", "axioms.judging", "axioms.core.ownership")


class Reach:
    def __init__(self, doubt: Callable[[str, str], None]) -> None:
        self._report, self._doubted = doubt, False
        self._seen: dict[int, object] = {}
        self._modules: list[types.ModuleType] = []
        self._names: set[str] = set()
        self._snapshots: list[tuple[Callable[[], list[Any]], list[Any], str]] = []
        self._where = ""

    def values(self) -> Iterable[object]:
        return self._seen.values()

    def load(self, value: object, where: str) -> None:
        self._where = where
        waiting = [value]
        while waiting and not self._doubted:
            value = waiting.pop()
            if type(value) in CONSTANTS or id(value) in self._seen or id(value) in ALLOWED:
                continue
            self._seen[id(value)] = value
            if len(self._seen) > MAX_VALUES:
                self._doubt(f"reads more than {MAX_VALUES:,} stored values", where)
            waiting += self._inside(value)

    def load_name(self, space: dict[str, Any], name: str, where: str) -> None:
        self._where = where
        self.load(self._binding(space, name), where)

    def attribute(self, name: str, where: str) -> None:
        """Note an attribute's name. It may be looked up on any module in reach."""
        self._where = where
        self.load(self._named(name), where)

    def check_unchanged(self) -> None:
        for read, before, where in self._snapshots:
            now = read()
            if len(now) != len(before) or not all(map(operator.is_, now, before)):
                self._doubt(KEEPS_STATE, where)

    def _doubt(self, what: str, where: str) -> None:
        self._doubted = True
        self._report(what, where)

    def _keep(self, read: Callable[[], list[Any]]) -> list[Any]:
        contents = read()
        self._snapshots.append((read, contents, self._where))
        return contents

    def _binding(self, space: dict[str, Any], name: str) -> Any:
        return self._keep(lambda: [space.get(name)])[0]

    def _named(self, name: str) -> tuple[Any, ...]:
        if name in self._names:
            return ()
        self._names.add(name)
        if is_introspective(name):
            self._doubt(f"uses the attribute {name}", self._where)
        return tuple(self._binding(vars(module), name) for module in self._modules)

    def _refuse(self, value: Any) -> list[Any]:
        if hasattr(type(value), "cache_info"):
            self._doubt("uses a cache from functools", self._where)
        named = value if isinstance(getattr(value, "__name__", None), str) else type(value)
        module = (getattr(named, "__module__", None) or "builtins").lstrip("_")
        name = named.__name__ if module == "builtins" else f"{module}.{named.__name__}"
        self._doubt(f"uses {name}", self._where)
        return []

    def _inside(self, value: Any) -> list[Any]:
        """The values that this one leads to."""
        kind = type(value)
        if kind is str:
            # Text can name an attribute too, in attrgetter and in str.format.
            return [self._named(word) for word in _WORD.findall(value) if word != "__main__"]
        if issubclass(kind, StandIn):
            self._doubt(KEEPS_STATE, self._where)
            return []
        if kind is types.ModuleType:
            self._modules.append(value)
            lazy = [] if value.__name__ in ("axioms", "allocators") else ["__getattr__"]
            return [self._binding(vars(value), name) for name in [*sorted(self._names), *lazy]]
        if kind is types.FunctionType:
            return self._inside_function(value)
        if issubclass(kind, type):
            return self._inside_class(value)
        if kind is types.BuiltinFunctionType:
            owner = value.__self__
            free = owner is None or isinstance(owner, types.ModuleType)
            return self._refuse(value) if free else [owner]
        if kind in _C_METHODS:
            return [value.__objclass__]
        if kind in _METHOD_WRAPPERS:
            return _unwrapped(value)
        if kind is Instance:
            return [value.buckets]
        if kind.__module__ in ("fractions", "dataclasses", "typing"):
            return [getattr(value, "__origin__", None)]
        foreign = kind.__flags__ & _IMMUTABLE_TYPE or _is_standard(kind.__module__)
        if foreign and kind not in HOLDERS and id(kind) not in ALLOWED:
            return self._refuse(kind if kind.__module__ == "builtins" else value)
        if kind.__module__ == "itertools" or kind in (map, filter, zip, enumerate, reversed):
            self._doubt(KEEPS_STATE, self._where)
        if kind in (tuple, frozenset):
            return list(value)
        return [*self._keep(lambda: _contents(value)), None if foreign else kind]

    def _inside_function(self, function: types.FunctionType) -> list[Any]:
        code = function.__code__
        if (
            function is per_instance
            or (function.__module__ or "").startswith(_OFF_LIMITS)
            or standard_module(code.co_filename)
        ):
            return self._refuse(function)
        if code is _CACHED_CODE and not function.__module__.startswith("allocators."):
            return self._refuse(per_instance)
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        generated = places.is_dataclass_method(code)
        held = [cell for name, cell in cells if not generated or "dflt" in name]
        own = self._keep(lambda: list(vars(function).values()))
        return [*held, *own, function.__defaults__, function.__kwdefaults__]

    def _inside_class(self, cls: type) -> list[Any]:
        module = cls.__module__
        if module == "fractions" or cls is enum.ReprEnum:
            return []
        if (
            cls is StandIn
            or cls.__flags__ & _IMMUTABLE_TYPE
            or module.startswith(_OFF_LIMITS)
            or _is_standard(module)
        ):
            return self._refuse(cls)
        self._keep(lambda: list(vars(cls).values()))
        found: list[Any] = [base for base in cls.__bases__ if base is not StandIn]
        if type(cls) not in (type, abc.ABCMeta, enum.EnumType):
            found.append(type(cls))
        for name, member in vars(cls).items():
            parts = _unwrapped(member) if type(member) in _METHOD_WRAPPERS else [member]
            notes = name == "_abc_impl" or name.startswith("__")
            if name.startswith("_"):
                parts = [part for part in parts if not _is_borrowed(part)]
            found += [part for part in parts if callable(part) or not notes]
        return found


def _contents(value: Any) -> list[Any]:
    own = vars(value) if type(value).__dictoffset__ else {}
    held = [*own.values(), *(one for one in gc.get_referents(value) if one is not own)]
    return [*value, *held] if isinstance(value, dict) else held


def _unwrapped(method: Any) -> list[Any]:
    return [getattr(method, part, None) for part in ("__func__", "fget", "fset", "fdel", "func")]


@cache
def _is_standard(module: str) -> bool:
    # A user's file may share its name with a module of the standard library.
    file = getattr(sys.modules.get(module), "__file__", None)
    return bool(standard_module(file)) if file else module in sys.stdlib_module_names


def _is_borrowed(member: object) -> bool:
    """Whether the standard library put this method in a class. If it runs, it is watched."""
    if type(member) is types.FunctionType:
        return bool(standard_module(member.__code__.co_filename))
    return False
