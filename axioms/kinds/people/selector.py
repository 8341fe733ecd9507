"""A function that picks people from a table, and the table that it expects."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial, update_wrapper
from typing import Any, Literal, Self, TypedDict

from allocators import InputError
from allocators.errors import require, unknown_name
from axioms.core.kind import Declared, declared
from axioms.core.preconditions import read_refusals
from axioms.kinds.people.columns import Columns, Values
from axioms.kinds.people.table import People
from axioms.kinds.people.winners import read_winners
from axioms.subjects.chance.seeding import Draw, RandomInputs

FRAMES = {"records": "", "pandas": "pandas", "polars": "tables"}
"""What a rule can receive, and the extra that brings the library."""
GENERATORS = ("random", "numpy")


class SelectOptions(TypedDict, total=False):
    frame: Literal["records", "pandas", "polars"] | str
    group: str | None
    score: str
    scores: Iterable[object] | None
    columns: Mapping[str, Iterable[object]] | None
    privileges: Iterable[str] | None
    rng: Literal["random", "numpy"] | str
    lower_is_better: bool
    refuses: type[Exception] | Iterable[type[Exception]] | None


class Selector(Declared):
    """Made by `selects`. Called directly, it is the user's function."""

    __name__: str

    def __init__(self, function: Callable[..., Any], given: SelectOptions) -> None:
        update_wrapper(self, function)
        self.__name__ = getattr(getattr(function, "func", function), "__name__", "rule")
        self.function, self.given = function, given
        self.frame, self.rng, self.columns = read_select_options(given)
        self.refuses = read_refusals(given.get("refuses"))
        self.takes = _random_parameters(function)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    def __get__(self, owner: object, kind: type | None = None) -> Any:
        return self if owner is None else self.calling(self.function.__get__(owner, kind))

    def __repr__(self) -> str:
        return f"<rule {self.__name__}, which picks people>"

    def calling(self, function: Callable[..., Any]) -> Self:
        other = type(self)(function, self.given)
        other.__dict__ = self.__dict__ | other.__dict__
        return other

    def table(self, people: People) -> Any:
        """A fresh table, which the rule may change."""
        if self.frame == "records":
            return people.rows
        library = require(self.frame, FRAMES[self.frame])
        rows = [person.row for person in people.members]
        cells = {name: [row[name] for row in rows] for name in rows[0]}
        return library.DataFrame(cells, **{"strict": False} if self.frame == "polars" else {})

    def draw(self, people: People, k: int) -> Draw[tuple[int, ...]]:
        """One call of the rule, which gives the winners' positions in rising order."""

        def call(inputs: RandomInputs) -> tuple[int, ...]:
            given = {
                name: inputs.generator(self.rng) if name == "rng" else inputs.seed(self.function)
                for name in self.takes
            }
            return read_winners(self.function(self.table(people), k, **given), people, k)

        return call

    def essentials(self) -> dict[str, Any]:
        """The options that it takes to call the rule on a stored table, where not the default."""
        columns = self.columns
        now = {
            "frame": self.frame,
            "group": columns.group,
            "score": columns.score,
            "privileges": list(columns.privileges),
            "rng": self.rng,
            "lower_is_better": columns.lower_is_better,
        }
        usual: tuple[object, ...] = ("records", "group", "score", [], "random", False)
        return {n: v for (n, v), default in zip(now.items(), usual, strict=True) if v != default}


def as_selector(rule: object) -> Selector | None:
    """The rule, if it picks people; also through a `functools.partial`."""
    known = declared(rule)
    return known if isinstance(known, Selector) else None


def read_select_options(given: SelectOptions) -> tuple[str, str, Columns]:
    for name in given:
        if name not in SelectOptions.__annotations__:
            raise unknown_name("option of selects", name, SelectOptions.__annotations__)
    frame, rng = str(given.get("frame", "records")).lower(), str(given.get("rng", "random")).lower()
    if frame not in FRAMES:
        raise unknown_name("frame", frame, FRAMES)
    if rng not in GENERATORS:
        raise unknown_name("rng", rng, GENERATORS)
    if FRAMES[frame]:
        require(frame, FRAMES[frame])
    further, privileges = given.get("columns") or {}, given.get("privileges") or ()
    if not isinstance(further, Mapping):
        raise InputError('columns maps names to values, as in {"income": (0, 90000)}.')
    if isinstance(privileges, set | frozenset):
        privileges = sorted(privileges)
    columns = Columns(
        given.get("group", "group"),
        given.get("score", "score"),
        further={name: Values.read(f"The column {name!r}", v) for name, v in further.items()},
        privileges=(privileges,) if isinstance(privileges, str) else tuple(privileges),
        lower_is_better=bool(given.get("lower_is_better")),
    )
    if (scores := given.get("scores")) is not None:
        columns = replace(columns, scores=Values.read("scores", scores))
    return frame, rng, columns


def _random_parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    try:
        signature = inspect.signature(function)
    except ValueError:
        return ()  # Some callables written in C have no signature to look at.
    fixed = function.keywords if isinstance(function, partial) else ()
    names = ("rng", "seed", "random_state")
    return tuple(n for n in names if n in signature.parameters and n not in fixed)
