"""The table commands as functions: a frame goes in, and the same kind of frame comes out."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from allocators import InputError, Instance, Rule, lotteries
from allocators.lotteries.waiting import require_waiting_list
from fairaxioms.decisions.columns import (
    Decision,
    by_rank,
    draw_people,
    rank_people,
    share_out,
    shares_to_draw,
)
from fairaxioms.decisions.record import read_record, record_of, repeat, write_record
from fairaxioms.decisions.shares import read_budget, run_rule
from fairaxioms.decisions.summary import Summary, summarize_allocation
from fairaxioms.population.loading import load_population
from fairaxioms.user_code.loading import load_rule


class TableWarning(UserWarning):
    """Something about the table that the result depends on and its owner should look at."""


class TableOptions(TypedDict, total=False):
    """What the columns mean; see docs/tables.md."""

    group: str | Sequence[str] | None
    score: str
    count: str | None
    outcome: str | None
    history: Any
    positive: object
    lower_is_better: bool
    bands: int | None


def allocate(
    frame: Any, k: Any, *, rule: str | Rule = "eo_ranked", **options: Unpack[TableOptions]
) -> Any:
    """The frame plus each row's chance of one of k places, as `share` and `share_exact`.

    `frame` is a pandas or polars frame. A path, a list of dicts or a dict of lists also works,
    and gives a polars frame.
    """
    chosen, population = _rule(rule), load_population(frame, **options)
    allocation = run_rule(chosen, population.instance, read_budget(population.instance, k))
    return _result(frame, share_out(population, allocation))


def summarize(
    frame: Any, k: Any, *, rule: str | Rule = "eo_ranked", **options: Unpack[TableOptions]
) -> Summary:
    """Each group's rates under `allocate`, the cost against greedy, and the warnings."""
    chosen, population = _rule(rule), load_population(frame, **options)
    places = read_budget(population.instance, k)
    allocation = run_rule(chosen, population.instance, places)
    return summarize_allocation(population, chosen, places, allocation)


def draw(
    frame: Any,
    k: Any,
    seed: int,
    *,
    rule: str | Rule = "eo_ranked",
    record: str | Path | None = None,
    **options: Unpack[TableOptions],
) -> Any:
    """As `allocate`, plus `selected`: exactly k people, each with their share as probability.

    `record` names a file to write, from which `verify` repeats the draw.
    """
    _protect(record, frame, options.get("history"))
    chosen, population = _rule(rule), load_population(frame, **options)
    allocation = shares_to_draw(chosen, population.instance, k)
    decision = draw_people(population, allocation, seed)
    if record is not None:
        write_record(record, record_of(decision, chosen, seed, allocation))
    return _result(frame, decision)


def waitlist(
    frame: Any,
    seed: int,
    *,
    rule: str | Rule = "eo_ranked",
    record: str | Path | None = None,
    sort: bool = False,
    **options: Unpack[TableOptions],
) -> Any:
    """One row per person, plus `rank`. For every k, the ranks 1 to k are a draw for k places."""
    _protect(record, frame, options.get("history"))
    require_waiting_list(chosen := _rule(rule))
    decision = rank_people(load_population(frame, **options), chosen, seed)
    if record is not None:
        write_record(record, record_of(decision, chosen, seed))
    return _result(frame, by_rank(decision) if sort else decision)


def lottery(
    frame: Any, k: Any, *, rule: str | Rule = "eo_ranked", **options: Unpack[TableOptions]
) -> list[lotteries.Outcome]:
    """Every way that `draw` can divide k places among the buckets. An `Instance` works too."""
    instance = frame if isinstance(frame, Instance) else load_population(frame, **options).instance
    return lotteries.lottery(shares_to_draw(_rule(rule), instance, k))


def verify(
    frame: Any, record: str | Path, *, history: Any = None, rule: str | Rule | None = None
) -> Any:
    """Repeat a recorded draw or waiting list. Raises `MismatchError` if anything differs."""
    given = None if rule is None else _rule(rule)
    return _result(frame, repeat(read_record(record), frame, history, given))


def _rule(rule: str | Rule) -> Rule:
    if isinstance(rule, str):
        return load_rule(rule)
    if not callable(rule):
        raise InputError(f"A rule is a name or a function rule(instance, k), not {rule!r}.")
    return rule


def _protect(record: str | Path | None, *inputs: Any) -> None:
    if record is None or not os.path.exists(record):
        return
    for data in inputs:
        if (
            isinstance(data, str | os.PathLike)
            and Path(data).exists()
            and Path(data).samefile(record)
        ):
            raise InputError(f"Writing {record} would overwrite {data}. Choose another name.")


def _result(frame: Any, decision: Decision) -> Any:
    for message in (*decision.population.warnings, *decision.warnings()):
        warnings.warn(message, TableWarning, stacklevel=3)
    return decision.as_frame_like(frame)
