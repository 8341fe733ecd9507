"""Asking less than exact equalized odds for every group: `gap` and `min_group`."""

from allocators import Allocation, InputError, Instance, Q, Rule, eo_within, exact
from allocators.errors import at
from allocators.labels import Group, group_name
from allocators.numbers import is_whole
from allocators.rules.small_groups import WithMinGroup, inner_rule
from allocators.rules.within import WithinGap
from axioms.reporting import listing, people
from fairaxioms.population.loading import TablePopulation
from fairaxioms.population.warnings import Headline, table_warnings

_MOST_NAMED = 50


def default_rule(named: object, gap: object, tiers: str | None = None) -> str:
    """The rule to use if none is `named`. A gap makes it `eo_within`, and goes with no other."""
    if gap is None:
        return "eo_ranked" if tiers is None else "uniform"
    within = eo_within(gap)
    if named is not None:
        raise InputError(
            "A gap chooses the rule, so --gap cannot go with --rule (in Python, gap= with rule=). "
            "Leave one of them out."
        )
    return within.__name__


def with_min_group(rule: Rule, min_group: object) -> Rule:
    if min_group is None:
        return rule
    problem = "--min-group (in Python, min_group=) is a whole number of people, 1 or more"
    with at(problem):
        least = exact(min_group)
    if isinstance(min_group, bool) or least < 1 or not is_whole(least):
        raise InputError(f"{problem}, not {min_group}.")
    return WithMinGroup(rule, int(least))


def gap_of(rule: Rule) -> Q | None:
    inner = inner_rule(rule)
    return inner.gap if isinstance(inner, WithinGap) else None


def min_group_of(rule: Rule) -> int | None:
    return rule.min_group if isinstance(rule, WithMinGroup) else None


def left_out(rule: Rule, instance: Instance) -> tuple[Group, ...]:
    return rule.left_out(instance) if isinstance(rule, WithMinGroup) else ()


def covered_part(rule: Rule, allocation: Allocation) -> Allocation | None:
    """The shares of the groups that were not left out, if there are any."""
    if not isinstance(rule, WithMinGroup):
        return allocation
    whole = allocation.instance
    if (part := rule.split(whole)[0]) is None:
        return None
    return Allocation._of(part, (s for group in part.groups for s in allocation[whole.span(group)]))


def allocation_warnings(
    population: TablePopulation, rule: Rule, allocation: Allocation
) -> list[str]:
    """The table's warnings, as they bear on the groups that the rule covers."""
    if (covered := covered_part(rule, allocation)) is not None:
        return table_warnings(population, covered)
    nobody = Headline(
        f"Every group has fewer than {people(min_group_of(rule))}, so all are left out of the "
        "guarantee and the rule played no part. Lower --min-group."
    )
    return [nobody, *table_warnings(population, allocation)]


def concessions(rule: Rule, instance: Instance) -> list[str]:
    """What was given up, in words."""
    notes = []
    if gap := gap_of(rule):
        notes.append(
            f"A gap of up to {float(100 * gap):.10g} percentage points between groups is allowed, "
            "in the true-positive rate and in the false-positive rate."
        )
    if (least := min_group_of(rule)) is None:
        return notes
    small = left_out(rule, instance)
    if not small:
        return [*notes, f"No group has fewer than {people(least)}, so none is left out."]
    named = [f"{group_name(group)} ({people(instance.totals(group).size)})" for group in small]
    notes.append(
        f"Left out of the guarantee, with fewer than {people(least)}: "
        f"{listing(named, _MOST_NAMED)}. Such a group gets places in proportion to its size, "
        "best scores first."
    )
    return notes
