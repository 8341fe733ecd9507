"""The page of a draw or a waiting list."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from allocators import Rule
from allocators.labels import group_name
from axioms.reporting import Block, Code, TextTable, count, decimal, people
from fairaxioms.decisions.columns import Decision
from fairaxioms.decisions.group_tables import rates_table, tiers_table, winners_table
from fairaxioms.decisions.rates import group_rates
from fairaxioms.decisions.record import Record, column_hash
from fairaxioms.decisions.summary import notes_on
from fairaxioms.decisions.winners import (
    GroupWinners,
    TierWinners,
    held_out_gaps,
    winners_by_group,
    winners_by_tier,
    winners_down_the_list,
)
from fairaxioms.report.page import POSITIVES, Bar, Chart, ChartLine, Fold, Page, label
from fairaxioms.report.wording import everyone, gap_words, group_label, percent


def winners_page(decision: Decision, rule: Rule, record: Record, warnings: Sequence[str]) -> Page:
    population, allocation, added = decision.population, decision.allocation, decision.added
    tiers, has_groups = winners_by_tier(decision), bool(population.columns.group)
    milestones = winners_down_the_list(decision, rule) if "rank" in added else {}
    if allocation:
        groups = winners_by_group(decision, allocation, added["selected"].to_numpy())
        places = count(allocation.spent, "place")
        question = f"Among {everyone(population)}, who got the {places}?"
        among = "the winners"
    else:
        k, groups = list(milestones.items())[len(milestones) > 1]
        question = f"How were {everyone(population)} put in order?"
        among = f"the first {k:,} on the list"
    if tiers:
        outcome, picture = _by_tier(tiers)
    elif has_groups:
        outcome, picture = _by_group(groups, among)
    else:
        outcome, picture = _by_lot(groups[0], among)
    if declined := int(added["declined"].sum()) if "declined" in added else 0:
        outcome += (
            f" Since then {people(declined)} declined, and any place that they had went down the "
            "list. The chances and expected numbers are those from before that."
        )
    rates: list[Block] = []
    if allocation and record.columns.score is not None:
        rates = [POSITIVES, rates_table(group_rates(allocation))]
    details = [
        Fold("The tiers", [tiers_table(tiers)] if tiers else []),
        Fold("Who won", [winners_table(groups)] if allocation and has_groups else []),
        Fold("Down the list", _down_the_list(milestones) if has_groups else []),
        Fold("The chances", rates),
        Fold("On cases that were held back", list(_held_back(decision, rule))),
        Fold("Notes", notes_on(population, rule)),
        Fold("How to check it", list(_verification(decision, record, declined))),
    ]
    repeat = "Anyone with the inputs and the record can repeat this, and gets the same result."
    method = _method(record, bool(tiers))
    return Page(question, method, [outcome, repeat], picture, details, record.seed, warnings)


def _method(record: Record, tiered: bool) -> str:
    settled = "A draw picked the winners" if record.kind == "draw" else "A lottery set the order"
    if tiered:
        return f"{settled} inside each tier, and each tier comes before the next."
    if record.columns.score is None:
        return f"{settled}, with the same chance for everyone."
    own = ", which is not built in" * (not record.built_in)
    return f"{settled}, with each person's chance set by the rule {label(record.rule)}{own}."


def _by_group(groups: Sequence[GroupWinners], among: str) -> tuple[str, Chart]:
    furthest = max(groups, key=lambda row: abs(row.won - row.expected))
    text = (
        f"Of {among}, {furthest.won:,} {'is' if furthest.won == 1 else 'are'} in group "
        f"{group_label(furthest.group)}, against {decimal(furthest.expected)} expected. No group "
        "is further from its expected number, which is the average over all seeds."
    )
    lines = [
        ChartLine(
            f"{group_label(row.group)} ({people(row.people)})",
            [Bar(row.expected, decimal(row.expected)), Bar(row.won, f"{row.won:,}")],
            row is furthest,
        )
        for row in sorted(groups, key=lambda row: -row.people)
    ]
    return text, Chart(f"Each group's number among {among}.", lines, ["Expected", "Real"])


def _by_lot(all_of_them: GroupWinners, among: str) -> tuple[str, Chart]:
    _, size, expected, won = all_of_them
    parts = {f"Among {among}": won, "The others": int(size) - won}
    lines = [ChartLine(name, [Bar(part, people(part))]) for name, part in parts.items()]
    text = f"Each person had a chance of {percent(expected / size)} to be among {among}."
    return text, Chart("How the people divide.", lines)


def _by_tier(tiers: Sequence[TierWinners]) -> tuple[str, Chart]:
    if tiers[0].won is None:
        lines = [
            ChartLine(f"Tier {one.tier}", [Bar(one.people, people(one.people))]) for one in tiers
        ]
        text = f"The list starts with the {people(tiers[0].people)} of tier {tiers[0].tier}."
        return text, Chart("The tiers, in the order in which they are served.", lines)
    last = next((one for one in reversed(tiers) if one.share), tiers[0])
    text = (
        f"The places ran out in tier {last.tier}, whose {people(last.people)} each had a chance of "
        f"{percent(last.share)}."
    )
    lines = [
        ChartLine(
            f"Tier {one.tier}", [Bar(n, f"{n:,}") for n in (one.people, one.won or 0)], one is last
        )
        for one in tiers
    ]
    return text, Chart("The winners in each tier.", lines, ["People", "Winners"])


def _down_the_list(milestones: dict[int, list[GroupWinners]]) -> list[Block]:
    rows = [["group", *(f"first {k:,}" for k in milestones)]]
    for own in zip(*milestones.values(), strict=True):
        cells = (f"{one.won:,} ({decimal(one.expected)})" for one in own)
        rows.append([group_name(own[0].group), *cells])
    lead = "How many of each group are near the top, with the expected number in brackets."
    return [lead, TextTable(rows)] if milestones else []


def _held_back(decision: Decision, rule: Rule) -> Iterator[Block]:
    if not (gaps := held_out_gaps(decision, rule)):
        return
    yield (
        "The chances rest on rates that were fitted to past cases, and new people turn out a "
        "little differently. To show by how much, the rates were fitted again to half of the past "
        "cases, and the rule was tried on the other half. Luck alone widens the gaps of "
        "small groups."
    )
    rows = [["places", "cases held back", "gap for positives", "gap for negatives"]]
    for k, held in gaps.items():
        cells = ["too few to measure", "", ""]
        if held:
            both = held.true_positive_gap, held.false_positive_gap
            cells = [f"{held.people:,}", *map(gap_words, both)]
        rows.append([f"{k:,}", *cells])
    yield TextTable(rows)


def _verification(decision: Decision, record: Record, declined: int) -> Iterator[Block]:
    history = decision.population.history
    also = "" if history is None else f", the history {Path(history.source).name}"
    yield f"Anyone with the table{also} and the record (from --record) can repeat this:"
    yield Code(f"fairaxioms {record.kind} TABLE --verify RECORD{' --history HISTORY' * bool(also)}")
    if decision.allocation and _is_beyond(decision, record):
        yield (
            f"The winners on this page go beyond the record, so add -k {decision.allocation.spent}"
            f"{', and --declined with the ids of those who declined' * bool(declined)}."
        )
    values = [f"seed: {record.seed}", f"cells_sha256, of the table: {record.input.cells_sha256}"]
    if record.history:
        values.append(f"cells_sha256, of the history: {record.history.cells_sha256}")
    yield "The record has these values."
    yield Code("\n".join([*values, f"result_sha256: {record.result_sha256}"]))


def _is_beyond(decision: Decision, record: Record) -> bool:
    """Whether places went further down a waiting list than its record says."""
    if record.kind == "draw" or "selected" not in decision.added:
        return False
    recorded = record.options.selected_sha256 if record.options else None
    return column_hash(decision, "selected") != recorded
