"""The cases of a shape, as a list of spaces. In one space the groups, the number of buckets in each
and the kind of step are fixed, and every number is a variable."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, compress, pairwise, permutations, product
from random import Random
from typing import Any, NamedTuple

from allocators import Bucket, Instance, Q
from allocators.labels import Group
from allocators.numbers import ZERO
from axioms.changes import (
    Change,
    Departure,
    LargerBudget,
    Relabelling,
    Scaling,
    Variants,
)
from axioms.core.domain import Domain
from axioms.core.runs import Case
from axioms.symbolic.following import Leavers
from axioms.symbolic.positivity import Range
from axioms.symbolic.roots import to_flint
from axioms.symbolic.symbol import NOT_NEGATIVE, POSITIVE, Signs

Layout = tuple[tuple[Group, int], ...]
"""Each group, and its number of buckets."""

KNOWN_CHANGES = (Change, LargerBudget, Departure, Relabelling, Scaling, Variants)
OWN_CHANGE = "The steps of the change {} cannot be written in symbols. Those of Variants can."


class Variable(NamedTuple):
    """A number that is never negative."""

    draw: Callable[[Random], Q]
    whole: bool = False
    amount: bool = False  # People or budget: scaling all amounts often keeps a point on its route.
    grid: Sequence[Q] | None = None


@dataclass
class Space:
    variables: list[Variable] = field(default_factory=list)

    def case(self, numbers: Sequence[Any]) -> Case:
        """The case at these values of the variables, which may be symbols."""
        raise NotImplementedError

    def demands(self, numbers: Sequence[Any]) -> Iterator[tuple[Any, Signs]]:
        """Numbers and their signs, which together say that the first problem is in the domain."""
        raise NotImplementedError

    def ranges(self, variables: Sequence[Any]) -> Iterator[Range]:
        """Bounds that follow from the demands, given the variables as FLINT polynomials."""
        return iter(())

    def draw(self, rng: Random) -> list[Q]:
        return [variable.draw(rng) for variable in self.variables]

    def successor(self) -> "Space | None":
        """A space that is needed only if some step in this one gives a second problem. It is
        given once."""
        return None


class ShapeSpace(Space):
    """`kind` is the step itself; for a departure, it says of each bucket whether anyone stays."""

    def __init__(self, layout: Layout, domain: Domain, change: Change, kind: Any = None) -> None:
        super().__init__()
        self.layout, self._domain, self._change, self._kind = layout, domain, change, kind
        self._groups = [group for group, count in layout for _ in range(count)]
        self._continued = False
        least, whole = domain.sizes.least, domain.whole_budgets

        def people(rng: Random) -> Q:
            return Q(domain.sizes.clip(least + rng.randrange(rng.choice((3, 12, 60)))))

        def part(rng: Random) -> Q:
            return Q(rng.randrange(rng.choice((3, 20, 200))), 1 if whole else rng.choice((1, 7)))

        probability = Variable(self._draw_probability, grid=domain.probabilities)
        self._probabilities = self._add(probability, len(self._groups))
        self._sizes = self._add(Variable(people, True, True), len(self._groups))
        self._budget = self._add(Variable(part, whole, True), 1)
        self._step = self._add(
            *{
                LargerBudget: (Variable(part, whole, True), 1),
                Scaling: (Variable(lambda rng: Q(rng.randint(2, 9)), True), 1),
                Departure: (
                    Variable(lambda rng: people(rng) - least, True, True),
                    sum(kind) if type(change) is Departure else 0,
                ),
            }.get(type(change), (probability, 0))
        )

    def _add(self, variable: Variable, count: int) -> slice:
        self.variables += [variable] * count
        return slice(len(self.variables) - count, len(self.variables))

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
        sizes, (k,), extra = list(numbers[self._sizes]), numbers[self._budget], numbers[self._step]
        step = self._kind
        if type(self._change) is LargerBudget:
            step = k + extra[0]
        elif type(self._change) is Scaling:
            step = extra[0]
        elif type(self._change) is Departure:
            # Here a size variable counts those who stay, if any do.
            leaving = iter(extra)
            gone = [next(leaving) if stays else n for stays, n in zip(step, sizes, strict=True)]
            sizes = [n + g if stays else n for stays, n, g in zip(step, sizes, gone, strict=True)]
            step = tuple(gone) if type(k) is Q else Leavers(gone, self._kind)
        buckets = map(Bucket, self._groups, numbers[self._probabilities], sizes)
        return Case(Instance._of(buckets), k, step)

    def demands(self, numbers: Sequence[Any]) -> Iterator[tuple[Any, Signs]]:
        (instance, k, step), domain = self.case(numbers), self._domain
        low, high = domain.probability_range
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

        room = instance.size - k
        if type(self._change) is LargerBudget:
            yield from ((step - k, POSITIVE), (instance.size - step, NOT_NEGATIVE))
        elif type(self._change) is Scaling:
            yield from ((step, POSITIVE), (step - 2, NOT_NEGATIVE))
        elif type(self._change) is Departure:
            gone = sum(step.gone, ZERO)
            if all(self._kind):
                yield gone, POSITIVE
            room -= ZERO if self._change.with_shares else gone
        yield room, NOT_NEGATIVE

    def ranges(self, variables: Sequence[Any]) -> Iterator[Range]:
        budget, extra = self._budget.start, variables[self._step]
        people = sum(variables[self._sizes])
        if type(self._change) is LargerBudget:
            yield Range(self._step.start, 0, people - variables[budget], reaches_low=False)
        elif type(self._change) is Departure:
            # Unless they take their shares, the budget must fit those who stay.
            stayers = sum(compress(variables[self._sizes], self._kind))
            people = people + sum(extra) if self._change.with_shares else stayers
        yield Range(budget, 0, people, reaches_high=type(self._change) is not LargerBudget)
        low, high = map(to_flint, self._domain.probability_range)
        for index, group in enumerate(self._groups):
            top = index == 0 or self._groups[index - 1] != group
            bottom = self._groups[index + 1 : index + 2] != [group]
            yield Range(index, low if bottom else variables[index + 1], high, bottom, top)
        for index in range(self._sizes.start, self._sizes.stop):
            yield Range(index, 0, None, reaches_low=False)

    def successor(self) -> Space | None:
        if type(self._change) is not Variants or self._continued:
            return None
        self._continued = True
        return ShapeSpace(self.layout, self._domain, self._change, self._kind + 1)


def shape_spaces(shape: tuple[int, int], domain: Domain, change: Change) -> Iterator[ShapeSpace]:
    """Spaces that together hold every case, smallest first."""
    for layout in _layouts(shape, domain):
        for kind in _kinds(layout, domain, change):
            yield ShapeSpace(layout, domain, change, kind)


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


def _kinds(layout: Layout, domain: Domain, change: Change) -> Iterator[Any]:
    labels = [group for group, _ in layout]
    if type(change) is Departure:
        for stays in product(*(product((True, False), repeat=count) for _, count in layout)):
            left = [sum(group) for group in stays if any(group)]
            if domain.groups.holds(len(left)) and all(map(domain.buckets.holds, left)):
                yield tuple(one for group in stays for one in group)
    elif type(change) is Relabelling:
        for order in permutations(labels):
            for names in permutations(domain.labels or labels, len(labels)):
                if not list(order) == list(names) == labels:
                    yield tuple(zip(order, names, strict=True))
    else:
        yield 0 if type(change) is Variants else None


class BudgetPairs(Space):
    """One instance, with the budget and its rise as the variables."""

    def __init__(self, instance: Instance, whole: bool) -> None:
        def part(rng: Random) -> Q:
            value = instance.size * Q(rng.randint(0, 60), 60)
            return Q(value // 1) if whole else value

        super().__init__([Variable(part, whole)] * 2)
        self._instance = Instance._of(instance.buckets)

    def case(self, numbers: Sequence[Any]) -> Case:
        return Case(self._instance, numbers[0], numbers[0] + numbers[1])

    def demands(self, numbers: Sequence[Any]) -> Iterator[tuple[Any, Signs]]:
        yield numbers[1], POSITIVE
        yield self._instance.size - numbers[0] - numbers[1], NOT_NEGATIVE
