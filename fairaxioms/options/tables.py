"""The options that say what the columns of a table mean."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, TypedDict

from allocators import InputError, Instance, Q
from allocators.allocation import budget
from fairaxioms.options import Flag
from fairaxioms.options.apportioning import SizeOptions


class SheetOptions(TypedDict, total=False):
    """Where in a workbook the tables are."""

    sheet: Annotated[
        str | int | None, Flag("SHEET", "A workbook's sheet, by name or number from 1.", typed=str)
    ]
    history_sheet: Annotated[str | int | None, Flag("SHEET", "The same for --history.", typed=str)]


class ColumnOptions(TypedDict, total=False):
    """Those that also describe the tables that are made up for a rule."""

    group: Annotated[
        str | Sequence[str] | None,
        Flag(
            "COLUMN",
            "The column of groups; repeat it to combine several.  [default: group]",
            typed=list[str],
        ),
    ]

    score: Annotated[
        str,
        Flag(
            "COLUMN",
            "The column of scores; for shares, probabilities unless calibrated.  [default: score]",
        ),
    ]

    lower_is_better: Annotated[bool, Flag(None, "A lower score is better, as a rank or a risk is.")]


class TableOptions(ColumnOptions, SheetOptions, total=False):
    """What the columns mean; see docs/tables.md."""

    count: Annotated[
        str | None,
        Flag(
            "COLUMN",
            "The column of people per row.  [default: count if there is one, else one each]",
        ),
    ]
    outcome: Annotated[
        str | None,
        Flag(
            "COLUMN",
            "Calibrate the scores on this column of outcomes, in the table or in --history.",
        ),
    ]
    history: Annotated[
        object,
        Flag(
            "FILE",
            "Calibrate the scores on this table of past groups, scores and outcomes.",
            typed=Path,
        ),
    ]
    positive: Annotated[
        object,
        Flag(
            "VALUE", "The outcome that a place is meant for.  [default: 1, yes or true]", typed=str
        ),
    ]
    bands: Annotated[
        int | None,
        Flag("N", "Pool each group's scores into at most N bands. Equalized odds stays exact."),
    ]
    id: Annotated[str | None, Flag("COLUMN", "The column of ids, in which a repeat is an error.")]
    exact_labels: Annotated[
        bool, Flag(None, "Keep labels apart that differ only in case, width or unseen characters.")
    ]


class AuditOptions(TableOptions, SizeOptions, total=False):
    """For a table of people, or of parties."""


def read_budget(instance: Instance, k: object) -> Q:
    if isinstance(k, str) and "%" in k:
        raise InputError(f"k is a number of places from 0 to {instance.size}, not a percentage.")
    if isinstance(k, str) and re.fullmatch(r"[1-9]\d{0,2}([., ]\d{3})+", k):
        whole = re.sub(r"\D", "", k)
        raise InputError(
            f"Write k without a thousands separator: {whole}, if that is meant by {k}."
        )
    return budget(instance, k)
