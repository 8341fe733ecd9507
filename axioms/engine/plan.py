"""The tasks of a search, likeliest faults first, so that one cut short has done the best part."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import cast

from allocators import Q
from axioms.core.populations import Population
from axioms.core.runs import Case, Problem
from axioms.engine.budget import Effort, stretched
from axioms.engine.context import Strategy, Task
from axioms.engine.strategies import audit, climbing, enumeration, guided, sampling, sweeping
from axioms.subjects.drawing import DrawingKind
from axioms.subjects.looks import LOOKS
from axioms.subjects.subject import Subject

SAVED = "a saved counterexample"

_WORK_PER_TASK = 8_000
_AUDIT_TURNS = 10
_RACES = ((1, 1), (2.5, 2), (3, 4))
"""For each race, its part of the calls, and how many people it may have above the fewest."""


def for_domain(subject: Subject, effort: Effort) -> list[Task]:
    """The tiniest cases, and then all strategies in turn."""
    kind, lots = subject.kind, subject.draws_lots
    small = next(iter(kind.first_problems())).population
    work, each = (stretched(one, kind, small) for one in (effort.work, _WORK_PER_TASK))
    tiny, deeper = _enumerations(subject, effort, work)
    sampled = int(work / each * (min(1 / 2, kind.sampling) if lots else kind.sampling))
    thorough = effort.name == "thorough"
    crowds = _crowds(subject, effort) if lots else []
    sweeps = effort.work // 10_000 // sweeping.POPULATIONS_PER_TASK * sweeping.can_sweep(kind)
    parts = (  # Each is spread evenly over a part of the search.
        (
            0,
            0.9,
            _numbered("sampling", sampling.sample, [each] * max(1, sampled)),
        ),
        (0.03, 0.6, _numbered("guided", guided.steer, [] if lots else _growing(work / 5))),
        (
            0.05,
            1,
            _numbered(
                "constructions", sampling.try_constructions, [work] * (1 + effort.work // 400_000)
            ),
        ),
        (0.15, 1, _numbered("sweep", sweeping.sweep_samples, [work] * sweeps)),
        (0, 1, crowds[2:]),
        (0.3, 1, deeper if thorough else []),
    )
    timed = [
        (start + (end - start) * number / len(tasks), task)
        for start, end, tasks in parts
        for number, task in enumerate(tasks)
    ]
    races = _races(subject, effort)
    tasks = [
        *races[:1],
        *crowds[:2],
        *races[1:],
        *tiny,
        *(task for _, task in sorted(timed, key=itemgetter(0))),
    ]
    if kind.usual_size and kind.domain.max_people:
        tasks = [task._replace(max_people=task.max_people or kind.usual_size) for task in tasks]
        tasks += short_search(subject, kind.domain.max_people, work / 100)
    return tasks + [
        task._replace(optional=True) for task in deeper if task.enumerates and not thorough
    ]


def _enumerations(subject: Subject, effort: Effort, work: float) -> tuple[list[Task], list[Task]]:
    """Those that every search runs, and the deeper ones. A lottery's get only so much work."""
    grids, first, deeper = list(subject.kind.grids(effort.name)), list[Task](), list[Task]()
    for number, grid in enumerate(grids):
        # Quotas first break at about seven people, so the grids up to there get most.
        weight = (grid.people**2 if grid.only_budgets and grid.people <= 7 else 16) / 250
        always = grid.only_budgets or enumeration.is_tiny(grid)
        limit = work * weight if subject.draws_lots else math.inf
        (first if always else deeper).extend(enumeration.tasks(grid, number, limit))
    return first, deeper


def _races(subject: Subject, effort: Effort) -> list[Task]:
    """Many cases among few people, whose chances, and so whose gaps, are largest. A race needs
    many entrants however dear the calls are, so its work is counted in calls."""
    if not subject.draws_lots:
        return []
    call = subject.kind.call_cost(next(iter(subject.kind.first_problems())).population)
    fewest, calls = subject.domain.fewest, 3 * math.sqrt(effort.work)
    equals = [problem for problem, _ in cast(DrawingKind, subject.kind).crowds()][:1]
    strategy = partial(sampling.sample_after, equals)
    return [
        Task(f"race {n}", strategy, part * calls * call, fewest + more, varies=True)
        for n, (part, more) in enumerate(_RACES)
    ]


def _crowds(subject: Subject, effort: Effort) -> list[Task]:
    """An unfair shuffle or a biased number shows among equal people, though its gaps are small."""
    crowds = cast(DrawingKind, subject.kind).crowds()
    fewer = {"quick": 4, "normal": 1, "thorough": 1 / 4}[effort.name]
    return [
        Task(
            f"crowd {n}", partial(sampling.try_problem, one), looks_closely=math.ceil(part * fewer)
        )
        for n, (one, part) in enumerate(crowds)
    ]


def _numbered(name: str, strategy: Strategy, works: Iterable[float]) -> list[Task]:
    return [Task(f"{name} {number}", strategy, work) for number, work in enumerate(works)]


def _growing(work: float) -> list[float]:
    """A short task first, and then longer ones, which can stack more conditions."""
    works: list[float] = []
    while (left := work - sum(works)) > 1:
        works.append(min(left, _WORK_PER_TASK * 3 ** min(len(works), 3)))
    return works


def short_search(subject: Subject, max_people: int, work: float) -> list[Task]:
    tasks = [Task(f"sampling up to {max_people}", sampling.sample, work, max_people)]
    if not subject.draws_lots:
        tasks.append(Task(f"guided up to {max_people}", guided.steer, work / 2, max_people))
    return tasks


def below(subject: Subject, population: Population, effort: Effort) -> list[Task]:
    """A short search among far fewer people than a counterexample has."""
    kind, size = subject.kind, population.size
    work = stretched(2 * _WORK_PER_TASK, kind, population)
    # A long table that does not shrink holds a coincidence of quotas, more often than not.
    grids = [one for one in kind.grids(effort.name) if one.only_budgets and one.people < size / 2]
    tasks = [task for n, grid in enumerate(grids) for task in enumeration.tasks(grid, n, 2 * work)]
    caps = [
        most for most in (min(8, int(size) - 1), 30, 500, 20_000) if most <= 8 or most < size / 2
    ]
    caps = [most for most in caps if most >= max(4, kind.domain.fewest)]
    return tasks + [task for most in caps for task in short_search(subject, most, work)]


def saved(cases: Mapping[str, Sequence[Case]]) -> Task:
    return Task("saved", partial(sampling.try_saved, cases), scope=SAVED, looks_closely=1)


def for_audit(subject: Subject, population: Population, k: Q | None, effort: Effort) -> list[Task]:
    work = effort.work * 0.075
    calls, fewest = (LOOKS[0], 1) if subject.only_sampled else (1, 2)
    turns = range(max(fewest, min(_AUDIT_TURNS, 50_000 // calls // len(population.members))))
    strategy = (
        partial(audit.across_budgets, population, work)
        if k is None
        else partial(audit.at_budget, population, k, work)
    )
    first, *later = (Task(f"audit {turn}", partial(strategy, turn)) for turn in turns)
    if subject.kind.symbolic:
        sweep = Task("sweep", partial(sweeping.sweep_given, population, k, effort.work // 200))
        return [first, *[sweep] * sweeping.can_sweep(subject.kind), *later]
    margins = Task("margins", partial(audit.try_margins, population, k, 20 * work))
    itself = Problem(population, audit.usual_budgets(population, k, subject.domain)[0])
    part = {"quick": 16, "normal": 4, "thorough": 1}[effort.name]
    closely = Task("the population", partial(sampling.try_problem, itself), looks_closely=part)
    return [*[closely] * subject.draws_lots, margins, first, *later]


def for_widest_gap(subject: Subject, most: int, effort: Effort) -> list[Task]:
    """A search among at most so many people that goes on past each violation."""
    if not subject.kind.symbolic:
        return [task for task in for_domain(subject, effort) if not task.optional]
    tiny, deeper = _enumerations(subject, effort, math.inf)
    climb = Task("climb", partial(climbing.climb, effort.work // 800))
    return [*tiny, *deeper, *short_search(subject, most, effort.work / 5), climb]
