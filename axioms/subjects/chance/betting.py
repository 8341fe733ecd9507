"""The test behind every accusation that rests on sampled chances.

Each fresh draw gives a difference d that is at least -1, and whose mean is at most 0 if the axiom
holds. A wealth of 1 is multiplied by 1 + stake * d, with a stake in [0, 1) that is chosen from
earlier draws only. The wealth then never falls below 0 and is not expected to grow, so by Ville's
inequality it ever reaches 1 / error with a chance of at most `error`, however long the bet runs.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from allocators import Q

_UNIT = 2**64  # The wealth is rounded down to a whole number of these parts.
_STAKES, _HIGHEST_STAKE = 512, 0.9
_SUNK = Q(1, 1_000)
_ERROR_OF_THE_SIZE = 1 / 40
_SIZES = 10_000


class Prior(NamedTuple):
    """Sums over earlier draws, of d and of its square. They only choose the stakes."""

    total: float
    squares: float

    @property
    def stake(self) -> float:
        """About the one under which the wealth would have grown fastest."""
        return min(_HIGHEST_STAKE, self.total / self.squares)


def bet(differences: Iterable[Q], prior: Prior, error: Q) -> Q | None:
    """If the bet is won, a positive number that the mean is at least, 39 times in 40.

    It takes no more `differences` than it needs, and is lost if they end or the wealth has sunk.
    """
    wealth, rounds = _UNIT, Counter[tuple[Q, Q]]()
    # A stake that followed the draws down to 0 would keep a lost bet going for ever.
    least_stake = prior.stake / 2
    for difference in differences:
        stake = Q(math.ceil(max(least_stake, prior.stake) * _STAKES), _STAKES)
        wealth = int(wealth * (1 + stake * difference))
        rounds[stake, difference] += 1
        if wealth * error >= _UNIT:
            return _least_mean(rounds)
        if wealth < _UNIT * _SUNK:
            break
        prior = Prior(prior.total + float(difference), prior.squares + float(difference) ** 2)
    return None


def _least_mean(rounds: Counter[tuple[Q, Q]]) -> Q:
    """The largest mean against which the same stakes would still have won a smaller prize."""
    played = [(float(stake), float(d), times) for (stake, d), times in rounds.items()]
    highest = max(d for _, d, _ in played)

    def is_lost(step: int) -> bool:
        mean = highest * step / _SIZES
        growth = sum(times * math.log1p(s * (d - mean) / (1 + mean)) for s, d, times in played)
        return growth < -math.log(_ERROR_OF_THE_SIZE)

    steps = max(1, bisect_left(range(_SIZES), True, key=is_lost) - 1)
    return max(d for _, d in rounds) * steps / _SIZES
