"""Checking the values that reach a rule from outside the call: are they allowed, and do they
change?

A rule can pass any value that it has to C code, which no hook sees. So a value is searched, to any
depth, when it is loaded and not when it is used.
"""

import abc
import dis
import enum
import functools
import gc
import importlib
import operator
import sys
import types
from collections.abc import Callable, Iterator
from dataclasses import Field
from typing import Any

from allocators import Instance, maximum_curve
from allocators.instance import per_instance
from allocators.numbers import StandIn
from allocators.rules.baselines import score_levels
from axioms.core.ownership import is_trusted_file, our_module, standard_module
from axioms.symbolic.guards import allowed, places
from axioms.symbolic.guards.allowed import ALLOWED, CONSTANTS, HOLDERS
from axioms.symbolic.symbol import cannot_follow

MAX_VALUES = 200_000
KEEPS_STATE = "keeps state in an object that outlives the call"
ORDER_BY_ADDRESS = "has a set of objects that hash by address, so that its order can vary"

_USE_A_COPY = "Change only what the call itself has made, such as a copy: undoing is not enough."
_IMMUTABLE_TYPE = 1 << 8
_METHOD_WRAPPERS = (staticmethod, classmethod, property, functools.cached_property)
_C_METHODS = (types.MethodDescriptorType, types.ClassMethodDescriptorType)
_GUARD_MODULES = ("axioms.symbolic", "axioms.judging", "axioms.core.ownership")


class OutsideValues:
    """The globals, closures and other outside values that a rule has loaded so far.

    `on_function` is given each function that needs rewriting, before the rule can call it. Inside
    `with` this object, the code that runs is the guards' own, and the tracer ignores it.
    """

    def __init__(self, on_function: Callable[[types.FunctionType], None]) -> None:
        self.doubt: str | None = None
        self.state_doubt: str | None = None  # State voids the proofs of other axioms too.
        self.readable: set[tuple[type, str]] = set()  # Attributes already found to be safe.
        self.bindings: set[tuple[int, str, int]] = set()  # Loaded: namespace, name and value.
        self.busy = 0  # Positive while the code that runs is the guards' and not the rule's.
        self._on_function = on_function
        self._seen: dict[int, object] = {}
        self._own: set[int] = set()
        self._proxies: dict[type, Any] = {}
        self._modules: list[types.ModuleType] = []
        self._getter_names: set[str] = set()
        self._snapshots: list[tuple[Callable[[], list[Any]], list[Any], str]] = []
        self._where = ""

    def __enter__(self) -> None:
        self.busy += 1

    def __exit__(self, *error: object) -> None:
        self.busy -= 1

    def distrust(self, what: str, where: str | None = None) -> None:
        """Record a reason why nothing can be proved. The run goes on, and may find a fault."""
        with self:
            remedy = _USE_A_COPY if what == KEEPS_STATE else ""
            reason = cannot_follow(what, places.here() if where is None else where, remedy)
        self.doubt = self.doubt or reason
        if what == KEEPS_STATE:
            self.state_doubt = self.state_doubt or reason

    def is_own(self, kind: object) -> bool:
        """Whether this is a class of the user's, and has been searched."""
        return id(kind) in self._own

    def proxy(self, kind: type, make: Callable[..., Any]) -> Any:
        """The class that replaces one of the user's. It is made once, and counts as theirs."""
        if kind not in self._proxies:
            with self:
                self._proxies[kind] = proxy = make(kind, self.is_own)
            self._own.update([id(proxy)] if proxy else [])
        return self._proxies[kind]

    def holds(self, value: object) -> bool:
        """Whether this very object came from outside the call."""
        return id(value) in self._seen

    def write(self, value: object) -> None:
        """Check an object that is about to be changed.

        A snapshot cannot show that a change was undone in full: a set, for one, remembers where it
        was last popped. So an object from outside the call may not be changed at all.
        """
        if self.holds(value):
            self.distrust(KEEPS_STATE)

    def read(self, owner: Any, name: str) -> None:
        """Check an attribute that is about to be read."""
        with self:
            if not self._may_read(owner, name):
                self.distrust(f"uses the attribute {name}")

    def _may_read(self, owner: Any, name: str) -> bool:
        kind = type(owner)
        if kind is super:
            return self._may_read(owner.__self__, name)
        if issubclass(kind, type):
            of_metaclass = hasattr(kind, name) and name not in allowed.OWN_SPECIALS
            own = self.is_own(owner) and not of_metaclass
            fills = name == "__init__" and owner in (list, *allowed.DICTS)
            return fills or _may_read_on(owner, name, own)
        if kind is types.ModuleType:
            return allowed.is_own_name(name)  # The attribute's value is searched.
        if kind is types.FunctionType or allowed.is_plain_template(owner, name):
            return kind is str or allowed.is_plain_name(name)
        if _is_ours(kind.__module__) and not kind.__module__.startswith(_GUARD_MODULES):
            self.load(kind)  # An instance came as an argument, so its class was never loaded.
        if safe := _may_read_on(kind, name, self.is_own(kind)):
            self.readable.add((kind, name))
        return safe

    def load_name(self, space: dict[str, Any], name: str, value: object) -> None:
        """Check a value that was read from a namespace, and later that the name still has it."""
        if (binding := (id(space), name, id(value))) not in self.bindings:
            self.bindings.add(binding)
            self.load(value)
            self._binding(space, name)

    def load_module(self, name: str, package: str | None) -> None:
        with self:
            module = importlib.import_module(name, package)
        self.load(module)
        self.load(sys.modules.get(name.partition(".")[0]))

    def load_getter(self, getter: "operator.attrgetter[Any]") -> None:
        if not self._getter_names.issuperset(_names(getter)):
            self.load(getter)

    def load(self, value: object, where: str | None = None) -> None:
        """Check a value and all that it refers to, and take snapshots of whatever is mutable."""
        with self:
            self._where = places.here() if where is None else where
            waiting = [value]
            while waiting and not self.doubt:
                value = waiting.pop()
                if type(value) in CONSTANTS or id(value) in self._seen:
                    continue
                self._seen[id(value)] = value
                if len(self._seen) > MAX_VALUES:
                    self.distrust(f"reads more than {MAX_VALUES:,} stored values", self._where)
                waiting += self._referents(value)

    def check_unchanged(self) -> None:
        for read, before, where in self._snapshots:
            now = read()
            if len(now) != len(before) or not all(map(operator.is_, now, before)):
                self.distrust(KEEPS_STATE, where)

    def _snapshot(self, read: Callable[[], list[Any]]) -> list[Any]:
        contents = read()
        self._snapshots.append((read, contents, self._where))
        return contents

    def _binding(self, space: dict[str, Any], name: str) -> Any:
        return self._snapshot(lambda: [space.get(name)])[0]

    def _reject(self, what: str) -> list[Any]:
        self.distrust(what, self._where)
        return []

    def _reject_value(self, value: Any) -> list[Any]:
        if hasattr(type(value), "cache_info"):
            return self._reject("uses a cache from functools")
        named = value if isinstance(getattr(value, "__name__", None), str) else type(value)
        module = (getattr(named, "__module__", None) or "builtins").lstrip("_")
        return self._reject(f"uses {module}.{named.__name__}".replace("builtins.", "", 1))

    def _referents(self, value: Any) -> list[Any]:
        """Check one value, and return the values that it refers to."""
        kind = type(value)
        if id(value) in ALLOWED:
            return self._standard_referents(value)
        if issubclass(kind, StandIn) or allowed.mutated_by(value) is not None:
            return self._reject(KEEPS_STATE)
        if kind is types.ModuleType:
            self._modules.append(value)
            return [self._binding(vars(value), name) for name in sorted(self._getter_names)]
        if kind is operator.attrgetter:
            # No hook sees what it is applied to, so it has to be safe on anything in reach.
            self._getter_names.update(names := _names(value))
            if unsafe := [name for name in names if not allowed.is_plain_name(name)]:
                return self._reject(f"uses the attribute {unsafe[0]}")
            return [self._binding(vars(one), name) for one in self._modules for name in names]
        if kind is types.FunctionType:
            return self._function_referents(value)
        if issubclass(kind, type):
            return self._class_referents(value)
        if kind is types.BuiltinFunctionType or kind in _C_METHODS:
            owner = value.__objclass__ if kind in _C_METHODS else value.__self__
            free, name = owner is None or isinstance(owner, types.ModuleType), value.__name__
            plain = allowed.is_plain_name(name) or allowed.is_plain_template(owner, name)
            return (
                [owner] if not free and (plain or name == "__new__") else self._reject_value(value)
            )
        if kind in _METHOD_WRAPPERS:
            return _unwrapped(value)
        if kind is Instance:
            return [value.buckets]
        if kind.__module__ in ("fractions", "dataclasses", "typing") and kind is not Field:
            public = filter(allowed.is_plain_name, getattr(value, "__dict__", ()))
            parts = [getattr(value, name, None) for name in ("__origin__", *public)]
            return [
                *parts,
                *([kind] if kind.__module__ == "fractions" else self._standard_referents(kind)),
            ]
        foreign = _is_foreign(kind)
        if foreign and kind not in HOLDERS and id(kind) not in ALLOWED:
            return self._reject_value(kind if kind.__module__ == "builtins" else value)
        if issubclass(kind, Iterator):
            return self._reject(KEEPS_STATE)
        if issubclass(kind, allowed.SETS) and any(map(allowed.hashes_by_address, value)):
            return self._reject(ORDER_BY_ADDRESS)
        if kind in (tuple, frozenset):
            return list(value)
        return [*self._snapshot(lambda: _contents(value)), None if kind in HOLDERS else kind]

    def _function_referents(self, function: types.FunctionType) -> list[Any]:
        code = function.__code__
        if code is maximum_curve.__code__ and function not in (maximum_curve, score_levels):
            # Other functions that cache on an instance may return something mutable.
            return self._reject_value(per_instance)
        if (
            function is per_instance
            or (function.__module__ or "").startswith(_GUARD_MODULES)
            or standard_module(code.co_filename)
        ):
            return self._reject_value(function)
        generated = places.is_dataclass_method(code)
        if generated or not places.is_trusted(code):
            for where in _nonlocal_writes(code, set(code.co_freevars)):
                self.distrust(KEEPS_STATE, where)
            self._on_function(function)
        held = []
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            if name == "attrgetter" and _contents(cell) == [operator.attrgetter]:
                self._snapshot(
                    functools.partial(_contents, cell)
                )  # A hook replaces it when loaded.
            elif not generated or "dflt" in name:
                held.append(cell)
        return [*held, *vars(function).values(), function.__defaults__, function.__kwdefaults__]

    def _class_referents(self, cls: type) -> list[Any]:
        module = cls.__module__
        if module == "fractions" or cls is enum.ReprEnum:
            return self._standard_referents(cls)
        if cls is StandIn or module.startswith(_GUARD_MODULES) or _is_foreign(cls):
            return self._reject_value(cls)
        if type(cls) not in (type, abc.ABCMeta, enum.EnumType):
            return self._reject_value(type(cls))
        if not _is_ours(module):
            self._own.add(id(cls))
        self._snapshot(lambda: list(vars(cls).values()))
        found: list[Any] = [*cls.__bases__, *self._standard_referents(type(cls))]
        for name, member in vars(cls).items():
            if name in allowed.UNWATCHABLE_METHODS:
                return self._reject(f"defines {name}")
            special = not allowed.is_own_name(name) or name in allowed.NAMED_TUPLE_PARTS
            # Any code that is left out here is noticed if it runs.
            found += [
                part for part in _parts(name, member) if not (special and _is_standard_method(part))
            ]
        return found

    def _standard_referents(self, value: Any) -> list[Any]:
        """What a function or a class of the standard library holds. It may have been patched."""
        if type(value) is types.FunctionType:
            return [*vars(value).values(), value.__defaults__, value.__kwdefaults__]
        kind: Any = type(value)
        family = (*value.__mro__, *kind.__mro__) if issubclass(kind, type) else ()
        found = []
        for cls in (one for one in family if not one.__flags__ & _IMMUTABLE_TYPE):
            for name, member in vars(cls).items():
                added = [part for part in _parts(name, member) if not _is_native(part, family)]
                # A patched method is refused, since it could see our containers' wrapped keys.
                of_enum = issubclass(cls, enum.Enum) and name[0] == "_"
                if any(map(_is_executable, added)) and not of_enum:
                    return self._reject(f"uses {cls.__name__}, with a patch to its {name}")
                found += added
        return found


def _nonlocal_writes(code: types.CodeType, names: set[str]) -> Iterator[str]:
    """The places where this code, or a function inside it, sets one of these closure variables."""
    for one in dis.get_instructions(code) if names else ():
        if one.opname in ("STORE_DEREF", "DELETE_DEREF") and one.argval in names:
            yield places.place(code.co_filename, one.positions and one.positions.lineno)
        elif type(inner := one.argval) is types.CodeType:
            yield from _nonlocal_writes(inner, names.intersection(inner.co_freevars))


def _is_executable(value: object) -> bool:
    return type(value) not in CONSTANTS and (callable(value) or hasattr(type(value), "__get__"))


def _parts(name: str, member: Any) -> list[Any]:
    """The values that a member of a class refers to. Metadata such as `__doc__` has none."""
    if type(member) in _METHOD_WRAPPERS:
        return _unwrapped(member)
    note = name.startswith("__") and not (_is_executable(member) or allowed.is_own_name(name))
    return [] if note or name == "__annotate_func__" else [member]


def _is_native(part: Any, family: tuple[type, ...]) -> bool:
    """Whether this member was written for one of these classes, and not patched in."""
    part = part.fget if type(part) is enum.property else part
    if type(part) is types.FunctionType:
        home = part.__qualname__.partition(".")[0]
        written_there = standard_module(part.__code__.co_filename)
        return bool(written_there) and home in (cls.__name__ for cls in family)
    if type(part) in (*_C_METHODS, types.WrapperDescriptorType):
        return part.__objclass__ in family and part.__objclass__ not in (object, type)
    if type(part) is types.BuiltinFunctionType:
        return part.__module__ == "_typing"  # What calling a NewType does.
    return isinstance(part, type) and issubclass(part, types.GenericAlias)


def _may_read_on(kind: type, name: str, own: bool) -> bool:
    module = kind.__module__
    if own:
        internal_to_proxy = module.startswith(_GUARD_MODULES) and name[0] == "_" and name[-1] != "_"
        if internal_to_proxy and hasattr(kind.__base__, name):
            return False
        return allowed.is_own_name(name) and not (issubclass(kind, str) and "format" in name)
    if module == "numpy":
        return name in allowed.ARRAY_PARTS
    if module.startswith(_GUARD_MODULES) and (issubclass(kind, StandIn) or not hasattr(kind, name)):
        return False
    known = module in allowed.READABLE_MODULES or _is_ours(module)
    return known and allowed.is_plain_name(name)


def _names(getter: Any) -> list[str]:
    return [name for dotted in getter.__reduce__()[1] for name in dotted.split(".")]


def _contents(value: Any) -> list[Any]:
    own = vars(value) if type(value).__dictoffset__ else {}
    held = [*own, *own.values(), *(one for one in gc.get_referents(value) if one is not own)]
    return [*dict.keys(value), *held] if issubclass(type(value), dict) else held


def _unwrapped(method: Any) -> list[Any]:
    return [getattr(method, part, None) for part in ("__func__", "fget", "fset", "fdel", "func")]


def _file(module: str) -> str:
    return getattr(sys.modules.get(module), "__file__", None) or ""


def _is_foreign(kind: type) -> bool:
    """Whether a class is written in C or belongs to the standard library."""
    # A user's file may be named like a standard module, and `exec` puts classes in builtins.
    module, file = kind.__module__, _file(kind.__module__)
    standard = standard_module(file) if file else module in sys.stdlib_module_names
    return bool(kind.__flags__ & _IMMUTABLE_TYPE or (standard and module != "builtins"))


def _is_ours(module: str) -> bool:
    return bool(our_module(_file(module))) and is_trusted_file(_file(module))


def _is_standard_method(member: Any) -> bool:
    """Whether the standard library put this method in a class."""
    if type(member) in (types.WrapperDescriptorType, types.MethodDescriptorType):
        return member.__objclass__ in (int, str)  # An enum's, and good for nothing else.
    return type(member) is types.FunctionType and bool(standard_module(member.__code__.co_filename))
