"""What the front door knows about the kinds of rule: how options make one, and what table it reads.

A rule's *reading* is all that decides how a file is read for it. It is None for a rule that gives
shares to buckets, the columns for a rule that picks people, and PARTIES for one that apportions.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, Literal, TypeAlias

from allocators import InputError, Rule
from axioms import command, selects
from axioms.declarations import Declaration, SelectOptions, as_selector
from fairaxioms.jobs import apportioning
from fairaxioms.jobs.eligibility import Eligibility
from fairaxioms.jobs.loading import at_home, from_home, load_rule, load_table, names_table
from fairaxioms.options import flag_name
from fairaxioms.options.tables import TableOptions

if TYPE_CHECKING:
    from fairaxioms.population.loading import TablePopulation

PARTIES: Final = "parties"

Reading: TypeAlias = Declaration | Literal["parties"] | None

SELECTS_OPTIONS = SelectOptions.__annotations__.keys()
_ABOUT_THE_FILE = ("exact_labels", "sheet")


FIRST_PARAMETERS = ("people", "sizes")
"""What an expression may call the population, each for one kind of rule."""


def for_expression(picking: Mapping[str, Any]) -> tuple[str, Callable[[Rule], Rule]]:
    """What --call names the population, and how it is declared before `make_rule` gets it."""
    return ("sizes", lambda rule: rule) if "apportions" in picking else ("people", selects)


def make_rule(
    given: str | Rule, picking: Mapping[str, Any], table: TableOptions, place: str = ""
) -> Rule:
    """The rule that `given` or --command names, with the options laid over its own.

    An expression among the options sees the names in the file or module `place`.
    """
    if "command" in picking:
        if given:
            raise InputError(f"Give either the rule {given} or --command, not both.")
        with at_home():
            given = command(picking["command"])
    rule = load_rule(given, methods=True) if isinstance(given, str) else given
    if "apportions" in picking or apportioning.divides_seats(rule):
        return apportioning.declare(rule, picking, table)
    apportioning.refuse_options(picking, table)
    if "command" in picking:
        with at_home():
            return command(picking["command"], **_select_options(picking, table, place))
    if (selector := as_selector(rule)) is None and not picking:
        return rule
    options = _select_options(picking, table, place)
    if selector and "columns" in options:
        options["columns"] = {**(selector.given.get("columns") or {}), **options["columns"]}
    if selector and "privileges" in options:
        privileges = [*selector.columns.privileges, *options["privileges"]]
        options["privileges"] = dict.fromkeys(privileges)
    return selects(selector or rule, **options) if options else rule


def _select_options(picking: Mapping[str, Any], table: TableOptions, place: str) -> dict[str, Any]:
    for name in table:
        if name not in (*SELECTS_OPTIONS, *_ABOUT_THE_FILE):
            raise InputError(
                f"{flag_name(name)} is for rules that give shares to buckets. A rule that picks "
                "people gets the table as it is, with one row for each person."
            )
    given = {**table, **picking}
    options = {name: given[name] for name in SELECTS_OPTIONS if name in given}
    for flag, name in (("no_groups", "group"), ("no_score", "score")):
        if flag in picking:
            if name in options:
                raise InputError(f"Give either {flag_name(name)} or {flag_name(flag)}, not both.")
            options[name] = None
    if "eligible" in options:
        options["eligible"] = Eligibility(options["eligible"], place)
    if "like" in options:
        options["like"] = _sample(options["like"], table.get("sheet"))
    return options


def _sample(spec: str, sheet: str | int | None) -> object:
    if names_table(spec):
        return load_table(spec)
    path = os.fspath(from_home(Path(spec)))
    if sheet is None:
        return path
    from fairaxioms.population.people import SheetOf

    return SheetOf(path, sheet)


def reading_of(rule: Rule) -> Reading:
    if apportioning.divides_seats(rule):
        return PARTIES
    selector = as_selector(rule)
    return selector.declared if selector else None


def read_alike(first: Reading, second: Reading) -> bool:
    """Whether two rules can share a table. The range of the scores makes no difference to it."""
    if not (isinstance(first, Declaration) and isinstance(second, Declaration)):
        return first == second
    return _without_scores(first) == _without_scores(second)


def _without_scores(reading: Declaration) -> Declaration:
    values = {name: one for name, one in reading.values.items() if name != reading.score}
    return replace(reading, values=values, optional=())


def read_table(data: object, reading: Declaration | None, table: TableOptions) -> "TablePopulation":
    # These need the `tables` extra, which a check without a table must not ask for.
    from fairaxioms.population.loading import load_population
    from fairaxioms.population.people import load_people

    if reading is None:
        return load_population(data, **table)
    about_file: dict[str, Any] = {
        name: table.get(name) for name in _ABOUT_THE_FILE if name in table
    }
    return load_people(data, reading, **about_file)
