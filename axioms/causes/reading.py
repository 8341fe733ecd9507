"""Whose values a recording holds.

A row or a name says whose it is. A position only suggests it, since the list may have been sorted.
So each way of reading a value is kept apart from the others, and can be tested on its own.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from axioms.causes.copies import LONGEST, Copier, Copy, Layout, is_number
from axioms.causes.recording import Event, Recording, Sighting, Site
from axioms.core.populations import Individual, Population

COUNT = ".count(...)"
"""The part of a list that says how often someone is in it, as with the tickets of a lottery."""

_LONGEST_TUPLE = 6


class Who(NamedTuple):
    """A member by its position in the counterexample, or a group. The default is nobody."""

    member: int | None = None
    group: Any = None


class Reading(NamedTuple):
    by: str
    is_guess: bool = True
    column: str = ""


ROW = Reading("row", is_guess=False)
GROUP = Reading("group", is_guess=False)
NOBODY = Reading("nobody", is_guess=False)
OWNER = Reading("the loop or call in which it was computed")
POSITION = Reading("position")
PERSON = Reading("position among the people of all buckets")
LABEL = Reading("label in the frame's index")
GROUP_NUMBER = Reading("group that is a number")
GROUP_POSITION = Reading("position among the groups")
LOOP_INDEX = Reading("the position that a loop or a call had reached")
POSITIONS = (POSITION, PERSON, LOOP_INDEX)


class Observable(NamedTuple):
    """Something that can be compared between two runs."""

    site: Site
    part: str  # As it would follow the name in code: "", "[0]", "['lead']" or ".lead".
    reading: Reading
    is_membership: bool = False


Values: TypeAlias = dict[Who, list[Any]]
"""Each one's values, in the order seen. For a membership, [True] for those who were ever in."""

_Fact: TypeAlias = tuple[str, Reading, bool, Iterable[tuple[Who, Any]]]


def cells_of(member: Any) -> dict[str, Any]:
    """What the rule is told of a member."""
    if hasattr(member, "row"):
        cells = member.row
    else:
        cells = member._asdict() if hasattr(member, "_asdict") else asdict(member)
    return {title: Copier().copy(cell) for title, cell in cells.items()}


class Reader:
    """Reads a recording. `origins` is where each member stands in the counterexample."""

    def __init__(self, recording: Recording, population: Population, origins: Sequence[int]):
        self.recording, self.is_field = recording, cache(recording.is_field)
        members, whos = population.members, [Who(origin) for origin in origins]
        self.rows = list(zip(whos, map(cells_of, members), strict=True))
        names = [Copier().copy(one.name) for one in members if isinstance(one, Individual)]
        self.names = {name: [who] for name, who in zip(names, whos, strict=False)}
        self.groups = {Copier().copy(one): [Who(group=one)] for one in population.groups}
        self.columns: dict[str, dict[Any, list[Who]]] = {}
        for who, cells in self.rows:
            for title, cell in cells.items():
                self.columns.setdefault(title, {}).setdefault(cell, []).append(who)
        self.ids = [title for title, column in self.columns.items() if column == self.names]
        self.orders = {POSITION: whos, GROUP_POSITION: [Who(group=g) for g in population.groups]}
        if len(members) < sum(population.counts) <= LONGEST:
            counts = zip(whos, population.counts, strict=True)
            self.orders[PERSON] = [who for who, count in counts for _ in range(int(count))]
        self.labels = self._labels(whos)

    def _labels(self, whos: list[Who]) -> dict[Any, list[Who]]:
        for table in self.recording.arguments:
            if (
                isinstance(table, Copy)
                and table.layout is Layout.DICT
                and len(table.keys) == len(whos)
            ):
                return {label: [who] for label, who in zip(table.keys, whos, strict=True)}
        return {}

    def observables(self, sites: Iterable[Site]) -> dict[Observable, Values]:
        found: dict[Observable, Values] = {}
        for site in sites:
            for part, reading, is_membership, pairs in self._facts(site):
                values = found.setdefault(Observable(site, part, reading, is_membership), {})
                for who, value in pairs:
                    if not (is_membership and who in values):
                        values.setdefault(who, []).append(value)
        return found

    def _facts(self, site: Site) -> Iterator[_Fact]:
        sightings = self.recording.sightings.get(site, [])
        for value, _ in sightings:
            yield from self._inside(value, "")
        yield from self._of_scalars(site, sightings)

    def _of_scalars(self, site: Site, sightings: Sequence[Sighting]) -> Iterator[_Fact]:
        """A number that is computed in a loop or a helper may be someone's."""
        values = [value for value, _ in sightings]
        if not any(next(self._numbers(value), None) for value in values):
            return
        owners = [next(filter(None, map(self._owner, about)), None) for _, about in sightings]
        if all(owners):
            whos = [[owner] for owner in owners if owner]
            yield from self._entries("", OWNER, whos, values)
            return
        order = self.orders[POSITION]
        indices = [next((one for one in about if type(one) is int), -1) for _, about in sightings]
        if len(set(indices)) > 1 and all(0 <= index < len(order) for index in indices):
            yield from self._entries("", LOOP_INDEX, [[order[i]] for i in indices], values)
        for reading, order in self.orders.items():
            if len(order) == len(values):
                yield from self._entries("", reading, [[who] for who in order], values)
        if site.event is Event.BRANCH:
            yield "", NOBODY, False, [(Who(), any(values))]
        elif is_number(values[0]) and len(set(values)) == 1:
            yield "", NOBODY, False, [(Who(), values[0])]

    def _inside(self, value: Any, part: str) -> Iterator[_Fact]:
        if not isinstance(value, Copy) or value.layout is Layout.UNKNOWN:
            return
        if who := self._member(value):
            yield from self._entries(part, ROW, [[who]], [value])
            if value.layout is not Layout.TUPLE:
                return
        if value.layout is not Layout.OBJECT:
            for reading, whos in self._readings(value.values, as_keys=False):
                if value.layout is not Layout.DICT or reading == ROW:
                    yield part, reading, True, [(who, True) for some in whos for who in some]
                if value.layout is Layout.LIST and reading in (ROW, GROUP) and value.values:
                    yield part + COUNT, reading, False, Counter(chain(*whos)).items()
                if reading == ROW:
                    yield from self._entries(part, reading, whos, value.values)
        if value.layout is Layout.DICT:
            for reading, whos in self._readings(value.keys, as_keys=True):
                yield from self._entries(part, reading, whos, value.values)
                yield part, reading, True, [(who, True) for some in whos for who in some]
        elif value.layout in (Layout.LIST, Layout.TUPLE):
            for reading, order in self.orders.items():
                if len(order) == len(value.values):
                    yield from self._entries(part, reading, [[who] for who in order], value.values)
        for step, inner in self._parts(value):
            yield from self._inside(inner, part + step)

    def _readings(
        self, items: Sequence[Any], *, as_keys: bool
    ) -> Iterator[tuple[Reading, list[list[Who]]]]:
        """Each way in which these keys or items may stand for members or groups."""
        members = [self._member(item) for item in items]
        if all(members):
            yield ROW, [[who] for who in members if who]
        if items and all(members):
            return
        whole = all(type(item) is int for item in items)
        if not any(map(is_number, items)) and (not items or self.groups.keys() & items):
            yield GROUP, [self.groups.get(item, []) for item in items]
        places = {position: [who] for position, who in enumerate(self.orders[POSITION])}
        tables = {LABEL: self.labels}
        if whole:
            tables |= {POSITION: places, GROUP_NUMBER: self.groups}
        for title, column in self.columns.items():
            # Numbers agree with a column's too easily, unless the two sets are the same.
            fits = as_keys and (column.keys() == set(items) or not any(map(is_number, items)))
            if (fits and column.keys() != self.groups.keys()) or (whole and title in self.ids):
                tables[Reading("cell", column="" if title in self.ids else title)] = column
        for reading, table in tables.items():
            if table and (whole or reading != LABEL or as_keys) and table.keys() >= set(items):
                yield reading, [table[item] for item in items]

    def _member(self, value: Any) -> Who | None:
        """The member whose name or row this is, or whom a small record names."""
        if type(value) is str:
            return self.names.get(value, [None])[0]
        if not isinstance(value, Copy) or value.layout in (Layout.LIST, Layout.SET, Layout.UNKNOWN):
            return None
        fields = dict(zip(value.keys, value.values, strict=True))
        for title in self.ids:
            if title in fields:
                return self.names.get(fields[title], [None])[0]
        if fields and fields.keys() >= self.columns.keys() - self.ids:
            alike = [who for who, cells in self.rows if _agree(cells, fields)]
        elif value.layout is not Layout.DICT and len(fields) <= _LONGEST_TUPLE:
            alike = list(filter(None, map(self._member, value.values)))
        else:
            alike = []
        return alike[0] if len(alike) == 1 else None

    def _owner(self, value: Any) -> Who | None:
        # An int is more often k or a position than the name of a group.
        groups = None if is_number(value) else self.groups.get(value)
        return self._member(value) or (groups[0] if groups else None)

    def _entries(
        self, part: str, reading: Reading, whos: Sequence[Sequence[Who]], values: Sequence[Any]
    ) -> Iterator[_Fact]:
        for some, value in zip(whos, values, strict=True):
            for step, number in self._numbers(value):
                yield part + step, reading, False, [(who, number) for who in some]

    def _numbers(self, value: Any) -> Iterator[tuple[str, Any]]:
        if is_number(value):
            yield "", value
        elif isinstance(value, Copy):
            yield from ((step, one) for step, one in self._parts(value) if is_number(one))

    def _parts(self, value: Copy) -> Iterator[tuple[str, Any]]:
        """The fields of a record, or the items of a short tuple."""
        for key, inner in zip(value.keys, value.values, strict=True):
            if value.layout is Layout.OBJECT and self.is_field(key):
                yield f".{key}", inner
            elif value.layout is Layout.DICT and key not in self.groups and self.is_field(key):
                yield f"[{key!r}]", inner
            elif value.layout is Layout.TUPLE and len(value.keys) <= _LONGEST_TUPLE:
                yield f"[{key}]", inner


def _agree(cells: Mapping[str, Any], fields: Mapping[Any, Any]) -> bool:
    """A gap may have become a NaN, and an id that the checker made up is not in the rule's row."""
    return all(cell is None or cell == fields.get(title, cell) for title, cell in cells.items())
