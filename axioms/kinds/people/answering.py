"""The two ways in which a rule for tables answers: with winners, or with everyone's chance."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, cast

from allocators import Allocation, InputError, Q
from axioms.core.domain import Domain
from axioms.core.kind import is_program
from axioms.core.preconditions import assume
from axioms.core.runs import Problem
from axioms.kinds.people import enumeration
from axioms.kinds.people.kind import Tables
from axioms.kinds.people.selector import Selector
from axioms.kinds.people.table import People
from axioms.subjects.chance.seeding import Draw, RandomInputs
from axioms.subjects.drawing import DrawingKind
from axioms.subjects.subject import SharingKind

# (people, winners, whether their numbers are the lowest above 0, part of the most draws)
_CROWDS = (
    *((2, 1, True, 16), (3, 1, False, 4), (6, 2, True, 4), (20, 5, False, 16)),
    *((400, 40, False, 64), (600, 1, False, 16)),  # More than one byte can number.
)


class WinnerTables(Tables, DrawingKind):
    def __init__(self, rule: Selector, domain: Domain) -> None:
        super().__init__(rule, domain)
        self.takes_randomness = bool(rule.takes)
        self.gets_seed_unasked = is_program(rule.function)

    def crowds(self) -> Iterable[tuple[Problem, int]]:
        domain = self.domain
        return [(enumeration.crowd(n, k, low, domain), part) for n, k, low, part in _CROWDS]

    def draw(self, problem: Problem) -> Draw[tuple[int, ...]]:
        people, k, rule = cast(People, problem.population), int(problem.k), self.rule
        rule.mark_eligible(people)

        def call(inputs: RandomInputs) -> tuple[int, ...]:
            table = people.table
            return self.reader.winners(_ask(rule, people, table, k, inputs), table, people, k)

        return call

    def amounts(self, picked: tuple[int, ...]) -> Mapping[int, int]:
        once = dict.fromkeys(picked, 1)
        return once if len(once) == len(picked) else Counter(picked)

    def shares(self, population: People, values: Iterable[Any]) -> Allocation:
        return population.shares(values)


class ChanceTables(Tables, SharingKind):
    def __init__(self, rule: Selector, domain: Domain) -> None:
        if rule.takes:
            raise InputError(
                f"A rule that returns chances draws no lots, and this one takes {rule.takes[0]}."
            )
        super().__init__(rule, domain)

    def answer(self, problem: Problem) -> tuple[Allocation, Q]:
        people = cast(People, problem.population)
        self.rule.mark_eligible(people)
        answer = _ask(self.rule, people, people.table, int(problem.k))
        shares, roundoff = self.reader.chances(answer, people)
        return people.shares(shares), roundoff


def _ask(
    rule: Selector, people: People, table: Any, k: int, inputs: RandomInputs | None = None
) -> Any:
    try:
        return rule.ask(table, k, inputs)
    except Exception as error:
        assume(not _is_our_doing(error, people))
        raise


def _is_our_doing(error: Exception, people: People) -> bool:
    """Whether the rule may have failed only for a label or a key that the search made up."""
    columns = people.columns
    if not columns.sample:
        return False
    key = error.args[0] if isinstance(error, KeyError) and error.args else None
    for name in columns.names:
        values, cells = columns.values.get(name), [person.row[name] for person in people.members]
        if values and values.is_labels and name not in columns.ignored:
            if not all(values.holds(one) for one in cells if one is not None):
                return True
        elif type(key) in (str, int, float) and key in cells:
            return all(row[name] != key for row in columns.sample)
    return False
