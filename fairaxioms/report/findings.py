"""Verdicts, as the questions and answers that the page shows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from axioms import Measurement, Report, Result
from axioms.reporting import count, listing
from fairaxioms.population.affected import leavers, names, one_of, parties
from fairaxioms.report.pictures import Picture, percent, picture, telling_digits
from fairaxioms.report.sizes import sizes

if TYPE_CHECKING:
    from fairaxioms.population.loading import TablePopulation

_MOST_PARTIES, _MOST_NAMES = 6, 5

QUESTIONS = {
    "feasibility": "Are exactly the places on offer handed out?",
    "equalized_odds": "Do positives fare the same in every group, and negatives too?",
    "resource_monotonicity": "With more places, does everyone keep their chance?",
    "consistency": "If people leave with their share, do the rest keep theirs?",
    "population_monotonicity": "If rivals withdraw, does everyone keep their chance?",
    "optimality": "Is it as effective as a fair rule can be?",
    "score_order": "Of two people who differ only in score, is the better one at least as likely "
    "to get a place?",
    "anonymity": "Do the names and the order of the groups make no difference?",
    "scale_invariance": "With everything multiplied, do the chances stay the same?",
    "envy_freeness": "Does everyone have the same chance?",
    "equal_opportunity": "Do positives fare the same in every group, however negatives fare?",
    "demographic_parity": "Does every group have the same average chance?",
    "score_monotonicity": "If one person's score rises and the rule is run again, does that person "
    "keep their chance?",
    "privilege_monotonicity": "Does declaring a privilege never hurt you?",
    "no_justified_envy": "Is nobody passed over for a worse score that has no other claim?",
    "equal_treatment": "Do people who are alike in everything have the same chance?",
    "row_order": "Does the order of the rows make no difference?",
}
_ANSWERS = {
    "violated": "No",
    "not_found": "No exception found",
    "proved": "Yes, proved",
    "unknown": "Not decided",
    "error": "The rule failed",
}


class PageItem(NamedTuple):
    result: Result
    question: str
    answer: str
    detail: str
    picture: Picture | None
    smaller: Picture | None
    who: list[str]
    sizes: str


def verdicts(
    report: Report, population: "TablePopulation | None", measured: Sequence[Measurement] | None
) -> list[PageItem]:
    by_axiom = {one.axiom: " ".join(sizes(one)) for one in measured or ()}
    return [
        PageItem(
            result,
            result.statement if result.own_axiom else QUESTIONS[result.axiom],
            _answer(result),
            _detail(report, result),
            picture(result.counterexample) if result.counterexample else None,
            picture(result.shrunk) if result.shrunk else None,
            who_is_affected(result, population) if population else [],
            by_axiom.get(result.axiom, ""),
        )
        for result in report
    ]


def _answer(result: Result) -> str:
    if result.own_axiom:
        return "Broken" if result.status == "violated" else _ANSWERS[result.status]
    if result.compared_nobody:
        return "Nobody could be compared"
    if result.only_case:
        return "Yes, for these people and places"
    return _ANSWERS[result.status]


def _detail(report: Report, result: Result) -> str:
    tolerance = f" Gaps up to {float(result.tolerance):g} were allowed." if result.tolerance else ""
    tolerance += f" {result.caveat}" if result.caveat else ""
    reason = report.expected.get(result.axiom)
    if result.status == "violated":
        known = "" if reason is None else f"This is expected{': ' if reason else ''}{reason}."
        sampled = f"{result.sampling}." if result.sampling else ""
        return " ".join(filter(None, (known, sampled, result.reason)))
    if result.status == "not_found":
        missing = " A violation was expected." if reason is not None else ""
        missing += f" {result.reason}" if result.format > 1 and result.reason else ""
        return f"{count(result.cases, 'case')} tried: {result.scope}.{tolerance}{missing}"
    return f"For {result.scope}.{tolerance}" if result.status == "proved" else result.reason or ""


def who_is_affected(result: Result, population: "TablePopulation") -> list[str]:
    involved, lines = parties(result, population), []
    for party in involved[:_MOST_PARTIES]:
        rows = listing(names(party, population, _MOST_NAMES))
        if party.moves:
            rows = one_of(party, rows)
        if party.leaving:
            lines.append(f"Leaving: {leavers(party, rows)}.")
        if party.affected:
            digits = telling_digits(party.old, party.new)
            after = "" if party.new is None else f", then {percent(party.new, digits)}"
            lines.append(f"A chance of {percent(party.old, digits)}{after}: {rows}.")
    if len(involved) > _MOST_PARTIES:
        lines.append(f"And {count(len(involved) - _MOST_PARTIES, 'more set')} of people.")
    return lines
