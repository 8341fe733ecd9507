"""The kind of rule that `selects` declares."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import compress, count
from random import Random
from typing import Any, Self, cast

from allocators import InputError, Instance, Q, exact
from allocators.errors import at
from allocators.numbers import is_whole
from axioms.catalogue import GENERAL_AXIOMS
from axioms.catalogue.feasibility import feasibility, places_due
from axioms.catalogue.individuals import score_monotonicity, score_order
from axioms.catalogue.paradoxes import consistency, population_monotonicity, resource_monotonicity
from axioms.changes.departure import Departure
from axioms.core.axiom import GROUPS, PROBABILITIES, SCORES, Axiom, Need
from axioms.core.change import Change
from axioms.core.counterexample import Counterexample, Matters
from axioms.core.domain import Domain
from axioms.core.intervals import bounds
from axioms.core.kind import Grid, Guarded, Kind, Move, Reshaped, is_program
from axioms.core.populations import Population
from axioms.core.runs import Case, Problem, Run
from axioms.kinds.calling import about_order, cannot_call
from axioms.kinds.people import axioms as own
from axioms.kinds.people import enumeration, layout, shrinking
from axioms.kinds.people.advice import advice
from axioms.kinds.people.cells import Record
from axioms.kinds.people.changes import for_tables
from axioms.kinds.people.disguising import exposure
from axioms.kinds.people.domain import TableDomain
from axioms.kinds.people.edits import Edit
from axioms.kinds.people.frames import read_given
from axioms.kinds.people.generator import TableGenerator
from axioms.kinds.people.locating import to_say
from axioms.kinds.people.notes import notes
from axioms.kinds.people.provenance import provenance
from axioms.kinds.people.reading import of_real_people, read_rows
from axioms.kinds.people.requirements import Requirement
from axioms.kinds.people.selector import Selector
from axioms.kinds.people.settling import settled
from axioms.kinds.people.storing import decode_table, encode_table, literal
from axioms.kinds.people.study import NoPlaces, Study, some_tables
from axioms.kinds.people.subsets import SampleGenerator
from axioms.kinds.people.table import People, ScoreView
from axioms.kinds.people.winners import AnswerReader
from axioms.kinds.programs import JSON_COST, WITHOUT_SEED
from axioms.subjects.faults import OutOfTime, RuleFault

_BIND = "Bind its other arguments with functools.partial, or write the call out with --call"
_LONGEST_SURVEYED = 8
_FRAME_COST, _COLUMN_COST = 600, 50


class Tables(Kind):
    format = 2
    sampling = 3 / 2  # There is no sweep to find what sampling misses.
    declared_by = "selects"
    domain: TableDomain
    no_places = NoPlaces.FINE

    def __init__(self, rule: Selector, domain: Domain) -> None:
        self.rule: Selector
        spare = rule.eligible is not None
        super().__init__(rule, TableDomain.of(domain, rule.columns, spare_places=spare))
        self.reader = AnswerReader(rule.returns)
        arguments, random = [None] * (1 + rule.takes_k), dict.fromkeys(rule.takes)
        if reason := cannot_call(rule.function, *arguments, **random):
            ranks = not cannot_call(rule.function, None, **random)
            remedy = f"If it ranks everyone, {to_say('ranking')}" if ranks else _BIND
            raise InputError(
                "A rule that picks people is called as rule(people, k), with rng or seed if it has "
                f"such a parameter, and this one cannot be: {reason}. {remedy}."
            )

    @property
    def searched(self) -> str:  # type: ignore[override]
        if self.domain.columns.sample:
            return "subsets of the sample, and copies of its rows with cells changed,"
        return "enumerated and random tables"

    @property
    def offers(self) -> frozenset[Need]:  # type: ignore[override]
        columns = self.domain.columns
        has = {
            own.TABLE: True,
            SCORES: columns.score is not None,
            GROUPS: bool(columns.groups),
            PROBABILITIES: columns.has_probabilities,
            own.PRIVILEGES: bool(columns.privileges),
        }
        return frozenset(compress(has, has.values()))

    def default_axioms(self, *, random: bool) -> list[Axiom]:
        privileges = bool(self.domain.columns.privileges)
        lottery = random or "rng" in self.rule.takes or self.rule.returns == "chances"
        return [
            *(feasibility, resource_monotonicity, consistency, population_monotonicity),
            *(score_order, score_monotonicity),
            *(own.privilege_monotonicity, own.no_justified_envy) * privileges,
            *(own.equal_treatment,) * lottery,
        ]

    def all_axioms(self) -> list[Axiom]:
        return [*GENERAL_AXIOMS, *own.TABLE_AXIOMS]

    def adapt(self, change: Change) -> Change:
        return for_tables(change)

    def require(self, axiom: Axiom, *, stored: bool) -> None:
        if wanted := _requirement(axiom):
            with at(f"The axiom {axiom.name}"):
                wanted.require(self.domain.columns, stored=stored)

    def nobody_to_compare(self, axiom: Axiom) -> str | None:
        if axiom not in own.COMPARING:
            return super().nobody_to_compare(axiom)
        return (
            "Nobody was compared: no two eligible people of one group are alike in the other "
            "columns that the rule reads. A check with a sample makes copies of people to compare."
        )

    def compared(self, axiom: Axiom, population: People) -> int | None:
        if axiom not in own.COMPARING:
            return None
        self.rule.mark_eligible(population)
        run = Run(population, Q(0), population.shares(population.counts))
        compared = {who for one in axiom.obligations(run) for who in one.who}
        return len(compared) + (population.eligible or ()).count(False)

    def levelled(self, axiom: Axiom, population: People, pair: tuple[Any, Any]) -> People | None:
        if axiom not in own.COMPARING:
            return None
        first, second = pair
        columns = population.columns
        names = set(columns.editable).difference(own.free_columns(axiom, columns))
        cells = {name: first.row[name] for name in names if first.row[name] != second.row[name]}
        return population.edited(population.positions[second.id], cells) if cells else None

    def minds_sorts(self, axiom: Axiom) -> bool:
        """A stable sort follows the order of the rows, so it is no cure for depending on that."""
        return axiom != own.row_order

    def notes(self) -> list[str]:
        return notes(self.rule, self.domain.columns, self.no_places)

    def read(self, given: object) -> People:
        if type(given) is Instance:
            raise InputError("This rule picks people: give it a list of dicts, or a frame.")
        if isinstance(given, People | ScoreView):
            return given if isinstance(given, People) else given.table
        is_stored = isinstance(given, Mapping) and "rows" in given
        table, eligible = decode_table(cast(Any, given)) if is_stored else (read_given(given), None)
        rows, columns = read_rows(table, self.rule.declared)
        # No experiment is made on a single case. A clash is judged again among equals anyway.
        people = People.of(rows, replace(columns, ignored=frozenset(columns.editable)))
        if self.rule.eligible is None:
            people.eligible = eligible
        return people

    def audited(self, given: object) -> People:
        people = self.read(given)
        if people.columns.sample:
            return people
        return people.under(of_real_people(people.rows, people.columns))

    def budget(self, population: People, k: object) -> Q:
        spare = self.domain.spare_places or population.eligible is not None
        with suppress(InputError):
            if spare and is_whole(places := exact(k)) and places > population.size:
                return places
        return super().budget(population, k)

    def generator(self, **options: Any) -> TableGenerator:
        make = SampleGenerator if self.domain.columns.sample else TableGenerator
        return make(self.domain, **options)

    def grids(self, effort: str) -> Iterable[Grid]:
        if self.domain.columns.sample:
            return enumeration.subsets(self.domain, effort)
        return enumeration.grids(self.domain, effort, dear=self.rule.frame != "records")

    def plainly(self, population: People) -> Population | None:
        return super().plainly(population) if population.columns.labelled else None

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
            "at every budget" + " up to one more than there are people" * domain.spare_places: True,
            "where the new budget is whole": isinstance(change, Departure) and change.with_shares,
            change.grid: change.grid and not listed,
            WITHOUT_SEED: is_program(self.rule.function),
        }
        return list(compress(holds, holds.values()))

    def first_problems(self) -> Iterator[Problem]:
        """Each table comes again with equal scores, since many rules draw lots only for a tie."""
        domain, generator, rng = self.domain, self.generator(large=False), Random(0)
        longest = max(domain.fewest, min(_LONGEST_SURVEYED, domain.max_people or _LONGEST_SURVEYED))
        for length in range(domain.fewest, longest + 1):
            table, columns = generator.table(rng, length), domain.columns
            first = table.members[0].row
            tied = {
                name: first[name] for name in columns.further if columns.sample or not columns.score
            }
            if columns.score is not None:
                tied[columns.score] = columns.scores.at(1 if length == 5 else 0.5)
            yield self._halved(table)
            yield self._halved(People.of([row | tied for row in table.rows], columns))

    def _halved(self, table: People) -> Problem:
        return Problem(table, Q(self.domain.budgets.clip((len(table.members) + 1) // 2)))

    def settled(self, guarded: Guarded) -> Self:
        def answers(rule: Selector, rows: list[Record]) -> bool:
            domain, table = self.domain.holding(rule.columns), People.of(rows, rule.columns)
            return Study(rule, domain, [table], guarded).answers()

        if (rule := settled(self.rule, answers)) is self.rule:
            return self
        kind = self.within(self.domain.holding(rule.columns))
        kind.rule = rule
        return kind

    def studied(
        self,
        guarded: Guarded,
        population: Any,
        axioms: Sequence[Axiom] = (),
        deadline: float = math.inf,
    ) -> tuple[Self, Population | None]:
        is_one_case = population is not None and not population.columns.sample
        tables = [population] if is_one_case else some_tables(self.generator(large=False))
        study, studied = Study(self.rule, self.domain, tables, guarded), copy(self)
        if population is None:
            study.try_whole_sample()
        studied.reader = study.reader()
        if is_one_case:
            return studied, population
        # A column that an axiom names keeps its values, for the day when the rule reads it.
        named = {one.column for axiom in axioms if (one := _requirement(axiom))}
        columns = replace(self.domain.columns, ignored=study.ignored(deadline) - named)
        if study.needs_real_ids():
            ids = frozenset(row[columns.id] for row in columns.sample)
            columns = replace(
                columns, known_ids=ids.union(population.positions if population else ())
            )
        if columns.sample and population is None:
            self.rule.mark_eligible(sample := People.of(columns.sample, columns))
            columns = replace(columns, eligible=list(compress(count(), sample.eligible or ())))
        studied = studied.within(self.domain.holding(columns))
        if not self.domain.gives("budgets"):
            studied._mind_no_places(study.with_no_places(), axioms)
        return studied, population and population.under(columns)

    def _mind_no_places(self, seen: NoPlaces, axioms: Sequence[Axiom]) -> None:
        """Few authors think of k = 0, and a slip there must not hide what the rule does above."""
        if seen is NoPlaces.FAILS:
            self.no_places = seen
        elif seen is NoPlaces.GIVES and feasibility in axioms and not self.domain.complete:
            self.no_places, self.least_compared = seen, 1

    def suited(self, run: Callable[..., Run]) -> Self:
        """A rule need not expect a table with only one group. If it copes, those count too."""
        domain = self.domain
        if domain.gives("groups") or domain.groups.least == 1:
            return self
        generator, rng = self.within(domain.changed(groups=1)).generator(large=False), Random(0)
        for length in (1, 2, 3, 4, 4, 3):
            least = generator.domain.fewest
            table = generator.table(
                rng, min(max(length, least), domain.max_people or length + least)
            )
            group = {name: table.members[0].row[name] for name in domain.columns.groups}
            alone = People.of([row | group for row in table.rows], domain.columns)
            if not _spends_all(run, self._halved(alone)):
                suited = copy(self)
                suited.narrowing = ", with two or more groups"
                return suited
        return self.within(domain.changed(groups=(1, None)))

    def meets(self, where: Callable[[Any, Any], object], problem: Problem) -> bool:
        return bool(where(cast(People, problem.population).table, int(problem.k)))

    def call_cost(self, population: Population) -> int:
        cost = 8 + len(population.members) // 2
        if is_program(self.rule.function):
            return cost * JSON_COST
        if self.rule.frame == "records":
            return cost
        # A wide frame takes longer to build, and `eligible` gets one of its own.
        frames = 1 + (self.rule.eligible is not None) / 2
        return cost + int(
            frames * (_FRAME_COST + _COLUMN_COST * len(self.domain.columns.layout.types))
        )

    def advice(self, error: BaseException, population: People) -> str:
        return about_order(self.rule.function, "people") or advice(error, population)

    def conditions(self) -> dict[str, Any]:
        return super().conditions() | {"selects": self.rule.essentials(self.domain.columns)}

    def moves(self) -> Sequence[Move]:
        columns = self.domain.columns
        return shrinking.moves_on_real_rows(columns) if columns.sample else shrinking.MOVES

    def last_moves(self) -> Sequence[Move]:
        return shrinking.LAST_MOVES

    def disguises(self) -> Sequence[Move]:
        return shrinking.disguises(self.domain.columns) if self.domain.columns.sample else ()

    def build(self, draft: shrinking.Rows, old: People) -> Reshaped | None:
        return shrinking.build(draft, old)

    def sort_key(self, population: People) -> tuple[Any, ...]:
        return shrinking.sort_key(population, self.domain)

    def what_matters(self, case: Case, fails: Callable[[Case], bool]) -> Matters:
        return layout.what_matters(case, fails)

    @staticmethod
    def encode(problem: Problem, shares: Sequence[Any] | None) -> dict[str, Any]:
        table = encode_table(cast(People, problem.population))
        return {"k": str(problem.k), **table, "shares": shares and list(map(str, shares))}

    def expects(self, population: People) -> bool:
        mine = self.domain.columns
        if set(population.columns.names) != set(mine.names):
            return False
        cells = ((mine.values[n], p.row[n]) for n in mine.values for p in population.members)
        return bool(mine.sample) or all(one is None or values.holds(one) for values, one in cells)

    def decode(self, stored: Mapping[str, Any]) -> People:
        if "rows" not in stored:
            raise InputError("Cannot read a run on a table: it has no rows.")
        return self.read(stored)

    describe = staticmethod(layout.people_tables)
    excerpt = staticmethod(layout.excerpt)
    exposure = staticmethod(exposure)
    provenance = staticmethod(provenance)
    literal = staticmethod(literal)

    @staticmethod
    def feasibility_hint(found: Counterexample) -> str | None:
        (people, k, _), shares = found.problems[0], found.shares[0]
        if k < people.size and all(share == 1 for share in shares):
            return (
                f"If the rule returns everyone, the best first, {to_say('ranking')}. If a column "
                f"marks the winners, {to_say('column:NAME')}."
            )
        if cast(People, people).eligible is None and bounds(sum(shares))[1] < k:
            return (
                "If only some may win, say who with eligible= or --eligible. If the rule may "
                'leave places idle, say so with Domain(budget="at_most") or --at-most.'
            ) * ("budget" not in found.conditions)
        return None


def _requirement(axiom: Axiom) -> Requirement | None:
    return Requirement.read(axiom.name) if axiom.made_by else None


def _spends_all(run: Callable[..., Run], problem: Problem) -> bool:
    try:
        answer = run(problem)
    except RuleFault as fault:
        if not fault.is_local:
            raise
        return False
    except OutOfTime:
        return False
    due = places_due(answer)
    if not answer.outcomes:
        return bool(abs(answer.shares.spent - due) < Q(1, 10**6))
    return all(len(one.amounts) == sum(one.amounts.values()) == due for one in answer.outcomes)
