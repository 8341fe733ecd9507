"""A comparison as the cells and sentences that the terminal and the page both show."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from allocators import Q
from allocators.labels import group_name
from allocators.numbers import ZERO
from axioms import Measurement
from axioms.reporting import count, decimal, frequency, listing, people, places, subject
from fairaxioms.decisions.comparison import Comparison, Side, Switch
from fairaxioms.population.affected import Party, names

_MOST_GROUPS = 12
_MOST_NAMES = 3


class TitledRows(NamedTuple):
    """Rows of a label and one cell for each rule."""

    title: str
    rows: list[list[str]]


def percent(value: Q | None) -> str:
    return "undefined" if value is None else f"{decimal(100 * value)}%"


def points(value: Q) -> str:
    """A difference between two chances or rates."""
    if not value:
        return "none"
    return f"{decimal(100 * value)} {'point' if 100 * value == 1 else 'points'}"


def achievements(comparison: Comparison) -> TitledRows | None:
    if not comparison.profiles:
        return None
    best, profiles = comparison.greedy_efficiency, comparison.profiles
    half = " (half of the people)" * (comparison.measured[0].measurements.k is None)
    costs = [
        None if not best or p.efficiency is None else 1 - p.efficiency / best for p in profiles
    ]
    figures: dict[str, tuple[Callable[[Q], str], list[Q | None]]] = {
        "places that reach positives": (decimal, [p.efficiency for p in profiles]),
        "cost against going by score alone": (percent, costs),
        "mean score of the winners": (decimal, [p.mean_score for p in profiles]),
        "gap in true-positive rates": (points, [p.true_positive_gap for p in profiles]),
        "gap in false-positive rates": (points, [p.false_positive_gap for p in profiles]),
        "gap in the groups' mean chances": (points, [p.mean_share_gap for p in profiles]),
    }
    rows = [
        [label, *("-" if value is None else show(value) for value in values)]
        for label, (show, values) in figures.items()
        if any(value is not None for value in values)
    ]
    if rows and any(p.draws for p in profiles):
        rows.append(
            [
                "draws that these are sampled from",
                *(f"{p.draws:,}" if p.draws else "-" for p in profiles),
            ]
        )
    return TitledRows(f"With {count(comparison.k, 'place')}{half}", rows) if rows else None


def paradoxes(comparison: Comparison) -> Iterator[TitledRows]:
    """One section for each axiom, without the rows in which no rule has anything to show."""
    cells: dict[str, Callable[[Measurement], str]] = {
        "steps that fail": frequency,
        "worst gap": worst,
        "deepest fall between two budgets": deepest,
        "people who lose in the worst step": lambda r: f"{int(r.losers):,}" if r.losers else "",
        "places that they lose": lambda r: decimal(r.places_lost) if r.places_lost else "",
    }
    by_rule = [{one.axiom: one for one in results} for results, _ in comparison.measured]
    for axiom in dict.fromkeys(result.axiom for result in comparison.results):
        rows: list[list[str]] = []
        for label, cell in cells.items():
            absent = "" if rows else "not measured"
            shown = [cell(own[axiom]) if axiom in own else absent for own in by_rule]
            if any(shown):
                label = label if rows or comparison.measured[0].population else "violation"
                rows.append([label, *(one or "-" for one in shown)])
        yield TitledRows(axiom, rows)


def worst(result: Measurement) -> str:
    if not (result.worst and (found := result.counterexample)):
        return ""
    gap = places(result.worst) if found.breaches[0].total else points(result.worst)
    return gap if result.exhaustive else f"at least {gap}"


def deepest(result: Measurement) -> str:
    if not (result.drop and result.drop.fall):
        return ""
    return "at least " * (not result.drop.exhaustive) + points(result.drop.fall)


class SwitchStory(NamedTuple):
    headline: str
    table: list[list[str]]
    extremes: list[str]


def switch_story(comparison: Comparison, switch: Switch) -> SwitchStory:
    lead = f"From {comparison.profiles[0].rule} to {switch.rule}"
    lead += " (as far as the draws show)" * switch.sampled
    if not switch.shifts:
        return SwitchStory(f"{lead}, nobody's chance changes.", [], [])
    headline = f"{lead}, {_side(switch.side(1), 'gain')}, and {_side(switch.side(-1), 'lose')}."
    table = [["group", "people who gain", "people who lose", "change in places"]]
    groups = switch.by_group()
    for group in list(groups)[:_MOST_GROUPS]:
        gain, loss = groups[group].side(1), groups[group].side(-1)
        net = gain.places - loss.places
        cells = f"{gain.people:,}", f"{loss.people:,}", "+" * (net > 0) + decimal(net)
        table.append([group_name(group), *cells])
    if len(groups) > _MOST_GROUPS:
        table.append([f"and {len(groups) - _MOST_GROUPS:,} more", "", "", ""])
    return SwitchStory(headline, table, list(_extremes(switch)))


def _side(side: Side, verb: str) -> str:
    if not side.people:
        return f"nobody {verb}s"
    return f"{people(side.people)} {verb}{'s' * (side.people == 1)} {places(side.places)}"


def _extremes(switch: Switch) -> Iterator[str]:
    population, shifts = switch.population, switch.shifts
    for what, sign, shift in (("loss", -1, shifts[0]), ("gain", 1, shifts[-1])):
        if sign * (shift.other - shift.first) > 0:
            bucket = population.instance.buckets[shift.position]
            party = Party(bucket, shift.position, ZERO, True, shift.first, shift.other)
            yield (
                f"The largest {what} is from a chance of {percent(shift.first)} to "
                f"{percent(shift.other)}, for {subject(bucket)}: "
                f"{listing(names(party, population, _MOST_NAMES))}."
            )
