"""Whether a group's rate is further from everyone else's than a fair lottery would leave it.

Each group is set against the rest by Fisher's exact test, so its size counts. With many groups
and rates, some p-value is small by luck. So each is corrected to the part of many fair draws in
which any group, in any rate, has one as small (the single-step min-P method of Westfall and
Young). A group that is too small to reach such a p-value costs the others nothing.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from allocators import Q

LEVEL = Q(1, 20)
MAX_PEOPLE = 10**9 - 1  # NumPy's limit for a hypergeometric draw.

_MOST_DRAWS, _FEWEST_DRAWS = 10_000, 1_000
_CELLS_IN_ALL = 20_000_000
_TIE = 1 + 1e-7  # Equal probabilities must not be told apart by rounding.


class Tally(NamedTuple):
    """The people of one group to whom a rate applies, and how many of them were chosen."""

    chosen: int
    people: int


class Significance(NamedTuple):
    p_value: float  # of this one test
    chance: Q  # the same, corrected for all the tests


def compare_with_rest(
    rates: Sequence[Sequence[Tally]], seed: int
) -> tuple[list[dict[Tally, Significance]], int]:
    """For each rate, the significance of each group's tally; and the number of draws.

    The rates are drawn independently. Where they overlap, that errs toward no alarm.
    """
    cells = sum(map(len, rates)) or 1
    draws = max(_FEWEST_DRAWS, min(_MOST_DRAWS, _CELLS_IN_ALL // cells))
    rng = np.random.default_rng([abs(seed), seed < 0])
    smallest = np.ones(draws)
    observed = []
    for tallies in rates:
        p_values, smallest_of_rate = _draw(tallies, draws, rng)
        observed.append(p_values)
        smallest = np.minimum(smallest, smallest_of_rate)

    def corrected(p_value: float) -> Significance:
        return Significance(p_value, Q(int(np.count_nonzero(smallest <= p_value * _TIE)), draws))

    return [{tally: corrected(p) for tally, p in found.items()} for found in observed], draws


def _draw(
    tallies: Sequence[Tally], draws: int, rng: np.random.Generator
) -> tuple[dict[Tally, float], NDArray[np.float64]]:
    """Each tally's p-value, and the smallest in each of some draws of as many winners."""
    whole = Tally(sum(one.chosen for one in tallies), sum(one.people for one in tallies))
    observed, smallest = {}, np.ones(draws)
    winners_left, people_left = np.full(draws, whole.chosen), whole.people
    # The groups are sorted so that neither their names nor the order of the rows can matter.
    for tally in sorted(tallies, key=lambda one: one.people):
        drawn = rng.hypergeometric(winners_left, people_left - winners_left, tally.people)
        winners_left, people_left = winners_left - drawn, people_left - tally.people
        fewest, p_values = _fisher(tally.people, whole)
        observed[tally] = float(p_values.take(tally.chosen - fewest, mode="clip"))
        smallest = np.minimum(smallest, p_values.take(drawn - fewest, mode="clip"))
    return observed, smallest


def _fisher(size: int, whole: Tally) -> tuple[int, NDArray[np.float64]]:
    """A number of winners in a group of this size, and the two-sided p-values from that one up.

    Numbers so far from the mean that a float cannot hold their probability are left out.
    """
    winners, losers = whole.chosen, whole.people - whole.chosen
    mean = size * winners / whole.people
    reach = 40 * math.sqrt(mean * losers / whole.people) + 200
    fewest = max(0, size - losers, int(mean - reach))
    most = min(size, winners, int(mean + reach))
    x = np.arange(fewest, most, dtype=np.float64)
    next_over_this = (winners - x) * (size - x) / ((x + 1) * (losers - size + x + 1))
    logs = np.concatenate([[0], np.cumsum(np.log(next_over_this))])
    weights = np.exp(logs - logs.max())
    rising = np.sort(weights)
    no_likelier = np.cumsum(rising)
    places = np.searchsorted(rising, weights * _TIE, side="right") - 1
    return fewest, no_likelier[places] / no_likelier[-1]
