"""The paper's model with symbols for sizes, probabilities and shares, and small instances of it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, combinations_with_replacement
from typing import Any, NamedTuple, TypeAlias

from allocators import Instance, Q
from proofs.framework import number
from proofs.solver import Formula, sympy

PAPER = "Goelz, Kahng and Procaccia"
OURS = "not in the paper"

PROBABILITIES = tuple(Q(quarters, 4) for quarters in range(5))
SMALL = "two groups, each with at most one person at each of p = 0, 1/4, 1/2, 3/4, 1"


class Bucket(NamedTuple):
    group: int
    probability: Formula
    size: Formula
    share: Formula


Population: TypeAlias = Sequence[Bucket]


class Tally(NamedTuple):
    """How many people of one kind there are, and how much they get in all."""

    people: Formula
    amount: Formula

    @property
    def rate(self) -> Formula:
        return self.amount / self.people


def everyone(population: Population) -> Tally:
    return Tally(
        sympy.Add(*(b.size for b in population)), sympy.Add(*(b.size * b.share for b in population))
    )


def positives(population: Population) -> Tally:
    return everyone([b._replace(size=b.probability * b.size) for b in population])


def negatives(population: Population) -> Tally:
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


def to_instance(population: Population, values: Mapping[Formula, Any]) -> Instance:
    """The real instance that these numbers make of a symbolic one."""
    return Instance.from_rows(
        (b.group, number(b.probability, values), number(b.size, values))
        for members in groups(population)
        for b in members
    )


def small_instances() -> Iterator[Instance]:
    """Every instance of the kind that `SMALL` describes, up to the order of the groups."""
    subsets = [
        dict.fromkeys(chosen, 1)
        for count in range(1, len(PROBABILITIES) + 1)
        for chosen in combinations(PROBABILITIES, count)
    ]
    for first, second in combinations_with_replacement(subsets, 2):
        yield Instance({0: first, 1: second})
