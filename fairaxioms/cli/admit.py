"""`fairaxioms admit`: priority admissions under uncertain scores."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fairaxioms.cli.options import (
    Format,
    FormatOption,
    OutputOption,
    PlotOption,
)
from fairaxioms.cli.output import (
    emit,
    names_a_table,
    progress_bar,
    protect,
    tell,
    wants_json,
    write_out,
)
from fairaxioms.options.tables import SheetOptions

if TYPE_CHECKING:
    from fairaxioms.admissions.assessment import Assessment


class SafetyTest(StrEnum):
    SOUND = "sound"
    PAPER = "paper"


def admit(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A problem, as JSON or TOML.")],
    eta: Annotated[
        str | None, typer.Option("--eta", metavar="NUMBER", help="The weight on unfairness.")
    ] = None,
    capacity: Annotated[
        str | None, typer.Option("--capacity", metavar="NUMBER", help="The number of slots.")
    ] = None,
    criterion: Annotated[
        str | None,
        typer.Option(
            "--criterion",
            metavar="NAME",
            help="none, statistical, fpr, tpr, resource or error_rate_balance.",
        ),
    ] = None,
    types: Annotated[
        Path | None, typer.Option("--types", metavar="FILE", help="A table of the types.")
    ] = None,
    history: Annotated[
        Path | None,
        typer.Option("--history", metavar="FILE", help="A table of past admissions and failures."),
    ] = None,
    *,
    sheets: SheetOptions,
    type_columns: Annotated[
        list[str] | None,
        typer.Option(
            "--type",
            metavar="COLUMN",
            help='The history\'s column of types; several are joined by " / ".  [default: type]',
        ),
    ] = None,
    failed: Annotated[
        str, typer.Option("--failed", metavar="COLUMN", help="The history's column of failures.")
    ] = "failed",
    confidence: Annotated[
        str | None,
        typer.Option(
            "--confidence",
            metavar="LEVEL",
            help="The chance that all the intervals from history hold at once.  [default: 0.95]",
        ),
    ] = None,
    test: Annotated[
        SafetyTest,
        typer.Option("--test", case_sensitive=False, help="How to tell which decisions are safe."),
    ] = SafetyTest.SOUND,
    plot: PlotOption = None,
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Solve an admissions problem, and say which decisions are safe under uncertain scores.

    An option replaces the file's field of the same name. An --output that ends in .csv, .tsv,
    .xlsx or .parquet gets a table, with a row for each type.
    """
    from allocators.errors import require
    from fairaxioms.admissions import assess
    from fairaxioms.admissions.files import ProblemFile
    from fairaxioms.plots import plot_format, save_figure

    changes = {
        "eta": eta,
        "capacity": capacity,
        "criterion": criterion,
        "types": types,
        "history": history,
        "sheet": sheets.get("sheet"),
        "history_sheet": sheets.get("history_sheet"),
        "confidence": confidence,
    }
    source = ProblemFile.read(file, changes)
    protect(source.inputs, [output, plot])
    as_json = wants_json(style, output)
    if names_a_table(output):
        require("polars", "tables")
    if plot:
        plot_format(plot)
        require("matplotlib", "plots")
    notes: list[str] = []
    with progress_bar() as progress:
        progress("reading", 0, 3)
        problem = source.build(type_columns or ["type"], failed, notes)
        progress("solving and certifying", 1, 3)
        assessment = assess(problem, test.value)
        if plot:
            from fairaxioms.plots.admissions import admissions_figure

            progress("drawing", 2, 3)
            save_figure(admissions_figure(assessment.solution, assessment.certificate), plot)
    if names_a_table(output):
        notes += _write_table(assessment, output)
        tell(str(assessment))
    else:
        emit(assessment.to_dict() if as_json else str(assessment), output)
    for note in notes:
        tell(f"Warning: {note}")


def _write_table(assessment: "Assessment", output: Path | None) -> list[str]:
    from fairaxioms.admissions.result_table import result_columns
    from fairaxioms.tables.writing import output_kind, write_table

    columns = result_columns(assessment)
    content, notes = write_table(list(columns), list(columns.values()), output_kind(output))
    write_out(content, output)
    return notes
