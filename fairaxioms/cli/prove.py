"""fairaxioms prove"""

import re
from typing import Annotated

import typer

from allocators import InputError
from fairaxioms.cli.options import RULE_HELP, Format, FormatOption, OutputOption
from fairaxioms.cli.output import emit, progress_bar, protect
from fairaxioms.options.rules import ProveFlags

_SHAPE = re.compile(r"\s*(\d{1,6})\s*[x\N{MULTIPLICATION SIGN}*,]\s*(\d{1,6})\s*", re.I | re.ASCII)


def prove(
    rule: Annotated[str, typer.Argument(metavar="RULE", help=RULE_HELP)],
    options: ProveFlags,
    shape: Annotated[
        str, typer.Option(metavar="GxB", help="The most groups, and the most buckets in each.")
    ] = "2x2",
    frame: Annotated[str | None, typer.Option("--selects", hidden=True)] = None,
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Decide axioms for every instance up to a shape."""
    from fairaxioms.cli.check_text import exit_status, tell_violations
    from fairaxioms.jobs.requests import Request
    from fairaxioms.jobs.running import run_jobs
    from fairaxioms.jobs.sessions import ProveJob
    from fairaxioms.jobs.supervisor import Supervisor

    # --selects is accepted only so that the user can be told to use check.
    request = Request(rule, options, {} if frame is None else {"frame": frame})
    job = ProveJob(request, shape=_read_shape(shape))
    protect(request.code_files(), [output, options.get("saved")])
    with Supervisor() as supervisor, progress_bar() as update:
        (report,) = run_jobs(supervisor, [job], update, tell_violations)
    emit(report.to_dict() if style is Format.JSON else str(report), output)
    raise typer.Exit(exit_status([report]))


def _read_shape(text: str) -> tuple[int, int]:
    if not (match := _SHAPE.fullmatch(text)) or not (int(match[1]) and int(match[2])):
        raise InputError(f"--shape is groups x buckets, such as 2x3, not {text!r}.")
    return int(match[1]), int(match[2])
