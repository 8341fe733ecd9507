"""From the widest gaps so far, a climb that moves one person, one value or the budget at a time."""

from heapq import nlargest
from itertools import islice
from operator import itemgetter

from allocators.numbers import ONE, ZERO
from axioms.core.axiom import Axiom
from axioms.core.runs import Case, Problem
from axioms.engine.collectors import AllFailures
from axioms.engine.context import TaskContext

_STARTS = 8
_SIMPLEST_STEPS = 3


def climb(moves: int, context: TaskContext) -> None:
    """The starts differ in shape, so that the climbs do not all end on one hill."""
    for axiom in context.open:
        found: AllFailures = context.collectors[axiom.name]
        for gap, case in nlargest(_STARTS, found.by_shape.values(), key=itemgetter(0)):
            for _ in range(moves):
                for other in near(context, axiom, case):
                    if trial := context.examine(axiom, other):
                        found.add(trial)
                        if trial.excess >= gap:
                            gap, case = trial.excess, other


def near(context: TaskContext, axiom: Axiom, case: Case) -> list[Case]:
    rng, change, domain = context.rngs[axiom.name], axiom.change, context.domain
    if (population := context.generator.nudged(rng, case.population)) is None:
        return []
    growth = population.size - case.population.size
    problem = Problem(population, case.k + rng.choice((ZERO, ZERO, growth, growth, ONE, -ONE)))
    if not domain.allows_problem(problem):
        return []
    targets = case.population.origins(population)
    if len(population.members) == len(targets):
        targets = range(len(targets))
    steps = [
        *change.carry(case, problem, targets),
        *islice(change.steps(population, problem.k, domain), _SIMPLEST_STEPS),
        change.sample(rng, population, problem.k, context.generator),
    ]
    possible = [step for step in steps if step is not None or not axiom.compares]
    return [Case(population, problem.k, step) for step in dict.fromkeys(possible)]
