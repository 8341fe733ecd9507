"""The price of each axiom at every budget (Goelz, Kahng and Procaccia, Section 5)."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from operator import truediv
from types import MappingProxyType
from typing import TYPE_CHECKING

from allocators.allocation import budget
from allocators.bounds import banded_curve, newcomer_bound, paper_bound
from allocators.curves import Curve, Worst
from allocators.geometry import budget_line, maximum_curve
from allocators.instance import Instance
from allocators.numbers import ZERO, Q
from allocators.rules.baselines import score_levels

if TYPE_CHECKING:
    from allocators.one_leaver import OneLeaverBound

__all__ = ["CURVES", "Frontier", "Worst"]

CURVES: Mapping[str, str] = MappingProxyType(
    {
        "equalized_odds": "equalized odds (EO), with or without resource monotonicity",
        "paper_bound": "EO and population monotonicity: the paper's upper bound",
        "newcomer_bound": "EO and population monotonicity: the newcomer upper bound",
        "eo_banded": "EO and population monotonicity: reached by eo_banded",
        "uniform": "EO and consistency: uniform",
    }
)
"""The curves that are compared with greedy, and the axioms whose price each one shows."""

ONE_LEAVER = "EO and population monotonicity: the one-leaver upper bound"


class Frontier:
    """The efficiency of greedy and of each of `CURVES`, as exact functions of the budget."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        line = budget_line(instance, ZERO)
        optimum = Curve.through(
            (line.spent_at(corner), instance.positives * corner[0])
            for corner in maximum_curve(instance)
        )
        capped, is_exact = paper_bound(instance, optimum)
        self.rounded: tuple[str, ...] = () if is_exact else ("paper_bound",)
        """The curves that were too long to keep exactly, and are rounded up after 30 digits."""
        self._curves = {
            "greedy": Curve.through(_greedy_corners(instance)),
            "equalized_odds": optimum,
            "paper_bound": capped,
            "newcomer_bound": newcomer_bound(instance, optimum),
            "eo_banded": banded_curve(instance, optimum),
            "uniform": Curve.through([(ZERO, ZERO), (instance.size, instance.positives)]),
        }

    def efficiencies(self, budgets: Iterable[object]) -> dict[str, list[Q]]:
        """Curve -> its efficiency at each budget, with greedy first."""
        checked = [budget(self.instance, k) for k in budgets]
        return {name: list(curve.at(checked)) for name, curve in self._curves.items()}

    def ratios(self, budgets: Iterable[object]) -> dict[str, list[Q | None]]:
        """Curve -> its efficiency over greedy's. None where that is 0 / 0."""
        values = self.efficiencies(budgets)
        best = values.pop("greedy")
        return {
            name: [value / most if most else None for value, most in zip(row, best, strict=True)]
            for name, row in values.items()
        }

    def breakpoints(self) -> list[Q]:
        """The budgets at which some curve may bend. Below the first, every ratio is constant."""
        return sorted({end for curve in self._curves.values() for end in curve.ends})

    @cached_property
    def worst(self) -> Mapping[str, Worst]:
        """Curve -> its exact worst ratio. Empty if nobody can be positive.

        Each curve is the value of a linear program in which k appears linearly, so it is concave.
        Where greedy is linear, the ratio is therefore least at an end. That covers k -> 0 as well:
        on greedy's first piece the ratio never rises.
        """
        if not self.instance.positives:
            return {}
        greedy = self._curves["greedy"]
        best = list(greedy.at(greedy.ends))
        worst = {}
        for name in CURVES:
            curve = self._curves[name]
            ratio, k = min(zip(map(truediv, curve.at(greedy.ends), best), greedy.ends, strict=True))
            worst[name] = Worst(ratio, k, from_zero=k == greedy.ends[0] <= curve.ends[0])
        return worst

    @cached_property
    def one_leaver(self) -> "OneLeaverBound":
        """One more upper bound, which is found one budget at a time and so is not in `CURVES`."""
        from allocators.one_leaver import OneLeaverBound  # It needs numpy.

        return OneLeaverBound(self.instance, self._curves["equalized_odds"], self._curves["greedy"])


def _greedy_corners(instance: Instance) -> Iterator[tuple[Q, Q]]:
    people = positives = ZERO
    yield people, positives
    for size, tied in score_levels(instance):
        people += size
        positives += size * instance.buckets[tied[0]].probability
        yield people, positives
