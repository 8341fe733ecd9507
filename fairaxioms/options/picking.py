"""The flags for a rule that picks people.

Apart from `command` and `no_groups`, each is the keyword of `selects` with the same name, and
reaches it as it is. The options of `selects` that a table has too are in `tables.py`.
"""

import re
from collections.abc import Sequence
from typing import Annotated

from allocators import InputError
from fairaxioms.options import Flag
from fairaxioms.options.apportioning import ApportioningFlags

_WHOLE = r"[+-]?(?:0|[1-9]\d{0,99})"
_NUMBER = rf"(?:{_WHOLE}(?:\.\d+)?|[+-]?\.\d+)(?:e[+-]?\d{{1,2}})?"
_RANGE = re.compile(rf"\s*({_NUMBER})\s*(?:\.\.|:|-)\s*({_NUMBER})\s*", re.ASCII | re.IGNORECASE)


def _column(text: str) -> tuple[str, Sequence[object]]:
    name, _, values = text.partition("=")
    if not values.strip():
        raise InputError(
            f"--column {text} needs its values, as in {name}=0..100 or {name}=north,south."
        )
    return name.strip(), read_values(values)


def read_values(text: str) -> Sequence[object]:
    """A range as a tuple, or a list. It holds numbers or bools only if every item is one."""
    if ends := _RANGE.fullmatch(text):
        return tuple(map(_number, ends.groups()))
    if ".." in text:
        raise InputError(f"Write the range {text!r} with a number at each end, as in 0..100.")
    items = [item.strip() for item in text.split(",")]
    if all(re.fullmatch(_NUMBER, item, re.ASCII | re.IGNORECASE) for item in items):
        return list(map(_number, items))
    if all(item.lower() in ("true", "false") for item in items):
        return [item.lower() == "true" for item in items]
    return list(items)


def _number(text: str) -> int | float:
    return int(text) if re.fullmatch(_WHOLE, text) else float(text)


class CallingFlags(ApportioningFlags, total=False):
    """How the rule is called, which is all that a replay needs to be told."""

    frame: Annotated[
        str,
        Flag(
            "FRAME",
            "The rule picks people from a table, which it gets as records, pandas or polars.",
            names=("--selects",),
        ),
    ]
    command: Annotated[
        str,
        Flag(
            "'PROGRAM ...'",
            "In place of RULE: a program that answers each line of JSON with ids, or seats.",
        ),
    ]


class PickingFlags(CallingFlags, total=False):
    no_groups: Annotated[
        bool,
        Flag(
            None, "The rule's table has no column of groups.", names=("--no-groups", "--no-group")
        ),
    ]
    scores: Annotated[
        Sequence[object],
        Flag(
            "VALUES",
            "The rule's scores: a range 0..100, or a list 1,2,3.  [default: probabilities]",
            typed=str,
            read=read_values,
        ),
    ]
    columns: Annotated[
        dict[str, Sequence[object]],
        Flag(
            "NAME=VALUES",
            "A further column, as income=0..90000 or region=north,south; repeatable.",
            names=("--column",),
            typed=list[str],
            read=lambda texts: dict(map(_column, texts)),
        ),
    ]
    privileges: Annotated[
        list[str],
        Flag(
            "COLUMN",
            "A true-or-false column that is meant only to help; repeatable.",
            names=("--privilege",),
        ),
    ]
    rng: Annotated[str, Flag("KIND", "What a parameter named rng gets: random or numpy.")]
