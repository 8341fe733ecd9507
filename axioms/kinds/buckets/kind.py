"""The paper's kind of rule, which is any function `rule(instance, k)`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self, cast

from allocators import Allocation, Bucket, InputError, Instance, Q, Rule
from allocators.numbers import is_whole
from axioms.catalogue import AXIOMS, DEFAULT_AXIOMS
from axioms.core.axiom import GROUPS, PROBABILITIES, SCORES, Axiom
from axioms.core.counterexample import Counterexample
from axioms.core.documents import Document
from axioms.core.domain import Domain
from axioms.core.kind import Grid, Move, Reshaped
from axioms.core.plain import floor
from axioms.core.populations import Population
from axioms.core.runs import Problem, Run
from axioms.core.wording import people
from axioms.kinds.buckets import enumeration, shrinking
from axioms.kinds.buckets.generator import BucketGenerator
from axioms.kinds.buckets.layout import bucket_tables
from axioms.kinds.buckets.stored import decode_buckets, encode_buckets
from axioms.kinds.buckets.survey import affordable_people
from axioms.kinds.calling import about_labels, cannot_call, quoted
from axioms.subjects.answers import read_answer
from axioms.subjects.per_person import is_per_person
from axioms.subjects.subject import SharingKind

_PICKS = "If it picks people from a table, say so with @selects or --selects (records or pandas)."


class Buckets(SharingKind):
    format = 1
    answer_key = "share"
    offers = frozenset({GROUPS, SCORES, PROBABILITIES})
    symbolic = True
    sampling = 0.4  # The guided search and the sweep find more for the same work.
    searched = "enumerated, random and guided cases"

    def __init__(self, rule: Rule, domain: Domain) -> None:
        super().__init__(rule, domain)
        if reason := cannot_call(rule, None, None):
            raise InputError(
                f"A rule is called as rule(instance, k), and this one cannot be: {reason}. "
                "For a function of (scores, groups, k), use axioms.per_person; "
                "for one that picks people from a table, use axioms.selects or --selects."
            )

    def default_axioms(self, *, random: bool) -> list[Axiom]:
        return [AXIOMS[name] for name in DEFAULT_AXIOMS]

    def all_axioms(self) -> list[Axiom]:
        return list(AXIOMS.values())

    def read(self, given: object) -> Instance:
        if not isinstance(given, Instance):
            raise InputError(f"instance must be an Instance, not a {type(given).__name__}.")
        return given

    def generator(self, **options: Any) -> BucketGenerator:
        return BucketGenerator(self.domain, **options)

    def grids(self, effort: str) -> Iterable[Grid]:
        return enumeration.grids(self.domain, effort)

    def suited(self, run: Callable[..., Run]) -> Self:
        domain = self.domain
        if domain.max_people is not None or domain.sizes.most is not None:
            return self
        *_, last = self.first_problems()
        if (caps := affordable_people(run, last.instance)) is None:
            return self
        usually, at_most = (max(cap, 10 * domain.fewest) for cap in caps)
        suited = self.within(domain.capped(at_most))
        suited.usual_size = usually
        suited.narrowing = f", up to {people(at_most)} since the rule works person by person"
        return suited

    def answer(self, problem: Problem) -> tuple[Allocation, Q]:
        instance = cast(Instance, problem.population)
        return read_answer(self.rule(instance, problem.k), instance)

    def meets(self, where: Callable[[Any, Any], object], problem: Problem) -> bool:
        return bool(where(problem.population, problem.k))

    def call_cost(self, population: Population) -> int:
        return floor(population.size) // 200 if is_per_person(self.rule) else 0

    def advice(self, error: BaseException, population: Population) -> str:
        if hint := about_labels(error, population):
            return hint
        if isinstance(error, AttributeError) and isinstance(error.obj, Instance):
            return _PICKS
        # Python's own TypeErrors name the offending type only in their text.
        named = quoted(str(error)) if isinstance(error, TypeError) else []
        if "Instance" in named:
            return _PICKS
        if any("mpq" in name for name in named) and "integer" in str(error):
            return "Sizes and k are rationals: use int(k), with Domain(whole_budgets=True)."
        return ""

    def conditions(self) -> dict[str, Any]:
        return super().conditions() | ({"whole_budgets": True} if self.domain.whole_budgets else {})

    def moves(self) -> Sequence[Move]:
        return shrinking.MOVES

    def last_moves(self) -> Sequence[Move]:
        return shrinking.LAST_MOVES

    def build(self, draft: Sequence[Bucket], old: Instance) -> Reshaped | None:
        return shrinking.build(draft)

    def sort_key(self, population: Instance) -> tuple[Any, ...]:
        return shrinking.sort_key(population, self.domain)

    @staticmethod
    def encode(problem: Problem, shares: Sequence[Any] | None) -> dict[str, Any]:
        return encode_buckets(problem, shares)

    def decode(self, stored: Mapping[str, Any]) -> Instance:
        return Instance.from_rows(decode_buckets(stored))

    @staticmethod
    def describe(found: Counterexample) -> Document:
        return bucket_tables(found)

    @staticmethod
    def feasibility_hint(found: Counterexample) -> str | None:
        problem, shares = found.problems[0], found.shares[0]
        if Allocation._of(problem.instance, shares).spent != problem.k == sum(shares):
            return "A share is what each member of a bucket gets, not the bucket's total."
        if not is_whole(problem.k):
            return (
                "If the rule is for whole budgets only, say so with "
                "Domain(whole_budgets=True) or --whole-budgets."
            )
        return None
