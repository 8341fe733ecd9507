"""A rule with a planted fault, and all that its author would say about it."""

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any, NamedTuple

from axioms import selects
from benchmarks.offices.tables import Sheet


class Office(NamedTuple):
    faulty: Callable[..., Any]
    """With `mended=True` it is its own twin, which keeps the axiom."""
    sheet: Sheet
    axiom: str
    eligible: Callable[[Any], Any] | None

    @property
    def mended(self) -> Callable[..., Any]:
        return update_wrapper(partial(self.faulty, mended=True), self.faulty, ["__name__"])

    def declared(self, function: Callable[..., Any], sample: Any) -> Any:
        return selects(function, like=sample, eligible=self.eligible)


def planter(offices: list[Office]) -> Callable[..., Any]:
    def fault(axiom, sheet, eligible=None):
        def register(function):
            offices.append(Office(function, sheet, axiom, eligible))
            return function

        return register

    return fault
