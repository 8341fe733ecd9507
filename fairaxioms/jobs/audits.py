"""The user's table, read as each rule wants it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from allocators import InputError
from axioms.declarations import Parties
from fairaxioms.jobs import kinds
from fairaxioms.jobs.loading import is_users, load_table, names_table
from fairaxioms.jobs.requests import Request
from fairaxioms.jobs.supervisor import Supervisor
from fairaxioms.jobs.watch import Timeouts
from fairaxioms.options import flag_name
from fairaxioms.options.tables import read_budget

if TYPE_CHECKING:
    from fairaxioms.population.loading import TablePopulation
    from fairaxioms.population.parties import PartyTable

Audited: TypeAlias = "TablePopulation | PartyTable"

_MAY_PICK = "If the rule picks people, add --selects, and it gets the table as it is."


def shared_table(
    supervisor: Supervisor, requests: Sequence[Request], data: Path | None, k: object
) -> "Audited | None":
    """One table for all of the rules, or None without `data`."""
    first, *others = _readings(supervisor, requests, data)
    if not all(kinds.read_alike(first, other) for other in others):
        raise InputError("These rules read the table differently, so check them one at a time.")
    may_pick = first is None and any(is_users(request.spec) for request in requests)
    try:
        population = _read(_loaded(supervisor, data), first, requests[0], k)
    except InputError as error:
        if may_pick and data is not None and os.path.isfile(data):
            raise InputError(f"{error} {_MAY_PICK}") from None
        raise
    return _with_budget(population, k, first)


def each_table(
    supervisor: Supervisor, requests: Sequence[Request], data: object, k: object
) -> "list[Audited | None]":
    """A table for each rule. Rules that read it alike get the same object."""
    readings = _readings(supervisor, requests, data)
    data, tables = _loaded(supervisor, data), list["Audited | None"]()
    for request, reading in zip(requests, readings, strict=True):
        earlier = zip(tables, readings, strict=False)
        known = next((table for table, other in earlier if kinds.read_alike(reading, other)), None)
        tables.append(known or _with_budget(_read(data, reading, request, k), k, reading))
    return tables


def _loaded(supervisor: Supervisor, data: object) -> object:
    """`file.py:name` is the user's code, so it runs in the child."""
    if not (isinstance(data, Path) and names_table(data)):
        return data
    return supervisor.run(_load, str(data), code=[str(data)], limits=Timeouts.of(None))


def _load(observer: object, progress: object, spec: str) -> object:
    return load_table(spec)


def _read(data: object, reading: kinds.Reading, request: Request, k: object) -> "Audited | None":
    table = request.table
    if data is not None and reading == kinds.PARTIES:
        from fairaxioms.population.parties import load_parties, read_house

        if k is not None:
            read_house(k)
        return load_parties(data, **cast(Any, table))
    if data is not None and not isinstance(reading, str):
        return kinds.read_table(data, reading, table)
    if reading == kinds.PARTIES and (flags := [*["-k"] * (k is not None), *map(flag_name, table)]):
        raise InputError(f"{flags[0]} is about a table of parties, so it needs --data FILE.")
    # The options that `selects` has too also describe the tables that a search makes up.
    used = [*kinds.SELECTS_OPTIONS, *["sheet"] * ("like" in request.picking)] if reading else []
    idle = [name for name in table if name not in used]
    if k is not None:
        raise InputError("-k is about a table of people, so it needs --data FILE.")
    if idle:
        either = ", or --selects" if idle[0] in kinds.SELECTS_OPTIONS else ""
        raise InputError(
            f"{flag_name(idle[0])} is about a table of people, so it needs --data FILE{either}."
        )
    return None


def _with_budget(
    population: "Audited | None", k: object, reading: kinds.Reading
) -> "Audited | None":
    """The population, once k is known to be a budget for it."""
    # A rule that says who is eligible may get more places than people, and only its kind knows.
    if k is not None and (people := of_people(population)) and not (reading and str(k).isdecimal()):
        read_budget(people.instance, k)
    return population


def of_people(table: "Audited | None") -> "TablePopulation | None":
    """The table, unless it holds parties. A counterexample names those itself, so they need none
    of the account of rows and groups that people get."""
    return None if table is None or isinstance(table.instance, Parties) else cast(Any, table)


def _readings(
    supervisor: Supervisor, requests: Sequence[Request], data: object
) -> list[kinds.Reading]:
    def ask(request: Request) -> kinds.Reading:
        if data is None and not request.table:
            return None
        limits = Timeouts.of(request.options.get("timeout"))
        return supervisor.run(_reading, request, code=request.code(), limits=limits)

    # The rules are asked in reverse, so that the child is left with the code that runs first.
    return [ask(request) for request in reversed(requests)][::-1]


def _reading(observer: object, progress: object, request: Request) -> kinds.Reading:
    return kinds.reading_of(request.load_rule())
