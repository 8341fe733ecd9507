"""The solution of a linear program, as a rule."""

from collections.abc import Mapping

from allocators import Allocation, InputError, Instance, Q
from allocators.allocation import budget
from axioms.existence.universe import Universe


class TableRule:
    """A rule that looks its shares up. It has a `domain`, so `check` stays within the table."""

    __name__ = "best_table"

    def __init__(
        self, universe: Universe, shares: Mapping[tuple[Instance, Q], tuple[Q, ...]]
    ) -> None:
        self.domain = universe.domain
        self._universe, self._shares = universe, shares

    def __call__(self, instance: Instance, k: object) -> Allocation:
        k = budget(instance, k)
        if not self._universe.holds(instance, k):
            raise InputError(f"The table covers only {self.domain!r}.")
        listed = instance if (instance, k) in self._shares else self._universe.in_order(instance)
        shares = dict(zip(listed.buckets, self._shares[listed, k], strict=True))
        return Allocation._of(instance, [shares[bucket] for bucket in instance.buckets])

    def __repr__(self) -> str:
        return f"<rule {self.__name__}, for {len(self._shares):,} runs>"
