"""fairaxioms replay"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fairaxioms.cli.options import RULE_HELP, DocumentFormat, DocumentFormatOption, OutputOption
from fairaxioms.cli.output import emit, protect, rendered
from fairaxioms.options.picking import CallingFlags
from fairaxioms.options.rules import ReplayFlags

if TYPE_CHECKING:
    from axioms import Report, Result
    from axioms.reporting import Document

_OTHER_CASES = "The rule may still fail on other cases. To search for them, run fairaxioms check."


def replay(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Written by --saved, or by --format json.")
    ],
    rule: Annotated[
        str | None,
        typer.Argument(metavar="RULE", help=f"{RULE_HELP} Needed unless built in."),
    ] = None,
    *,
    options: ReplayFlags,
    picking: CallingFlags,
    style: DocumentFormatOption = DocumentFormat.TEXT,
    output: OutputOption = None,
) -> None:
    """Run saved counterexamples again, to see if they still fail. Or check a saved certificate."""
    from fairaxioms.cli.check_text import exit_status
    from fairaxioms.jobs.requests import Request
    from fairaxioms.jobs.running import run_jobs
    from fairaxioms.jobs.sessions import ReplayJob
    from fairaxioms.jobs.supervisor import Supervisor

    request = Request(rule or "", options, picking)
    protect([file, *request.code_files()], [output])
    with Supervisor() as supervisor:
        (report,) = run_jobs(supervisor, [ReplayJob(request, file=file)])
    as_json = style is DocumentFormat.JSON
    emit(report.to_dict() if as_json else rendered(_describe(report), style), output)
    raise typer.Exit(exit_status([report]))


def _describe(report: "Report") -> "Document":
    from axioms import Report
    from axioms.reporting import TextTable, explain_result

    if type(report) is not Report:  # Certificates have their own words.
        return report.document()
    words = {"violated": "still violated", "not_found": "this case passes", "error": "error"}
    rows = [
        [r.rule, r.axiom, words.get(r.status, f"unknown: {r.reason}") + _expectation(report, r)]
        for r in report
    ]
    failing = [explain_result(result, code=False) for result in report if result.counterexample]
    notes = [_OTHER_CASES] if any(result.status == "not_found" for result in report) else []
    return [TextTable(rows, headed=False), *failing, *notes]


def _expectation(report: "Report", result: "Result") -> str:
    if result.axiom not in report.expected:
        return ""
    return ", as expected" if report.as_expected(result) else ", BUT a violation was expected"
