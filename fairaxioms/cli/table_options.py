"""The options of the commands that read a table."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from fairaxioms.cli.options import Format, ReportOption
from fairaxioms.cli.output import wants_json
from fairaxioms.options.tables import TableOptions

if TYPE_CHECKING:
    from fairaxioms.population.loading import TablePopulation

TableArgument = Annotated[
    Path, typer.Argument(metavar="FILE", help="A CSV, TSV, xlsx or Parquet table of people.")
]


def history_file(options: TableOptions) -> Path | None:
    """On the command line, the history is always a file."""
    return cast(Path | None, options.get("history"))


def load_table(file: Path, options: TableOptions) -> "TablePopulation":
    from fairaxioms.population.loading import load_population

    return load_population(file, **options)


RuleOption = Annotated[
    str | None,
    typer.Option(
        "--rule",
        metavar="RULE",
        help="A built-in name, file.py:name or module:name.  [default: eo_ranked]",
    ),
]


@dataclass(frozen=True)
class GuaranteeOptions:
    """Asking less than exact equalized odds for every group."""

    gap: Annotated[
        str | None,
        typer.Option(
            "--gap",
            metavar="G",
            help="Let the groups' true-positive rates differ by G, such as 0.05, and likewise "
            "their false-positive rates. It has no waiting list.",
        ),
    ] = None
    min_group: Annotated[
        int | None,
        typer.Option(
            "--min-group",
            metavar="N",
            help="Leave groups of fewer than N people out of the guarantee, and give them places "
            "in proportion to their size.",
        ),
    ] = None

    def spec(self, rule: str | None, tiers: str | None = None) -> str:
        """The rule that is meant by --rule, --gap and --tiers together."""
        from fairaxioms.decisions.guarantee import default_rule

        default = default_rule(rule, self.gap, tiers)
        return default if rule is None else rule


TimeoutOption = Annotated[
    float | None,
    typer.Option(
        "--timeout", metavar="SECONDS", help="For one call of your own rule.  [default: no limit]"
    ),
]


@dataclass(frozen=True)
class Destination:
    """Where the resulting table goes, and in what form."""

    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="Write the table to this .csv, .tsv, .xlsx, .parquet or .json file.",
        ),
    ] = None
    style: Annotated[
        Format,
        typer.Option(
            "--format", case_sensitive=False, help="A table, or JSON with the summary and the rows."
        ),
    ] = Format.TEXT

    def kind(self) -> str:
        from fairaxioms.tables.writing import output_kind

        return "json" if wants_json(self.style, self.output) else output_kind(self.output)


@dataclass(frozen=True)
class LotteryOptions:
    """The options of both draw and waitlist."""

    seed: Annotated[
        str | None,
        typer.Option(
            "--seed",
            metavar="TEXT",
            help="A number or any text that nobody could choose to suit themselves.",
        ),
    ] = None
    tiers: Annotated[
        str | None,
        typer.Option(
            "--tiers",
            metavar="COLUMN",
            help="Serve the lowest tier first, by lot inside each. For a plain lottery, give "
            "--rule uniform. Neither needs groups or scores.",
        ),
    ] = None
    record: Annotated[
        Path | None,
        typer.Option("--record", help="Write a JSON record here, with which anyone can verify."),
    ] = None
    verify: Annotated[
        Path | None,
        typer.Option(
            "--verify", metavar="RECORD", help="Repeat what this record describes, and compare."
        ),
    ] = None
    published: Annotated[
        list[Path] | None,
        typer.Option(
            "--published",
            metavar="FILE",
            help="With --verify: is this table the recorded result? Repeatable.",
        ),
    ] = None
    page: ReportOption = None
