"""Deciding every budget at once, for a rule that can be run on symbols."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from allocators import Instance, Q
from allocators.numbers import ZERO
from axioms.core.axiom import Axiom
from axioms.core.kind import Kind
from axioms.core.populations import Population
from axioms.core.runs import Case
from axioms.engine.context import TaskContext
from axioms.subjects.faults import RuleFault

if TYPE_CHECKING:
    from axioms.symbolic.sweep import SweepResult

POPULATIONS_PER_TASK = 4
_MOST_BUCKETS = 12


def _decide(
    context: TaskContext, axiom: Axiom, population: Population, step: Any = None
) -> "SweepResult | None":
    """None if the rule fails."""
    from axioms.symbolic.sweep import sweep

    try:
        return sweep(context.subject, axiom, cast(Instance, population), step)
    except RuleFault as fault:
        fault.axiom = axiom.name
        context.skip(fault, [axiom])
        return None


def can_sweep(kind: Kind) -> bool:
    return kind.symbolic and not (kind.domain.where or kind.domain.gives("budgets"))


def sweep_samples(context: TaskContext) -> None:
    small = replace(context.generator, large=False, odd_labels=False)
    for _ in range(POPULATIONS_PER_TASK):
        population = context.generator.population(context.rng)
        if len(population.members) > _MOST_BUCKETS:
            population = small.population(context.rng)
        for axiom in context.open:
            found, step = context.collectors[axiom.name], None
            if axiom.compares and not axiom.change.over_budgets:
                step = axiom.change.sample(context.rngs[axiom.name], population, ZERO, small)
                if step is None:
                    continue
            # If no sweep has worked, the rule is probably in the way, and not that one instance.
            hopeless = found.unswept and not found.swept
            if hopeless or (decision := _decide(context, axiom, population, step)) is None:
                continue
            found.swept += decision.proved
            if decision.witness is not None:
                context.judge(axiom, [decision.witness])
            elif not decision.proved:
                found.unswept = decision.reason


def sweep_given(population: Population, k: Q | None, most: int, context: TaskContext) -> None:
    """In an audit, a sweep is a proof. It takes up to `most` buckets."""
    for axiom in context.open:
        if not axiom.change.over_budgets and (axiom.compares or k is not None):
            continue
        found = context.collectors[axiom.name]
        if len(population.members) > most:
            found.unswept = f"At this effort the sweep takes up to {most:,} buckets."
        elif (decision := _decide(context, axiom, population)) is None:
            continue
        elif (witness := decision.witness) is not None:
            steps = witness.k, witness.step
            context.judge(
                axiom, [witness] if k is None else [Case(population, k, s) for s in steps]
            )
        elif decision.proved:
            found.proved = found.done = True
            found.cases += decision.pieces
            found.pieces += decision.pieces
            context.close(axiom)
        else:
            found.unswept = decision.reason
