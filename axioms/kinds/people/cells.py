"""One cell of a table, as a plain value that can be hashed, compared and stored."""

import math
import numbers
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from typing import Any, TypeAlias

from allocators import InputError, Q, exact

Cell: TypeAlias = Any
"""None is a gap."""
Record: TypeAlias = dict[str, Cell]

_MICROSECOND = timedelta(microseconds=1)
_EPOCH = datetime(2000, 1, 1)
_AS_THEY_ARE = (str, int, bool, type(None), date, datetime)

STORED_AS_TEXT: Mapping[str, Callable[[str], Cell]] = {
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "time": time.fromisoformat,
    "timedelta": lambda text: int(text) * _MICROSECOND,
    "Decimal": Decimal,
}
"""By the name of its type, how to read a cell that JSON cannot hold."""


class Nested:
    """A list or a dict in a cell."""

    def __init__(self, value: object) -> None:
        self.value, self._text = value, repr(value)

    def __repr__(self) -> str:
        return self._text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Nested) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)


def cell(value: Any) -> Cell:
    """The cell for a value of Python, NumPy, pandas or polars."""
    kind = type(value)
    if kind in _AS_THEY_ARE or isinstance(value, Enum | Nested):
        return value
    if kind is float and math.isfinite(value):
        return value
    if kind.__name__ in ("NAType", "NaTType"):
        return None
    if kind.__module__ == "numpy":
        return cell(_from_numpy(value))
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        if math.isinf(value):
            raise InputError(f"{value!r} is not a finite number.")
        return None if math.isnan(value) else value if kind is Decimal else float(value)
    if hasattr(value, "to_pydatetime"):
        return value.to_pydatetime(warn=False)
    if hasattr(value, "to_pytimedelta"):
        return value.to_pytimedelta()
    return value if isinstance(value, Hashable) else Nested(value)


def _from_numpy(value: Any) -> object:
    if value.ndim == 0 and value.dtype.kind == "f":
        return float(str(value))  # A float32 of 0.1 is 0.1, and not 0.10000000149.
    if value.dtype.kind in "mM":
        return value.astype(f"{value.dtype.char}8[us]").tolist()
    return value.tolist()


def is_number(value: Cell) -> bool:
    return type(value) in (int, float, Decimal)


def has_magnitude(value: Cell) -> bool:
    """Whether it is a number, a date or a duration."""
    return is_number(value) or isinstance(value, date | timedelta)


@lru_cache(maxsize=1 << 16, typed=True)
def magnitude(value: Cell) -> Q:
    """A number as it is, and a date or a duration in days."""
    if isinstance(value, datetime):
        value = value.replace(tzinfo=None) - (value.utcoffset() or timedelta()) - _EPOCH
    elif isinstance(value, date):
        value -= _EPOCH.date()
    if isinstance(value, timedelta):
        return Q(value // _MICROSECOND, timedelta(days=1) // _MICROSECOND)
    return exact(value)


def with_magnitude(number: Q, model: Cell) -> Cell:
    """The value of the model's type that has this magnitude, or is next to it."""
    if isinstance(model, date | timedelta):
        days = number - magnitude(model)
        return model + int(days * (timedelta(days=1) // _MICROSECOND)) * _MICROSECOND
    if isinstance(model, Decimal):
        return Decimal(int(number.numerator)) / int(number.denominator)
    return type(model)(number)


def can_be_stored(value: Cell) -> bool:
    plain = isinstance(value, str | int | float | Nested | None)
    return plain or type(value).__name__ in STORED_AS_TEXT


def stored(value: Cell) -> Any:
    """As JSON. An object of the user's own class becomes its text."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, Enum) and isinstance(value, str | int):
        return value.value
    if isinstance(value, Nested):
        return _stored_parts(value.value)
    return str(value // _MICROSECOND) if isinstance(value, timedelta) else str(value)


def _stored_parts(value: object) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _stored_parts(part) for key, part in value.items()}
    return list(map(_stored_parts, value)) if isinstance(value, list) else stored(cell(value))


def shown(value: Cell) -> str:
    """For a report."""
    if value is None:
        return "(blank)"
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


def is_named(value: Cell, text: str) -> bool:
    """Whether a user who types this text means this cell."""
    if type(value) is bool:
        return text.lower() in (("true", "yes", "1") if value else ("false", "no", "0"))
    if is_number(value):
        with suppress(InputError):
            return bool(exact(text) == magnitude(value))
    return value is not None and shown(value) == text
