"""The paper's model with symbols for sizes, probabilities and shares, and small instances of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, combinations_with_replacement
from typing import Any, NamedTuple, TypeAlias

from allocators import Allocation, Instance, Q
from proofs.framework import number, symbolic
from proofs.solver import Formula, sympy

PAPER = "Goelz, Kahng and Procaccia"
OURS = "not in the paper"

PROBABILITIES = tuple(Q(quarters, 4) for quarters in range(5))
SMALL = "two groups, each with at most one person at each of p = 0, 1/4, 1/2, 3/4, 1"
FEW = "two groups, each with at most one person at each of p = 0, 1/3, 2/3, 1"
THIRDS = tuple(Q(thirds, 3) for thirds in range(4))
PAIR = Instance({"A": {"3/4": 4, "1/4": 4}, "B": {1: 4}})


class SymbolicBucket(NamedTuple):
    group: int
    probability: Formula
    size: Formula
    share: Formula


Population: TypeAlias = Sequence[SymbolicBucket]


class Portion(NamedTuple):
    """How many people of one kind there are, and how much they get in all."""

    people: Formula
    amount: Formula

    @property
    def rate(self) -> Formula:
        return self.amount / self.people


def everyone(population: Population) -> Portion:
    return Portion(
        sympy.Add(*(b.size for b in population)), sympy.Add(*(b.size * b.share for b in population))
    )


def positives(population: Population) -> Portion:
    return everyone([b._replace(size=b.probability * b.size) for b in population])


def negatives(population: Population) -> Portion:
    return everyone([b._replace(size=(1 - b.probability) * b.size) for b in population])


def groups(population: Population) -> list[Population]:
    return [[b for b in population if b.group == g] for g in sorted({b.group for b in population})]


def equalized_odds(population: Population, x: Formula, y: Formula) -> list[Formula]:
    """Every group has the signature (x, y). Multiplied out, so an undefined rate says nothing."""
    return [
        sympy.Eq(tally.amount, rate * tally.people)
        for members in groups(population)
        for tally, rate in ((positives(members), x), (negatives(members), y))
    ]


def in_range(population: Population) -> list[Formula]:
    return [sympy.And(b.share >= 0, b.share <= 1) for b in population]


def with_shares(instance: Instance, shares: Iterable[Formula]) -> Population:
    """A real instance as a symbolic one."""
    return [
        SymbolicBucket(instance.groups.index(group), symbolic(p), symbolic(size), symbolic(share))
        for (group, p, size), share in zip(instance.buckets, shares, strict=True)
    ]


def is_feasible_and_fair(answer: Allocation, k: Q) -> bool:
    rates = zip(*map(answer.signature, answer.instance.groups), strict=True)
    fair = all(len(set(rate) - {None}) <= 1 for rate in rates)
    return fair and answer.spent == k and all(0 <= share <= 1 for share in answer)


def to_instance(population: Population, values: Mapping[Formula, Any]) -> Instance:
    """The real instance that these numbers make of a symbolic one."""
    return Instance.from_rows(
        (b.group, number(b.probability, values), number(b.size, values))
        for members in groups(population)
        for b in members
    )


def small_instances(probabilities: Sequence[Q] = PROBABILITIES) -> Iterator[Instance]:
    """Every instance of the kind that `SMALL` or `FEW` describes, up to the order of the groups."""
    subsets = [
        dict.fromkeys(chosen, 1)
        for count in range(1, len(probabilities) + 1)
        for chosen in combinations(probabilities, count)
    ]
    for first, second in combinations_with_replacement(subsets, 2):
        yield Instance({0: first, 1: second})
