"""The page of `check` or `measure` for rules that apportion."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from axioms import Counterexample, Measurement, Result
from axioms.reporting import Block, bounds, count, explain_result, listing, number
from fairaxioms.report.checked import the_rest, verdict_of
from fairaxioms.report.faults import Tested
from fairaxioms.report.page import Bar, Chart, ChartLine, Fold, Page, label
from fairaxioms.report.questions import answer_to

if TYPE_CHECKING:
    from fairaxioms.jobs.audits import Audited

_LONGEST_SENTENCE, _FEW_PARTIES = 240, 6

_QUESTIONS = {
    "feasibility": "Are exactly the seats on offer handed out?",
    "resource_monotonicity": "With more seats to divide, does every party keep its own?",
    "consistency": "If parties leave with their seats, do the rest keep theirs?",
    "population_monotonicity": "If a party withdraws, does every other keep its seats?",
    "growth_monotonicity": "Does no party lose a seat to one that grew more slowly?",
    "size_order": "Does a larger party always have at least as many seats?",
    "lower_quota": "Does every party get at least its proportion, rounded down?",
    "upper_quota": "Does every party get at most its proportion, rounded up?",
    "scale_invariance": "With all sizes multiplied, do the seats stay the same?",
}


def is_about_seats(rules: Sequence[Tested]) -> bool:
    return any(one.declared_by == "apportions" for rule in rules for one in rule.report)


def seats_page(rules: Sequence[Tested], table: "Audited | None") -> Page:
    source, warnings = "", []
    if table is not None:
        from fairaxioms.population.warnings import table_warnings

        source, warnings = Path(table.table.source).name, table_warnings(table)
    (report, _, _, k), several = rules[0], len(rules) > 1
    results = [result for one in rules for result in one.report]
    who = f"Do {len(rules)} rules" if several else f"Does the rule {label(rules[0].rule)}"
    seats = "" if k is None else f"with {count(k, 'seat')} "
    where = f"{seats}for the parties in {label(source)}" if source else "on made-up cases"
    question = f"{who} pass {count(len(report.results), 'test')} of fairness, {where}?"
    answer, picture = list[str](), _effort(results, several)
    if failing := next((one for one in rules if one.faults), None):
        first, *others = failing.faults
        if (found := failing.case(first).counterexample) is not None:
            answer = [
                f"Take {label(failing.rule)}. " * several + f"{_question(first)} No.",
                " ".join(["The picture shows a case of this.", *_story(found)]),
            ]
            picture = _chart(found)
        if others:
            answer.append(f"It also breaks {listing([_name(one) for one in others])}.")
    answer.append(the_rest([one.report for one in rules]))
    details = [fold for one in rules for fold in _folds(one, f"{one.rule}: " * several)]
    alarming = any(result.status in ("violated", "error") for result in results)
    verdict = verdict_of(rules, results)
    return Page(question, verdict, answer, picture, details, report.seed, warnings, alarming)


def _name(result: Result) -> str:
    return label(result.axiom.replace("_", " "))


def _question(result: Result) -> str:
    if result.axiom in _QUESTIONS and not result.own_axiom:
        return _QUESTIONS[result.axiom]
    return f"Does it keep to “{label(result.statement.rstrip('.') or result.axiom, 100)}”?"


def _story(found: Counterexample) -> list[str]:
    change = found.change or f"The parties divide {count(found.problems[0].k, 'seat')}."
    said = [label(one, _LONGEST_SENTENCE) for one in (change, found.breaches[0].says)]
    return said + ["This rests on a tie."] * found.tied


def _chart(found: Counterexample) -> Chart:
    compares, rows = len(found.problems) > 1, found.rows()
    if len(rows) > _FEW_PARTIES:
        rows.sort(key=lambda row: row.old == row.new)  # The chart shows the first that fit.
    lines = []
    for row in rows:
        sizes = dict.fromkeys(f"{int(one.size):,}" for one in (row.before, row.after) if one)
        name = f"{label(row.bucket.group)} (size {', then '.join(sizes)})"
        bars = [_bar(seats) for seats in (row.old, row.new)[: 1 + compares]]
        lines.append(ChartLine(name, bars, row.affected))
    series = [count(problem.k, "seat") for problem in found.problems]
    series = [f"Before, with {series[0]}", f"After, with {series[1]}"] if compares else series
    return Chart("Each party's seats, in this case.", lines, series)


def _bar(seats: Any) -> Bar:
    return (
        Bar(0, "not there")
        if seats is None
        else Bar(max(0, float(bounds(seats)[0])), number(seats))
    )


def _effort(results: Sequence[Result], several: bool) -> Chart:
    lines = []
    for result in results:
        passed = result.status in ("not_found", "proved") and not result.compared_few
        text = count(result.cases, "case") if passed else answer_to(result)
        name = f"{label(result.rule)}: " * several + _question(result)
        lines.append(ChartLine(name, [Bar(result.cases, text)], not passed))
    return Chart("How many cases each test tried.", lines)


def _folds(rule: Tested, prefix: str) -> Iterator[Fold]:
    for result in rule.report:
        blocks: list[Block] = [*_how_often(rule.size(result)), explain_result(result, code=False)]
        if result.status == "violated":
            blocks.append(result.reason or "")
        if (reason := rule.report.expected.get(result.axiom)) is not None:
            blocks.append(f"A violation was expected{': ' * bool(reason)}{reason}.")
        alarming = result.status in ("violated", "error")
        yield Fold(prefix + _question(result), blocks, answer_to(result), alarming)
    yield Fold(f"{prefix}What no rule could avoid", rule.report.tradeoffs)


def _how_often(size: Measurement | None) -> Iterator[str]:
    if size and size.worst and size.method != "search":
        sampled = "" if size.exhaustive else " that were sampled"
        yield (
            f"It fails in {size.violating:,} of {count(size.steps, 'step')}{sampled}, and the "
            f"worst step is off by {count(size.worst, 'seat')}."
        )
