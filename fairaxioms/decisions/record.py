"""The record of a draw or a waiting list, and its file."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from os.path import isfile
from pathlib import Path

import msgspec
import polars as pl

from allocators import InputError
from allocators.labels import group_name
from allocators.lotteries.randomness import Seed
from axioms import __version__
from axioms.files import read_limited, write_whole
from fairaxioms.decisions.columns import Decision
from fairaxioms.decisions.guarantee import gap_of, left_out, min_group_of
from fairaxioms.decisions.keeping import keeping
from fairaxioms.decisions.plans import Kind, Plan
from fairaxioms.decisions.shares import is_built_in, rule_name
from fairaxioms.population.loading import ColumnRoles
from fairaxioms.population.rows import Respelling
from fairaxioms.tables import Table
from fairaxioms.tables.limits import MAX_BYTES, MAX_STREAMED_RECORD_BYTES

RESULT_COLUMN = {"draw": "selected", "waitlist": "rank"}


class MismatchError(InputError):
    """Repeating a record did not give what it says."""


class _Strict(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A field that is passed over would seem to have been verified."""


class Hashes(_Strict, frozen=True):
    file_sha256: str | None  # None for a frame
    cells_sha256: str


class RecordedColumns(_Strict, frozen=True):
    group: tuple[str, ...]
    score: str | None
    count: str | None
    outcome: str | None
    positive: str | None
    lower_is_better: bool
    bands: int | None = None


class Additions(_Strict, frozen=True, omit_defaults=True):
    """What later formats have and format 1 has not. A default is left out of the file.

    A new option is a field here, set in `additions_of` and read back in `verification.repeat`.
    """

    id: str | None = None
    exact_labels: bool = False
    sheet: str | None = None
    history_sheet: str | None = None
    merged_labels: tuple[Respelling, ...] = ()
    declined: tuple[str, ...] | None = None
    selected_sha256: str | None = None  # of a waiting list with k
    gap: str | None = None
    min_group: int | None = None
    left_out: tuple[str, ...] = ()  # the groups under `min_group`
    tiers: str | None = None


class Record(_Strict, frozen=True, kw_only=True):
    format: int
    version: str = __version__
    kind: Kind
    seed: Seed
    rule: str
    built_in: bool
    k: str | None
    columns: RecordedColumns
    options: Additions | msgspec.UnsetType = msgspec.UNSET
    input: Hashes
    history: Hashes | None
    result_sha256: str
    shares: list[str] | None  # of a user's rule, so that repeating it runs nobody's code


class _Versioned(msgspec.Struct):
    format: int


def record_of(decision: Decision, plan: Plan) -> Record:
    """The oldest format that can say everything, so that older versions can verify it too."""
    population, built_in = decision.population, is_built_in(plan.rule)
    additions = additions_of(decision, plan)
    has_scores = population.columns.score is not None
    is_oldest = has_scores and additions == Additions() and isinstance(plan.seed, int)
    return Record(
        format=1 if is_oldest else 2 if has_scores else 3,
        kind=plan.kind,
        seed=plan.seed,
        rule=rule_name(plan.rule),
        built_in=built_in,
        k=None if decision.allocation is None else str(decision.allocation.spent),
        columns=recorded_columns(population.columns),
        options=msgspec.UNSET if is_oldest else additions,
        input=hashes_of(population.table),
        history=None if population.history is None else hashes_of(population.history),
        result_sha256=column_hash(decision, RESULT_COLUMN[plan.kind]),
        shares=None if built_in else list(map(str, decision.allocation or ())),
    )


def additions_of(decision: Decision, plan: Plan) -> Additions:
    population = decision.population
    offered = plan.kind == "waitlist" and plan.k is not None
    return Additions(
        id=population.columns.id,
        exact_labels=population.columns.exact_labels,
        sheet=population.columns.sheet,
        history_sheet=population.columns.history_sheet,
        merged_labels=population.respellings,
        declined=plan.declined,
        selected_sha256=column_hash(decision, "selected") if offered else None,
        gap=None if (gap := gap_of(plan.rule)) is None else str(gap),
        min_group=min_group_of(plan.rule),
        left_out=tuple(map(group_name, left_out(plan.rule, population.instance))),
        tiers=population.columns.tiers,
    )


def recorded_columns(columns: ColumnRoles) -> RecordedColumns:
    return RecordedColumns(*(getattr(columns, name) for name in RecordedColumns.__struct_fields__))


def hashes_of(table: Table) -> Hashes:
    digest = hashlib.sha256()
    for position, title in enumerate(table.header):
        cells = pl.concat([pl.Series([title]), table.text(position).alias("")])
        counted = cells.str.len_bytes().cast(pl.String) + ":" + cells
        digest.update(f"{counted.str.join(',').item()}\n".encode())
    return Hashes(table.file_sha256, digest.hexdigest())


def column_hash(decision: Decision, name: str) -> str:
    numbers = decision.added[name].cast(pl.String)
    return hashlib.sha256(numbers.str.join(",").item().encode()).hexdigest()


def write_record(path: str | Path, record: Record) -> list[str]:
    """Write the record, and say where an earlier one of that name was put."""
    path, content = Path(path), msgspec.json.format(msgspec.json.encode(record)) + b"\n"
    loses_nothing = not isfile(path) or read_limited(path, MAX_BYTES) in (b"", content)
    with nullcontext() if loses_nothing else keeping(path) as note:
        write_whole(path, content)
    return [note] if note else []


def read_record(path: str | Path) -> Record:
    content = read_limited(path, MAX_BYTES if isfile(path) else MAX_STREAMED_RECORD_BYTES)
    try:
        text = content.decode("utf-8-sig")
        if (found := msgspec.json.decode(text, type=_Versioned).format) not in (1, 2, 3):
            raise InputError(f"{path} has format {found}, and this version reads formats 1 to 3.")
        record = msgspec.json.decode(text, type=Record)
        json.loads(text, object_pairs_hook=partial(_refuse_repeats, path))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is not the record of a draw or waiting list: {error}") from None
    if (
        (record.options is msgspec.UNSET) != (found == 1)
        or (found == 1 and isinstance(record.seed, str))
        or (record.columns.score is None) != (found == 3)
    ):
        raise InputError(
            f"{path} has format {found}, but not the fields of that format: `options` and a seed "
            "that is text come with format 2, and format 3 is for a lottery without scores."
        )
    return record


def _refuse_repeats(path: str | Path, fields: Sequence[tuple[str, object]]) -> None:
    """Of two seeds in one record, a reader might see the first while the second is verified."""
    for name, times in Counter(name for name, _ in fields).most_common(1):
        if times > 1:
            raise InputError(f"{path} has the field {name!r} twice.")
