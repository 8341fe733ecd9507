"""A built-in rule: a function, with the axioms that it claims to keep and to break."""

from collections.abc import Callable, Iterable, Mapping
from functools import update_wrapper
from types import MappingProxyType
from typing import Any, TypeAlias

from allocators.allocation import Allocation, budget
from allocators.instance import Instance
from allocators.numbers import Q

Rule: TypeAlias = Callable[[Instance, Any], Any]
"""Any callable `rule(instance, k)` that returns one share per bucket."""

_Shares: TypeAlias = Callable[[Instance, Q], Iterable[Q]]

_AXIOMS = (
    "feasibility",
    "equalized_odds",
    "resource_monotonicity",
    "consistency",
    "population_monotonicity",
    "optimality",
    "score_order",
    "anonymity",
    "scale_invariance",
    "envy_freeness",
    "equal_opportunity",
    "demographic_parity",
    "score_monotonicity",
)

NOT_UNIFORM = {"envy_freeness": "only uniform gives everyone the same share"}
FAIR_AND_NOT_UNIFORM = {
    **NOT_UNIFORM,
    "consistency": "Theorem 3: only uniform is both fair and consistent",
    "demographic_parity": "groups with more positives get more",
}
FAIR_AND_OPTIMAL = {
    **FAIR_AND_NOT_UNIFORM,
    "population_monotonicity": "Theorem 4: no efficient fair rule has it",
    "score_monotonicity": "no optimal fair rule has it",
}


class Claimed:
    """A built-in rule of any kind. `keeps` names axioms; `breaks` maps axioms to reasons."""

    __name__: str

    def __init__(
        self, function: Callable[..., object], axioms: Iterable[str], breaks: Mapping[str, str]
    ) -> None:
        update_wrapper(self, function)  # type: ignore[arg-type]
        self.keeps = tuple(name for name in axioms if name not in breaks)
        self.breaks = MappingProxyType(dict(breaks))

    def __repr__(self) -> str:
        return f"<rule {self.__name__}>"

    def __reduce__(self) -> str | tuple[object, ...]:
        return self.__name__


class BuiltinRule(Claimed):
    """A built-in rule that gives shares to buckets, callable as `rule(instance, k)`."""

    def __init__(self, shares: _Shares, breaks: Mapping[str, str]) -> None:
        super().__init__(shares, _AXIOMS, breaks)
        self._shares = shares

    def __call__(self, instance: Instance, k: object) -> Allocation:
        return Allocation._of(instance, self._shares(instance, budget(instance, k)))


def breaks(**reasons: str) -> Callable[[_Shares], BuiltinRule]:
    """Declare a built-in rule that breaks these axioms and keeps the others."""
    return lambda shares: BuiltinRule(shares, reasons)
