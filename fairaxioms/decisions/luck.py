"""How often a lottery that is blind to groups shows gaps as large as those observed.

Without outcomes it draws as many winners from everyone. With them, it draws as many positives and
as many negatives as really won, which makes it the permutation test of equalized odds.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from allocators import InputError, Instance, Q
from axioms.measuring.words import sampling_margin
from fairaxioms.tables.arrays import Integers

_MOST_DRAWS, _FEWEST_DRAWS = 10_000, 100
_CELLS_IN_ALL, _CELLS_AT_ONCE = 20_000_000, 1_000_000
_MOST_PEOPLE = 10**9 - 1  # NumPy's limit for a hypergeometric draw.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class LotteryGaps:
    """The part of the draws with a gap at least as large. None where there is no gap to compare."""

    draws: int
    true_positive_gap: Q | None
    false_positive_gap: Q | None
    margin: float  # Each part is this close to the true chance, 19 times in 20.


def try_lotteries(
    instance: Instance, winners: Integers, seed: int, *, by_outcome: bool
) -> LotteryGaps:
    if instance.size > _MOST_PEOPLE:
        raise InputError(f"Decisions can be measured for up to {_MOST_PEOPLE:,} people.")
    probabilities, sizes = instance.to_numpy()
    people = sizes.astype(np.int64)
    strata = [probabilities == 1, probabilities == 0] if by_outcome else [people > 0]
    starts = [instance.span(group).start for group in instance.groups]
    weights = [probabilities, 1 - probabilities]
    totals = [np.add.reduceat(sizes * weight, starts) for weight in weights]

    def gaps(drawn: Integers, axis: int) -> NDArray[np.float64]:
        defined = totals[axis] > 0
        amounts = np.add.reduceat(drawn * weights[axis], starts, axis=1)
        return np.asarray(np.ptp(amounts[:, defined] / totals[axis][defined], axis=1))

    axes = [axis for axis in (0, 1) if np.count_nonzero(totals[axis]) > 1]
    observed = {axis: gaps(winners[None], axis)[0] - _ROUNDING for axis in axes}
    draws = max(_FEWEST_DRAWS, min(_MOST_DRAWS, _CELLS_IN_ALL // len(people)))
    batch, hits = _CELLS_AT_ONCE // len(people) + 1, [0, 0]
    rng = np.random.default_rng([abs(seed), seed < 0])
    for done in range(0, draws, batch):
        drawn = np.zeros((min(batch, draws - done), len(people)), dtype=np.int64)
        for stratum in filter(np.any, strata):
            drawn[:, stratum] = rng.multivariate_hypergeometric(
                people[stratum], int(winners[stratum].sum()), len(drawn)
            )
        for axis in axes:
            hits[axis] += int(np.count_nonzero(gaps(drawn, axis) >= observed[axis]))
    x, y = (Q(hits[axis], draws) if axis in axes else None for axis in (0, 1))
    return LotteryGaps(draws, x, y, round(sampling_margin(draws), 4))
