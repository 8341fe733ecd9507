"""The field's words for numbers, people and populations."""

import math
from collections.abc import Sequence
from typing import Any

from allocators import Bucket, Q
from allocators.labels import group_name, printable
from allocators.numbers import readable
from axioms.core.estimates import Estimate, rate_of
from axioms.core.intervals import Interval, bounds
from axioms.core.populations import Individual


def number(value: Any) -> str:
    if isinstance(value, Estimate):
        return f"about {float(value.rate):.3g}"
    if isinstance(value, Interval) and value.high - value.low >= Q(1, 10**4):
        low, high = math.floor(value.low * 10**4), math.ceil(value.high * 10**4)
        return f"[{int(low) / 10**4:.12g}, {int(high) / 10**4:.12g}]"
    if isinstance(value, Interval):
        middle = (value.low + value.high) / 2
        return readable(middle, 24 if value.low == value.high else 0)
    if len(text := str(value)) > 24 and 10**30 % value.denominator == 0:
        whole, part = divmod(abs(value) * 10**30, 10**30)
        decimal = f"{'-' * (value < 0)}{whole}.{int(part):030}".rstrip("0").rstrip(".")
        return min(text, decimal, key=len)
    return readable(Q(value))


def probability(p: Q) -> str:
    """As people type it: 3/4 and 1/3, but 0.74 and not 37/50."""
    typed = p.denominator > 5 and 10**15 % p.denominator == 0
    return f"0.{int(p * 10**15):015}".rstrip("0") if typed else number(p)


def count(amount: Any, one: str, many: str = "") -> str:
    """'1 case', '1,200 cases'."""
    shown = f"{int(amount):,}" if amount == int(amount) else number(amount)
    return f"{shown} {one if amount == 1 else many or one + 's'}"


def people(amount: Any) -> str:
    return count(amount, "person", "people")


def subject(who: Any) -> str:
    """A member or a group, as part of a sentence."""
    if isinstance(who, Individual):
        return f"{who.noun} {printable(str(who.name))}"
    if isinstance(who, Bucket):
        persons = "the person" if who.size == 1 else f"each of the {people(who.size)}"
        return (
            f"{persons} in {group_name(who.group)} with probability {probability(who.probability)}"
        )
    return "someone" if who is None else f"group {group_name(who)}"


def listing(items: Sequence[str], most: int = 6) -> str:
    """'a, b and c', cut short after `most` items."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def distinguished(first: Any, second: Any) -> tuple[str, str]:
    """Two different numbers: in full where their short forms would look alike, and with decimals
    where fractions are too long to compare by eye."""
    if number(first) == number(second) or float(rate_of(first)) == float(rate_of(second)):
        return str(first), str(second)
    return _with_decimal(first), _with_decimal(second)


def _with_decimal(value: Any) -> str:
    text = number(value)
    return f"{text} ({readable(bounds(value)[0], 0)})" if len(text.partition("/")[2]) > 3 else text
