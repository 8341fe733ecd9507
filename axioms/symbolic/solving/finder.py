"""The cheap ways to answer a question about one space, tried before the solver is asked."""

import math
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from itertools import chain
from random import Random
from typing import NamedTuple, Protocol

from allocators import Q
from allocators.numbers import ONE, is_whole
from axioms.symbolic.algebra import Algebra, Condition, Form, SamplePoint
from axioms.symbolic.routes import Route
from axioms.symbolic.spaces import Space

_DRAWS = 6
_DRAWS_IF_HARD = 100
_POOL = 100


class Failure(Enum):
    IMPOSSIBLE = "impossible"
    UNDECIDED = "undecided"


class Question(NamedTuple):
    """Are there values of `variables`, none negative, that meet the conditions?"""

    algebra: Algebra
    conditions: Sequence[Condition]
    variables: Sequence[int]
    grids: Mapping[int, Sequence[Q]]
    whole: Sequence[int] = ()
    whole_factors: Sequence[int] = ()  # These are whole even if the variables are taken as real.


class Solver(Protocol):
    def solve(self, question: Question, attempt: int) -> dict[int, Q] | Failure:
        """A later attempt may take longer. IMPOSSIBLE must be certain; values are checked."""


class Finder:
    """Finds points in one space. It tries known and random points before it asks the solver."""

    def __init__(self, space: Space, solver: Solver) -> None:
        self.space, self._solver = space, solver
        self.algebra = Algebra([variable.whole for variable in space.variables])
        self._whole = self.algebra.whole  # It grows with the algebra.
        self._answers: dict[frozenset[Condition], dict[int, Q] | Failure] = {}
        self._attempted: dict[frozenset[Condition], int] = {}
        self._pool: list[SamplePoint] = []
        self._rng = Random(0)

        route = Route(self.algebra, self._point(None, {}))
        demands = [route.condition(*demand) for demand in space.demands(route.variables())]
        self.is_empty = False in demands
        self.given = [demand for demand in demands if isinstance(demand, Condition)]
        # This comes last. Otherwise the demands would look evident, and never reach the solver.
        self.algebra.restrict(list(space.ranges(self.algebra.context.gens())))

    def find(
        self,
        old: Sequence[Condition],
        new: Sequence[Condition],
        near: SamplePoint | None,
        attempt: int,
    ) -> SamplePoint | Failure:
        """A point with whole people that meets all the conditions. `near` meets `old`."""
        if near is not None and all(map(near.meets, new)):
            return near
        if (drawn := self._sampled([*new, *old], attempt)) is not None:
            return drawn

        everything = [*self.given, *old, *new]
        if near is None:
            found = self._ask(everything, attempt)
        elif old and self._ask(self._linked(self.given, new), 0) is Failure.IMPOSSIBLE:
            return Failure.IMPOSSIBLE  # This smaller question is cached for other paths.
        else:
            found = self._ask(self._linked([*self.given, *old], new), attempt)
        if isinstance(found, Failure):
            return found
        point = self._point(near, found)
        for candidate in self._made_whole(point, everything, attempt):
            if isinstance(candidate, Failure):
                return candidate
            whole = all(is_whole(candidate.values[index]) for index in self._whole)
            if whole and min(candidate.values) >= 0 and all(map(candidate.meets, everything)):
                return candidate
        return Failure.UNDECIDED

    def implies(self, known: Sequence[Condition], condition: Condition) -> bool:
        """Whether the solver soon shows it from `known` alone, without the space's demands."""
        return self._ask(self._linked(known, [condition.opposite()]), 0) is Failure.IMPOSSIBLE

    def scaled(self, point: SamplePoint, factor: int) -> SamplePoint:
        amounts = {i for i, variable in enumerate(self.space.variables) if variable.amount}
        values = [v * factor if i in amounts else v for i, v in enumerate(point.values)]
        return SamplePoint(self.algebra, values)

    def _sampled(self, conditions: Sequence[Condition], attempt: int) -> SamplePoint | None:
        """A random point that fits. More are drawn after a question that proved hard."""
        wanted = _DRAWS_IF_HARD if attempt else _DRAWS if len(self._pool) < _POOL else 0
        points = (SamplePoint(self.algebra, self.space.draw(self._rng)) for _ in range(wanted))
        fresh = (point for point in points if all(map(point.meets, self.given)))
        for position, point in enumerate(chain(self._pool.copy(), fresh)):
            if position == len(self._pool) < _POOL:
                self._pool.append(point)
            if all(map(point.meets, conditions)):
                return point
        return None

    def _variables(self, conditions: Sequence[Condition]) -> set[int]:
        return {v for c in conditions for f in c.factors for v in self.algebra.variables_of[f]}

    def _linked(self, old: Sequence[Condition], new: Sequence[Condition]) -> list[Condition]:
        """The new conditions, and the old ones that a chain of shared variables ties to them."""
        uses = [self._variables([condition]) for condition in old]
        reached, count = self._variables(new), -1
        while count != len(reached):
            count = len(reached)
            reached.update(*(variables for variables in uses if variables & reached))
        return [*(c for c, variables in zip(old, uses, strict=True) if variables & reached), *new]

    def _question(self, conditions: Sequence[Condition]) -> Question:
        variables = sorted(self._variables(conditions))
        grids = {i: v.grid for i, v in enumerate(self.space.variables) if v.grid and i in variables}
        return Question(self.algebra, conditions, variables, grids)

    def _whole_factors(self, conditions: Sequence[Condition]) -> list[int]:
        """The factors that involve a floor and must be whole numbers.

        The solver is told only that each is 0, or at least 1 away from it. That is most of what a
        proof needs of whole numbers, and is far easier to solve.
        """
        algebra, variables = self.algebra, self._variables(conditions)
        floors = variables & algebra.floors.keys()
        forms = [Form(ONE, ((factor, 1),)) for one in conditions for factor in one.factors]
        for floor in floors:
            forms.append(algebra.variables[floor])
            # A quota k * size / everyone is at most the size: is its floor equal, or one less?
            for factor in (f for f, exponent in algebra.floors[floor].powers if exponent > 0):
                forms.append(algebra.plus(algebra.variables[floor], Form(-ONE, ((factor, 1),))))
        factors = {f for form in forms if algebra.is_evidently_whole(form) for f, _ in form.powers}
        uses = algebra.variables_of
        return sorted(f for f in factors if uses[f] & floors and uses[f] <= variables)

    def _ask(self, conditions: Sequence[Condition], attempt: int) -> dict[int, Q] | Failure:
        key = frozenset(conditions)
        unanswered = self._answers.get(key, Failure.UNDECIDED) is Failure.UNDECIDED
        if unanswered and self._attempted.get(key, -1) < attempt:
            self._attempted[key] = attempt
            self._answers[key] = self._solver.solve(self._question(conditions), attempt)
        return self._answers[key]

    def _point(self, near: SamplePoint | None, changes: Mapping[int, Q]) -> SamplePoint:
        old = (near or SamplePoint(self.algebra, self.space.draw(Random(0)))).values
        return SamplePoint(
            self.algebra, [changes.get(index, value) for index, value in enumerate(old)]
        )

    def _made_whole(
        self, point: SamplePoint, conditions: Sequence[Condition], attempt: int
    ) -> Iterator[SamplePoint | Failure]:
        """Try ever more costly ways to turn a rational point into one with whole people."""
        values = point.values
        yield self.scaled(point, math.lcm(*(int(values[i].denominator) for i in self._whole)))
        question = self._question(conditions)
        whole = [index for index in self._whole if index in question.variables]
        rounded = {index: [Q(math.ceil(values[index]))] for index in whole}
        found = self._solver.solve(question._replace(grids={**question.grids, **rounded}), attempt)
        if not isinstance(found, Failure):
            yield self._point(point, found)
        if factors := self._whole_factors(conditions):
            found = self._solver.solve(question._replace(whole_factors=factors), attempt)
            if found is not Failure.UNDECIDED:
                yield found if isinstance(found, Failure) else self._point(point, found)
        found = self._solver.solve(question._replace(whole=whole), attempt)
        yield found if isinstance(found, Failure) else self._point(point, found)
