"""The stages of a search over tables of people, likeliest faults first.

A call may cost a thousand times what a bucket rule's does, so the stages are sized in calls.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice, product, zip_longest
from random import Random
from typing import NamedTuple, cast

from allocators import Instance, Q
from allocators.labels import group_name
from axioms.changes import LargerBudget
from axioms.core.columns import Cell, Columns, Record
from axioms.core.domain import Domain
from axioms.core.people import People
from axioms.core.runs import Case, Problem, Run
from axioms.generation.tables import TableGenerator, numbered
from axioms.judging.examiner import REPEATS
from axioms.judging.faults import BAD_ANSWER, HANG, UNREPEATABLE, OutOfTime, RuleFault
from axioms.judging.picking.examiner import PickingExaminer
from axioms.judging.picking.selector import Selector
from axioms.running.options import Effort
from axioms.search import guided
from axioms.search.batch import Batch, Stage
from axioms.search.margins import try_extremes, try_margins

_TABLES_PER_STAGE = 50
_CALLS_PER_TABLE = 10
_ENOUGH_LOTTERIES = 4
_LONGEST_SURVEYED = 8
_LONGEST_ENUMERATED = 4
_ROUND_LENGTHS = (20, 50, 100, 120)
_CHANGES_AT_THE_MARGIN = 6
_LONGEST_SHAPE = {"quick": 7, "normal": 9, "thorough": 14}


class Habits(NamedTuple):
    """What a first look at the rule shows."""

    random: bool
    only_sampled: bool  # It draws lots, and no lottery could be followed exactly.
    domain: Domain  # The one to search.


def survey(examiner: PickingExaminer, given: Instance | None = None, k: Q | None = None) -> Habits:
    """Raises a hang, and an answer of the wrong form, which a tiny table could disguise. The
    search meets other faults again."""
    while True:
        try:
            return _survey(examiner, [] if given is None else [(given, k)])
        except RuleFault as fault:
            # The survey has only a part of the time. The search can try again with the rest.
            with suppress(OutOfTime):
                if examiner.learns_from(fault):
                    continue
            raise


def _survey(examiner: PickingExaminer, given: list[tuple[Instance, Q | None]]) -> Habits:
    domain, selector = examiner.domain, cast(Selector, examiner.rule)
    lotteries: list[Run] = []
    # An audit is about the given table. Made-up ones only help to tell a lottery there.
    raising = (HANG, UNREPEATABLE) if given else (HANG, BAD_ANSWER, UNREPEATABLE)
    for people, k in chain(given, _surveyed(domain)):
        if len(lotteries) < _ENOUGH_LOTTERIES and (run := _try(examiner, people, k, raising)):
            lotteries += [run] * (run.calls > 1)
            if given and people is given[0][0] and run.draws:
                break
    if lotteries:
        examiner.expect_luck()
    if _takes_one_group(examiner):
        domain = Domain(groups=(1, None)).over(domain)
    # A program in another language always gets a seed, so only `rng` says anything by itself.
    random = bool(lotteries or examiner.drawing.variation) or "rng" in selector.takes
    return Habits(random, bool(lotteries) and all(run.draws for run in lotteries), domain)


def _surveyed(domain: Domain) -> Iterator[tuple[Instance, Q | None]]:
    """Many rules draw lots only to break a tie."""
    generator, rng = TableGenerator(domain, large=False), Random(0)
    longest = max(domain.fewest, min(_LONGEST_SURVEYED, domain.max_people or _LONGEST_SURVEYED))
    for length in range(domain.fewest, longest + 1):
        table = generator.table(rng, length)
        score = table.columns.scores.at(1 if length == 5 else 0.5)
        yield table, None
        yield People.of([r | {table.columns.score: score} for r in table.rows], table.columns), None


def _try(
    examiner: PickingExaminer,
    people: Instance,
    k: Q | None = None,
    raising: Sequence[str] = (HANG, UNREPEATABLE),
) -> Run | None:
    k = Q(examiner.domain.budgets.clip((len(people.buckets) + 1) // 2)) if k is None else k
    try:
        run = examiner.recall(Problem(people, k))
        if run.calls == 1:
            examiner.insist_on(run, REPEATS)
        return run
    except RuleFault as fault:
        if fault.kind in raising:
            raise
    except OutOfTime:
        pass
    return None


def _takes_one_group(examiner: PickingExaminer) -> bool:
    """A rule about groups need not expect a table with only one. If it copes, those count too."""
    domain = examiner.domain
    if domain.gives("groups") or domain.groups.least == 1:
        return False
    single = Domain(groups=1).over(domain)
    generator, rng = TableGenerator(single, large=False), Random(0)
    for length in (1, 2, 3, 4, 4, 3):
        length = min(max(length, single.fewest), single.max_people or length + single.fewest)
        run = _try(examiner, generator.table(rng, length))
        if run is None or run.odd_picks:
            return False
    return True


def stages(domain: Domain, effort: Effort, selector: Selector) -> list[Stage]:
    calls = effort.sampled * (10 if selector.frame == "records" else 3) // 2
    *listed, sampled = kinds_of_stage(domain, effort, calls)
    steered = [
        Stage("extremes", partial(_extremes, calls // 200)),
        Stage("round numbers", _round_numbers),
        Stage("long tables", partial(_long_tables, calls // 800)),
        *guided.stages(calls // 25),
        Stage("margins", partial(guided.narrow_margins, calls // 400)),
    ]
    return [*chain(*listed), *filter(None, chain(*zip_longest(sampled, steered)))]


def kinds_of_stage(domain: Domain, effort: Effort, problems: int) -> list[list[Stage]]:
    """The tiniest tables, shapes, small tables and random ones, for about so many problems."""
    longest = min(_LONGEST_SHAPE[effort.name], domain.max_people or _LONGEST_SHAPE[effort.name])
    shapes = [
        Stage(f"shapes of {n}", partial(_shapes, n)) for n in range(domain.fewest, longest + 1)
    ]
    levels = [
        [
            Stage(f"tables of {n} from {start}", partial(_enumerate, n, start))
            for start in range(0, count, _TABLES_PER_STAGE)
        ]
        for n in range(domain.fewest, min(_LONGEST_ENUMERATED, longest) + 1)
        if (count := _count_rows(domain) ** n) <= max(40, problems // 35)
    ]
    tiny, small = levels[: 3 - domain.fewest], levels[max(0, 3 - domain.fewest) :]
    count = max(1, problems // (_CALLS_PER_TABLE * _TABLES_PER_STAGE))
    sampling = [Stage(f"sampling {n}", partial(_sample, _TABLES_PER_STAGE)) for n in range(count)]
    first = [stage for level in tiny for stage in level] if domain.fewest < 3 else []
    return [first, shapes, list(chain(*small)), sampling]


def below(size: Q, domain: Domain) -> list[Stage]:
    """A short search among fewer people than a counterexample has."""
    most = min(int(size) - 1, _LONGEST_SURVEYED)
    stage = Stage(f"sampling up to {most}", partial(_sample, 4 * _TABLES_PER_STAGE), most)
    # A long table that does not shrink holds a coincidence of quotas, more often than not.
    lengths = range(domain.fewest, most + 1) if size > 2 * _LONGEST_SURVEYED else ()
    shapes = [Stage(f"shapes of {n}", partial(_shapes, n)) for n in lengths]
    return [*shapes, stage] if most >= domain.fewest else []


def _choices(domain: Domain) -> dict[str, Sequence[Cell]]:
    """The few values of each column that enumeration uses."""
    columns = cast(Columns, domain.columns)
    labels = cast(list[Cell], [domain.label(i) for i in range(domain.groups.clip(2))])
    choices = {} if columns.group is None else {columns.group: labels}
    return choices | {
        name: values.spread(3)[::-1] if name == columns.score else values.spread(2)
        for name, values in columns.values.items()
    }


def _count_rows(domain: Domain) -> int:
    return math.prod(map(len, _choices(domain).values()))


def _enumerate(length: int, start: int, batch: Batch) -> None:
    domain, choices = batch.domain, _choices(batch.domain)
    grids = [f"{name} in {{{', '.join(map(_shown, values))}}}" for name, values in choices.items()]
    scope = f"smallest among tables with {', '.join(grids)}"
    rows = [dict(zip(choices, cells, strict=True)) for cells in product(*choices.values())]
    for table in islice(product(rows, repeat=length), start, start + _TABLES_PER_STAGE):
        people = numbered(table, cast(Columns, domain.columns))
        for k in map(Q, (*range(1, length + 1), 0)) if domain.allows(people) else ():
            if batch.open and batch.visit(people, k):
                for axiom in batch.open:
                    steps = axiom.change.every(people, k, domain)
                    batch.judge(axiom, (Case(people, k, step) for step in steps), scope)


def _shown(value: Cell) -> str:
    return group_name(str(value))


def _shapes(length: int, batch: Batch) -> None:
    """Every way to split so many people into groups, at every budget: quotas break there."""
    domain, columns = batch.domain, cast(Columns, batch.domain.columns)
    for sizes in _partitions(length, domain.groups.clip(4), length):
        if not domain.groups.holds(len(sizes)):
            continue
        rows = cast(TableGenerator, batch.generator).table(batch.rng, length).rows
        labels = [domain.label(i) for i, size in enumerate(sizes) for _ in range(size)]
        for position, row in enumerate(rows):
            row[columns.score] = columns.scores.at(1 - (position + 1) / max(10, length + 1))
            row |= cast(Record, {} if columns.group is None else {columns.group: labels[position]})
        if domain.allows(people := People.of(rows, columns)):
            _every_budget(people, batch)


def _partitions(total: int, parts: int, largest: int) -> Iterator[tuple[int, ...]]:
    if not total:
        yield ()
    for last in range(min(total, largest), 0, -1) if parts else ():
        yield from ((*rest, last) for rest in _partitions(total - last, parts - 1, last))


def _every_budget(people: People, batch: Batch, apart: int = 1) -> None:
    """One call for each budget serves all the axioms about one run or about the budget."""
    for k in map(Q, range(apart, len(people.buckets), apart)):
        cheap = [a for a in batch.open if not a.compares or isinstance(a.change, LargerBudget)]
        if cheap and batch.visit(people, k):
            for axiom in cheap:
                steps = axiom.change.single_steps(people, k, batch.domain)
                batch.judge(axiom, (Case(people, k, step) for step in steps))


def _round_numbers(batch: Batch) -> None:
    """People choose round budgets, and there a percentage in floats lands on a whole number."""
    for length in _ROUND_LENGTHS:
        if people := _table_of(length, batch):
            _every_budget(people, batch, apart=5)


def _long_tables(tables: int, batch: Batch) -> None:
    """Random changes to a long table seldom touch the few people who are near the line."""
    for _ in range(tables):
        if people := _table_of(batch.rng.randint(20, 50), batch):
            for k in (Q(batch.rng.randint(1, 2)), batch.generator.budget(batch.rng, people)):
                try_margins(people, k, _CHANGES_AT_THE_MARGIN, batch)


def _extremes(tables: int, batch: Batch) -> None:
    for _ in range(tables):
        if people := _table_of(batch.rng.randint(5, 12), batch):
            try_extremes(people, batch)


def _table_of(length: int, batch: Batch) -> People | None:
    if not batch.open or not batch.domain.fewest <= length <= (batch.domain.max_people or length):
        return None
    people = cast(TableGenerator, batch.generator).table(batch.rng, length)
    return people if batch.domain.allows(people) else None


def _sample(tables: int, batch: Batch) -> None:
    for number in range(tables):
        if not batch.open:
            return
        with batch.rng.boldly(0.1):
            people = cast(People, batch.generator.instance(batch.rng))
        k = batch.generator.budget(batch.rng, people)
        if batch.domain.allows(people):
            batch.explore(people, k, 1 + number % 2, backwards=False)
            if number % 4 == 0 and len(people.buckets) <= 16:
                _every_budget(people, batch)
