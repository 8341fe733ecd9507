"""In a long table only a few changes can be tried, so try those where places are won and lost."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias, cast

from axioms.core.change import in_turn
from axioms.core.intervals import bounds
from axioms.core.runs import Run
from axioms.kinds.people.table import People

Side: TypeAlias = Sequence[int]
"""The positions of a class's winners or of its losers, from the margin outwards."""


def sides(run: Run) -> tuple[list[Side], list[Side]]:
    """A class is the people of one group with the same privileges. Small ones come first."""
    table, won = cast(People, run.population), [bounds(share)[0] > 0 for share in run.shares]
    classes: dict[tuple[object, ...], list[int]] = {}
    for position, person in sorted(enumerate(table.members), key=lambda pair: pair[1].probability):
        key = person.group, *(person.row[name] for name in table.columns.privileges)
        classes.setdefault(key, []).append(position)
    rising = sorted(classes.values(), key=len)
    winners = ([i for i in members if won[i]] for members in rising)
    losers = ([i for i in reversed(members) if not won[i]] for members in rising)
    return list(filter(None, winners)), list(filter(None, losers))


def extremes(table: People) -> list[int]:
    """If a rule scales by a column's range or spread, the one at its end moves all the others."""
    columns, ends = table.columns, set[int]()
    for name, values in columns.values.items():
        if values.measurable and name not in columns.ignored:
            cells = [person.row[name] for person in table.members]
            filled = [cell for cell in cells if cell is not None]
            ends.update(cells.index(end(filled)) for end in (min, max) if filled)
    return sorted(ends)


def likely_leavers(run: Run) -> Iterator[tuple[int, ...]]:
    """One person at either end of a side, and then ever more: a quota moves only when enough have
    left."""

    def parts(side: Side) -> Iterator[Side]:
        yield from (side[:1], side[-1:])
        yield from (side[-(2**power) :] for power in range(1, len(side).bit_length() + 1))

    table, (winners, losers) = cast(People, run.population), sides(run)
    alone = ([position] for position in extremes(table))
    for leaving in map(set, in_turn([*map(parts, [*losers, *winners]), alone])):
        yield tuple([int(position in leaving) for position in range(len(table.members))])
