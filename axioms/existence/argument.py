"""A certificate in words, for a reader with a pencil."""

import re
from string import ascii_lowercase

from allocators import Bucket, Q
from allocators.labels import group_name
from allocators.numbers import Quantity
from axioms.core.documents import Block, Document, Math, Section, TextTable
from axioms.core.wording import listing, people, probability
from axioms.existence.certificate import WeightedSum
from axioms.existence.linear import as_constraint
from axioms.existence.rows import RATIO, ProgramRow, RowWriter
from axioms.existence.steps import WeightedRow

_LETTERS = ascii_lowercase.replace("k", "").replace("t", "")
_RATES = {"tpr": "true-positive rates", "fpr": "false-positive rates", "parity": "mean shares"}
_PLAIN = {
    "budget": "the budget is spent",
    "lower": "no share is negative",
    "upper": "no share is above 1",
}


def explain(total: WeightedSum, steps: tuple[WeightedRow, ...]) -> Document:
    """Write a checked certificate out: its runs, its weighted rows, and their sum."""
    names = _Names(total.writer)
    table = [["weight", "row", "where", "because"]]
    for (weight, row), step in zip(total.rows, steps, strict=True):
        left, right = map(names.formula, row.sides)
        relation = "=" if row.obligation.equal else ">="
        why = _why(step, row, consistent=total.writer.consistent)
        table.append([str(weight), _math(f"{left} {relation} {right}"), names.place(row), why])
    if total.ratio is None:
        lead = "Any rule that kept them would meet these rows:"
        end = f"0 >= {-total.constant}, which is false."
    else:
        lead = "A rule that keeps them, and always has t times the fair optimum, meets these rows:"
        end = f"{total.constant} >= {_term(total.slope, 't')}, so t is at most {total.ratio}."
    last = f"Multiply each row by its weight, and add. The shares cancel, and leave {end}"
    return *names.runs(), Section(lead, [TextTable(table)]), last


class _Names:
    """A share is a letter for its bucket and the number of its run, such as b2."""

    def __init__(self, writer: RowWriter) -> None:
        self._writer = writer
        kinds = dict.fromkeys(bucket[:2] for run in writer.runs for bucket in run.instance.buckets)
        self._letters = {
            kind: _LETTERS[index % len(_LETTERS)] * (1 + index // len(_LETTERS))
            for index, kind in enumerate(kinds)
        }
        self._parts: dict[tuple[int, tuple[Bucket, ...]], str] = {}

    def formula(self, value: Quantity) -> str:
        terms, constant, _ = as_constraint(value)
        parts = [_term(terms[variable], self._variable(variable)) for variable in sorted(terms)]
        parts += [str(constant)] if constant or not parts else []
        return " + ".join(parts).replace("+ -", "- ")

    def place(self, row: ProgramRow) -> str:
        run, to, stay, _ = row.place
        if stay is not None:
            return f"run {run + 1}{self._primes(run, stay.buckets)}"
        return f"run {run + 1}" if to is None else f"runs {run + 1}, {to + 1}"

    def runs(self) -> Document:
        """A table for each run, and a line for each part of it that `place` was asked about."""
        blocks: list[Block] = []
        for number, run in enumerate(self._writer.runs):
            table = [["group", "probability", "people", "share"]] + [
                [group_name(group), probability(p), str(size), _math(self.formula(share))]
                for (group, p, size), share in zip(run.instance.buckets, run.shares, strict=True)
            ]
            title = f"Run {number + 1} has {people(run.instance.size)} and a budget of {run.k}."
            blocks.append(Section(title, [TextTable(table)]))
        for (number, stay), primes in self._parts.items():
            who = [
                f"{people(size)} in {group_name(group)} with probability {probability(p)}"
                for group, p, size in stay
            ]
            words = (
                f"Run {number + 1}{primes} is what remains of run {number + 1} when the others "
                "leave with their shares:"
            )
            blocks.append(Section(words, [f"{listing(who, len(who))}."]))
        return blocks

    def _variable(self, variable: int) -> str:
        if variable == RATIO:
            return "t"
        run, stay, bucket = self._writer.shares[variable]
        primes = "" if stay is None else self._primes(run, stay.buckets)
        return f"{self._letters[bucket[:2]]}{run + 1}{primes}"

    def _primes(self, run: int, stay: tuple[Bucket, ...]) -> str:
        earlier = sum(number == run for number, _ in self._parts)
        return self._parts.setdefault((run, stay), "'" * (earlier + 1))


def _math(text: str) -> Math:
    """The number of a share's run becomes a subscript."""
    return Math(text, re.sub(r"(?<=[a-z])\d+", r"_{\g<0>}", text).replace(">=", r"\ge"))


def _term(coefficient: Q, name: str) -> str:
    """As on paper: a, -2a, 3a/4."""
    above, bar, below = str(coefficient).partition("/")
    return f"{above[:-1] if above in ('1', '-1') else above}{name}{bar}{below}"


def _why(step: WeightedRow, row: ProgramRow, *, consistent: bool) -> str:
    if step.witness is not None:
        shares = ", ".join(map(str, step.witness))
        return f"{step.row}: the fair shares {shares} give the positives {_witnessed(row)}"
    if step.obligation is not None:
        why = step.row
    elif step.groups is not None:
        why = f"{listing([group_name(g) for g in step.groups])} have equal {_RATES[step.row]}"
    else:
        why = _PLAIN.get(step.row, step.row.replace("_", " "))
    return f"consistency keeps the shares, and {why}" if consistent and step.stay else why


def _witnessed(row: ProgramRow) -> Q:
    terms, constant, _ = as_constraint(row.sides[1])
    return terms.get(RATIO, constant)
