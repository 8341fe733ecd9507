"""One person's score rises. A step is their bucket's index, and the new score."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any, TypeAlias

from allocators import Bucket, Instance, Q
from allocators.labels import Group, group_name
from axioms.core.change import Change, in_turn, leads_to
from axioms.core.domain import Domain
from axioms.core.forms import Demand, StepForm, Unknown
from axioms.core.plain import complexity
from axioms.core.populations import Origins, Population, moved
from axioms.core.runs import Case, Problem, Run
from axioms.core.wording import number, probability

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
        _, probability, size = instance.buckets[index]
        if size < 1 or not score > probability:
            return None
        raised = _rescored(instance, index, score)
        return Problem(raised, before.k, raised.origins(instance))

    def forms(self, groups: Sequence[Group], domain: Domain) -> Iterator[StepForm]:
        return map(_Move, range(len(groups)))

    def steps(self, population: Any, k: Q, domain: Domain) -> Iterator[Rise]:
        """Everyone's smallest rise first."""
        return in_turn(_rises(population, domain))

    def single_steps(self, population: Any, k: Q, domain: Domain) -> list[Rise]:
        return list(filter(None, (next(rises, None) for rises in _rises(population, domain))))

    def stands_for(self, population: Population, step: Rise) -> Q:
        return population.counts[step[0]]

    def sample(self, rng: Random, population: Any, k: Q, generator: Any) -> Rise | None:
        index = rng.randrange(len(population.buckets))
        score = generator.higher_score(rng, population, index)
        return None if score is None else (index, score)

    def between(self, first: Problem, second: Problem) -> Rise | None:
        if first.k != second.k or not (places := moved(first.population, second.population)):
            return None
        step = places[0], second.instance.buckets[places[1]].probability
        return step if leads_to(self, first, step, second) else None

    def carry(self, old: Case, new: Problem, targets: Origins) -> Iterator[Rise]:
        index, score = old.step
        if (target := targets[index]) is not None:
            yield target, score
            # The scores may have been respaced, so aim at whoever was just at or above the new one.
            pairs = zip(old.instance.buckets, targets, strict=True)
            above = [(b.probability, t) for b, t in pairs if t is not None and b[1] >= score]
            if above:
                yield target, new.instance.buckets[min(above)[1]].probability

    def simpler(self, case: Case) -> Iterator[Rise]:
        return islice(_rises(case.instance, Domain())[case.step[0]], 30)

    def weight(self, step: Rise) -> tuple[int, int]:
        return complexity(step[1]), len(str(step[1]))

    def describe(self, before: Run, after: Run) -> str:
        old, new = moved(before.population, after.population) or (0, 0)
        was, now = before.instance.buckets[old], after.instance.buckets[new]
        return (
            f"The probability of one person in {group_name(was.group)} rises from "
            f"{probability(was.probability)} to {probability(now.probability)}, "
            f"and the budget stays at {number(before.k)}."
        )


def _rescored(instance: Instance, index: int, score: Q) -> Instance:
    """One person of a bucket has this higher score instead."""
    group, p, size = instance.buckets[index]
    buckets = list(instance.buckets)
    buckets[index : index + 1] = [Bucket(group, p, size - 1)] if size > 1 else []
    while index > instance.span(group).start and buckets[index - 1].probability < score:
        index -= 1
    if index > instance.span(group).start and buckets[index - 1].probability == score:
        buckets[index - 1] = Bucket(group, score, buckets[index - 1].size + 1)
    else:
        buckets.insert(index, Bucket(group, score, Q(1)))
    return Instance._of(buckets)


def _rises(instance: Instance, domain: Domain) -> list[Iterator[Rise]]:
    """For each bucket, its steps to the grid's scores and to other people's, smallest first."""
    own = [bucket.probability for bucket in instance.buckets]
    scores = sorted({*(domain.probabilities or domain.grid(fine=True)), *own})
    rank = {score: position for position, score in enumerate(scores)}

    def above(index: int) -> Iterator[Rise]:
        return ((index, scores[at]) for at in range(rank[own[index]] + 1, len(scores)))

    return list(map(above, range(len(own))))
