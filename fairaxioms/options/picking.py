"""The flags for a rule that picks people.

Apart from `command`, `no_groups` and `no_score`, each is the keyword of `selects` with the same
name. The options of `selects` that a table has too are in `tables.py`.
"""

import re
from collections.abc import Sequence
from datetime import date
from typing import Annotated

from allocators import InputError
from fairaxioms.options import Flag
from fairaxioms.options.apportioning import ApportioningFlags

_WHOLE = r"[+-]?(?:0|[1-9]\d{0,99})"
_NUMBER = rf"(?:{_WHOLE}(?:\.\d+)?|[+-]?\.\d+)(?:e[+-]?\d{{1,2}})?"
_RANGE = re.compile(rf"\s*({_NUMBER})\s*(?:\.\.|:|-)\s*({_NUMBER})\s*", re.ASCII | re.IGNORECASE)
_DATE = r"\d{4}-\d\d-\d\d"
_DATE_RANGE = re.compile(rf"\s*({_DATE})\s*\.\.\s*({_DATE})\s*", re.ASCII)


def _column(text: str) -> tuple[str, Sequence[object]]:
    name, _, values = text.partition("=")
    if not values.strip():
        raise InputError(
            f"--column {text} needs its values, as in {name}=0..100 or {name}=north,south."
        )
    return name.strip(), read_values(values)


def read_values(text: str) -> Sequence[object]:
    """A range as a tuple, or a list. It holds numbers, dates or bools only if every item is one.
    The item None is a gap."""
    filled = [item for item in text.split(",") if item.strip() != "None"]
    if filled and len(filled) <= text.count(","):
        values = read_values(",".join(filled))
        return (*values, None) if isinstance(values, tuple) else [*values, None]
    if ends := _RANGE.fullmatch(text):
        return tuple(map(_number, ends.groups()))
    if ends := _DATE_RANGE.fullmatch(text):
        return tuple(map(_date, ends.groups()))
    if ".." in text:
        raise InputError(
            f"Write the range {text!r} with a number or a date at each end, as in 0..100 or "
            "2024-01-01..2024-12-31."
        )
    items = [item.strip() for item in text.split(",")]
    if all(re.fullmatch(_NUMBER, item, re.ASCII | re.IGNORECASE) for item in items):
        return list(map(_number, items))
    if all(re.fullmatch(_DATE, item, re.ASCII) for item in items):
        return list(map(_date, items))
    if all(item.lower() in ("true", "false") for item in items):
        return [item.lower() == "true" for item in items]
    return list(items)


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise InputError(f"{text} is not a date.") from None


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
    like: Annotated[
        str,
        Flag(
            "FILE",
            "The rule picks people from tables like this sample: a file, or file.py:name for a "
            "table or a function that loads one.",
        ),
    ]
    returns: Annotated[
        str,
        Flag(
            "FORM",
            "What the rule returns: winners, ids, positions, ranking, chances or column:NAME.  "
            "[default: winners]",
        ),
    ]
    eligible: Annotated[
        str, Flag("EXPR", 'Who may win, as in "people.gpa >= 2.5", or with bare column names.')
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
    no_score: Annotated[bool, Flag(None, "The rule's table has no score.")]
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
            "A column's values, as income=0..90000 or region=north,south; add ,None for gaps; "
            "repeatable.",
            names=("--column",),
            typed=list[str],
            read=lambda texts: dict(map(_column, texts)),
        ),
    ]
    privileges: Annotated[
        list[str],
        Flag(
            "COLUMN",
            "A yes-or-no column that is meant only to help; repeatable.",
            names=("--privilege",),
        ),
    ]
    rng: Annotated[str, Flag("KIND", "What a parameter named rng gets: random or numpy.")]
