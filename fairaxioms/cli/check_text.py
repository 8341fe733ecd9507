"""What a command makes of reports: notes along the way, the overview, who is affected, a status."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from axioms import Report
from axioms.reporting import (
    Block,
    Document,
    TextTable,
    count,
    explain_result,
    number,
)
from fairaxioms.cli.output import UNDECIDED, UNEXPECTED, tell
from fairaxioms.population.affected import affected, parties, rows_by_bucket

if TYPE_CHECKING:
    from fairaxioms.population.loading import TablePopulation


def tell_violations(earlier: Report | None, report: Report) -> None:
    """Write a note for each violation that is new since the `earlier` report of the same job."""
    before = () if earlier is None else earlier.results
    told = {result.axiom for result in before if result.status == "violated"}
    for result in report:
        found = result.counterexample if result.status == "violated" else None
        if found and result.axiom not in told:
            story = [found.change, *(breach.says for breach in found.breaches[:1])]
            tell(
                f"Found: {result.rule} breaks {result.axiom} with {found.size_in_words}. "
                + " ".join(filter(None, story))
            )
        elif not found and result.axiom in told:
            # A search starts again when the rule turns out to draw lots.
            tell(f"Withdrawn: the violation of {result.axiom} must be judged again.")


def exit_status(reports: Sequence[Report]) -> int:
    shortfalls = {r.status for report in reports for r in report if not report.as_expected(r)}
    if shortfalls - {"unknown"}:
        return UNEXPECTED
    return 0 if all(report.ok for report in reports) else UNDECIDED


def as_json(reports: Sequence[Report]) -> dict[str, Any]:
    parts = [report.to_dict() for report in reports]
    return parts[0] | {
        "format": max(part["format"] for part in parts),
        "ok": all(part["ok"] for part in parts),
        "interrupted": any(part["interrupted"] for part in parts),
        "results": [result for part in parts for result in part["results"]],
    }


def describe(
    reports: Sequence[Report], population: "TablePopulation | None", *, overview: bool
) -> Document:
    if overview:
        blocks = [*_table(reports), *_worked_paradox(reports)]
    else:
        blocks = [block for report in reports for block in report.document()]
    if population is not None:
        blocks += [block for report in reports for block in affected(report, population)]
    return blocks


def with_rows(
    document: dict[str, Any], reports: Sequence[Report], population: "TablePopulation | None"
) -> dict[str, Any]:
    """Add to each result of an audit every row that it is about."""
    if population is not None:
        rows = rows_by_bucket(population)
        results = [result for report in reports for result in report]
        for entry, result in zip(document["results"], results, strict=True):
            entry["people"] = [
                {
                    "rows": rows[party.position].tolist(),
                    "leaving": str(party.leaving),
                    "affected": party.affected,
                    "share_before": str(party.old),
                    "share_after": None if party.new is None else str(party.new),
                }
                for party in parties(result, population)
            ]
    return document


def _table(reports: Sequence[Report]) -> Document:
    headings = [result.axiom.partition("_") for result in reports[0]]
    rows = [["", *(first for first, _, _ in headings)], ["rule", *(h[2] for h in headings)]]
    for report in reports:
        cells = []
        for result in report:
            cell = {"not_found": "-"}.get(result.status, str(result.status))
            if result.status == "violated" and (found := result.shrunk or result.counterexample):
                cell += f" ({number(found.people)})"
            cells.append(cell + ("" if report.as_expected(result) else " !"))
        rows.append([report.results[0].rule, *cells])
    cases = sum(result.cases for report in reports for result in report)
    legend = [
        "violated (n): a counterexample with n people was found, and replayed.",
        f"-: not found, which is not a proof. The table took {count(cases, 'case')}.",
    ]
    if not all(report.ok for report in reports):
        legend.append("!: not as expected. Name the rule to see more.")
    return [TextTable(rows), "\n".join(legend)]


def _worked_paradox(reports: Sequence[Report]) -> Iterator[Block]:
    found = [result for report in reports for result in report if result.status == "violated"]
    plainest = sorted(found, key=lambda result: result.axiom != "resource_monotonicity")
    for result in plainest[:1]:
        yield explain_result(result, code=False)
        yield f"For the other counterexamples, name a rule: fairaxioms check {result.rule}"
