"""`exists`: does any rule keep these axioms, and how well can one do?"""

from collections.abc import Iterable
from itertools import filterfalse
from typing import overload

from allocators import InputError
from allocators.labels import Group
from axioms.core.axiom import Axiom
from axioms.existence.answers import Answer, AxiomMap
from axioms.existence.deciding import AxiomQuestion
from axioms.existence.mapping import map_axioms
from axioms.existence.program import Progress, no_progress
from axioms.existence.universe import Universe
from axioms.kinds import choose_axioms
from axioms.kinds.buckets.kind import Buckets
from axioms.results.tradeoffs import DEFAULT_GRID


@overload
def exists(
    axioms: None = None,
    *,
    people: int = ...,
    probabilities: Iterable[object] = ...,
    labels: Iterable[Group] = ...,
    progress: Progress | None = ...,
) -> AxiomMap: ...
@overload
def exists(
    axioms: Iterable[str | Axiom] | Axiom,
    *,
    people: int = ...,
    probabilities: Iterable[object] = ...,
    labels: Iterable[Group] = ...,
    ratio: bool = ...,
    progress: Progress | None = ...,
) -> Answer: ...
def exists(
    axioms: Iterable[str | Axiom] | Axiom | None = None,
    *,
    people: int = 6,
    probabilities: Iterable[object] = DEFAULT_GRID,
    labels: Iterable[Group] = ("A", "B"),
    ratio: bool = False,
    progress: Progress | None = None,
) -> Answer | AxiomMap:
    """Say whether any rule keeps these axioms. Without axioms, map all the built-in ones.

    axioms: names or axiom objects. Feasibility is always assumed.
    people, probabilities, labels: the universe, which has every population of at most that many
        people with those probabilities and groups, at every whole budget.
    ratio: also find the best worst-case ratio to the fair optimum on the universe.
    progress: called with (what is being done, how much is done, how much there is).

    Ctrl-C ends the work, and gives `unknown` with the number of people cleared.
    """
    universe = Universe.read(people, probabilities, labels)
    universe.refuse_if_large()
    progress = progress or no_progress
    if axioms is None:
        if ratio:
            raise InputError("A ratio needs axioms, such as equalized_odds and consistency.")
        return map_axioms(universe, progress)
    return AxiomQuestion(
        require_bucket_axioms(choose_axioms(axioms)), universe, progress, ratio
    ).answer()


def require_bucket_axioms(axioms: tuple[Axiom, ...]) -> tuple[Axiom, ...]:
    for axiom in axioms:
        for need in filterfalse(Buckets.offers.__contains__, axiom.needs):
            raise InputError(
                f"exists is about buckets, and cannot use {axiom.name}: {need.otherwise}."
            )
    return axioms
