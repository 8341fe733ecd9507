"""Any other change, given as a function. A step is a position in what the function yields."""

from collections.abc import Callable, Iterable
from itertools import islice
from random import Random
from typing import TYPE_CHECKING, Any

from allocators import Instance, Q, exact
from axioms.changes.base import Change
from axioms.domain import Domain
from axioms.runs import Case, Problem, Run, match_buckets

if TYPE_CHECKING:
    from axioms.search.generator import Generator


class Variants(Change):
    """`variants(instance, k)` yields finitely many changed `(instance, k)`, the same every time.

    Buckets are matched across the change by group and probability.
    """

    def __init__(
        self,
        variants: Callable[[Instance, Q], Iterable[tuple[Instance, Any]]],
        says: str = "The problem changes as shown.",
    ) -> None:
        self._variants = variants
        self._says = says

    def apply(self, before: Run, step: int) -> Problem | None:
        for instance, k in islice(self._variants(before.instance, before.k), step, None):
            return Problem(instance, exact(k), match_buckets(before.instance, instance))
        return None

    def every(self, instance: Instance, k: Q, domain: Domain) -> Iterable[int]:
        return (step for step, _ in enumerate(self._variants(instance, k)))

    def sample(self, rng: Random, instance: Instance, k: Q, generator: "Generator") -> int | None:
        count = sum(1 for _ in self._variants(instance, k))
        return rng.randrange(count) if count else None

    def between(self, first: Problem, second: Problem) -> int | None:
        for step, (instance, k) in enumerate(self._variants(first.instance, first.k)):
            if instance == second.instance and exact(k) == second.k:
                return step
        return None

    def carry(self, old: Case, new: Problem, targets: object) -> Iterable[int]:
        return range(old.step, max(-1, old.step - 4), -1)

    def describe(self, before: Run, after: Run) -> str:
        return self._says
