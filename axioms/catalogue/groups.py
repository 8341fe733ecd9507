"""Fairness between groups. A rate with nobody to average over constrains nothing."""

from collections.abc import Iterator

from allocators import best_signature
from axioms.core.axiom import GROUPS, PROBABILITIES, axiom
from axioms.core.obligations import Obligation, all_equal, equal
from axioms.core.runs import Run

_RATES = (GROUPS, PROBABILITIES)
_SAYS = (
    "The true-positive rate is {0} in {who}, but {1} in {other}.",
    "The false-positive rate is {0} in {who}, but {1} in {other}.",
)


def _equal_rates(run: Run) -> Iterator[Obligation]:
    """The obligation on true-positive rates, then the one on false-positive rates."""
    signatures = [(group, run.shares.signature(group)) for group in run.instance.groups]
    for axis, says in enumerate(_SAYS):
        rates = {group: rate for group, pair in signatures if (rate := pair[axis]) is not None}
        yield all_equal(list(rates.values()), says, who=list(rates))


@axiom(source="Hardt, Price and Srebro; Goelz, Kahng and Procaccia, Section 2.2", needs=_RATES)
def equalized_odds(run: Run) -> Iterator[Obligation]:
    """All groups have the same true-positive rate, and the same false-positive rate."""
    return _equal_rates(run)


@axiom(source="Hardt, Price and Srebro", needs=_RATES)
def equal_opportunity(run: Run) -> Iterator[Obligation]:
    """All groups have the same true-positive rate."""
    yield next(_equal_rates(run))


@axiom(source="Goelz, Kahng and Procaccia, Section 3", needs=_RATES)
def optimality(run: Run) -> Iterator[Obligation]:
    """Equalized odds holds, and the efficiency is the best that equalized odds allows."""
    yield from _equal_rates(run)
    best = run.instance.positives * best_signature(run.instance, run.k)[0]
    says = "The positives get {0} in all; the best fair allocation gives them {1}."
    yield equal(run.shares.efficiency, best, says, total=True)


@axiom(source="Zhang, Shi and Ward, Table 1 (statistical parity)", needs=(GROUPS,))
def demographic_parity(run: Run) -> Iterator[Obligation]:
    """All groups have the same mean share."""
    groups = run.population.groups
    means = [run.shares.mean_share(group) for group in groups]
    yield all_equal(means, "The mean share is {0} in {who}, but {1} in {other}.", who=groups)
