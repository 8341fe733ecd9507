"""Filling the template. Jinja escapes every value, and the page has no script and no links out."""

import base64
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from allocators import Instance, Q, exact
from allocators.errors import require
from allocators.labels import group_name
from axioms import Report, __version__
from axioms.core.wording import count, listing, people
from axioms.results.files import write_whole
from fairaxioms.report.findings import percent, verdicts

if TYPE_CHECKING:
    from fairaxioms.decisions.summary import Summary
    from fairaxioms.population.loading import Population


def require_libraries() -> None:
    """Name a missing extra before a long search, not after it."""
    for library in ("jinja2", "matplotlib"):
        require(library, "plots")


def write_page(
    path: Path,
    reports: Sequence[Report],
    population: "Population | None" = None,
    k: Any = None,
    summary: "Summary | None" = None,
) -> None:
    jinja2 = require("jinja2", "plots")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(percent=percent, name=group_name, people=people, listing=listing)
    environment.filters.update(amount=lambda value: f"{float(value):,.1f}", counted=count)
    template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
    k = None if k is None else exact(k)
    subject = (population.instance, k) if population else _first_example(reports)
    notes: list[str] = []
    if population is not None:
        from fairaxioms.decisions.summary import basis

        notes = [basis(population), *(summary or population).warnings]
    page = template.render(
        rules=[
            (report.results[0].rule, verdicts(report, population, k is not None))
            for report in reports
        ],
        population=population,
        source=population and Path(str(population.table.source)).name,
        k=k,
        summary=summary,
        notes=notes,
        figures=subject and _figures(*subject),
        interrupted=any(report.interrupted for report in reports),
        seed=reports[0].seed,
        version=__version__,
    )
    write_whole(path, page.encode(errors="backslashreplace"))


def _first_example(reports: Sequence[Report]) -> tuple[Instance, Q] | None:
    found = [r.counterexample for report in reports for r in report if r.counterexample]
    return found[0].problems[0][:2] if found else None


def _figures(instance: Instance, k: Q | None) -> dict[str, str]:
    from fairaxioms.plots import figure_bytes
    from fairaxioms.plots.frontier import frontier_figure
    from fairaxioms.plots.geometry import geometry_figure

    figures = {"geometry": geometry_figure(instance, k), "frontier": frontier_figure(instance, k)}
    return {
        name: f"data:image/png;base64,{base64.b64encode(figure_bytes(figure, 'png')).decode()}"
        for name, figure in figures.items()
    }
