"""The page of `measure --decided`."""

from typing import TYPE_CHECKING

from axioms.reporting import count, decimal, listing, people
from fairaxioms.decisions.comparison_words import points
from fairaxioms.decisions.decided_words import WHOSE_RATE
from fairaxioms.plots.rates import rates_figure
from fairaxioms.report.page import POSITIVES, Bar, Chart, ChartLine, Fold, Page, Plot, label
from fairaxioms.report.wording import amount, group_label, percent

if TYPE_CHECKING:
    from fairaxioms.decisions.decided import Decided
    from fairaxioms.decisions.decided_figures import AuditedGroup

_MOST_NAMED = 3


def decided_page(decided: "Decided", seed: int) -> Page:
    row, name = _clearest(decided)
    positives = POSITIVES
    if decided.positive:
        column, value = map(label, decided.positive)
        positives = f"A positive is someone with {value} under {column}; the others are negatives."
    plot = Plot(rates_figure(decided), "The part of each group that got a place, with its interval")
    return Page(
        f"Were the groups treated alike when {amount(decided.k)} went to the "
        f"{people(decided.people)} in {label(decided.source)}?",
        _verdict(decided),
        [_gap(row, name), _basis(decided)],
        _chart(decided, row, name),
        [Fold("All groups and rates", [plot, *decided.document()])],
        seed,
        decided.warnings,
        bool(decided.differing),
        positives,
    )


def _clearest(decided: "Decided") -> tuple["AuditedGroup", str]:
    """The group and the rate that are hardest to put down to luck. A gap among positives or
    negatives comes first, since groups may deserve different selection rates."""

    def doubt(pair: tuple["AuditedGroup", str]) -> tuple[bool, bool, float]:
        rate = pair[0].rates[pair[1]]
        p_value = 2 if rate.p_value is None else rate.p_value
        return not rate.differs, rate.differs and pair[1] == "selection", p_value

    return min(((row, name) for row in decided.largest_first for name in row.rates), key=doubt)


def _verdict(decided: "Decided") -> str:
    if len(decided.groups) < 2:
        return "Not decided. The table has only one group."
    if not (names := list(map(group_label, decided.differing))):
        return "No difference was found that luck could not explain."
    differ = count(len(names), "group differs", "groups differ")
    return f"No: {differ} from the rest by more than luck explains: {listing(names, _MOST_NAMED)}."


def _gap(row: "AuditedGroup", name: str) -> str:
    rate = row.rates[name]
    said = f"Of the {WHOSE_RATE[name]} in group {group_label(row.group)}, "
    said += f"{percent(rate.value)} got a place"
    if rate.rest is None:
        return f"{said}."
    said += f", against {percent(rate.rest)} in the other groups"
    if rate.value != rate.rest:
        said += f": a gap of {points(abs(rate.value - rate.rest))}"
    if not rate.differs:
        return (
            f"{said}. That is the nearest to a clear difference. It does not show that the groups "
            "were treated alike: with few people, even a wide gap can be luck."
        )
    said += ". Luck alone would give a gap this clear, in any group, less than once in 20 times."
    if name == "selection":
        said += " A gap of this kind can be fair, if some groups have more positives than others."
    return said


def _basis(decided: "Decided") -> str:
    if decided.efficiency is None or decided.uniform_efficiency is None:
        return "The table has no outcomes, so it cannot tell who the positives are."
    real = decided.rates_from == "outcomes"
    return (
        "Who is a positive is estimated from the scores, taken as probabilities. "
        * (not real)
        + f"Of the places, {decimal(decided.efficiency)} {'went to' if real else 'would reach'} "
        f"positives, against {decimal(decided.uniform_efficiency)} for a plain lottery."
    )


def _chart(decided: "Decided", quoted: "AuditedGroup", name: str) -> Chart:
    def line(row: "AuditedGroup") -> ChartLine:
        rate = row.rates[name]
        bar = Bar(rate.value, percent(rate.value), rate.interval)
        size = f"{decimal(rate.people)} {WHOSE_RATE[name]}"
        return ChartLine(f"{group_label(row.group)} ({size})", [bar], row is quoted)

    lines = [line(quoted)]
    if (rest := quoted.rates[name].rest) is not None and len(decided.groups) > 2:
        lines.append(ChartLine("All other groups together", [Bar(rest, percent(rest))], True))
    lines += [line(row) for row in decided.largest_first if row is not quoted and name in row.rates]
    caption = (
        f"How many of each group's {WHOSE_RATE[name]} got a place, going by the column "
        f"{label(decided.column)}. A black line is a 95% interval."
    )
    return Chart(caption, lines)
