"""--data: the user's table, read as the rules will want it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from allocators import InputError
from fairaxioms.cli.checking import Request
from fairaxioms.cli.output import tell_table_warnings
from fairaxioms.cli.table_options import TableOptions

if TYPE_CHECKING:
    from axioms.core.columns import Columns
    from fairaxioms.population.loading import Population
    from fairaxioms.user_code.supervisor import Supervisor

_FOR_MADE_UP_TABLES_TOO = ("--group", "--score", "--lower-is-better")
_MAY_PICK = " If the rule picks people, add --selects, and it gets the table as it is."


def audited(
    supervisor: "Supervisor", requests: Sequence[Request], data: Path | None, k: str | None
) -> "Population | None":
    """Buckets, or a `People` if the rules pick people. None without `data`."""
    from fairaxioms.user_code.loading import is_users

    readings = _readings(supervisor, requests, data)
    if any(_reading(other) != _reading(readings[0]) for other in readings):
        raise InputError("These rules read the table differently, so check them one at a time.")
    hint = _MAY_PICK * any(is_users(request.rule) for request in requests)
    return read_as(readings[0], requests[0].picking.table, data, k, hint)


def each_audited(
    supervisor: "Supervisor", requests: Sequence[Request], data: Path | None, k: str | None
) -> "list[Population | None]":
    """For each rule, the table as it wants it. Rules that agree share one."""
    readings, populations = _readings(supervisor, requests, data), list["Population | None"]()
    ways = list(map(_reading, readings))
    for index, (request, columns) in enumerate(zip(requests, readings, strict=True)):
        known = populations[ways.index(ways[index]) : index][:1]
        populations += known or [read_as(columns, request.picking.table, data, k)]
    return populations


def read_as(
    columns: "Columns | None", table: TableOptions, data: Path | None, k: str | None, hint: str = ""
) -> "Population | None":
    """With these columns for a rule that picks people, or without as buckets, in which case `hint`
    follows an error in the table."""
    if data is None:
        flags = [f for f in table.given() if not (columns and f in _FOR_MADE_UP_TABLES_TOO)]
        if flags := ["-k"] * (k is not None) + flags:
            either = ", or --selects" * (flags[0] in _FOR_MADE_UP_TABLES_TOO)
            raise InputError(
                f"{flags[0]} is about a table of people, so it needs --data FILE{either}."
            )
        return None
    if columns is None:
        try:
            population = table.load(data)
        except InputError as error:
            raise InputError(f"{error}{hint * os.path.isfile(data)}") from None
    else:
        from fairaxioms.population.people import load_people

        population = load_people(data, columns, table.id, table.exact_labels, table.sheet)
    if k is not None:
        from fairaxioms.decisions.shares import read_budget

        read_budget(population.instance, k)
    tell_table_warnings(population)
    return population


def _readings(
    supervisor: "Supervisor", requests: Sequence[Request], data: Path | None
) -> "list[Columns | None]":
    from fairaxioms.user_code.loading import is_users
    from fairaxioms.user_code.watch import Limits

    def ask(request: Request) -> "Columns | None":
        if not (data or request.picking.table.given()):
            return None
        if not is_users(request.rule):
            return _declared(None, None, request)
        limits = Limits.of(request.timeout)
        return supervisor.run(_declared, request, code=request.code(), limits=limits)

    # Backwards, so that the child is left with the code that is checked first.
    return [ask(request) for request in reversed(requests)][::-1]


def _declared(observer: object, progress: object, request: Request) -> "Columns | None":
    from axioms.judging.picking.selector import as_selector

    selector = as_selector(request.picking.rule(request.rule))
    return selector.columns if selector else None


def _reading(columns: "Columns | None") -> "Columns | None":
    """All that decides how a file is read: the range of the scores does not."""
    from axioms.core.columns import PROBABILITIES

    return columns and replace(columns, scores=PROBABILITIES)
