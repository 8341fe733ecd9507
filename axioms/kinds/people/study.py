"""Experiments before the search: does the rule take its sample, what do its ints mean, and which
columns does it read?"""

import time
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from random import Random
from typing import Any

from allocators import InputError, Q
from axioms.core.kind import Guarded
from axioms.core.runs import Problem
from axioms.kinds.people.cells import is_number
from axioms.kinds.people.columns import MOST_MADE_UP, Columns
from axioms.kinds.people.domain import TableDomain
from axioms.kinds.people.generator import TableGenerator
from axioms.kinds.people.selector import Selector
from axioms.kinds.people.table import People, with_number
from axioms.kinds.people.winners import AnswerReader
from axioms.subjects.chance.seeding import seeded
from axioms.subjects.faults import BAD_ANSWER, HANG, SKIPPED, OutOfTime, RuleFault

_LENGTHS = (3, 4, 6, 6, 8, 8, 12, 12, 20, 20, 30, 40)
_MOST_PLACES = 50
_SURELY_QUICK = 1_000  # On more rows than this, a slow rule is not yet a faulty one.
_FAILED = object()


class NoPlaces(Enum):
    FINE = auto()
    FAILS = auto()
    GIVES = auto()


def some_tables(generator: TableGenerator) -> list[People]:
    domain, rng = generator.domain, Random(0)
    lengths = (min(length, domain.max_people or length) for length in _LENGTHS)
    return [generator.table(rng, max(domain.fewest, length)) for length in lengths]


class Study:
    """Each call has the same seed, so that a lottery's answer changes only with its table."""

    def __init__(
        self, rule: Selector, domain: TableDomain, tables: Sequence[People], guarded: Guarded
    ) -> None:
        self._rule, self._domain, self._guarded = rule, domain, guarded
        self._reader, self._rng = AnswerReader(rule.returns), Random(0)
        self._problems = [self._problem(table, 2 + n % 2) for n, table in enumerate(tables)]

    def _problem(self, table: People, part: int) -> Problem:
        places = min(_MOST_PLACES, max(1, len(table.members) // part))
        return Problem(table, Q(self._domain.budgets.clip(places)))

    def _answer(self, problem: Problem, *, readings: bool = False) -> Any:
        """Raises RuleFault."""
        people: Any = problem.population
        rule, reader, k, where = self._rule, self._reader, int(problem.k), self._domain.where

        def draw(inputs: Any) -> object:
            if where and not where(people.table, k):
                return _FAILED
            answer = rule.ask(table := people.table, k, inputs)
            if rule.returns == "chances":
                return reader.chances(answer, people)
            if readings and not rule.returns.startswith("column:"):
                return reader.readings(answer, people, k)
            return reader.winners(answer, table, people, k)

        rule.mark_eligible(people)
        return self._guarded(problem, seeded, draw, 0)[0]

    def _tried(self, problem: Problem, *, readings: bool = False) -> Any:
        """The search meets a failure again."""
        try:
            return self._answer(problem, readings=readings)
        except RuleFault as fault:
            # Ids from another column could pass for positions on a tiny table, and mislead.
            if not fault.is_local or (fault.kind == BAD_ANSWER and "--id" in fault.reason):
                raise
            return _FAILED

    def answers(self) -> bool:
        """Whether the rule's answer to the first table can be read."""
        try:
            return self._answer(self._problems[0], readings=True) is not _FAILED
        except (RuleFault, InputError) as error:
            if isinstance(error, RuleFault) and not error.is_local:
                raise
            return False

    def with_no_places(self) -> NoPlaces:
        """What the rule does at k = 0, on tables for which it answers otherwise."""
        seen = set()
        for problem in self._problems[:3]:
            if self._tried(problem) is _FAILED:
                continue
            try:
                answer = self._answer(Problem(problem.population, Q(0)))
            except RuleFault as fault:
                if not fault.is_local:
                    raise
                seen.add(NoPlaces.FINE if fault.kind == SKIPPED else NoPlaces.FAILS)
                continue
            if not self._gives_places(answer):
                return NoPlaces.FINE
            seen.add(NoPlaces.GIVES)
        return seen.pop() if len(seen) == 1 else NoPlaces.FINE

    def _gives_places(self, answer: Any) -> bool:
        has_chances = self._rule.returns == "chances"
        return answer is not _FAILED and bool(any(answer[0]) if has_chances else answer)

    def needs_real_ids(self) -> bool:
        """Whether the rule serves the sample's people, and nobody once they have other ids."""
        columns = self._domain.columns
        rows = columns.sample[: _LENGTHS[-1]]
        if not rows:
            return False
        renamed = [with_number(row, n, columns) for n, row in enumerate(rows, MOST_MADE_UP + 1)]
        real, strangers = People.of(rows, columns), People.of(renamed, columns)
        if self._gives_places(self._tried(self._problem(strangers, 2))):
            return False
        # If `eligible` turns strangers away too, the rule is right to leave the places empty.
        may_win = strangers.eligible is None or any(strangers.eligible)
        return may_win and self._gives_places(self._tried(self._problem(real, 2)))

    def try_whole_sample(self) -> None:
        """Raises RuleFault if the rule fails on the table that it was written for."""
        whole = People.of(self._rule.whole_sample, self._domain.columns)
        if not (whole.members and self._domain.allows_problem(problem := self._problem(whole, 3))):
            return
        try:
            self._answer(problem, readings=True)
        except RuleFault as fault:
            if fault.kind == SKIPPED or (fault.kind == HANG and whole.size > _SURELY_QUICK):
                return
            fault.lead = f"It fails on the whole sample as given, with k = {problem.k}."
            raise

    def reader(self) -> AnswerReader:
        """Call the rule on tables whose ids are no positions, and keep the readings that fit."""
        first: Any = self._problems[0].population
        ways = set(self._reader.ways(first))
        for table, k, _ in self._problems[:4] if len(ways) > 1 else ():
            for variant in (_far_apart(table), table):
                found = self._tried(Problem(variant, k), readings=True)
                if isinstance(found, dict) and ways.intersection(found):
                    ways.intersection_update(found)
        self._reader = self._reader._replace(ints=frozenset(ways))
        return self._reader

    def ignored(self, deadline: float) -> frozenset[str]:
        """The columns in which no change was seen to change who wins, or who is eligible."""
        columns = self._domain.columns
        if not (columns.sample or columns.further):
            return frozenset()
        self._deadline = deadline
        try:
            return self._ignored(columns)
        except OutOfTime:
            return columns.ignored

    def _ignored(self, columns: Columns) -> frozenset[str]:
        usual = [(problem, self._seen(problem)) for problem in self._problems]
        usual = [(problem, seen) for problem, seen in usual if seen[0] is not _FAILED]
        if not usual or any(self._seen(problem) != seen for problem, seen in usual[-3:]):
            return columns.ignored  # Its luck cannot be seeded, so no experiment can tell.

        def read_among(names: Sequence[str]) -> Iterator[str]:
            varied = ((self._seen(self._varied(one, names)), seen) for one, seen in usual)
            if any(now != seen and now[0] is not _FAILED for now, seen in varied):
                if len(names) == 1:
                    yield names[0]
                else:
                    yield from read_among(names[: len(names) // 2])
                    yield from read_among(names[len(names) // 2 :])

        names = list(columns.values)
        return frozenset(names).difference(read_among(names))

    def _seen(self, problem: Problem) -> tuple[object, object]:
        if time.time() > self._deadline:
            raise OutOfTime
        people: Any = problem.population
        return self._tried(problem), people.eligible

    def _varied(self, problem: Problem, names: Sequence[str]) -> Problem:
        people: Any = problem.population
        rng, rows, values = self._rng, people.rows, people.columns.values
        for name in names:
            cells = rng.sample([row[name] for row in rows], len(rows))
            for row, cell in zip(rows, cells, strict=True):
                row[name] = cell if rng.random() < 0.5 else values[name].at(rng.random())
        return Problem(People.of(rows, people.columns), problem.k)


def _far_apart(people: Any) -> People:
    """The same rows, in which no int id is a position or equals one of another column."""
    columns, rows = people.columns, people.rows
    lowest = len(rows)
    for key in filter(lambda key: is_number(rows[0][key]), columns.keys):
        shift = max(0, lowest - min(row[key] for row in rows))
        for row in rows:
            row[key] += shift
        lowest = 1 + max(row[key] for row in rows)
    return People.of(rows, columns)
