"""A table's groups, scores and counts, with the spellings of one label brought together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from allocators import InputError
from allocators.labels import Group
from fairaxioms.population.lookalikes import label_key, parts_of
from fairaxioms.tables.arrays import Integers, add_up
from fairaxioms.tables.categories import read_groups
from fairaxioms.tables.numbers import Numbers, read_counts, read_numbers
from fairaxioms.tables.table import Table


class Rows(NamedTuple):
    table: Table
    groups: list[Group]
    group_of: Integers
    scores: Numbers
    counts: Integers

    def people(self) -> dict[Group, int]:
        """How many people each group has."""
        return dict(zip(self.groups, add_up(self.counts, self.group_of).tolist(), strict=True))


@dataclass(frozen=True)
class Respelling:
    """In the group column `column`, the label `typed` was read as `label`."""

    column: str
    typed: str
    label: str


def read_rows(table: Table, group: Sequence[str], score: str, count: str | None) -> Rows:
    groups, group_of = read_groups(table, group)
    scores = read_numbers(table, score)
    return Rows(table, groups, group_of, scores, read_people(table, count, scores.mark))


def read_people(table: Table, count: str | None, mark: str | None = None) -> Integers:
    """How many people each row stands for."""
    if count is None:
        return np.ones(len(table), dtype=np.int64)
    counts = read_counts(table, count, mark=mark)
    if not counts.any():
        raise InputError(f"{table.source} has nobody in it: every count is 0.")
    return counts


def find_respellings(tables: Sequence[Rows], names: Sequence[str]) -> tuple[Respelling, ...]:
    """Give each label the spelling that most people have, in the first table that has it."""
    found: dict[Respelling, None] = {}
    for position, name in enumerate(names):
        usual: dict[str, str] = {}
        for rows in tables:
            people: Counter[str] = Counter()
            for place, (group, size) in enumerate(rows.people().items()):
                people[typed := str(parts_of(group)[position])] += size
                if not label_key(typed):
                    first = int((rows.group_of == place).argmax())
                    raise rows.table.error(first, name, f"the value {typed!r} shows nothing.")
            for typed, _ in people.most_common():
                if (label := usual.setdefault(label_key(typed), typed)) != typed:
                    found[Respelling(name, typed, label)] = None
    return tuple(found)


def respell(rows: Rows, names: Sequence[str], respellings: Sequence[Respelling]) -> Rows:
    """The rows as if they had been typed with one spelling for each label."""
    if not respellings:
        return rows
    labels = {(one.column, one.typed): one.label for one in respellings}
    places: dict[Group, int] = {}
    place_of = []
    for group in rows.groups:
        typed = zip(names, map(str, parts_of(group)), strict=True)
        parts = tuple(labels.get(cell, cell[1]) for cell in typed)
        place_of.append(places.setdefault(parts if len(parts) > 1 else parts[0], len(places)))
    return rows._replace(groups=list(places), group_of=np.array(place_of)[rows.group_of])
