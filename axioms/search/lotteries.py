"""The stages for a rule that draws lots, where one problem can cost hundreds of calls.

The stages for tables each get a ration of calls. Before them come crowds of equal people, with
many draws each: an unfair shuffle or a biased number shows there, though its gaps are small.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import cast

from allocators import Instance, Q
from axioms.core.columns import Cell, Columns, Record, Values
from axioms.core.domain import Domain
from axioms.core.people import People
from axioms.core.runs import Case
from axioms.generation.tables import numbered
from axioms.judging.picking.examiner import PickingExaminer
from axioms.judging.picking.selector import Selector
from axioms.running.options import Effort
from axioms.search import tables
from axioms.search.batch import Batch, Stage

# (people, winners, whether their numbers are the lowest above 0, part of the deepest look)
_SMALL_CROWDS = ((2, 1, True, 4), (3, 1, False, 1), (6, 2, True, 1), (20, 5, False, 4))
_LARGE_CROWDS = ((400, 40, False, 16), (600, 1, False, 4))  # More than one byte can number.
_DEEPEST = {"quick": 256, "normal": 1_024, "thorough": 4_096}
_MOST_TABLES_PER_STAGE = 300


def stages(domain: Domain, effort: Effort, selector: Selector) -> list[Stage]:
    cheap = selector.frame == "records"
    calls, deepest = effort.sampled * (15 if cheap else 1), _DEEPEST[effort.name] * 4**cheap
    small, large = (
        [
            patient(Stage(f"crowd of {size}", partial(_crowd, size, k, lowest)), deepest // part)
            for size, k, lowest, part in crowds
        ]
        for crowds in (_SMALL_CROWDS, _LARGE_CROWDS)
    )
    tiny, shapes, small_tables, sampling = tables.kinds_of_stage(
        domain, effort, min(calls // 20, 5_000)
    )
    # A ration is for first problems. A shape's serve several axioms; the others each bring more.
    # Quotas first break at about seven people, so the shapes up to there get most.
    sizes = range(domain.fewest, domain.fewest + len(shapes))
    return [
        *small[:2],
        *_sharing(0.04 * calls, tiny),
        *small[2:],
        *_sharing(0.2 * calls, shapes, [size**2 if size <= 7 else 16 for size in sizes]),
        *_sharing(0.03 * calls, small_tables),
        *_sharing(0.1 * calls, [stage._replace(work=_sample) for stage in sampling]),
        *large,
    ]


def _sharing(calls: float, stages: list[Stage], weights: Sequence[int] = ()) -> list[Stage]:
    weights = weights or [1] * len(stages)
    pairs = zip(stages, weights, strict=True)
    return [_rationed(stage, calls * weight / sum(weights)) for stage, weight in pairs]


def first_of_audit(people: Instance, k: Q | None, effort: Effort) -> Stage:
    """A deep look at the table itself, before the changes to it."""
    work = partial(_look_at, people, k)
    return patient(Stage("the table", work), _DEEPEST[effort.name])


def patient(stage: Stage, draws: int | None = None) -> Stage:
    """Each of its sampled cases gets so many draws, or all that screening may take."""
    return stage._replace(work=partial(_with_patience, draws, stage))


def short(stage: Stage) -> Stage:
    """For a stage that comes on top of the plan, of any rule."""
    return _rationed(stage, None)


def _rationed(stage: Stage, calls: float | None) -> Stage:
    return stage._replace(work=partial(_with_ration, calls, stage))


def _with_ration(calls: float | None, stage: Stage, batch: Batch) -> None:
    if isinstance(examiner := batch.examiner, PickingExaminer) and examiner.drawing.variation:
        batch.calls_left = calls or examiner.drawing.most_draws / 8
    stage.work(batch)


def _with_patience(draws: int | None, stage: Stage, batch: Batch) -> None:
    if isinstance(examiner := batch.examiner, PickingExaminer):
        examiner.patience = draws or examiner.drawing.most_draws
    stage.work(batch)


def _sample(batch: Batch) -> None:
    for _ in range(_MOST_TABLES_PER_STAGE):
        if not batch.open or batch.calls_left <= 0:
            return
        people = batch.generator.instance(batch.rng)
        if batch.domain.allows(people):
            batch.explore(people, batch.generator.budget(batch.rng, people), 1, backwards=False)


def _look_at(people: Instance, k: Q | None, batch: Batch) -> None:
    k = Q(batch.domain.budgets.clip(math.ceil(len(people.buckets) / 3))) if k is None else k
    if batch.visit(people, k):
        for axiom in batch.open:
            batch.judge(axiom, [] if axiom.compares else [Case(people, k)])


def _crowd(size: int, k: int, lowest: bool, batch: Batch) -> None:
    domain = batch.domain
    groups = domain.groups.least
    length = max(size, 2 * groups, domain.fewest)
    if domain.max_people and length > domain.max_people:
        length, k = domain.max_people, math.ceil(k * domain.max_people / length)
    people = _equal_people(length, [domain.label(i) for i in range(groups)], lowest, domain)
    if domain.allows(people) and any(not axiom.compares for axiom in batch.open):
        _look_at(people, Q(domain.budgets.clip(k)), batch)


def _equal_people(length: int, labels: Sequence[object], lowest: bool, domain: Domain) -> People:
    columns = cast(Columns, domain.columns)
    cells: Record = {name: _usual(values, lowest) for name, values in columns.values.items()}
    if columns.group is None:
        return numbered([cells] * length, columns)
    groups = [cast(Cell, labels[position % len(labels)]) for position in range(length)]
    return numbered([{columns.group: group} | cells for group in groups], columns)


def _usual(values: Values, lowest: bool) -> Cell:
    """One ticket too many matters most where each has few."""
    if not (lowest and values.numeric):
        return values.at(0.5)
    whole = values.like(Q(1)) if type(values.listed[0]) is int else None
    low = (value for value in map(values.at, (0, 0.01, 0.1, 0.5)) if cast(float, value) > 0)
    return whole or next(low, values.at(1))
