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
import types
import typing
from collections.abc import Iterator

import gmpy2

from allocators import Instance

_NAMED = {
    builtins: "abs all any bool callable dict divmod enumerate filter float format frozenset int "
    "isinstance iter len list map max min next object pow print range repr reversed round set "
    "slice sorted str sum super tuple zip",
    abc: "ABC",
    bisect: "bisect_left bisect_right insort_left insort_right",
    collections: "Counter OrderedDict defaultdict deque",
    decimal: "Decimal",
    enum: "Enum IntEnum StrEnum",
    functools: "cmp_to_key partial reduce",
    gmpy2: "mpq mpz",
    heapq: "heapify heappop heappush heappushpop heapreplace merge nlargest nsmallest",
    numbers: "Integral Number Rational Real",
    operator: "abs add attrgetter contains eq ge getitem gt itemgetter le lt mul ne neg not_ pos "
    "pow sub truediv truth",
    types: "MappingProxyType SimpleNamespace",
    typing: "Any Generic cast",
}


def _allowed() -> Iterator[object]:
    for module, names in _NAMED.items():
        yield from (getattr(module, name) for name in names.split())
    for module in (collections.abc, itertools, math):
        yield from (value for name, value in vars(module).items() if not name.startswith("_"))
    for value in vars(builtins).values():
        if isinstance(value, type) and issubclass(value, BaseException):
            yield value


ALLOWED = {id(value): value for value in _allowed()}

CONSTANTS = frozenset(
    {
        *(type(None), type(...), type(NotImplemented), bool, int, float, complex, bytes, range),
        *(object, gmpy2.mpq, gmpy2.mpz, gmpy2.mpfr, decimal.Decimal, types.CodeType),
        *(types.GetSetDescriptorType, types.MemberDescriptorType, types.UnionType),
        type(collections.namedtuple("Pair", "first").first),  # type: ignore[attr-defined]
    }
)
"""Types whose values never change and lead nowhere."""

HOLDERS = (
    *(tuple, list, dict, set, frozenset, slice, collections.deque, functools.partial),
    *(operator.attrgetter, operator.itemgetter, types.CellType, types.GenericAlias),
    *(types.MappingProxyType, types.MethodType, types.SimpleNamespace),
    type(functools.cmp_to_key(operator.sub)),
)
"""Types that do no more than hold other values."""

HARMLESS_ERRORS = (ZeroDivisionError, LookupError, StopIteration, GeneratorExit)
"""A symbol causes these only where the number that it stands for would."""

_FRAME_PREFIXES = ("gi_", "cr_", "ag_", "tb_")
_PLAIN_DUNDERS = ("__init__", "__name__", "__getitem__", "__call__", "__post_init__")
_INSTANCE_INSIDES = ("_spans", "_totals", Instance._fill.__name__)


def is_introspective(name: str) -> bool:
    """Whether an attribute of this name can show what an object is made of."""
    if name.startswith("__") and name.endswith("__"):
        return name not in _PLAIN_DUNDERS
    frame = name.startswith(_FRAME_PREFIXES) and name.endswith(("_frame", "_code"))
    return frame or name in _INSTANCE_INSIDES
