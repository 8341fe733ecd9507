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
from fairaxioms.options.tables import TableOptions, read_budget

if TYPE_CHECKING:
    from fairaxioms.decisions.summary import Summary
    from fairaxioms.population.loading import TablePopulation


def allocate(
    file: table.TableArgument,
    k: Annotated[str, typer.Option("-k", metavar="K", help="The number of places.")],
    rule: table.RuleOption = None,
    *,
    size: SizeOption = None,
    guarantee: table.GuaranteeOptions,
    table_options: TableOptions,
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
    from fairaxioms.jobs.loading import source_file

    if method := asked_method(rule, size):
        others = {"size": size, "report": page, "timeout": timeout, **vars(guarantee)}
        write_seats(file, k, method, table_options, destination, summary_file, **others)
        return
    inputs = [file, table.history_file(table_options)]
    with deciding(
        rule, guarantee, inputs, destination, summary_file, page, timeout=timeout
    ) as chosen:
        from fairaxioms.cli.summary_text import describe
        from fairaxioms.decisions.columns import share_out
        from fairaxioms.decisions.guarantee import covered_part
        from fairaxioms.decisions.shares import run_rule
        from fairaxioms.decisions.summary import summarize_allocation

        with progress_bar() as update:
            update("reading", 0, 3)
            population = table.load_table(file, table_options)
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
                [*inputs, source_file(guarantee.spec(rule))],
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
    inputs: list[Path | None],
    rule: str,
    timeout: float | None,
    population: "TablePopulation",
    summary: "Summary",
    covered: Allocation | None,
) -> None:
    """The summary, with a quick audit of the rule on the people whom it covers, at their budget."""
    from axioms import DEFAULT_AXIOMS
    from fairaxioms.jobs.requests import Request
    from fairaxioms.jobs.running import measure_violations, run_jobs
    from fairaxioms.jobs.sessions import CheckJob
    from fairaxioms.jobs.supervisor import Supervisor
    from fairaxioms.report import require_libraries, write_page
    from fairaxioms.report.allocated import allocated_page

    require_libraries()
    instance = covered.instance if covered else population.instance
    rule = rule if covered else "demographic_parity"  # which is what every group then got
    axioms = [*DEFAULT_AXIOMS, "score_order", "score_monotonicity"]
    request = Request(rule, {"axioms": axioms, "effort": "quick", "timeout": timeout})
    job = CheckJob(request, instance, summary.k * instance.size / summary.people)
    with Supervisor() as supervisor, progress_bar() as update:
        (audit,) = run_jobs(supervisor, [job], update)
        sizes = measure_violations(supervisor, job, audit, update)
    if audit.interrupted:
        raise KeyboardInterrupt
    with sparing_a_record(page):
        write_page(page, allocated_page(summary, population, audit, sizes), population, inputs)
