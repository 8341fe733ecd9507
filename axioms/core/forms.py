"""Steps written in variables, so that a proof can take all of them at once."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from allocators import Bucket, Instance
from axioms.core.runs import Case


class Unknown(Enum):
    """What one variable of a step ranges over."""

    PEOPLE = auto()  # Whole, from zero up.
    FACTOR = auto()  # Whole, from zero up, and not on the scale of the people.
    PROBABILITY = auto()  # Any that the domain allows.
    RISE = auto()  # Of the budget: above zero, and within the room that the budget leaves.


class Demand(NamedTuple):
    """This number is not negative; if `strict`, it is positive."""

    number: Any
    strict: bool = False


class StepForm:
    """A family of steps on instances of one layout. This base class holds the one step given.

    `numbers` are the values of `unknowns`, plain or symbolic.
    """

    unknowns: Sequence[Unknown] = ()

    def __init__(self, step: Any = None) -> None:
        self.step = step

    def case(self, buckets: Sequence[Bucket], k: Any, numbers: Sequence[Any]) -> Case:
        """The buckets have variables for their probabilities and sizes."""
        return Case(Instance._of(buckets), k, self.step)

    def sizes(self, totals: Sequence[Any], numbers: Sequence[Any]) -> list[Any]:
        """The sizes to give to `case`, for its first problem to have these."""
        return list(totals)

    def demands(self, case: Case) -> Iterable[Demand]:
        """What makes the step one of this kind."""
        return ()

    def room(self, sizes: Sequence[Any], numbers: Sequence[Any]) -> Any:
        """The largest first budget for which there is a second problem."""
        return sum(sizes)

    def successor(self) -> "StepForm | None":
        """A form that is needed only if some step of this one gives a second problem."""
        return None
