"""The page of `allocate`."""

from collections.abc import Sequence
from operator import attrgetter

from allocators import Q
from allocators.labels import group_name
from axioms import Measurement, Report
from axioms.reporting import count, decimal, listing, people
from fairaxioms.decisions.comparison_words import points
from fairaxioms.decisions.group_tables import rates_table
from fairaxioms.decisions.rates import GroupRates, gap
from fairaxioms.decisions.summary import Summary
from fairaxioms.population.loading import TablePopulation
from fairaxioms.report.checked import the_rest, theory_folds
from fairaxioms.report.faults import Tested, other_faults
from fairaxioms.report.page import Chart, ChartLine, Fold, Page, label
from fairaxioms.report.wording import (
    amount,
    chance_bar,
    everyone,
    gap_words,
    group_label,
    percent,
)

_RATES = {
    "positives": attrgetter("true_positive_rate"),
    "negatives": attrgetter("false_positive_rate"),
}


def allocated_page(
    summary: Summary, population: TablePopulation, audit: Report, sizes: Sequence[Measurement]
) -> Page:
    """The `audit` is of the groups that the guarantee covers, with their part of the places."""
    covered = [row for row in summary.groups if row.group not in summary.left_out]
    tested = Tested(audit, sizes, population, summary.k)
    # The verdict and the picture are about the gap between groups already.
    paradoxes = [fault for fault in tested.faults if fault.axiom != "equalized_odds"]
    unequal = len(paradoxes) < len(tested.faults) and not summary.gap
    answer = [_basis(summary, population), _efficiency(summary)]
    answer += [f"{tested.extent(paradoxes[0])} {other_faults(paradoxes[1:])}"] if paradoxes else []
    details = [
        Fold("Who gets what", [rates_table(summary.groups), _cost(summary), *summary.notes]),
        *tested.folds(),
        *theory_folds(population.instance, summary.k),
    ]
    return Page(
        f"Does the rule {label(summary.rule)} treat the groups alike, with {amount(summary.k)} for "
        f"{everyone(population)}?",
        _verdict(covered, summary, audit["equalized_odds"].tolerance),
        [*answer, the_rest([audit])],
        _chart(summary.groups, covered),
        details,
        audit.seed,
        summary.warnings,
        unequal,
    )


def _verdict(covered: Sequence[GroupRates], summary: Summary, noise: Q) -> str:
    groups = "the groups that are covered" if summary.left_out else "the groups"
    gaps = {who: gap(map(rate, covered)) for who, rate in _RATES.items()}
    if all(one is not None and one <= noise for one in gaps.values()):
        return f"Positives have the same chance in all {groups}, and so do negatives."
    if sizes := [f"{gap_words(one)} for {who}" for who, one in gaps.items() if one is not None]:
        unfair = not summary.gap and any(one > noise for one in filter(None, gaps.values()))
        return "No. " * unfair + f"The widest gap in chance between {groups} is {listing(sizes)}."
    return "Not decided. There are no two groups to compare."


def _basis(summary: Summary, population: TablePopulation) -> str:
    said = ["This takes the scores as true probabilities."]
    if population.calibration is not None:
        said = ["This rests on rates fitted to past cases, and new people will differ somewhat."]
    if held := summary.held_out:
        said.append(
            "On past cases that were held back, the gap was "
            f"{gap_words(held.true_positive_gap)} for positives and "
            f"{gap_words(held.false_positive_gap)} for negatives. Luck alone widens the gaps of "
            "small groups."
        )
    if summary.gap:
        said.append(f"A gap of {points(summary.gap)} was allowed.")
    if summary.left_out:
        small = count(len(summary.left_out), "small group is", "small groups are")
        said.append(f"{small} not covered by the guarantee.")
    return " ".join(said)


def _efficiency(summary: Summary) -> str:
    return (
        f"Of the places, {decimal(summary.efficiency)} are expected to reach positives. Going by "
        f"score alone would reach {decimal(summary.greedy_efficiency)}, and a plain lottery "
        f"{decimal(summary.uniform_efficiency)}."
    )


def _chart(groups: Sequence[GroupRates], covered: Sequence[GroupRates]) -> Chart:
    """The groups at the two ends of a gap are marked."""
    ends = set()
    for rate_of in _RATES.values():
        rates = {row.group: rate for row in covered if (rate := rate_of(row)) is not None}
        if gap(rates.values()):
            ends |= {min(rates, key=rates.__getitem__), max(rates, key=rates.__getitem__)}
    inside = {row.group for row in covered}
    lines = [
        ChartLine(
            f"{group_label(row.group)} ({people(row.people)}"
            + (")" if row.group in inside else ", not covered)"),
            [chance_bar(row.true_positive_rate), chance_bar(row.false_positive_rate)],
            row.group in ends,
        )
        for row in sorted(groups, key=lambda row: -row.people)
    ]
    return Chart("The chance of a place in each group.", lines, ["Positives", "Negatives"])


def _cost(summary: Summary) -> str:
    cost = f"Against going by score alone, this rule costs {percent(summary.cost)}."
    if limiting := listing(list(map(group_name, summary.limiting_groups))):
        cost += f" The limit is set by {limiting}, where the scores tell the least."
    return cost
