"""The page of `check`, with or without a table."""

from collections.abc import Iterable, Sequence

from allocators import Instance, Q
from axioms import Report, Result
from axioms.reporting import count, in_seats, listing
from fairaxioms.jobs.audits import of_people
from fairaxioms.plots.frontier import frontier_figure
from fairaxioms.plots.geometry import geometry_figure
from fairaxioms.report.faults import Tested, other_faults
from fairaxioms.report.page import Bar, Chart, ChartLine, Fold, Page, Plot, label
from fairaxioms.report.questions import answer_to, has_limits, plainly
from fairaxioms.report.wording import amount, everyone, gap_words

_MOST_RULES = 3
_ROUNDING = 1e-5  # A tolerance below this is only for floats, and not worth a sentence.


def checked_page(rules: Sequence[Tested], *, theory: bool = True) -> Page:
    """With `theory`, the details of an audit have the geometry and the frontier."""
    (report, _, table, k), several = rules[0], len(rules) > 1
    results = [result for one in rules for result in one.report]
    if failing := next((one for one in rules if one.faults), None):
        answer, picture = failing.told(failing.faults[0])
        answer[0] = f"Take {label(failing.rule)}. " * several + answer[0]
        answer.append(other_faults(failing.faults[1:]))
    else:
        answer, picture = [], _effort(results, several)
    details = [fold for one in rules for fold in one.folds(f"{one.rule}: " * several)]
    warnings = []
    if table:
        from fairaxioms.decisions.summary import basis
        from fairaxioms.population.warnings import table_warnings

        warnings = table_warnings(table)
        if (population := of_people(table)) and all(result.format == 1 for result in results):
            details += [Fold("What the scores mean", [basis(population)])]
            details += theory_folds(population.instance, k) if theory else []
    answer.append(the_rest([one.report for one in rules]))
    alarming = any(result.status in ("violated", "error") for result in results)
    question, verdict = _question(rules), _verdict(rules, results)
    return Page(question, verdict, answer, picture, details, report.seed, warnings, alarming)


def _question(rules: Sequence[Tested]) -> str:
    report, _, table, k = rules[0]
    who = f"Do {len(rules)} rules" if len(rules) > 1 else f"Does the rule {label(rules[0].rule)}"
    asked = f"{who} pass {count(len(report.results), 'test')} of fairness"
    if table is None:
        return f"{asked}, on generated cases?"
    place = "seat" if in_seats(report.results[0]) else "place"
    places = f"any number of {place}s" if k is None else amount(k, place)
    return f"{asked}, with {places} for {everyone(table)}?"


def _is_open(result: Result) -> bool:
    return result.status == "unknown" or result.compared_few


def _named(results: Iterable[Result]) -> str:
    return listing(list(dict.fromkeys(label(result.rule) for result in results)), _MOST_RULES)


def _verdict(rules: Sequence[Tested], results: Sequence[Result]) -> str:
    faults = [fault for one in rules for fault in one.faults]
    if faults and len(rules) > 1:
        return f"No. Faults were found in {_named(faults)}."
    if faults:
        return f"No. It fails {len(faults)} of them." if len(results) > 1 else "No. It fails."
    if any(result.status == "error" for result in results):
        return f"No. {'A rule' if len(rules) > 1 else 'It'} stopped with an error."
    if any(map(_is_open, results)) or any(one.report.interrupted for one in rules):
        return "Not decided. No fault was found, but the tests are not complete."
    return "No fault was found in the cases tried."


def the_rest(reports: Sequence[Report]) -> str:
    """What came of the tests that found no violation, and what excuses those that did."""
    results = [result for report in reports for result in report]
    passed = [r for r in results if r.status in ("not_found", "proved") and not _is_open(r)]
    crashed = [result for result in results if result.status == "error"]
    unknown = sum(result.status == "unknown" for result in results)
    empty = sum(result.compared_few for result in results)
    missing = sum(r.axiom in one.expected for one in reports for r in one if r in passed)
    allowed = max((result.tolerance for result in passed if not in_seats(result)), default=Q(0))
    said = {
        f"On one input, {_named(crashed)} gave an error in place of an answer.": crashed,
        "The tests were interrupted.": any(report.interrupted for report in reports),
        f"{count(unknown, 'test')} could not be decided.": unknown,
        f"{count(empty, 'test')} could compare only a few of the people.": empty,
        f"{count(len(passed), 'test')} found no fault, which says nothing of cases that were not "
        "tried.": passed,
        f"They allowed gaps of up to {gap_words(allowed)}.": allowed > _ROUNDING,
        f"In {missing} of those a fault was expected.": missing,
        "Some of that holds only within limits, which the details give.": any(
            map(has_limits, passed)
        ),
        "No rule can avoid all of these faults and keep what this one seems to keep.": (
            len(reports) == 1 and reports[0].tradeoffs
        ),
    }
    return " ".join(sentence for sentence, applies in said.items() if applies)


def _effort(results: Sequence[Result], several: bool) -> Chart:
    """With no case to show, the picture is of how much was tried."""
    lines = []
    for result in results:
        doubtful = _is_open(result) or result.status == "error"
        text = answer_to(result) if doubtful else count(result.cases, "case")
        name = f"{label(result.rule)}: " * several + plainly(result).question
        lines.append(ChartLine(name, [Bar(result.cases, text)], doubtful))
    return Chart("How many cases each test tried.", lines)


def theory_folds(instance: Instance, k: Q | None) -> list[Fold]:
    allowed = (
        "Each group can reach only certain pairs of chances, for its positives (across) and for "
        "its negatives (up). Further right and lower is better. A fair rule must pick one point "
        "for all groups, so it can do no better than the maximum curve."
    )
    costs = (
        "The places that reach positives, compared with going by score alone (1 means no loss), "
        "for every number of places."
    )
    geometry = Plot(geometry_figure(instance, k), "The chances that each group can reach")
    frontier = Plot(frontier_figure(instance, k), "Efficiency under each set of promises")
    return [
        Fold("What fairness allows", [allowed, geometry]),
        Fold("What each promise costs", [costs, frontier]),
    ]
