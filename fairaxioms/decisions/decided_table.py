"""Reading a table of past decisions. It needs groups, but neither scores nor outcomes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from allocators import InputError
from fairaxioms.decisions.significance import MAX_PEOPLE
from fairaxioms.population import doubts
from fairaxioms.population.identifiers import repeated_id_warnings, require_distinct_ids
from fairaxioms.population.loading import TablePopulation, default_count, load_population
from fairaxioms.population.lookalikes import lookalike_warnings
from fairaxioms.population.rows import Rows, find_respellings, read_rows, respell
from fairaxioms.tables.categories import read_decisions, read_groups, read_outcomes
from fairaxioms.tables.frames import as_table
from fairaxioms.tables.limits import within
from fairaxioms.tables.numbers import Numbers, read_counts, read_numbers
from fairaxioms.tables.table import Table, name_key

_REPEATED = "Each of these rows is counted."


@dataclass(frozen=True, eq=False)
class DecisionTable:
    rows: Rows
    score: str | None  # The column, if there is one. Without it, all the rows have one score.
    won: NDArray[np.bool_]
    outcome: str | None  # The column, if this table has it.
    positive: NDArray[np.bool_] | None
    scored: TablePopulation | None  # If the scores are probabilities, or can be calibrated.
    warnings: tuple[str, ...]


def read_decision_table(data: Any, decided: str, options: Mapping[str, Any]) -> DecisionTable:
    """`options` are the keywords of `load_population`."""
    group = options.get("group")
    names: list[Any] = [group] if isinstance(group, str | int) else list(group or ["group"])
    count, outcome, id = (options.get(job) for job in ("count", "outcome", "id"))
    _refuse_options(options, [decided, *names, options.get("score"), count, outcome, id])
    table = as_table(data, [*names, decided], sheet=options.get("sheet"))
    table.require([*((name, "--group") for name in names), (decided, "--decided")])
    score, warnings = _score_column(table, options)
    if options.get("history") is not None:
        outcome = outcome or "outcome"
        outcome = outcome if table.has(outcome) else None
    jobs = [*names, score, outcome]
    count = count or default_count(table, jobs)
    if table.position(decided) in (table.position(job) for job in [*jobs, count] if job):
        raise InputError(
            f"The column {decided!r} holds groups, scores, outcomes or counts, not decisions."
        )
    rows = _read_rows(table, names, score, count)
    exact_labels = bool(options.get("exact_labels"))
    respellings = () if exact_labels else find_respellings([rows], names)
    rows = respell(rows, names, respellings)
    won = read_decisions(table, decided)
    _refuse_numbers_of_winners(rows, decided, won)

    warnings += [*table.notes, *doubts.respelling_notes(respellings)]
    if id is None:
        warnings += repeated_id_warnings(table, [*jobs, count, decided], exact_labels, _REPEATED)
    else:
        require_distinct_ids(table, id, exact_labels)
    warnings += doubts.numeric_group_warnings(rows, names)
    warnings += [*doubts.ranked_row_warnings(rows, count), *lookalike_warnings(rows.groups)]

    positive = scored = None
    if outcome is not None:
        wanted = options.get("positive")
        positive = read_outcomes(table, outcome, None if wanted is None else str(wanted))
    in_range = ((rows.scores.floats >= 0) & (rows.scores.floats <= 1)).all()
    if score and (in_range or outcome or options.get("history") is not None):
        scored = load_population(table, **{**options, "score": score})
    if score and outcome is None:
        warnings += _score_warnings(rows, score, scored)
    return DecisionTable(rows, score, won, outcome, positive, scored, tuple(warnings))


def _refuse_options(options: Mapping[str, Any], columns: Sequence[object]) -> None:
    if not all(isinstance(name, str | None) for name in columns):
        raise InputError("Name columns with text: a frame's column 0 is '0'.")
    if options.get("bands") is not None:
        raise InputError("--bands pools scores for a rule. Leave it out for decisions made.")
    if options.get("history") is None:
        if options.get("history_sheet") is not None:
            raise InputError("--history-sheet needs --history.")
        if options.get("outcome") is None and options.get("positive") is not None:
            raise InputError("--positive names an outcome, so it needs --outcome or --history.")


def _score_column(table: Table, options: Mapping[str, Any]) -> tuple[str | None, list[str]]:
    """Also warns of a column `score` that cannot be read, and that no option asks for."""
    score = options.get("score", "score")
    needed = options.get("history") is not None or options.get("lower_is_better")
    if needed or score not in ("score", None):
        table.require([(score or "score", "--score")])
        return score or "score", []
    if score is None or not table.has(score):
        return None, []
    try:
        read_numbers(table, score)
    except InputError as error:
        return None, [f"{error} So the audit uses no scores."]
    return score, []


def _read_rows(table: Table, group: Sequence[str], score: str | None, count: str | None) -> Rows:
    if score is not None:
        rows = read_rows(table, group, score, count)
    else:
        alike = Numbers(pl.Series(["0"]), np.zeros(1), np.zeros(len(table), dtype=np.int64), None)
        counts = read_counts(table, count) if count else np.ones(len(table), dtype=np.int64)
        if not counts.any():
            raise InputError(f"{table.source} has nobody in it: every count is 0.")
        rows = Rows(table, *read_groups(table, group), alike, counts)
    within(MAX_PEOPLE, int(rows.counts.sum()), "people", table.source)
    return rows


def _refuse_numbers_of_winners(rows: Rows, column: str, won: NDArray[np.bool_]) -> None:
    """In the result of a draw, a 1 means one winner and not the whole row."""
    shared = won & (rows.counts > 1)
    if "share_exact" in rows.table.header and name_key(column) == "selected" and shared.any():
        first = int(shared.argmax())
        raise rows.table.error(
            first,
            column,
            f"a draw picked 1 of this row's {rows.counts[first]:,} people, but a decision "
            "is about a whole row. Give winners and losers rows of their own, without share_exact.",
        )


def _score_warnings(rows: Rows, score: str, scored: TablePopulation | None) -> Iterator[str]:
    """Reasons to doubt scores that would stand in for the outcomes."""
    floats = rows.scores.floats[rows.scores.of_row]
    if scored is None:
        first = int(((floats < 0) | (floats > 1)).argmax())
        problem = f"{rows.table.column(score)[first]} is not a probability, so scores only rank."
        yield str(rows.table.error(first, score, problem))
    elif scored.calibration and scored.history:
        yield from scored.history.notes
        yield from scored.calibration.warnings(scored.instance.groups)
        past = read_rows(scored.history, scored.columns.group, score, None)
        both = (respell(one, scored.columns.group, scored.respellings) for one in (rows, past))
        yield from doubts.range_warnings(*both)
    elif np.isin(floats, (0, 1)).all():
        yield (
            "Every score is 0 or 1. If these are decisions and not probabilities, the "
            "true-positive and false-positive rates say nothing about who is really a positive."
        )
