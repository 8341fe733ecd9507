"""The page of `measure`, for one rule or several."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from axioms import Measurement, Report, Result
from axioms.reporting import Block, TextTable, count, decimal, remarks
from axioms.sessions import RuleName
from fairaxioms.decisions import comparison_words
from fairaxioms.decisions.comparison import Comparison, Measured
from fairaxioms.plots.losses import losses_figure
from fairaxioms.report.checked import checked_page, the_rest
from fairaxioms.report.decided import decided_page
from fairaxioms.report.faults import Tested
from fairaxioms.report.page import Bar, Chart, ChartLine, Fold, Page, Plot, label
from fairaxioms.report.questions import plainly
from fairaxioms.report.seats import is_about_seats, seats_page
from fairaxioms.report.wording import amount

if TYPE_CHECKING:
    from fairaxioms.decisions.decided import Decided
    from fairaxioms.jobs.audits import Audited

_MOST_RULES = 4


def measured_page(
    comparison: Comparison | None,
    decided: "Decided | None",
    seed: int,
    table: "Audited | None" = None,
) -> Page:
    """Past decisions come first, and any rules are then set beside them."""
    if comparison is None:
        assert decided is not None
        return decided_page(decided, seed)
    rules = list(map(_tested, comparison.measured))
    if is_about_seats(rules):
        page = seats_page(rules, table)
        return replace(
            page, details=[*page.details, Fold("How it was measured", remarks(comparison.results))]
        )
    page = checked_page(rules, theory=False)
    page = replace(page, details=[*_folds(comparison), *page.details])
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
        return replace(page, answer=[*profiles, rest], picture=_side_by_side(comparison))
    return page


def _tested(measured: Measured) -> Tested:
    """Each measurement as a verdict, so that the page can be that of a check."""
    sizes, population = measured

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
                format=sizes.format,
                declared_by=sizes.declared_by,
                caveat=one.caveat or ("Chances were sampled." if one.sampled_chances else None),
            )
        )

    report = Report(tuple(map(verdict, sizes)), sizes.seed, interrupted=sizes.interrupted)
    return Tested(report, sizes.results, population, sizes.k)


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


def _side_by_side(comparison: Comparison) -> Chart:
    def bar(result: Measurement | None) -> Bar:
        if result is None or not result.steps:
            return Bar(0, "not measured")
        if not (result.worst and (found := result.counterexample)):
            drop = comparison_words.deepest(result)
            return Bar(0, "at other numbers of places" if drop else "none found")
        # A gap in places has no length on a scale of points.
        return Bar(0 if found.breaches[0].total else result.worst, comparison_words.worst(result))

    shown = [one for one, _ in comparison.measured[:_MOST_RULES]]
    by_rule = [{result.axiom: result for result in one} for one in shown]
    lines = {
        result.axiom: ChartLine(
            plainly(result).question, [bar(own.get(result.axiom)) for own in by_rule]
        )
        for result in comparison.results
    }
    widest_first = sorted(lines.values(), key=lambda line: -max(float(b.length) for b in line.bars))
    caption = "The widest gap in each test, in points."
    return Chart(caption, widest_first, [label(one.rule, 24) for one in shown])


def _folds(comparison: Comparison) -> Iterator[Fold]:
    yield Fold("The figures", [*_figures(comparison), *remarks(comparison.results)])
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


def _figures(comparison: Comparison) -> Iterator[Block]:
    rules = [one.rule for one, _ in comparison.measured]
    if comparison.measured[0].population:
        yield (
            "A step is one more place, or one person who leaves or whose score improves. In these "
            "tables, the steps of people whom the rule cannot tell apart count as one."
        )
    if achieved := comparison_words.achievements(comparison):
        yield TextTable([[achieved.title, *rules], *achieved.rows])
    questions = {result.axiom: plainly(result).question for result in comparison.results}
    for axiom, rows in comparison_words.paradoxes(comparison):
        yield TextTable([[f"{questions[axiom]} ({axiom})", *rules], *rows])
