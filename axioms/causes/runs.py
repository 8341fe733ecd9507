"""One side of a counterexample, run again under the tracer, and the experiments that test it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, cast

from allocators import Q
from axioms.causes.reading import Observable, Reader, Values, cells_of
from axioms.causes.recording import Recording, Site
from axioms.core.populations import Individuals, Population
from axioms.core.runs import Problem
from axioms.subjects.chance.seeding import seeded
from axioms.subjects.drawing import DrawingKind
from axioms.subjects.faults import RuleFault
from axioms.subjects.subject import SharingKind, Subject

_DRAWS = 10
"""In a lottery, a cause must differ between the two sides, and yet be the same in so many
draws of each. If its odds are the same on both sides, the chance of that is below 1 in 500,000."""


@dataclass
class RecordedCall:
    reader: Reader
    answer: Sequence[Any]
    _by_site: dict[Site, dict[Observable, Values]] = field(default_factory=dict)

    def values(self, observable: Observable) -> Values | None:
        if (site := observable.site) not in self._by_site:
            self._by_site[site] = self.reader.observables([site])
        return self._by_site[site].get(observable)


@dataclass
class TracedSide:
    """Each experiment is made when it is first needed."""

    subject: Subject
    packages: Iterable[str]
    population: Population
    k: Q

    @cached_property
    def call(self) -> RecordedCall | None:
        return self._call(self.population, self.k)

    @cached_property
    def cells(self) -> list[dict[str, Any]]:
        return [cells_of(member) for member in self.population.members]

    @cached_property
    def values(self) -> dict[Observable, Values]:
        """In the order in which they were first computed."""
        if self.call is None:
            return {}
        return self.call.reader.observables(self.call.reader.recording.sightings)

    def confirms(self, observable: Observable) -> bool:
        """Whether the values depend on no clock, counter or draw. If it was a guess whose they are,
        everyone must also keep theirs when the members come in another order."""
        calls = chain(self._rotated if observable.reading.is_guess else (), self._repeats)
        values = self.values[observable]
        return all(call and _same(call.values(observable), values) for call in calls)

    @cached_property
    def at_another_budget(self) -> RecordedCall | None:
        for k in (self.k + 1, self.k - 1):
            if k > 0 and self._allows(self.population, k):
                return self._call(self.population, k)
        return None

    @cached_property
    def _repeats(self) -> list[RecordedCall | None]:
        seeds = range(1, _DRAWS if self.subject.draws_lots else 2)
        return [self._call(self.population, self.k, seed=seed) for seed in seeds]

    @cached_property
    def _rotated(self) -> list[RecordedCall | None]:
        """One call, if there is another order. Every member moves, and so does the first group."""
        population: Any = self.population
        members, groups = population.members, population.groups
        if isinstance(population, Individuals) and len(members) > 1:
            start = next((i for i, one in enumerate(members) if one.group != groups[0]), 1)
            origins = [*range(start, len(members)), *range(start)]
            rotated: Any = population.holding([members[origin] for origin in origins])
        elif len(groups) > 1:
            rotated, origins = population.renamed([(one, one) for one in (*groups[1:], groups[0])])
        else:
            return []
        return [self._call(rotated, self.k, origins) if self._allows(rotated, self.k) else None]

    def _allows(self, population: Population, k: Q) -> bool:
        """The rule is never given a problem that its author has ruled out."""
        problem, subject = Problem(population, k), self.subject
        if not subject.domain.allows_budget(population, k):
            return False
        where = subject.domain.where
        try:
            return where is None or subject.guarded(problem, subject.kind.meets, where, problem)
        except RuleFault:
            return False

    def _call(
        self, population: Population, k: Q, origins: Sequence[int] = (), seed: int = 0
    ) -> RecordedCall | None:
        recording, problem = Recording(self.packages), Problem(population, k)
        subject, kind = replace(self.subject, tracer=recording), self.subject.kind
        positions = range(len(population.members))
        try:
            if isinstance(kind, DrawingKind):
                picked, _ = subject.guarded(problem, seeded, kind.draw(problem), seed)
                amounts = kind.amounts(picked)
                answer: Sequence[Any] = [amounts.get(position, 0) for position in positions]
            else:
                answer = subject.guarded(problem, cast(SharingKind, kind).answer, problem)[0]
        except RuleFault:
            return None
        if not recording.is_whole:
            return None
        return RecordedCall(Reader(recording, population, origins or positions), answer)


def alike(first: Any, second: Any) -> bool:
    """Equal, but for the rounding of floats. Two gaps are alike too."""
    if first is None or second is None:
        return first is second
    if type(first) is not float and type(second) is not float:
        return bool(first == second)
    if first != first or second != second:
        return bool(first != first and second != second)
    try:
        return math.isclose(first, second, rel_tol=1e-12, abs_tol=1e-15)
    except OverflowError:
        return False


def _same(first: Values | None, second: Values) -> bool:
    if first is None or first.keys() != second.keys():
        return False
    pairs = ((first[who], second[who]) for who in first)
    return all(len(one) == len(other) and all(map(alike, one, other)) for one, other in pairs)
