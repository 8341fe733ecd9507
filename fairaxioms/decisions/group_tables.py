"""The tables of an allocation or a lottery, which the terminal and the page both show."""

from collections.abc import Sequence

from allocators import Q
from allocators.labels import group_name
from axioms.reporting import TextTable
from fairaxioms.decisions.rates import GroupRates
from fairaxioms.decisions.winners import GroupWinners, TierWinners


def rates_table(groups: Sequence[GroupRates]) -> TextTable:
    rows = [
        ["group", "people", "places", "mean share", "true-positive rate", "false-positive rate"]
    ]
    for row in groups:
        rates = row.mean_share, row.true_positive_rate, row.false_positive_rate
        sizes = f"{int(row.people):,}", amount(row.places)
        rows.append([group_name(row.group), *sizes, *map(percent, rates)])
    return TextTable(rows)


def tiers_table(tiers: Sequence[TierWinners]) -> TextTable:
    rows = [["tier", "people", "chance", "selected"]]
    for tier, size, share, won in tiers:
        rows.append([str(tier), f"{size:,}", percent(share), f"{won or 0:,}"])
    return TextTable([row[:2] for row in rows] if tiers[0].won is None else rows)


def winners_table(groups: Sequence[GroupWinners]) -> TextTable:
    rows = [["group", "people", "expected", "selected"]]
    for group, size, expected, won in groups:
        rows.append([group_name(group), f"{int(size):,}", amount(expected), f"{won:,}"])
    return TextTable(rows)


def amount(value: Q) -> str:
    return f"{float(value):,.2f}"


def percent(value: Q | None) -> str:
    """Two decimals, except that what is not 0 never looks like 0."""
    if value is None:
        return "undefined"
    return "under 0.01%" if 0 < value < Q(1, 10_000) else f"{float(value):.2%}"
