"""Which numbers are easy to check by hand."""

import math
from collections.abc import Iterator

from allocators import Q


def complexity(value: Q) -> int:
    return int(value.denominator)


def plainer(value: Q) -> Iterator[Q]:
    """Nearby numbers with smaller denominators, plainest first."""
    denominator = 1
    while denominator < value.denominator:
        scaled = value * denominator
        for numerator in sorted(
            (math.floor(scaled), math.ceil(scaled)), key=lambda n: abs(n - scaled)
        ):
            yield Q(numerator, denominator)
        # Small denominators one by one, then powers of ten, then ever faster.
        denominator = (
            denominator + 1 if denominator < 10 else denominator * max(10, denominator // 10**6)
        )


def floor(value: Q) -> int:
    """A true int: `math.floor` gives an mpz, which Hypothesis's random numbers refuse."""
    return int(math.floor(value))


def ceil(value: Q) -> int:
    return -floor(-value)


def halvings(length: int) -> Iterator[range]:
    """The halves of a list, then its quarters, and so on."""
    width = length // 2
    while width:
        yield from (range(start, start + width) for start in range(0, length, width))
        width //= 2
