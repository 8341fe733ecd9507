"""Random problems, with changes to them; and cases that are known beforehand."""

from collections.abc import Mapping, Sequence
from itertools import islice, pairwise
from operator import attrgetter

from axioms.core.randomness import sometimes
from axioms.core.runs import Case, Problem, Run
from axioms.engine.context import TaskContext

_FAVOURING_RARE = 0.25
_BACKWARDS = 0.4
_LONG = 20
_LIKELY_STEPS = 6


def sample(context: TaskContext) -> None:
    generator, rng = context.generator, context.rng
    while context.active:
        with rng.favouring_rare(_FAVOURING_RARE):
            population = generator.population(rng)
        if not context.domain.allows(population):
            context.budget.spend(len(population.members))
            continue
        long, runs = len(population.members) >= _LONG, []
        for k in generator.budgets(rng, population):
            backwards, aimed = sometimes(rng, _BACKWARDS), sometimes(rng, 0.25)
            if before := context.visit(population, k):
                runs.append(before)
                context.explore(before, backwards=backwards and not long)
                if long and aimed:  # Random changes seldom touch the few who are near the line.
                    try_likely(context, before, _LIKELY_STEPS)
        _compare_budgets(context, runs)
        context.scan(population, generator.budget_series(rng, population))


def _compare_budgets(context: TaskContext, runs: list[Run]) -> None:
    """Runs on one population make cases with each other, at no further call."""
    for axiom in context.open:
        if axiom.change.over_budgets:
            for lower, higher in pairwise(sorted(runs, key=attrgetter("k"))):
                context.try_steps(axiom, lower, [higher.k])


def try_likely(context: TaskContext, before: Run, most: int) -> None:
    for axiom in context.open:
        steps = axiom.change.likely_steps(before, context.generator)
        context.try_steps(axiom, before, islice(steps, most))


def try_constructions(context: TaskContext) -> None:
    for axiom in context.open:
        cases = context.generator.constructions(context.rngs[axiom.name], axiom.change)
        context.judge(axiom, filter(context.domain.allows_problem, cases))


def try_saved(cases: Mapping[str, Sequence[Case]], context: TaskContext) -> None:
    for axiom in context.open:
        context.judge(axiom, filter(context.domain.allows_problem, cases.get(axiom.name, ())))


def try_problem(problem: Problem, context: TaskContext) -> None:
    """For the axioms about one run."""
    wanted = [axiom for axiom in context.open if not axiom.compares]
    if wanted and context.domain.allows(problem.population):
        before = context.visit(problem.population, problem.k)
        for axiom in wanted if before else ():
            context.judge(axiom, [Case(problem.population, problem.k)], before)


def sample_after(problems: Sequence[Problem], context: TaskContext) -> None:
    """Equal people are rare in random tables, and a slow rule is only ever given a few."""
    for problem in problems:
        try_problem(problem, context)
    sample(context)
