"""Reading one field of a problem, with errors that name it."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral
from typing import TypeGuard

from allocators.errors import InputError, unknown_name
from allocators.numbers import Q, exact, is_whole, readable

MAX_DIGITS = 100
_TOO_LONG = 10**MAX_DIGITS


def number(value: object, field: str) -> Q:
    if value is None:
        raise InputError(f"{field} is missing.")
    if isinstance(value, bool):
        raise InputError(f"{field}: {value} is not a number.")
    try:
        result = exact(value)
    except InputError as error:
        raise InputError(f"{field}: {error}") from None
    if abs(result.numerator) >= _TOO_LONG or result.denominator >= _TOO_LONG:
        raise InputError(f"{field} has more than {MAX_DIGITS} digits when written as a fraction.")
    return result


def non_negative(value: object, field: str) -> Q:
    result = number(value, field)
    if result < 0:
        raise InputError(f"{field} is {value}, but cannot be negative.")
    return result


def positive(value: object, field: str) -> Q:
    result = number(value, field)
    if result <= 0:
        raise InputError(f"{field} is {value}, but must be above 0.")
    return result


def count(value: object, field: str) -> int:
    result = non_negative(value, field)
    if not is_whole(result):
        raise InputError(f"{field} is {value}, but must be a whole number.")
    return int(result)


def chance(value: object, field: str) -> Q:
    result = number(value, field)
    if not 0 <= result <= 1:
        raise InputError(f"{field} is {value}, outside 0 to 1.")
    return result


def level(value: object) -> Q:
    """A confidence level."""
    result = number(value, "confidence")
    if not 0 < result < 1:
        raise InputError(f"confidence is {value}, but must lie strictly between 0 and 1, as 0.95.")
    return result


def label(value: object, field: str) -> str:
    if value is None or (isinstance(value, str) and not value.strip()):
        raise InputError(f"{field} is missing.")
    if isinstance(value, bool) or not isinstance(value, str | Integral):
        raise InputError(f"{field} must be text, not {reprlib.repr(value)}.")
    return str(value)


def is_list(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set)


def listed(value: object, field: str, of: str) -> list[object]:
    if value is None:
        raise InputError(f"{field} is missing.")
    if not is_list(value):
        raise InputError(f"{field} must be a list of {of}, not {reprlib.repr(value)}.")
    return list(value)


def record(value: object, place: str, known: Sequence[str]) -> dict[str, object]:
    """An entry of a list that has named fields, all of them among `known`."""
    if not isinstance(value, Mapping):
        names = ", ".join(known)
        raise InputError(f"{place} must have the fields {names}, but is {reprlib.repr(value)}.")
    for key in value:
        if key not in known:
            raise InputError(f"{place}: {unknown_name('field', key, known)}")
    return dict(value)


def require_total_one(parts: Iterable[Q], field: str) -> None:
    total = sum(parts, Q(0))
    if total != 1:
        raise InputError(
            f"{field} must add up to 1, not {readable(total)}. Fractions such as 1/3 are exact."
        )
