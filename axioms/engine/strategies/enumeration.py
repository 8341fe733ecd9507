"""Every case on a grid. Only this strategy can call a counterexample the smallest."""

import math
from collections.abc import Iterator
from functools import partial

from allocators import Q
from allocators.numbers import ZERO
from axioms.core.kind import Grid
from axioms.engine.context import Task, TaskContext

_TINY = 3
_POPULATIONS_PER_TASK = 100


def tasks(grid: Grid, number: int, work: float = math.inf) -> Iterator[Task]:
    """Limited `work` leaves populations out, so what is found is then not called the smallest."""
    starts = range(0, grid.size, _POPULATIONS_PER_TASK)
    scope = f"smallest {grid.scope}" if grid.scope and work == math.inf else None
    for start in starts:
        strategy = partial(_enumerate, grid, start)
        name, level = f"enumeration {number} from {start}", grid.people if scope else 0
        yield Task(name, strategy, work / len(starts), scope=scope, enumerates=level)


def is_tiny(grid: Grid) -> bool:
    """Deeper grids seldom show a fault that sampling misses, and they cost most of all."""
    return grid.people <= _TINY and not grid.spare


def _enumerate(grid: Grid, start: int, context: TaskContext) -> None:
    domain = context.domain
    for index in range(start, min(grid.size, start + _POPULATIONS_PER_TASK)):
        if not context.active:
            return
        if not domain.allows(population := grid.populations[index]):
            continue
        # Budgets that leave a choice come first: their counterexamples say more.
        least, largest = max(1, domain.least_budget(population)), domain.largest_budget(population)
        budgets = [*map(Q, range(least, int(largest) + 1)), ZERO]
        if grid.only_budgets:
            context.scan(population, budgets[:-2])
            continue
        for k in budgets:
            if context.open and (before := context.visit(population, k)):
                for axiom in context.open:
                    context.try_steps(axiom, before, axiom.change.steps(population, k, domain))
