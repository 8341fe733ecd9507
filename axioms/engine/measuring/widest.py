"""Without a population: the widest gap that a search finds among at most so many people.

The checker's own stages run, but go on past each violation. For a bucket rule it then climbs from
the widest cases, by moving one person, one probability or the budget at a time.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from heapq import nlargest
from itertools import islice
from operator import itemgetter
from random import Random
from typing import cast

from allocators import Bucket, Instance, Q
from axioms.catalogue.definition import Axiom
from axioms.core.kinds import kind_of
from axioms.core.runs import Case, Problem
from axioms.generation.generator import Generator
from axioms.generation.hints import Hints
from axioms.generation.tables import generator_for
from axioms.judging.examiner import Examiner
from axioms.judging.picking.examiner import PickingExaminer
from axioms.judging.picking.selector import Selector
from axioms.measuring.counting import Count
from axioms.running.options import Effort
from axioms.search import enumeration, lotteries, plan, tables
from axioms.search.batch import Batch, Stage

_STARTS = 8
_SIMPLEST_STEPS = 3
_NUDGES = (Q(1, 4), Q(1, 12), Q(1, 100))


class Hunt(Batch):
    """A batch in which no axiom is ever settled. `counts` has what each has shown."""

    skips_crashes = False

    def __init__(
        self, examiner: Examiner, hints: Hints, axioms: Sequence[Axiom], seed: int
    ) -> None:
        generator = generator_for(examiner.domain, hints, floats=bool(examiner.roundoff))
        super().__init__(examiner, generator, axioms, f"{seed}/measure")
        self.counts = {axiom.name: Count() for axiom in axioms}
        self._leaders: dict[str, list[tuple[Q, Case]]] = {axiom.name: [] for axiom in axioms}

    def search(self, people: int, effort: Effort, progress: Callable[[float], None]) -> None:
        """Raises RuleFault."""
        for done, stage in enumerate(stages := self._stages(people, effort)):
            progress(done / len(stages))
            stage.work(self)
            self.calls_left = math.inf
            if isinstance(self.examiner, PickingExaminer):
                self.examiner.patience = 0

    def _stages(self, people: int, effort: Effort) -> list[Stage]:
        if isinstance(self.examiner, PickingExaminer):
            kind = lotteries if self.examiner.drawing.variation else tables
            return list(kind.stages(self.domain, effort, cast(Selector, self.examiner.rule)))
        return [
            *enumeration.stages(self.domain, effort.name),
            *plan.short_search(people, effort.guided),
            *(Stage("climb", partial(self._climb, one, effort.guided // 4)) for one in self.open),
        ]

    def judge(self, axiom: Axiom, cases: Iterable[Case], scope: str | None = None) -> None:
        leaders = self._leaders[axiom.name]
        if gaps := [pair for pair in self._gaps(axiom, cases) if pair[0]]:
            leaders.append(max(gaps, key=itemgetter(0)))
        if len(leaders) > 100 * _STARTS:
            leaders[:] = _best_of_each_shape(leaders)

    def _gaps(self, axiom: Axiom, cases: Iterable[Case]) -> Iterator[tuple[Q, Case]]:
        count = self.counts[axiom.name]
        for case in cases:
            trial = self.examiner.examine(axiom, case, self._run)
            if trial is not None and trial.applies:
                yield count.add(trial), case

    def _climb(self, axiom: Axiom, moves: int, batch: Batch) -> None:
        rng = self.rngs[axiom.name]
        for gap, case in _best_of_each_shape(self._leaders[axiom.name]):
            for _ in range(moves):
                for wider, near in self._gaps(axiom, self._near(rng, axiom, case)):
                    if wider >= gap:
                        gap, case = wider, near

    def _near(self, rng: Random, axiom: Axiom, case: Case) -> list[Case]:
        instance = _moved(rng, self.generator, case.instance)
        growth = instance.size - case.instance.size
        k = case.k + rng.choice((0, 0, growth, growth, 1, -1))
        if not (self.domain.allows(instance) and self.domain.allows_budget(instance, k)):
            return []
        if not self.visit(instance, k):
            return []
        change = axiom.change
        targets = kind_of(instance).match(instance, case.instance)
        if len(instance.buckets) == len(targets):
            targets = range(len(targets))
        steps = [
            *change.carry(case, Problem(instance, k), targets),
            *islice(change.every(instance, k, self.domain), _SIMPLEST_STEPS),
            change.sample(rng, instance, k, self.generator),
        ]
        possible = [step for step in steps if step is not None or not axiom.compares]
        return [Case(instance, k, step) for step in dict.fromkeys(possible)]


def _best_of_each_shape(leaders: list[tuple[Q, Case]]) -> list[tuple[Q, Case]]:
    """Starts that differ, so that the climbs do not all end on one hill."""
    shapes: dict[tuple[int, int], tuple[Q, Case]] = {}
    for gap, case in sorted(leaders, key=itemgetter(0), reverse=True):
        shapes.setdefault((len(case.instance.groups), len(case.instance.buckets)), (gap, case))
    return nlargest(_STARTS, shapes.values(), key=itemgetter(0))


def _moved(rng: Random, generator: Generator, instance: Instance) -> Instance:
    rows = list(instance.buckets)
    index = rng.randrange(len(rows))
    group, p, size = rows[index]
    near = min(max(p + rng.choice((1, -1)) * rng.choice(_NUDGES), Q(0)), Q(1))
    other = generator.probability(rng.choice((near, near, Q(rng.randint(0, 12), 12))))
    many = Q(rng.choice((1, 1, rng.randint(1, max(1, int(size))))))
    fewer, there = Bucket(group, p, max(Q(0), size - many)), rng.choice(instance.buckets)
    rows[index : index + 1] = rng.choice(
        (
            [Bucket(group, other, size)],
            [Bucket(group, other, size)],
            [Bucket(group, p, size + many)],
            [fewer],
            [fewer, there._replace(size=many)],
            [fewer, Bucket(there.group, other, many)],
            [rows[index], Bucket(group, other, Q(1))],
        )
    )
    return Instance.from_rows(rows) if any(row.size for row in rows) else instance
