"""The page of `measure`."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from axioms import Measurement
from axioms.declarations import CATALOGUE
from axioms.reporting import notes
from fairaxioms.decisions import comparison_words, decided_words
from fairaxioms.decisions.comparison import Comparison
from fairaxioms.plots.losses import losses_figure
from fairaxioms.plots.rates import rates_figure
from fairaxioms.report.findings import QUESTIONS, who_is_affected
from fairaxioms.report.page import table_notes
from fairaxioms.report.pictures import Picture, picture
from fairaxioms.report.sizes import sizes
from fairaxioms.report.templates import embedded, fill

if TYPE_CHECKING:
    from fairaxioms.decisions.decided import Decided
    from fairaxioms.population.loading import TablePopulation


class Finding(NamedTuple):
    """One rule and one axiom, with the worst step."""

    result: Measurement
    sizes: list[str]
    picture: Picture | None
    who: list[str]


def write_measured_page(
    path: Path,
    comparison: Comparison | None,
    decided: "Decided | None",
    population: "TablePopulation | None",
    seed: int,
) -> None:
    results = comparison.results if comparison else []
    scored = any(one.format == 1 for one, _ in comparison.measured) if comparison else False
    headlines, warnings = table_notes(population, scored=scored)
    drawn = [one for one, _ in comparison.measured] if comparison else []
    fill(
        "measured.html",
        path,
        population=population,
        source=Path(population.table.source).name if population else decided and decided.source,
        headlines=headlines,
        warnings=list(dict.fromkeys([*warnings, *(decided.warnings if decided else ())])),
        comparison=comparison,
        scored=scored,
        comparing=comparison_words,
        questions={result.axiom: _question(result) for result in results},
        findings=_findings(comparison) if comparison else [],
        notes=notes(results),
        losses=any(gap for r in results for _, gap in r.curve.points)
        and embedded(losses_figure(drawn)),
        decided=decided,
        deciding=decided_words,
        rates=decided and embedded(rates_figure(decided)),
        seed=seed,
    )


def _question(result: Measurement) -> str:
    built_in = CATALOGUE.get(result.axiom)
    own = built_in is None or result.statement not in ("", built_in.statement)
    return result.statement if own else QUESTIONS[result.axiom]


def _findings(comparison: Comparison) -> list[Finding]:
    found = []
    for measurements, population in comparison.measured:
        for result in measurements:
            witness = result.witness or (result.drop and result.drop.witness)
            if witness and witness.counterexample:
                who = who_is_affected(witness, population) if population else []
                found.append(
                    Finding(result, [*sizes(result)], picture(witness.counterexample), who)
                )
    return found
