"""Whole populations with a structure that independent draws never give."""

from collections.abc import Callable
from random import Random

from allocators import Q
from allocators.numbers import HALF, ONE, ZERO
from axioms.core.randomness import sometimes, up_to, weighted
from axioms.kinds.buckets.coincidences import Draft
from axioms.kinds.buckets.styles import size_style

_RATIOS = (HALF, HALF, Q(1, 3), Q(1, 4), Q(1, 10), Q(1, 10), Q(2, 3), Q(3, 4), Q(9, 10))


def ladder(rng: Random, groups: int, largest: int) -> list[Draft]:
    """Geometric scores, sizes or both. An iteration may settle only one rung in each round."""
    rungs = rng.randint(*weighted(rng, ((5, (4, 12)), (4, (13, 26)), (1, (27, 70)))))
    ratio, growth = rng.choice(_RATIOS), 1 / rng.choice(_RATIOS)
    top, unit = rng.choice((ONE, HALF, Q(9, 10))), rng.choice((1, 1, 1, 3, 10))
    scores = rng.choice(
        (
            [top * ratio**n for n in range(rungs)],
            [top * ratio**n for n in range(rungs)],
            [1 - top * ratio**n for n in reversed(range(rungs))],
            [Q(rungs - n, rungs + 1) for n in range(rungs)],
        )
    )
    if sometimes(rng, 0.5):  # Otherwise a steep ladder ends in a plateau.
        growth = min(growth, Q(int(100 * (largest / unit) ** (1 / rungs)), 100))
    rising = [max(1, min(largest, int(unit * growth**n))) for n in range(rungs)]
    converging = [rising[-1] + 1 - size for size in reversed(rising)]
    sizes = rng.choice((rising, rising, rising[::-1], converging, [unit] * rungs))
    steps = list(zip(scores, sizes, strict=True))
    layouts: list[tuple[float, Callable[[], list[Draft]]]] = [
        (3, lambda: [dict(steps[first::groups]) for first in range(min(groups, rungs))]),
        (2, lambda: [dict([step]) for step in steps]),
        (1, lambda: [{ONE: size, rng.choice((ZERO, HALF)): size} for size in sizes]),
        (2, lambda: [dict(steps), *(dict([rng.choice(steps)]) for _ in range(groups - 1))]),
        (1, lambda: [dict(steps) for _ in range(min(groups, 3))]),
    ]
    return weighted(rng, layouts)()


def tied_ranks(rng: Random, groups: int, largest: int) -> list[Draft]:
    """A long table of scores, most of which several groups share."""
    ranks, part = 6 + up_to(rng, 128), rng.choice((1, 1, 0.9, 0.6))
    steps = rng.choice((ranks - 1, ranks + 1, 200, 1000))
    scores = [Q(n, steps) for n in rng.sample(range(steps + 1), ranks)]
    size = size_style(rng, largest)
    return [
        {p: size() for p in scores if p is scores[0] or rng.random() < part}
        for _ in range(min(groups, 3 if ranks > 20 else 6))
    ]
