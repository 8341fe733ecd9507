"""The one list of warnings about a table, for every command, function and page."""

from collections.abc import Iterator

from allocators import Allocation, Instance, Q
from allocators.geometry import is_mixed
from allocators.labels import group_name
from axioms.declarations import ScoreView
from axioms.reporting import listing, people
from fairaxioms.population.doubts import REMEDIES
from fairaxioms.population.loading import TablePopulation
from fairaxioms.population.parties import PartyTable

_ROUNDING = Q(1, 10**9)  # of a rule that works in floats


class Headline(str):
    """A warning that matters more than the summary, and so comes before it."""


def table_warnings(
    population: TablePopulation | PartyTable, allocation: Allocation | None = None
) -> list[str]:
    """All that the table's owner should look at, with any `Headline` first.

    Give the `allocation` that was decided on, if there is one: a rule that asks less than
    equalized odds may make use of the scores where no rule that meets it can. It may be of only
    the groups that the rule covers.
    """
    if isinstance(population, PartyTable):
        return population.audit_warnings()
    if isinstance(population.instance, ScoreView) or population.columns.score is None:
        return list(population.warnings)  # The others are about shares under equalized odds.
    return [
        *_no_effect(population, allocation),
        *population.warnings,
        *_empty_guarantee(population),
    ]


def _no_effect(population: TablePopulation, allocation: Allocation | None) -> Iterator[str]:
    """A group with one probability has equal rates for positives and negatives, so all must."""
    instance = population.instance if allocation is None else allocation.instance
    single = (group for group in instance.groups if len(instance.buckets_of(group)) == 1)
    flat = [group for group in single if is_mixed(instance, group)]
    if not flat or (allocation is not None and _beats_a_lottery(allocation)):
        return
    after, remedies = "", REMEDIES
    if population.calibration is not None:
        after = " after calibration"
    elif all(len(population.unpooled.buckets_of(group)) > 1 for group in flat):
        after, remedies = " once pooled", "Use more --bands."
    if len({bucket.probability for bucket in instance.buckets}) == 1:
        remedies = f"Check the column {population.columns.score!r}. {remedies}"
    named = [f"{group_name(group)} ({people(instance.totals(group).size)})" for group in flat]
    yield Headline(
        f"Scores had no effect under equalized odds: {'each of ' * (len(flat) > 1)}the "
        f"group{'s' * (len(flat) > 1)} {listing(named)} has only one probability{after}, which "
        f"holds every group to the rates of a plain lottery. {remedies}"
    )


def _beats_a_lottery(allocation: Allocation) -> bool:
    instance = allocation.instance
    by_lot = allocation.spent * instance.positives / instance.size
    return abs(allocation.efficiency - by_lot) > _ROUNDING * by_lot


def _empty_guarantee(population: TablePopulation) -> Iterator[str]:
    instance = population.unpooled
    if population.calibration is None and all(b.probability in (0, 1) for b in instance.buckets):
        yield (
            "Every score is 0 or 1. These look like decisions and not probabilities, and "
            "equalized odds then says nothing about who is really a positive. Give a model's "
            "probabilities, or past outcomes with --outcome or --history."
        )
    if _nothing_to_compare(instance):
        yield "No rate is defined in two groups, so equalized odds had nothing to compare."


def _nothing_to_compare(instance: Instance) -> bool:
    totals = list(map(instance.totals, instance.groups))
    with_positives = sum(total.positives > 0 for total in totals)
    with_negatives = sum(total.negatives > 0 for total in totals)
    return len(totals) > 1 and max(with_positives, with_negatives) < 2
