"""How many draws a sampled case gets. It is looked at with ever more, on the seeds of all other
cases. Looks only choose what to bet on, so there may be any number of them."""

import math
from dataclasses import dataclass, replace
from typing import Self

from axioms.core.populations import Population
from axioms.subjects.chance.contrasts import Suspicion

LOOKS = (16, 48, 144, 432, 864, 1_728, 3_456, 6_912, 13_824)
"""The later ones only double, since a look that overshoots then wastes many calls."""

_MOST_MEMBERS_DRAWN = 4_000_000  # In one look at a problem.


def draw_work(population: Population) -> int:
    """A dear call counts as a cheap one here, since a gap needs the same draws with either."""
    return len(population.members) + 8


def last_look(population: Population) -> int:
    affordable = _MOST_MEMBERS_DRAWN // len(population.members)
    return max(draws for draws in LOOKS if draws <= max(affordable, LOOKS[1]))


@dataclass(frozen=True)
class Looks:
    work: float
    """What one task may spend on later looks for one axiom, or a case on its own."""
    resolution: float
    """A case is given up only once a gap this wide is unlikely."""
    most_draws: int = LOOKS[-1]
    """Those that the closest look of all starts from."""
    least_draws: int = 0
    rival: Suspicion | None = None
    """While shrinking, the case that a smaller one must keep up with."""

    @classmethod
    def within(cls, work: int, *, dear: bool) -> Self:
        """For a check with so much work. A tenth of it leaves gaps about twice as wide."""
        return cls(3 * work, 7 / work**0.25, LOOKS[-1] // (1 + dear))

    def closely(self, part: int) -> Self:
        """A rare draw that crashes or miscounts shows only to a case that goes on regardless."""
        least = self.most_draws // part
        resolution = min(self.resolution, 2.9 / math.sqrt(least))
        return replace(self, work=math.inf, resolution=resolution, least_draws=least)

    def after(self, seen: Suspicion, population: Population) -> int:
        """The draws of the next look, or 0 if there is none."""
        draws = next((draws for draws in LOOKS if draws > seen.draws), 0)
        affordable = draws <= last_look(population) and draws * draw_work(population) <= self.work
        return draws * affordable

    def go_on(self, seen: Suspicion) -> bool:
        """Whether a case deserves another look, however it ranks among others."""
        if (rival := self.rival) is None:
            unsettled = seen.missed > self.resolution or seen.draws < self.least_draws
            return unsettled or seen.is_promising
        if not rival.is_clear:  # It has a faulty draw, which the same seeds may give again.
            return seen.draws < rival.draws
        expected = 0.8 * rival.score * math.sqrt(seen.draws / rival.draws)
        return seen.draws <= rival.draws and seen.score > expected - 1
