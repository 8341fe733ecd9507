"""The columns of a table of people: what each one means, and which values it may hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from allocators import InputError, Q
from allocators.errors import unknown_name
from allocators.labels import Group
from allocators.numbers import ONE, ZERO
from axioms.core.titles import words_of
from axioms.kinds.people.cells import Cell, Record, shown
from axioms.kinds.people.frames import TableLayout
from axioms.kinds.people.values import Values

ID = "id"

EVERYONE = "everyone"
"""The one group of a table that has no column of groups."""

MOST_MADE_UP = 99

_RANKS = frozenset(["rank", "ranking", "position", "lottery"])
_ENOUGH_TO_TIE = 10


@dataclass(frozen=True)
class Declaration:
    """What the user has said about the table. A sample settles the rest."""

    layout: TableLayout = field(default_factory=TableLayout)
    id: str | None = None
    groups: tuple[str, ...] = ("group",)
    score: str | None = "score"
    values: Mapping[str, Values] = field(default_factory=dict)
    privileges: tuple[str, ...] = ()
    lower_is_better: bool = False
    optional: tuple[str, ...] = ("group", "score")
    """The columns that are only the default, and that a real table may lack."""

    @property
    def names(self) -> list[str]:
        score = [] if self.score is None else [self.score]
        return list(dict.fromkeys([*self.groups, *score, *self.values, *self.privileges]))


@dataclass(frozen=True)
class MadeUpIds:
    """Ids that no real person has."""

    prefix: str = "p"
    start: int = 0

    def nth(self, number: int, model: Cell, digits: int = 1) -> Cell:
        if type(model) in (int, float):
            return type(model)(self.start + number)
        return f"{self.prefix}{number:0{digits}}"

    def holds(self, id: Cell) -> bool:
        """Whether it is one of the first. Copies of real people are numbered past those."""
        if type(id) in (int, float):
            return bool(self.start < id <= self.start + MOST_MADE_UP)
        number = str(id).removeprefix(self.prefix)
        return str(id).startswith(self.prefix) and number.isdigit() and len(number) <= 2


@dataclass(frozen=True, eq=False)
class Columns:
    declared: Declaration
    layout: TableLayout
    names: tuple[str, ...]
    keys: tuple[str, ...]
    """The id, and any other column that only tells the rows apart."""
    groups: tuple[str, ...]
    score: str | None
    values: Mapping[str, Values]
    """Of every column but the keys and `labelled`."""
    labelled: str | None = None
    """The one column of groups, if the search makes up its labels."""
    sample: Sequence[Record] = ()
    """If the table is of real people, some of them, in their order."""
    eligible: Sequence[int] = ()
    """The positions of those in the sample who may win, if the rule has said so."""
    made_up: MadeUpIds = MadeUpIds()
    ignored: frozenset[str] = frozenset()
    """The columns that made no difference to who wins, in an experiment."""
    known_ids: frozenset[Cell] = frozenset()
    """If the rule looks people up by id and knows no others, the real ids."""

    @property
    def id(self) -> str:
        return self.keys[0]

    @property
    def privileges(self) -> tuple[str, ...]:
        return self.declared.privileges

    @cached_property
    def further(self) -> list[str]:
        """The columns that have no job of their own."""
        jobs = (*self.groups, self.score, *self.privileges)
        return [name for name in self.values if name not in jobs]

    @cached_property
    def editable(self) -> list[str]:
        return [name for name in self.names if name not in self.keys]

    @cached_property
    def untied(self) -> list[str]:
        """The ranks that the rule reads, and that no two people of the sample share."""
        if len(self.sample) < _ENOUGH_TO_TIE:
            return []
        titled = (n for n in self.values if not _RANKS.isdisjoint(words_of(n)))
        free = (n for n in titled if n not in self.ignored and n not in self.declared.values)
        return [n for n in free if len({row[n] for row in self.sample}) == len(self.sample)]

    @property
    def scores(self) -> Values:
        return self.values[str(self.score)]

    @cached_property
    def has_probabilities(self) -> bool:
        if self.score is None or not self.scores.numeric or self.scores.gaps:
            return False
        return self.scores.ends[0] >= 0 and self.scores.ends[1] <= 1

    def merit(self, score: Cell) -> Q:
        """The score as an exact number of which more is better. It is 0 where there is none."""
        if score is None:
            return ZERO
        value = self.scores.rank(score)
        return ONE * self.has_probabilities - value if self.declared.lower_is_better else value

    def group_of(self, row: Record) -> Group:
        if len(self.groups) == 1:
            return _label(row[self.groups[0]])
        return tuple([_label(row[name]) for name in self.groups]) or EVERYONE

    @cached_property
    def known_groups(self) -> dict[Group, Record]:
        """Unless the search makes up labels, some groups, each with its cells."""
        if self.labelled:
            return {}
        choices = (self.values[name].spread(6) for name in self.groups[:4])
        rows = self.sample or [
            dict(zip(self.groups, one, strict=False)) for one in product(*choices)
        ]
        return {self.group_of(row): {name: row[name] for name in self.groups} for row in rows}

    def require(self, name: str) -> None:
        """Raises InputError unless this is a column whose cells can be changed."""
        if name in self.keys:
            raise InputError(f"The column {name!r} identifies a row, so it is never changed.")
        if name not in self.names:
            raise unknown_name("column", name, self.names)


def _label(value: Cell) -> Group:
    return value if type(value) in (str, int, bool) else shown(value)
