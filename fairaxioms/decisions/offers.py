"""Offering k places down a waiting list, past those who have declined."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from allocators import Allocation, InputError
from axioms.reporting import count, listing, people
from fairaxioms.decisions.columns import Decision
from fairaxioms.population.identifiers import id_column, id_keys, rounding_note
from fairaxioms.population.loading import TablePopulation


def find_declined(population: TablePopulation, ids: Sequence[str]) -> NDArray[np.bool_]:
    """Whether each row of the table has declined. Every id must be that of one person."""
    table, exact = population.table, population.columns.exact_labels
    position = id_position(population)
    keys = id_keys(table.stored(position), exact)
    wanted = id_keys(pl.Series(ids, dtype=pl.String), exact)
    declined = keys.is_in(wanted.implode()).to_numpy()
    found: Counter[str] = Counter()
    for key, size in zip(keys.filter(declined), population.counts[declined].tolist(), strict=True):
        found[key] += size
    where = f"the column {table.header[position].strip()!r} of {table.source}"
    if unknown := [repr(id) for id, key in zip(ids, wanted, strict=True) if key not in found]:
        raise InputError(f"--declined has {listing(unknown)}, but no such id is in {where}.")
    for id, key in zip(ids, wanted, strict=True):
        if found[key] > 1:
            raise InputError(
                f"The id {id!r} stands for {people(found[key])} in {where}, so it is not clear "
                f"who declined. {rounding_note(pl.Series([key])) or ''}".strip()
            )
    return declined


def id_position(population: TablePopulation) -> int:
    columns = population.columns
    position = id_column(population.table, columns.id, columns.jobs)
    if position is None:
        raise InputError("--declined lists ids: name the table's column of ids with --id.")
    return position


def offer_places(
    ranked: Decision, allocation: Allocation, declined: NDArray[np.bool_] | None
) -> Decision:
    """Add `selected`: the first k on the list who have not declined."""
    assert ranked.rows is not None
    k, ranks = int(allocation.spent), ranked.added["rank"]
    gone = np.zeros(len(ranks), dtype=np.bool_) if declined is None else declined[ranked.rows]
    order = np.argsort(ranks.to_numpy())
    winners = order[~gone[order]][:k]
    selected = np.zeros(len(ranks), dtype=np.int64)
    selected[winners] = 1
    added = {"rank": ranks}
    if declined is not None:
        added["declined"] = pl.Series(gone.astype(np.int64))
    added["selected"] = pl.Series(selected)
    empty = k - len(winners)
    note = f"The list has run out, so {count(empty, 'place stays', 'places stay')} empty."
    return Decision(ranked.population, added, ranked.rows, allocation, (note,) if empty else ())
