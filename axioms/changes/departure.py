"""People leave. A step is the number who leave from each bucket or row."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, product
from random import Random
from typing import Any, NamedTuple, TypeAlias, cast

from allocators import Bucket, Instance, Q
from allocators.labels import Group, group_name
from allocators.numbers import ZERO
from axioms.core.change import Change, LazyList
from axioms.core.domain import Domain
from axioms.core.forms import Demand, StepForm, Unknown
from axioms.core.generator import Generator
from axioms.core.intervals import Interval
from axioms.core.populations import Individual, Member, Origins, Population
from axioms.core.runs import Case, Problem, Run, problem_of
from axioms.core.wording import listing, number, people, probability, sentence, subject

Leavers: TypeAlias = tuple[Any, ...]


def _all_steps(sizes: Sequence[int], most: int) -> Iterator[Leavers]:
    def choose(total: int, start: int) -> Iterator[dict[int, int]]:
        if not total:
            yield {}
            return
        for index in range(start, len(sizes)):
            for gone in range(min(total, sizes[index]), 0, -1):
                for rest in choose(total - gone, index + 1):
                    yield {index: gone} | rest

    for total in range(1, most + 1):
        for chosen in choose(total, 0):
            yield tuple(chosen.get(index, 0) for index in range(len(sizes)))


class _Foreseen(NamedTuple):
    """A step in symbols, with the buckets that keep somebody.

    `without` would ask of each bucket whether anyone leaves it, and so double a proof's paths.
    """

    gone: Leavers
    origins: Sequence[int]


class _Stayers(StepForm):
    """`step` says of each bucket whether anyone stays. If so, its size variable counts those."""

    def __init__(self, step: Sequence[bool], with_shares: bool) -> None:
        super().__init__(step)
        self.unknowns, self._with_shares = [Unknown.PEOPLE] * sum(step), with_shares

    def case(self, buckets: Sequence[Bucket], k: Any, numbers: Sequence[Any]) -> Case:
        origins = list(compress(range(len(buckets)), self.step))
        before, gone = list(buckets), [bucket.size for bucket in buckets]
        for index, leavers in zip(origins, numbers, strict=True):
            before[index] = buckets[index]._replace(size=buckets[index].size + leavers)
            gone[index] = leavers
        step = tuple(gone) if type(numbers[0]) is Q else _Foreseen(tuple(gone), origins)
        return Case(Instance._of(before), k, step)

    def sizes(self, totals: Sequence[Any], numbers: Sequence[Any]) -> list[Any]:
        gone = iter(numbers)
        return [n - next(gone) if stays else n for n, stays in zip(totals, self.step, strict=True)]

    def demands(self, case: Case) -> list[Demand]:
        return [Demand(sum(case.step.gone, ZERO), strict=True)] if all(self.step) else []

    def room(self, sizes: Sequence[Any], numbers: Sequence[Any]) -> Any:
        # Unless the leavers take their shares, the budget must fit those who stay.
        return sum([*sizes, *numbers] if self._with_shares else compress(sizes, self.step))


class Departure(Change):
    """Whole people leave from any buckets. The budget stays, or, `with_shares`, they take their
    shares of it with them."""

    keeps_probabilities = True

    def __init__(self, *, with_shares: bool = False) -> None:
        self.with_shares = with_shares

    def apply(self, before: Run, step: Leavers) -> Problem | None:
        if type(step) is _Foreseen:
            old = before.instance.buckets
            stayers = (old[i]._replace(size=old[i].size - step.gone[i]) for i in step.origins)
            return self.problem(before, Instance._of(stayers), step.origins)
        left = before.population.without(step)
        return None if left is None else self.problem(before, *left)

    def problem(self, before: Run, stayers: Population, origins: Sequence[int]) -> Problem:
        """The second problem, given who stays."""
        k = _budget_left(before, stayers, origins) if self.with_shares else before.k
        return problem_of((stayers, k, origins))

    def forms(self, groups: Sequence[Group], domain: Domain) -> Iterator[StepForm]:
        for stays in product((True, False), repeat=len(groups)):
            left = Counter(compress(groups, stays))
            if domain.groups.holds(len(left)) and all(map(domain.buckets.holds, left.values())):
                yield _Stayers(stays, self.with_shares)

    def steps(self, population: Population, k: Q, domain: Domain) -> Iterator[Leavers]:
        counts = list(map(int, population.counts))
        most = sum(counts) - domain.fewest
        return _all_steps(counts, most if self.with_shares else domain.most_leavers(population, k))

    def single_steps(self, population: Population, k: Q, domain: Domain) -> Sequence[Leavers]:
        members = len(population.members)
        return LazyList(members, lambda i: (0,) * i + (1,) + (0,) * (members - i - 1))

    def stands_for(self, population: Population, step: Leavers) -> Q:
        return population.counts[step.index(1)]

    def likely_steps(self, before: Run, generator: Generator) -> Iterable[Leavers]:
        return generator.likely_leavers(before)

    def sample(
        self, rng: Random, population: Population, k: Q, generator: Generator
    ) -> Leavers | None:
        room = None if self.with_shares else generator.domain.most_leavers(population, k)
        return generator.leavers(rng, population, room)

    def sample_backwards(
        self, rng: Random, population: Population, k: Q, generator: Generator
    ) -> Case | None:
        if self.with_shares or (larger := generator.with_arrivals(rng, population)) is None:
            return None
        step = self.between(Problem(larger, k), Problem(population, k))
        return None if step is None else Case(larger, k, step)

    def between(self, first: Problem, second: Problem) -> Leavers | None:
        leavers, stayers = list(first.population.counts), second.population
        for staying, origin in zip(stayers.counts, stayers.origins(first.population), strict=True):
            if origin is None or staying > leavers[origin]:
                return None
            leavers[origin] -= staying
        fits = any(leavers) and (self.with_shares or first.k == second.k)
        return tuple(leavers) if fits else None

    def carry(self, old: Case, new: Problem, targets: Origins) -> list[Leavers]:
        sizes = new.population.counts
        gone, were = [ZERO] * len(sizes), [ZERO] * len(sizes)
        for size, leavers, target in zip(old.population.counts, old.step, targets, strict=True):
            if target is not None:
                gone[target] += leavers
                were[target] += size
        rows = list(zip(sizes, gone, were, strict=True))
        same_leavers = tuple(min(size, left) for size, left, _ in rows)
        same_stayers = tuple(
            max(ZERO, size - was + left) if left else 0 for size, left, was in rows
        )
        same_part = tuple(math.ceil(size * left / was) if left else 0 for size, left, was in rows)
        return list(dict.fromkeys((same_leavers, same_stayers, same_part)))

    def simpler(self, case: Case) -> Iterator[Leavers]:
        step = case.step
        shrinking = [index for index, gone in enumerate(step) if gone]
        width = len(shrinking) // 2
        while width:
            for start in range(0, len(shrinking), width):
                staying = set(shrinking[start : start + width])
                yield tuple(0 if index in staying else gone for index, gone in enumerate(step))
            width //= 2
        for index in shrinking:
            for fewer in (1, step[index] // 2, step[index] * 9 // 10, step[index] - 1):
                yield (*step[:index], fewer, *step[index + 1 :])

    def weight(self, step: Leavers) -> Any:
        return sum(step)

    def describe(self, before: Run, after: Run) -> str:
        first, second = Problem(before.population, before.k), Problem(after.population, before.k)
        leavers = self.between(first, second) or ()
        pairs = zip(before.population.members, leavers, strict=True)
        who = [_leavers(member, gone) for member, gone in pairs if gone]
        leave = f"{sentence(listing(who))} {'leaves' if sum(leavers) == 1 else 'leave'}"
        if self.with_shares and before.k == after.k:
            leave += " with nothing"
        elif self.with_shares:
            return (
                f"{leave} with what they were given, so the budget goes from "
                f"{number(before.k)} to {number(after.k)}."
            )
        return f"{leave}, and the budget stays at {number(before.k)}."


def _leavers(member: Member, gone: Q) -> str:
    if isinstance(member, Individual):
        return subject(member)
    group, p, _ = cast(Bucket, member)
    return f"{people(gone)} in {group_name(group)} with probability {probability(p)}"


def _budget_left(before: Run, stayers: Population, origins: Sequence[int]) -> Any:
    k, shares = ZERO, before.shares
    for size, origin in zip(stayers.counts, origins):  # noqa: B905 (strict doubles the time)
        k += size * shares[origin]
    if before.limits.may_idle:
        k += before.k - before.shares.spent
    inexact = bool(before.roundoff) or isinstance(k, Interval)
    if isinstance(k, Interval):
        k = (k.low + k.high) / 2
    if inexact and not ZERO <= k <= stayers.size:
        # Rounding can push the sum just past an end; a sum far outside is no budget at all.
        nearest = min(max(k, ZERO), stayers.size)
        if abs(k - nearest) <= 8 * before.population.size * max(before.roundoff, Q(1, 2**52)):
            return nearest
    return k
