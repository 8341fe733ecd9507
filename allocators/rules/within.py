"""Equalized odds up to a gap."""

from allocators.errors import InputError
from allocators.instance import Instance
from allocators.numbers import ONE, ZERO, Q, exact
from allocators.rules.baselines import greedy
from allocators.rules.box import boxed_shares
from allocators.rules.claims import NOT_UNIFORM, BuiltinRule
from allocators.rules.ranked import eo_ranked

_USES_THE_GAP = "it uses the gap"
_BREAKS = {
    **NOT_UNIFORM,
    "equalized_odds": _USES_THE_GAP,
    "equal_opportunity": _USES_THE_GAP,
    "optimality": _USES_THE_GAP,
    "demographic_parity": "groups with more positives get more",
    "resource_monotonicity": "no rule that is most efficient within a gap has it",
    "consistency": "a departure changes the rates of the leaver's group",
    "population_monotonicity": "a departure can widen a gap, which is then closed again",
    "score_monotonicity": "a higher score can widen a gap, which is then closed again",
}


class WithinGap(BuiltinRule):
    """What `eo_within` returns. `same_as` is the rule that it equals at a gap of 0 or 1."""

    def __init__(self, gap: Q) -> None:
        self.gap = gap
        self.same_as = {ZERO: eo_ranked, ONE: greedy}.get(gap)
        super().__init__(
            self.same_as or self._best, self.same_as.breaks if self.same_as else _BREAKS
        )
        self.__name__ = self.__qualname__ = f"eo_within({gap})"

    def _best(self, instance: Instance, k: Q) -> list[Q]:
        """The most efficient shares whose rates differ by no more than the gap."""
        return boxed_shares(instance, k, self.gap)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WithinGap) and self.gap == other.gap

    def __hash__(self) -> int:
        return hash(self.gap)

    def __reduce__(self) -> tuple[object, ...]:
        return eo_within, (self.gap,)


def eo_within(gap: object) -> WithinGap:
    """The rule with the most efficient shares whose true-positive rates differ by at most `gap`,
    and whose false-positive rates do too. It is exact, and keeps score order in each group."""
    try:
        width = exact(gap)
    except InputError as error:
        raise InputError(f"The gap is a number from 0 to 1: {error}") from None
    if isinstance(gap, bool) or not 0 <= width <= 1:
        raise InputError(
            f"The gap is a number from 0 to 1, not {gap}. For five percentage points, write 0.05."
        )
    return WithinGap(width)
