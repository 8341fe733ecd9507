"""The runs that a question ranges over: every small population on a grid, at every whole k."""

import numbers
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement, count, permutations
from math import comb
from typing import Any, Self

from allocators import Bucket, InputError, Instance, Q, exact
from allocators.labels import Group, group_label, group_name
from allocators.numbers import ONE, ZERO, is_whole, readable
from axioms.core import wording
from axioms.core.domain import Domain

MAX_RUNS = 150_000
MAX_PEOPLE = 100
_MAX_DIGITS = 40


@dataclass(frozen=True)
class Universe:
    """Each population has two or more of the groups, some positives and some negatives."""

    people: int
    probabilities: tuple[Q, ...]
    labels: tuple[Group, ...]

    @classmethod
    def read(cls, people: object, probabilities: object, labels: object) -> Self:
        if not isinstance(people, numbers.Integral) or int(people) < 2:
            raise InputError(f"people must be a whole number from 2 up, not {people!r}.")
        grid = sorted(set(map(_probability, _items(probabilities, "probabilities"))))
        if grid in ([], [ZERO], [ONE]):
            raise InputError("These probabilities leave no positives or no negatives.")
        given = [group_label(label) for label in _items(labels, "labels")]
        if isinstance(labels, set | frozenset):
            given.sort(key=repr)
        if len(groups := tuple(dict.fromkeys(given))) < 2:
            raise InputError(f"Fairness needs two or more different labels, not {given}.")
        return cls(int(people), tuple(grid), groups)

    def refuse_if_large(self) -> None:
        runs = self.count_runs(self.people)
        if runs <= MAX_RUNS and self.people <= MAX_PEOPLE:
            return
        size = wording.count(runs, "run") if runs < 10**15 else f"{readable(Q(runs), 0)} runs"
        most = next(n for n in count(1) if n == MAX_PEOPLE or self.count_runs(n + 1) > MAX_RUNS)
        advice = f"at most {most} people fit" if most > 1 else "not even 2 people fit"
        raise InputError(
            f"The universe has {size} of up to {readable(Q(self.people))} people. The limit is "
            f"{MAX_RUNS:,} runs and {MAX_PEOPLE} people: with these probabilities and labels, "
            f"{advice}."
        )

    def count_runs(self, people: int) -> int:
        """How many runs have at most this many people, without listing them."""

        def of(kinds: int) -> int:
            # A population of m people has m + 1 budgets.
            return comb(people + kinds, kinds) - 1 + kinds * comb(people + kinds, kinds + 1)

        def mixed(scores: int) -> int:
            return of(scores * len(self.labels)) - len(self.labels) * of(scores)

        certain = sum(p in (ZERO, ONE) for p in self.probabilities)
        return mixed(len(self.probabilities)) - certain * mixed(1)

    @cached_property
    def domain(self) -> Domain:
        return Domain(
            labels=self.labels,
            probabilities=self.probabilities,
            max_people=self.people,
            whole_budgets=True,
        )

    def holds(self, instance: Instance, k: Q) -> bool:
        return (
            self.domain.allows_budget(instance, k)
            and self.domain.allows(instance)
            and all(is_whole(bucket.size) for bucket in instance.buckets)
        )

    def populations(self, people: int) -> Iterator[Instance]:
        """Those of exactly this many people, with the groups in the order of the labels."""
        kinds = [(group, p) for group in self.labels for p in reversed(self.probabilities)]
        for chosen in combinations_with_replacement(kinds, people):
            instance = Instance._of(Bucket(*kind, Q(n)) for kind, n in Counter(chosen).items())
            if self.domain.allows(instance):
                yield instance

    def in_order(self, instance: Instance) -> Instance:
        return _regrouped(instance, [label for label in self.labels if label in instance.groups])

    @property
    def grid(self) -> str:
        probabilities = ", ".join(map(wording.probability, self.probabilities))
        groups = wording.listing([group_name(label) for label in self.labels])
        return f"probabilities in {{{probabilities}}}, whole budgets and groups {groups}"

    def __str__(self) -> str:
        return f"all runs of up to {self.people} people with {self.grid}"


def every_order(instance: Instance) -> Iterator[Instance]:
    return (_regrouped(instance, order) for order in permutations(instance.groups))


def _regrouped(instance: Instance, order: Iterable[Group]) -> Instance:
    return Instance._of(bucket for group in order for bucket in instance.buckets_of(group))


def _items(given: object, name: str) -> Iterable[Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"{name} must be a list, not {given!r}.")
    return given


def _probability(given: object) -> Q:
    try:
        p = exact(given)
    except InputError as error:
        raise InputError(f"The probability {error}") from None
    if not 0 <= p <= 1:
        raise InputError(f"The probability {given} is outside 0 to 1.")
    if p.denominator > 10**_MAX_DIGITS:
        raise InputError(f"The probability {readable(p)} has more than {_MAX_DIGITS} digits.")
    return p
