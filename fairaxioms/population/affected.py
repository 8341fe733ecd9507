"""Which rows of the user's table a counterexample is about."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from allocators import Bucket, Q
from allocators.labels import printable
from allocators.numbers import ZERO, Quantity, exact, readable
from axioms import Counterexample, Report, Result
from axioms.declarations import as_buckets
from axioms.reporting import Block, Interval, Section, count, listing, number, people

if TYPE_CHECKING:
    from fairaxioms.population.loading import TablePopulation
    from fairaxioms.tables.arrays import Integers

_MOST_PARTIES = 8


class Party(NamedTuple):
    """The people of one bucket, and their part in a counterexample."""

    bucket: Bucket
    position: int  # In the population's buckets.
    leaving: Q  # How many of them leave.
    affected: bool
    old: Quantity
    new: Quantity | None  # None if there is no change, or none of them is left.
    moves: bool = False  # Whether this is about one of them, who moves to another bucket.


def parties(result: Result, population: "TablePopulation") -> list[Party]:
    """Those who leave, then those who are affected, worst hit first."""
    found = result.counterexample
    if result.status != "violated" or found is None:
        return []
    audited, whole = as_buckets(found.problems[0].population), population.instance
    # An audit may leave out whole groups, as small ones are left out of a guarantee.
    kept = set(audited.groups)
    positions = [at for at, bucket in enumerate(whole.buckets) if bucket.group in kept]
    if audited.buckets != tuple(whole.buckets[at] for at in positions):
        return []
    if mover := _mover(found, positions):
        return [mover]
    ranks = found.ranks()
    ranked = []
    for position, row in zip(positions, found.rows(), strict=False):
        staying = row.after.size if row.after else ZERO
        leaving = max(ZERO, row.bucket.size - staying) if len(found.problems) > 1 else ZERO
        if leaving or row.affected:
            party = Party(row.bucket, position, leaving, row.affected, row.old, row.new)
            ranked.append((-1 if leaving else ranks[row.after or row.bucket], party))
    return [party for _, party in sorted(ranked, key=lambda pair: pair[0])]


def _mover(found: Counterexample, positions: list[int]) -> Party | None:
    """Someone who is harmed by moving to another bucket, as with a better score. They have not
    left, and the rows to name are those of the bucket that they came from."""
    if len(found.problems) < 2:
        return None
    rows = found.rows()
    growth = [
        (row.after.size if row.after else 0) - (row.before.size if row.before else 0)
        for row in rows
    ]
    if sorted(filter(None, growth)) != [-1, 1]:
        return None
    source, target = growth.index(-1), rows[growth.index(1)]
    if [row for row in rows if row.affected] != [target]:
        return None
    was = rows[source]
    return Party(was.bucket, positions[source], ZERO, True, was.old, target.new, moves=True)


def one_of(party: Party, rows: str) -> str:
    return rows if party.bucket.size == 1 else f"any 1 person among {rows}"


def leavers(party: Party, rows: str) -> str:
    """Who leaves. People in one bucket are alike, so it may be any of them."""
    return (
        rows if party.leaving == party.bucket.size else f"any {people(party.leaving)} among {rows}"
    )


def names(party: Party, population: "TablePopulation", most: int) -> list[str]:
    """The first rows of a party, as 'row 7 (A017)': with the id, and no other cell."""
    from fairaxioms.population.identifiers import id_column  # It needs the `tables` extra.

    at, shown = id_column(population.table, population.columns.id, population.columns.jobs), []
    for member in population.members(party.position, most):
        id = "" if at is None else printable(list(member.cells.values())[at][:40])
        shown.append(f"row {member.row}" + (f" ({id})" if id else ""))
    more = int((population.bucket_of == party.position).sum()) - len(shown)
    return shown + [count(more, "more row")] * (more > 0)


def rows_by_bucket(population: "TablePopulation") -> list["Integers"]:
    """For each bucket, an array of its row numbers."""
    import numpy as np

    order = np.argsort(population.bucket_of, kind="stable")
    starts = np.searchsorted(population.bucket_of[order], range(len(population.instance.buckets)))
    return np.split(population.table.row_numbers[order], starts)[1:]


def _share(value: Quantity) -> str:
    return number(value) if isinstance(value, Interval) else readable(exact(value), 9)


def affected(report: Report, population: "TablePopulation") -> Iterator[Block]:
    for result in report:
        involved = parties(result, population)
        lines = []
        for party in involved[:_MOST_PARTIES]:
            who = printable(listing(names(party, population, 5)))
            if party.moves:
                who = one_of(party, who)
            if party.leaving:
                lines.append(f"leaving: {leavers(party, who)}")
            if party.affected:
                after = "" if party.new is None else f", then {_share(party.new)}"
                lines.append(f"share {_share(party.old)}{after}: {who}")
        if len(involved) > _MOST_PARTIES:
            more = count(len(involved) - _MOST_PARTIES, "more bucket")
            lines.append(f"and {more}; --format json lists every row")
        if involved:
            title = f"Who is affected when {printable(result.rule)} breaks {result.axiom}:"
            yield Section(title, ["\n".join(lines)])
