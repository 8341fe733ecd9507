"""The stages of a search on one given population."""

import math
from functools import partial
from itertools import islice
from typing import cast

from allocators import Instance, Q, corner_budgets
from axioms.changes import LargerBudget
from axioms.core.domain import Domain
from axioms.core.people import People
from axioms.core.runs import Case
from axioms.judging.picking.command import Command
from axioms.judging.picking.examiner import PickingExaminer
from axioms.judging.picking.selector import Selector
from axioms.running.options import Effort
from axioms.search.batch import Batch, Stage
from axioms.search.margins import try_margins

_STAGES = 10
_ROWS_FOR_A_FRAME, _COST_OF_JSON = 1_000, 10
_BUCKETS_SWEPT_PER_INSTANCE_OF_EFFORT = 50


def audit_domain(domain: Domain, instance: Instance) -> Domain:
    """The domain, widened to hold the instance and what its departures leave."""
    groups = instance.groups
    labelled = domain.labels is not None and set(groups) <= set(domain.labels)
    smallest = math.floor(min(bucket.size for bucket in instance.buckets))
    widened = Domain(
        labels=domain.labels if labelled else None,
        groups=(min(domain.groups.least, len(groups)), None),
        buckets=(min(domain.buckets.least, *(len(instance.buckets_of(g)) for g in groups)), None),
        sizes=(domain.sizes.least, None) if 1 < domain.sizes.least <= smallest else None,
        max_people=domain.max_people and max(domain.max_people, int(math.ceil(3 * instance.size))),
        budgets=domain.budgets if domain.gives("budgets") else None,
        where=domain.where,
        whole_budgets=domain.whole_budgets,
        budget=domain.budget,
        degenerate=domain.degenerate or not (instance.positives and instance.negatives),
    )
    if isinstance(instance, People):
        widened.columns, widened.whole_budgets = instance.columns, True
    return widened


def stages(instance: Instance, k: Q | None, effort: Effort) -> list[Stage]:
    """A longer population gets fewer cases, so that the time stays about the same."""
    cases = max(2, effort.sampled * 3 // (len(instance.buckets) + 20))
    turns = range(max(2, min(_STAGES, 50_000 // len(instance.buckets))))
    if k is None:
        sampling = [partial(_across_budgets, instance, cases // 2, n) for n in turns]
    else:
        sampling = [partial(_at_budget, instance, k, cases, n) for n in turns]
    first, *later = (Stage(f"audit {n}", work) for n, work in enumerate(sampling))
    if isinstance(instance, People):
        return [Stage("margins", partial(_margins, instance, k, effort)), first, *later]
    most_buckets = effort.swept * _BUCKETS_SWEPT_PER_INSTANCE_OF_EFFORT
    return [first, Stage("sweep", partial(_sweep, instance, k, most_buckets)), *later]


def _affordable(cases: int, instance: Instance, batch: Batch) -> int:
    """Fewer, where a problem costs more than one call on a list of dicts does."""
    examiner, rows = batch.examiner, len(instance.buckets) + 20
    if not isinstance(examiner, PickingExaminer):
        return cases
    rule = cast(Selector, examiner.rule)
    cost = rows + _ROWS_FOR_A_FRAME * (rule.frame != "records")
    cost *= _COST_OF_JSON if isinstance(rule.function, Command) else 1
    if examiner.drawing.variation:
        cost *= examiner.drawing.first_look(cast(People, instance)) // 4
    return max(2, cases * rows // cost)


def _margins(people: People, k: Q | None, effort: Effort, batch: Batch) -> None:
    cases = min(effort.sampled // 20, effort.sampled * 60 // (len(people.buckets) + 20))
    cases = _affordable(max(10, cases), people, batch)
    parts = (3, 10) if k is None else ()
    budgets = [Q(batch.domain.budgets.clip(len(people.buckets) // part)) for part in parts]
    for budget in budgets if k is None else [k]:
        try_margins(people, budget, cases // max(1, len(parts)), batch)
    if k is None:
        # A paradox of rounding shows between neighbours, so go up one place at a time.
        for budget in map(Q, range(int(budgets[0]), int(budgets[0]) + cases)):
            rising = [axiom for axiom in batch.open if isinstance(axiom.change, LargerBudget)]
            for axiom in rising if rising and batch.visit(people, budget) else ():
                batch.judge(axiom, [Case(people, budget, budget + 1)])


def _at_budget(instance: Instance, k: Q, cases: int, turn: int, batch: Batch) -> None:
    """The simplest changes in order, such as each single departure, and as many random ones."""
    if not batch.visit(instance, k):
        return
    cases = _affordable(cases, instance, batch)
    for axiom in batch.open:
        steps = islice(axiom.change.every(instance, k, batch.domain), turn * cases, None)
        batch.judge(axiom, (Case(instance, k, step) for step in islice(steps, cases)))
    for axiom in batch.open:
        if axiom.compares:
            rng = batch.rngs[axiom.name]
            drawn = (axiom.change.sample(rng, instance, k, batch.generator) for _ in range(cases))
            batch.judge(axiom, (Case(instance, k, step) for step in drawn if step is not None))


def _across_budgets(instance: Instance, cases: int, turn: int, batch: Batch) -> None:
    """Whole budgets first, since those are what people hand out; then corners; then any."""
    cases = _affordable(cases, instance, batch)
    rng, people, count = batch.rng, math.floor(instance.size), max(1, cases // 3)
    if turn == 0:
        budgets = [Q(people * (n + 1) // (count + 1)) for n in range(count)] + [Q(people), Q(0)]
    elif turn == 1 and batch.domain.columns is None:
        corners = corner_budgets(instance)
        budgets = rng.sample(corners, min(len(corners), 4 * count))
    else:
        budgets = [batch.generator.budget(rng, instance) for _ in range(count)]
    for k in dict.fromkeys(budgets):
        if batch.open and batch.domain.allows_budget(instance, k):
            batch.explore(instance, k, 2, backwards=False)
            for axiom in batch.open if turn == 0 and people <= 30 else ():
                if axiom.compares:
                    steps = islice(axiom.change.every(instance, k, batch.domain), count)
                    batch.judge(axiom, (Case(instance, k, step) for step in steps))


def _sweep(instance: Instance, k: Q | None, most_buckets: int, batch: Batch) -> None:
    from axioms.symbolic.sweep import sweep

    domain = batch.domain
    for axiom in () if domain.where or domain.gives("budgets") else batch.open:
        over_budgets = isinstance(axiom.change, LargerBudget)
        if not over_budgets and (axiom.compares or k is not None):
            continue
        tally = batch.tally(axiom)
        if len(instance.buckets) > most_buckets:
            tally.unswept = f"At this effort the sweep takes up to {most_buckets:,} buckets."
            continue
        decision = sweep(batch.examiner, axiom, instance)
        if (witness := decision.witness) is not None:
            steps = witness.k, witness.step
            batch.judge(axiom, [witness] if k is None else [Case(instance, k, s) for s in steps])
        elif decision.proved:
            tally.proved = True
            tally.cases += decision.pieces
            batch.close(axiom)
        else:
            tally.unswept = decision.reason
