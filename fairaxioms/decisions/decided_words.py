"""Decisions already made, as the cells and sentences that the terminal and the page both show."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from allocators import Q
from allocators.labels import group_name
from axioms.reporting import Document, Section, TextTable, Together, count, decimal, listing, people
from fairaxioms.decisions.comparison_words import percent, points
from fairaxioms.decisions.rates import gap
from fairaxioms.decisions.reference import fair_size

if TYPE_CHECKING:
    from fairaxioms.decisions.decided_figures import AuditedGroup, DecidedFigures
    from fairaxioms.decisions.disparities import Rate
    from fairaxioms.decisions.inversions import Contender
    from fairaxioms.decisions.reference import SelectionRatio

WHOSE_RATE = {"selection": "people", "true_positive": "positives", "false_positive": "negatives"}

_MOST_NAMED = 12
_QUESTIONS = {
    "selection": "Is every group chosen as often?",
    "true_positive": "Are the positives of every group chosen as often?",
    "false_positive": "Are the negatives of every group chosen as often?",
}


class QuestionAnswered(NamedTuple):
    """A question, and the parts of its answer in the order in which they are shown."""

    question: str
    summary: str
    table: Sequence[list[str]] = ()
    items: Sequence[str] = ()
    note: str = ""


def document(decided: "DecidedFigures") -> Document:
    sections = [
        Section(
            f"{question}\n{summary}", [Together([TextTable(table) if table else "", *items, note])]
        )
        for question, summary, table, items, note in answers(decided)
    ]
    return [headline(decided), verdict(decided), *sections, method(decided)]


def headline(decided: "DecidedFigures") -> str:
    basis = {
        "outcomes": "The rates are from the real outcomes.",
        "scores": "The true-positive and false-positive rates take the scores as probabilities, "
        "after any calibration, and are right if those are.",
        None: "For true-positive and false-positive rates too, name a column with --outcome.",
    }[decided.rates_from]
    if decided.positive:
        basis += " A positive is someone whose {!r} is {!r}.".format(*decided.positive)
    return (
        f"The column {decided.column!r} gives {count(decided.k, 'place')} among "
        f"{people(decided.people)}. {basis}"
    )


def verdict(decided: "DecidedFigures") -> str:
    if len(decided.groups) < 2:
        return "The table has one group, so there is no gap to measure."
    if not (names := list(map(group_name, decided.differing))):
        return (
            "No group differs from the rest beyond chance. That does not prove the rates equal: "
            "the intervals show how far apart they could be."
        )
    found = {name for row in decided.groups for name, rate in row.rates.items() if rate.differs}
    said = (
        f"{count(len(names), 'group differs', 'groups differ')} from the rest beyond chance, in "
        f"{listing([_words(name) for name in _QUESTIONS if name in found])} rates: "
        f"{listing(names, _MOST_NAMED)}."
    )
    if found == {"selection"} and decided.rates_from:
        said += " Equalized odds allows that, where some groups have more positives than others."
    return said


def answers(decided: "DecidedFigures") -> Iterator[QuestionAnswered]:
    if len(decided.groups) > 1:
        yield from (_rate_answer(decided, rate) for rate in _QUESTIONS if _has(decided, rate))
        yield _ratio_answer(decided)
    else:
        (only,) = decided.groups
        rates = [f"{_words(name)} rate: {_with_interval(one)}" for name, one in only.rates.items()]
        yield QuestionAnswered(
            "Who was chosen?", "The rates, with their 95% intervals:", items=rates
        )
    if decided.rates_from:
        yield QuestionAnswered("Did the places reach the positives?", _efficiency(decided))
    if decided.inversions:
        yield _inversion_answer(decided)


def method(decided: "DecidedFigures") -> str:
    lottery = decided.lottery
    return (
        "Each group is tested against everyone else, so its size counts. 'By luck' is a corrected "
        f"p-value: the part of {lottery.draws:,} lotteries, blind to groups, that left any group "
        "as far out in any of the rates. Below 5%, the group differs beyond chance. These figures "
        f"are sampled: each is within {100 * lottery.margin:.1f} points, 19 times in 20."
    ) * (len(decided.groups) > 1)


def _has(decided: "DecidedFigures", name: str) -> bool:
    return any(name in row.rates for row in decided.groups)


def _words(name: str) -> str:
    return name.replace("_", "-")


def _rate_answer(decided: "DecidedFigures", name: str) -> QuestionAnswered:
    rated = [(row, row.rates[name]) for row in decided.largest_first if name in row.rates]
    who = WHOSE_RATE[name]
    expected = "expected " * (name != "selection" and decided.rates_from == "scores")
    table = [
        [
            *("group", expected + who, "chosen", f"{_words(name)} rate", "95% interval"),
            *("everyone else", "by luck", "differs"),
        ]
    ]
    for row, rate in rated:
        table.append(
            [
                group_name(row.group),
                *(decimal(rate.people), decimal(rate.people * rate.value), _percent(rate.value)),
                _between(rate.interval, _percent),
                "-" if rate.rest is None else _percent(rate.rest),
                _chance(rate.chance, decided.lottery.draws),
                _direction(rate),
            ]
        )
    lacking = [group_name(row.group) for row in decided.groups if name not in row.rates]
    note = f"There are no {who} in {listing(lacking, _MOST_NAMED)}." * bool(lacking)
    return QuestionAnswered(_QUESTIONS[name], _rate_summary(name, rated), table, note=note)


def _rate_summary(name: str, rated: Sequence[tuple["AuditedGroup", "Rate"]]) -> str:
    rates = f"{_words(name)} rate"
    if len(rated) < 2:
        return f"Only one group has a {rates}, so there is no gap."
    if not (widest := gap(rate.value for _, rate in rated)):
        return f"All groups have the same {rates}."
    sides = []
    for side in ("lower", "higher"):
        if names := [group_name(row.group) for row, rate in rated if _direction(rate) == side]:
            sides.append(f"{side} in {listing(names, _MOST_NAMED)}")
    answer = f"No group's {rates} differs from the rest beyond chance."
    if sides:
        answer = f"Beyond chance, the {rates} is {'; and '.join(sides)}."
    # The widest gap of all is usually that of the smallest group, and says little.
    least = fair_size([rate.people for _, rate in rated])
    telling = [rate.value for _, rate in rated if rate.people >= least or rate.differs]
    if (narrower := gap(telling)) == widest or narrower is None:
        return f"{answer} The gap in {rates}s is {points(widest)}."
    small = count(len(rated) - len(telling), "small group")
    return f"{answer} Without {small}, the gap in {rates}s is {points(narrower)}."


def _direction(rate: "Rate") -> str:
    if not rate.differs or rate.rest is None:
        return ""
    return "lower" if rate.value < rate.rest else "higher"


def _chance(chance: Q | None, draws: int) -> str:
    if chance is None:
        return "-"
    return percent(chance) if chance else f"under {percent(Q(1, draws))}"


def _percent(value: float | Q) -> str:
    """One decimal, so that a column lines up, or more where a rate would look like 0 or 100%."""
    if 0 < value < 0.01:
        return percent(Q(value))
    return "over 99.9%" if 0.999 < value < 1 else f"{float(value):.1%}"


def _between(ends: Sequence[float], show: Callable[[float], str]) -> str:
    return " to ".join(map(show, ends))


def _with_interval(rate: "Rate") -> str:
    return f"{_percent(rate.value)} ({_between(rate.interval, _percent)})"


def _ratio_answer(decided: "DecidedFigures") -> QuestionAnswered:
    question = "Is any group chosen less than four fifths as often as the reference?"
    reference = f"The reference is {group_name(decided.reference)}"
    if not decided.reference_named:
        sizes = [row.people for row in decided.groups]
        reference += ", the most chosen group"
        if min(sizes) < (least := fair_size(sizes)):
            reference += f" of {people(least)} or more"
    ratios = [(row, row.ratio) for row in decided.largest_first if row.ratio]
    if not ratios:
        advice = " Name another group with --reference." * bool(decided.k)
        return QuestionAnswered(
            question, f"{reference}. Nobody in it was chosen, so there are no ratios.{advice}"
        )

    table = [["group", "selection rate", "ratio", "interval", "below 4/5"]]
    for row, ratio in ratios:
        interval = _between(ratio.interval, "{:.2f}".format)
        cells = _percent(row.mean_share), _ratio(ratio), interval, _mark(ratio)
        if row.group == decided.reference:
            cells = (*cells[:2], "the reference", "")
        table.append([group_name(row.group), *cells])
    sentences = [f"{reference}."]
    for mark, lead in (
        ("clearly", "Clearly below four fifths"),
        ("uncertain", "Below it here, but with an interval that reaches four fifths"),
    ):
        if names := [group_name(row.group) for row, ratio in ratios if _mark(ratio) == mark]:
            sentences.append(f"{lead}: {listing(names, _MOST_NAMED)}.")
    sentences += ["No group is below four fifths."] * (len(sentences) == 1)
    note = "These intervals are wide enough to hold for all groups together, about 19 times in 20."
    return QuestionAnswered(question, " ".join(sentences), table, note=note)


def _ratio(ratio: "SelectionRatio") -> str:
    """What is below four fifths never looks like it is not."""
    return f"{min(float(ratio.value), 0.79) if ratio.below_four_fifths else float(ratio.value):.2f}"


def _mark(ratio: "SelectionRatio") -> str:
    return "clearly" if ratio.clearly_below else "uncertain" * ratio.below_four_fifths


def _efficiency(decided: "DecidedFigures") -> str:
    assert decided.efficiency is not None and decided.uniform_efficiency is not None
    real = decided.rates_from == "outcomes"
    said = (
        f"Of the places, {decimal(decided.efficiency)} "
        f"{'went to' if real else 'are expected to reach'} positives. "
        f"A plain lottery would expect {decimal(decided.uniform_efficiency)}."
    )
    if decided.fair_efficiency is None:
        return said
    return (
        f"{said} The most under exactly equalized odds is {decimal(decided.fair_efficiency)}"
        f"{', on scores calibrated to the outcomes' * real}. It is set by the group whose scores "
        "tell the least, however small."
    )


def _inversion_answer(decided: "DecidedFigures") -> QuestionAnswered:
    def who(one: "Contender") -> str:
        return f"row {one.row} ({group_name(one.group)}, score {one.score})"

    question, found = "Did a worse score beat a better one?", decided.inversions
    if not (found and found.pairs):
        return QuestionAnswered(question, "Nobody won while someone with a better score lost.")
    return QuestionAnswered(
        question,
        f"In {found.pairs:,} of the {count(found.possible_pairs, 'pair')} of a winner and a loser "
        f"({percent(Q(found.pairs, found.possible_pairs))}), the winner had the worse score; "
        f"{found.within_groups:,} of those {'is' if found.within_groups == 1 else 'are'} inside "
        "one group. The widest:",
        items=[f"{who(one.won)} won, and {who(one.lost)} lost" for one in found.examples],
    )
