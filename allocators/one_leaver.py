"""The most that a fair rule can reach if nobody may lose when one person leaves.

The theorem `one_leaver_bound` gives each bucket three floors on its share, each linear in the
signature (x, y). That makes a linear program, which needs no solver. At a given signature a group
does best to hand out its floors, and then the rest by falling p. If its positives still get less
than x, the same floors and threshold give a linear inequality that every allowed signature meets.
Move along the budget line to where it is tight, and repeat. This is Newton's method on a concave,
piecewise-linear function, so it ends. The same code runs on floats and on exact numbers.
"""

from bisect import bisect_left
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from allocators.allocation import budget
from allocators.curves import Curve, Worst
from allocators.geometry import is_mixed
from allocators.instance import Instance
from allocators.labels import Group
from allocators.numbers import ZERO, Q, exact

# An exact value adds up one fraction per bucket of a group, and every bucket is tested against it.
MOST_EXACT_WORK = 200_000_000
LEAST_WORK_PER_BUCKET = 30_000
MOST_ESTIMATED_GROUPS = 30
NOISE = 1e-12

Number: TypeAlias = Any
"""A float throughout, or a `Q` throughout."""
Numbers: TypeAlias = NDArray[Any]


class OneLeaverBound:
    """The bound as a function of the budget. It is concave, and at most the fair optimum."""

    def __init__(self, instance: Instance, optimum: Curve, greedy: Curve) -> None:
        self._instance, self._optimum, self._greedy = instance, optimum, greedy
        # A group of only positives or only negatives gets x or y, which meets its floors.
        self._groups = [group for group in instance.groups if is_mixed(instance, group)]
        self.is_exact = _exact_work(instance, self._groups) <= MOST_EXACT_WORK
        """False if the instance is too large, so that `at` gives only `estimate`, to 12 digits."""

    def estimate(self, k: object) -> float:
        """The bound in floating point. Of many groups it uses only those with the least telling
        scores, which can only raise it."""
        places = budget(self._instance, k)
        (efficiency,) = map(float, self._optimum.at([places]))
        with np.errstate(all="ignore"):
            for floors in self._float_floors:
                efficiency = floors.lower(efficiency, float(places))
        return float(efficiency)

    def at(self, k: object) -> Q:
        """The bound at one budget."""
        k = budget(self._instance, k)
        (optimum,) = self._optimum.at([k])
        if not self.is_exact:
            return min(optimum, exact(f"{self.estimate(k):.12g}"))
        # Floats only save steps. A guess that no inequality lowers may be too low, and is dropped.
        guess = min(optimum, exact(f"{self.estimate(k) * (1 + 1000 * NOISE):.12g}"))
        found = self._lowered(max(guess, k * self._instance.positives / self._instance.size), k)
        return self._lowered(optimum, k) if guess <= found < optimum else found

    @cached_property
    def worst(self) -> Worst | None:
        """The least ratio to greedy, at a budget that is chosen by `estimate`.

        As for the other curves, it lies where greedy finishes a score. Chords lie below the bound,
        so only the budget at which they are lowest needs a closer look, until it has had one.
        """
        if not self._instance.positives:
            return None
        ends = self._greedy.ends
        best = list(self._greedy.at(ends))
        budgets, heights = np.array(ends, float), np.array(best, float)
        known = {index: self.estimate(ends[index]) for index in (0, len(ends) - 1)}
        while True:
            seen = sorted(known)
            with np.errstate(all="ignore"):
                ratios = np.interp(budgets, budgets[seen], [known[i] for i in seen]) / heights
            index = int(np.argmax(ratios <= ratios.min() + NOISE))
            if index in known:
                break
            known[index] = self.estimate(ends[index])
        k, value = ends[index], self.at(ends[index])
        straight = index == 0 and self.is_exact and 2 * self.at(k / 2) == value
        return Worst(value / best[index], k, straight)

    def _lowered(self, efficiency: Q, k: Q) -> Q:
        for floors in self._exact_floors:
            efficiency = floors.lower(efficiency, k)
        return efficiency

    @cached_property
    def _exact_floors(self) -> "list[_Floors]":
        return [_Floors(self._instance, group, object) for group in self._groups]

    @cached_property
    def _float_floors(self) -> "list[_Floors]":
        groups = self._groups
        if len(groups) > MOST_ESTIMATED_GROUPS:
            groups = sorted(groups, key=self._separation)[:MOST_ESTIMATED_GROUPS]
        with np.errstate(all="ignore"):
            return [_Floors(self._instance, group, float) for group in groups]

    def _separation(self, group: Group) -> Q:
        """By how much the mean score of the group's positives exceeds that of its negatives."""
        _, positives, negatives = self._instance.totals(group)
        squares = sum((p * p * size for _, p, size in self._instance.buckets_of(group)), ZERO)
        return squares / positives - (positives - squares) / negatives


class _Floors:
    """One group's buckets, each with a share of at least a * x + b * y for a few pairs (a, b)."""

    def __init__(self, instance: Instance, group: Group, kind: type) -> None:
        buckets, (_, own_P, own_N) = instance.buckets_of(group), instance.totals(group)
        totals = instance.positives, instance.negatives, own_P, own_N
        other_negatives = own_N < instance.negatives
        self.totals = P, N, own_P, own_N = tuple(np.array(totals, kind))
        p: Numbers = np.array([bucket.probability for bucket in buckets], kind)
        q: Numbers = np.array([1 - bucket.probability for bucket in buckets], kind)
        self.p = p
        self.sizes: Numbers = np.array([bucket.size for bucket in buckets], kind)
        self.noise = NOISE if kind is float else 0
        # A whole person leaves, and some positives and some negatives must stay.
        can_leave = (self.sizes >= 1) & (p < P) & (q < N)
        u = np.where(can_leave, _quotient(p * (P - p), own_P - p), 0)
        v = np.where(can_leave, _quotient(q * (N - q), own_N - q), 0)
        none = 0 * p
        # The floor with v alone is left out: as y <= x, the one with both implies it.
        rows = [(none, none), (u, v), *[(u, none)] * other_negatives]
        self.a = np.array([_quotient(on_x - p, on_x + on_y) for on_x, on_y in rows])
        self.b = np.array([_quotient(on_y - q, on_x + on_y) for on_x, on_y in rows])
        self.people_before = np.cumsum(self.sizes) - self.sizes

    def lower(self, efficiency: Number, k: Number) -> Number:
        """The greatest efficiency, up to this one, that the group allows. Uniform's is allowed."""
        P, N, own_P, own_N = self.totals
        while True:
            x, y = efficiency / P, (k - efficiency) / N
            per_x, per_y, limit = self._inequality(x, y)
            excess, slope = per_x * x + per_y * y - limit, per_x / P - per_y / N
            if not (excess > self.noise * (own_P * x + own_N * y) and slope > 0):
                return efficiency
            lowered = efficiency - excess / slope
            if not lowered < efficiency:
                return efficiency
            efficiency = lowered

    def _inequality(self, x: Number, y: Number) -> tuple[Number, Number, Number]:
        """per_x * x + per_y * y <= limit: it fails at (x, y) if the group cannot have that.

        No floor exceeds x, so the group can always give its positives little enough.
        """
        _, _, own_P, own_N = self.totals
        # Whole numbers in the same ratio choose the same floors, and need no long gcd.
        ratio = (x, y) if self.noise or not y else (x / y).as_integer_ratio()
        highest = np.argmax(self.a * ratio[0] + self.b * ratio[1], axis=0), np.arange(len(self.p))
        a, b = self.sizes * self.a[highest], self.sizes * self.b[highest]
        a_from, b_from = np.cumsum(a[::-1])[::-1], np.cumsum(b[::-1])[::-1]

        def overspends(served: int) -> bool:
            floors = (a_from[served] - own_P) * x + (b_from[served] - own_N) * y
            return bool(self.people_before[served] + floors > 0)

        last = bisect_left(range(len(a)), True, 1, key=overspends) - 1
        t = self.p[last]
        # Sum size * (p - t) * share, with shares of at most 1 above t and the floors below it.
        below = t - self.p[last:]
        return (
            (1 - t) * own_P + (below * a[last:]).sum(),
            -t * own_N + (below * b[last:]).sum(),
            ((self.p[:last] - t) * self.sizes[:last]).sum(),
        )


def _quotient(top: Numbers, bottom: Numbers) -> Numbers:
    return np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), 0)


def _exact_work(instance: Instance, groups: list[Group]) -> int:
    """Roughly the buckets times the binary digits of the longest sum."""

    def digits(*values: Q) -> int:
        return sum(v.numerator.bit_length() + v.denominator.bit_length() for v in values)

    buckets = sum(len(instance.buckets_of(group)) for group in groups)
    if buckets * LEAST_WORK_PER_BUCKET > MOST_EXACT_WORK:
        return buckets * LEAST_WORK_PER_BUCKET
    sums = (
        sum(
            digits(p, size, instance.positives, instance.totals(group).positives)
            for _, p, size in instance.buckets_of(group)
        )
        for group in groups
    )
    return buckets * max(sums, default=0)
