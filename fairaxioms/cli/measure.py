"""fairaxioms measure"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from allocators import InputError
from fairaxioms.cli import checking
from fairaxioms.cli import table_options as table
from fairaxioms.cli.checking import Effort
from fairaxioms.cli.measure_run import Job, measure_all
from fairaxioms.cli.options import Format, FormatOption, OutputOption, PlotOption, ReportOption
from fairaxioms.cli.output import UNDECIDED, UNEXPECTED, emit, protect, tell_table_warnings

if TYPE_CHECKING:
    from fairaxioms.decisions.comparison import Comparison
    from fairaxioms.decisions.decided import Decided
    from fairaxioms.population.loading import Population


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
    decided: Annotated[
        str | None,
        typer.Option(
            "--decided", metavar="COLUMN", help="Measure the decisions in this column of --data."
        ),
    ] = None,
    options: MeasureRequest,
    effort: Annotated[
        Effort, typer.Option(case_sensitive=False, help="How many steps to take before sampling.")
    ] = Effort.NORMAL,
    table_options: table.TableOptions,
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
    plot: PlotOption = None,
    page: ReportOption = None,
) -> None:
    """Say how often a rule breaks each axiom, and how badly."""
    from fairaxioms.cli import measure_text
    from fairaxioms.decisions.comparison import Measured, compare
    from fairaxioms.user_code.loading import is_users, load_rule

    if not (rules or decided):
        raise InputError("Name a RULE to measure, or give --data FILE --decided COLUMN.")
    if decided is not None and data is None:
        raise InputError("--decided is a column of a table, so it needs --data FILE.")
    if people is not None and data is not None:
        raise InputError("--people is for a search without a table, so leave out --data.")
    if not rules and (k is not None or options != MeasureRequest(seed=options.seed)):
        raise InputError("-k and the options about axioms are for a rule, so they need a RULE.")
    requests = [replace(options, rule=rule) for rule in rules or ()]
    code = [file for request in requests for file in request.code_files()]
    protect([data, table_options.history, *code], [output, plot, page])
    for request in requests:
        if not is_users(request.rule):
            load_rule(request.rule)
    _require_pictures(plot, page)

    population, made = _load(data, k, table_options), None
    if population is not None and decided is not None:
        from fairaxioms.decisions.decided import measure_decisions

        made = measure_decisions(population, decided, options.seed)
        k = str(made.k) if k is None else k
    instance = population.instance if population else None
    job = Job(options, effort.value, instance, k, people, curves=bool(plot or page))
    found = measure_all([job._replace(request=request) for request in requests])
    comparison = compare([Measured(one, population) for one in found]) if found else None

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


def _require_pictures(plot: Path | None, page: Path | None) -> None:
    if plot is not None or page is not None:
        from fairaxioms.plots import plot_format
        from fairaxioms.report import require_libraries

        require_libraries()
        if plot is not None:
            plot_format(plot)


def _draw(path: Path, comparison: "Comparison | None", made: "Decided | None") -> None:
    from fairaxioms.plots import save_figure
    from fairaxioms.plots.losses import losses_figure, rates_figure

    if comparison is not None:
        save_figure(losses_figure([one for one, _ in comparison.measured]), path)
    elif made is not None:
        save_figure(rates_figure(made), path)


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
