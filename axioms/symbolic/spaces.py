"""The cases of a shape, as a list of spaces. In one space the groups, the number of buckets in each
and the form of the step are fixed, and every number is a variable."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, permutations
from random import Random
from typing import Any, NamedTuple

from allocators import Bucket, Instance, Q
from allocators.labels import Group
from allocators.numbers import ZERO
from axioms.core.change import Change
from axioms.core.domain import Domain
from axioms.core.forms import StepForm, Unknown
from axioms.core.runs import Case
from axioms.symbolic.positivity import Enclosure
from axioms.symbolic.roots import to_flint
from axioms.symbolic.symbol import NOT_NEGATIVE, POSITIVE, Signs

Layout = tuple[tuple[Group, int], ...]
"""Each group, and its number of buckets."""

OWN_CHANGE = "The steps of the change {} cannot be written in symbols. Those of Variants can."


class Coordinate(NamedTuple):
    """A variable of a space, which is never negative. `draw` gives it a random value."""

    draw: Callable[[Random], Q]
    whole: bool = False
    amount: bool = False  # People or budget: scaling all amounts often keeps a point on its route.
    grid: Sequence[Q] | None = None


@dataclass
class Space:
    """A set of cases that differ only in the values of some variables."""

    variables: list[Coordinate] = field(default_factory=list)

    def case(self, numbers: Sequence[Any]) -> Case:
        """The case at these values of the variables, which may be symbols."""
        raise NotImplementedError

    def demands(self, numbers: Sequence[Any]) -> Iterator[tuple[Any, Signs]]:
        """Numbers, with the signs that they must have for the first problem to be in the domain."""
        raise NotImplementedError

    def ranges(self, variables: Sequence[Any]) -> Iterator[Enclosure]:
        """Bounds that follow from the demands, given the variables as FLINT polynomials."""
        return iter(())

    def draw(self, rng: Random) -> list[Q]:
        return [variable.draw(rng) for variable in self.variables]

    def successor(self) -> "Space | None":
        """The space for the next variant, which is needed only if this one gave a second problem.

        Only the first call returns it.
        """
        return None


class ShapeSpace(Space):
    def __init__(self, layout: Layout, domain: Domain, form: StepForm) -> None:
        super().__init__()
        self.layout, self._domain, self._form = layout, domain, form
        self._groups = _groups(layout)
        self._continued = False
        least, whole = domain.sizes.least, domain.whole_budgets

        def people(rng: Random) -> Q:
            return Q(domain.sizes.clip(least + rng.randrange(rng.choice((3, 12, 60)))))

        def part(rng: Random) -> Q:
            return Q(rng.randrange(rng.choice((3, 20, 200))), 1 if whole else rng.choice((1, 7)))

        probability = Coordinate(self._draw_probability, grid=domain.probabilities)
        budget = Coordinate(part, whole, True)
        unknown = {
            Unknown.PEOPLE: Coordinate(lambda rng: people(rng) - least, True, True),
            Unknown.FACTOR: Coordinate(lambda rng: Q(rng.randint(2, 9)), True),
            Unknown.PROBABILITY: probability,
            Unknown.RISE: budget,
        }
        self._probabilities = self._add([probability] * len(self._groups))
        self._sizes = self._add([Coordinate(people, True, True)] * len(self._groups))
        self._budget = self._add([budget]).start
        self._step = self._add([unknown[one] for one in form.unknowns])

    def _add(self, variables: list[Coordinate]) -> slice:
        self.variables += variables
        return slice(len(self.variables) - len(variables), len(self.variables))

    def _indices(self, unknown: Unknown) -> list[int]:
        return [i for i, one in enumerate(self._form.unknowns, self._step.start) if one is unknown]

    def _draw_probability(self, rng: Random) -> Q:
        if self._domain.probabilities:
            return rng.choice(self._domain.probabilities)
        (low, high), steps = self._domain.probability_range, rng.choice((2, 4, 23, 23))
        return low + (high - low) * Q(rng.randint(0, steps), steps)

    def draw(self, rng: Random) -> list[Q]:
        values = super().draw(rng)
        for start, stop in pairwise(accumulate((count for _, count in self.layout), initial=0)):
            values[start:stop] = sorted(values[start:stop], reverse=True)
        return values

    def case(self, numbers: Sequence[Any]) -> Case:
        buckets = map(Bucket, self._groups, numbers[self._probabilities], numbers[self._sizes])
        return self._form.case(list(buckets), numbers[self._budget], numbers[self._step])

    def demands(self, numbers: Sequence[Any]) -> Iterator[tuple[Any, Signs]]:
        case, domain = self.case(numbers), self._domain
        instance, (low, high) = case.instance, domain.probability_range
        for group in instance.groups:
            chain = [bucket.probability for bucket in instance.buckets_of(group)]
            yield from ((p - low, POSITIVE) for p in chain[:-1])
            yield from ((high - p, POSITIVE) for p in chain[1:])
            yield from ((high - chain[0], NOT_NEGATIVE), (chain[-1] - low, NOT_NEGATIVE))
            yield from ((upper - lower, POSITIVE) for upper, lower in pairwise(chain))
        if not domain.degenerate and len(instance.groups) == len(instance.buckets):
            total = sum(numbers[self._probabilities], ZERO)
            yield from ((total, POSITIVE), (len(instance.buckets) - total, POSITIVE))
        for size, bucket in zip(numbers[self._sizes], instance.buckets, strict=True):
            yield from ((size, POSITIVE), (size - domain.sizes.least, NOT_NEGATIVE))
            if domain.sizes.most is not None:
                yield domain.sizes.most - bucket.size, NOT_NEGATIVE
        if domain.max_people is not None:
            yield domain.max_people - instance.size, NOT_NEGATIVE

        for index in self._indices(Unknown.PROBABILITY):
            yield from ((numbers[index] - low, NOT_NEGATIVE), (high - numbers[index], NOT_NEGATIVE))
        for number, strict in self._form.demands(case):
            yield number, POSITIVE if strict else NOT_NEGATIVE
        left = self._form.room(numbers[self._sizes], numbers[self._step]) - case.k
        for index in self._indices(Unknown.RISE):
            yield from ((numbers[index], POSITIVE), (left - numbers[index], NOT_NEGATIVE))
        yield left, NOT_NEGATIVE

    def ranges(self, variables: Sequence[Any]) -> Iterator[Enclosure]:
        room = self._form.room(variables[self._sizes], variables[self._step])
        for index in (rises := self._indices(Unknown.RISE)):
            yield Enclosure(index, 0, room - variables[self._budget], reaches_low=False)
        yield Enclosure(self._budget, 0, room, reaches_high=not rises)
        low, high = map(to_flint, self._domain.probability_range)
        yield from (Enclosure(index, low, high) for index in self._indices(Unknown.PROBABILITY))
        for index, group in enumerate(self._groups):
            top = index == 0 or self._groups[index - 1] != group
            bottom = self._groups[index + 1 : index + 2] != [group]
            yield Enclosure(index, low if bottom else variables[index + 1], high, bottom, top)
        for index in range(self._sizes.start, self._sizes.stop):
            yield Enclosure(index, 0, None, reaches_low=False)

    def successor(self) -> Space | None:
        form, self._continued = None if self._continued else self._form.successor(), True
        return None if form is None else ShapeSpace(self.layout, self._domain, form)


def shape_spaces(shape: tuple[int, int], domain: Domain, change: Change) -> Iterator[ShapeSpace]:
    """Spaces that together hold every case, smallest first."""
    for layout in _layouts(shape, domain):
        for form in change.forms(_groups(layout), domain):
            yield ShapeSpace(layout, domain, form)


def _groups(layout: Layout) -> list[Group]:
    return [group for group, count in layout for _ in range(count)]


def _layouts(shape: tuple[int, int], domain: Domain) -> Iterator[Layout]:
    fewest, most = domain.buckets.least, domain.buckets.clip(shape[1])
    group_counts = range(domain.groups.least, domain.groups.clip(shape[0]) + 1)
    for total in range(1, group_counts[-1] * most + 1):
        for groups in group_counts:
            for counts in _splits(total, groups, range(fewest, most + 1)):
                for labels in _namings(groups, domain):
                    yield tuple(zip(labels, counts, strict=True))


def _splits(total: int, parts: int, sizes: range) -> Iterator[tuple[int, ...]]:
    if parts * sizes[0] <= total <= parts * sizes[-1]:
        for first in reversed(sizes) if parts else ():
            yield from ((first, *rest) for rest in _splits(total - first, parts - 1, sizes))
        if not parts:
            yield ()


def _namings(groups: int, domain: Domain) -> Iterator[tuple[Group, ...]]:
    if domain.labels is None:
        return iter([tuple(map(domain.label, range(groups)))])
    return permutations(domain.labels, groups)


class BudgetPairs(Space):
    """One instance, with the budget and its rise as the variables."""

    def __init__(self, instance: Instance, whole: bool) -> None:
        def part(rng: Random) -> Q:
            value = instance.size * Q(rng.randint(0, 60), 60)
            return Q(value // 1) if whole else value

        super().__init__([Coordinate(part, whole)] * 2)
        self._instance = Instance._of(instance.buckets)

    def case(self, numbers: Sequence[Any]) -> Case:
        return Case(self._instance, numbers[0], numbers[0] + numbers[1])

    def demands(self, numbers: Sequence[Any]) -> Iterator[tuple[Any, Signs]]:
        yield numbers[1], POSITIVE
        yield self._instance.size - numbers[0] - numbers[1], NOT_NEGATIVE
