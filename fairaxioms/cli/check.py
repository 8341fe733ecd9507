"""fairaxioms check"""

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from allocators import RULES, InputError, Instance
from fairaxioms.cli import checking
from fairaxioms.cli import table_options as table
from fairaxioms.cli.options import Format, FormatOption, OutputOption, ReportOption
from fairaxioms.cli.output import emit, progress_bar, protect, tell

if TYPE_CHECKING:
    from axioms import Report
    from fairaxioms.tables import Population


class Effort(StrEnum):
    QUICK = "quick"
    NORMAL = "normal"
    THOROUGH = "thorough"


def check(
    rules: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RULE]...", help=f"{checking.RULE_HELP} None: all built-in rules."),
    ] = None,
    axiom: checking.AxiomOption = None,
    all_axioms: checking.AllOption = False,
    expect_violated: checking.ExpectOption = None,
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
    seed: checking.SearchSeedOption = 0,
    jobs: Annotated[int, typer.Option(metavar="N", help="Workers; -1 for all cores.")] = 1,
    tolerance: checking.ToleranceOption = None,
    timeout: checking.TimeoutOption = None,
    saved: checking.SavedOption = None,
    label: checking.LabelOption = None,
    whole_budgets: checking.WholeBudgetsOption = False,
    at_most: checking.AtMostOption = False,
    domain: checking.DomainOption = None,
    group: table.GroupOption = None,
    score: table.ScoreOption = "score",
    count: table.CountOption = None,
    outcome: table.OutcomeOption = None,
    history: table.HistoryOption = None,
    positive: table.PositiveOption = None,
    lower_is_better: table.LowerIsBetterOption = False,
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
    page: ReportOption = None,
) -> None:
    """Search rules for paradoxes and unfairness."""
    from axioms import DEFAULT_AXIOMS
    from fairaxioms.cli import check_text
    from fairaxioms.loading import load_rule

    overview = () if rules or all_axioms else (*DEFAULT_AXIOMS, "optimality", "score_order")
    common = checking.Request(
        "",
        axiom or overview,
        all_axioms,
        expect_violated or (),
        label or (),
        whole_budgets,
        at_most,
        domain,
        seed,
        tolerance,
        timeout,
        saved,
    )
    requests = [replace(common, rule=rule) for rule in rules or RULES]
    code = [file for request in requests for file in request.code_files()]
    protect([data, history, *code], [output, page, saved])
    for request in requests:
        if ":" not in request.rule:
            load_rule(request.rule)  # A misspelt name should not wait for the rules before it.
    if page is not None:
        from fairaxioms import report as pages

        pages.require_libraries()

    population = _load(
        data,
        k,
        group=group,
        score=score,
        count=count,
        outcome=outcome,
        history=history,
        positive=positive,
        lower_is_better=lower_is_better,
    )
    instance = population.instance if population else None
    level = (effort or (Effort.NORMAL if rules else Effort.QUICK)).value

    reports: list[Report] = []
    with progress_bar() as update:
        for request in requests:
            reports.append(search(request, level, jobs, instance, k, partial(update, request.rule)))
            if reports[-1].interrupted:
                break

    if page is not None:
        pages.write_page(page, reports, population, k)
    if style is Format.JSON:
        emit(check_text.with_rows(checking.as_json(reports), reports, population), output)
    else:
        emit(check_text.describe(reports, population, overview=not rules), output)
    raise typer.Exit(checking.exit_status(reports))


def search(
    request: checking.Request,
    effort: str,
    jobs: int,
    instance: Instance | None,
    k: str | None,
    update: Callable[[int, int], None],
) -> "Report":
    """One rule's report, in which a built-in rule is expected to do as it claims."""
    from axioms.options import default_timeout

    timeout = default_timeout(instance) if request.timeout is None else request.timeout
    report = checking.run(
        _task,
        request,
        effort,
        jobs,
        instance,
        k,
        update=update,
        timeout=timeout,
        shrink=instance is None,
    )
    return checking.with_claims(report, required=instance is None and not request.narrowed)


def _task(
    observer: Any,
    progress: Callable[..., None],
    request: checking.Request,
    effort: str,
    jobs: int,
    instance: Instance | None,
    k: str | None,
) -> "Report":
    from axioms.options import Options
    from axioms.search.engine import Search
    from fairaxioms.loading import load_rule

    keywords = request.keywords()
    keywords.update({"effort": effort, "jobs": jobs})
    hunt = Search(Options.read(load_rule(request.rule), **keywords), instance, k, observer)
    progress(0, 1, hunt.report(interrupted=True))
    return hunt.run(lambda done, total: progress(done, total, hunt.report(interrupted=True)))


def _load(data: Path | None, k: str | None, **columns: Any) -> "Population | None":
    if data is None:
        given = [name for name, value in columns.items() if value and value != "score"]
        flags = ["-k"] * (k is not None) + [f"--{name.replace('_', '-')}" for name in given]
        if flags:
            raise InputError(f"{flags[0]} is about a table of people, so it needs --data FILE.")
        return None
    from fairaxioms.tables import load_population

    population = load_population(data, **columns)
    for warning in population.warnings:
        tell(f"Warning: {warning}")
    return population
