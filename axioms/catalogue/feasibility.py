"""What makes a list of shares an allocation."""

from collections import Counter
from collections.abc import Iterator

from allocators import Q
from allocators.numbers import ONE, ZERO
from axioms.catalogue.definition import axiom
from axioms.core.obligations import Obligation, Series, at_least, equal
from axioms.core.runs import Run


@axiom(source="Goelz, Kahng and Procaccia, Section 2.1")
def feasibility(run: Run) -> Series:
    """Shares lie between 0 and 1, and spend the budget."""
    shares, who = run.shares, run.instance.buckets
    ones, zeros = [ONE] * len(who), [ZERO] * len(who)
    rest = Series(ones, False, shares, "{who} gets {1}, which is more than 1.", who, _spending(run))
    return Series(shares, False, zeros, "{who} gets {0}, which is negative.", who, rest)


def _spending(run: Run) -> Iterator[Obligation]:
    demand = at_least if run.budget_is_limit else equal
    yield demand(run.k, run.shares.spent, "The rule gives out {1}, not {0}.", total=True)
    # The counts go straight into the sentences, since a page shows {0} and {1} as chances.
    for winners, how, _ in run.odd_picks:
        for position, times in Counter(winners).most_common(1):
            says = f"{{who}} is picked {times} times{how}."
            yield at_least(ONE, Q(times), says, who=run.instance.buckets[position])
        if how:
            picked = len(set(winners))
            says = f"The rule picks {picked} instead of {run.k} different people{how}."
            yield demand(run.k, Q(picked), says)
