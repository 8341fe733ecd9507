"""Fairness between people."""

from collections.abc import Iterable, Iterator
from typing import Any

from allocators import Allocation, Instance
from axioms.changes import HigherScore
from axioms.core.axiom import SCORES, axiom
from axioms.core.obligations import Obligation, all_equal, at_least, never_rising
from axioms.core.runs import Run

SHARES_DIFFER = "{who} gets {0}, but {other} gets {1}."


@axiom(source="not in the papers", needs=(SCORES,))
def score_order(run: Run) -> Iterator[Obligation]:
    """Inside a group, a higher probability never has a lower share."""
    for shares, who in _by_falling_score(run.population, run.shares):
        yield never_rising(shares, SHARES_DIFFER, who=who)


def _by_falling_score(population: Any, shares: Allocation) -> Iterable[tuple[Any, Any]]:
    """The shares of each set of people who differ only in score, and whose they are."""
    if not isinstance(population, Instance):
        return population.by_falling_score(shares)  # type: ignore[no-any-return]
    spans = map(population.span, population.groups)
    return [(shares[span], population.buckets[span]) for span in spans]


def mover_does_not_lose(before: Run, after: Run) -> Iterator[Obligation]:
    who, old, new = after.mover(before)
    yield at_least(new, old, "Their share falls from {1} to {0}.", who=who)


@axiom(change=HigherScore(), source="not in the papers", needs=(SCORES,))
def score_monotonicity(before: Run, after: Run) -> Iterator[Obligation]:
    """Raising your own score never lowers your chance."""
    return mover_does_not_lose(before, after)


@axiom(source="Foley; Goelz, Kahng and Procaccia, Section 2.3")
def envy_freeness(run: Run) -> Iterator[Obligation]:
    """Everyone has the same share."""
    yield all_equal(run.shares, SHARES_DIFFER, who=run.population.members)
