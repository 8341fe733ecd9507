"""Changes that should mean nothing: other names or order for the groups, and another scale."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from random import Random
from typing import Any, cast

from allocators import Bucket, Instance, Q
from allocators.labels import Group, group_name
from allocators.numbers import is_whole
from axioms.core.change import Change, LazyList, leads_to
from axioms.core.domain import Domain
from axioms.core.forms import Demand, StepForm, Unknown
from axioms.core.generator import Generator
from axioms.core.populations import Origins, Population, Renaming
from axioms.core.runs import Case, Problem, Run
from axioms.core.wording import listing


class Relabelling(Change):
    """A step lists (old label, new label) for each group, in the new order."""

    grid = "names or order permuted"
    proved_for = "renamed among those labels"
    keeps_probabilities = True

    def apply(self, before: Run, step: Renaming) -> Problem | None:
        population = before.population
        if len({new for _, new in step}) != len(population.groups):
            return None
        renamed, origins = population.renamed(step)
        return Problem(renamed, before.k, origins)

    def forms(self, groups: Sequence[Group], domain: Domain) -> Iterator[StepForm]:
        labels = tuple(dict.fromkeys(groups))
        for order in permutations(labels):
            for names in permutations(domain.labels or labels, len(labels)):
                if not order == names == labels:
                    yield StepForm(tuple(zip(order, names, strict=True)))

    def steps(self, population: Population, k: Q, domain: Domain) -> Iterator[Renaming]:
        for order in permutations(population.groups):
            if order != population.groups:
                yield tuple(zip(order, order, strict=True))
                yield tuple(zip(population.groups, order, strict=True))

    def single_steps(self, population: Population, k: Q, domain: Domain) -> Sequence[Renaming]:
        """Two neighbouring groups swap their places, or their names."""
        groups = population.groups

        def swap(step: int) -> Renaming:
            i = step // 2
            order = (*groups[:i], groups[i + 1], groups[i], *groups[i + 2 :])
            return tuple(zip(groups if step % 2 else order, order, strict=True))

        return LazyList(2 * len(groups) - 2, swap)

    def sample(self, rng: Random, population: Population, k: Q, generator: Generator) -> Renaming:
        groups = list(population.groups)
        order = rng.sample(groups, len(groups)) if rng.random() < 0.7 else groups
        style = rng.random()
        if style < 0.3 and order != groups:
            names = order
        elif style < 0.6:
            names = rng.sample(groups, len(groups))
        else:
            names = generator.labels(rng, len(groups), unusual=True)
        return tuple(zip(order, names, strict=True))

    def between(self, first: Problem, second: Problem) -> Renaming | None:
        old, new = first.population, second.population
        origins = second.origins or new.origins(old)
        if None in origins:
            return None
        pairs = zip(cast(Sequence[int], origins), new.members, strict=True)
        step = tuple({old.members[origin].group: bucket.group for origin, bucket in pairs}.items())
        return (
            step if len(step) == len(old.groups) and leads_to(self, first, step, second) else None
        )

    def carry(self, old: Case, new: Problem, targets: Origins) -> Iterator[Renaming]:
        now = {
            bucket.group: new.population.members[target].group
            for bucket, target in zip(old.population.members, targets, strict=True)
            if target is not None
        }
        kept = {now[was]: name for was, name in old.step if was in now}
        if len(kept) == len(new.population.groups):
            yield tuple((group, now.get(name, name)) for group, name in kept.items())
            yield tuple(kept.items())

    def simpler(self, case: Case) -> Iterator[Renaming]:
        names = dict(case.step)
        yield tuple((group, group) for group in names)
        yield tuple((group, names[group]) for group in case.population.groups)
        for kept in names:
            yield tuple((names | {kept: kept}).items())

    def weight(self, step: Renaming) -> int:
        return sum(old != new for old, new in step)

    def describe(self, before: Run, after: Run) -> str:
        second = Problem(after.population, after.k, after.origins)
        step = self.between(Problem(before.population, before.k), second) or ()
        parts = []
        if [old for old, _ in step] != list(before.population.groups):
            parts.append(f"put in the order {', '.join(group_name(old) for old, _ in step)}")
        if renamed := [f"{group_name(a)} to {group_name(b)}" for a, b in step if a != b]:
            parts.append(f"renamed, {listing(renamed)}")
        return f"The groups are {' and '.join(parts)}."


class _Factor(StepForm):
    unknowns = (Unknown.FACTOR,)

    def case(self, buckets: Sequence[Bucket], k: Any, numbers: Sequence[Any]) -> Case:
        return Case(Instance._of(buckets), k, numbers[0])

    def demands(self, case: Case) -> list[Demand]:
        # The first follows from the second, but it settles signs with no solver.
        return [Demand(case.step, strict=True), Demand(case.step - 2)]


class Scaling(Change):
    """A step is the whole number by which all sizes and k are multiplied."""

    says = "Every bucket and the budget are multiplied by {0}."
    grid = "factors 2 and 3"
    keeps_probabilities = True

    def apply(self, before: Run, step: Q) -> Problem:
        scaled, origins = before.population.scaled(step)
        return Problem(scaled, before.k * step, origins)

    def forms(self, groups: Sequence[Group], domain: Domain) -> list[StepForm]:
        return [_Factor()]

    def steps(self, population: Population, k: Q, domain: Domain) -> tuple[Q, ...]:
        return Q(2), Q(3)

    def sample(self, rng: Random, population: Population, k: Q, generator: Generator) -> Q:
        return Q(generator.factor(rng, population))

    def between(self, first: Problem, second: Problem) -> Q | None:
        factor = second.population.size / first.population.size
        fits = factor > 1 and is_whole(factor) and leads_to(self, first, factor, second)
        return factor if fits else None

    def simpler(self, case: Case) -> list[Q]:
        factors = (2, 3, case.step // 2, case.step * 9 // 10, case.step - 1)
        return [Q(factor) for factor in factors if factor > 1]

    def weight(self, step: Q) -> Q:
        return step

    def describe(self, before: Run, after: Run) -> str:
        factor = after.population.size / before.population.size
        return self.says.format(factor)
