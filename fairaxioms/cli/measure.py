"""fairaxioms measure"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from allocators import InputError
from fairaxioms.cli import checking
from fairaxioms.cli import table_options as table
from fairaxioms.cli.auditing import each_audited
from fairaxioms.cli.checking import EffortName
from fairaxioms.cli.measure_decided import DecidedOptions
from fairaxioms.cli.measure_run import Job, measure_all
from fairaxioms.cli.options import Format, FormatOption, OutputOption, PlotOption, ReportOption
from fairaxioms.cli.output import UNDECIDED, UNEXPECTED, emit, protect
from fairaxioms.cli.picking import Picking

if TYPE_CHECKING:
    from fairaxioms.decisions.comparison import Comparison
    from fairaxioms.decisions.decided import Decided


@dataclass(frozen=True)
class MeasureRequest(checking.Request):
    """Without the flags that only a verdict has a use for."""

    expect_violated: None = None
    saved: None = None


def measure(
    rules: Annotated[
        list[str] | None,
        typer.Argument(metavar="RULE", help=f"{checking.RULE_HELP} Several are compared."),
    ] = None,
    *,
    data: Annotated[
        Path | None,
        typer.Option("--data", metavar="FILE", help="Take every step on the people in this table."),
    ] = None,
    k: Annotated[
        str | None,
        typer.Option("-k", metavar="K", help="With --data: from this budget, not every whole one."),
    ] = None,
    people: Annotated[
        int | None,
        typer.Option(
            "--people",
            metavar="N",
            help="Without --data: search for the widest gap among at most N people.  [default: 6]",
        ),
    ] = None,
    past: DecidedOptions,
    picking: Picking,
    options: MeasureRequest,
    effort: Annotated[
        EffortName,
        typer.Option(case_sensitive=False, help="How many steps to take before sampling."),
    ] = EffortName.NORMAL,
    table_options: table.TableOptions,
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
    plot: PlotOption = None,
    page: ReportOption = None,
) -> None:
    """Say how often a rule breaks each axiom, and how badly."""
    from fairaxioms.cli import measure_text
    from fairaxioms.decisions.comparison import Measured, compare
    from fairaxioms.user_code.supervisor import Supervisor

    named = rules or [""] * (picking.command is not None)
    if not (named or past.decided):
        raise InputError("Name a RULE to measure, or give --data FILE --decided COLUMN.")
    if people is not None and data is not None:
        raise InputError("--people is for a search without a table, so leave out --data.")
    if not named and (
        k is not None or picking.asked or options != MeasureRequest(seed=options.seed)
    ):
        raise InputError("-k and the options about rules and axioms need a RULE.")
    requests = _requests(named, options, picking, table_options)
    code = [file for request in requests for file in request.code_files()]
    protect([data, table_options.history, *code], [output, plot, page])
    _require_pictures(plot, page)

    with Supervisor() as supervisor:
        seen = each_audited(supervisor, requests, data, k)
        population = next(iter(seen), None)
        made = past.audit(data, table_options, options.seed, population)
        if made is not None and k is None:
            k = str(made.k)
        jobs = [
            Job(request, effort.value, one.instance if one else None, k, people, bool(plot or page))
            for request, one in zip(requests, seen, strict=True)
        ]
        found = measure_all(supervisor, jobs)
    comparison = compare(list(map(Measured, found, seen))) if found else None

    if plot is not None:
        _draw(plot, comparison, made)
    if page is not None:
        from fairaxioms.report.measured import write_measured_page

        write_measured_page(page, comparison, made, population, options.seed)
    show = measure_text.as_json if style is Format.JSON else measure_text.describe
    emit(show(comparison, made), output)
    if any(result.error for one in found for result in one):
        raise typer.Exit(UNEXPECTED)
    raise typer.Exit(UNDECIDED if any(one.interrupted for one in found) else 0)


def _requests(
    rules: list[str], options: MeasureRequest, picking: Picking, table_options: table.TableOptions
) -> list[MeasureRequest]:
    """The flags for picking are for the user's rules, which may be set beside built-in ones."""
    from fairaxioms.user_code.loading import is_users, load_rule

    built_in = [rule for rule in rules if rule and not is_users(rule)]
    for rule in built_in:
        load_rule(rule)  # A misspelt name should not wait for the rules before it.
    plain = Picking() if len(built_in) < len(rules) else picking
    return [
        replace(
            options,
            rule=rule,
            picking=(plain if rule in built_in else picking).with_table(table_options),
        )
        for rule in rules
    ]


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
        save_figure(losses_figure([one for one, _ in comparison.measured]), path)
    elif made is not None:
        save_figure(rates_figure(made), path)
