"""Making a failing case small enough to check by hand.

Each move reshapes the population, and then looks for the budget and the step again: a fault that
sat at k = 4711 among ten thousand people sits somewhere else among five.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import Any

from allocators import Instance, Q
from allocators.numbers import is_whole
from axioms.changes import Change
from axioms.core.domain import Domain
from axioms.core.people import People
from axioms.core.plain import complexity, plainer
from axioms.core.runs import Case, Problem
from axioms.shrinking.reshaping import BUCKETS, Move
from axioms.shrinking.tables import TABLES

_SMALL = 12
"""Up to this many people, every whole budget and many steps are tried after each move."""
_WORK, _WORK_ON_TABLES = (600_000, 200), (250_000, 25)
"""The buckets, summed over all calls of the rule, that one shrink may spend: so many, or if it is
more, so many for each bucket at the start."""


class Shrinker:
    def __init__(
        self, case: Case, change: Change, domain: Domain, fails: Callable[[Case], bool]
    ) -> None:
        self._best, self._change, self._domain, self._fails = case, change, domain, fails
        self._kind = TABLES if isinstance(case.instance, People) else BUCKETS
        least, each = _WORK_ON_TABLES if self._kind.thrifty else _WORK
        self._work_left = max(least, each * len(case.instance.buckets))
        self._tried: set[int] = set()

    def stop(self) -> None:
        self._work_left = 0

    def shrink(self) -> Case:
        """The smallest failing case that the moves reach."""
        while self._work_left > 0 and (
            any(
                [
                    *map(self._exhaust, self._kind.moves),
                    self._simplify_budget(),
                    self._simplify_step(),
                ]
            )
            or any(map(self._exhaust, self._kind.last_resorts))
        ):
            pass
        return self._best

    def shrink_in_place(self, *, budget: bool) -> Case:
        """The same people, with the lightest step, and if allowed the plainest k, that fails."""
        self._work_left //= 5
        self._simplify_step()
        if budget and not is_whole(self._best.k) and self._simplify_budget():
            self._simplify_step()
        return self._best

    def _rank(self, case: Case) -> tuple[Any, ...]:
        budget = complexity(case.k), case.k
        return *self._rank_instance(case.instance), *budget, self._change.weight(case.step)

    def _rank_instance(self, instance: Instance) -> tuple[Any, ...]:
        return self._kind.rank(instance, self._domain)

    def _accept(self, candidates: Iterable[Case]) -> bool:
        """Take the first candidate that is simpler and still fails."""
        rank = self._rank(self._best)
        for case in candidates:
            if self._work_left <= 0:
                break
            if not self._domain.allows_budget(case.instance, case.k) or self._rank(case) >= rank:
                continue
            # Only hashes are kept, to bound the memory.
            if (key := hash(case)) in self._tried:
                continue
            self._tried.add(key)
            self._work_left -= len(case.instance.buckets) + 8
            if self._fails(case):
                self._best = case
                return True
        return False

    def _exhaust(self, move: Move) -> bool:
        start = self._best
        while self._work_left > 0 and any(
            self._accept(self._cases_on(rows))
            for rows in takewhile(
                lambda _: self._work_left > 0, move(self._best.instance, self._domain)
            )
        ):
            pass
        return self._best is not start

    def _cases_on(self, rows: Sequence[object]) -> Iterator[Case]:
        old = self._best
        self._work_left -= len(rows) // 4
        if (built := self._kind.build(rows, old.instance)) is None:
            return
        instance, targets = built
        if not self._domain.allows(instance):
            return
        if self._rank_instance(instance) >= self._rank_instance(old.instance):
            return
        scaled = old.k * instance.size / old.instance.size
        nearest = Q(math.floor(scaled + Q(1, 2)))
        budgets = [old.k, nearest, scaled, old.k - (old.instance.size - instance.size)]
        if instance.size <= _SMALL and not (
            self._kind.thrifty and instance.size == old.instance.size
        ):
            budgets += map(Q, range(math.floor(instance.size) + 1))
            budgets += [Q(1, 2), instance.size - Q(1, 2)]
        for k in dict.fromkeys(budgets):
            if self._domain.allows_budget(instance, k):
                yield from self._with_steps(instance, k, targets, self._fresh(instance))

    def _fresh(self, instance: Instance) -> int:
        """How many steps to try beside those that are like the old one."""
        return 12 if instance.size <= (4 if self._kind.thrifty else _SMALL) else 0

    def _with_steps(
        self, instance: Instance, k: Q, targets: Iterable[int | None], fresh: int
    ) -> Iterator[Case]:
        carried = self._change.carry(self._best, Problem(instance, k), list(targets))
        for step in chain(carried, islice(self._change.every(instance, k, self._domain), fresh)):
            yield Case(instance, k, step)

    def _simplify_budget(self) -> bool:
        def candidates() -> Iterator[Case]:
            instance, k, _ = self._best
            lower = (Q(math.floor(k * part)) for part in (Q(1, 2), Q(9, 10), Q(99, 100)))
            wholes = map(Q, range(min(_SMALL, int(instance.size)) + 1))
            fresh = self._fresh(instance)
            for simpler in chain(wholes, plainer(k), lower, [k - 1]):
                if self._domain.allows_budget(instance, simpler):
                    yield from self._with_steps(
                        instance, simpler, range(len(instance.buckets)), fresh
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
