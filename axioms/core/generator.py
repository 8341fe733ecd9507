"""What the search asks of a kind of rule when it needs something random."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from allocators import Q
from allocators.labels import Group
from allocators.numbers import ONE, is_whole
from axioms.core.domain import Domain
from axioms.core.plain import ceil
from axioms.core.populations import Population
from axioms.core.randomness import fraction, sometimes, tiny, up_to, weighted
from axioms.core.runs import Case, Problem, Run

LARGEST_HINT = 10**18
_MOST_HINTED_COUNT = 1_100


class Hints(NamedTuple):
    """The constants in a rule's code. A fault often sits exactly on one."""

    numbers: tuple[Q, ...] = ()
    labels: tuple[str, ...] = ()
    lists: tuple[tuple[str, ...], ...] = ()
    """The words that stand together in one collection, or as the keys of one dict."""


class Number(NamedTuple):
    """One number in a problem, which the guided search may move."""

    place: Hashable  # None for the budget.
    value: Q
    whole: bool


@dataclass
class Generator(ABC):
    """Draws the problems of a domain. A kind must say how to draw a population and a budget; the
    other methods have plain defaults, which it can replace by styles that find more."""

    domain: Domain
    hints: Hints = Hints()  # noqa: RUF009 (it is a tuple)
    floats: bool = False
    """Whether values must stay far enough apart for floats to tell them apart."""
    large: bool = True
    """Otherwise populations stay small and plain, as Hypothesis needs."""
    odd_labels: bool = False
    """Whether labels may be empty, or other than text."""

    def __post_init__(self) -> None:
        wholes = (int(number) for number in self.hints.numbers if is_whole(number))
        self.wholes = [whole for whole in wholes if whole <= LARGEST_HINT]
        self.lengths = [whole for whole in self.wholes if whole <= _MOST_HINTED_COUNT]

    @abstractmethod
    def population(self, rng: Random) -> Population: ...

    @abstractmethod
    def budget(self, rng: Random, population: Any) -> Q: ...

    def budgets(self, rng: Random, population: Any) -> Iterable[Q]:
        """Those at which to try each change on a sampled population."""
        return [self.budget(rng, population)]

    def budget_series(self, rng: Random, population: Any) -> Iterable[Q]:
        """Rising budgets to run as well. Their runs serve many cases at no further call."""
        return ()

    def telling_budgets(self, rng: Random, population: Any) -> Iterable[Q]:
        """For a population that is worth it, one budget for each way that the answer may go."""
        return map(Q, range(1, int(self.domain.largest_budget(population))))

    def corners(self, population: Any) -> Sequence[Q]:
        """The budgets at which a natural rule changes its course."""
        return ()

    def budget_towards(self, rng: Random, population: Any, k: Q, end: Q) -> Q | None:
        """Another budget, between k and `end`."""
        least, most = self.domain.budgets
        end = max(Q(least), end if most is None else min(end, Q(most)))
        direction, distance = (1 if end > k else -1), abs(end - k)
        styles: list[tuple[float, Callable[[], Q]]] = [
            (3, lambda: ONE),
            (4, lambda: tiny(rng) * min(ONE, distance)),
            (2, lambda: distance * fraction(rng)),
            (2, lambda: direction * (self.budget(rng, population) - k)),
            (0.3, lambda: distance),
        ]
        move = weighted(rng, styles)()
        if not 0 < move <= distance:
            move = distance * fraction(rng)
        if self.domain.whole_budgets:
            move = Q(ceil(move))
        return k + direction * move if 0 < move <= distance else None

    def leavers(self, rng: Random, population: Any, room: int | None) -> tuple[int, ...] | None:
        """How many leave from each member: at least one, and at most `room`, in all."""
        if (most := self._most_leavers(population, room)) < 1:
            return None
        gone = set(self._who_leaves(rng, population, most))
        return tuple([int(position in gone) for position in range(len(population.members))])

    def _most_leavers(self, population: Any, room: int | None) -> int:
        most = len(population.members) - self.domain.fewest
        return most if room is None else min(most, room)

    def _who_leaves(self, rng: Random, population: Any, most: int) -> Iterable[int]:
        many = up_to(rng, most) if sometimes(rng, 0.35) else 1
        return rng.sample(range(len(population.members)), many)

    def likely_leavers(self, before: Run) -> Iterable[tuple[int, ...]]:
        """The departures most likely to change this answer."""
        return ()

    def with_arrivals(self, rng: Random, population: Any) -> Population | None:
        """A larger population of the domain, from which a departure leads to this one."""
        return None

    def factor(self, rng: Random, population: Any) -> int:
        """A whole number above 1 by which to multiply a population."""
        return rng.randint(2, 4)

    def labels(self, rng: Random, count: int, *, unusual: bool = False) -> list[Group]:
        return [self.domain.label(position) for position in range(count)]

    def neighbour(self, rng: Random, population: Any) -> Population | None:
        """A population like this one, with one more trait."""
        return None

    def nudged(self, rng: Random, population: Any) -> Population | None:
        """A neighbour that differs as little as it can."""
        return self.neighbour(rng, population)

    def numbers(self, population: Any) -> list[Number]:
        return []

    def with_number(self, rng: Random, problem: Problem, place: Any, value: Q) -> Problem | None:
        """The problem with one of its `numbers`, or its budget, changed."""
        return Problem(problem.population, value) if place is None else None

    def constructions(self, rng: Random, change: object) -> Iterable[Case]:
        """The cases of known impossibility proofs that use this change."""
        return ()

    def hinted_whole(self, rng: Random) -> int:
        """One of the rule's whole constants, or next to one, or a multiple."""
        whole = rng.choice(self.wholes)
        near = (whole, whole, whole, whole + 1, whole - 1, whole * rng.randint(2, 5))
        return max(1, rng.choice((*near, whole + rng.randint(0, whole), rng.choice(near) + 1)))
