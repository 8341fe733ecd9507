"""A population for a plain or tiered lottery, which needs no scores and no groups.

Its buckets have stand-ins for probabilities, which fall from each tier to the next.
"""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from allocators import InputError, Q
from allocators.labels import Group
from allocators.numbers import is_whole
from axioms.declarations import EVERYONE, names_people
from fairaxioms.population.buckets import fill_buckets
from fairaxioms.population.doubts import ranked_row_warnings, respelling_notes
from fairaxioms.population.identifiers import id_column, repeated_id_warnings, require_distinct_ids
from fairaxioms.population.loading import ColumnRoles, TablePopulation
from fairaxioms.population.lookalikes import lookalike_warnings
from fairaxioms.population.rows import Rows, find_respellings, read_people, respell
from fairaxioms.tables.arrays import Integers
from fairaxioms.tables.categories import read_groups
from fairaxioms.tables.header import TOP_ROWS, Expected
from fairaxioms.tables.limits import MAX_TIERS, within
from fairaxioms.tables.numbers import Numbers, rank, read_numbers
from fairaxioms.tables.table import Table

_NUMBERED = r"^(\p{L}[\p{L} ]*?)[ _#]*([0-9]+)$"  # such as "Tier 2" and "P2"


def plain_header(group: Sequence[str], *named: str | None) -> Expected:
    """The names to find the header by. Alone, `group` or `score` could be a cell in any row."""
    return [(*(group or ["group"]), "score"), *group, *filter(None, named)]


def load_plain(table: Table, columns: ColumnRoles) -> TablePopulation:
    flags = {"--tiers": columns.tiers, "--count": columns.count, "--id": columns.id}
    table.require((name, "--group") for name in columns.group)
    table.require((name, flag) for flag, name in flags.items() if name is not None)
    zeros = np.zeros(len(table), dtype=np.int64)
    everyone: list[Group] = [EVERYONE]
    groups = read_groups(table, columns.group) if columns.group else (everyone, zeros)
    numbers = Numbers(pl.Series(["0"]), np.zeros(1), zeros, None)
    if columns.tiers is not None:
        numbers = _read_tiers(table, columns.tiers)
    rows = Rows(table, *groups, numbers, read_people(table, columns.count))
    respellings = () if columns.exact_labels else find_respellings([rows], columns.group)
    rows = respell(rows, columns.group, respellings)

    warnings = [*table.notes, *respelling_notes(respellings), *lookalike_warnings(rows.groups)]
    if columns.id is None:
        warnings += repeated_id_warnings(table, columns.jobs, columns.exact_labels)
    else:
        require_distinct_ids(table, columns.id, columns.exact_labels)
    warnings += ranked_row_warnings(rows, columns.count)

    tier_of, examples = rank([numbers])
    last = len(examples) - 1

    def stand_ins(levels: Integers) -> list[Q]:
        return [Q(level + 1, last + 2) for level in levels.tolist()]

    instance, bucket_of = fill_buckets(
        rows.groups, rows.group_of, last - tier_of, rows.counts, stand_ins
    )
    tiers = zip(stand_ins(np.arange(last, -1, -1)), numbers.values(examples), strict=True)
    return TablePopulation(
        instance,
        table,
        columns,
        bucket_of,
        rows.counts,
        None,
        None,
        tuple(warnings),
        instance,
        respellings,
        tuple((int(tier), stand_in) for stand_in, tier in tiers if columns.tiers is not None),
    )


def _read_tiers(table: Table, name: str) -> Numbers:
    """Whole numbers, perhaps all after the same word. Words alone have no certain order."""
    cells = table.filled(name)
    words = cells.str.extract(_NUMBERED, 1).str.to_lowercase()
    if not words.has_nulls() and words.n_unique() == 1:
        cells = cells.str.extract(_NUMBERED, 2)
    column = Table(table.source, [name], table.row_numbers, lambda _: cells)
    advice = "Number the tiers with whole numbers, the lowest for those who are served first."
    try:
        numbers = read_numbers(column, name, whole=True)
    except InputError as error:
        raise InputError(f"{error} {advice}") from None
    within(MAX_TIERS, len(np.unique(numbers.floats)), "tiers", table.source)
    for spelling, tier in enumerate(numbers.values(np.arange(len(numbers.texts)))):
        if not is_whole(tier):
            row = int((numbers.of_row == spelling).argmax())
            raise table.error(row, name, f"{cells[row]} is not a tier. {advice}")
    return numbers


def require_a_person_in_each_row(table: Table, columns: ColumnRoles) -> None:
    """With no score to read, a note would pass for a person, and a person for the header."""
    if table.header_is_guessed:
        _require_header(table)
    ids = id_column(table, columns.id, columns.jobs)
    if ids is not None and 2 * table.text(ids).n_unique() > len(table):  # Fewer are not people's.
        table.filled(table.header[ids])
    cells = [table.text(at).str.strip_chars() for at in range(len(table.header))]
    titles = zip(cells, table.header, strict=True)
    again = np.all([(column == title.strip()).to_numpy() for column, title in titles], axis=0)
    filled = np.sum([(column != "").to_numpy() for column in cells], axis=0)
    spaced = np.any([column.str.contains(r"[\s:]").to_numpy() for column in cells], axis=0)
    lettered = np.any([column.str.contains(r"\w").to_numpy() for column in cells], axis=0)
    # A few words alone in their row stand out among fuller rows, or in a column of codes.
    coded = cells[0].str.contains(r"^\S*[\d@]\S*$").to_numpy()
    stands_out = 2 * ((filled > 1) | coded).sum() > len(table)
    for found, what in [
        (again, "repeats the header. Delete it"),
        (~lettered, "has no letter or digit, so it names nobody. Delete it"),
        (
            (filled == 1) & spaced & stands_out,
            "looks like a note. Delete it, or if it is a person, fill it in like the others",
        ),
    ]:
        if found.any():
            raise InputError(f"{table.source}, row {table.row_numbers[found.argmax()]} {what}.")


def _require_header(table: Table) -> None:
    if table.other_sheets:
        raise table.several_sheets(table.other_sheets)
    headings = [at for at, title in enumerate(table.header) if names_people(title)]
    below = (cell for at in headings for cell in table.text(at).head(TOP_ROWS))
    has_data = any(re.fullmatch(r"[\d.,/ -]*\d|\S+@\S+", title.strip()) for title in table.header)
    if not headings or has_data or any(map(names_people, below)):
        raise InputError(
            f"{table.source}: it is not clear whether the row with {table.header[0]!r:.60} is the "
            "header or a person. Name the column of people with --id COLUMN, or if there is no "
            "header, put one on top, such as 'id' or 'name'."
        )
