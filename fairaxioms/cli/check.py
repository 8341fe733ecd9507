"""fairaxioms check"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from allocators import RULES, InputError, Instance
from fairaxioms.cli import checking
from fairaxioms.cli import table_options as table
from fairaxioms.cli.checking import Effort
from fairaxioms.cli.options import Format, FormatOption, OutputOption, ReportOption
from fairaxioms.cli.output import emit, progress_bar, protect, tell_table_warnings

if TYPE_CHECKING:
    from axioms import Report
    from fairaxioms.population.loading import Population


def check(
    rules: Annotated[
        list[str] | None,
        typer.Argument(metavar="RULE", help=f"{checking.RULE_HELP} None: all built-in rules."),
    ] = None,
    *,
    options: checking.Request,
    data: Annotated[
        Path | None,
        typer.Option("--data", metavar="FILE", help="Audit the people in this table."),
    ] = None,
    k: Annotated[
        str | None, typer.Option("-k", metavar="K", help="With --data: this budget, not every one.")
    ] = None,
    effort: Annotated[
        Effort | None,
        typer.Option(case_sensitive=False, help="[default: normal, or quick with no RULE]"),
    ] = None,
    jobs: Annotated[int, typer.Option(metavar="N", help="Workers; -1 for all cores.")] = 1,
    table_options: table.TableOptions,
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
    page: ReportOption = None,
) -> None:
    """Search rules for paradoxes and unfairness."""
    from axioms import DEFAULT_AXIOMS
    from fairaxioms.cli import check_text
    from fairaxioms.user_code.loading import is_users, load_rule

    if not (rules or options.axioms or options.all_axioms):
        options = replace(options, axioms=[*DEFAULT_AXIOMS, "optimality", "score_order"])
    requests = [replace(options, rule=rule) for rule in rules or RULES]
    code = [file for request in requests for file in request.code_files()]
    protect([data, table_options.history, *code], [output, page, options.saved])
    for request in requests:
        if not is_users(request.rule):
            load_rule(request.rule)  # A misspelt name should not wait for the rules before it.
    if page is not None:
        from fairaxioms import report as pages

        pages.require_libraries()

    population = _load(data, k, table_options)
    instance = population.instance if population else None
    level = (effort or (Effort.NORMAL if rules else Effort.QUICK)).value
    reports = search(requests, level, jobs, instance, k)
    if page is not None:
        pages.write_page(page, reports, population, k)
    if style is Format.JSON:
        emit(check_text.with_rows(checking.as_json(reports), reports, population), output)
    else:
        emit(check_text.describe(reports, population, overview=not rules), output)
    raise typer.Exit(checking.exit_status(reports))


def search(
    requests: Sequence[checking.Request],
    effort: str,
    jobs: int,
    instance: Instance | None,
    k: str | None,
) -> list["Report"]:
    """Each rule's report, in which a built-in rule is expected to do as it claims."""
    from axioms.running.options import default_timeout
    from fairaxioms.user_code.supervisor import Supervisor

    reports = []
    with progress_bar() as update, Supervisor() as supervisor:
        for request in requests:
            report = checking.run(
                supervisor,
                _task,
                request,
                *(effort, jobs, instance, k),
                update=partial(update, request.rule),
                timeout=default_timeout(instance),
                shrink=instance is None,
                workers=jobs != 1,
            )
            required = instance is None and not request.narrowed
            reports.append(checking.with_claims(report, required=required))
            if report.interrupted:
                break
    return reports


def _task(
    observer: Any,
    progress: Callable[..., None],
    request: checking.Request,
    effort: str,
    jobs: int,
    instance: Instance | None,
    k: str | None,
) -> "Report":
    from axioms.search.engine import Search

    hunt = Search(request.options(effort=effort, jobs=jobs), instance, k, observer)
    progress(0, 1, hunt.report(interrupted=True))
    return hunt.run(lambda done, total: progress(done, total, hunt.report(interrupted=True)))


def _load(data: Path | None, k: str | None, options: table.TableOptions) -> "Population | None":
    if data is None:
        if flags := ["-k"] * (k is not None) + options.given():
            raise InputError(f"{flags[0]} is about a table of people, so it needs --data FILE.")
        return None
    population = options.load(data)
    if k is not None:
        from fairaxioms.decisions.shares import read_budget

        read_budget(population.instance, k)
    tell_table_warnings(population)
    return population
