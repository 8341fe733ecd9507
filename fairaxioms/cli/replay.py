"""fairaxioms replay"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fairaxioms.cli import check_run, checking
from fairaxioms.cli.options import Format, FormatOption, OutputOption
from fairaxioms.cli.output import emit, protect
from fairaxioms.cli.picking import CommandOption, FrameOption, Picking

if TYPE_CHECKING:
    from axioms import Report, Result

_OTHER_CASES = "The rule may still fail on other cases. To search for them, run fairaxioms check."


def replay(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Written by --saved, or by --format json.")
    ],
    rule: Annotated[
        str | None,
        typer.Argument(metavar="RULE", help=f"{checking.RULE_HELP} Needed unless built in."),
    ] = None,
    axiom: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE.py:NAME", help="An axiom of your own that the file names."),
    ] = None,
    expect_violated: checking.ExpectOption = None,
    command: CommandOption = None,
    frame: FrameOption = None,
    tolerance: checking.ToleranceOption = None,
    timeout: checking.TimeoutOption = None,
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Run saved counterexamples again, to see if they still fail. Or check a saved certificate."""
    from fairaxioms.user_code.supervisor import Supervisor

    picking = Picking(frame, command)
    request = checking.Request(
        rule or "",
        axiom,
        expect_violated=expect_violated,
        tolerance=tolerance,
        timeout=timeout,
        picking=picking,
    )
    protect([file, *request.code_files()], [output])
    with Supervisor() as supervisor:
        report = check_run.run(supervisor, _task, request, file, shrink=False)
    emit(report.to_dict() if style is Format.JSON else _describe(report), output)
    raise typer.Exit(check_run.exit_status([report]))


def _task(
    observer: Any, progress: Callable[..., None], request: checking.Request, file: Path
) -> "Report":
    from axioms.replaying import replay_observed
    from fairaxioms.user_code.loading import from_home, load_axiom

    rule = request.picking.rule(request.rule) if request.title else None
    own = [load_axiom(spec) for spec in request.axioms or ()]
    return replay_observed(
        from_home(file),
        rule,
        own,
        request.tolerances(),
        request.timeout,
        observer,
        request.expected(),
    )


def _describe(report: "Report") -> str:
    from axioms.core.documents import TextTable, as_text
    from axioms.existence.stored import CheckedCertificates
    from axioms.results.explanation import explain_result

    if isinstance(report, CheckedCertificates):
        return str(report)
    words = {"violated": "still violated", "not_found": "this case passes", "error": "error"}
    rows = [
        [r.rule, r.axiom, words.get(r.status, f"unknown: {r.reason}") + _expectation(report, r)]
        for r in report
    ]
    failing = [explain_result(result, code=False) for result in report if result.counterexample]
    notes = [_OTHER_CASES] if any(result.status == "not_found" for result in report) else []
    return as_text([TextTable(rows, headed=False), *failing, *notes])


def _expectation(report: "Report", result: "Result") -> str:
    if result.axiom not in report.expected:
        return ""
    return ", as expected" if report.as_expected(result) else ", BUT a violation was expected"
