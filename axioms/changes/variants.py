"""Any other change, given as a function. A step is a position in what the function yields."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any

from allocators import InputError, Instance, Q, exact
from allocators.labels import Group
from axioms.changes.base import Change
from axioms.changes.forms import StepForm
from axioms.core import axiom_errors
from axioms.core.domain import Domain
from axioms.core.kinds import kind_of
from axioms.core.people import People
from axioms.core.runs import Case, Problem, Run
from axioms.generation.generator import Generator


class _Position(StepForm):
    def successor(self) -> StepForm:
        return _Position(self.step + 1)


class Variants(Change):
    """`variants(instance, k)` yields finitely many changed `(instance, k)`, the same every time.

    Buckets are matched across the change by group and probability. For a rule that picks people
    it yields `(rows, k)`, made from `instance.rows`, and people are matched by id.
    """

    def __init__(
        self,
        variants: Callable[[Instance, Q], Iterable[tuple[Instance, Any]]],
        says: str = "The problem changes as shown.",
    ) -> None:
        self._function = variants
        self._says = says

    def _variants(self, instance: Instance, k: Q) -> Iterator[tuple[Instance, Q]]:
        try:
            for variant in self._function(instance, k):
                if not isinstance(variant, tuple | list) or len(variant) != 2:
                    raise InputError("It must yield pairs (instance, k).")
                changed, new_k = variant
                if type(instance) is People:
                    changed = People.read(changed, instance.columns)
                if not isinstance(changed, Instance):
                    raise InputError("It must yield pairs (instance, k).")
                yield changed, exact(new_k)
        except Exception as error:
            if type(k) is not Q:
                raise  # On symbols it means only that the function cannot be followed.
            raise axiom_errors.failure("The function of Variants", error, instance, k) from error

    def apply(self, before: Run, step: int) -> Problem | None:
        for instance, k in islice(self._variants(before.instance, before.k), step, None):
            return Problem(instance, k, kind_of(instance).match(before.instance, instance))
        return None

    def forms(self, groups: Sequence[Group], domain: Domain) -> list[StepForm]:
        return [_Position(0)]

    def every(self, instance: Instance, k: Q, domain: Domain) -> Iterable[int]:
        return (step for step, _ in enumerate(self._variants(instance, k)))

    def sample(self, rng: Random, instance: Instance, k: Q, generator: Generator) -> int | None:
        count = sum(1 for _ in self._variants(instance, k))
        return rng.randrange(count) if count else None

    def between(self, first: Problem, second: Problem) -> int | None:
        for step, (instance, k) in enumerate(self._variants(first.instance, first.k)):
            if instance == second.instance and k == second.k:
                return step
        return None

    def carry(self, old: Case, new: Problem, targets: object) -> Iterable[int]:
        return range(old.step, max(-1, old.step - 4), -1)

    def describe(self, before: Run, after: Run) -> str:
        return self._says
