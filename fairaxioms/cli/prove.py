"""fairaxioms prove"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from allocators import InputError
from fairaxioms.cli import check_run, checking
from fairaxioms.cli.options import Format, FormatOption, OutputOption
from fairaxioms.cli.output import emit, progress_bar, protect
from fairaxioms.cli.picking import Picking

if TYPE_CHECKING:
    from axioms import Report

_SHAPE = re.compile(r"\s*(\d{1,6})\s*[x\N{MULTIPLICATION SIGN}*,]\s*(\d{1,6})\s*", re.I | re.ASCII)


def prove(
    rule: Annotated[str, typer.Argument(metavar="RULE", help=checking.RULE_HELP)],
    options: checking.Request,
    shape: Annotated[
        str, typer.Option(metavar="GxB", help="The most groups, and the most buckets in each.")
    ] = "2x2",
    effort: Annotated[
        checking.EffortName,
        typer.Option(case_sensitive=False, help="10, 60 or 600 seconds for each axiom."),
    ] = checking.EffortName.NORMAL,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="For each axiom, in place of --effort.")
    ] = None,
    frame: Annotated[str | None, typer.Option("--selects", hidden=True)] = None,
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Decide axioms for every instance up to a shape."""
    from fairaxioms.user_code.supervisor import Supervisor

    sides = _read_shape(shape)
    request = replace(options, rule=rule, picking=Picking(frame))  # Only to be told to use check.
    protect(request.code_files(), [output, request.saved])
    with progress_bar() as update, Supervisor() as supervisor:
        report = check_run.run(
            supervisor,
            _task,
            request,
            sides,
            effort.value,
            time_limit,
            update=partial(update, rule),
        )
    report = check_run.with_claims(report, request.rule, required=False)
    emit(report.to_dict() if style is Format.JSON else str(report), output)
    raise typer.Exit(check_run.exit_status([report]))


def _read_shape(text: str) -> tuple[int, int]:
    if not (match := _SHAPE.fullmatch(text)) or not (int(match[1]) and int(match[2])):
        raise InputError(f"--shape is groups x buckets, such as 2x3, not {text!r}.")
    return int(match[1]), int(match[2])


def _task(
    observer: Any,
    progress: Callable[..., None],
    request: checking.Request,
    shape: tuple[int, int],
    effort: str,
    time_limit: float | None,
) -> "Report":
    from axioms.proving import SearchingProver

    options = request.options(effort=effort, time_limit=time_limit)
    proof = SearchingProver(options, shape, observer)

    def update(done: int, total: int) -> None:
        progress(done, total, proof.report(interrupted=True))

    update(0, len(options.axioms))
    return proof.run(update)
