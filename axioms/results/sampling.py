"""How far a verdict on sampled chances can be trusted."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from allocators import Q
from allocators.numbers import ZERO
from axioms.core.estimates import Estimate
from axioms.subjects.chance.estimates import ERROR_BOUND
from axioms.subjects.trials import Trial


@dataclass(frozen=True)
class Sampling:
    draws: int | None = None
    """Of each table, in the bet behind a `violated`."""
    error_bound: Q | None = None
    """The most chance of any false accusation in the report; 0 if one draw proves this one."""
    missed_gap: Q | None = None
    """Of a `not_found`: a wider gap in any one case tried shows about 19 times in 20."""
    finest_gap: Q | None = None
    """The same for the case with the most draws."""

    @classmethod
    def of_test(cls, trial: Trial) -> Self | None:
        if not (draws := max(run.draws for run in trial.runs)):
            return None
        certain = any(Estimate not in map(type, one.values) for one in trial.breaches())
        return cls(draws, ZERO if certain else ERROR_BOUND)

    @classmethod
    def of_looks(cls, missed: Collection[float]) -> Self | None:
        gaps = [Q(math.ceil(gap * 20), 20) for gap in missed]
        return cls(missed_gap=max(gaps), finest_gap=min(gaps)) if gaps else None

    def to_dict(self) -> dict[str, int | str]:
        given = {name: one for name, one in vars(self).items() if one is not None}
        return {name: one if name == "draws" else str(one) for name, one in given.items()}

    def __str__(self) -> str:
        if self.missed_gap is not None and self.finest_gap is not None:
            finest = f" (below {float(self.finest_gap):g} in the most closely sampled case)"
            return (
                f"Where chances were sampled, a gap below {float(self.missed_gap):g} could have "
                f"been missed{finest * (self.finest_gap < self.missed_gap)}"
            )
        sampled = f"Chances were sampled in {self.draws:,} fresh draws"
        if not self.error_bound:
            return f"{sampled}, but the fault is certain: one draw shows it"
        return (
            f"{sampled}, until a betting test confirmed the gap. Error bound: a correct rule "
            f"is accused in at most one report in a million ({float(self.error_bound):g})"
        )
