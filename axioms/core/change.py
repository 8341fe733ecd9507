"""How the second run of an axiom follows from the first."""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any

from allocators import Allocation, Instance, Q
from allocators.labels import Group
from axioms.changes.forms import StepForm
from axioms.core.domain import Domain
from axioms.core.runs import Case, Problem, Run
from axioms.generation.generator import Generator


class LazySteps(Sequence[Any]):
    """Steps made on demand, for where each is as long as the population."""

    def __init__(self, count: int, nth: Callable[[int], Any]) -> None:
        self._positions, self._nth = range(count), nth

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, index: Any) -> Any:
        return self._nth(self._positions[index])


class Change:
    """A kind of change, with all that the checker needs to explore it.

    A *step* is one change of the kind, as plain data. This base class is the kind that changes
    nothing, for axioms about a single run.
    """

    grid = ""
    """What `every` leaves out, for the scope of the word "smallest"."""
    proved_for = ""
    """What `forms` leaves out, for the scope of a proof."""
    over_budgets = False
    """Whether a step is a larger budget for the same people."""
    keeps_probabilities = False
    """Whether the second problem has no probability that the first lacks."""

    @property
    def has_forms(self) -> bool:
        """A subclass that only inherits `forms` may well have other steps."""
        return "forms" in vars(type(self))

    def apply(self, before: Run, step: Any) -> Problem | None:
        """The second problem, or None if the step does not fit. Works on any number type."""
        return None

    def every(self, instance: Instance, k: Q, domain: Domain) -> Iterable[Any]:
        """All steps on a small instance, lazily, simplest first."""
        return (None,)

    def forms(self, groups: Sequence[Group], domain: Domain) -> Iterable[StepForm]:
        """All steps in symbols, on instances whose buckets belong to these groups in turn."""
        return (StepForm(),)

    def single_steps(self, instance: Instance, k: Q, domain: Domain) -> Iterable[Any]:
        """The steps that `measure` counts. A Sequence must be the same at every k, unless its
        steps are themselves budgets."""
        return self.every(instance, k, domain)

    def sample(self, rng: Random, instance: Instance, k: Q, generator: Generator) -> Any:
        """A random step, or None if there is none."""
        return None

    def leading_to(
        self, rng: Random, instance: Instance, k: Q, generator: Generator
    ) -> Case | None:
        """A random case whose *second* run is this problem, if the kind can be run backwards."""
        return None

    def between(self, first: Problem, second: Problem) -> Any:
        """The step that joins two stored runs, or None if no step does."""
        return None

    def leads_to(self, first: Problem, step: Any, second: Problem) -> bool:
        """Whether the step joins the two problems, for a kind that does not look at shares."""
        unanswered = Run(first.instance, first.k, Allocation._of(first.instance, ()))
        reached = self.apply(unanswered, step)
        return reached is not None and reached[:2] == second[:2]

    def carry(self, old: Case, new: Problem, targets: Sequence[int | None]) -> Iterable[Any]:
        """Steps like `old.step` for a shrunk problem; old bucket i is now bucket targets[i]."""
        return (old.step,)

    def simpler(self, case: Case) -> Iterable[Any]:
        """Steps that may show the same fault more plainly."""
        return ()

    def weight(self, step: Any) -> Any:
        """Of two steps on one problem, the shrinker prefers the lighter."""
        return 0

    def describe(self, before: Run, after: Run) -> str:
        """What changed, as a sentence."""
        return ""


NO_CHANGE = Change()
