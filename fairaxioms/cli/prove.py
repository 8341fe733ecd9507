"""fairaxioms prove"""

import re
from typing import Annotated, cast

import typer

from allocators import InputError
from fairaxioms.cli.options import RULE_HELP, DocumentFormat, DocumentFormatOption, OutputOption
from fairaxioms.cli.output import emit, progress_bar, protect, rendered
from fairaxioms.options.picking import PickingFlags
from fairaxioms.options.rules import FamilyFlags
from fairaxioms.options.tables import ColumnOptions, TableOptions

_SHAPE = re.compile(r"\s*(\d{1,6})\s*[x\N{MULTIPLICATION SIGN}*,]\s*(\d{1,6})\s*", re.I | re.ASCII)


def prove(
    rule: Annotated[str, typer.Argument(metavar="RULE", help=RULE_HELP)] = "",
    *,
    options: FamilyFlags,
    shape: Annotated[
        str | None,
        typer.Option(
            metavar="GxB", help="The most groups, and the most buckets in each.  [default: 2x2]"
        ),
    ] = None,
    people: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="For a rule that picks people: every table of up to N rows."
        ),
    ] = None,
    picking: PickingFlags,
    table_options: ColumnOptions,
    style: DocumentFormatOption = DocumentFormat.TEXT,
    output: OutputOption = None,
) -> None:
    """Decide axioms for every instance up to a shape, a family, or every small table."""
    from fairaxioms.cli.check_text import exit_status, tell_violations
    from fairaxioms.jobs.requests import Request
    from fairaxioms.jobs.running import run_jobs
    from fairaxioms.jobs.sessions import ProveJob
    from fairaxioms.jobs.supervisor import Supervisor

    if not (rule or "command" in picking or "call" in options):
        raise InputError("Name the RULE to prove.")
    request = Request(rule, options, picking, cast(TableOptions, table_options))
    job = ProveJob(request, shape=None if shape is None else _read_shape(shape), people=people)
    protect(request.code_files(), [output, options.get("saved")])
    with Supervisor() as supervisor, progress_bar() as update:
        (report,) = run_jobs(supervisor, [job], update, tell_violations)
    as_json = style is DocumentFormat.JSON
    emit(report.to_dict() if as_json else rendered(report.document(), style), output)
    raise typer.Exit(exit_status([report]))


def _read_shape(text: str) -> tuple[int, int]:
    if not (match := _SHAPE.fullmatch(text)) or not (int(match[1]) and int(match[2])):
        raise InputError(f"--shape is groups x buckets, such as 2x3, not {text!r}.")
    return int(match[1]), int(match[2])
