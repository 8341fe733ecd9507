"""Which steps of an axiom to take on one population: all, those that a sweep picks, or a sample.

The choice goes by counts and never by the clock, so the same seed gives the same figures.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from random import Random
from typing import Any, NamedTuple, cast

from allocators import Instance, Q
from axioms.changes import Departure
from axioms.core.axiom import Axiom
from axioms.core.blocks import block_starts
from axioms.core.plain import floor
from axioms.core.runs import Case, Run
from axioms.core.wording import count
from axioms.engine.budget import Effort
from axioms.results.measurement import Method
from axioms.subjects.pooling import pooled
from axioms.subjects.subject import Subject

_PIECE = 2_000  # The work of one piece of a sweep.
_FEWEST_SAMPLED = 10
_MOST_LISTED = 5_000
_POINTS_TO_PLOT = 80


class StepRange(NamedTuple):
    """The n-th step at each budget from the first to the last, which all hold or all fail."""

    nth: int
    first: Q
    last: Q


class Selection(NamedTuple):
    method: Method
    ranges: Sequence[StepRange]
    reason: str | None = None  # Why it is only a sample.
    spacing: int = 1  # A budget that was run has had all its steps if it is a multiple of this.


def _price(subject: Subject, axiom: Axiom, run: Run) -> int:
    """The work of one step, from a run of the rule."""
    if subject.draws_lots:
        # Another table may take more paths, and a sampled suspect gets more draws.
        return subject.cost(replace(run, calls=max(run.calls + 3 * run.draws, 30)))
    same_people = not axiom.compares or axiom.change.over_budgets
    few_shares = 10 * len(block_starts(run.shares)) < len(run.shares)
    if same_people and few_shares and pooled(axiom, run.population) is not axiom:
        return len(run.shares) // 5 + 100
    return subject.cost(run)


class Steps:
    """The steps from the budget k, or from every whole one."""

    def __init__(
        self, subject: Subject, axiom: Axiom, first: Run, k: Q | None, effort: Effort
    ) -> None:
        self.subject, self.axiom, self.population, self._k = subject, axiom, first.population, k
        self._effort, self._cost = effort, _price(subject, axiom, first)
        self._work = effort.work * 8
        allowed = subject.domain.budgets
        self._lowest = subject.domain.least_budget(first.population)
        self._budgets = (
            allowed.clip(floor(subject.domain.largest_budget(first.population))) - self._lowest + 1
        )
        self._budgets = self._budgets if k is None else 1
        self._spacing = self._budgets // _POINTS_TO_PLOT + 1
        self._fixed: Sequence[Any] | None = None
        self._listed: dict[Q, Sequence[Any]] = {}
        tried = {0, self._budgets // 2, self._budgets - 1}
        self._per_budget = max(len(self._at(self._budget(index))) for index in tried)

    def select(self, rng: Random) -> Selection:
        buckets = len(self.population.members)
        total = self._budgets * self._per_budget
        affordable = max(total, self._budgets) * self._cost <= self._work
        reason = ""
        if self._k is None and (not affordable or self._budgets > 50 * buckets + 500):
            swept = self._sweep()
            if not isinstance(swept, str):
                return Selection(
                    "sweep", swept, spacing=self._spacing if self._per_budget > 1 else 1
                )
            reason = f" {swept}".rstrip()
        if affordable:
            every = self._every()
            if all(len(steps) < _MOST_LISTED for steps in self._listed.values()):
                return Selection("every step", every)
        if any(len(steps) == _MOST_LISTED for steps in self._listed.values()):
            reason += f" Only the first {_MOST_LISTED:,} changes at a budget were sampled."
        many = f"About {count(total, 'step')} are too many at {self._effort.name} effort."
        return Selection("sample", self._sample(rng), many + reason)

    def _sample(self, rng: Random) -> list[StepRange]:
        total = self._budgets * self._per_budget
        wanted = max(_FEWEST_SAMPLED, min(self._effort.work // 200, self._work // 5 // self._cost))
        chosen = set[int]()
        while len(chosen) < min(wanted, total):
            chosen.add(rng.randrange(total))
        return self._singly([divmod(index, self._budgets) for index in sorted(chosen)])

    def _every(self) -> list[StepRange]:
        counts = [len(self._at(self._budget(index))) for index in range(self._budgets)]
        return self._singly(sorted((n, at) for at, many in enumerate(counts) for n in range(many)))

    def _singly(self, places: list[tuple[int, int]]) -> list[StepRange]:
        budgets = [(nth, self._budget(index)) for nth, index in places]
        return [StepRange(nth, k, k) for nth, k in budgets if nth < len(self._at(k))]

    def case(self, nth: int, k: Q) -> Case:
        return Case(self.population, k, self._step(nth, k))

    def _sweep(self) -> list[StepRange] | str:
        from axioms.engine.measuring.stretches import stretches

        change, buckets = self.axiom.change, len(self.population.members)
        domain = self.subject.domain
        if not self.subject.kind.symbolic:
            return ""
        uneven = isinstance(change, Departure) and change.with_shares and domain.whole_budgets
        if self._listed or uneven or domain.where or domain.gives("budgets"):
            return "The sweep cannot tell which of these steps apply."
        # Two populations bend at twice as many budgets as one.
        if (2 * self._per_budget - 1) * buckets * (self._cost + _PIECE) > self._work:
            return "So are the pieces of a sweep."
        found = []
        for nth in range(self._per_budget):
            ends = stretches(
                self.subject, self.axiom, cast(Instance, self.population), partial(self._step, nth)
            )
            if isinstance(ends, str):
                return ends
            found += [StepRange(nth, *part) for whole in ends for part in self._parts(*whole)]
        return found

    def _parts(self, first: Q, last: Q) -> Iterator[tuple[Q, Q]]:
        """A long stretch in several, so that a plot has points along it."""
        grid = range(
            (floor(first) // self._spacing + 1) * self._spacing, floor(last) + 1, self._spacing
        )
        edges = [floor(first), *grid, floor(last) + 1]
        return ((Q(start), Q(stop - 1)) for start, stop in pairwise(edges))

    def _budget(self, index: int) -> Q:
        return Q(self._lowest + index) if self._k is None else self._k

    def _step(self, nth: int, k: Q) -> Any:
        return self._at(k)[nth]

    def _at(self, k: Q) -> Sequence[Any]:
        if self._fixed is not None:
            return self._fixed
        if self._listed and k in self._listed:
            return self._listed[k]
        change = self.axiom.change
        steps = change.single_steps(self.population, k, self.subject.domain)
        if not isinstance(steps, Sequence):
            steps = self._listed[k] = list(islice(steps, _MOST_LISTED))
        elif not change.over_budgets:
            self._fixed = steps
        return steps
