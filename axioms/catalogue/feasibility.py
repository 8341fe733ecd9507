"""What makes a list of shares an allocation."""

from collections.abc import Iterable, Iterator

from allocators import Q
from axioms.core.axiom import axiom
from axioms.core.obligations import Obligation, Series, at_least, equal
from axioms.core.runs import Run


@axiom(source="Goelz, Kahng and Procaccia, Section 2.1")
def feasibility(run: Run) -> Series:
    """Shares lie between 0 and 1, and spend the budget."""
    shares, who, (least, most, _) = run.shares, run.population.members, run.limits
    rest: Iterable[Obligation] = _spending(run)
    if most is not None:
        says = "{who} gets {1}, which is more than {0}."
        rest = Series([most] * len(who), False, shares, says, who, rest)
    says = "{who} gets {0}, which is " + ("less than {1}." if least else "negative.")
    return Series(shares, False, [least] * len(who), says, who, rest)


def _spending(run: Run) -> Iterator[Obligation]:
    demand, most = at_least if run.limits.may_idle else equal, run.limits.most
    yield demand(run.k, run.shares.spent, "The rule gives out {1}, not {0}.", total=True)
    # Chances hide what one draw does. Its counts go straight into the sentences, since a page
    # shows {0} and {1} as chances.
    for outcome in run.outcomes:
        amounts = outcome.amounts
        if most is not None and (times := max(amounts.values(), default=0)) > most:
            who = run.population.members[max(amounts, key=amounts.__getitem__)]
            repeat = at_least(most, Q(times), f"{{who}} is picked {times} times.", who=who)
            yield repeat._replace(outcome=outcome)
        if outcome.chance != 1 and (picked := len(amounts)) != run.k:
            says = f"The rule picks {picked} instead of {run.k} different people."
            yield demand(run.k, Q(picked), says)._replace(outcome=outcome)
