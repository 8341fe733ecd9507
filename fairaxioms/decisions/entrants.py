"""Reading the table of a draw or waiting list, for as much as its rule needs to know."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from allocators import InputError, Rule, eo_banded, uniform
from allocators.rules.small_groups import inner_rule
from fairaxioms.decisions.plans import Kind
from fairaxioms.options import flag_name
from fairaxioms.options.tables import TableOptions
from fairaxioms.population.loading import (
    ColumnRoles,
    TablePopulation,
    column_names,
    default_count,
    load_population,
)
from fairaxioms.population.plain import load_plain, plain_header, require_a_person_in_each_row
from fairaxioms.tables.categories import read_groups
from fairaxioms.tables.frames import as_table
from fairaxioms.tables.table import MissingColumnError

_ABOUT_PEOPLE = ("group", "count", "id", "exact_labels", "sheet")


def load_entrants(
    kind: Kind, data: object, rule: Rule, tiers: str | None, options: Mapping[str, Any]
) -> TablePopulation:
    """`options` are the keywords of `load_population`."""
    if unknown := options.keys() - TableOptions.__annotations__:
        raise TypeError(f"{kind}() got an unexpected keyword argument {min(unknown)!r}")
    scored = [
        flag_name(name)
        for name, value in options.items()
        if name not in _ABOUT_PEOPLE and not _is_default(name, value)
    ]
    if tiers is not None and rule is not uniform:
        raise InputError(
            "--tiers draws by lot inside each tier, so it goes with no --gap, no --min-group and "
            "no --rule but uniform."
        )
    if tiers is not None and scored:
        raise InputError(f"--tiers uses no scores, so leave out {scored[0]}.")
    if rule is uniform and not scored:
        return _by_lot(data, tiers, options)
    bends = kind == "waitlist" and inner_rule(rule) not in (uniform, eo_banded)
    try:
        return load_population(data, **options, limit_scores=bends)
    except MissingColumnError as error:
        if scored:
            raise
        raise InputError(
            f"{error} A lottery with --rule uniform or --tiers COLUMN needs no groups or scores."
        ) from None


def _is_default(name: str, value: object) -> bool:
    if name == "score":
        return value == "score"
    return value is (False if name == "lower_is_better" else None)


def _by_lot(data: object, tiers: str | None, options: Mapping[str, Any]) -> TablePopulation:
    count, id, sheet = map(options.get, ("count", "id", "sheet"))
    group = column_names(options.get("group"), tiers, count, id)
    table = as_table(data, plain_header(group, tiers, count, id), sheet=sheet)
    if tiers is None:
        # Groups and probabilities make the buckets, and so settle whom a seed picks.
        with suppress(InputError):
            return load_population(table, **options)
    notes = []
    if not group and (at := table.find("group")) is not None:
        try:
            read_groups(table, ["group"])
            group = () if tiers is not None and table.find(tiers) == at else ("group",)
        except InputError as error:
            notes.append(f"{error} So the lottery takes no note of groups.")
    columns = ColumnRoles(
        group,
        None,
        count or default_count(table, [*group, tiers, id]),
        None,
        None,
        False,
        id=id,
        exact_labels=bool(options.get("exact_labels")),
        sheet=None if sheet is None else str(sheet),
        tiers=tiers,
    )
    population = load_plain(table, columns)
    require_a_person_in_each_row(table, columns)
    return replace(population, warnings=(*population.warnings, *notes))
