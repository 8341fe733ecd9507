"""A kind of rule: how its problems are made, put to it, shrunk, stored and shown.

The engine knows nothing else about kinds, so a new one is a subclass and no more.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from copy import copy
from functools import partial
from random import Random
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias, cast

from allocators import InputError, Q
from allocators.allocation import budget
from allocators.numbers import is_whole
from axioms.core.axiom import Axiom, Need
from axioms.core.change import Change
from axioms.core.counterexample import Matters, Notation
from axioms.core.domain import Domain
from axioms.core.generator import Generator
from axioms.core.populations import Origins, Population
from axioms.core.preconditions import Refusals, read_refusals
from axioms.core.runs import Case, Problem, Run
from axioms.core.wording import number

Reshaped: TypeAlias = tuple[Population, Origins]
"""A smaller or plainer population, and where each old member is in it."""

Move: TypeAlias = Callable[[Any, Any], Iterable[Any]]
"""From a population and its domain, drafts for `Kind.build`."""


Guarded: TypeAlias = Callable[..., Any]
"""`guarded(problem, function, *arguments)` calls a function that runs the rule on the problem."""


class Grid(NamedTuple):
    """Populations to try at every whole budget. Some may be outside the domain."""

    people: int  # The size of each.
    populations: Sequence[Population]
    scope: str | None = None
    """What the grid holds, if it and those with fewer people hold every such population."""
    only_budgets: bool = False
    """Whether to leave out the changes that lead to other populations."""
    spare: bool = False
    """Whether it is so like an earlier grid that it serves only to call a find the smallest."""

    @property
    def size(self) -> int:
        """The number of populations, which may be too large for `len`."""
        return self.populations.__len__()


class Kind(Notation):
    """One rule, and the domain that it is checked on."""

    offers: frozenset[Need] = frozenset()

    symbolic: ClassVar[bool] = False
    """Whether the sweep and the prover can hand the rule symbols."""

    searched: ClassVar[str] = "enumerated and random cases"

    sampling: ClassVar[float] = 1 / 2
    """The part of the effort's work that goes to random problems."""

    usual_size: int | None = None
    """Most of the search stays within so many people, if the rule is slow on more."""

    measured_people = 6
    """Unless told otherwise, `measure` searches among at most so many."""

    narrowing = ""
    """What experiments have taken from the domain, in words."""

    least_compared = 0
    """Two runs are compared only if both have at least this budget."""

    def __init__(self, rule: Callable[..., Any], domain: Domain) -> None:
        self.rule, self.domain = rule, domain
        self.refuses = rule.refuses if isinstance(rule, Declared) else ()

    def within(self, domain: Domain) -> Self:
        other = copy(self)
        other.domain = domain
        return other

    # Axioms

    @abstractmethod
    def default_axioms(self, *, random: bool) -> Sequence[Axiom]:
        """`random` says that the rule draws lots."""

    @abstractmethod
    def all_axioms(self) -> Sequence[Axiom]:
        """What `--all` checks, as far as each applies."""

    def adapt(self, change: Change) -> Change:
        """The change as it is made to this kind's problems."""
        return change

    def nobody_to_compare(self, axiom: Axiom) -> str | None:
        """For an axiom that compares members who are alike, what to say if there were none."""
        if axiom.builtin and not axiom.compares and axiom.needs and not axiom.made_by:
            return "Nobody was compared: there are no two groups, or scores, that it applies to."
        return None

    def require(self, axiom: Axiom, *, stored: bool) -> None:
        """Raises InputError if the axiom names something that the problems, which may be those of
        a `stored` case, do not have."""

    def compared(self, axiom: Axiom, population: Any) -> int | None:
        """For an axiom that compares members who are alike, how many of these it compares."""
        return None

    def levelled(self, axiom: Axiom, population: Any, pair: tuple[Any, Any]) -> Population | None:
        """If the axiom took these two for alike and they differ, a population where they do not."""
        return None

    def minds_sorts(self, axiom: Axiom) -> bool:
        """Whether a stable sort in the rule could cure a violation of this axiom."""
        return False

    def unavoidable(self, broken: Set[str], kept: Set[str]) -> Sequence[str]:
        """In words, why no rule could keep all of these built-in axioms, if a theorem says so."""
        return ()

    def untied(self, change: Change, case: Case) -> Sequence[Case]:
        """If ties are told from faults: the case multiplied up, and then also nudged apart."""
        return ()

    # Making problems

    @abstractmethod
    def read(self, given: object) -> Population:
        """What the caller gave as `instance`. Raises InputError."""

    def audited(self, given: object) -> Population:
        """As `read`, for a population of real people."""
        return self.read(given)

    def budget(self, population: Any, k: object) -> Q:
        """What the caller gave as k. Raises InputError."""
        places = budget(population, k)
        if self.domain.integer_budgets and not is_whole(places):
            raise InputError(f"This rule takes only whole budgets, and k is {k}.")
        return places

    def around(self, population: Population) -> Self:
        """The kind for an audit of this population."""
        return self.within(self.domain.around(population))

    def audit_scope(self, population: Population, k: Q | None) -> str:
        return "this population" + ("" if k is None else f" at k = {number(k)}")

    @abstractmethod
    def generator(self, **options: Any) -> Generator:
        """The options are the fields of `Generator`, but for its domain."""

    @abstractmethod
    def grids(self, effort: str) -> Iterable[Grid]:
        """What enumeration tries, fewest people first."""

    def plainly(self, population: Any) -> Population | None:
        """Without the oddities that were the generator's idea, or None if it has none."""
        if all(type(group) is str and group for group in population.groups):
            return None
        names = tuple((group, self.domain.label(n)) for n, group in enumerate(population.groups))
        return cast(Population, population).renamed(names)[0]

    def for_proof(self, people: int) -> Self:
        """The kind in which a change lists all its steps, and not only those on a grid."""
        return self

    def whole_space(self, people: int) -> Iterable[Grid]:
        """For a proof, grids that hold every population of up to so many people."""
        raise InputError("people is not for this kind of rule. Give a shape instead.")

    def proof_limits(self, axiom: Axiom) -> list[str]:
        """What such a proof leaves out or assumes, beyond the scope of its grids."""
        return [axiom.change.grid] if axiom.change.grid else []

    def first_problems(self) -> Iterable[Problem]:
        """Small problems, from which to learn how the rule answers."""
        small, rng = self.domain.capped(self.domain.fewest + 8), Random(0)
        generator = self.within(small).generator(floats=True, large=False)
        drawn = sorted((generator.population(rng) for _ in range(40)), key=lambda one: one.size)
        # A rule that kills the process is reported on the input that did it, so plain ones lead.
        plain = [Problem(one, Q(one.size // 2)) for one in drawn[:5]]
        return plain + [Problem(one, generator.budget(rng, one)) for one in drawn[5:]]

    def settled(self, guarded: Guarded) -> Self:
        """This kind, or one with other options if the rule fails with those that were only a
        default. Raises RuleFault."""
        return self

    def studied(
        self,
        guarded: Guarded,
        population: Any,
        axioms: Sequence[Axiom] = (),
        deadline: float = math.inf,
    ) -> tuple[Self, Population | None]:
        """The kind, and the given population if any, once experiments have shown how to read the
        rule's answers. Those that can be spared end at the deadline. Raises RuleFault."""
        return self, population

    def notes(self) -> list[str]:
        """What a report should say about how the rule was called."""
        return []

    def suited(self, run: Callable[..., Run]) -> Self:
        """The kind with the domain that this rule turns out to cope with. `run` calls the rule on
        a problem, under a tracer if given one."""
        return self

    # Calling the rule

    @abstractmethod
    def meets(self, where: Callable[[Any, Any], object], problem: Problem) -> bool:
        """Put the problem to a precondition, in the form that the rule gets it."""

    def call_cost(self, population: Population) -> int:
        """The work of one call, beyond that of judging it. The unit is one member handled."""
        return 0

    def advice(self, error: BaseException, population: Any) -> str:
        """What the rule's author may have meant, when the rule raises. It changes no verdict."""
        return ""

    def conditions(self) -> dict[str, Any]:
        """What it takes to call the rule in the same way again, as JSON."""
        return {} if self.domain.budget == "exact" else {"budget": self.domain.budget}

    # Shrinking

    @abstractmethod
    def moves(self) -> Sequence[Move]: ...

    def last_moves(self) -> Sequence[Move]:
        """Dearer moves, for when the others are stuck."""
        return ()

    def disguises(self) -> Sequence[Move]:
        """The moves that put placeholders where real people were. They come last, and always."""
        return ()

    @abstractmethod
    def build(self, draft: Any, old: Any) -> Reshaped | None:
        """None if nobody is left."""

    @abstractmethod
    def sort_key(self, population: Any) -> tuple[Any, ...]:
        """Lower is easier to check by hand."""

    # Explaining

    def what_matters(self, case: Case, fails: Callable[[Case], bool]) -> Matters | None:
        """Found by varying a small case."""
        return None

    @staticmethod
    def provenance(found: Case, shrunk: Case, fails: Callable[[Case], bool]) -> str:
        """What to say of where a fault comes from, given the case as found and as shrunk."""
        return ""

    # Reading what `encode` wrote

    def expects(self, population: Any) -> bool:
        """Whether a stored population is one that this rule was meant for."""
        return True

    @abstractmethod
    def decode(self, stored: Mapping[str, Any]) -> Population:
        """The population of a run that `encode` wrote. Raises InputError."""


class Declared(ABC):
    """A rule that says what kind it is. Any other function gives shares to buckets."""

    function: Callable[..., Any]

    refuses: Refusals = ()
    """The exceptions by which the rule turns a problem down. Set it with `read_refusals`."""

    @abstractmethod
    def __call__(self, *arguments: Any, **keywords: Any) -> Any: ...

    @abstractmethod
    def kind(self, domain: Domain) -> Kind: ...

    def calling(self, function: Callable[..., Any]) -> Self:
        """The same declaration, of another function."""
        other = copy(self)
        other.function = function
        return other


def declared(rule: object) -> Declared | None:
    """The rule, if it says what kind it is; also through a `functools.partial`."""
    if isinstance(rule, partial) and (inner := declared(rule.func)):
        return inner.calling(partial(inner.function, *rule.args, **rule.keywords))
    return rule if isinstance(rule, Declared) else None


def refusing(rule: Callable[..., Any], exceptions: Sequence[object]) -> Callable[..., Any]:
    """The same rule, which turns problems down by these exceptions too."""
    if not exceptions:
        return rule
    if (known := declared(rule)) is None:
        raise InputError(
            "--refuses is not for a rule that gives shares to buckets, which can call "
            "axioms.assume. If the rule picks people, add --selects."
        )
    other = copy(known)
    other.refuses = read_refusals([*known.refuses, *exceptions])
    return other


def is_program(function: object) -> bool:
    """Whether calls of the function are passed on to a program in another language."""
    return bool(getattr(type(function), "is_program", False))
