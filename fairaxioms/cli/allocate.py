"""fairaxioms allocate"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from allocators import Allocation
from fairaxioms.cli import table_options as table
from fairaxioms.cli.options import ReportOption
from fairaxioms.cli.output import emit, progress_bar, sparing_a_record
from fairaxioms.cli.seats import SizeOption, write_seats
from fairaxioms.cli.table_output import Account, deciding, deliver

if TYPE_CHECKING:
    from fairaxioms.decisions.summary import Summary
    from fairaxioms.population.loading import Population


def allocate(
    file: table.TableArgument,
    k: Annotated[str, typer.Option("-k", metavar="K", help="The number of places.")],
    rule: table.RuleOption = None,
    *,
    size: SizeOption = None,
    guarantee: table.GuaranteeOptions,
    table_options: table.TableOptions,
    destination: table.Destination,
    summary_file: Annotated[
        Path | None,
        typer.Option("--summary", help="Also write the summary here, as JSON with exact numbers."),
    ] = None,
    page: ReportOption = None,
    timeout: table.TimeoutOption = None,
) -> None:
    """Give each person in a table their share of k places, or each party its whole seats."""
    destination.kind()  # first, as it names a missing extra
    from fairaxioms.decisions.seats import asked_method

    if method := asked_method(rule, size):
        others = {"size": size, "report": page, "timeout": timeout, **vars(guarantee)}
        write_seats(file, k, method, table_options, destination, summary_file, **others)
        return
    inputs = [file, table_options.history]
    with deciding(
        rule, guarantee, inputs, destination, summary_file, page, timeout=timeout
    ) as chosen:
        from fairaxioms.cli.summary_text import describe
        from fairaxioms.decisions.columns import share_out
        from fairaxioms.decisions.guarantee import covered_part
        from fairaxioms.decisions.shares import read_budget, run_rule
        from fairaxioms.decisions.summary import summarize_allocation

        with progress_bar() as update:
            update("reading", 0, 3)
            population = table_options.load(file)
            update("allocating", 1, 3)
            places = read_budget(population.instance, k)
            allocation = run_rule(chosen, population.instance, places)
            update("summarizing", 2, 3)
            summary = summarize_allocation(population, chosen, places, allocation)
            decision = share_out(population, allocation)

    def beforehand() -> list[str]:
        if page is not None:
            _write_page(
                page,
                guarantee.spec(rule),
                timeout,
                population,
                summary,
                covered_part(chosen, allocation),
            )
        if summary_file is not None:
            emit(summary.to_dict(), summary_file)
        return []

    warnings = [*summary.warnings, *decision.warnings()]
    account = Account(describe(summary), warnings, summary.to_dict())
    deliver(decision, destination, account, beforehand)


def _write_page(
    page: Path,
    rule: str,
    timeout: float | None,
    population: "Population",
    summary: "Summary",
    covered: Allocation | None,
) -> None:
    """The summary, with a quick audit of the rule on the people whom it covers, at their budget."""
    from axioms import DEFAULT_AXIOMS
    from fairaxioms.cli.check_run import SearchSettings, search
    from fairaxioms.cli.checking import Request
    from fairaxioms.cli.measure_run import Job, sizes_of
    from fairaxioms.report import require_libraries, write_page
    from fairaxioms.user_code.supervisor import Supervisor

    require_libraries()
    instance = covered.instance if covered else population.instance
    rule = rule if covered else "demographic_parity"  # which is what every group then got
    request = Request(rule, [*DEFAULT_AXIOMS, "score_order", "score_monotonicity"], timeout=timeout)
    k = summary.k * instance.size / summary.people
    with Supervisor() as supervisor:
        (audit,) = search(supervisor, [request], SearchSettings("quick", instance, str(k)))
        sizes = sizes_of(supervisor, Job(request, "quick", instance, str(k)), audit)
    if audit.interrupted:
        raise KeyboardInterrupt
    with sparing_a_record(page):
        write_page(page, [audit], population, summary.k, summary, sizes=[sizes])
