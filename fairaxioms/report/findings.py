"""Verdicts and counterexamples, as the plain text and bar lengths that the page shows."""

from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from allocators import Bucket
from allocators.labels import group_name
from allocators.numbers import readable
from axioms import Counterexample, Report, Result
from axioms.core.intervals import bounds
from axioms.core.wording import count, listing, number, people
from axioms.judging.examiner import Breach
from fairaxioms.population.affected import leavers, names, parties

if TYPE_CHECKING:
    from fairaxioms.population.loading import Population

_DIGITS = 4
_MOST_ROWS = 10
_MOST_SENTENCES = 3

QUESTIONS = {
    "feasibility": "Are exactly the places on offer handed out?",
    "equalized_odds": "Do equally deserving people fare the same in every group?",
    "resource_monotonicity": "With more places, does everyone keep their chance?",
    "consistency": "If people leave with their share, do the rest keep theirs?",
    "population_monotonicity": "If rivals withdraw, does everyone keep their chance?",
    "optimality": "Is it as effective as a fair rule can be?",
    "score_order": "Within a group, does a better score never hurt?",
    "anonymity": "Do the names and the order of the groups make no difference?",
    "scale_invariance": "With everything multiplied, do the chances stay the same?",
    "envy_freeness": "Does everyone have the same chance?",
    "equal_opportunity": "Do deserving people fare the same in every group?",
    "demographic_parity": "Does every group have the same average chance?",
}
_ANSWERS = {
    "violated": "No",
    "not_found": "No exception found",
    "proved": "Yes, proved",
    "unknown": "Not decided",
    "error": "The rule failed",
}


class Bar(NamedTuple):
    length: float  # In percent of the longest bar in the picture.
    chance: str
    exact: str
    people: str


class Line(NamedTuple):
    group: str
    probability: str
    bars: list[Bar | None]
    affected: bool


class Picture(NamedTuple):
    change: str
    sentences: list[str]
    headings: list[str]
    lines: list[Line]
    hidden: str


class Verdict(NamedTuple):
    result: Result
    question: str
    answer: str
    detail: str
    picture: Picture | None
    smaller: Picture | None
    who: list[str]


def verdicts(report: Report, population: "Population | None") -> list[Verdict]:
    return [
        Verdict(
            result,
            result.statement if result.own_axiom else QUESTIONS[result.axiom],
            _answer(result),
            _detail(report, result),
            picture(result.counterexample) if result.counterexample else None,
            picture(result.shrunk) if result.shrunk else None,
            who_is_affected(result, population) if population else [],
        )
        for result in report
    ]


def percent(value: Any, digits: int = _DIGITS) -> str:
    """So many digits, except that what is not 0 or 1 never looks like it."""
    if value is None:
        return "undefined"
    share = bounds(value)[0]
    text = f"{float(share) * 100:.{digits}g}"
    return "almost 100%" if text == "100" and share < 1 else f"{Decimal(text):f}%"


def _digits(old: Any, new: Any) -> int:
    """The fewest digits that show a change, if any do."""
    showing = (n for n in range(_DIGITS, 16) if percent(old, n) != percent(new, n))
    return next(showing, _DIGITS)


def _in_percent(breach: Breach) -> str:
    digits = _digits(*breach.values)
    first, second = (percent(value, digits) for value in breach.values)
    return breach.says if breach.total or first == second else breach.worded(first, second)


def _short_budget(text: str, k: Any) -> str:
    """A budget that is a long fraction, as a decimal."""
    long = number(k)
    return text.replace(long, readable(k, 0)) if "/" in long and len(long) > 9 else text


def _answer(result: Result) -> str:
    if result.own_axiom:
        return "Broken" if result.status == "violated" else _ANSWERS[result.status]
    if result.only_case:
        return "Yes, for these people and places"
    return _ANSWERS[result.status]


def _detail(report: Report, result: Result) -> str:
    tolerance = f" Gaps up to {float(result.tolerance):g} were allowed." if result.tolerance else ""
    tolerance += f" {result.caveat}" if result.caveat else ""
    reason = report.expected.get(result.axiom)
    if result.status == "violated":
        return "" if reason is None else f"This is expected{': ' if reason else ''}{reason}."
    if result.status == "not_found":
        missing = " A violation was expected." if reason is not None else ""
        return f"{count(result.cases, 'case')} tried: {result.scope}.{tolerance}{missing}"
    return f"For {result.scope}.{tolerance}" if result.status == "proved" else result.reason or ""


def picture(found: Counterexample) -> Picture:
    rows, compares = found.telling_rows(_MOST_ROWS), len(found.problems) > 1
    shares = [share for row in rows for share in (row.old, row.new) if share is not None]
    longest = max((bounds(share)[1] for share in shares), default=0)

    def bar(bucket: Bucket | None, share: Any, group: Any, digits: int) -> Bar | None:
        if bucket is None:
            return None
        crowd = people(bucket.size)
        crowd += f", now in {group_name(bucket.group)}" if bucket.group != group else ""
        if share is None:
            return Bar(0, "no answer", "", crowd)
        length = max(0, float(100 * bounds(share)[0] / longest)) if longest > 0 else 0
        exact = number(share)
        return Bar(
            length, percent(share, digits), exact if "/" in exact and len(exact) < 10 else "", crowd
        )

    lines = []
    for row in rows:
        sides = [(row.before, row.old), (row.after, row.new)][: len(found.problems)]
        digits = _digits(row.old, row.new)
        bars = [bar(bucket, share, row.bucket.group, digits) for bucket, share in sides]
        group, probability = group_name(row.bucket.group), percent(row.bucket.probability)
        lines.append(Line(group, probability, bars, row.affected))
    when = ("Before: ", "After: ") if compares else ("",)
    headings = [
        w + _short_budget(count(p.k, "place"), p.k)
        for w, p in zip(when, found.problems, strict=True)
    ]
    sentences = list(map(_in_percent, found.breaches[:_MOST_SENTENCES]))
    if len(found.breaches) > _MOST_SENTENCES:
        sentences.append(f"There are {len(found.breaches) - _MOST_SENTENCES:,} more like these.")
    hidden = len(found.rows()) - len(rows)
    change = _short_budget(found.change, found.problems[-1].k)
    return Picture(change, sentences, headings, lines, count(hidden, "more line") * bool(hidden))


def who_is_affected(result: Result, population: "Population") -> list[str]:
    involved, lines = parties(result, population), []
    for party in involved[:_MOST_ROWS]:
        rows = listing(names(party, population, 12), 13)
        if party.leaving:
            lines.append(f"Leaving: {leavers(party, rows)}.")
        if party.affected:
            digits = _digits(party.old, party.new)
            after = "" if party.new is None else f", then {percent(party.new, digits)}"
            lines.append(f"A chance of {percent(party.old, digits)}{after}: {rows}.")
    if len(involved) > _MOST_ROWS:
        lines.append(f"And {count(len(involved) - _MOST_ROWS, 'more set')} of people.")
    return lines
