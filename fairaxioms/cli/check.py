"""fairaxioms check"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from allocators import RULES, InputError
from fairaxioms.cli import check_run, checking
from fairaxioms.cli import table_options as table
from fairaxioms.cli.auditing import audited
from fairaxioms.cli.checking import EffortName
from fairaxioms.cli.measure_run import Job, sizes_of
from fairaxioms.cli.options import Format, FormatOption, OutputOption, ReportOption
from fairaxioms.cli.output import emit, protect
from fairaxioms.cli.picking import Picking


def check(
    rules: Annotated[
        list[str] | None,
        typer.Argument(metavar="RULE", help=f"{checking.RULE_HELP} None: all built-in rules."),
    ] = None,
    *,
    picking: Picking,
    options: checking.Request,
    data: Annotated[
        Path | None,
        typer.Option("--data", metavar="FILE", help="Audit the people in this table."),
    ] = None,
    k: Annotated[
        str | None, typer.Option("-k", metavar="K", help="With --data: this budget, not every one.")
    ] = None,
    effort: Annotated[
        EffortName | None,
        typer.Option(case_sensitive=False, help="[default: normal, or quick with no RULE]"),
    ] = None,
    jobs: Annotated[int, typer.Option(metavar="N", help="Workers; -1 for all cores.")] = 1,
    time_limit: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="For each axiom; the check ends with what it has."),
    ] = None,
    table_options: table.TableOptions,
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
    page: ReportOption = None,
) -> None:
    """Search rules for paradoxes and unfairness."""
    from axioms import DEFAULT_AXIOMS
    from fairaxioms.cli import check_text
    from fairaxioms.user_code.loading import is_users, load_rule
    from fairaxioms.user_code.supervisor import Supervisor

    if picking.asked and not rules and picking.command is None:
        raise InputError("Name the rule that picks people, as in: policy.py:pick --selects pandas")
    overview = not (rules or picking.asked)
    if overview and not (options.axioms or options.all_axioms):
        options = replace(options, axioms=[*DEFAULT_AXIOMS, "optimality", "score_order"])
    options = replace(options, picking=picking.with_table(table_options))
    requests = [replace(options, rule=rule) for rule in (RULES if overview else rules or [""])]
    code = [file for request in requests for file in request.code_files()]
    protect([data, table_options.history, *code], [output, page, options.saved])
    for request in requests:
        if picking.command is None and not is_users(request.rule):
            load_rule(request.rule)  # A misspelt name should not wait for the rules before it.
    if page is not None:
        from fairaxioms import report as pages

        pages.require_libraries()

    level = (effort or (EffortName.QUICK if overview else EffortName.NORMAL)).value
    with Supervisor() as supervisor:
        population = audited(supervisor, requests, data, k)
        instance = population.instance if population else None
        settings = check_run.SearchSettings(level, instance, k, jobs, time_limit)
        reports = check_run.search(supervisor, requests, settings)
        sizes = [
            sizes_of(supervisor, Job(request, level, instance, k), report)
            for request, report in zip(requests, reports, strict=False)
            if page is not None and time_limit is None
        ]
    if page is not None:
        pages.write_page(page, reports, population, k, sizes=sizes)
    if style is Format.JSON:
        emit(check_text.with_rows(check_run.as_json(reports), reports, population), output)
    else:
        emit(check_text.describe(reports, population, overview=overview), output)
    raise typer.Exit(check_run.exit_status(reports))
