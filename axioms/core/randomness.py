"""The search's random choices. Small random numbers give plain values: Hypothesis shrinks so."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from random import Random
from typing import TypeVar

from allocators import Q

T = TypeVar("T")

_WEIGHT = itemgetter(0)


class SearchRandom(Random):
    """The search's random numbers: `Random`, at a third of the cost for small whole ones.

    While it `favours_rare`, rare choices are about as likely as common ones, so that they meet.
    """

    favours_rare = False
    getrandbits = Random.getrandbits

    @contextmanager
    def favouring_rare(self, chance: float) -> Iterator[None]:
        self.favours_rare = self.random() < chance
        try:
            yield
        finally:
            self.favours_rare = False

    def randint(self, a: int, b: int) -> int:
        width = b - a + 1
        return a + int(self.random() * width) if 0 < width < 2**32 else super().randint(a, b)

    def choice(self, seq: Sequence[T]) -> T:  # type: ignore[override]
        return seq[int(self.random() * len(seq))]


def weighted(rng: Random, options: Sequence[tuple[float, T]]) -> T:
    if type(rng) is SearchRandom and rng.favours_rare and rng.random() < 0.5:
        return rng.choice([option for weight, option in options if weight])
    mark = rng.random() * sum(map(_WEIGHT, options))
    for weight, option in options:
        mark -= weight
        if mark < 0:
            return option
    # Hypothesis's random() can give 1.0, and an option of weight 0 may not work at all.
    return next(option for weight, option in reversed(options) if weight)


def sometimes(rng: Random, chance: float) -> bool:
    if type(rng) is SearchRandom and rng.favours_rare:
        chance = max(chance, min(4 * chance, 0.5))
    return rng.random() > 1 - chance


def up_to(rng: Random, most: int) -> int:
    """From 1 to `most`, with each number of digits about as likely."""
    return rng.randint(1, max(1, min(most, 1 << rng.randint(1, max(1, most.bit_length())))))


def tiny(rng: Random) -> Q:
    return Q(rng.randint(1, 9), 10 ** rng.choice((2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 18, 25)))


def fraction(rng: Random) -> Q:
    """Strictly between 0 and 1."""
    denominator = rng.choice((2, 3, 4, 10, 100, 997, 10**6))
    return Q(rng.randint(1, denominator - 1), denominator)
