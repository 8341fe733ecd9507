"""One person's score rises. A step is their bucket's index, and the new score."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from random import Random
from typing import Any, TypeAlias

from allocators import Bucket, Instance, Q
from allocators.labels import Group, group_name
from axioms.changes.base import Change
from axioms.changes.forms import Demand, StepForm, Unknown
from axioms.core.domain import Domain
from axioms.core.kinds import kind_of
from axioms.core.people import People
from axioms.core.plain import complexity
from axioms.core.runs import Case, Problem, Run
from axioms.core.wording import number, probability, subject
from axioms.generation.generator import Generator

Rise: TypeAlias = tuple[int, Any]


class _Move(StepForm):
    """`step` is the bucket that the person leaves."""

    unknowns = (Unknown.PROBABILITY,)

    def case(self, buckets: Sequence[Bucket], k: Any, numbers: Sequence[Any]) -> Case:
        return Case(Instance._of(buckets), k, (self.step, numbers[0]))

    def demands(self, case: Case) -> list[Demand]:
        index, score = case.step
        return [Demand(score - case.instance.buckets[index].probability, strict=True)]


class HigherScore(Change):
    """One person gets a better score, and all else stays."""

    grid = "a score raised to another on the grid"

    def apply(self, before: Run, step: Rise) -> Problem | None:
        instance, (index, score) = before.instance, step
        kind, bucket = kind_of(instance), instance.buckets[index]
        if bucket.size < 1 or not kind.merit(instance, score) > bucket.probability:
            return None
        raised = kind.rescored(instance, index, score)
        return Problem(raised, before.k, kind.match(instance, raised))

    def forms(self, groups: Sequence[Group], domain: Domain) -> Iterator[StepForm]:
        return map(_Move, range(len(groups)))

    def every(self, instance: Instance, k: Q, domain: Domain) -> Iterator[Rise]:
        """Everyone's smallest rise first."""
        for steps in zip_longest(*_rises(instance, domain)):
            yield from filter(None, steps)

    def single_steps(self, instance: Instance, k: Q, domain: Domain) -> list[Rise]:
        return list(filter(None, (next(rises, None) for rises in _rises(instance, domain))))

    def sample(self, rng: Random, instance: Instance, k: Q, generator: Generator) -> Rise | None:
        index = rng.randrange(len(instance.buckets))
        score = generator.higher_score(rng, instance, index)
        return None if score is None else (index, score)

    def between(self, first: Problem, second: Problem) -> Rise | None:
        kind = kind_of(first.instance)
        if first.k != second.k or not (moved := kind.mover(first.instance, second.instance)):
            return None
        step = moved[0], kind.score(second.instance, moved[1])
        return step if self.leads_to(first, step, second) else None

    def carry(self, old: Case, new: Problem, targets: Sequence[int | None]) -> Iterator[Rise]:
        index, score = old.step
        if (target := targets[index]) is not None:
            yield target, score
            # The scores may have been respaced: aim at whoever was just at or above the new one.
            was, now = old.instance, new.instance
            merit = kind_of(was).merit(was, score)
            pairs = zip(was.buckets, targets, strict=True)
            above = [(b.probability, t) for b, t in pairs if t is not None and b[1] >= merit]
            if above:
                yield target, kind_of(now).score(now, min(above)[1])

    def simpler(self, case: Case) -> Iterator[Rise]:
        instance, _, (index, _) = case
        rises = _rises(instance, Domain())[index]
        return (step for step, _ in zip(rises, range(30), strict=False))

    def weight(self, step: Rise) -> tuple[int, int]:
        score = step[1]
        return complexity(score) if isinstance(score, Q) else 0, len(str(score))

    def describe(self, before: Run, after: Run) -> str:
        kind = kind_of(before.instance)
        old, new = kind.mover(before.instance, after.instance) or (0, 0)
        was, now = kind.score(before.instance, old), kind.score(after.instance, new)
        stays = f"and the budget stays at {number(before.k)}."
        who = before.instance.buckets[old]
        if isinstance(before.instance, People):
            return f"The score of {subject(who)} improves from {was} to {now}, {stays}"
        return (
            f"The probability of one person in {group_name(who.group)} rises from "
            f"{probability(was)} to {probability(now)}, {stays}"
        )


def _rises(instance: Instance, domain: Domain) -> list[Iterator[Rise]]:
    """For each bucket, its steps to the grid's scores and to other people's, smallest first."""
    kind = kind_of(instance)
    if isinstance(instance, People):
        grid: Sequence[Any] = instance.columns.scores.spread(3)
    else:
        grid = domain.probabilities or domain.grid(fine=True)
    scores = {*grid, *(kind.score(instance, index) for index in range(len(instance.buckets)))}
    ladder = sorted(scores, key=lambda score: kind.merit(instance, score))
    rung = {score: position for position, score in enumerate(ladder)}

    def above(index: int) -> Iterator[Rise]:
        start = rung[kind.score(instance, index)] + 1
        return ((index, ladder[position]) for position in range(start, len(ladder)))

    return [above(index) for index in range(len(instance.buckets))]
