"""A counterexample in a few sentences and one chart, with the user's own scores and nobody's id.

The checker's own sentences name people, so the change is worded afresh from the two runs.
"""

from string import ascii_uppercase
from typing import TYPE_CHECKING, Any, cast

from allocators import Bucket, Q
from axioms import Result
from axioms.declarations import People, Person
from axioms.reporting import (
    Breach,
    Estimate,
    Row,
    TextTable,
    Together,
    bounds,
    decimal,
    listing,
    people,
    rate_of,
    sentence,
)
from fairaxioms.report.page import Bar, Chart, ChartLine, label
from fairaxioms.report.wording import (
    amount,
    chance_bar,
    figure,
    group_label,
    own_score,
    percent,
    telling_digits,
)

if TYPE_CHECKING:
    from fairaxioms.population.loading import TablePopulation

_MOST_ROWS, _MOST_NAMED, _LONGEST_QUOTE = 6, 3, 200

_PLAINER = {
    "true-positive rate": "chance for positives",
    "false-positive rate": "chance for negatives",
    "mean share": "average chance",
    "share": "chance",
    "} gets {": "} has a chance of {",
}
_TOTALS = {
    "feasibility": ("Places on offer", "Places handed out"),
    "optimality": ("Places for positives, under this rule", "Under the best fair rule"),
    "floor": ("Places that they get", "The least that they are due"),
    "cap": ("The most that they may get", "Places that they get"),
}


class CaseStory:
    """`population` is the table that the counterexample is about, if there is one."""

    def __init__(self, result: Result, population: "TablePopulation | None") -> None:
        assert result.counterexample is not None
        self._result, self._found, self._population = result, result.counterexample, population
        self._breach = self._found.breaches[0]
        self._first, self._last = self._found.problems[0], self._found.problems[-1]
        self._table = self._first.population
        self._of_persons = isinstance(self._table, People)
        rows = self._found.rows()
        compares = len(self._found.problems) > 1
        self._changed = [row for row in rows if compares and row.before != row.after]
        self._mover = self._find_mover()
        self._rows = self._telling(rows)

    @property
    def text(self) -> str:
        # What one draw does, such as picking someone twice, may explain the first breach.
        second = () if self._result.own_axiom else self._found.breaches[1:2]
        draws = [one for one in second if "{0}" not in one.template]
        return " ".join([self._change(), *map(self._clash, [self._breach, *draws])])

    @property
    def chart(self) -> Chart:
        if not any(isinstance(one, Bucket) for one in self._breach.who):
            return self._two_values()
        series = [amount(problem.k) for problem in self._found.problems]
        if len(series) > 1:
            series = [f"Before, with {series[0]}", f"After, with {series[1]}"]
        shown = sum(row.bucket.size for row in self._rows)
        others = self._table.size - shown
        caption = "Each person's chance of a place, in this case."
        caption += f" Not shown: {people(others)}." if others > 0 else ""
        return Chart(caption, list(map(self._line, self._rows)), series)

    def _two_values(self) -> Chart:
        """For a breach that is about groups or totals, and so about no one person."""
        template, values, who, _, total = self._breach
        names = [sentence(self._name(one)) for one in who]
        if "Someone" in names:
            word = "" if self._result.own_axiom else self._result.axiom.partition(":")[0]
            names = list(_TOTALS.get(word, ("The first value", "The second value")))
        bars = [chance_bar(one, telling_digits(*values)) for one in values]
        if total or "{0}" not in template:
            bars = [Bar(rate_of(one), _number(one)) for one in values]
        lines = [ChartLine(name, [bar]) for name, bar in zip(names, bars, strict=True)]
        return Chart("The two figures that this case compares.", lines)

    def _find_mover(self) -> Row | None:
        """The one person whose own entry changes, as a row of their own."""
        changed = self._changed
        if self._of_persons:
            alone = len(changed) == 1 and changed[0].before and changed[0].after
            return changed[0] if alone else None
        if sorted(map(_growth, changed)) != [-1, 1]:
            return None
        source, target = sorted(changed, key=_growth)
        was, now = (row.bucket._replace(size=Q(1)) for row in (source, target))
        if was.group != now.group or target.after not in self._breach.who:
            return None
        return Row(was, was, source.old, now, target.new, True)

    def _telling(self, rows: list[Row]) -> list[Row]:
        """Those who change, those whom the text quotes, and then others. Bystanders are
        shown only in a small case that has no real rows."""
        if self._mover and not self._of_persons:
            return [self._mover]
        ranks = self._found.ranks()
        whole = len(rows) <= _MOST_ROWS and not self._of_persons
        others = [row for row in rows if row.affected or whole]
        others.sort(key=lambda row: ranks.get(row.after or row.bucket, len(ranks)))
        chosen = [
            *self._changed[:_MOST_NAMED],
            *filter(self._is_quoted, rows),
            *others[:_MOST_ROWS],
        ]
        return list({id(row): row for row in chosen}.values())[:_MOST_ROWS]

    def _is_quoted(self, row: Row) -> bool:
        named = [one for one in self._breach.who if isinstance(one, Bucket)]
        return row is self._mover or row.after in named or row.before in named

    def _name(self, who: Any) -> str:
        if not isinstance(who, Bucket):
            # An axiom of the user's own may give anything here, such as an id.
            known = who in self._table.groups or who in self._last.population.groups
            return f"group {group_label(who)}" if known else "someone"
        if not isinstance(who, Person):
            crowd = "the person" if who.size == 1 else f"each of the {people(who.size)}"
            return (
                f"{crowd} in group {group_label(who.group)} with {own_score(who, self._population)}"
            )
        names = [row.bucket.name for row in self._rows]
        return (
            f"person {ascii_uppercase[names.index(who.name)]}" if who.name in names else "someone"
        )

    def _change(self) -> str:
        before, after, changed = self._first.k, self._last.k, self._changed
        if len(self._found.problems) == 1:
            size = self._table.size
            return f"There {'is' if before == 1 else 'are'} {amount(before)} for {people(size)}."
        places = f"the number of places goes from {figure(before)} to {figure(after)}"
        if not changed and before != after:
            return f"{sentence(places)}."
        if self._mover and before == after:
            return self._edit(self._mover)
        gone = self._table.size - self._last.population.size
        if changed and all(_growth(row) < 0 for row in changed):
            who = listing(list(map(self._leavers, changed[:_MOST_NAMED])))
            who = who if len(changed) <= _MOST_NAMED else people(gone)
            leave = f"{sentence(who)} {'leaves' if gone == 1 else 'leave'}"
            return f"{leave}." if before == after else f"{leave}, and {places}."
        if not self._of_persons:
            return label(self._found.change, _LONGEST_QUOTE)
        return "The table is changed." if changed else "The same rows come in another order."

    def _leavers(self, row: Row) -> str:
        if self._of_persons:
            return self._name(row.bucket)
        score = own_score(row.bucket, self._population)
        crowd = "one person" if _growth(row) == -1 else people(-_growth(row))
        return f"{crowd} in group {group_label(row.bucket.group)} with {score}"

    def _edit(self, row: Row) -> str:
        if not self._of_persons:
            was, now = (own_score(one, self._population) for one in (row.before, row.after))
            group = group_label(row.bucket.group)
            return f"One person in group {group} goes from {was} to {now}."
        old, new = row.before.row, row.after.row
        column = next(name for name in old if old[name] != new[name])
        says = f"For {self._name(row.bucket)}, the entry under {label(column)} changes"
        if isinstance(old[column], str) or isinstance(new[column], str):
            return f"{says}."  # Text could be a name.
        return f"{says} from {_cell(old[column])} to {_cell(new[column])}."

    def _clash(self, breach: Breach) -> str:
        template, own = breach.template, self._result.own_axiom
        if own and self._of_persons:
            template = "The test compares {0} with {1}."  # Its own sentence may have an id in it.
        for term, plain in () if own else _PLAINER.items():
            template = template.replace(term, plain)
        digits = telling_digits(*breach.values)
        values = [_number(one) if breach.total else percent(one, digits) for one in breach.values]
        who, other = map(self._name, breach.who)
        said = sentence(template.format(*values, who=who, other=other))
        return label(said, _LONGEST_QUOTE) if own else said

    def _titles(self) -> list[str]:
        """The columns that the checker's own account shows, and so that a page may."""
        parts = (one for one in self._found.tables() if isinstance(one, Together))
        tables = (one for part in parts for one in part.blocks if isinstance(one, TextTable))
        return [title for table in tables for title in table.rows[0]]

    def _line(self, row: Row) -> ChartLine:
        member, digits = row.bucket, telling_digits(row.old, row.new)
        if quoted := self._is_quoted(row):
            digits = telling_digits(*self._breach.values)
        if isinstance(member, Person):
            name, score = sentence(self._name(member)), cast(People, self._table).columns.score
            if score is not None and score in self._titles():
                name += f", {label(score, 20)} {_cell(member.row[score])}"
        else:
            name = f"{group_label(member.group)}, {own_score(member, self._population)}"
            crowd = people(member.size)
            if row.after and row.before and _growth(row):
                crowd += f", then {int(row.after.size):,}"
            name += f" ({crowd})"
        sides = [(row.before, row.old), (row.after, row.new)][: len(self._found.problems)]
        bars = [chance_bar(share, digits) if who else Bar(0, "not there") for who, share in sides]
        return ChartLine(name, bars, quoted)


def _growth(row: Row) -> Any:
    return (row.after.size if row.after else 0) - (row.before.size if row.before else 0)


def _number(value: Any) -> str:
    if isinstance(value, Estimate):
        return f"about {decimal(value.rate)}"
    return " to ".join(dict.fromkeys(map(decimal, bounds(value))))


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "blank" if value is None else label(str(value).removesuffix(" 00:00:00"), 20)
