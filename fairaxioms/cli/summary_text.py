"""The summary of an allocation or a lottery, in words."""

from dataclasses import replace

from allocators import Q, equal_opportunity
from allocators.labels import group_name
from axioms.reporting import as_text, count, listing, people
from fairaxioms.decisions.columns import Decision
from fairaxioms.decisions.group_tables import (
    amount,
    percent,
    rates_table,
    tiers_table,
    winners_table,
)
from fairaxioms.decisions.plans import Plan
from fairaxioms.decisions.record import Record
from fairaxioms.decisions.shares import rule_name
from fairaxioms.decisions.summary import Summary
from fairaxioms.decisions.winners import winners_by_group, winners_by_tier


def describe(summary: Summary) -> str:
    lines = [
        f"{summary.rule}: {count(summary.k, 'place')} for {people(summary.people)}",
        "",
        as_text([rates_table(summary.groups)]),
        "",
        _fairness(summary),
        f"Expected positives served: {amount(summary.efficiency)}, against "
        f"{amount(summary.greedy_efficiency)} for greedy (a cost of {percent(summary.cost)}) "
        f"and {amount(summary.uniform_efficiency)} for a plain lottery.",
    ]
    if limiting := [group_name(group) for group in summary.limiting_groups]:
        lines.append(
            f"Efficiency is limited by {listing(limiting)}, where the scores tell positives from "
            "negatives least well at this budget."
        )
    lines += summary.notes
    if held := summary.held_out:
        gaps = _gaps(held.true_positive_gap, held.false_positive_gap)
        lines.append(
            f"On held-out history ({people(held.people)}; curves fitted to the other half) {gaps}. "
            "Chance alone widens the gaps of small groups."
        )
    return "\n".join(lines)


def describe_lots(decision: Decision) -> str:
    """The opening of the summary of a plain or tiered lottery, which has no rates to give."""
    population, allocation = decision.population, decision.allocation
    places = "a waiting list" if allocation is None else count(allocation.spent, "place")
    kind = "tiered" if population.tiers else "plain"
    parts = [f"A {kind} lottery: {places} for {people(population.instance.size)}"]
    if tiers := winners_by_tier(decision):
        parts.append(as_text([tiers_table(tiers)]))
    if allocation and population.columns.group:
        groups = winners_by_group(decision, allocation, decision.added["selected"].to_numpy())
        parts.append(as_text([winners_table(groups)]))
    return "\n\n".join(parts) + "\n"


def describe_lottery(decision: Decision, plan: Plan) -> str:
    population = decision.population
    if plan.kind == "draw":
        return f"Drew {people(decision.added['selected'].sum())} with seed {plan.seed!r}."
    text = f"Ranked {people(population.instance.size)} with seed {plan.seed!r}."
    if population.columns.score is not None:
        text += (
            " For every k, each is in the first k with exactly their share of k places under "
            f"{rule_name(plan.rule)}."
        )
    return text if plan.k is None else f"{text}\n{describe_offer(decision)}"


def describe_offer(offered: Decision) -> str:
    ranks, selected = offered.added["rank"], offered.added["selected"]
    last = max(ranks.filter(selected > 0), default=0)
    text = f"Selected {people(selected.sum())}, down to rank {last:,}"
    if "declined" not in offered.added:
        return f"{text}."
    return f"{text}, past {(offered.added['declined'].filter(ranks < last)).sum():,} who declined."


def describe_verified(record: Record) -> str:
    rule = record.rule if record.built_in else "a rule that is not built in"
    if record.options and record.options.tiers is not None:
        rule = f"the tiers in {record.options.tiers!r}"
    places = "" if record.k is None else f", k = {record.k}"
    return (
        f"Verified: this table, {rule}{places} and seed {record.seed!r} give the recorded result."
    )


def _fairness(summary: Summary) -> str:
    x, y = summary.true_positive_gap, summary.false_positive_gap
    if small := set(summary.left_out):
        overall = f"Over all groups, {_gaps(x, y)}."
        if not (covered := tuple(row for row in summary.groups if row.group not in small)):
            return overall
        among = _fairness(replace(summary, groups=covered, left_out=()))
        return f"Leaving the small groups aside, {among[0].lower()}{among[1:]} {overall}"
    if len(summary.groups) == 1:
        return "There is only one group, so equalized odds asks nothing."
    if summary.gap and (x or y):
        return f"Equalized odds is met to within {percent(summary.gap)}: {_gaps(x, y)}."
    if summary.rule == equal_opportunity.__name__ and x == 0 and y:
        return f"Equal opportunity is met exactly, but not equalized odds: {_gaps(x, y)}."
    if x or y:
        return f"Equalized odds is violated: {_gaps(x, y)}."
    if x is None and y is None:
        return "No rate is defined in two groups, so there was nothing to compare."
    if x is None or y is None:
        same, other = ("false", "true") if x is None else ("true", "false")
        return (
            f"Equalized odds is met exactly in the {same}-positive rate. The {other}-positive "
            "rate is not defined in two groups, so it was not compared."
        )
    return "Equalized odds is met exactly: all groups have the same rates."


def _gaps(x: Q | None, y: Q | None) -> str:
    return f"the gap is {percent(x)} in true-positive rate and {percent(y)} in false-positive rate"
