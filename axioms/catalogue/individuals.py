"""Fairness between people."""

from collections.abc import Iterator

from axioms.catalogue.definition import axiom
from axioms.core.obligations import Obligation, all_equal, never_rising
from axioms.core.runs import Run

_SAYS = "{who} gets {0}, but {other} gets {1}."


@axiom(source="not in the papers")
def score_order(run: Run) -> Iterator[Obligation]:
    """Inside a group, a higher probability never has a lower share."""
    for group in run.instance.groups:
        span = run.instance.span(group)
        yield never_rising(run.shares[span], _SAYS, who=run.instance.buckets[span])


@axiom(source="Foley; Goelz, Kahng and Procaccia, Section 2.3")
def envy_freeness(run: Run) -> Iterator[Obligation]:
    """Everyone has the same share."""
    yield all_equal(run.shares, _SAYS, who=run.instance.buckets)
