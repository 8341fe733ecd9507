"""What rewritten code calls. Outside a watched call, each hook does just what Python would."""

import numbers
import sys
from collections.abc import Sequence
from enum import Enum
from operator import attrgetter
from types import (
    BuiltinMethodType,
    FunctionType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

from allocators import Bucket, Instance
from allocators.numbers import StandIn
from axioms.symbolic.guards import addresses, containers, places, subclasses
from axioms.symbolic.guards.allowed import DICTS, HARMLESS_ERRORS, MUTABLE, MUTATING_METHODS, SETS
from axioms.symbolic.guards.call import Call, callee, current
from axioms.symbolic.guards.reach import KEEPS_STATE
from axioms.symbolic.symbol import Unfollowable, cannot_follow

MAX_STEPS = 150_000

_BUILT_IN_METHODS = (BuiltinMethodType, MethodWrapperType)
_REPLACED = {*addresses.GROWING, "copy", "fromkeys", "get"}


def doing(what: str) -> None:
    if call := current.get():
        call.reach.suspect(what)


def passing(mark: tuple[str, int]) -> None:
    if call := current.get():
        call.trail.append(mark)
        if len(call.trail) > MAX_STEPS:
            what = f"takes more than {MAX_STEPS:,} steps for one case"
            raise Unfollowable(cannot_follow(what, places.here()))


def loaded(value: Any, name: str) -> Any:
    """A global or a built-in."""
    if (call := current.get()) is None:
        return value
    space = sys._getframe(1).f_globals
    if (id(space), name, id(value)) in call.reach.bindings:
        return value
    return _admitted(call, space, name, value)


def _admitted(call: Call, space: dict[str, Any], name: str, value: Any) -> Any:
    call.reach.load_name(space, name, None if value is attrgetter else value)
    return held(value)


def held(value: Any) -> Any:
    return _attrgetter if value is attrgetter else value


def _attrgetter(*names: str) -> Any:
    """The real one is not allowed, or a rule could read attributes by names that no hook saw."""
    getter = attrgetter(*names)
    if call := current.get():
        call.reach.load_getter(getter)
    return getter


def attribute(owner: Any, name: str) -> Any:
    call, kind = current.get(), type(owner)
    if call and name == "__init__" and not issubclass(kind, type):
        call.reach.write(owner)
    elif name in MUTATING_METHODS:
        mutating(owner)  # The method may be handed to C code, as in `key=seen.add`.
    if call is None or ((kind, name) in call.reach.readable and name not in _REPLACED):
        return getattr(owner, name)
    if kind is ModuleType or kind is FunctionType:
        call.reach.read(owner, name)
        return _admitted(call, vars(owner), name, getattr(owner, name))
    if (kind, name) not in call.reach.readable:
        call.reach.read(owner, name)
    value = subclasses.inherited(owner, name) if kind is super else getattr(owner, name)
    return _method(call, value) if name in _REPLACED and type(value) in _BUILT_IN_METHODS else value


def _method(call: Call, real: Any) -> Any:
    """The rule may hold this, so it is a bound method of the same name and the same owner."""
    owner, name = real.__self__, real.__name__
    kind = type(owner)
    if name in addresses.GROWING and issubclass(kind, SETS):
        return MethodType(addresses.GROWING[name], owner)
    fits = {"get": kind is dict, "copy": kind in DICTS, "fromkeys": kind is type}.get(name)
    if fits and id(dict) in call.substitutes:
        return MethodType(getattr(containers, name), owner)
    return real


def super_attribute(make: Any, kind: type, instance: object, name: str) -> Any:
    if make is not super:
        doing("replaces super")
    return attribute(make(kind, instance), name)


def matching(subject: object, kind: object, names: tuple[str, ...]) -> None:
    """A class pattern reads the attributes that it names."""
    if (call := current.get()) and isinstance(kind, type) and isinstance(subject, kind):
        for name in (*names, *getattr(kind, "__match_args__", ())):
            read = attribute if type(subject) in (ModuleType, FunctionType) else call.reach.read
            read(subject, name)


def writing(owner: object, name: str) -> None:
    if call := current.get():
        call.reach.read(owner, name)
        call.reach.write(owner)
        if not (type(owner) is SimpleNamespace or call.reach.is_own(type(owner))):
            call.reach.suspect(KEEPS_STATE)


def mutating(container: object) -> None:
    """Vet the target of `x[i] = y`, `del x[i]` or `x += y`, or the owner of a mutating method.

    Any other object is immutable, or is changed by methods of the user's, which are watched.
    """
    if issubclass(type(container), MUTABLE) and (call := current.get()):
        call.reach.write(container)


def importing(level: int, name: str) -> None:
    if call := current.get():
        call.reach.load_module("." * level + name, sys._getframe(1).f_globals.get("__package__"))


def identifying(first: object, second: object) -> None:
    if second is None or (call := current.get()) is None:
        return
    pair = first, second
    # The rule is run on copies, and a caller may pass the very population that the rule has stored.
    copied = all(isinstance(one, Instance | Bucket) for one in pair)
    if (copied and any(map(call.reach.is_stored, pair))) or not any(map(_has_identity, pair)):
        doing("compares with `is`")


def _has_identity(value: object) -> bool:
    """Whether `is` says something that does not depend on how equal values were made."""
    kind = type(value)
    by_value = issubclass(kind, numbers.Number | StandIn | str | bytes | tuple)
    by_value = by_value or isinstance(value, frozenset)
    return not by_value or issubclass(kind, bool | Bucket | Enum)


def caught(error: BaseException) -> None:
    if not isinstance(error, HARMLESS_ERRORS):
        doing(f"catches {type(error).__name__}")


def new_dict(parts: Sequence[Any], stored: bool) -> Any:
    """Keys and values in turn. Unless it is stored at once, it may be for keyword arguments."""
    pairs = zip(parts[::2], parts[1::2], strict=True)
    keywords = parts and not stored and all(type(key) is str for key in parts[::2])
    return dict(pairs) if keywords else callee(dict)(pairs)


def new_dict_of_constants(parts: Sequence[Any], stored: bool) -> Any:
    """The values, and then a tuple of the keys."""
    return new_dict([part for pair in zip(parts[-1], parts, strict=False) for part in pair], stored)


def new_set(members: tuple[Any, ...]) -> Any:
    return callee(set)(members)


def real_dict(mapping: Any) -> dict[Any, Any]:
    return mapping if type(mapping) is dict else dict(mapping)


def put(key: object, value: object, mapping: Any) -> None:
    mapping[key] = value


def add(member: object, members: Any) -> None:
    attribute(members, "add")(member)


def update(entries: object, container: Any) -> None:
    container.update(entries)
    addresses.made(container)


def probed(container: Any, key: object) -> Any:
    """The container in which to look this key up."""
    return container if callee(dict) is dict else containers.for_key(container, key)
