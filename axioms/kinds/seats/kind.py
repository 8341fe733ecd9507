"""The kind of rule that `apportions` declares."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from copy import copy
from functools import partial
from itertools import combinations, compress, islice
from math import comb
from typing import Any, Self, cast

import msgspec

from allocators import InputError, Q, exact
from allocators.errors import at
from allocators.numbers import is_whole
from axioms.catalogue.feasibility import feasibility
from axioms.catalogue.paradoxes import consistency, population_monotonicity, resource_monotonicity
from axioms.catalogue.symmetries import scale_invariance
from axioms.core.axiom import Axiom
from axioms.core.change import Change, LazyList
from axioms.core.counterexample import Counterexample
from axioms.core.documents import Document
from axioms.core.domain import Domain
from axioms.core.kind import Grid, Move, Reshaped, is_program
from axioms.core.runs import Case, Problem, Run
from axioms.core.wording import count
from axioms.kinds.calling import about_order, about_rng, cannot_call
from axioms.kinds.programs import JSON_COST, WITHOUT_SEED
from axioms.kinds.seats import axioms as own
from axioms.kinds.seats import shrinking, ties, words, work
from axioms.kinds.seats.apportioner import Apportioner
from axioms.kinds.seats.changes import Resizing, for_parties, sizes_ending_at
from axioms.kinds.seats.domain import SeatDomain
from axioms.kinds.seats.generator import PartyGenerator
from axioms.kinds.seats.parties import Parties, read_parties
from axioms.results.measurements import Measurements
from axioms.results.storage import convert
from axioms.results.verdicts import Verdict
from axioms.subjects.chance.seeding import Draw
from axioms.subjects.drawing import DrawingKind

_GRID_PARTIES, _GRID_TOTAL = 4, 8
_SURVEYED = ((1, 1), (2, 1), (1, 1, 1), (5, 3, 2), (7, 7, 4, 1), (29, 17, 11, 5, 3))


class _StoredSizes(msgspec.Struct):
    sizes: dict[str, str | int]


class Seats(DrawingKind):
    format = 2
    declared_by = "apportions"
    answer_key = "seats"
    searched = "enumerated and random sizes"
    phrases = words.PHRASES
    offers = frozenset([own.SEATS])
    measured_people = 100
    domain: SeatDomain

    def __init__(self, rule: Apportioner, domain: Domain) -> None:
        self.rule: Apportioner
        super().__init__(rule, SeatDomain.of(domain, rule.minimum))
        if reason := cannot_call(rule.function, None, None, **dict.fromkeys(rule.takes)):
            raise InputError(
                "A rule that apportions is called as rule(sizes, k), with rng or seed if it has "
                f"such a parameter, and this one cannot be: {reason}."
            )
        self.takes_randomness = bool(rule.takes)
        self.gets_seed_unasked = is_program(rule.function)

    def default_axioms(self, *, random: bool) -> list[Axiom]:
        paradoxes = resource_monotonicity, consistency, population_monotonicity
        return [feasibility, *paradoxes, own.growth_monotonicity, own.size_order]

    def all_axioms(self) -> list[Axiom]:
        quotas = own.lower_quota, own.upper_quota
        return [*self.default_axioms(random=False), *quotas, scale_invariance]

    def adapt(self, change: Change) -> Change:
        return for_parties(change)

    def nobody_to_compare(self, axiom: Axiom) -> str | None:
        return "No two parties differ in size." if axiom == own.size_order else None

    def unavoidable(self, broken: Set[str], kept: Set[str]) -> list[str]:
        names = {axiom.name for axiom in own.SEAT_AXIOMS}
        applies = not (self.domain.restricts or self.domain.minimum)
        return [words.BALINSKI_YOUNG] * (applies and len(names - kept) == len(names & broken) == 1)

    def untied(self, change: Change, case: Case) -> list[Case]:
        return ties.untied(change, case, self.domain)

    # Making problems

    def read(self, given: object) -> Parties:
        return read_parties(given, Domain().label)

    def budget(self, population: Parties, k: object) -> Q:
        with at("k"):
            seats, parties = exact(k), len(population.members)
        if not (is_whole(seats) and seats >= 1):
            raise InputError(f"k is a whole number of seats from 1 up, not {k}.")
        if seats < (needed := self.domain.minimum * parties):
            raise InputError(
                f"k is {k}, and a minimum of {self.domain.minimum:,} for each of "
                f"{count(parties, 'party', 'parties')} takes {count(needed, 'seat')}."
            )
        return seats

    def audit_scope(self, population: Any, k: Q | None) -> str:
        if k is not None:
            return f"these parties at k = {int(k):,}"
        least, most = self.domain.least_budget(population), self.domain.largest_budget(population)
        return f"these parties, with k from {least:,} to {int(most):,}"

    def generator(self, **options: Any) -> PartyGenerator:
        return PartyGenerator(self.domain, **options)

    def grids(self, effort: str) -> Iterable[Grid]:
        seats = self.domain.largest_budget(Parties(()))
        scope = f"in total size, with up to {_GRID_PARTIES} parties and k up to {seats}"
        return self._grids(_GRID_TOTAL, _GRID_PARTIES, scope)

    def _grids(self, most: int, most_parties: int, scope: str) -> Iterator[Grid]:
        def nth(total: int, parties: int, index: int) -> Parties:
            ends = next(islice(combinations(range(1, total), parties - 1), index, None))
            return self.domain.named(sizes_ending_at((*ends, total)))

        for total in range(1, most + 1):
            for parties in filter(self.domain.groups.holds, range(1, min(total, most_parties) + 1)):
                ways = comb(total - 1, parties - 1)
                yield Grid(total, LazyList(ways, partial(nth, total, parties)), scope)

    def for_proof(self, people: int) -> Self:
        domain = copy(self.domain)
        domain.proof_total = people
        return self.within(domain)

    def whole_space(self, people: int) -> Iterable[Grid]:
        return self._grids(people, people, f"with k up to {people}")

    def proof_limits(self, axiom: Axiom) -> list[str]:
        change = axiom.change
        holds = {
            "named in order": self.rule.given == "dict",
            f"with a minimum of {self.rule.minimum}": self.rule.minimum,
            change.grid: change.grid and not isinstance(change, Resizing),
            WITHOUT_SEED: is_program(self.rule.function),
        }
        return list(compress(holds, holds.values()))

    def first_problems(self) -> Iterator[Problem]:
        """Some have ties, since many rules draw lots only for those."""
        domain = self.domain
        for sizes in _SURVEYED:
            padded = (sizes * domain.groups.least)[: domain.groups.clip(len(sizes))]
            parties = domain.named(domain.fitted(padded))
            for more in (0, len(sizes) // 2 * 2 + 2):
                problem = domain.with_spare_seats(parties, more)
                if domain.allows_problem(problem) or sizes is _SURVEYED[0]:
                    yield problem

    def suited(self, run: Callable[..., Run]) -> Self:
        lots, program = work.draws_lots(run, self.first_problems()), is_program(self.rule.function)
        domain, narrowing = work.limited(self.domain, run, lots=lots, program=program)
        suited = self.within(domain)
        suited.narrowing = narrowing
        return suited

    # Calling the rule

    def draw(self, problem: Problem) -> Draw[tuple[Any, ...]]:
        return self.rule.draw(cast(Parties, problem.population), int(problem.k))

    def amounts(self, picked: tuple[Any, ...]) -> Mapping[int, int]:
        return dict(enumerate(picked))

    def meets(self, where: Callable[[Any, Any], object], problem: Problem) -> bool:
        return bool(where(self.rule.sizes(cast(Parties, problem.population)), int(problem.k)))

    def call_cost(self, population: Any) -> int:
        cost = 8 + 2 * len(population.members)
        return cost * JSON_COST if is_program(self.rule.function) else cost

    def advice(self, error: BaseException, population: Parties) -> str:
        given, container = self.rule.given, type(self.rule.sizes(population))
        if hint := about_order(self.rule.function, "sizes"):
            return hint
        if isinstance(error, AttributeError) and type(error.obj) is container:
            return f"The sizes came as a {given}. Set given= or --apportions: list, dict or array."
        if isinstance(error, TypeError) and given == "dict" and "'str'" in str(error):
            return 'The sizes came as a dict. For a list, set given="list" or --apportions list.'
        if isinstance(error, TypeError) and given == "list" and "'list'" in str(error):
            return 'If the sizes should be an array, set given="array" or --apportions array.'
        return about_rng(error)

    def conditions(self) -> dict[str, Any]:
        return super().conditions() | {"apportions": self.rule.essentials()}

    # Shrinking

    def moves(self) -> Sequence[Move]:
        return shrinking.MOVES

    def last_moves(self) -> Sequence[Move]:
        return shrinking.LAST_MOVES

    def build(self, draft: shrinking.Draft, old: Parties) -> Reshaped | None:
        parties = Parties(filter(None, draft))
        targets = [party and parties.positions[party.name] for party in draft]
        return (parties, cast(Any, targets)) if parties.members else None

    def sort_key(self, population: Parties) -> tuple[Any, ...]:
        names, label = population.groups, self.domain.label
        return len(names), population.size, names != tuple(map(str, map(label, range(len(names)))))

    # Storing and showing

    @staticmethod
    def encode(problem: Problem, shares: Sequence[Any] | None) -> dict[str, Any]:
        sizes = {name: str(size) for name, size in problem.sizes.items()}
        return {"k": str(problem.k), "sizes": sizes, "seats": shares and list(map(str, shares))}

    def decode(self, stored: Mapping[str, Any]) -> Parties:
        return self.read(convert(stored, _StoredSizes, "a run on parties").sizes)

    @staticmethod
    def describe(found: Counterexample) -> Document:
        return words.seat_table(found)

    @staticmethod
    def size_in_words(population: Any) -> str:
        return count(len(population.members), "party", "parties")


def in_seats(result: Verdict | Measurements) -> bool:
    """Whether it is about a rule that apportions."""
    return result.declared_by == Seats.declared_by
