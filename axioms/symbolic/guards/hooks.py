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
_REPLACED = {*addresses.CHECKED_SET_METHODS, "copy", "fromkeys", "get"}


def distrust(what: str) -> None:
    if call := current.get():
        call.outside.distrust(what)


def on_branch(mark: tuple[str, int]) -> None:
    """Log a branch or a turn of a loop, and stop a run that takes too many."""
    if call := current.get():
        call.branches.append(mark)
        if len(call.branches) > MAX_STEPS:
            what = f"takes more than {MAX_STEPS:,} steps for one case"
            raise Unfollowable(cannot_follow(what, places.here()))


def on_global(value: Any, name: str) -> Any:
    """Check a global or a built-in that has just been loaded."""
    if (call := current.get()) is None:
        return value
    space = sys._getframe(1).f_globals
    if (id(space), name, id(value)) in call.outside.bindings:
        return value
    return _checked_load(call, space, name, value)


def _checked_load(call: Call, space: dict[str, Any], name: str, value: Any) -> Any:
    call.outside.load_name(space, name, None if value is attrgetter else value)
    return safe_attrgetter(value)


def safe_attrgetter(value: Any) -> Any:
    """Replace `operator.attrgetter` with a checked version, and pass any other value on."""
    return _attrgetter if value is attrgetter else value


def _attrgetter(*names: str) -> Any:
    """Make an attrgetter and check its names, since no hook sees it read them."""
    getter = attrgetter(*names)
    if call := current.get():
        call.outside.load_getter(getter)
    return getter


def get_attribute(owner: Any, name: str) -> Any:
    call, kind = current.get(), type(owner)
    if call and name == "__init__" and not issubclass(kind, type):
        call.outside.write(owner)
    elif name in MUTATING_METHODS:
        on_mutation(owner)  # The method may be handed to C code, as in `key=seen.add`.
    if call is None or ((kind, name) in call.outside.readable and name not in _REPLACED):
        return getattr(owner, name)
    if kind is ModuleType or kind is FunctionType:
        call.outside.read(owner, name)
        return _checked_load(call, vars(owner), name, getattr(owner, name))
    if (kind, name) not in call.outside.readable:
        call.outside.read(owner, name)
    value = subclasses.inherited(owner, name) if kind is super else getattr(owner, name)
    if name in _REPLACED and type(value) in _BUILT_IN_METHODS:
        return _substitute_method(call, value)
    return value


def _substitute_method(call: Call, real: Any) -> Any:
    """Replace a container's method with ours. It keeps its name and owner, which a rule sees."""
    owner, name = real.__self__, real.__name__
    kind = type(owner)
    if name in addresses.CHECKED_SET_METHODS and issubclass(kind, SETS):
        return MethodType(addresses.CHECKED_SET_METHODS[name], owner)
    fits = {"get": kind is dict, "copy": kind in DICTS, "fromkeys": kind is type}.get(name)
    if fits and id(dict) in call.substitutes:
        return MethodType(getattr(containers, name), owner)
    return real


def get_super_attribute(make: Any, kind: type, instance: object, name: str) -> Any:
    if make is not super:
        distrust("replaces super")
    return get_attribute(make(kind, instance), name)


def on_class_pattern(subject: object, kind: object, names: tuple[str, ...]) -> None:
    """Check the attributes that a class pattern in a `match` statement reads."""
    if (call := current.get()) and isinstance(kind, type) and isinstance(subject, kind):
        read = get_attribute if type(subject) in (ModuleType, FunctionType) else call.outside.read
        for name in (*names, *getattr(kind, "__match_args__", ())):
            read(subject, name)


def on_set_attribute(owner: object, name: str) -> None:
    if call := current.get():
        call.outside.read(owner, name)
        call.outside.write(owner)
        if not (type(owner) is SimpleNamespace or call.outside.is_own(type(owner))):
            call.outside.distrust(KEEPS_STATE)


def on_mutation(container: object) -> None:
    """Check the target of `x[i] = y`, `del x[i]` or `x += y`, or the owner of a mutating method.

    Any other object is immutable, or is changed by methods of the user's, which are watched.
    """
    if issubclass(type(container), MUTABLE) and (call := current.get()):
        call.outside.write(container)


def on_import(level: int, name: str) -> None:
    if call := current.get():
        call.outside.load_module("." * level + name, sys._getframe(1).f_globals.get("__package__"))


def on_is(first: object, second: object) -> None:
    """Distrust `is` where it could give another answer for symbols than for numbers."""
    if second is None or (call := current.get()) is None:
        return
    pair = first, second
    # The rule is run on copies, and a caller may pass the very population that the rule has stored.
    copied = all(isinstance(one, Instance | Bucket) for one in pair)
    if (copied and any(map(call.outside.holds, pair))) or not any(map(_has_identity, pair)):
        distrust("compares with `is`")


def _has_identity(value: object) -> bool:
    """Whether `is` says something that does not depend on how equal values were made."""
    kind = type(value)
    by_value = issubclass(kind, numbers.Number | StandIn | str | bytes | tuple)
    by_value = by_value or isinstance(value, frozenset)
    return not by_value or issubclass(kind, bool | Bucket | Enum)


def on_except(error: BaseException) -> None:
    if not isinstance(error, HARMLESS_ERRORS):
        distrust(f"catches {type(error).__name__}")


def new_dict(parts: Sequence[Any], stored: bool) -> Any:
    """Build a dict display from alternating keys and values.

    One with only string keys that is not stored at once may hold keyword arguments, so it stays
    real.
    """
    pairs = zip(parts[::2], parts[1::2], strict=True)
    keywords = parts and not stored and all(type(key) is str for key in parts[::2])
    return dict(pairs) if keywords else callee(dict)(pairs)


def new_dict_of_constants(parts: Sequence[Any], stored: bool) -> Any:
    """Build a dict display from its values, followed by a tuple of its keys."""
    return new_dict([part for pair in zip(parts[-1], parts, strict=False) for part in pair], stored)


def new_set(members: tuple[Any, ...]) -> Any:
    return callee(set)(members)


def real_dict(mapping: Any) -> dict[Any, Any]:
    return mapping if type(mapping) is dict else dict(mapping)


def dict_add(key: object, value: object, mapping: Any) -> None:
    mapping[key] = value


def set_add(member: object, members: Any) -> None:
    get_attribute(members, "add")(member)


def update(entries: object, container: Any) -> None:
    container.update(entries)
    addresses.check_set(container)


def lookup_container(container: Any, key: object) -> Any:
    """The container in which to look this key up: a keyed copy, if the key has a symbol."""
    return container if callee(dict) is dict else containers.for_key(container, key)
