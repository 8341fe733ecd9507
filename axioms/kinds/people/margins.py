"""In a long table only a few changes can be tried, so try those where places are won and lost."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import TypeVar, cast

from allocators import Q
from axioms.catalogue.definition import Axiom
from axioms.changes import Departure, LargerBudget
from axioms.changes.rows import NewPrivilege
from axioms.changes.scores import HigherScore
from axioms.core.columns import Cell
from axioms.core.intervals import bounds
from axioms.core.people import People
from axioms.core.runs import Case, Problem
from axioms.search.batch import Batch

T = TypeVar("T")

Side = Sequence[int]
"""The positions of a class's winners or of its losers, from the margin outwards."""


def try_margins(people: People, k: Q, cases: int, batch: Batch) -> None:
    if not batch.visit(people, k):
        return
    shares = batch.examiner.recall(Problem(people, k)).shares
    winners, losers = _sides(people, [bounds(share)[0] > 0 for share in shares])
    for axiom in batch.open:
        steps = _steps(axiom, people, k, winners, losers, batch)
        batch.judge(axiom, (Case(people, k, step) for step in islice(steps, cases)))


def try_extremes(people: People, batch: Batch) -> None:
    """If a rule scales by a column's range or spread, the one at its end moves all the others."""
    rows = [person.row for person in people.buckets]
    everyone = range(len(rows))
    numeric = (name for name, values in people.columns.values.items() if values.numeric)
    columns = [[cast(float, row[name]) for row in rows] for name in numeric]
    ends = {column.index(end(column)) for column in columns for end in (min, max)}
    steps = [tuple([int(position == end) for position in everyone]) for end in sorted(ends)]
    for k in map(Q, everyone[1:-1]):
        about_leaving = [axiom for axiom in batch.open if isinstance(axiom.change, Departure)]
        if about_leaving and batch.visit(people, k):
            for axiom in about_leaving:
                batch.judge(axiom, (Case(people, k, step) for step in steps))


def _sides(people: People, won: Sequence[bool]) -> tuple[list[Side], list[Side]]:
    """A class is the people of one group with the same privileges. Small ones come first."""
    classes: dict[tuple[object, ...], list[int]] = {}
    for position, person in sorted(enumerate(people.buckets), key=lambda pair: pair[1].probability):
        key = person.group, *(person.row[name] for name in people.columns.privileges)
        classes.setdefault(key, []).append(position)
    rising = sorted(classes.values(), key=len)
    winners = ([i for i in members if won[i]] for members in rising)
    losers = ([i for i in reversed(members) if not won[i]] for members in rising)
    return list(filter(None, winners)), list(filter(None, losers))


def _steps(
    axiom: Axiom, people: People, k: Q, winners: list[Side], losers: list[Side], batch: Batch
) -> Iterable[object]:
    change = axiom.change
    if isinstance(change, LargerBudget):
        return change.every(people, k, batch.domain)
    if isinstance(change, Departure):
        return _in_turn(_departures(side, len(people.buckets)) for side in [*losers, *winners])
    if isinstance(change, HigherScore):
        return _in_turn(_rises(side, people) for side in winners)
    if isinstance(change, NewPrivilege):
        claims = ((i, name) for i in _in_turn(winners) for name in people.columns.privileges)
        return ((i, name) for i, name in claims if not people.buckets[i].row[name])
    return ()


def _departures(side: Side, length: int) -> Iterator[tuple[int, ...]]:
    """One person at either end, and then ever more: a quota moves only when enough have left."""
    crowds = (side[-(2**power) :] for power in range(1, len(side).bit_length() + 1))
    for leaving in map(set, chain([side[:1], side[-1:]], crowds)):
        yield tuple([int(position in leaving) for position in range(length)])


def _rises(side: Side, people: People) -> Iterator[tuple[int, Cell]]:
    """The last winner and the first, each raised to scores across the whole range."""
    columns = people.columns
    scores = sorted(columns.scores.spread(9), key=columns.merit, reverse=True)
    beside = [people.buckets[i].row[columns.score] for i in (side[len(side) // 2], *side[1:2])]
    for score in dict.fromkeys([scores[0], *beside, *scores]):
        for position in dict.fromkeys((side[0], side[-1])):
            if columns.merit(score) > people.buckets[position].probability:
                yield position, score


def _in_turn(sources: Iterable[Iterable[T]]) -> Iterator[T]:
    rounds = chain.from_iterable(zip_longest(*sources))
    return (item for item in rounds if item is not None)
