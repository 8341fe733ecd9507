"""A counterexample of a rule that apportions. Parties are public, so they keep their names."""

from typing import Any

from axioms import Counterexample
from axioms.reporting import count, number, rate_of
from fairaxioms.report.page import Bar, Chart, ChartLine, label

_LONGEST_TEXT = 400


def seats_story(found: Counterexample) -> tuple[str, Chart]:
    seats = [count(problem.k, "seat") for problem in found.problems]
    change = found.change or f"The parties divide {seats[0]}."
    text = f"{change} {found.breaches[0].says}"
    for name in sorted(map(str, found.problems[0].population.groups), key=len, reverse=True):
        text = text.replace(name, label(name))
    said = [label(text, _LONGEST_TEXT)]
    said += ["This rests on a tie."] * found.tied

    # A long chart keeps its first lines, so those that change come first.
    rows = sorted(found.rows(), key=lambda row: (row.before == row.after, row.old == row.new))
    lines = []
    for row in rows:
        sizes = dict.fromkeys(f"{int(one.size):,}" for one in (row.before, row.after) if one)
        name = f"{label(row.bucket.group)} (size {label(', then '.join(sizes), 48)})"
        bars = [_bar(one) for one in (row.old, row.new)[: len(seats)]]
        lines.append(ChartLine(name, bars, (row.after or row.before) in found.breaches[0].who))
    series = [f"Before, with {seats[0]}", f"After, with {seats[1]}"] if seats[1:] else seats
    return " ".join(said), Chart("Each party's seats, in this case.", lines, series)


def _bar(seats: Any) -> Bar:
    return Bar(0, "not there") if seats is None else Bar(rate_of(seats), label(number(seats)))
