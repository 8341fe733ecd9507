"""Ways to draw probabilities and sizes. Each instance picks one of each and sticks to it, so that
its extremes meet each other and are not averaged away.
"""

from collections.abc import Callable
from random import Random
from typing import TypeAlias

from allocators import Q
from allocators.numbers import HALF, ONE, ZERO
from axioms.core.randomness import fraction, sometimes, tiny, up_to, weighted

_Probabilities: TypeAlias = Callable[[], Q]
_Sizes: TypeAlias = Callable[[], int]

_TIDY = (2, 4, 3, 5, 10, 10, 12, 20, 100, 100, 1000)
_FINE = (10**4, 10**6, 999_983, 10**9, 2**32, 10**12, 2**61 - 1, 10**30)
_ROUND = (10, 16, 64, 100, 128, 256, 500, 1000, 1024, 4096, 10**4, 2**15, 2**16, 10**5, 10**6)


def probability_style(rng: Random, count: int) -> _Probabilities:
    """A source of probabilities that can give about `count` different ones."""

    def grid(denominator: int) -> _Probabilities:
        denominator *= count // denominator + 1 if count > 4 else 1
        return lambda: Q(rng.randint(0, denominator), denominator)

    def any_denominator() -> _Probabilities:
        most = rng.choice((12, 100, 1000)) + count
        return lambda: Q(rng.randint(0, bottom := rng.randint(1, most)), bottom)

    def cluster(centre: Q) -> _Probabilities:
        gap, reach = tiny(rng) / count, count + 2
        return lambda: centre + gap * rng.randint(-reach * (centre > 0), reach * (centre < 1))

    def band() -> _Probabilities:
        low, inner = Q(rng.randint(0, 9), 10), grid(rng.choice((10, 100)))
        width = min(1 - low, Q(rng.choice((1, 1, 3, 5)), 10))
        return lambda: low + width * inner()

    def mixed(*sources: _Probabilities) -> _Probabilities:
        return lambda: rng.choice(sources)()

    def near_ties() -> _Probabilities:
        return mixed(cluster(fraction(rng)), any_denominator())

    def powers() -> _Probabilities:
        ratio = Q(1, rng.choice((2, 2, 3, 10)))
        return lambda: ratio ** rng.randint(0, count + 4)

    def shared() -> _Probabilities:
        source = any_denominator()
        pool = [source() for _ in range(count + 1)]
        return lambda: rng.choice(pool)

    styles: list[tuple[float, Callable[[], _Probabilities]]] = [
        (24, lambda: grid(rng.choice(_TIDY))),
        (16, any_denominator),
        (10, shared),
        (10, lambda: grid(rng.choice(_FINE))),
        (9, near_ties),
        (5, lambda: cluster(rng.choice((HALF, fraction(rng))))),
        (3, lambda: cluster(rng.choice((ZERO, ONE)))),
        (7, lambda: mixed(cluster(ZERO), cluster(ONE), any_denominator())),
        (8, lambda: mixed(lambda: Q(rng.randint(0, 1)), grid(rng.choice(_TIDY)))),
        (8, band),
        (3, powers),
    ]
    return weighted(rng, styles)()


def size_style(rng: Random, largest: int) -> _Sizes:
    """A source of bucket sizes up to about `largest`."""

    def within(most: int) -> _Sizes:
        return lambda: rng.randint(1, most)

    def all_equal() -> _Sizes:
        size = up_to(rng, largest)
        return lambda: size

    def lopsided() -> _Sizes:
        most = rng.choice((1000, largest, largest))
        return lambda: rng.randint(most // 10, most) if sometimes(rng, 0.3) else rng.randint(1, 3)

    def multiples() -> _Sizes:
        unit = up_to(rng, largest // 10)
        return lambda: unit * rng.randint(1, 6)

    def round_number() -> int:
        return min(largest, rng.choice(_ROUND) + rng.choice((0, 0, 0, 1, -1)))

    styles: list[tuple[float, Callable[[], _Sizes]]] = [
        (8, lambda: within(1)),
        (16, lambda: within(4)),
        (14, lambda: within(12)),
        (12, lambda: within(100)),
        (6, lambda: within(min(largest, 10 ** rng.randint(3, 5)))),
        (6, lambda: within(largest)),
        (13, lambda: lambda: up_to(rng, largest)),
        (5, all_equal),
        (11, lopsided),
        (4, multiples),
        (3, lambda: lambda: 1 << rng.randint(0, largest.bit_length() - 1)),
        (5, lambda: round_number),
    ]
    return weighted(rng, styles)()
