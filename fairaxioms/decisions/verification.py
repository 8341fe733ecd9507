"""Making a recorded decision again, and comparing everything that the record says."""

from dataclasses import replace
from typing import NamedTuple, TypeAlias

import msgspec

from allocators import RULES, InputError, Instance, Rule, eo_within, exact
from allocators.errors import unknown_name
from allocators.lotteries.randomness import read_seed
from fairaxioms.decisions.columns import Decision
from fairaxioms.decisions.declined import read_declined
from fairaxioms.decisions.guarantee import with_min_group
from fairaxioms.decisions.plans import Plan, Waiting, carry_out, offer_again
from fairaxioms.decisions.record import (
    RESULT_COLUMN,
    Additions,
    Hashes,
    MismatchError,
    Record,
    additions_of,
    column_hash,
    hashes_of,
    recorded_columns,
)
from fairaxioms.population.loading import ColumnRoles, TablePopulation, load_population
from fairaxioms.population.plain import load_plain, plain_header
from fairaxioms.tables import Table
from fairaxioms.tables.frames import as_table
from fairaxioms.tables.header import Expected
from fairaxioms.tables.reading import NoSheetsError

Sheets: TypeAlias = tuple[str | int | None, str | int | None]

_FORMAT_1 = Additions(exact_labels=True)


class Repeated(NamedTuple):
    decision: Decision
    plan: Plan


def repeat(
    record: Record,
    data: object,
    history: object,
    rule: Rule | None,
    waiting: Waiting,
    sheets: Sheets,
) -> Repeated:
    """Raises `MismatchError` if anything differs.

    A rule that is not built in is only run if it is passed as `rule`. `sheets` says where
    the table and the history are, if they are no longer in the sheets that the record names.
    """
    additions = _FORMAT_1 if record.options is msgspec.UNSET else record.options
    _require_one_story(record, additions)
    population = _recorded_population(record, additions, data, history, sheets)
    rule = _recorded_rule(record, additions, population.instance, rule)
    rule = with_min_group(rule, additions.min_group)
    plan = Plan(record.kind, rule, record.seed, record.k, additions.declined)
    decision = carry_out(population, plan, waiting)
    if not record.built_in and list(map(str, decision.allocation or ())) != record.shares:
        raise MismatchError("The rule does not give the shares that are in the record.")
    if decision.allocation is not None and str(decision.allocation.spent) != record.k:
        raise MismatchError("The record's k is not written as a whole number.")
    if column_hash(decision, RESULT_COLUMN[record.kind]) != record.result_sha256:
        raise MismatchError("The record's seed and rule do not give the result that it states.")
    for name, found in msgspec.structs.asdict(additions_of(decision, plan)).items():
        if found != getattr(additions, name):
            raise MismatchError(f"The record's {name} is not what its table, seed and k give.")
    return Repeated(decision, plan)


def move_down(repeated: Repeated, k: object, declined: object) -> Repeated:
    """A verified waiting list with another k, or with more people who have declined."""
    decision, plan = repeated
    if k is None and declined is None:
        return repeated
    if plan.kind != "waitlist":
        raise InputError("Only a waiting list can take another k, or people who have declined.")
    if (more := read_declined(decision.population, declined)) is not None:
        plan = replace(plan, declined=tuple(dict.fromkeys([*(plan.declined or ()), *more])))
    plan = replace(plan, k=plan.k if k is None else k)
    return Repeated(offer_again(decision, plan), plan)


def caveats(record: Record, rule_given: bool) -> list[str]:
    """What a verified record does not show."""
    if record.built_in:
        return []
    text = f"{record.rule!r} is a user's own rule, not a built-in one, whatever its name."
    if not rule_given:
        text += " The shares are the record's own. Give --rule to check that the rule gives them."
    return [text]


def _require_one_story(record: Record, additions: Additions) -> None:
    """Refuse what would play no part in repeating the record, and so would pass unchecked."""
    is_list = record.kind == "waitlist"
    columns, is_plain = record.columns, record.columns.score is None
    about_scores = [columns.outcome, columns.positive, columns.bands, record.history]
    about_scores += [additions.history_sheet, additions.min_group]
    faults = {
        "a group without any column": not (columns.group or is_plain),
        "a rule that needs scores, but no scores": is_plain
        and not (record.built_in and record.rule == "uniform"),
        "how to use scores, but no scores": is_plain
        and (columns.lower_is_better or any(one is not None for one in about_scores)),
        "both tiers and scores": additions.tiers is not None and not is_plain,
        "shares for a built-in rule": record.built_in and record.shares is not None,
        "a waiting list by a rule that is not built in": is_list and not record.built_in,
        "a k that its waiting list was not made with": is_list
        and (record.k is None) != (additions.selected_sha256 is None),
        "people who declined a draw": not is_list and additions.declined is not None,
        "a whole number written as a text seed": read_seed(record.seed) != record.seed,
    }
    for fault, found in faults.items():
        if found:
            raise MismatchError(f"The record has been altered: it states {fault}.")


def _recorded_population(
    record: Record, additions: Additions, data: object, history: object, sheets: Sheets
) -> TablePopulation:
    if (record.history is None) != (history is None):
        used = "no history: leave out" if record.history is None else "a history: give it with"
        raise InputError(f"The record was made with {used} --history.")
    if record.columns.score is None:
        columns = ColumnRoles(
            **msgspec.structs.asdict(record.columns),
            id=additions.id,
            exact_labels=additions.exact_labels,
            sheet=additions.sheet,
            tiers=additions.tiers,
        )
        names = plain_header(columns.group, columns.tiers, columns.count, columns.id)
        return load_plain(
            _matching(data, names, "The table", record.input, sheets[0], additions.sheet), columns
        )
    expected = [*record.columns.group, record.columns.score]
    table = _matching(data, expected, "The table", record.input, sheets[0], additions.sheet)
    if record.history is not None:
        expected.append(record.columns.outcome or "")
        history = _matching(
            history, expected, "The history", record.history, sheets[1], additions.history_sheet
        )
    population = load_population(
        table,
        history=history,
        **msgspec.structs.asdict(record.columns),
        id=additions.id,
        exact_labels=additions.exact_labels,
        sheet=additions.sheet,
        history_sheet=additions.history_sheet,
    )
    if recorded_columns(population.columns) != record.columns:
        raise MismatchError("The record's columns are not those that its result rests on.")
    return population


def _recorded_rule(
    record: Record, additions: Additions, whole: Instance, given: Rule | None
) -> Rule:
    if not record.built_in:
        shares = [exact(share) for share in record.shares or []]
        if len(shares) != len(whole.buckets):
            raise MismatchError(
                f"The record has {len(shares)} shares for {len(whole.buckets)} buckets."
            )
        return given or (lambda part, k: [s for g in part.groups for s in shares[whole.span(g)]])
    if additions.gap is None and record.rule not in RULES:
        raise unknown_name("rule in the record", record.rule, RULES)
    ours = RULES[record.rule] if additions.gap is None else eo_within(additions.gap)
    if ours.__name__ != record.rule:
        raise MismatchError("The record has been altered: its gap is not that of its rule.")
    if given not in (None, ours):
        raise MismatchError(f"The record was made with the built-in rule {record.rule}.")
    return ours


def _matching(
    data: object,
    expected: Expected,
    source: str,
    recorded: Hashes,
    given_sheet: str | int | None,
    recorded_sheet: str | None,
) -> Table:
    sheet = recorded_sheet if given_sheet is None else given_sheet
    try:
        table = as_table(data, expected, source, sheet, certain=False)
    except NoSheetsError:  # The sheet has been saved on its own, or read into a frame.
        table = as_table(data, expected, source, given_sheet, certain=False)
    if hashes_of(table).cells_sha256 != recorded.cells_sha256:
        raise MismatchError(
            f"{table.source} is not the table in the record: its cells or their order differ."
        )
    table.rival_sheets, table.stray_row = (), None  # The hash has settled which rows are meant.
    return table
