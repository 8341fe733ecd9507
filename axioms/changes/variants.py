"""Any other change, given as a function. A step is a position in what the function yields."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any

from allocators import InputError, Instance, Q, exact
from allocators.labels import Group
from axioms.core import axiom_errors
from axioms.core.change import Change
from axioms.core.domain import Domain
from axioms.core.forms import StepForm
from axioms.core.generator import Generator
from axioms.core.populations import Population
from axioms.core.runs import Case, Problem, Run

_PAIRS = "It must yield pairs (instance, k)."


class _Position(StepForm):
    def successor(self) -> StepForm:
        return _Position(self.step + 1)


class Variants(Change):
    """`variants(instance, k)` yields finitely many changed `(instance, k)`, the same every time.

    Buckets are matched across the change by group and probability. For a rule that picks people
    it gets and yields the rule's own `(table, k)`, and people are matched by id.
    """

    def __init__(
        self,
        variants: Callable[[Any, Q], Iterable[tuple[Any, Any]]],
        says: str = "The problem changes as shown.",
    ) -> None:
        self._function = variants
        self._says = says

    def _variants(self, population: Population, k: Q) -> Iterator[tuple[Population, Q]]:
        try:
            for variant in self._function(*self._show(population, k)):
                if not isinstance(variant, tuple | list) or len(variant) != 2:
                    raise InputError(_PAIRS)
                yield self._read(variant[0], population), exact(variant[1])
        except Exception as error:
            if type(k) is not Q:
                raise  # On symbols it means only that the function cannot be followed.
            raise axiom_errors.failure("The function of Variants", error, population, k) from error

    def _show(self, population: Any, k: Q) -> tuple[Any, Any]:
        """What the function gets. Another kind of rule replaces this and `_read`."""
        return population, k

    def _read(self, given: object, original: Any) -> Population:
        if not isinstance(given, Instance):
            raise InputError(_PAIRS)
        return given

    def apply(self, before: Run, step: int) -> Problem | None:
        for population, k in islice(self._variants(before.population, before.k), step, None):
            return Problem(population, k, population.origins(before.population))
        return None

    def forms(self, groups: Sequence[Group], domain: Domain) -> list[StepForm]:
        return [_Position(0)]

    def steps(self, population: Population, k: Q, domain: Domain) -> Iterable[int]:
        return (step for step, _ in enumerate(self._variants(population, k)))

    def sample(self, rng: Random, population: Population, k: Q, generator: Generator) -> int | None:
        count = sum(1 for _ in self._variants(population, k))
        return rng.randrange(count) if count else None

    def between(self, first: Problem, second: Problem) -> int | None:
        for step, (population, k) in enumerate(self._variants(first.population, first.k)):
            if population == second.population and k == second.k:
                return step
        return None

    def carry(self, old: Case, new: Problem, targets: object) -> Iterable[int]:
        return range(old.step, max(-1, old.step - 4), -1)

    def describe(self, before: Run, after: Run) -> str:
        return self._says
