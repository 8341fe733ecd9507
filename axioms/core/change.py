"""How the second run of an axiom follows from the first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from random import Random
from typing import Any, TypeVar, cast

from allocators import Allocation, Q
from allocators.labels import Group
from axioms.core.domain import Domain
from axioms.core.forms import StepForm
from axioms.core.generator import Generator
from axioms.core.populations import Origins, Population
from axioms.core.runs import Case, Problem, Run

T = TypeVar("T")


class LazyList(Sequence[Any]):
    """Items made on demand, for where they are many or each is as long as the population."""

    def __init__(self, count: int, nth: Callable[[int], Any]) -> None:
        self._count, self._nth = count, nth

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self._nth(range(self._count)[index])


class Change:
    """A sort of change, with all that the checker needs to explore it.

    A *step* is one such change, as plain data. This base class changes nothing, and serves the
    axioms about a single run.
    """

    grid = ""
    """What `steps` leaves out, for the scope of an enumeration."""

    proved_for = ""
    """What `forms` leaves out, for the scope of a proof."""

    over_budgets = False
    """Whether a step is a larger budget for the same people."""

    keeps_probabilities = False
    """Whether the second problem has no probability that the first lacks."""

    def apply(self, before: Run, step: Any) -> Problem | None:
        """The second problem, or None if the step does not fit. Works on any number type."""
        return None

    def steps(self, population: Population, k: Q, domain: Domain) -> Iterable[Any]:
        """All steps, lazily, simplest first."""
        return (None,)

    def single_steps(self, population: Population, k: Q, domain: Domain) -> Iterable[Any]:
        """The steps that `measure` counts. A Sequence must be the same at every k, unless its
        steps are themselves budgets."""
        return self.steps(population, k, domain)

    def stands_for(self, population: Population, step: Any) -> Q:
        """How many people, all alike, could each be the one who takes this single step."""
        return Q(1)

    def likely_steps(self, before: Run, generator: Generator) -> Iterable[Any]:
        """Those most likely to show a fault in this answer, for when few can be tried."""
        return ()

    def sample(self, rng: Random, population: Population, k: Q, generator: Generator) -> Any:
        """A random step, or None if there is none."""
        return None

    def sample_backwards(
        self, rng: Random, population: Population, k: Q, generator: Generator
    ) -> Case | None:
        """A random case whose *second* run is this problem, if the change can be undone."""
        return None

    def close_calls(self, rng: Random, before: Run, generator: Generator) -> Iterable[Case]:
        """Cases with people of this run, in which even a slight effect of a step moves a share."""
        return ()

    def between(self, first: Problem, second: Problem) -> Any:
        """The step that joins two stored runs, or None if no step does."""
        return None

    def carry(self, old: Case, new: Problem, targets: Origins) -> Iterable[Any]:
        """Steps like `old.step` for a shrunk problem, in which old member i is at targets[i]."""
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

    def forms(self, groups: Sequence[Group], domain: Domain) -> Iterable[StepForm]:
        """All steps in symbols, on instances whose buckets belong to these groups in turn."""
        return (StepForm(),)

    @property
    def has_forms(self) -> bool:
        """A subclass that only inherits `forms` may well have other steps."""
        return "forms" in vars(type(self))


NO_CHANGE = Change()


def leads_to(change: Change, first: Problem, step: Any, second: Problem) -> bool:
    """Whether the step joins the two problems, for a change that does not look at shares."""
    reached = change.apply(Run(first.population, first.k, cast(Allocation, ())), step)
    return reached is not None and reached[:2] == second[:2]


def in_turn(sources: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first item of each source, then the second of each, and so on."""
    rounds = chain.from_iterable(zip_longest(*sources))
    return (item for item in rounds if item is not None)
