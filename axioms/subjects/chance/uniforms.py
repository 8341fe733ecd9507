"""Uniform numbers in (0, 1), decided only as far as comparisons need.

Each number belongs to a chain: numbers in a known order, which are otherwise independent and
uniform on one interval. Chains are independent of each other, and stay so under both moves:
cutting one at a point (the count below it is binomial), and merging two on the same interval
(every interleaving is equally likely).
"""

import math
import numbers
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from gmpy2 import f2q

from allocators import Q, exact
from allocators.numbers import ONE, ZERO
from axioms.subjects.chance.script import Script

_SLIVER = Q(1, 10**13)
_WHOLE_FLOATS = 2**53
"""From here on, floats skip whole numbers, so even a sum of whole weights is rounded."""


@dataclass(eq=False, slots=True)
class _Chain:
    low: Q
    high: Q
    members: list[int]  # Rising.


class Uniforms:
    """The numbers of one run. They go by their position in the order of drawing."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.rounded = False  # Whether a number that floats may have rounded went into a chance.
        self._chains: list[_Chain] = []

    def __len__(self) -> int:
        return len(self._chains)

    def new(self) -> int:
        self._chains.append(_Chain(ZERO, ONE, [len(self)]))
        return len(self) - 1

    def read(self, value: object) -> Q:
        """A weight or a threshold. A float is the simplest fraction within its rounding error."""
        if isinstance(value, numbers.Rational):
            self.rounded |= abs(exact(value)) >= _WHOLE_FLOATS
            return exact(value)
        if not isinstance(value, float) or not math.isfinite(value):
            self.script.give_up()
        self.rounded |= not value.is_integer() or abs(float(value)) >= _WHOLE_FLOATS
        return _simplest(float(value))

    def span(self, number: int) -> tuple[Q, Q]:
        return self._chains[number].low, self._chains[number].high

    def sample(self, rng: Random) -> list[float]:
        """Real values, distributed as they are in the draws that agree with all that is decided."""
        values = [0.0] * len(self)
        for chain in dict.fromkeys(self._chains):
            # Right at an end, rounding would decide on which side the rule finds the number.
            margin = min(_SLIVER, (chain.high - chain.low) / 4)
            low, high = float(chain.low + margin), float(chain.high - margin)
            rising = sorted(rng.uniform(low, high) for _ in chain.members)
            for number, value in zip(chain.members, rising, strict=True):
                values[number] = value
        return values

    def is_below(self, number: int, point: Q) -> bool:
        low, high = self.span(number)
        # Sums of floats miss an end by a rounding error, which is no outcome of its own.
        margin = _SLIVER if self.rounded else ZERO
        if point <= low + margin or point >= high - margin:
            return bool(2 * point > low + high)
        self._cut(self._chains[number], point)
        return bool(self._chains[number].high <= point)

    def is_less(self, number: int, other: int) -> bool:
        while (mine := self._chains[number]) is not (theirs := self._chains[other]):
            if mine.high <= theirs.low or theirs.high <= mine.low:
                return bool(mine.low < theirs.low)
            cuts = [
                (chain, point)
                for chain, across in ((mine, theirs), (theirs, mine))
                for point in (across.low, across.high)
                if chain.low < point < chain.high
            ]
            if cuts:
                self._cut(*cuts[0])
            else:
                self._merge(mine, theirs)
        return mine.members.index(number) < mine.members.index(other)

    def _cut(self, chain: _Chain, point: Q) -> None:
        size, part = len(chain.members), (point - chain.low) / (chain.high - chain.low)
        if chain.high - chain.low == 1:
            self.script.expect(size + 1)
        weights = [math.comb(size, i) * part**i * (1 - part) ** (size - i) for i in range(size + 1)]
        below = self.script.pick(weights)
        self._keep(_Chain(chain.low, point, chain.members[:below]))
        self._keep(_Chain(point, chain.high, chain.members[below:]))

    def _merge(self, first: _Chain, second: _Chain) -> None:
        left, right, merged = list(first.members), list(second.members), []
        self.script.expect(math.comb(len(left) + len(right), len(left)))
        while left and right:
            part = Q(len(left), len(left) + len(right))
            merged.append((left, right)[self.script.pick([part, 1 - part])].pop(0))
        self._keep(_Chain(first.low, first.high, merged + left + right))

    def _keep(self, chain: _Chain) -> None:
        for number in chain.members:
            self._chains[number] = chain


@lru_cache(maxsize=1 << 12)
def _simplest(value: float) -> Q:
    return Q(value) if value.is_integer() else Q(f2q(value, 2.0**-50))
