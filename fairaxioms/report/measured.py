"""The page of `measure`, for one rule or several."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from axioms import Measurement, Measurements, Report, Result
from axioms.reporting import Block, TextTable, count, decimal, in_seats, remarks
from axioms.sessions import RuleName
from fairaxioms.decisions import comparison_words
from fairaxioms.decisions.comparison import Comparison
from fairaxioms.plots.losses import losses_figure
from fairaxioms.report.checked import checked_page, the_rest
from fairaxioms.report.decided import decided_page
from fairaxioms.report.faults import Tested
from fairaxioms.report.page import Bar, Chart, ChartLine, Fold, Page, Plot, label
from fairaxioms.report.questions import plainly
from fairaxioms.report.sizes import unit, widest
from fairaxioms.report.wording import amount

if TYPE_CHECKING:
    from fairaxioms.decisions.decided import Decided
    from fairaxioms.jobs.audits import Audited

_MOST_RULES = 4


def measured_page(
    comparison: Comparison | None,
    decided: "Decided | None",
    seed: int,
    table: "Audited | None",
) -> Page:
    """Past decisions come first, and any rules are then set beside them."""
    if comparison is None:
        assert decided is not None
        return decided_page(decided, seed)
    rules = [_tested(one, population or table) for one, population in comparison.measured]
    page = checked_page(rules, theory=False)
    page = replace(page, details=[*_folds(rules, comparison), *page.details])
    profiles = list(_profiles(rules, comparison))
    rest = the_rest([one.report for one in rules])
    if decided is not None:
        past = decided_page(decided, seed)
        return replace(
            past,
            answer=[*past.answer, " ".join([*profiles, rest])],
            details=[*past.details, *page.details],
            warnings=list(dict.fromkeys([*page.warnings, *past.warnings])),
        )
    if len(rules) > 1:
        return replace(page, answer=[*profiles, rest], picture=_side_by_side(rules))
    return page


def _tested(sizes: Measurements, table: "Audited | None") -> Tested:
    """Each measurement as a verdict, so that the page can be that of a check."""

    def verdict(one: Measurement) -> Result:
        return (
            one.witness
            or (one.drop and one.drop.witness)
            or Result(
                RuleName(one.rule),
                one.axiom,
                "not_found" if one.steps else "unknown",
                one.steps,
                one.tolerance,
                one.scope,
                one.reason,
                statement=one.statement,
                own_axiom=one.own_axiom,
                format=sizes.format,
                declared_by=sizes.declared_by,
                caveat=one.caveat or ("Chances were sampled." if one.sampled_chances else None),
            )
        )

    report = Report(tuple(map(verdict, sizes)), sizes.seed, interrupted=sizes.interrupted)
    return Tested(report, sizes.results, table, sizes.k)


def _profiles(rules: Sequence[Tested], comparison: Comparison) -> Iterator[str]:
    reached = [profile.efficiency for profile in comparison.profiles]
    for at, one in enumerate(rules[:_MOST_RULES]):
        said = f"The rule {label(one.rule)} fails {len(one.faults)} of "
        said += count(len(one.sizes), "test")
        if reached and comparison.k is not None and (places := reached[at]) is not None:
            said += f", and {decimal(places)} of its {amount(comparison.k)} would reach positives"
        yield f"{said}."
    if (more := len(rules) - _MOST_RULES) > 0:
        yield f"The details have {count(more, 'more rule')}."


def _side_by_side(rules: Sequence[Tested]) -> Chart:
    def bar(rule: Tested, axiom: str) -> Bar:
        size = next((one for one in rule.sizes if one.axiom == axiom), None)
        if size is None or not size.steps:
            return Bar(0, "not measured")
        if not size.worst:
            return Bar(0, "only in other cases" if size.deepest else "none found")
        # A gap in places has no length on a scale of points.
        found = rule.report[axiom]
        return Bar(0 if unit(found) == "place" else size.worst, widest(found, size))

    shown = rules[:_MOST_RULES]
    lines = [
        ChartLine(question, [bar(one, axiom) for one in shown])
        for axiom, question in _questions(rules).items()
    ]
    lines.sort(key=lambda line: -max(float(one.length) for one in line.bars))
    return Chart("The widest gap in each test.", lines, [label(one.rule, 24) for one in shown])


def _questions(rules: Sequence[Tested]) -> dict[str, str]:
    return {result.axiom: plainly(result).question for one in rules for result in one.report}


def _folds(rules: Sequence[Tested], comparison: Comparison) -> Iterator[Fold]:
    if any(in_seats(one.report.results[0]) for one in rules):
        yield Fold("The figures", [b for one, _ in comparison.measured for b in one.document()])
        return
    figures = _figures(comparison, _questions(rules))
    yield Fold("The figures", [*figures, *remarks(comparison.results)])
    for switch in comparison.switches:
        headline, table, extremes = comparison_words.switch_story(comparison, switch)
        blocks: list[Block] = [headline, TextTable(table) if table else "", *extremes]
        yield Fold(f"Who gains and who loses under {switch.rule}", blocks)
    if any(gap for result in comparison.results for _, gap in result.curve.points):
        figure = losses_figure(comparison.measured)
        text = (
            "On the left is the worst gap at each number of places. Beside it, each dot is the "
            "people of one group with one score, at the height of the most that they lose in a "
            "step. Larger dots hold more people."
        )
        plot = Plot(figure, "The worst gap by the number of places, and the people who lose")
        yield Fold("When it happens, and to whom", [text, plot])


def _figures(comparison: Comparison, questions: dict[str, str]) -> Iterator[Block]:
    rules = [one.rule for one, _ in comparison.measured]
    if comparison.measured[0].population:
        yield (
            "A step is one more place, or one person who leaves or whose score improves. In these "
            "tables, the steps of people whom the rule cannot tell apart count as one."
        )
    if achieved := comparison_words.achievements(comparison):
        yield TextTable([[achieved.title, *rules], *achieved.rows])
    for axiom, rows in comparison_words.paradoxes(comparison):
        yield TextTable([[f"{questions[axiom]} ({axiom})", *rules], *rows])
