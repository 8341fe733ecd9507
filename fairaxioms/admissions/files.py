"""From a problem file, and the tables that it names, to a `Problem`.

The checks are `Problem`'s own, which serve Python callers and table rows too. A msgspec schema
would repeat them with worse messages: it names no type, table row or group, and suggests no field.
"""

import difflib
import re
import reprlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from allocators import InputError
from allocators.admissions import Estimates, Problem, clopper_pearson, fields
from allocators.admissions.applicants import TYPE_FIELDS, read_type
from allocators.admissions.problem import MAX_TYPES, read_classes
from allocators.errors import at, unknown_name
from fairaxioms.admissions.document import read_document
from fairaxioms.admissions.records import Entry, PastAdmissions, history_table, types_table
from fairaxioms.population.lookalikes import lookalike_warnings

FORMAT = 1
_CLASSES = ("failure", "cost_admit", "cost_deny")
_REQUIRED = ("capacity", *_CLASSES, "criterion", "types")
_SHEETS = {"sheet": "types", "history_sheet": "history"}
_FIELDS = (*_REQUIRED, "eta", "shares", "history", "confidence", "arrivals", "format", *_SHEETS)
_AS_GIVEN = ("capacity", *_CLASSES, "criterion", "eta", "shares")
_NOT_IN_NAMES = r"[\x00-\x1f\ud800-\udfff]"
_RECORD_FIELDS = ("type", "failed", "admitted")


def load_problem(
    path: str | Path,
    *,
    type_columns: Sequence[str] = ("type",),
    failed_column: str = "failed",
    **changes: object,
) -> Problem:
    """Read a JSON or TOML problem. `changes` replace the file's fields of the same names.

    In a table of history, a person's type is the `type_columns` joined by " / ".
    """
    return ProblemFile.read(path, changes).build(type_columns, failed_column, [])


class ProblemFile(NamedTuple):
    """A problem's fields. Where `types` or `history` names a table, it is a `Path`."""

    path: Path
    given: dict[str, Any]

    @classmethod
    def read(cls, path: str | Path, changes: Mapping[str, object]) -> "ProblemFile":
        path = Path(path)
        given = read_document(path)
        for folder, source in ((path.parent, given), (Path(), changes)):
            for key, value in source.items():
                if key in ("types", "history") and isinstance(value, str):
                    if not value or re.search(_NOT_IN_NAMES, value):
                        raise InputError(f"{path}: {key} is {value!r}, which cannot name a table.")
                    value = folder / value
                if value is not None:
                    given[key] = value
        return cls(path, {key: value for key, value in given.items() if value is not None})

    @property
    def inputs(self) -> list[Path]:
        return [self.path, *(value for value in self.given.values() if isinstance(value, Path))]

    def build(self, type_columns: Sequence[str], failed_column: str, notes: list[str]) -> Problem:
        """The problem. What the reader of a table should know is added to `notes`."""
        with at(self.path):
            return _build(self.given, type_columns, failed_column, notes)


def _build(
    given: dict[str, Any], type_columns: Sequence[str], failed_column: str, notes: list[str]
) -> Problem:
    _check_fields(given)
    failure = read_classes(*(given[key] for key in _CLASSES))["failure"]
    sheets = _sheets(given)
    renamed = (list(type_columns), failed_column) != (["type"], "failed")
    if renamed and not isinstance(given.get("history"), Path):
        raise InputError("--type and --failed name columns, but the history is not a table.")
    entries = _entries(given["types"], sheets.get("types"), len(failure), notes)
    estimates: Estimates | None = None
    if (history := given.get("history")) is not None:
        if len(failure) != 2:
            raise InputError("history gives intervals for two classes only, but failure has more.")
        records = (
            history_table(history, sheets.get("history"), type_columns, failed_column, notes)
            if isinstance(history, Path)
            else _inline_history(history)
        )
        counts = _count(records, entries)
        if "arrivals" in given:
            _share_arrivals(given["arrivals"], counts, entries)
        wanted = {
            name: counts[name]
            for name, (_, row) in zip(counts, entries, strict=True)
            if row.get("p_low") is None and row.get("p_high") is None
        }
        if wanted:
            estimates = clopper_pearson(wanted, given.get("confidence", "0.95"))
        else:
            notes.append("Every type has its own interval, so none is taken from the history.")
    types = [
        read_type(row, position, failure, estimates, place)
        for position, (place, row) in enumerate(entries, 1)
    ]
    notes += lookalike_warnings(list(dict.fromkeys(kind.group for kind in types)))
    plain = {key: given[key] for key in _AS_GIVEN if key in given}
    return Problem(**plain, types=types, estimates=estimates)


def _check_fields(given: Mapping[str, object]) -> None:
    if given.get("format", FORMAT) != FORMAT:
        raise InputError(f"format is {reprlib.repr(given['format'])}, but only {FORMAT} is known.")
    for key in given:
        if key not in _FIELDS:
            raise unknown_name("field", key, _FIELDS)
    for key in _REQUIRED:
        if key not in given:
            # In TOML, whatever follows a [table] heading belongs to that table.
            hint = " In TOML it must come before any [heading]." if _is_nested(key, given) else ""
            raise InputError(f"{key} is missing.{hint}")
    for key in ("confidence", "arrivals"):
        if key in given and "history" not in given:
            raise InputError(f"{key} needs history, as a field or with --history FILE.")


def _is_nested(key: str, given: Mapping[str, object]) -> bool:
    lasts = (value[-1] if isinstance(value, list) and value else value for value in given.values())
    return any(isinstance(last, dict) and key in last for last in lasts)


def _sheets(given: Mapping[str, object]) -> dict[str, str]:
    """The sheet of each table that has one named. Where only history is a table, `sheet` is its."""
    sheets = {}
    for key, table in _SHEETS.items():
        if key in given:
            table = table if isinstance(given.get(table), Path) else "history"
            if not isinstance(given.get(table), Path) or table in sheets:
                raise InputError(f"{key} is given, but there is no table for it to be a sheet of.")
            sheets[table] = str(given[key])
    return sheets


def _entries(types: object, sheet: str | None, classes: int, notes: list[str]) -> list[Entry]:
    if isinstance(types, Path):
        return types_table(types, sheet, classes, notes)
    rows = fields.listed(types, "types", "types, or the name of a table")
    if len(rows) > MAX_TYPES:
        raise InputError(f"types has more than {MAX_TYPES:,} entries, which is the limit.")
    return _objects(rows, "types", TYPE_FIELDS)


def _objects(rows: Sequence[object], field: str, known: Sequence[str]) -> list[Entry]:
    placed = ((f"{field}, entry {position}", row) for position, row in enumerate(rows, 1))
    return [Entry(place, fields.record(row, place, known)) for place, row in placed]


def _inline_history(history: object) -> list[PastAdmissions]:
    rows = fields.listed(history, "history", "records, or the name of a table")
    records = []
    for place, row in _objects(rows, "history", _RECORD_FIELDS):
        failed = row.get("failed")
        if isinstance(failed, bool) and "admitted" not in row:
            failed = int(failed)
        records.append(
            PastAdmissions(
                place,
                fields.label(row.get("type"), f"{place}: type"),
                fields.count(failed, f"{place}: failed"),
                fields.count(row.get("admitted", 1), f"{place}: admitted"),
            )
        )
    return records


def _count(
    records: Sequence[PastAdmissions], entries: Sequence[Entry]
) -> dict[str, tuple[int, int]]:
    """Each type's (failed, admitted), in the order of the types."""
    counts: dict[str, tuple[int, int]] = {}
    for place, row in entries:
        name = fields.label(row.get("type"), f"{place}: type, the name that history refers to,")
        if name in counts:
            raise InputError(f"{place}: an earlier type is also called {name!r}.")
        counts[name] = 0, 0
    for place, name, failed, admitted in records:
        if name not in counts:
            folded = {known.casefold(): known for known in counts}
            nearest = difflib.get_close_matches(name.casefold(), folded, n=1)
            guess = f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""
            raise InputError(f"{place}: the type {name!r} is not among the types.{guess}")
        if failed > admitted:
            raise InputError(f"{place}: failed is {failed}, but admitted is only {admitted}.")
        counts[name] = counts[name][0] + failed, counts[name][1] + admitted
    return counts


def _share_arrivals(
    arrivals: object, counts: Mapping[str, tuple[int, int]], entries: Sequence[Entry]
) -> None:
    """Give each type the part of all arrivals that it has of the history."""
    total, people = fields.positive(arrivals, "arrivals"), sum(n for _, n in counts.values())
    for (place, row), (_, admitted) in zip(entries, counts.values(), strict=True):
        if row.get("rate") is not None:
            raise InputError(f"{place}: give each type a rate, or give arrivals, but not both.")
        if not admitted:
            raise InputError(f"{place}: the type has no history, so arrivals gives it no rate.")
        row["rate"] = total * admitted / people
