"""Hypothesis strategies. They draw from the same generator as `check`."""

from random import Random
from typing import Any

from hypothesis import reject
from hypothesis import strategies as st

from allocators import InputError, Instance, Q, Rule
from axioms.core.domain import Domain
from axioms.kinds import kind_of
from axioms.kinds.buckets.generator import BucketGenerator
from axioms.kinds.people.selector import as_selector
from axioms.kinds.people.table import People
from axioms.kinds.seats.domain import SeatDomain
from axioms.kinds.seats.generator import PartyGenerator
from axioms.kinds.seats.work import FEW_SEATS

__all__ = ["apportionments", "budgets", "departures", "instances", "problems", "tables"]

_MOST_ROWS = 12

RANDOMS = st.randoms(use_true_random=False)


def _generator(domain: Domain | None) -> BucketGenerator:
    return BucketGenerator(domain or Domain(), large=False)


def instances(domain: Domain | None = None) -> st.SearchStrategy[Instance]:
    """Instances of the domain: up to four groups of about four buckets, unless it needs more."""
    return RANDOMS.map(_generator(domain).population)


def budgets(instance: Instance, domain: Domain | None = None) -> st.SearchStrategy[Q]:
    """Budgets from 0 to everyone, often at an edge or a boundary."""
    generator = _generator(domain)
    return RANDOMS.map(lambda rng: generator.budget(rng, instance))


def problems(domain: Domain | None = None) -> st.SearchStrategy[tuple[Instance, Q]]:
    """Pairs `(instance, k)`."""
    return instances(domain).flatmap(lambda one: st.tuples(st.just(one), budgets(one, domain)))


@st.composite
def departures(draw: st.DrawFn, instance: Instance, domain: Domain | None = None) -> Instance:
    """Who remains, still within the domain, after one or more whole people leave.

    If nobody can leave, Hypothesis discards the example.
    """
    generator, rng = _generator(domain), draw(RANDOMS)
    attempts = filter(None, (generator.leavers(rng, instance, None) for _ in range(4)))
    outcomes = filter(None, (instance.without(leavers) for leavers in attempts))
    return next((left for left, _ in outcomes if generator.domain.allows(left)), None) or reject()


def apportionments(
    domain: Domain | None = None, *, minimum: int = 0
) -> st.SearchStrategy[tuple[list[int], int]]:
    """Pairs `(sizes, k)` for a rule that apportions, with k enough for each party's `minimum`.

    Unless the domain has `budgets`, k stays small enough for a rule that gives one seat at a time.
    """
    seats = SeatDomain.of(domain or Domain(), minimum)
    seats.most_seats = seats.budgets.most or seats.budgets.least + FEW_SEATS
    generator = PartyGenerator(seats, large=False)

    def problem(rng: Random) -> tuple[list[int], int]:
        parties = generator.population(rng)
        return list(parties.numbers), int(generator.budget(rng, parties))

    return RANDOMS.map(problem)


def tables(rule: Rule, domain: Domain | None = None) -> st.SearchStrategy[tuple[Any, int]]:
    """Pairs `(table, k)` for a rule made with `selects`: its kind of table, of up to 12 rows."""
    if as_selector(rule) is None:
        raise InputError("tables takes a rule that picks people: wrap it in axioms.selects.")
    kind = kind_of(rule, domain)
    generator: Any = kind.generator(large=False)
    allowed, seeds = kind.domain, st.integers(0, 2**16)
    rows = seeds.map(lambda seed: generator.row(Random(seed)))

    @st.composite
    def problems(draw: st.DrawFn) -> tuple[Any, int]:
        # The rows and k are Hypothesis's own choices, so that it can drop one and lower the other.
        most = max(allowed.fewest, min(_MOST_ROWS, allowed.max_people or _MOST_ROWS))
        drawn = draw(st.lists(rows, min_size=allowed.fewest, max_size=most))
        people = People.identified(drawn, generator.domain.columns)
        k = draw(st.integers(0, int(allowed.largest_budget(people))))
        if not (allowed.allows(people) and allowed.allows_budget(people, Q(k))):
            reject()
        if allowed.where and not allowed.where(people.table, k):
            reject()
        return people.table, k

    return problems()
