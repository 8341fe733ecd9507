"""Making groups agree in one statistic while they differ otherwise. Chance almost never does it.

Each function edits two groups, given as probability -> people, or leaves them if it cannot.
"""

import math
from collections.abc import Callable
from itertools import pairwise
from random import Random
from typing import TypeAlias

from allocators import Q
from allocators.numbers import ONE, ZERO
from axioms.core.plain import ceil
from axioms.core.randomness import sometimes, tiny

Draft: TypeAlias = dict[Q, int]


def people_in(group: Draft) -> int:
    return sum(group.values())


def positives_in(group: Draft) -> Q:
    return sum((p * size for p, size in group.items()), ZERO)


def resize(rng: Random, group: Draft, total: int) -> None:
    """Give the group exactly `total` people, keeping as many of its buckets as fit."""
    kept = list(group)[:total]
    old = people_in(group)
    sizes = {p: 1 + group[p] * (total - len(kept)) // old for p in kept}
    sizes[rng.choice(kept)] += total - people_in(sizes)
    _become(group, sizes)


def set_positives(rng: Random, group: Draft, target: Q) -> None:
    """Move probabilities until the group expects `target` positives."""
    people, now = people_in(group), positives_in(group)
    if not 0 <= target <= people or target == now:
        return
    p = rng.choice(list(group))
    moved = p + (target - now) / group[p]
    if 0 <= moved <= 1 and moved not in group:
        group[moved] = group.pop(p)
    elif 0 < target < now:
        _become(group, {p * target / now: size for p, size in group.items()})
    elif now < target < people:
        part = (people - target) / (people - now)
        _become(group, {1 - (1 - p) * part: size for p, size in group.items()})


def _become(group: Draft, new: Draft) -> None:
    group.clear()
    group.update(new)


def _twin(rng: Random, model: Draft, group: Draft) -> None:
    factor = rng.choice((1, 1, 2, 3, 10))
    _become(group, {p: size * factor for p, size in model.items()})


def _near_twin(rng: Random, model: Draft, group: Draft) -> None:
    _become(group, dict(model))
    group[rng.choice(list(group))] += 1


def _mirror(rng: Random, model: Draft, group: Draft) -> None:
    _become(group, {1 - p: size for p, size in model.items()})


def _same_probabilities(rng: Random, model: Draft, group: Draft) -> None:
    sizes = [*group.values(), *model.values()]
    _become(group, {p: rng.choice(sizes) for p in model})


def _same_sizes(rng: Random, model: Draft, group: Draft) -> None:
    group.update(zip(sorted(group), (model[p] for p in sorted(model)), strict=False))


def _same_end(rng: Random, model: Draft, group: Draft) -> None:
    mine, theirs = rng.choice(((max, max), (min, min), (max, min)))
    group[theirs(model)] = group.pop(mine(group))


def _same_total(rng: Random, model: Draft, group: Draft) -> None:
    resize(rng, group, people_in(model))


def _same_base_rate(rng: Random, model: Draft, group: Draft) -> None:
    set_positives(rng, group, people_in(group) * positives_in(model) / people_in(model))


def _same_positives(rng: Random, model: Draft, group: Draft) -> None:
    if people_in(group) <= positives_in(model):
        resize(rng, group, ceil(positives_in(model)) + rng.randint(1, people_in(model)))
    set_positives(rng, group, positives_in(model))


def _same_negatives(rng: Random, model: Draft, group: Draft) -> None:
    set_positives(rng, group, people_in(group) - people_in(model) + positives_in(model))


def _same_total_and_rate(rng: Random, model: Draft, group: Draft) -> None:
    _same_total(rng, model, group)
    _same_base_rate(rng, model, group)


def _same_mean_probability(rng: Random, model: Draft, group: Draft) -> None:
    unweighted = dict.fromkeys(group, 1)
    set_positives(rng, unweighted, len(group) * sum(model, ZERO) / len(model))
    _become(group, dict(zip(unweighted, group.values(), strict=True)))


def _same_moments(rng: Random, model: Draft, group: Draft) -> None:
    """The same scores, size and mean, and perhaps variance and skew, but other bucket sizes.

    Binomial coefficients of alternating sign, on evenly spaced points, cancel in each low moment.
    """
    order, unit, scale = rng.choice((2, 2, 3, 4)), rng.choice((1, 1, 2, 10)), rng.choice((10, 20))
    first = rng.randint(0, scale - order)
    points = [Q(first + n, scale) for n in range(order + 1)]
    for p in points if sometimes(rng, 0.7) else ():
        model.setdefault(p, rng.randint(1, 3))
    _become(group, dict(model))
    for n, p in enumerate(points):
        one = group if n % 2 else model
        one[p] = one.get(p, 0) + unit * math.comb(order, n)


def _same_sizes_and_rate(rng: Random, model: Draft, group: Draft) -> None:
    """Only two scores differ, and where there are enough not the best or the worst."""
    while len(model) < rng.choice((2, 4, 4)):
        model.setdefault(Q(rng.randint(0, 20), 20), rng.randint(1, 5))
    scores = sorted(model)
    _become(group, dict(model))
    low, high = sorted(rng.sample(scores[1:-1] if len(scores) > 3 else scores, 2))
    room = min(b - a for a, b in pairwise(scores)) / (model[low] + model[high])
    step = Q(1, 10 ** len(str(ceil(1 / room))))  # A power of ten survives rounding for floats.
    group[low + step * model[high]] = group.pop(low)
    group[high - step * model[low]] = group.pop(high)


def _shuffled_sizes(rng: Random, model: Draft, group: Draft) -> None:
    _become(group, dict(zip(model, rng.sample(list(model.values()), len(model)), strict=True)))


def _one_score_differs(rng: Random, model: Draft, group: Draft) -> None:
    _become(group, dict(model))
    p = rng.choice(list(group))
    size = group.pop(p)
    group.setdefault(abs(p - rng.choice((tiny(rng), Q(1, 100), Q(1, 1000), p / 2))), size)


def _as_many_positives_as_negatives(rng: Random, model: Draft, group: Draft) -> None:
    set_positives(rng, group, Q(people_in(model) + people_in(group), 2) - positives_in(model))


def _certain(rng: Random, model: Draft, group: Draft) -> None:
    kinds = rng.choice(((ZERO,), (ONE,), (ZERO, ONE)))
    _become(group, {p: rng.choice(list(group.values())) for p in kinds})


def _alone(rng: Random, model: Draft, group: Draft) -> None:
    _become(group, {rng.choice(list(group)): 1})


def _dwarfed(rng: Random, model: Draft, group: Draft) -> None:
    resize(rng, model, min(10**7, people_in(model) * 10 ** rng.randint(2, 6)))
    resize(rng, group, rng.randint(1, 8))


COINCIDENCES: tuple[Callable[[Random, Draft, Draft], None], ...] = (
    _twin,
    _near_twin,
    _mirror,
    _same_probabilities,
    _same_sizes,
    _same_end,
    _same_total,
    _same_total,
    _same_base_rate,
    _same_base_rate,
    _same_positives,
    _same_negatives,
    _same_total_and_rate,
    _same_mean_probability,
    _same_moments,
    _same_moments,
    _same_sizes_and_rate,
    _same_sizes_and_rate,
    _shuffled_sizes,
    _one_score_differs,
    _as_many_positives_as_negatives,
    _certain,
    _certain,
    _alone,
    _dwarfed,
)
