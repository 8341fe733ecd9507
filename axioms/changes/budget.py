"""The budget grows. A step is the larger budget."""

import math
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

from allocators import Bucket, Instance, Q
from allocators.labels import Group
from axioms.core.change import Change
from axioms.core.domain import Domain
from axioms.core.forms import StepForm, Unknown
from axioms.core.generator import Generator
from axioms.core.plain import complexity, plainer
from axioms.core.populations import Origins, Population
from axioms.core.runs import Case, Problem, Run, problem_of
from axioms.core.wording import number


class _Rise(StepForm):
    unknowns = (Unknown.RISE,)

    def case(self, buckets: Sequence[Bucket], k: Any, numbers: Sequence[Any]) -> Case:
        return Case(Instance._of(buckets), k, k + numbers[0])


class LargerBudget(Change):
    """The same people, and a larger k."""

    over_budgets = True

    def apply(self, before: Run, step: Q) -> Problem | None:
        if not step > before.k:
            return None
        return problem_of((before.population, step, range(len(before.population.members))))

    def forms(self, groups: Sequence[Group], domain: Domain) -> list[StepForm]:
        return [_Rise()]

    def steps(self, population: Population, k: Q, domain: Domain) -> Iterable[Q]:
        return map(Q, range(math.floor(k) + 1, math.floor(domain.largest_budget(population)) + 1))

    def single_steps(self, population: Population, k: Q, domain: Domain) -> tuple[Q]:
        return (k + 1,)

    def sample(self, rng: Random, population: Population, k: Q, generator: Generator) -> Q | None:
        return generator.budget_towards(
            rng, population, k, generator.domain.largest_budget(population)
        )

    def sample_backwards(
        self, rng: Random, population: Population, k: Q, generator: Generator
    ) -> Case | None:
        smaller = generator.budget_towards(rng, population, k, Q(0))
        return None if smaller is None else Case(population, smaller, k)

    def between(self, first: Problem, second: Problem) -> Q | None:
        return second.k if first.population == second.population and second.k > first.k else None

    def carry(self, old: Case, new: Problem, targets: Origins) -> Iterable[Q]:
        rise, ratio = old.step - old.k, new.population.size / old.population.size
        return dict.fromkeys((new.k + 1, old.step, new.k + rise, new.k + rise * ratio))

    def simpler(self, case: Case) -> Iterable[Q]:
        return (case.k + 1, *plainer(case.step), Q(math.floor((case.k + case.step) / 2)))

    def weight(self, step: Q) -> tuple[int, Q]:
        return complexity(step), step

    def describe(self, before: Run, after: Run) -> str:
        return f"The budget rises from {number(before.k)} to {number(after.k)}."
