"""Plain copies of a rule's values, taken without running any code of the user's.

A rule may change a value later, so it has to be copied at once. Only the methods of built-in types
and of the array libraries are called: never a `__repr__`, `__eq__`, `__iter__` or property.
"""

import inspect
from collections import deque
from collections.abc import Collection, Iterable
from decimal import Decimal
from enum import Enum, auto
from types import GetSetDescriptorType, SimpleNamespace
from typing import Any, NamedTuple

from gmpy2 import mpfr, mpz

from allocators import Q
from axioms.core.ownership import PACKAGES

LONGEST = 1_000
"""A longer container is not copied."""

_DEEPEST = 4
_PLAIN = (bool, int, float, Q, str, type(None))
_OPAQUE_PACKAGES = (*PACKAGES, "builtins", "numpy", "pandas", "polars", "random", "logging")


class Layout(Enum):
    LIST = auto()
    TUPLE = auto()
    SET = auto()
    DICT = auto()  # Also a series, and a frame as labels with their rows.
    OBJECT = auto()
    UNKNOWN = auto()


class Copy(NamedTuple):
    """A container. Its keys and values are plain numbers, text, None, or further copies."""

    layout: Layout
    keys: tuple[Any, ...] = ()
    values: tuple[Any, ...] = ()


UNKNOWN = Copy(Layout.UNKNOWN)


def is_number(value: object) -> bool:
    """Or a truth value, or None. A cause shows nothing else, so it never shows a cell's text."""
    return type(value) in _PLAIN and type(value) is not str


class Copier:
    def __init__(self) -> None:
        self.work = 0
        """The number of values copied."""

    def copy(self, value: Any, depth: int = _DEEPEST) -> Any:
        self.work += 1
        kind = type(value)
        if any(kind is plain for plain in _PLAIN):
            return value
        package = str(type.__getattribute__(kind, "__module__")).partition(".")[0]
        if kind is mpz:
            return int(value)
        if kind is mpfr or kind is Decimal:
            return float(value)
        if package == "fractions":
            return Q(int(value.numerator), int(value.denominator))
        if package == "numpy" and getattr(value, "shape", None) == () and value.dtype.kind != "V":
            return item if type(item := value.item()) in _PLAIN else UNKNOWN
        if not depth:
            return UNKNOWN
        if package in ("numpy", "pandas", "polars"):
            return self._array(value, package, depth - 1)
        return self._container(value, package, depth - 1)

    def _container(self, value: Any, package: str, depth: int) -> Copy:
        # `isinstance` would read `__class__`, and a subclass may override any method.
        kind = type(value)
        if issubclass(kind, dict):
            return self._filled(Layout.DICT, dict.keys(value), dict.values(value), depth)
        for base, layout in _COLLECTIONS:
            if issubclass(kind, base):
                if base.__len__(value) > LONGEST:
                    return UNKNOWN
                items = list(base.__iter__(value))
                fields = base is tuple and kind is not tuple and _static(kind, "_fields")
                if type(fields) is tuple and len(fields) == len(items):
                    return self._filled(Layout.OBJECT, fields, items, depth)
                return self._filled(layout, range(len(items)), items, depth)
        ordinary = type(_static(kind, "__dict__")) is GetSetDescriptorType
        if kind is SimpleNamespace or (ordinary and package not in _OPAQUE_PACKAGES):
            attributes = object.__getattribute__(value, "__dict__")
            return self._filled(
                Layout.OBJECT, dict.keys(attributes), dict.values(attributes), depth
            )
        return UNKNOWN

    def _array(self, value: Any, package: str, depth: int) -> Copy:
        name = type(value).__name__
        known = name in ("ndarray", "Series", "DataFrame") or name.endswith("Index")
        if not known or len(value) > LONGEST:
            return UNKNOWN
        labelled = package == "pandas" and not name.endswith("Index")
        keys = value.index.tolist() if labelled else range(len(value))
        layout = Layout.DICT if labelled else Layout.LIST
        if name != "DataFrame":
            items = value.to_list() if package == "polars" else value.tolist()
            return self._filled(layout, keys, items, depth)
        rows = value.to_numpy(dtype=object).tolist() if labelled else value.rows()
        titles = self._each(value.columns, depth)
        records = tuple(Copy(Layout.DICT, titles, self._each(row, 0)) for row in rows)
        return Copy(layout, self._each(keys, depth), records)

    def _filled(
        self, layout: Layout, keys: Collection[Any], values: Collection[Any], depth: int
    ) -> Copy:
        if len(values) > LONGEST:
            return UNKNOWN
        plain_keys = tuple(keys) if type(keys) is range else self._each(keys, depth)
        return Copy(layout, plain_keys, self._each(values, depth))

    def _each(self, values: Iterable[Any], depth: int) -> tuple[Any, ...]:
        return tuple([self.copy(value, depth) for value in values])


_COLLECTIONS: tuple[tuple[Any, Layout], ...] = (
    (list, Layout.LIST),
    (tuple, Layout.TUPLE),
    (deque, Layout.LIST),
    (set, Layout.SET),
    (frozenset, Layout.SET),
)


def _static(kind: type, name: str) -> object:
    """What the class holds under this name, even if that is a property."""
    return next((vars(base)[name] for base in inspect.getmro(kind) if name in vars(base)), None)
