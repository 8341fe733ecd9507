"""The table commands as functions: a frame goes in, and the same kind of frame comes out."""

import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Unpack, overload

from allocators import InputError, Instance, Rule, lotteries
from allocators.apportionment import Method
from allocators.errors import unknown_name
from allocators.lotteries.randomness import read_seed
from allocators.lotteries.waiting import require_waiting_list
from axioms.sessions import MeasureOptions
from fairaxioms.decisions.columns import Decision, by_rank, share_out, shares_to_draw
from fairaxioms.decisions.comparison import Comparison, Measured, compare
from fairaxioms.decisions.decided import Decided, measure_decisions
from fairaxioms.decisions.declined import read_declined
from fairaxioms.decisions.entrants import load_entrants
from fairaxioms.decisions.guarantee import allocation_warnings, default_rule, with_min_group
from fairaxioms.decisions.keeping import refuse_read_only
from fairaxioms.decisions.plans import Plan, Waiting, carry_out, warnings_of
from fairaxioms.decisions.published import compare_published
from fairaxioms.decisions.record import read_record, record_of, write_record
from fairaxioms.decisions.seats import apportion, asked_method
from fairaxioms.decisions.shares import is_our_name, run_rule
from fairaxioms.decisions.summary import Summary, summarize_allocation
from fairaxioms.decisions.verification import caveats, move_down, repeat
from fairaxioms.jobs.audits import each_table, of_people
from fairaxioms.jobs.loading import is_users, load_rule
from fairaxioms.jobs.protection import protect
from fairaxioms.jobs.requests import Request
from fairaxioms.jobs.running import run_jobs
from fairaxioms.jobs.sessions import MeasureJob
from fairaxioms.jobs.supervisor import Supervisor
from fairaxioms.options.tables import AuditOptions, TableOptions, read_budget
from fairaxioms.population.loading import load_population
from fairaxioms.population.warnings import table_warnings

_LONG_WAIT = 15  # seconds; a program need not hear of less


class TableWarning(UserWarning):
    """Something about the table that the result depends on and its owner should look at."""


def allocate(
    frame: object,
    k: object,
    *,
    rule: str | Rule | Method | None = None,
    size: str | None = None,
    gap: object = None,
    min_group: int | None = None,
    **options: Unpack[TableOptions],
) -> Any:
    """The frame plus each row's chance of one of k places, as `share` and `share_exact`.

    `frame` is a pandas or polars frame. A path, a list of dicts or a dict of lists also works,
    and gives a polars frame. The rule is `eo_ranked` unless given. `gap` lets the groups' rates
    differ by so much, and a group of fewer than `min_group` people is left out of the guarantee.

    A rule that apportions, such as `hamilton`, adds whole `seats` by the column `size` instead.
    """
    if method := asked_method(rule, size):
        others = {"size": size, "gap": gap, "min_group": min_group, **options}
        seats = apportion(frame, k, method, others)
        _warn(seats.warnings())
        return seats.as_frame_like(frame)
    population, chosen = load_population(frame, **options), _rule(rule, gap, min_group)
    allocation = run_rule(chosen, population.instance, read_budget(population.instance, k))
    decision = share_out(population, allocation)
    _warn(warnings_of(decision, chosen))
    return decision.as_frame_like(frame)


def summarize(
    frame: object,
    k: object,
    *,
    rule: str | Rule | None = None,
    gap: object = None,
    min_group: int | None = None,
    **options: Unpack[TableOptions],
) -> Summary:
    """Each group's rates under `allocate`, the cost against greedy, and the warnings."""
    population, chosen = load_population(frame, **options), _rule(rule, gap, min_group)
    places = read_budget(population.instance, k)
    allocation = run_rule(chosen, population.instance, places)
    return summarize_allocation(population, chosen, places, allocation)


def draw(
    frame: object,
    k: object,
    seed: int | str,
    *,
    rule: str | Rule | None = None,
    gap: object = None,
    min_group: int | None = None,
    tiers: str | None = None,
    record: str | Path | None = None,
    **options: Unpack[TableOptions],
) -> Any:
    """As `allocate`, plus `selected`: exactly k people, each with their share as probability.

    `record` names a file to write, from which `verify` repeats the draw. The rule `uniform` needs
    no groups or scores. Nor does `tiers`, a column whose lowest number is served first, by lot.
    """
    record = _protected(record, frame, options.get("history"))
    if isinstance(rule, str) and is_users(rule):
        frame, options["history"] = map(_anchored, (frame, options.get("history")))
    chosen = _rule(rule, gap, min_group, tiers)
    population = load_entrants("draw", frame, chosen, tiers, options)
    plan = Plan("draw", chosen, read_seed(seed), k)
    decision = carry_out(population, plan, _WAITING)
    _warn([*warnings_of(decision, plan.rule), *_keep(record, decision, plan)])
    return decision.as_frame_like(frame)


def waitlist(
    frame: object,
    seed: int | str,
    *,
    k: object = None,
    declined: object = None,
    rule: str | Rule | None = None,
    gap: object = None,
    min_group: int | None = None,
    tiers: str | None = None,
    record: str | Path | None = None,
    sort: bool = False,
    **options: Unpack[TableOptions],
) -> Any:
    """One row per person, plus `rank`. For every k, the ranks 1 to k are a draw for k places.

    With `k`, `selected` marks the first k whose ids are not in `declined`: a list of ids, a frame,
    a path, or a list of `Path` objects.
    """
    record = _protected(record, frame, options.get("history"), *_each(declined))
    require_waiting_list(chosen := _rule(rule, gap, min_group, tiers))
    population = load_entrants("waitlist", frame, chosen, tiers, options)
    plan = Plan("waitlist", chosen, read_seed(seed), k, read_declined(population, declined))
    decision = carry_out(population, plan, _WAITING)
    _warn([*warnings_of(decision, chosen), *_keep(record, decision, plan)])
    return (by_rank(decision) if sort else decision).as_frame_like(frame)


def lottery(
    frame: object,
    k: object,
    *,
    rule: str | Rule | None = None,
    gap: object = None,
    min_group: int | None = None,
    **options: Unpack[TableOptions],
) -> list[lotteries.Outcome]:
    """Every way that `draw` can divide k places among the buckets. An `Instance` works too."""
    if isinstance(frame, Instance):
        return lotteries.lottery(shares_to_draw(_rule(rule, gap, min_group), frame, k))
    population = load_population(frame, **options)
    allocation = shares_to_draw(chosen := _rule(rule, gap, min_group), population.instance, k)
    _warn(allocation_warnings(population, chosen, allocation))
    return lotteries.lottery(allocation)


def verify(
    frame: object,
    record: str | Path,
    *,
    history: object = None,
    rule: str | Rule | None = None,
    published: object = None,
    k: object = None,
    declined: object = None,
    sheet: str | int | None = None,
    history_sheet: str | int | None = None,
) -> Any:
    """Repeat a recorded draw or waiting list. Raises `MismatchError` if anything differs.

    `published` is a table that must show the result, or a list of them. `k` and `declined` move
    down a waiting list.
    """
    stated, given = read_record(record), None
    if rule is not None:
        frame, history, published, declined = map(_anchored, (frame, history, published, declined))
        given = _rule(rule)
    repeated = repeat(stated, frame, history, given, _WAITING, (sheet, history_sheet))
    decision, plan = move_down(repeated, k, declined)
    agreements = [] if published is None else compare_published(decision, published)
    passes_for_ours = is_our_name(stated.rule) and not stated.built_in
    doubts = caveats(stated, given is not None) if passes_for_ours else []
    _warn(
        [
            *warnings_of(decision, plan.rule),
            *doubts,
            *(c for one in agreements for c in one.caveats),
        ]
    )
    return decision.as_frame_like(frame)


class MeasureFrameOptions(AuditOptions, MeasureOptions, total=False):
    """What the columns mean, and the options of `axioms.measure`."""


@overload
def measure(
    frame: object, *, decided: str, reference: object = None, **options: Unpack[MeasureFrameOptions]
) -> Decided: ...
@overload
def measure(
    frame: object,
    k: object = None,
    *,
    rule: str | Rule | Sequence[str | Rule] = ...,
    **options: Unpack[MeasureFrameOptions],
) -> Comparison: ...
def measure(
    frame: object,
    k: object = None,
    *,
    rule: str | Rule | Sequence[str | Rule] | None = None,
    decided: str | None = None,
    reference: object = None,
    **options: Any,
) -> Decided | Comparison:
    """Measure the decisions in the column `decided`; or else one rule, or several side by side.

    Selection rates are compared with that of the group `reference`.
    The rule is `eo_ranked` unless given. It is measured from k places, or from every whole number.
    """
    for name in options.keys() - MeasureFrameOptions.__annotations__:
        raise unknown_name("option", name, MeasureFrameOptions.__annotations__)
    about_table: Any = {
        name: options.pop(name) for name in AuditOptions.__annotations__ & options.keys()
    }
    if decided is not None:
        if rule is not None or k is not None or options.keys() - {"seed"}:
            raise InputError("decided measures a column, so it takes no rule and no rule's option.")
        audit = measure_decisions(frame, decided, about_table, reference, options.get("seed", 0))
        _warn(audit.warnings)
        return audit
    if reference is not None:
        raise InputError("reference is for past decisions, so it needs decided.")
    rules = (
        rule if isinstance(rule, Sequence) and not isinstance(rule, str) else [rule or "eo_ranked"]
    )
    if not rules:
        raise InputError("rule is empty, so nothing would be measured.")
    if frame is None:
        raise InputError("measure needs a table. To search without one, use axioms.measure.")
    frame = _anchored(frame)
    about_table = {name: one for name, one in about_table.items() if one is not None}
    if "history" in about_table:
        about_table["history"] = _anchored(about_table["history"])
    requests = [Request(_method(one) or _rule(one), options, table=about_table) for one in rules]
    with Supervisor() as supervisor:
        tables = list(filter(None, each_table(supervisor, requests, frame, k)))
        for table in dict.fromkeys(tables):
            _warn(table_warnings(table))
        jobs = [MeasureJob(r, t.instance, k) for r, t in zip(requests, tables, strict=True)]
        return compare(list(map(Measured, run_jobs(supervisor, jobs), map(of_people, tables))))


def _method(rule: object) -> Any:
    """The built-in method that `rule` is or names, if any."""
    return asked_method(rule, None)


def _rule(
    rule: str | Rule | Method | None,
    gap: object = None,
    min_group: int | None = None,
    tiers: str | None = None,
) -> Rule:
    if isinstance(rule, Method):
        raise InputError(f"{rule.__name__} divides seats by size, so use it with allocate.")
    default = default_rule(rule, gap, tiers)
    if isinstance(rule := default if rule is None else rule, str):
        rule = load_rule(rule)
    if not callable(rule):
        raise InputError(f"A rule is a name or a function rule(instance, k), not {rule!r}.")
    return with_min_group(rule, min_group)


def _protected(record: str | Path | None, *inputs: object) -> Path | None:
    if record is None:
        return None
    protect([Path(one) for one in inputs if isinstance(one, str | os.PathLike)], [Path(record)])
    refuse_read_only([Path(record)])
    return Path(record).absolute()


def _each(value: object) -> Sequence[object]:
    """The files in a list of them, or else the one value."""
    if isinstance(value, list | tuple) and any(isinstance(one, os.PathLike) for one in value):
        return value
    return [value]


def _anchored(data: object) -> object:
    """Loading or running a user's rule may change the folder, so a path is fixed before that."""
    return os.path.abspath(data) if isinstance(data, str | os.PathLike) else data


def _keep(record: str | Path | None, decision: Decision, plan: Plan) -> list[str]:
    return [] if record is None else write_record(record, record_of(decision, plan))


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(str(message), TableWarning, stacklevel=3)


def _announce(seconds: float, words: str) -> None:
    if seconds >= _LONG_WAIT:
        warnings.warn(words, TableWarning, stacklevel=4)


_WAITING = Waiting(_announce)
