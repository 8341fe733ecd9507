"""A counterexample, as the plain text and bar lengths that a page shows."""

import re
from decimal import Decimal
from typing import Any, NamedTuple

from allocators import Bucket, Q
from allocators.labels import group_name
from allocators.numbers import readable
from axioms import Counterexample
from axioms.declarations import ID, People, Person
from axioms.reporting import Breach, Row, bounds, count, listing, number, people

_DIGITS = 4
_MOST_ROWS, _MOST_COLUMNS = 10, 7
_MOST_SENTENCES = 3
_LONG_PROBABILITY = re.compile(r"(?<=probability )([0-9]+/[1-9][0-9]+)")


class Bar(NamedTuple):
    length: float  # In percent of the longest bar in the picture.
    chance: str
    exact: str
    people: str


class Line(NamedTuple):
    cells: list[str]
    bars: list[Bar | None]
    affected: bool


class Picture(NamedTuple):
    change: str
    sentences: list[str]
    columns: list[str]  # Those that describe a line, before the bars.
    headings: list[str]
    lines: list[Line]
    hidden: str


def picture(found: Counterexample) -> Picture:
    rows, compares = found.telling_rows(_MOST_ROWS), len(found.problems) > 1
    shares = [share for row in rows for share in (row.old, row.new) if share is not None]
    longest = max((bounds(share)[1] for share in shares), default=0)
    table = found.problems[0].population
    columns = _columns(table, rows) if isinstance(table, People) else None
    certain = columns is not None and all(share in (0, 1) for share in shares)

    def bar(bucket: Bucket | None, share: Any, group: Any, digits: int) -> Bar | None:
        if bucket is None:
            return None
        crowd = people(bucket.size)
        crowd += f", now in {group_name(bucket.group)}" if bucket.group != group else ""
        crowd *= columns is None
        if share is None:
            return Bar(0, "no answer", "", crowd)
        if certain:
            return Bar(100 * int(share), "picked" if share else "not picked", "", crowd)
        length = max(0, float(100 * bounds(share)[0] / longest)) if longest > 0 else 0
        exact = number(share)
        return Bar(
            length, percent(share, digits), exact if "/" in exact and len(exact) < 10 else "", crowd
        )

    lines = []
    for row in rows:
        sides = [(row.before, row.old), (row.after, row.new)][: len(found.problems)]
        digits = telling_digits(row.old, row.new)
        bars = [bar(bucket, share, row.bucket.group, digits) for bucket, share in sides]
        if columns is None:
            cells = [group_name(row.bucket.group), percent(row.bucket.probability)]
        else:
            cells = [_cell(row, name) for name in columns]
        lines.append(Line(cells, bars, row.affected))
    when = ("Before: ", "After: ") if compares else ("",)
    headings = [
        w + _short_budget(count(p.k, "place"), p.k)
        for w, p in zip(when, found.problems, strict=True)
    ]
    sentences = [_with_decimals(_in_percent(one)) for one in found.breaches[:_MOST_SENTENCES]]
    if len(found.breaches) > _MOST_SENTENCES:
        sentences.append(f"And {len(found.breaches) - _MOST_SENTENCES:,} more like these.")
    hidden = len(found.rows()) - len(rows)
    change = _short_budget(_with_decimals(found.change), found.problems[-1].k)
    more = [count(hidden, "more line")] * bool(hidden)
    if isinstance(table, People) and (unseen := len(table.members[0].row) - len(columns or ())):
        more.append(count(unseen, "more column"))
    return Picture(change, sentences, columns or ["Group", "Score"], headings, lines, listing(more))


def _columns(table: People, rows: list[Row]) -> list[str]:
    """As many as fit, in the table's order: first those with a job, then those that differ."""
    titles, jobs = list(table.members[0].row), table.columns
    varied = [name for name in titles if len({_cell(row, name) for row in rows}) > 1]
    wanted = dict.fromkeys([ID, jobs.group, jobs.score, *jobs.privileges, *varied, *titles])
    shown = [name for name in wanted if name is not None][:_MOST_COLUMNS]
    return [name for name in titles if name in shown]


def _cell(row: Row, name: str) -> str:
    """With an arrow, if the change is to this cell."""
    values = [person.row[name] for person in (row.before, row.after) if isinstance(person, Person)]
    words = (
        ("yes" if value else "no") if type(value) is bool else "" if value is None else str(value)
        for value in values
    )
    return " \N{RIGHTWARDS ARROW} ".join(dict.fromkeys(words))


def percent(value: Any, digits: int = _DIGITS) -> str:
    """So many digits, except that what is not 0 or 1 never looks like it."""
    if value is None:
        return "undefined"
    low, high = (_percent(end, digits) for end in bounds(value))
    return low if low == high else f"{low} to {high}"


def _percent(share: Q, digits: int) -> str:
    text = f"{float(share) * 100:.{digits}g}"
    return "almost 100%" if text == "100" and share < 1 else f"{Decimal(text):f}%"


def telling_digits(old: Any, new: Any) -> int:
    """The fewest digits that show a change, if any do."""
    showing = (n for n in range(_DIGITS, 16) if percent(old, n) != percent(new, n))
    return next(showing, _DIGITS)


def _in_percent(breach: Breach) -> str:
    digits = telling_digits(*breach.values)
    first, second = (percent(value, digits) for value in breach.values)
    return breach.says if breach.total or first == second else breach.worded(first, second)


def _with_decimals(text: str) -> str:
    """Calibrated probabilities are fractions that nobody can read, and the picture has percents."""
    return _LONG_PROBABILITY.sub(lambda found: f"{found[0]} ({percent(Q(found[1]))})", text)


def _short_budget(text: str, k: Any) -> str:
    """A budget that is a long fraction, as a decimal."""
    long = number(k)
    return text.replace(long, readable(k, 0)) if "/" in long and k.denominator > 9 else text
