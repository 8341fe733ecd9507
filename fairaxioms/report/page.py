"""The page of a check or an allocation."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from allocators import Instance, Q, exact
from axioms import Measurement, Report
from fairaxioms.report.findings import verdicts
from fairaxioms.report.templates import embedded, fill

if TYPE_CHECKING:
    from fairaxioms.decisions.summary import Summary
    from fairaxioms.population.loading import TablePopulation


def write_page(
    path: Path,
    reports: Sequence[Report],
    population: "TablePopulation | None" = None,
    k: Any = None,
    summary: "Summary | None" = None,
    *,
    sizes: Sequence[Sequence[Measurement]] = (),
) -> None:
    """`sizes` has, for each report, the measurements of its violations."""
    k = None if k is None else exact(k)
    picks = any(result.format > 1 for report in reports for result in report)
    subject = (population.instance, k) if population else _first_example(reports)
    headlines, notes = table_notes(population, summary, scored=not picks)
    fill(
        "page.html",
        path,
        rules=[
            (report.results[0].rule, verdicts(report, population, own), report.tradeoffs)
            for report, own in zip_longest(reports, sizes)
        ],
        population=population,
        source=population and Path(str(population.table.source)).name,
        k=k,
        summary=summary,
        headlines=headlines,
        notes=notes,
        picks=picks,
        figures=subject and not picks and _figures(*subject),
        interrupted=any(report.interrupted for report in reports),
        seed=reports[0].seed,
    )


def table_notes(
    population: "TablePopulation | None", summary: "Summary | None" = None, *, scored: bool
) -> tuple[list[str], list[str]]:
    """The warnings for the top of a page, and the other notes. If `scored`, the scores were taken
    as probabilities."""
    if population is None:
        return [], []
    from fairaxioms.decisions.summary import basis
    from fairaxioms.population.warnings import Headline, table_warnings

    warnings = summary.warnings if summary else table_warnings(population)
    headlines: list[str] = [warning for warning in warnings if isinstance(warning, Headline)]
    about = summary.notes if summary else [basis(population)] * scored
    return headlines, [*about, *warnings[len(headlines) :]]


def _first_example(reports: Sequence[Report]) -> tuple[Instance, Q] | None:
    found = [r.counterexample for report in reports for r in report if r.counterexample]
    return (found[0].problems[0].instance, found[0].problems[0].k) if found else None


def _figures(instance: Instance, k: Q | None) -> dict[str, str]:
    from fairaxioms.plots.frontier import frontier_figure
    from fairaxioms.plots.geometry import geometry_figure

    figures = {"geometry": geometry_figure(instance, k), "frontier": frontier_figure(instance, k)}
    return {name: embedded(figure) for name, figure in figures.items()}
