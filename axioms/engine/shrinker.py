"""Making a failing case small enough to check by hand.

Each move reshapes the population, and then looks for the budget and the step again: a fault that
sat at k = 4711 among ten thousand people sits somewhere else among five.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import Any

from allocators import Q
from allocators.numbers import is_whole
from axioms.core.change import Change
from axioms.core.counterexample import MOST_ROWS
from axioms.core.kind import Move
from axioms.core.plain import complexity, plainer
from axioms.core.populations import Population
from axioms.core.runs import Case, Problem
from axioms.engine.budget import Budget, stretched
from axioms.subjects.subject import Subject

_SMALL = 12
"""Up to this many people, every whole budget and many steps are tried after each move."""
_FEWEST = 3
"""The same, for real rows."""
_WORK, _WORK_PER_MEMBER = 400_000, 100
"""One shrink may spend so much or, if it is more, so much for each member at the start."""


def _has_at_most(population: Population, most: int) -> bool:
    """It counts those who get a share, so a party is one whatever its size."""
    return len(population.members) <= most and sum(population.counts) <= most


class Shrinker:
    def __init__(
        self, subject: Subject, case: Case, change: Change, fails: Callable[[Case], bool]
    ) -> None:
        """`fails` charges the `budget` for the calls that it makes."""
        self._best, self._change, self._fails = case, change, fails
        self._kind, self._domain = subject.kind, subject.domain
        work = max(_WORK, _WORK_PER_MEMBER * len(case.population.members))
        self.budget = Budget(
            stretched(work, self._kind, case.population) * (1 + subject.draws_lots)
        )
        # Where calls are dear, the budget and the step are looked for less widely.
        self._dear = self._kind.call_cost(case.population) > 0 and not self._kind.symbolic
        # Real rows have many cells, and each must be tried against several placeholders.
        self._lean = self._dear and bool(self._kind.disguises())
        self._tried: set[int] = set()
        self._stopped = False

    def stop(self) -> None:
        self.budget.left, self._stopped = 0, True

    def shrink(self) -> Case:
        """The smallest failing case that the moves reach."""
        while self.budget and (
            any(
                [
                    *map(self._exhaust, self._kind.moves()),
                    self._simplify_budget(),
                    self._simplify_step(),
                ]
            )
            or any(map(self._exhaust, self._kind.last_moves()))
        ):
            pass
        disguises = self._kind.disguises()
        if disguises and not self._stopped and len(self._best.population.members) <= 4 * MOST_ROWS:
            self.budget.left = math.inf  # Privacy must not depend on what is left.
            for move in disguises:
                self._simplify_step()
                self._exhaust(move)
        return self._best

    def shrink_in_place(self, *, budget: bool) -> Case:
        """The same people, with the lightest step, and if allowed the plainest k, that fails."""
        self.budget.left /= 5
        self._simplify_step()
        if budget and not is_whole(self._best.k) and self._simplify_budget():
            self._simplify_step()
        return self._best

    def _rank(self, case: Case) -> tuple[Any, ...]:
        budget = complexity(case.k), case.k
        return *self._kind.sort_key(case.population), *budget, self._change.weight(case.step)

    def _accept(self, candidates: Iterable[Case]) -> bool:
        """Take the first candidate that is simpler and still fails."""
        rank = self._rank(self._best)
        for case in candidates:
            if not self.budget:
                break
            if not self._domain.allows_budget(case.population, case.k) or self._rank(case) >= rank:
                continue
            # Only hashes are kept, to bound the memory.
            if (key := hash(case)) in self._tried:
                continue
            self._tried.add(key)
            self.budget.spend(len(case.population.members) + 8)
            if self._fails(case):
                self._best = case
                return True
        return False

    def _exhaust(self, move: Move) -> bool:
        start = self._best
        while self.budget and any(
            self._accept(self._cases_on(rows))
            for rows in takewhile(lambda _: self.budget, move(self._best.population, self._domain))
        ):
            pass
        return self._best is not start

    def _cases_on(self, rows: Sequence[object]) -> Iterator[Case]:
        old = self._best
        self.budget.spend(len(rows) // 4)
        if (built := self._kind.build(rows, old.population)) is None:
            return
        population, targets = built
        if not self._domain.allows(population):
            return
        if self._kind.sort_key(population) >= self._kind.sort_key(old.population):
            return
        scaled = old.k * population.size / old.population.size
        nearest = Q(math.floor(scaled + Q(1, 2)))
        budgets = [old.k, nearest, scaled, old.k - (old.population.size - population.size)]
        as_many = population.size == old.population.size
        widely = _FEWEST if self._lean and not self._change.over_budgets else _SMALL
        if _has_at_most(population, widely) and not (self._dear and as_many):
            budgets += map(
                Q, range(min(2 * _SMALL, int(self._domain.largest_budget(population))) + 1)
            )
            budgets += [Q(1, 2), population.size - Q(1, 2)]
        fresh = 0 if self._lean and as_many else self._fresh(population)
        for k in dict.fromkeys(budgets):
            if self._domain.allows_budget(population, k):
                yield from self._with_steps(population, k, targets, fresh)

    def _fresh(self, population: Population) -> int:
        """How many steps to try beside those that are like the old one."""
        if self._lean:
            return 4 * _has_at_most(population, _FEWEST)
        return 12 if _has_at_most(population, 4 if self._dear else _SMALL) else 0

    def _with_steps(
        self, population: Population, k: Q, targets: Iterable[int | None], fresh: int
    ) -> Iterator[Case]:
        carried = self._change.carry(self._best, Problem(population, k), list(targets))
        for step in chain(carried, islice(self._change.steps(population, k, self._domain), fresh)):
            yield Case(population, k, step)

    def _simplify_budget(self) -> bool:
        def candidates() -> Iterator[Case]:
            population, k, _ = self._best
            lower = (Q(math.floor(k * part)) for part in (Q(1, 2), Q(9, 10), Q(99, 100)))
            wholes = map(Q, range(min(_SMALL, int(self._domain.largest_budget(population))) + 1))
            fresh = self._fresh(population)
            for simpler in chain(wholes, plainer(k), lower, [k - 1]):
                if self._domain.allows_budget(population, simpler):
                    yield from self._with_steps(
                        population, simpler, range(len(population.members)), fresh
                    )

        return self._repeat(candidates)

    def _simplify_step(self) -> bool:
        return self._repeat(
            lambda: (self._best._replace(step=step) for step in self._change.simpler(self._best))
        )

    def _repeat(self, candidates: Callable[[], Iterable[Case]]) -> bool:
        start = self._best
        while self._accept(candidates()):
            pass
        return self._best is not start
