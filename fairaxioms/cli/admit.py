"""`fairaxioms admit`: priority admissions under uncertain scores."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fairaxioms.cli.options import Format, FormatOption, OutputOption, PlotOption
from fairaxioms.cli.output import emit, progress_bar, protect, tell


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

    An option replaces the file's field of the same name.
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
        "confidence": confidence,
    }
    source = ProblemFile.read(file, changes)
    protect(source.inputs, [output, plot])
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
    for note in notes:
        tell(f"Warning: {note}")
    emit(assessment.to_dict() if style is Format.JSON else str(assessment), output)
