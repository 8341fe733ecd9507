"""The records that pass between axioms, changes and the search."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

from allocators import Allocation, Instance, Q
from allocators.numbers import ONE, ZERO
from axioms.core.populations import Member, Origins, Population, moved


def _as_buckets(record: Any) -> Instance:
    population = record.population
    return population if isinstance(population, Instance) else population.instance


def _of_the_population(record: Any, name: str) -> Any:
    """What only some populations have, such as the `rows` of a table."""
    if name.startswith("_") or name == "population":
        raise AttributeError(name)
    return getattr(record.population, name)


class Problem(NamedTuple):
    """One input to a rule."""

    population: Population
    k: Q
    origins: Origins | None = None

    @property
    def instance(self) -> Instance:
        """The population as buckets. A table with a score has one for each person."""
        return _as_buckets(self)

    def __getattr__(self, name: str) -> Any:
        return _of_the_population(self, name)


class Case(NamedTuple):
    """One test of an axiom. `step` says how far the axiom's change goes, in the change's terms."""

    population: Population
    k: Q
    step: Any = None

    @property
    def instance(self) -> Instance:
        return _as_buckets(self)


# The search makes millions of these, and calling the class takes twice as long.
problem_of: Callable[[tuple[Population, Q, Origins | None]], Problem] = partial(
    tuple.__new__, Problem
)


class Limits(NamedTuple):
    """What makes an answer feasible."""

    least: Q = ZERO
    most: Q | None = ONE  # For one member, as `least` is.
    may_idle: bool = False  # Whether part of k may be left over.


class DrawOutcome(NamedTuple):
    """What one call of a rule handed out, by position. Those who got nothing may be missing."""

    amounts: Mapping[int, int]
    chance: Q | None = ONE  # None if it was sampled.
    seed: int | None = None  # Of a real draw that gives it.

    @property
    def when(self) -> str:
        """The words that say which draw this was; none if it is the only one."""
        if self.seed is not None:
            return f" in the draw with seed {self.seed}"
        return "" if self.chance == 1 else f" in a draw whose chance is {self.chance}"


@dataclass(slots=True)
class Run:
    """A rule's answer to one problem."""

    population: Population
    k: Q
    shares: Allocation
    limits: Limits = Limits()  # noqa: RUF009 (it is a tuple)
    origins: Origins | None = None
    roundoff: Q = ZERO  # The precision of the floats in the answer; zero if it had none.
    outcomes: Sequence[
        DrawOutcome
    ] = ()  # The different draws behind the shares, if those are chances.
    calls: int = 1  # Of the rule; more than one if it drew lots.
    draws: int = 0  # How many the shares were sampled from; 0 if they are exact.

    @property
    def instance(self) -> Instance:
        """The population as buckets. A table with a score has one for each person."""
        return _as_buckets(self)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """For a rule that picks people, the table, in the order of `shares`."""
        return _of_the_population(self, "rows")  # type: ignore[no-any-return]

    @property
    def sizes(self) -> dict[str, int]:
        """For a rule that apportions, each party's size by name, in the order of `shares`."""
        return _of_the_population(self, "sizes")  # type: ignore[no-any-return]

    def after(self, origins: Origins | None) -> "Run":
        """The same answer, as reached by another change."""
        if origins is self.origins:
            return self
        return Run(
            self.population,
            self.k,
            self.shares,
            self.limits,
            origins,
            self.roundoff,
            self.outcomes,
            self.calls,
            self.draws,
        )

    def mover(self, before: "Run") -> tuple[Any, Q, Q]:
        """(new bucket, old share, new share) of the one person whom the change moved."""
        places = moved(before.population, self.population)
        assert places is not None, "Only a change to one person has a mover."
        was, now = places
        return self.population.members[now], before.shares[was], self.shares[now]

    def since(self, before: "Run") -> Iterator[tuple[Any, Q, Q]]:
        """(bucket, old share, new share) for each bucket that was there before the change."""
        return zip(*self.columns_since(before), strict=True)

    def columns_since(self, before: "Run") -> tuple[Sequence[Member], Sequence[Q], Sequence[Q]]:
        """What `since` gives, as three sequences."""
        assert self.origins is not None, "Only the run after a change has a past."
        members, shares = self.population.members, before.shares
        old = [shares[origin] for origin in self.origins if origin is not None]
        if len(old) == len(members):
            return members, old, self.shares
        kept = [origin is not None for origin in self.origins]
        return list(compress(members, kept)), old, list(compress(self.shares, kept))
