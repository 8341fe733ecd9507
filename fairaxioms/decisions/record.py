"""The record of a draw or a waiting list: writing one, and repeating what it describes."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

import msgspec
import polars as pl

from allocators import RULES, Allocation, InputError, Rule, exact
from allocators.errors import unknown_name
from allocators.rules.claims import BuiltinRule
from axioms import __version__
from axioms.results.files import write_whole
from fairaxioms.decisions.columns import Decision, draw_people, rank_people, shares_to_draw
from fairaxioms.decisions.shares import rule_name
from fairaxioms.population.loading import Columns, load_population
from fairaxioms.tables import Table
from fairaxioms.tables.frames import as_table

FORMAT = 1
_RESULT_COLUMN = {"draw": "selected", "waitlist": "rank"}


class MismatchError(InputError):
    """Repeating a record did not give what it says."""


class Hashes(msgspec.Struct, frozen=True):
    file_sha256: str | None  # None for a frame
    cells_sha256: str


class Record(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    version: str = __version__
    kind: Literal["draw", "waitlist"]
    seed: int
    rule: str
    built_in: bool
    k: str | None
    columns: Columns
    input: Hashes
    history: Hashes | None
    result_sha256: str
    shares: list[str] | None  # of a user's rule, so that repeating it runs nobody's code


class _Versioned(msgspec.Struct):
    format: int


def record_of(
    decision: Decision, rule: Rule, seed: int, allocation: Allocation | None = None
) -> Record:
    """The record of a draw from `allocation`, or without one of a waiting list."""
    population, built_in = decision.population, isinstance(rule, BuiltinRule)
    kind: Literal["draw", "waitlist"] = "waitlist" if allocation is None else "draw"
    return Record(
        kind=kind,
        seed=int(seed),
        rule=rule_name(rule),
        built_in=built_in,
        k=None if allocation is None else str(decision.added["selected"].sum()),
        columns=population.columns,
        input=_hashes(population.table),
        history=None if population.history is None else _hashes(population.history),
        result_sha256=_result_hash(decision, kind),
        shares=None if built_in or allocation is None else list(map(str, allocation)),
    )


def write_record(path: str | Path, record: Record) -> None:
    write_whole(path, msgspec.json.format(msgspec.json.encode(record)) + b"\n")


def read_record(path: str | Path) -> Record:
    try:
        content = Path(path).read_text(encoding="utf-8-sig")
        if (found := msgspec.json.decode(content, type=_Versioned).format) != FORMAT:
            raise InputError(f"{path} has format {found}, and this version reads format {FORMAT}.")
        return msgspec.json.decode(content, type=Record)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is not the record of a draw or waiting list: {error}") from None


def repeat(
    record: Record,
    data: Any,
    history: Any = None,
    rule: Rule | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Decision:
    """Make the recorded decision again, and raise `MismatchError` if anything differs.

    A rule that is not built in is only run if it is passed as `rule`.
    """
    if (record.history is None) != (history is None):
        used = "no history: leave out" if record.history is None else "a history: give it with"
        raise InputError(f"The record was made with {used} --history.")
    expected = [*record.columns.group, record.columns.score]
    table = _matching(as_table(data, expected), record.input)
    if record.history is not None:
        expected.append(record.columns.outcome or "")
        history = _matching(as_table(history, expected, "The history"), record.history)
    population = load_population(table, history=history, **asdict(record.columns))

    rule = _recorded_rule(record, rule)
    if record.kind == "waitlist":
        decision = rank_people(population, rule, record.seed, progress)
    else:
        allocation = shares_to_draw(rule, population.instance, record.k)
        if not record.built_in and list(map(str, allocation)) != record.shares:
            raise MismatchError("The rule does not give the shares that are in the record.")
        decision = draw_people(population, allocation, record.seed)
    if _result_hash(decision, record.kind) != record.result_sha256:
        raise MismatchError("The record's seed and rule do not give the result that it states.")
    return decision


def _recorded_rule(record: Record, given: Rule | None) -> Rule:
    if not record.built_in:
        shares = [exact(share) for share in record.shares or []]
        return given or (lambda instance, k: shares)
    if record.rule not in RULES:
        raise unknown_name("rule in the record", record.rule, RULES)
    if given not in (None, RULES[record.rule]):
        raise MismatchError(f"The record was made with the rule {record.rule}.")
    return RULES[record.rule]


def _matching(table: Table, recorded: Hashes) -> Table:
    same_file = table.file_sha256 and table.file_sha256 == recorded.file_sha256
    if not same_file and _hashes(table).cells_sha256 != recorded.cells_sha256:
        raise MismatchError(
            f"{table.source} is not the table in the record: its cells or their order differ."
        )
    return table


def _hashes(table: Table) -> Hashes:
    digest = hashlib.sha256()
    for position, title in enumerate(table.header):
        cells = pl.concat([pl.Series([title]), table.text(position).alias("")])
        counted = cells.str.len_bytes().cast(pl.String) + ":" + cells
        digest.update(f"{counted.str.join(',').item()}\n".encode())
    return Hashes(table.file_sha256, digest.hexdigest())


def _result_hash(decision: Decision, kind: str) -> str:
    numbers = decision.added[_RESULT_COLUMN[kind]].cast(pl.String)
    return hashlib.sha256(numbers.str.join(",").item().encode()).hexdigest()
