"""From a file to the table that a rule which picks people gets: its own columns, one row each."""

from collections.abc import Iterator

import numpy as np

from allocators import InputError
from axioms.declarations import ID, MAX_COLUMNS, Cell, Columns, People
from axioms.reporting import listing
from fairaxioms.population.doubts import respelling_notes
from fairaxioms.population.identifiers import id_column, id_keys, require_distinct_ids
from fairaxioms.population.loading import ColumnRoles, TablePopulation
from fairaxioms.population.rows import Respelling, find_respellings, read_rows, respell
from fairaxioms.tables.categories import read_decisions
from fairaxioms.tables.cells import as_numbers, guessed
from fairaxioms.tables.frames import as_table
from fairaxioms.tables.limits import within
from fairaxioms.tables.table import Table, distinct_names, name_key

MAX_CELLS = 5_000_000
"""Every call of the rule gets a fresh copy of the table, as Python objects."""


def load_people(
    file: object,
    wanted: Columns,
    id: str | None = None,
    exact_labels: bool = False,
    sheet: str | int | None = None,
) -> TablePopulation:
    """The columns that the rule declares get the rule's spelling."""
    groups = () if wanted.group is None else (wanted.group,)
    table = as_table(file, [*groups, wanted.score], sheet=sheet)
    within(MAX_COLUMNS - 1, len(table.header), "columns", table.source)
    within(MAX_CELLS, len(table) * len(table.header), "cells", table.source)
    table.require((name, "--group, or say --no-groups") for name in groups)
    table.require([(wanted.score, "--score")])
    names = dict(enumerate(distinct_names(table.header)))
    for name in wanted.names[1:]:
        names[table.position(name)] = name
    if twice := [name for name in wanted.names[1:] if name not in names.values()]:
        raise InputError(f"{table.source}: the column {twice[0]!r} is named for two jobs.")

    notes, respellings = list(table.notes), tuple[Respelling, ...]()
    cells: dict[str, list[Cell]] = {}
    id_position = _id_position(table, id, wanted, exact_labels)
    for position, name in names.items():
        if position == id_position:
            cells[name] = table.text(position).str.strip_chars().to_list()
        elif name == wanted.group:
            cells[name], respellings = _labels(table, name, wanted.score, exact_labels)
        else:
            cells[name] = _column(table, position, name, wanted, notes)
    numbered: list[Cell] = [f"p{number}" for number in table.row_numbers.tolist()]
    cells = {ID: numbered if id_position is None else cells[names[id_position]]} | cells

    rows = (dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True))
    people = People.read(rows, wanted)
    notes += [*respelling_notes(respellings), *_nobody_alike(people)]
    meaning = ColumnRoles(groups, wanted.score, None, None, None, wanted.lower_is_better, id=id)
    each, one = np.arange(len(table)), np.ones(len(table), dtype=np.int64)
    view = people.instance
    return TablePopulation(
        view, table, meaning, each, one, None, None, tuple(notes), view, respellings
    )


def _id_position(
    table: Table, named: str | None, wanted: Columns, exact_labels: bool
) -> int | None:
    if named is not None and ID in table.header and table.find(named) != table.find(ID):
        raise InputError(f"{table.source} has a column {ID!r} already, so leave out --id.")
    position = id_column(table, named, wanted.names[1:])
    if position is None:
        return None
    title = table.header[position]
    if named is None and name_key(title) != ID:
        keys = id_keys(table.stored(position), exact_labels)
        if keys.n_unique() < len(keys) or (keys == "").any():
            return None  # It holds the ids of schools or households, not of people.
    require_distinct_ids(table, title, exact_labels)
    return position


def _labels(
    table: Table, name: str, score: str, exact_labels: bool
) -> tuple[list[Cell], tuple[Respelling, ...]]:
    rows = read_rows(table, [name], score, None)
    respellings = () if exact_labels else find_respellings([rows], [name])
    rows = respell(rows, [name], respellings)
    plain, _ = guessed(table, table.position(name))
    if set(map(type, plain)) in ({int}, {bool}):
        return plain, ()
    return [str(rows.groups[place]) for place in rows.group_of.tolist()], respellings


def _column(
    table: Table, position: int, name: str, wanted: Columns, notes: list[str]
) -> list[Cell]:
    """Cells of the type that the rule declares, or else that they look to have."""
    values = wanted.values.get(name)
    kinds = set(map(type, values.listed)) - {type(None)} if values else set()
    if kinds == {bool}:
        return list(read_decisions(table, name, "a true-or-false value").tolist())
    if kinds and kinds <= {int, float}:
        return as_numbers(table, position, gaps=name != wanted.score)
    if kinds == {str}:
        return [text or None for text in table.text(position).str.strip_chars()]
    cells, doubt = guessed(table, position)
    notes += [f"{doubt} So the rule gets that column as text."] * bool(doubt)
    return cells


def _nobody_alike(people: People) -> Iterator[str]:
    """Axioms that compare people are about those who agree in all else, and a name never does."""
    columns, length = people.columns, len(people.members)
    if len(people.alike(but=[columns.score, *columns.privileges])) < length:
        return
    others = [name for name in columns.further if name not in people.copies_of_id]
    distinct = [n for n in others if len({p.row[n] for p in people.members}) == length]
    if length > 1 and others:
        yield (
            "No two rows agree in all but their id, score and privileges, so score_order, "
            "equal_treatment and no_justified_envy have nobody to compare. Delete the columns "
            f"that the rule does not read, perhaps {listing(list(map(repr, distinct or others)))}."
        )
