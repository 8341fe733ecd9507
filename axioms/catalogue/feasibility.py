"""What makes a list of shares an allocation."""

from collections.abc import Iterable, Iterator, Sequence

from allocators import Q
from allocators.numbers import ZERO, is_whole
from axioms.core.axiom import axiom
from axioms.core.obligations import Obligation, Series, at_least, equal
from axioms.core.runs import DrawOutcome, Run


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


def _eligible(run: Run) -> Sequence[bool] | None:
    return getattr(run.population, "eligible", None)


def places_due(run: Run) -> Q:
    """The budget, or less if fewer are eligible."""
    eligible = _eligible(run)
    return run.k if eligible is None else min(run.k, Q(sum(eligible)))


def _spending(run: Run) -> Iterator[Obligation]:
    demand, most, due = at_least if run.limits.may_idle else equal, run.limits.most, places_due(run)
    for position, eligible in enumerate(_eligible(run) or ()):
        if not eligible:
            who, share = run.population.members[position], run.shares[position]
            yield at_least(ZERO, share, "{who} is not eligible, and gets {1}.", who=who)
    yield demand(due, run.shares.spent, "The rule gives out {1}, not {0}.", total=True)
    # Chances hide what one draw does. Its counts go straight into the sentences, since a page
    # shows {0} and {1} as chances.
    for outcome in run.outcomes:
        amounts = outcome.amounts
        if most is None:
            yield from (one._replace(outcome=outcome) for one in _whole_seats(run, outcome))
            continue
        if (times := max(amounts.values(), default=0)) > most:
            who = run.population.members[max(amounts, key=amounts.__getitem__)]
            repeat = at_least(most, Q(times), f"{{who}} is picked {times} times.", who=who)
            yield repeat._replace(outcome=outcome)
        if outcome.chance != 1 and (picked := len(amounts)) != due:
            says = f"The rule picks {picked} instead of {due} different people."
            yield demand(due, Q(picked), says)._replace(outcome=outcome)


def _whole_seats(run: Run, outcome: DrawOutcome) -> Iterator[Obligation]:
    """For one draw of a rule that may give a member many. The only draw's counts are the shares,
    which have been held to the minimum and to k already."""
    (least, _, may_idle), drawn = run.limits, outcome.chance != 1
    for position, who in enumerate(run.population.members):
        seats = Q(outcome.amounts.get(position, 0))
        if not is_whole(seats):
            says = "{who} gets {0} seats, which is not a whole number."
            yield equal(seats, Q(round(seats)), says, who=who)
        elif drawn and seats < least:
            yield at_least(seats, least, "{who} gets {0}, and the minimum is {1}.", who=who)
    if drawn:
        demand, given = at_least if may_idle else equal, Q(sum(outcome.amounts.values()))
        yield demand(run.k, given, "The seats add up to {1}, not {0}.")
