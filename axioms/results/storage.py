"""Reading counterexamples from disk. A saved file and a JSON report have the same format."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec

from allocators import Bucket, InputError, Instance, Q, exact
from allocators.allocation import budget
from allocators.errors import at
from allocators.labels import Group, group_label
from axioms.catalogue.definition import Axiom
from axioms.core.columns import Columns, Record
from axioms.core.people import People
from axioms.core.runs import Case, Problem
from axioms.results.files import read_limited
from axioms.results.verdicts import BUCKET_FORMAT, TABLE_FORMAT, Status

MAX_BYTES = 2**28

T = TypeVar("T")




class StoredRun(msgspec.Struct):
    k: str | int | float
    buckets: list[_Bucket] | None = None
    rows: list[Record] | None = None

    def read_buckets(self) -> list[Bucket]:
        if self.buckets is None:
            raise InputError("A run has no buckets.")
        return [
            Bucket(read_label(b.group), exact(b.probability), exact(b.size)) for b in self.buckets
        ]


class Selects(msgspec.Struct, omit_defaults=True):
    frame: str = "records"
    group: str | None = "group"
    score: str = "score"
    privileges: list[str] = []
    rng: str = "random"
    lower_is_better: bool = False


class Conditions(msgspec.Struct):
    tolerance: str | None = None
    budget: Literal["exact", "at_most"] = "exact"
    whole_budgets: bool = False
    selects: Selects | None = None
    seed: int = 0


class _Counterexample(msgspec.Struct):
    runs: list[StoredRun]
    origins: list[int | None] | None = None
    conditions: Conditions = msgspec.field(default_factory=Conditions)


class _SavedResult(msgspec.Struct):
    rule: str
    axiom: str
    status: Status
    counterexample: _Counterexample | None = None
    builtin_rule: bool = True
    own_axiom: bool = False


class _File(msgspec.Struct):
    format: int
    results: list[_SavedResult]


class SavedCase(NamedTuple):
    """One counterexample from a file: only names and numbers, never code."""

    place: str
    rule: str
    builtin_rule: bool
    axiom: str
    own_axiom: bool
    is_error: bool
    problems: tuple[Problem, ...]
    conditions: Conditions


class SavedFile:
    """JSON of a known format. It is read once, as the path may be a pipe."""

    def __init__(self, path: Path) -> None:
        self.path, data = path, read_limited(path, MAX_BYTES)
        with self._reading("counterexamples or certificates"):
            self.content = content = json.loads(data)
        known = (BUCKET_FORMAT, TABLE_FORMAT)
        if isinstance(content, dict) and content.get("format", BUCKET_FORMAT) not in known:
            raise InputError(
                f"Cannot read {path}: it has format {content['format']!r}, and this version reads "
                "formats 1 and 2."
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
        raise InputError(f"The second run is not a change that {axiom.name} allows.")
    return Case(problems[0].instance, problems[0].k, step)


def load(file: SavedFile) -> list[SavedCase]:
    """Every counterexample in a saved file or a report."""
    stored = []
    for index, result in enumerate(file.convert(_File, "counterexamples").results):
        if (found := result.counterexample) is None:
            continue
        place = f"{file.path}, results[{index}]"
        with at(place):
            problems = _problems(found)
        names = result.rule, result.builtin_rule, result.axiom, result.own_axiom
        stored.append(
            SavedCase(place, *names, result.status == "error", problems, found.conditions)
        )
    return stored


def with_columns(problems: Sequence[Problem], columns: Columns) -> list[Problem]:
    return [one._replace(instance=People.read(one.instance, columns)) for one in problems]




def _problems(found: _Counterexample) -> tuple[Problem, ...]:
    problems = []
    for run in found.runs:
        if (table := found.conditions.selects) is not None:
            columns = Columns(table.group, table.score, privileges=tuple(table.privileges))
            people = People.read(run.rows, replace(columns, lower_is_better=table.lower_is_better))
            problems.append(Problem(people, budget(people, run.k)))
            continue
        rows = run.read_buckets()
        instance = Instance.from_rows(rows)
        k: Q = budget(instance, run.k)
        # Origins count buckets in their proper order, so an edited file is matched by content.
        in_order = list(instance.buckets) == rows
        problems.append(Problem(instance, k))
        found.origins = found.origins if in_order else None
    if not problems:
        raise InputError("The counterexample has no runs.")
    if found.origins is not None and len(problems) == 2:
        valid = {None, *range(len(problems[0].instance.buckets))}
        if len(found.origins) == len(problems[1].instance.buckets) and set(found.origins) <= valid:
            problems[1] = problems[1]._replace(origins=found.origins)
    return tuple(problems)
