"""A function that picks people from a table, and the table that it expects."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal, Self, TypedDict

from allocators import InputError
from allocators.errors import at, require, unknown_name
from axioms.core.kind import declared
from axioms.core.preconditions import read_refusals
from axioms.kinds.people.cells import Record
from axioms.kinds.people.columns import ID, Columns, Declaration
from axioms.kinds.people.frames import FRAMES, MAX_COLUMNS, Given, TableLayout, read_given
from axioms.kinds.people.reading import made_up_columns, of_real_people, read_rows
from axioms.kinds.people.table import People
from axioms.kinds.people.values import Values
from axioms.kinds.people.winners import read_mask, read_returns
from axioms.kinds.wrapping import RANDOM_PARAMETERS, FunctionWrapper, open_parameters, read_rng
from axioms.subjects.chance.seeding import RandomInputs


class SelectOptions(TypedDict, total=False):
    like: object
    frame: Literal["records", "pandas", "polars"] | str
    id: str | None
    group: str | Iterable[str] | None
    score: str | None
    scores: object
    columns: Mapping[str, object] | None
    privileges: Iterable[str] | None
    lower_is_better: bool
    returns: str
    eligible: Callable[[Any], Any] | None
    refuses: type[Exception] | Iterable[type[Exception]] | None
    rng: Literal["random", "numpy"] | str


class Selector(FunctionWrapper):
    """Made by `selects`."""

    does = "picks people"

    def __init__(self, function: Callable[..., Any], given: SelectOptions) -> None:
        self.given, self.declared = given, read_select_options(given)
        self.rng, self.eligible = read_rng(given), given.get("eligible")
        self.returns = read_returns(given.get("returns", "winners"))
        self.refuses = read_refusals(given.get("refuses"))
        self.whole_sample: list[Record] = []
        self.sample_notes: tuple[str, ...] = ()
        self.has_added_id = False
        self.found_out: dict[str, Any] = {}
        """The options that experiments have settled."""
        if (like := given.get("like")) is None:
            self.columns = made_up_columns(self.declared)
        else:
            self._read_sample(like)
        self._wrap(function)

    def _read_sample(self, like: Any) -> None:
        wanted, has_frame = self.declared, "frame" in self.given
        if isinstance(like, str | os.PathLike):
            wanted = wanted if has_frame else replace(wanted, layout=TableLayout("pandas"))
            # Only the front door reads files, and it comes in the same package.
            like = require("fairaxioms.population.people", "tables").read_file(like, wanted)
        with at("The sample"):
            given = like if isinstance(like, Given) else read_given(like)
            if not has_frame:
                wanted = replace(wanted, layout=TableLayout(given.layout.frame))
            ids = (f"r{number}" for number in range(1, given.length + 1))
            rows, columns = read_rows(given, wanted, ids, as_sample=True)
        self.declared = replace(wanted, layout=columns.layout)
        self.columns = of_real_people(rows, replace(columns, declared=self.declared))
        self.whole_sample, self.sample_notes = rows, given.notes
        self.has_added_id = columns.id not in given.cells

    def _wrap(self, function: Callable[..., Any]) -> None:
        super()._wrap(function)
        self.takes_k = self.returns != "ranking" or _has_k(open_parameters(function))

    def __getstate__(self) -> dict[str, Any]:
        """A worker needs only the part of the sample that the columns hold."""
        return self.__dict__ | {"whole_sample": [], "given": self.given | {"like": None}}

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__)
        return other

    @property
    def frame(self) -> str:
        return self.declared.layout.frame

    def ask(self, table: Any, k: int, inputs: RandomInputs | None = None) -> Any:
        """One call of the rule, and its answer as it comes."""
        given = {} if inputs is None else self.random_arguments(inputs)
        return self.function(table, *[k] * self.takes_k, **given)

    def mark_eligible(self, people: People) -> None:
        """Raises InputError if the function `eligible` fails."""
        if self.eligible is None or people.eligible is not None:
            return
        try:
            people.eligible = read_mask(self.eligible(table := people.table), table, people)
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"eligible raised {type(error).__name__}: {error}. It is a function of the whole "
                f"table, which it gets as {self.frame}, and gives one bool for each person."
            ) from error

    def essentials(self, columns: Columns) -> dict[str, Any]:
        """The options that it takes to call the rule on a stored table, where not the default."""
        groups = list(columns.groups)
        now = {
            "frame": (self.frame, "records"),
            "id": (columns.id, ID),
            "group": (groups if len(groups) > 1 else next(iter(groups), None), "group"),
            "score": (columns.score, "score"),
            "privileges": (list(columns.privileges), []),
            "returns": (self.returns, "winners"),
            "rng": (self.rng, "random"),
            "lower_is_better": (self.declared.lower_is_better, False),
        }
        unusual = {name: value for name, (value, usual) in now.items() if value != usual}
        return unusual | self.found_out


def as_selector(rule: object) -> Selector | None:
    """The rule, if it picks people; also through a `functools.partial`."""
    known = declared(rule)
    return known if isinstance(known, Selector) else None


def read_select_options(given: SelectOptions) -> Declaration:
    for name in given:
        if name not in SelectOptions.__annotations__:
            raise unknown_name("option of selects", name, SelectOptions.__annotations__)
    frame = str(given.get("frame", "records")).lower()
    if frame not in FRAMES:
        raise unknown_name("frame", frame, FRAMES)
    read_rng(given)
    if FRAMES[frame]:
        require(frame, FRAMES[frame])
    if not (given.get("eligible") is None or callable(given["eligible"])):
        raise InputError(
            "eligible is a function of the table, as in lambda people: people.age >= 18."
        )
    further, score = given.get("columns") or {}, given.get("score", "score")
    if not isinstance(further, Mapping):
        raise InputError('columns maps names to values, as in {"income": (0, 90000)}.')
    values = {name: Values.read(f"The column {name!r}", one) for name, one in further.items()}
    about_scores = given.get("scores") is not None or bool(given.get("lower_is_better"))
    if score is None and about_scores:
        raise InputError("There is no score, so leave out scores and lower_is_better.")
    if given.get("scores") is not None:
        if score in values:
            raise InputError(f"The column {score!r} is named twice.")
        values = {str(score): Values.read("scores", given["scores"])} | values
    groups, privileges = _names(given.get("group", "group")), _names(given.get("privileges"))
    jobs = [*groups, *[score] * (score is not None), *privileges]
    _require_distinct(
        [given.get("id") or ID, *jobs, *(name for name in values if name not in jobs)]
    )
    implied = {"group": "group" not in given, "score": "score" not in given and not about_scores}
    return Declaration(
        TableLayout(frame),
        given.get("id"),
        groups,
        score,
        values,
        privileges,
        bool(given.get("lower_is_better")),
        tuple(name for name, optional in implied.items() if optional and name not in values),
    )


def _names(given: Any) -> tuple[str, ...]:
    if isinstance(given, set | frozenset):
        return tuple(sorted(given))
    many = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(given) if many else () if given is None else (given,)


def _require_distinct(names: list[Any]) -> None:
    if len(names) > MAX_COLUMNS:
        raise InputError(f"A table may have up to {MAX_COLUMNS:,} columns.")
    for name in names:
        if not isinstance(name, str) or not name:
            raise InputError(f"A column's name is text, not {name!r}.")
        if names.count(name) > 1:
            always = " It identifies a row already." if name == names[0] else ""
            raise InputError(f"The column {name!r} is named twice.{always}")


def _has_k(parameters: Mapping[str, inspect.Parameter]) -> bool:
    """Whether a function that ranks has a second parameter that is meant for the budget."""
    for name, one in list(parameters.items())[1:2]:
        needed = one.default is one.empty and one.kind <= one.POSITIONAL_OR_KEYWORD
        return name == "k" or (needed and name not in RANDOM_PARAMETERS)
    return False
