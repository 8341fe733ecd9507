"""fairaxioms measure"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from allocators import InputError
from fairaxioms.cli.measure_decided import DecidedOptions
from fairaxioms.cli.options import (
    RULE_HELP,
    BudgetOption,
    DataOption,
    Format,
    FormatOption,
    OutputOption,
    PlotOption,
    ReportOption,
)
from fairaxioms.cli.output import (
    UNDECIDED,
    UNEXPECTED,
    emit,
    progress_bar,
    protect,
    sparing_a_record,
    tell_table_warnings,
)
from fairaxioms.cli.table_options import history_file
from fairaxioms.options.picking import PickingFlags
from fairaxioms.options.rules import MeasureFlags, RuleFlags
from fairaxioms.options.tables import AuditOptions

if TYPE_CHECKING:
    from fairaxioms.decisions.comparison import Comparison
    from fairaxioms.decisions.decided import Decided


def measure(
    rules: Annotated[
        list[str] | None,
        typer.Argument(metavar="RULE", help=f"{RULE_HELP} Several are compared."),
    ] = None,
    *,
    data: DataOption = None,
    k: BudgetOption = None,
    people: Annotated[
        int | None,
        typer.Option(
            "--people",
            metavar="N",
            help="Without --data: search for the widest gap among at most N people, or among "
            "parties whose sizes add up to at most N.  [default: 6 people, or 100 for parties]",
        ),
    ] = None,
    past: DecidedOptions,
    picking: PickingFlags,
    options: MeasureFlags,
    table_options: AuditOptions,
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
    plot: PlotOption = None,
    page: ReportOption = None,
) -> None:
    """Say how often a rule breaks each axiom, and how badly."""
    from fairaxioms.cli import measure_text
    from fairaxioms.decisions.comparison import Measured, compare
    from fairaxioms.jobs.audits import each_table, of_people
    from fairaxioms.jobs.loading import place_of
    from fairaxioms.jobs.requests import Request
    from fairaxioms.jobs.running import run_jobs
    from fairaxioms.jobs.sessions import MeasureJob
    from fairaxioms.jobs.supervisor import Supervisor

    named = rules or [""] * ("command" in picking)
    own = [rule for rule in named if place_of(rule)]
    if "call" in options:
        if len(own) > 1:
            raise InputError("--call is one rule, so give at most one file for it to use.")
        named, own = (named, own) if own else (["", *filter(None, named)], [""])
    if not (named or past.decided):
        raise InputError("Name a RULE to measure, or give --data FILE --decided COLUMN.")
    if people is not None and data is not None:
        raise InputError("--people is for a search without a table, so leave out --data.")
    if not named and (k is not None or picking or options.keys() - {"seed", "effort"}):
        raise InputError("-k and the options about rules and axioms need a RULE.")
    # The flags for picking are for the user's rules, which may be set beside built-in ones.
    plain = {name: one for name, one in options.items() if name not in RuleFlags.__annotations__}
    requests = [
        Request(rule, plain, {}, table_options)
        if own and rule not in own
        else Request(rule, options, picking, table_options)
        for rule in named
    ]
    for request in requests:
        request.require_known_rule()
    code = [file for request in requests for file in request.code_files()]
    inputs = [data, history_file(table_options), *code]
    protect(inputs, [output, plot, page])
    _require_pictures(plot, page)

    seed, curves = options.get("seed", 0), bool(plot or page)
    with Supervisor() as supervisor:
        seen = each_table(supervisor, requests, data, k)
        for table in filter(None, dict.fromkeys(seen)):
            tell_table_warnings(table)
        population = of_people(next(iter(seen), None))
        made = past.audit(data, table_options, seed, population)
        if made is not None and k is None:
            k = str(made.k)
        jobs = [
            MeasureJob(request, one.instance if one else None, k, people=people, curves=curves)
            for request, one in zip(requests, seen, strict=True)
        ]
        with progress_bar() as update:
            found = run_jobs(supervisor, jobs, update)
    comparison = compare(list(map(Measured, found, map(of_people, seen)))) if found else None

    if plot is not None:
        _draw(plot, comparison, made)
    if page is not None:
        from fairaxioms.report import write_page
        from fairaxioms.report.measured import measured_page

        shown = measured_page(comparison, made, seed, next(iter(seen), None))
        with sparing_a_record(page):
            write_page(page, shown, population, inputs)
    show = measure_text.as_json if style is Format.JSON else measure_text.describe
    emit(show(comparison, made), output)
    if any(result.error for one in found for result in one):
        raise typer.Exit(UNEXPECTED)
    raise typer.Exit(UNDECIDED if any(one.interrupted for one in found) else 0)


def _require_pictures(plot: Path | None, page: Path | None) -> None:
    if plot is not None or page is not None:
        from fairaxioms.plots import plot_format
        from fairaxioms.report import require_libraries

        require_libraries()
        if plot is not None:
            plot_format(plot)


def _draw(path: Path, comparison: "Comparison | None", made: "Decided | None") -> None:
    from fairaxioms.plots import save_figure
    from fairaxioms.plots.losses import losses_figure
    from fairaxioms.plots.rates import rates_figure

    if comparison is not None:
        save_figure(losses_figure(comparison.measured), path)
    elif made is not None:
        save_figure(rates_figure(made), path)
