"""The parts of Python that a followed rule may use.

Each either leaves a number alone or goes through one of its methods, where a symbol can answer or
refuse; and none reads a clock, a file, an address or a source of randomness.
"""

import abc
import bisect
import builtins
import collections
import collections.abc
import decimal
import enum
import functools
import heapq
import itertools
import math
import numbers
import operator
import re
import types
import typing
from collections.abc import Iterator
from typing import Any

import gmpy2

from axioms.core.preconditions import UnmetAssumptionError
from axioms.symbolic.guards.places import is_dataclass_method

_ERRORS = (
    name
    for name, value in vars(builtins).items()
    if isinstance(value, type) and issubclass(value, BaseException)
)
_NAMED = {
    builtins: "abs all any bool callable dict divmod enumerate filter float format frozenset int "
    "isinstance iter len list map max min next object pow print range repr reversed round set "
    f"slice sorted str sum super tuple zip {' '.join(_ERRORS)}",
    abc: "ABC",
    bisect: "bisect_left bisect_right insort_left insort_right",
    collections: "Counter OrderedDict defaultdict deque",
    collections.abc: " ".join(collections.abc.__all__),
    decimal: "Decimal",
    enum: "Enum IntEnum StrEnum",
    functools: "cmp_to_key partial reduce",
    gmpy2: "mpq mpz",
    heapq: "heapify heappop heappush heappushpop heapreplace merge nlargest nsmallest",
    **{one: " ".join(name for name in vars(one) if name[0] != "_") for one in (itertools, math)},
    numbers: "Integral Number Rational Real",
    operator: "abs add and_ contains eq floordiv ge getitem gt itemgetter le lt mod mul ne neg "
    "not_ or_ pos pow sub truediv truth",
    types: "SimpleNamespace",
    typing: "Any Generic cast",
}


def _allowed() -> Iterator[object]:
    yield type(vars(object))  # MappingProxyType.
    for module, names in _NAMED.items():
        for name in names.split():
            # The module may have been patched before this one was imported.
            value = getattr(module, name)
            home = (getattr(value, "__module__", None) or "").lstrip("_")
            if (home, getattr(value, "__name__", None)) == (module.__name__, name):
                yield value


ALLOWED = {id(value): value for value in _allowed()}

CONSTANTS = frozenset(
    {
        *(type(None), type(...), type(NotImplemented), bool, int, float, complex, bytes, range),
        *(object, gmpy2.mpq, gmpy2.mpz, gmpy2.mpfr, decimal.Decimal, types.CodeType),
        *(str, type(vars(abc.ABC)["_abc_impl"])),
        *(types.GetSetDescriptorType, types.MemberDescriptorType, types.UnionType),
        type(collections.namedtuple("Pair", "first").first),  # type: ignore[attr-defined]
    }
)
"""Types whose values never change, and refer to nothing that needs a check."""

HOLDERS = (
    *(tuple, list, dict, set, frozenset, slice, collections.deque, functools.partial),
    *(operator.itemgetter, types.CellType, types.GenericAlias),
    *(types.MappingProxyType, types.MethodType, types.SimpleNamespace),
    type(functools.cmp_to_key(operator.sub)),
)
"""Types that do no more than hold other values."""

DICTS = (dict, collections.defaultdict, collections.Counter, collections.OrderedDict)
SETS: tuple[Any, ...] = (set, frozenset)

MUTABLE = (list, set, collections.deque, *DICTS)
MUTATING_METHODS = frozenset(
    name
    for names in (
        "add append appendleft clear difference_update discard extend extendleft insert",
        "intersection_update move_to_end pop popitem popleft remove reverse rotate setdefault sort",
        "subtract symmetric_difference_update update __init__",
    )
    for name in names.split()
)
"""The methods that change a container of one of the MUTABLE types."""

MUTATING_FUNCTIONS = frozenset(
    id(function)
    for function in (
        *(heapq.heapify, heapq.heappop, heapq.heappush, heapq.heappushpop, heapq.heapreplace),
        *(bisect.insort_left, bisect.insort_right),
        *(vars(kind)[name] for kind in MUTABLE for name in MUTATING_METHODS & vars(kind).keys()),
    )
)
"""The ids of the functions that change their first argument, such as `list.append`."""

KEYS = (type(None), float, gmpy2.mpfr, str, bytes, range, frozenset)
"""With the rationals, the types whose equal values are known to hash alike."""

HARMLESS_ERRORS = (
    *(ZeroDivisionError, LookupError, StopIteration, GeneratorExit),
    UnmetAssumptionError,
)
"""A symbol causes these only where the number that it stands for would."""

READABLE_MODULES = frozenset(
    {"builtins", "collections", "decimal", "fractions", "functools", "gmpy2", "itertools", "types"}
)
"""Modules whose classes have only safe public attributes, apart from those in _REVEALING."""

NAMED_TUPLE_PARTS = ("_asdict", "_fields", "_make", "_replace")
PLAIN_SPECIALS = ("__name__", "__getitem__", "__call__")
OWN_SPECIALS = (*PLAIN_SPECIALS, "__init__", "__post_init__")
ARRAY_PARTS = ("argsort", "item", "shape", "size", "tolist")
"""The attributes that may be read on the arrays from `Instance.to_numpy`."""

UNWATCHABLE_METHODS = ("__subclasshook__", "__del__")
"""Python shows the first the true class of a symbol, and calls the second whenever it likes."""

_BOUND_METHODS = (types.BuiltinMethodType, types.MethodType, types.MethodWrapperType)
_HASHED_BY_VALUE = (str, bytes, range, numbers.Number)
# The public attributes of allowed types that lead to classes, frames, raw keys or other attributes.
_REVEALING = re.compile(r"mro|register|mapping|format|format_map|(gi|cr|ag|tb|co)_.*")
_FIELD_WITH_PARTS = re.compile(r"\{[^{}:!]*[.\[]")


def is_plain_name(name: str) -> bool:
    """Whether this attribute is safe to read on any allowed value that is not a symbol."""
    public = not (name.startswith("_") or _REVEALING.fullmatch(name))
    return public or name in (*NAMED_TUPLE_PARTS, *PLAIN_SPECIALS, "_of")


def is_own_name(name: str) -> bool:
    """Whether this attribute is safe to read on the user's own classes, objects and modules."""
    special = name.startswith("_") and name.endswith("_")
    return name in OWN_SPECIALS or not special


def hashes_by_address(value: Any) -> bool:
    """Whether its hash may depend on where it, or a part of it, lies in memory."""
    kind = type(value)
    method: Any = kind.__hash__
    for holder in (tuple, frozenset):
        if method is holder.__hash__:
            return any(map(hashes_by_address, holder.__iter__(value)))
    if type(method) is not types.FunctionType:
        by_value = method is not object.__hash__ and issubclass(kind, _HASHED_BY_VALUE)
        return value is not None and (not by_value or value != value)  # A NaN goes by address.
    if is_dataclass_method(method.__code__):
        hashed = (name for name in kind.__dataclass_fields__ if name in method.__code__.co_names)
        return any(hashes_by_address(getattr(value, name)) for name in hashed)
    return False  # The user's own `__hash__` is guarded, so it cannot read an address.


def mutated_by(method: Any) -> object:
    """The container that a call of this bound method changes. For any other value, None."""
    if type(method) not in _BOUND_METHODS or not issubclass(type(method.__self__), MUTABLE):
        return None
    return method.__self__ if getattr(method, "__name__", None) in MUTATING_METHODS else None


def is_plain_template(owner: object, name: str) -> bool:
    """Whether this is `str.format`, on text that reads no attributes."""
    formats = name in ("format", "format_map") and type(owner) is str
    return formats and not _FIELD_WITH_PARTS.search(str(owner))
