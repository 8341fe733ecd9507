"""What `measure` prints for one rule or several."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from axioms import Report
from axioms.reporting import (
    Block,
    Section,
    TextTable,
    Together,
    as_text,
    in_seats,
    remarks,
    worst_step,
)
from fairaxioms.cli import check_text
from fairaxioms.decisions import comparison_words
from fairaxioms.decisions.comparison import Comparison, Measured
from fairaxioms.population.affected import affected

if TYPE_CHECKING:
    from fairaxioms.decisions.decided import Decided


def describe(comparison: Comparison | None, decided: "Decided | None") -> str:
    parts: list[Block] = [str(decided)] if decided else []
    if comparison and any(in_seats(one) for one, _ in comparison.measured):
        parts += [block for one in comparison.measured for block in _one_rule(one)]
    elif comparison:
        several = len(comparison.measured) > 1 or decided is not None
        parts += _side_by_side(comparison) if several else _one_rule(comparison.measured[0])
    return as_text(parts)


def as_json(comparison: Comparison | None, decided: "Decided | None") -> dict[str, Any]:
    document = decided.to_dict() if decided else {}
    if comparison:
        rules = comparison.to_dict()
        entries = iter(rules["results"])
        for measurements, population in comparison.measured:
            for result, entry in zip(measurements, entries, strict=False):
                entry.update({"people": []} if population else {})
                if result.witness:
                    report = Report((result.witness,))
                    check_text.with_rows({"results": [entry]}, [report], population)
        document = rules | document
    return document


def _one_rule(measured: Measured) -> Iterator[Block]:
    yield from measured.measurements.document()
    if measured.population:
        witnesses = tuple(one.witness for one in measured.measurements if one.witness)
        yield from affected(Report(witnesses), measured.population)


def _side_by_side(comparison: Comparison) -> Iterator[Block]:
    rules = [measurements.rule for measurements, _ in comparison.measured]
    sections = [comparison_words.achievements(comparison), *comparison_words.paradoxes(comparison)]
    rows = [["", *rules]]
    for title, own in filter(None, sections):
        rows += [[title, *[""] * len(rules)], *([f"  {row[0]}", *row[1:]] for row in own)]
    scope = next((result.scope for result in comparison.results if result.scope), None)
    yield from [f"On {scope}. A point is 0.01 of a chance or a rate."] * (scope is not None)
    yield TextTable(rows)
    for switch in comparison.switches:
        headline, table, extremes = comparison_words.switch_story(comparison, switch)
        yield Section(headline, [Together([TextTable(table), *extremes])] if table else [])
    yield from (worst_step(one) for one in comparison.results if one.error)
    yield from remarks(comparison.results)
    if any(result.violating for result in comparison.results):
        yield "For the worst steps, measure one rule alone, or add --report or --format json."
