"""fairaxioms check"""

from itertools import zip_longest
from typing import Annotated

import typer

from allocators import RULES, InputError, exact
from fairaxioms.cli.options import (
    RULE_HELP,
    BudgetOption,
    DataOption,
    DocumentFormat,
    DocumentFormatOption,
    OutputOption,
    ReportOption,
)
from fairaxioms.cli.output import (
    emit,
    progress_bar,
    protect,
    rendered,
    sparing_a_record,
    tell_table_warnings,
)
from fairaxioms.cli.table_options import history_file
from fairaxioms.options.picking import PickingFlags
from fairaxioms.options.rules import CheckFlags
from fairaxioms.options.tables import AuditOptions


def check(
    rules: Annotated[
        list[str] | None,
        typer.Argument(metavar="RULE", help=f"{RULE_HELP} None: all built-in rules."),
    ] = None,
    *,
    picking: PickingFlags,
    options: CheckFlags,
    data: DataOption = None,
    k: BudgetOption = None,
    table_options: AuditOptions,
    generalize: Annotated[
        bool,
        typer.Option("--generalize", help="Turn each violation into a proved family of them."),
    ] = False,
    style: DocumentFormatOption = DocumentFormat.TEXT,
    output: OutputOption = None,
    page: ReportOption = None,
) -> None:
    """Search rules for paradoxes and unfairness.

    \b
    fairaxioms check scholarship.py:select --like applicants.csv
    fairaxioms check split.py:split --apportions list
    fairaxioms check scholarship.py:select --selects pandas --data applicants.csv -k 20
    """
    from axioms import DEFAULT_AXIOMS
    from fairaxioms.cli import check_text, families
    from fairaxioms.jobs.audits import of_people, shared_table
    from fairaxioms.jobs.requests import Request
    from fairaxioms.jobs.running import measure_violations, run_jobs
    from fairaxioms.jobs.sessions import CheckJob
    from fairaxioms.jobs.supervisor import Supervisor, ignore

    if "call" in options and len(rules or ()) > 1:
        raise InputError("--call is one rule, so give at most one RULE: the file that it uses.")
    if picking and not rules and "command" not in picking and "call" not in options:
        if "apportions" in picking:
            raise InputError("Name the rule, as in: seats.py:split --apportions list")
        raise InputError("Name the rule that picks people, as in: policy.py:pick --selects pandas")
    if generalize and (picking or not (rules or "call" in options)):
        raise InputError("--generalize needs a RULE that gives shares to buckets.")
    if generalize:
        families.require_libraries()
    if overview := not (rules or picking or "call" in options):
        rules = list(RULES)
        options.setdefault("effort", "quick")
        if "all_axioms" not in options:
            options.setdefault("axioms", [*DEFAULT_AXIOMS, "optimality", "score_order"])
    requests = [Request(rule, options, picking, table_options) for rule in rules or [""]]
    code = [file for request in requests for file in request.code_files()]
    inputs = [data, history_file(table_options), *code]
    protect(inputs, [output, page, options.get("saved")])
    for request in requests:
        request.require_known_rule()
    if page is not None:
        from fairaxioms import report as pages

        pages.require_libraries()

    with Supervisor() as supervisor:
        if table := shared_table(supervisor, requests, data, k):
            tell_table_warnings(table)
        instance, population = table.instance if table else None, of_people(table)
        jobs = [CheckJob(request, instance, k) for request in requests]
        with progress_bar() as update:
            on_news = ignore if overview else check_text.tell_violations
            reports = run_jobs(supervisor, jobs, update, on_news)
            sizes = [
                measure_violations(supervisor, job, report, update)
                for job, report in zip(jobs, reports, strict=False)
                if page is not None and "time_limit" not in options
            ]
            found = (
                families.find_families(supervisor, requests, reports, update) if generalize else []
            )
    if page is not None:
        from fairaxioms.report.checked import checked_page
        from fairaxioms.report.faults import Tested

        places = None if k is None else exact(k)
        pairs = zip_longest(reports, sizes)
        tested = [Tested(one, own or (), table, places) for one, own in pairs]
        with sparing_a_record(page):
            pages.write_page(page, checked_page(tested), population, inputs)
    if style is DocumentFormat.JSON:
        content = check_text.with_rows(check_text.as_json(reports), reports, population)
        for entry, one in zip(content["results"], found, strict=False):
            entry |= {"family": one.family, "no_family": one.reason}
        emit(content, output)
    else:
        blocks = [*check_text.describe(reports, population, overview=overview)]
        blocks += [block for one in found for block in one.document]
        emit(rendered(blocks, style), output)
    raise typer.Exit(check_text.exit_status(reports))
