"""fairaxioms exists"""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import typer

from fairaxioms.cli.options import DocumentFormat, DocumentFormatOption, OutputOption
from fairaxioms.cli.output import UNDECIDED, emit, progress_bar, protect, rendered


class _Reply(NamedTuple):
    """An answer as it is printed, which needs none of the user's code."""

    shown: str | dict[str, Any]
    decided: bool
    interrupted: bool


def exists(
    axiom: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AXIOM",
            help="A built-in name, or file.py:name for your own; repeatable. "
            "With none, map the built-in ones.",
        ),
    ] = None,
    people: Annotated[int, typer.Option(metavar="N", help="The most people in a run.")] = 6,
    probability: Annotated[
        list[str] | None,
        typer.Option(metavar="P", help="The grid; repeatable.  [default: 0, 1/2, 1]"),
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="GROUP", help="The groups; repeatable.  [default: A, B]"),
    ] = None,
    ratio: Annotated[
        bool, typer.Option("--ratio", help="Find the best worst-case ratio to the fair optimum.")
    ] = False,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="For your axiom on one population.  [default: 30]"),
    ] = None,
    style: DocumentFormatOption = DocumentFormat.TEXT,
    output: OutputOption = None,
) -> None:
    """Prove that no rule keeps some axioms, or find the best that any rule can do."""
    from fairaxioms.jobs.loading import source_file
    from fairaxioms.jobs.supervisor import Supervisor
    from fairaxioms.jobs.watch import Timeouts

    specs = axiom or []
    protect(map(source_file, specs), [output])
    given = {"people": people, "probabilities": probability, "labels": label, "ratio": ratio}
    options = {name: value for name, value in given.items() if value is not None}
    with Supervisor() as supervisor, progress_bar() as update:
        reply = supervisor.run(
            _task,
            specs,
            options,
            style,
            code=specs,
            limits=Timeouts.of(timeout),
            on_progress=update,
        )
    emit(reply.shown, output)
    raise typer.Exit(0 if reply.decided else UNDECIDED)


def _task(
    observer: object,
    progress: Callable[[str, int, int], None],
    specs: list[str],
    options: dict[str, Any],
    style: DocumentFormat,
) -> _Reply:
    import axioms
    from fairaxioms.jobs.loading import load_axiom

    answer = axioms.exists(list(map(load_axiom, specs)) or None, progress=progress, **options)
    shown = answer.to_dict() if style is DocumentFormat.JSON else rendered(answer.document(), style)
    return _Reply(shown, answer.decided, answer.interrupted)
