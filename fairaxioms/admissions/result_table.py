"""The result for each type as a row of a table."""

import polars as pl

from allocators import Q
from fairaxioms.admissions.assessment import Assessment


def result_columns(assessment: Assessment) -> dict[str, pl.Series]:
    """The fields of `types` in the JSON, with numbers as floats and one column for each of them."""
    rows = []
    for position in range(len(assessment.solution.problem.types)):
        row: dict[str, object] = {}
        for name, value in assessment.of_type(position).items():
            if name in ("share_interval", "score_interval"):
                ends = (name.replace("interval", end) for end in ("low", "high"))
                row |= zip(ends, value if isinstance(value, tuple) else (None, None), strict=True)
            elif isinstance(value, tuple):
                row |= {f"{name}_{number}": part for number, part in enumerate(value, 1)}
            else:
                row[name] = value
            if name == "share":
                row["share_exact"] = str(value)
        rows.append(row)
    return {name: pl.Series([_cell(row[name]) for row in rows]) for name in rows[0]}


def _cell(value: object) -> float | str | None:
    if isinstance(value, Q):
        return int(value.numerator) / int(value.denominator)
    return None if value is None else str(value)
