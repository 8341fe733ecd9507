"""The kind of rule that `selects` declares."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import compress
from random import Random
from typing import Any, Self, cast

import msgspec

from allocators import Allocation, InputError, Instance, Q
from axioms.catalogue import GENERAL_AXIOMS
from axioms.catalogue.feasibility import feasibility
from axioms.catalogue.individuals import score_monotonicity, score_order
from axioms.catalogue.paradoxes import consistency, population_monotonicity, resource_monotonicity
from axioms.changes.departure import Departure
from axioms.core.axiom import GROUPS, PROBABILITIES, SCORES, Axiom, Need
from axioms.core.change import Change
from axioms.core.counterexample import Counterexample
from axioms.core.documents import Document
from axioms.core.domain import Domain
from axioms.core.kind import Grid, Move, Reshaped, is_program
from axioms.core.populations import Population
from axioms.core.runs import Problem, Run
from axioms.kinds.calling import cannot_call
from axioms.kinds.people import axioms as own
from axioms.kinds.people import enumeration, shrinking
from axioms.kinds.people.advice import advice
from axioms.kinds.people.changes import Edit, for_tables
from axioms.kinds.people.columns import Record
from axioms.kinds.people.domain import TableDomain
from axioms.kinds.people.generator import TableGenerator
from axioms.kinds.people.layout import people_tables
from axioms.kinds.people.selector import Selector
from axioms.kinds.people.table import People, TableShares
from axioms.results.storage import convert
from axioms.subjects.chance.seeding import Draw
from axioms.subjects.drawing import DrawingKind
from axioms.subjects.faults import OutOfTime, RuleFault

_LONGEST_SURVEYED = 8
_FRAME_COST, _JSON_COST = 600, 8

# (people, winners, whether their numbers are the lowest above 0, part of the most draws)
_CROWDS = (
    *((2, 1, True, 16), (3, 1, False, 4), (6, 2, True, 4), (20, 5, False, 16)),
    *((400, 40, False, 64), (600, 1, False, 16)),  # More than one byte can number.
)


class _StoredRun(msgspec.Struct):
    rows: list[Record]


class Tables(DrawingKind):
    format = 2
    sampling = 3 / 2  # There is no sweep to find what sampling misses.
    declared_by = "selects"
    searched = "enumerated and random tables"
    domain: TableDomain

    def __init__(self, rule: Selector, domain: Domain) -> None:
        self.rule: Selector
        super().__init__(rule, TableDomain.of(domain, rule.columns))
        if reason := cannot_call(rule.function, None, None, **dict.fromkeys(rule.takes)):
            raise InputError(
                "A rule that picks people is called as rule(people, k), with rng or seed if it has "
                f"such a parameter, and this one cannot be: {reason}."
            )
        self.takes_rng, self.takes_randomness = "rng" in rule.takes, bool(rule.takes)
        self.gets_seed_unasked = is_program(rule.function)

    @property
    def offers(self) -> frozenset[Need]:  # type: ignore[override]
        columns = self.domain.columns
        has = {
            own.TABLE: True,
            SCORES: True,
            GROUPS: columns.group is not None,
            PROBABILITIES: columns.has_probabilities,
            own.PRIVILEGES: bool(columns.privileges),
        }
        return frozenset(compress(has, has.values()))

    def default_axioms(self, *, random: bool) -> list[Axiom]:
        privileges = bool(self.domain.columns.privileges)
        return [
            *(feasibility, resource_monotonicity, consistency, population_monotonicity),
            *(score_order, score_monotonicity),
            *(own.privilege_monotonicity, own.no_justified_envy) * privileges,
            *(own.equal_treatment,) * (random or self.takes_rng),
        ]

    def all_axioms(self) -> list[Axiom]:
        return [*GENERAL_AXIOMS, *own.TABLE_AXIOMS]

    def adapt(self, change: Change) -> Change:
        return for_tables(change)

    def nobody_to_compare(self, axiom: Axiom) -> str | None:
        if axiom not in (score_order, own.equal_treatment, own.no_justified_envy):
            return None
        return (
            "Nobody was compared: no two people are alike in the way that the axiom needs. Every "
            "column counts, so delete any that the rule does not read, such as names."
        )

    def minds_sorts(self, axiom: Axiom) -> bool:
        """A stable sort follows the order of the rows, so it is no cure for depending on that."""
        return axiom != own.row_order

    def read(self, given: object) -> People:
        if type(given) is Instance:
            raise InputError("This rule picks people: give it a list of dicts, or a frame.")
        return People.read(given, self.domain.columns)

    def generator(self, **options: Any) -> TableGenerator:
        return TableGenerator(self.domain, **options)

    def grids(self, effort: str) -> Iterable[Grid]:
        return enumeration.grids(self.domain, effort, dear=self.rule.frame != "records")

    def for_proof(self, people: int) -> Self:
        domain = copy(self.domain)
        domain.complete = True
        return self.within(domain)

    def whole_space(self, people: int) -> Iterable[Grid]:
        return enumeration.whole_space(self.domain, people)

    def proof_limits(self, axiom: Axiom) -> list[str]:
        domain, change = self.domain, axiom.change
        listed = isinstance(change, Edit)  # In a proof, an edit goes through every value.
        mixed = domain.columns.has_probabilities and not domain.degenerate
        holds = {
            "ids p1, p2, ... in the order of the rows": True,
            self.narrowing.lstrip(", "): self.narrowing,
            "scores that are not all 0 or all 1": mixed and len(domain.columns.scores.listed) > 1,
            "at every budget": True,
            "where the new budget is whole": isinstance(change, Departure) and change.with_shares,
            change.grid: change.grid and not listed,
            "if the program makes no use of its seed": self.gets_seed_unasked,
        }
        return list(compress(holds, holds.values()))

    def crowds(self) -> Iterable[tuple[Problem, int]]:
        domain = self.domain
        return [(enumeration.crowd(n, k, low, domain), part) for n, k, low, part in _CROWDS]

    def first_problems(self) -> Iterator[Problem]:
        """Each table comes again with equal scores, since many rules draw lots only for a tie."""
        domain, generator, rng = self.domain, self.generator(large=False), Random(0)
        longest = max(domain.fewest, min(_LONGEST_SURVEYED, domain.max_people or _LONGEST_SURVEYED))
        for length in range(domain.fewest, longest + 1):
            table, columns = generator.table(rng, length), domain.columns
            tied = {columns.score: columns.scores.at(1 if length == 5 else 0.5)}
            yield self._halved(table)
            yield self._halved(People.of([row | tied for row in table.rows], columns))

    def _halved(self, table: People) -> Problem:
        return Problem(table, Q(self.domain.budgets.clip((len(table.members) + 1) // 2)))

    def suited(self, run: Callable[..., Run]) -> Self:
        """A rule need not expect a table with only one group. If it copes, those count too."""
        domain = self.domain
        if domain.gives("groups") or domain.groups.least == 1:
            return self
        single, rng = domain.changed(groups=1), Random(0)
        generator = TableGenerator(single, large=False)
        for length in (1, 2, 3, 4, 4, 3):
            length = min(max(length, single.fewest), single.max_people or length + single.fewest)
            if not _gives_k_winners(run, self._halved(generator.table(rng, length))):
                suited = copy(self)
                suited.narrowing = ", with two or more groups"
                return suited
        return self.within(domain.changed(groups=(1, None)))

    def draw(self, problem: Problem) -> Draw[tuple[int, ...]]:
        return self.rule.draw(cast(People, problem.population), int(problem.k))

    def amounts(self, picked: tuple[int, ...]) -> Mapping[int, int]:
        once = dict.fromkeys(picked, 1)
        return once if len(once) == len(picked) else Counter(picked)

    def shares(self, population: People, values: Iterable[Any]) -> Allocation:
        return TableShares.on(population, values)

    def meets(self, where: Callable[[Any, Any], object], problem: Problem) -> bool:
        return bool(where(self.rule.table(cast(People, problem.population)), int(problem.k)))

    def call_cost(self, population: Population) -> int:
        cost = 8 + len(population.members) // 2
        if self.gets_seed_unasked:
            return cost * _JSON_COST
        return cost + _FRAME_COST * (self.rule.frame != "records")

    def advice(self, error: BaseException, population: People) -> str:
        return advice(error, population)

    def conditions(self) -> dict[str, Any]:
        return super().conditions() | {"selects": self.rule.essentials()}

    def moves(self) -> Sequence[Move]:
        return shrinking.MOVES

    def last_moves(self) -> Sequence[Move]:
        return shrinking.LAST_MOVES

    def build(self, draft: shrinking.Rows, old: People) -> Reshaped | None:
        return shrinking.build(draft, old)

    def sort_key(self, population: People) -> tuple[Any, ...]:
        return shrinking.sort_key(population, self.domain)

    @staticmethod
    def encode(problem: Problem, shares: Sequence[Any] | None) -> dict[str, Any]:
        rows = cast(People, problem.population).rows
        return {"k": str(problem.k), "rows": rows, "shares": shares and list(map(str, shares))}

    def expects(self, population: People) -> bool:
        return population.columns == self.domain.columns

    def decode(self, stored: Mapping[str, Any]) -> People:
        return self.read(convert(stored, _StoredRun, "a run on a table").rows)

    @staticmethod
    def describe(found: Counterexample) -> Document:
        return people_tables(found)

    @staticmethod
    def literal(population: People) -> list[str]:
        return ["[", *(f"    {row!r}," for row in population.rows), "]"]


def _gives_k_winners(run: Callable[..., Run], problem: Problem) -> bool:
    try:
        outcomes = run(problem).outcomes
    except RuleFault as fault:
        if not fault.is_local:
            raise
        return False
    except OutOfTime:
        return False
    return all(len(one.amounts) == sum(one.amounts.values()) == problem.k for one in outcomes)
