"""The obligations of a sampled case, as differences that have a value in each draw.

All that is in floats here only chooses what to draw again and what to bet on.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple, Self

from allocators import Q
from allocators.numbers import ZERO, Quantity
from axioms.core.estimates import Estimate, Place, is_linear, rate_of
from axioms.core.obligations import Obligation

_FEW_VALUES = 5
"""Up to so many, every pair of an obligation's values is weighed. Of more, the widest is."""

_MANY_VALUES = 10
_STANDARD_ERRORS = 2


class Contrast(NamedTuple):
    """By how much one value exceeds another, from the amounts that one draw hands out."""

    slopes: Mapping[Place, Q]
    constant: Q
    linear: bool

    @classmethod
    def of(cls, value: Quantity, less: Quantity = ZERO) -> Self:
        slopes, constant = dict[Place, Q](), rate_of(value) - rate_of(less)
        for sign, side in ((1, value), (-1, less)):
            for slope, chance in side.slopes() if isinstance(side, Estimate) else ():
                assert chance.place is not None
                slopes[chance.place] = slopes.get(chance.place, ZERO) + sign * slope
                constant -= sign * slope * chance.rate
        return cls(slopes, constant, is_linear(value) and is_linear(less))

    def at(self, amounts: Sequence[Any]) -> Any:
        """`amounts[run][member]` is a number, an estimate, or an array with one for each draw."""
        return sum((slope * amounts[r][i] for (r, i), slope in self.slopes.items()), self.constant)

    def ends(self, most: Sequence[int]) -> tuple[Q, Q]:
        """The least and the most that it can be, if each run's amounts are from 0 to `most`."""
        terms = [slope * most[run] for (run, _), slope in self.slopes.items()]
        falling, rising = (term for term in terms if term < 0), (term for term in terms if term > 0)
        return sum(falling, self.constant), sum(rising, self.constant)

    def in_floats(self) -> Self:
        slopes: Any = {place: float(slope) for place, slope in self.slopes.items()}
        constant: Any = float(self.constant)
        return self._replace(slopes=slopes, constant=constant)


class Suspect(NamedTuple):
    """Two values of an obligation. The axiom is broken if the mean of `contrast` is positive."""

    obligation: Obligation
    lower: int  # The position of the value that has been too low.
    higher: int
    contrast: Contrast
    mean: float
    square: float  # The mean of the squares.
    score: float  # About how many standard errors the mean is above 0.


class Suspicion(NamedTuple):
    """What so many draws of a case show."""

    draws: int
    suspect: Suspect | None = None
    """The one with the best score, if any has a positive mean."""
    contrasts: int = 0
    missed: float = 0
    """The draws make a wider gap unlikely."""
    uneven: bool = False
    """Whether many chances that should be equal spread too far, though no two need stand out."""

    @property
    def score(self) -> float:
        return self.suspect.score if self.suspect else 0

    @property
    def evidence(self) -> float:
        """About minus the logarithm of the chance that luck alone gives one such a score."""
        return self.score**2 / 2 - math.log(max(1, self.contrasts))

    @property
    def is_promising(self) -> bool:
        return self.evidence > 1 or self.uneven

    @property
    def is_clear(self) -> bool:
        """Whether it is worth a bet. Many cases get few draws, so those must show more."""
        enough = 4.5 + math.log(1 + 2_000 / self.draws)
        return self.evidence > enough or (self.uneven and self.score > 4)


def weigh(
    obligations: Iterable[tuple[Obligation, Q]], amounts: Sequence[Any], most: Sequence[int]
) -> Suspicion:
    """Each obligation comes with the gap that it tolerates. `amounts[run]` is an array with a row
    for each member and a column for each draw, and the runs share their seeds."""
    draws, best, contrasts, missed, uneven = amounts[0].shape[1], None, 0, 0.0, False
    for obligation, tolerated in obligations:
        values, least_variance = obligation.values, 0.0
        pairs: Iterable[Sequence[int]] = combinations(range(len(values)), 2)
        if len(values) > _FEW_VALUES:
            gap, *widest = obligation.clash()
            pairs = [widest if gap else (0, 0)]
            contrasts += len(values) * (len(values) - 1) // (2 - obligation.equal)
            series = [_series(Contrast.of(value), amounts) for value in values]
            least_variance = 4 * max(one.var() for one in series)
            uneven |= obligation.equal and _are_uneven(series)
        for i, j in pairs:
            turned = obligation.equal and rate_of(values[i]) > rate_of(values[j])
            lower, higher = (j, i) if turned else (i, j)
            contrast = Contrast.of(values[higher], values[lower])
            contrast = contrast._replace(constant=contrast.constant - tolerated)
            if contrast.linear and contrast.ends(most)[1] <= 0 and not least_variance:
                continue
            differences = _series(contrast, amounts)
            mean = float(rate_of(values[higher]) - rate_of(values[lower]) - tolerated)
            square = float(differences @ differences) / draws
            variance = max(least_variance, square - mean**2)
            missed = max(missed, mean + _margin(variance, max(most), draws))
            contrasts += (1 + obligation.equal) * (square > 0)
            if mean > 0:
                unit = float(max(map(abs, contrast.slopes.values()), default=0))
                score = mean * draws / math.sqrt(square * draws + unit**2)
                if best is None or score > best.score:
                    best = Suspect(obligation, lower, higher, contrast, mean, square, score)
    return Suspicion(draws, best, contrasts, min(missed, max(most)), uneven)


def _series(contrast: Contrast, amounts: Sequence[Any]) -> Any:
    """Its value in each draw, even if it depends on none."""
    return contrast.in_floats().at(amounts) + 0.0 * amounts[0][0]


def _margin(variance: float, most: int, draws: int) -> float:
    """How far the true mean may lie above that of the draws. It solves x² = z²(v + most x) / n,
    since a higher mean would come from large differences that happened not to be drawn."""
    unseen = _STANDARD_ERRORS**2 * most / draws / 2
    return unseen + math.sqrt(unseen**2 + _STANDARD_ERRORS**2 * max(0, variance) / draws)


def _are_uneven(series: Sequence[Any]) -> bool:
    """A chi-squared test, at six standard deviations."""
    count, variance = len(series), sum(one.var() for one in series) / len(series)
    if count < _MANY_VALUES or not variance:
        return False
    means = [one.mean() for one in series]
    centre = sum(means) / count
    chi_squared = sum((mean - centre) ** 2 for mean in means) * len(series[0]) / variance
    return bool(chi_squared > count + 6 * math.sqrt(2 * count))
