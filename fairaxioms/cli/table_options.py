"""The options that say what a table's columns mean.

Each is a keyword of `fairaxioms.tables.load_population`, under the name and default shown:

    group: GroupOption = None, score: ScoreOption = "score", count: CountOption = None,
    outcome: OutcomeOption = None, history: HistoryOption = None,
    positive: PositiveOption = None, lower_is_better: LowerIsBetterOption = False
"""

from pathlib import Path
from typing import Annotated

import typer

TableArgument = Annotated[
    Path, typer.Argument(metavar="FILE", help="A CSV, TSV, xlsx or Parquet table of people.")
]
GroupOption = Annotated[
    list[str] | None,
    typer.Option(
        "--group",
        metavar="COLUMN",
        help="The column of groups; repeat it to combine several.  [default: group]",
    ),
]
ScoreOption = Annotated[
    str,
    typer.Option(
        "--score", metavar="COLUMN", help="The column of scores: probabilities, unless calibrated."
    ),
]
CountOption = Annotated[
    str | None,
    typer.Option(
        "--count",
        metavar="COLUMN",
        help="The column of people per row.  [default: count if there is one, else one each]",
    ),
]
OutcomeOption = Annotated[
    str | None,
    typer.Option(
        "--outcome",
        metavar="COLUMN",
        help="Calibrate the scores on this column of outcomes, in the table or in --history.",
    ),
]
HistoryOption = Annotated[
    Path | None,
    typer.Option(
        "--history",
        metavar="FILE",
        help="Calibrate the scores on this table of past groups, scores and outcomes.",
    ),
]
PositiveOption = Annotated[
    str | None,
    typer.Option(
        "--positive",
        metavar="VALUE",
        help="The outcome that a place is meant for.  [default: 1, yes or true]",
    ),
]
LowerIsBetterOption = Annotated[
    bool, typer.Option("--lower-is-better", help="A lower score means a likelier positive.")
]

# The rest are for the commands that decide.
BandsOption = Annotated[
    int | None,
    typer.Option(
        "--bands",
        metavar="N",
        help="Pool each group's scores into at most N bands. Equalized odds stays exact.",
    ),
]
RuleOption = Annotated[
    str | None,
    typer.Option(
        "--rule",
        metavar="RULE",
        help="A built-in name, file.py:name or module:name.  [default: eo_ranked]",
    ),
]
TableOutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        help="Write the table to this .csv, .tsv, .xlsx or .parquet file, not to standard output.",
    ),
]
SeedOption = Annotated[
    int | None,
    typer.Option(
        "--seed", metavar="N", help="A whole number that nobody could choose to suit themselves."
    ),
]
RecordOption = Annotated[
    Path | None,
    typer.Option("--record", help="Write a JSON record here, with which anyone can verify."),
]
VerifyOption = Annotated[
    Path | None,
    typer.Option(
        "--verify", metavar="RECORD", help="Repeat what this record describes, and compare."
    ),
]
