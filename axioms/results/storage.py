"""Reading counterexamples from disk. A saved file and a JSON report have the same format."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec

from allocators import InputError
from allocators.errors import at
from axioms.core.axiom import Axiom
from axioms.core.kind import Kind
from axioms.core.populations import Origins
from axioms.core.runs import Case, Problem
from axioms.core.wording import listing
from axioms.files import read_limited
from axioms.results.verdicts import FORMATS, Status

MAX_BYTES = 2**28

T = TypeVar("T")


class Conditions(msgspec.Struct):
    """Those that every kind of rule has."""

    tolerance: str | None = None
    budget: Literal["exact", "at_most"] = "exact"
    whole_budgets: bool = False
    seed: int = 0


class StoredBudget(msgspec.Struct):
    k: str | int | float


class _Counterexample(msgspec.Struct):
    runs: list[dict[str, Any]]
    origins: list[int | None] | None = None
    conditions: dict[str, Any] = {}
    excerpt: bool = False


class _SavedResult(msgspec.Struct):
    rule: str
    axiom: str
    status: Status
    counterexample: _Counterexample | None = None
    shrunk: _Counterexample | None = None
    builtin_rule: bool = True
    own_axiom: bool = False
    expression: bool = False


class _File(msgspec.Struct):
    format: int
    results: list[_SavedResult]


class SavedCase(NamedTuple):
    """One counterexample from a file: only names and numbers, never code."""

    place: str
    rule: str
    expression: bool  # Whether the rule's name is one.
    builtin_rule: bool
    axiom: str
    own_axiom: bool
    is_error: bool
    runs: list[dict[str, Any]]
    origins: Origins | None
    conditions: Conditions
    declared_by: str | None  # As in `Kind`.
    options: Mapping[str, Any]  # Of that declaration.

    def problems(self, kind: Kind) -> list[Problem]:
        """Raises InputError."""
        if not self.runs:
            raise InputError("The counterexample has no runs.")
        problems = []
        for run in self.runs:
            population = kind.decode(run)
            k = kind.budget(population, convert(run, StoredBudget, "a run").k)
            problems.append(Problem(population, k))
        first, last = problems[0].population, problems[-1].population
        origins, valid = self.origins or (), {None, *range(len(first.members))}
        if len(problems) == 2 and len(origins) == len(last.members) and set(origins) <= valid:
            problems[1] = problems[1]._replace(origins=origins)
        return problems


class SavedFile:
    """JSON of a known format. It is read once, as the path may be a pipe."""

    def __init__(self, path: Path) -> None:
        self.path, data = path, read_limited(path, MAX_BYTES)
        with self._reading("counterexamples or certificates"):
            self.content = content = json.loads(data)
        if isinstance(content, dict) and content.get("format", 1) not in FORMATS:
            raise InputError(
                f"Cannot read {path}: it has format {content['format']!r}, and this version reads "
                f"formats {listing(list(map(str, FORMATS)))}."
            )

    def convert(self, schema: type[T], what: str) -> T:
        with self._reading(what):
            return msgspec.convert(self.content, schema)

    @contextmanager
    def _reading(self, what: str) -> Iterator[None]:
        try:
            yield
        except RecursionError:
            raise InputError(f"Cannot read {self.path}: it is nested too deeply.") from None
        except (ValueError, msgspec.ValidationError) as error:
            raise InputError(f"Cannot read {self.path} as {what}: {error}.") from None


def convert(content: object, schema: type[T], what: str) -> T:
    """A part of a file that only its kind of rule can read."""
    try:
        return msgspec.convert(content, schema)
    except msgspec.ValidationError as error:
        raise InputError(f"Cannot read {what}: {error}.") from None


def axiom_named(name: str, known: Mapping[str, Axiom]) -> Axiom:
    if name not in known:
        raise InputError(
            f"{name!r} is not a built-in axiom. Supply it, as in --axiom my_axioms.py:my_axiom"
        )
    return known[name]


def case_from(axiom: Axiom, problems: Sequence[Problem]) -> Case:
    """The case whose runs these are."""
    if len(problems) != 1 + axiom.compares:
        runs = "two runs" if axiom.compares else "one run"
        raise InputError(f"{axiom.name} needs {runs}, not {len(problems)}.")
    step = axiom.change.between(*problems) if axiom.compares else None
    if axiom.compares and step is None:
        # The origins of a file that was edited may be out of date, so match by content.
        step = axiom.change.between(problems[0], problems[1]._replace(origins=None))
    if axiom.compares and step is None:
        raise InputError(f"The second run is not a change that {axiom.name} allows.")
    return Case(problems[0].population, problems[0].k, step)


def load(file: SavedFile) -> list[SavedCase]:
    """Every counterexample in a saved file or a report."""
    stored = []
    for index, result in enumerate(file.convert(_File, "counterexamples").results):
        # Of real people a report holds only an excerpt, and the small case stands in for it.
        whole = (one for one in (result.counterexample, result.shrunk) if one and not one.excerpt)
        if (found := next(whole, None)) is None:
            continue
        place = f"{file.path}, results[{index}]"
        with at(place):
            conditions = convert(found.conditions, Conditions, "its conditions")
        names = result.rule, result.expression, result.builtin_rule, result.axiom, result.own_axiom
        declarations = (pair for pair in found.conditions.items() if isinstance(pair[1], dict))
        declaration = next(declarations, (None, dict[str, Any]()))
        content = result.status == "error", found.runs, found.origins, conditions
        stored.append(SavedCase(place, *names, *content, *declaration))
    return stored
