"""From a table to an `Instance`, remembering which rows are in which bucket."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple, Unpack

import numpy as np

from allocators import InputError, Instance, Q
from allocators.errors import unknown_name
from allocators.labels import Group, group_name
from allocators.lotteries.waiting import banding_advice, bands_for
from fairaxioms.options.tables import TableOptions
from fairaxioms.population.buckets import fill_buckets, fill_calibrated, pool_bands
from fairaxioms.population.calibration import Calibration, fit, tally
from fairaxioms.population.doubts import (
    REMEDIES,
    numeric_group_warnings,
    range_warnings,
    ranked_row_warnings,
    respelling_notes,
    split_warnings,
)
from fairaxioms.population.identifiers import repeated_id_warnings, require_distinct_ids
from fairaxioms.population.rows import Respelling, Rows, find_respellings, read_rows, respell
from fairaxioms.tables.arrays import Integers
from fairaxioms.tables.categories import read_outcomes
from fairaxioms.tables.frames import as_table
from fairaxioms.tables.limits import MAX_LISTED_SCORES
from fairaxioms.tables.numbers import rank, read_numbers, refuse_long_denominator
from fairaxioms.tables.table import Table


@dataclass(frozen=True)
class ColumnRoles:
    """What the columns mean, with the defaults filled in."""

    group: tuple[str, ...]
    score: str | None  # None in a plain or tiered lottery
    count: str | None
    outcome: str | None
    positive: str | None
    lower_is_better: bool
    bands: int | None = None
    id: str | None = None
    exact_labels: bool = False
    sheet: str | None = None
    history_sheet: str | None = None
    tiers: str | None = None

    @property
    def jobs(self) -> tuple[str | None, ...]:
        """The columns that the shares depend on."""
        return (*self.group, self.score, self.count, self.outcome, self.tiers)


class RowInBucket(NamedTuple):
    """One row of the table."""

    row: int  # as a spreadsheet numbers it
    people: int
    cells: dict[str, str]


@dataclass(frozen=True, eq=False)
class TablePopulation:
    instance: Instance
    table: Table
    columns: ColumnRoles
    bucket_of: Integers  # each row's index in `instance.buckets`, or -1 if its count is 0
    counts: Integers
    calibration: Calibration | None
    history: Table | None  # if the outcomes came from a table of their own
    warnings: tuple[str, ...]  # from reading it; `table_warnings` has these and the rest
    unpooled: Instance  # as `instance`, but before any bands
    respellings: tuple[Respelling, ...] = ()
    tiers: tuple[tuple[int, Q], ...] = ()  # from the lowest, each with its buckets' probability

    @cached_property
    def score_ranges(self) -> dict[tuple[Group, Q], tuple[float, float]]:
        """By a bucket's group and probability, its lowest and highest score in the table."""
        assert self.columns.score is not None
        scores, there = read_numbers(self.table, self.columns.score), self.bucket_of >= 0
        keys = [bucket[:2] for bucket in self.instance.buckets]
        lows, highs = np.full(len(keys), np.inf), np.full(len(keys), -np.inf)
        np.minimum.at(lows, self.bucket_of[there], scores.floats[scores.of_row][there])
        np.maximum.at(highs, self.bucket_of[there], scores.floats[scores.of_row][there])
        return dict(zip(keys, zip(lows.tolist(), highs.tolist(), strict=True), strict=True))

    def row_numbers(self, bucket: int) -> list[int]:
        """The rows in `instance.buckets[bucket]`, as a spreadsheet numbers them."""
        return list(self.table.row_numbers[self.bucket_of == bucket].tolist())

    def members(self, bucket: int, limit: int | None = None) -> list[RowInBucket]:
        """The first `limit` rows in `instance.buckets[bucket]`, with their cells."""
        return [
            RowInBucket(int(self.table.row_numbers[i]), int(self.counts[i]), self.table.row(i))
            for i in np.flatnonzero(self.bucket_of == bucket)[:limit].tolist()
        ]


def load_population(
    data: Any, *, limit_scores: bool = False, **options: Unpack[TableOptions]
) -> TablePopulation:
    """Read a file or frame. Scores are probabilities, unless `outcome` or `history` is given.

    `limit_scores` refuses more distinct scores than a waiting list takes, before the costly part.
    """
    for name in options.keys() - TableOptions.__annotations__:
        raise unknown_name("option", name, TableOptions.__annotations__)
    group, score = options.get("group"), options.get("score", "score")
    count, id, bands = options.get("count"), options.get("id"), options.get("bands")
    outcome, positive = options.get("outcome"), options.get("positive")
    history, history_sheet = options.get("history"), options.get("history_sheet")
    sheet = options.get("sheet")
    names = column_names(group, 0 if score is None else score, count, outcome, id) or ("group",)
    table = as_table(data, [*names, score], sheet=sheet, certain=False)
    if history is None and history_sheet is not None:
        raise InputError("--history-sheet names a sheet of the history, so it needs --history.")
    if outcome is None and history is not None:
        outcome = "outcome"
    if outcome is None and positive is not None:
        raise InputError("--positive names an outcome, so it needs --outcome or --history.")
    if bands is not None:
        if isinstance(bands, bool) or not isinstance(bands, Integral) or bands < 1:
            raise InputError(f"--bands is a whole number from 1 up, not {bands!r}.")
        if outcome is not None:
            raise InputError("Calibration pools the scores already, so leave out --bands.")
    columns = ColumnRoles(
        names,
        score,
        count or default_count(table, [*names, score, outcome]),
        outcome,
        None if positive is None else str(positive),
        bool(options.get("lower_is_better")),
        None if bands is None else int(bands),
        id,
        bool(options.get("exact_labels")),
        *(None if one is None else str(one) for one in (sheet, history_sheet)),
    )
    needed = [*((name, "--group") for name in names), (score, "--score")]
    table.require(needed)
    tables = [read_rows(table, names, score, columns.count)]
    if limit_scores and outcome is None and bands is None:
        _refuse_many_scores(tables[0])
    past = None
    if history is not None:
        expected = [*names, score, outcome or ""]
        past = as_table(history, expected, "The history", history_sheet, certain=False)
        past.sheet_flag = "--history-sheet"
        past.require([*needed, (outcome or "", "--outcome")])
        past.require_certain()
        named = count if count and past.has(count) else None
        counted = named or default_count(past, [*names, score, outcome])
        tables.append(read_rows(past, names, score, counted))
    table.require_certain(past)
    return _populate(tables, columns)


def column_names(group: str | Sequence[str] | None, *others: object) -> tuple[str, ...]:
    """The group columns that were named, once they and the `others` are known to be text."""
    names = (group,) if isinstance(group, str | int) else tuple(group or ())
    if not all(isinstance(name, str) for name in (*names, *(o for o in others if o is not None))):
        raise InputError("Name columns with text: a frame's column 0 is '0'.")
    return names


def _refuse_many_scores(rows: Rows) -> None:
    if (scores := len(np.unique(rows.scores.floats))) > MAX_LISTED_SCORES:
        bands = bands_for(len(rows.groups))
        raise InputError(
            f"There are too many distinct scores for a waiting list: {scores:,} is over the limit "
            f"of {MAX_LISTED_SCORES:,}. {banding_advice(bands)}"
        )


def _populate(tables: Sequence[Rows], columns: ColumnRoles) -> TablePopulation:
    """`tables` has the rows of the table, and then those of the history if there is one."""
    respellings = () if columns.exact_labels else find_respellings(tables, columns.group)
    rows, *history = (respell(one, columns.group, respellings) for one in tables)
    warnings = [note for one in tables for note in one.table.notes]
    warnings += respelling_notes(respellings)
    if columns.id is None:
        warnings += repeated_id_warnings(rows.table, columns.jobs, columns.exact_labels)
    else:
        require_distinct_ids(rows.table, columns.id, columns.exact_labels)
    warnings += (f"{doubt} {REMEDIES}" for doubt in numeric_group_warnings(rows, columns.group))
    warnings += ranked_row_warnings(rows, columns.count)
    calibration = None
    if columns.outcome is None:
        instance, bucket_of = _fill_by_probability(rows, columns)
    else:
        past = history[0] if history else rows
        calibration, keys = _calibrate(rows, past, columns, columns.outcome)
        instance, bucket_of = fill_calibrated(
            rows.groups, rows.group_of, keys, rows.counts, calibration.curves
        )
        warnings += calibration.warnings(instance.groups)
        if history:
            warnings += range_warnings(rows, past)
    unpooled = instance
    if columns.bands is not None:
        instance, bucket_of = pool_bands(instance, bucket_of, columns.bands)
    warnings += split_warnings(instance)
    return TablePopulation(
        instance,
        rows.table,
        columns,
        bucket_of,
        rows.counts,
        calibration,
        history[0].table if history else None,
        tuple(warnings),
        unpooled,
        respellings,
    )


def default_count(table: Table, taken: Sequence[str | None]) -> str | None:
    """The column `count`, unless there is none or it has another job."""
    position = table.find("count")
    busy = any(table.find(name) == position for name in taken if name)
    return None if position is None or busy else "count"


def _fill_by_probability(rows: Rows, columns: ColumnRoles) -> tuple[Instance, Integers]:
    assert columns.score is not None
    level_of, examples = rank([rows.scores])
    for level in (len(examples) - 1, 0):
        if not 0 <= rows.scores.values(examples[[level]])[0] <= 1:
            first = int((level_of == level).argmax())
            raise rows.table.error(
                first,
                columns.score,
                f"{rows.table.column(columns.score)[first]} is not a probability from 0 to 1. "
                "To calibrate ranks or points, give past outcomes with --outcome or --history.",
            )
    refuse_long_denominator(rows.scores, rows.table.source)
    if columns.lower_is_better:
        level_of, examples = len(examples) - 1 - level_of, examples[::-1]

    def probabilities(levels: Integers) -> list[Q]:
        scores = rows.scores.values(examples[levels])
        return [1 - score for score in scores] if columns.lower_is_better else scores

    return fill_buckets(rows.groups, rows.group_of, level_of, rows.counts, probabilities)


def _calibrate(
    rows: Rows, past: Rows, columns: ColumnRoles, outcome: str
) -> tuple[Calibration, Integers]:
    """Fit curves to `past`, and find the key of each of `rows` on them."""
    positive = read_outcomes(past.table, outcome, columns.positive)
    level_of, examples = rank([rows.scores] if past is rows else [rows.scores, past.scores])
    levels = len(examples)
    if columns.lower_is_better:
        level_of = levels - 1 - level_of
    history = tally(past.group_of * levels + level_of[-len(past.table) :], past.counts, positive)
    curves = fit(history, levels)

    known = {past.groups[i]: i for i in np.unique(curves.steps.keys // levels).tolist()}
    group_of = np.array([known.get(group, -1) for group in rows.groups])[rows.group_of]
    if (absent := (group_of < 0) & (rows.counts > 0)).any():
        index = int(absent.argmax())
        name = group_name(rows.groups[rows.group_of[index]])
        raise rows.table.error(
            index,
            columns.group[0],
            f"the group {name!r} has nobody in the history, so its scores cannot be calibrated.",
        )
    keys = np.maximum(group_of, 0) * levels + level_of[: len(rows.table)]
    return Calibration(past.groups, history, curves), keys
