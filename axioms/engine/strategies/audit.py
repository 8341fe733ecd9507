"""Changes to one given population. A dearer run gets fewer cases, to keep the time level."""

from itertools import islice
from operator import attrgetter

from allocators import Q
from allocators.numbers import ZERO
from axioms.core.domain import Domain
from axioms.core.populations import Population
from axioms.engine.context import TaskContext
from axioms.engine.strategies.sampling import try_likely

_MOST_LIKELY = 500
_LEAST_LISTED, _LISTED_MEMBERS = 10, 2_000  # In one turn.


def usual_budgets(population: Population, k: Q | None, domain: Domain) -> list[Q]:
    """The budget that was given, or else places for a third and for a half."""
    largest = domain.largest_budget(population)
    return [k] if k is not None else [Q(domain.budgets.clip(int(largest // n))) for n in (3, 2)]


def try_margins(population: Population, k: Q | None, work: float, context: TaskContext) -> None:
    """The changes most likely to matter. Without k, also a series of neighbouring budgets, since a
    paradox of rounding shows between those."""
    (first, *_), cases = usual_budgets(population, k, context.domain), 0
    tenth = Q(context.domain.budgets.clip(int(context.domain.largest_budget(population) // 10)))
    for places in [first, tenth] if k is None else [k]:
        if before := context.visit(population, places):
            cases = max(10, min(_MOST_LIKELY, int(work // context.subject.cost(before))))
            try_likely(context, before, cases // (2 if k is None else 1))
    if k is None:
        context.scan(population, (first + more for more in range(cases)))


def at_budget(population: Population, k: Q, work: float, turn: int, context: TaskContext) -> None:
    """The simplest changes in order, such as each single departure, and as many random ones."""
    if before := context.visit(population, k):
        cases = max(2, int(work // context.subject.cost(before)))
        # Even where calls are dear, a short table should see each person leave.
        least = min(_LEAST_LISTED, _LISTED_MEMBERS // len(population.members) // before.calls)
        listed = max(cases, least)
        for axiom in context.open:
            steps = axiom.change.steps(population, k, context.domain)
            context.try_steps(axiom, before, islice(steps, turn * listed, (turn + 1) * listed))
        for axiom in filter(attrgetter("compares"), context.open):
            rng, change = context.rngs[axiom.name], axiom.change
            drawn = (change.sample(rng, population, k, context.generator) for _ in range(cases))
            context.try_steps(axiom, before, (step for step in drawn if step is not None))


def across_budgets(population: Population, work: float, turn: int, context: TaskContext) -> None:
    """Whole budgets first, since those are what people hand out; then corners; then any."""
    domain, rng = context.domain, context.rng
    typical = context.visit(population, usual_budgets(population, None, domain)[0])
    cost = context.subject.cost(typical) if typical else len(population.members) + 30
    largest, count = int(domain.largest_budget(population)), max(1, int(work // cost // 6))
    if turn == 0:
        budgets = [Q(largest * (n + 1) // (count + 1)) for n in range(count)] + [Q(largest), ZERO]
    elif turn == 1 and (corners := context.generator.corners(population)):
        budgets = rng.sample(corners, min(len(corners), 4 * count))
    else:
        budgets = [context.generator.budget(rng, population) for _ in range(count)]
    for k in dict.fromkeys(budgets):
        if context.open and (before := context.visit(population, k)):
            context.explore(before, 2)
            for axiom in context.open if turn == 0 and population.size <= 30 else ():
                steps = axiom.change.steps(population, k, domain) if axiom.compares else ()
                context.try_steps(axiom, before, islice(steps, count))
