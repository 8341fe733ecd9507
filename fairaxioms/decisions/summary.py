"""What an allocation of a table amounts to, as data."""

from dataclasses import dataclass
from typing import Any

from allocators import Allocation, Q, Rule, greedy
from allocators.geometry import limiting_groups
from allocators.labels import Group
from allocators.numbers import readable
from allocators.rules.claims import BuiltinRule
from allocators.rules.small_groups import inner_rule
from axioms import __version__
from axioms.reporting import count
from fairaxioms.decisions.guarantee import (
    allocation_warnings,
    concessions,
    covered_part,
    gap_of,
    left_out,
    min_group_of,
)
from fairaxioms.decisions.held_out import HeldOut, hold_out
from fairaxioms.decisions.rates import GroupRates, RateGaps, group_rates
from fairaxioms.decisions.shares import rule_name
from fairaxioms.population.loading import TablePopulation


@dataclass(frozen=True)
class Summary(RateGaps):
    rule: str
    k: Q
    people: Q
    groups: tuple[GroupRates, ...]
    efficiency: Q  # the places that are expected to go to positives
    greedy_efficiency: Q
    uniform_efficiency: Q
    limiting_groups: tuple[Group, ...]  # empty unless the rule is optimal and costs something
    held_out: HeldOut | None
    notes: tuple[str, ...]  # what was conceded, and where the probabilities come from
    warnings: tuple[str, ...]
    gap: Q | None = None  # that was allowed
    min_group: int | None = None
    left_out: tuple[Group, ...] = ()  # of the guarantee, but not of `groups` or the two gaps below

    @property
    def cost(self) -> Q:
        """The part of greedy's efficiency that is given up."""
        return 1 - self.efficiency / self.greedy_efficiency if self.greedy_efficiency else Q(0)

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON, with exact numbers as strings."""
        gaps = ("true_positive_gap", "false_positive_gap")
        rates = ("true_positive_rate", "false_positive_rate")
        efficiencies = ("efficiency", "greedy_efficiency", "uniform_efficiency", "cost")
        held_out = self.held_out and {
            **_numbers(self.held_out, "people", *gaps),
            "groups": [
                {"group": group, **dict(zip(rates, map(_number, signature), strict=True))}
                for group, signature in self.held_out.rates.items()
            ],
        }
        return {
            "format": 1,
            "version": __version__,
            "rule": self.rule,
            **_numbers(self, "k", "people", *efficiencies, *gaps, "gap"),
            "min_group": self.min_group,
            "left_out": list(self.left_out),
            "groups": [
                {"group": row.group, **_numbers(row, "people", "places", "mean_share", *rates)}
                for row in self.groups
            ],
            "limiting_groups": list(self.limiting_groups),
            "held_out": held_out,
            "notes": list(self.notes),
            "warnings": list(self.warnings),
        }


def summarize_allocation(
    population: TablePopulation, rule: Rule, k: Q, allocation: Allocation
) -> Summary:
    instance = population.instance
    groups = group_rates(allocation)
    inner, covered = inner_rule(rule), covered_part(rule, allocation)
    keeps = inner.keeps if isinstance(inner, BuiltinRule) else ()
    held_out = None
    if covered and population.calibration is not None:
        held_out = hold_out(
            population.calibration, covered.instance.groups, inner, k / instance.size
        )
    warnings = allocation_warnings(population, rule, allocation)
    if covered and held_out and held_out.is_lottery != (len(set(covered)) == 1):
        if held_out.is_lottery:
            warnings.append(
                "The gap on held-out history could not be measured: with half of the history, the "
                "rule is a plain lottery. Usually a group is too small for its own curve."
            )
        held_out = None  # Only one of the two is a plain lottery, so it says nothing of the other.
    if miss := sum(group.places for group in groups) - k:
        warnings.append(f"The rule's floats miss k by {readable(abs(miss))}: they cannot be drawn.")
    warnings += order_warnings(rule)
    if "population_monotonicity" not in keeps or inner is not rule:
        warnings.append(
            f"Withdrawals {'can' if keeps else 'may'} lower other people's chances if you "
            "allocate again without those who left. To refill places, use a waiting list."
        )
    return Summary(
        rule=rule_name(rule),
        k=k,
        people=instance.size,
        groups=groups,
        efficiency=allocation.efficiency,
        greedy_efficiency=greedy(population.unpooled, k).efficiency,
        uniform_efficiency=k * instance.positives / instance.size,
        limiting_groups=_limiting(covered) if covered and "optimality" in keeps else (),
        held_out=held_out,
        notes=notes_on(population, rule),
        warnings=tuple(warnings),
        gap=gap_of(rule),
        min_group=min_group_of(rule),
        left_out=left_out(rule, instance),
    )


def _limiting(optimum: Allocation) -> tuple[Group, ...]:
    instance, k = optimum.instance, optimum.spent
    costly = optimum.efficiency < greedy(instance, k).efficiency
    return tuple(limiting_groups(instance, k)) if costly else ()


def order_warnings(rule: Rule) -> list[str]:
    rule = inner_rule(rule)
    if isinstance(rule, BuiltinRule) and "score_order" not in rule.keeps:
        return ["Inside a group, this rule can give a better score a lower share."]
    return []


def notes_on(population: TablePopulation, rule: Rule) -> tuple[str, ...]:
    return (*concessions(rule, population.instance), basis(population))


def basis(population: TablePopulation) -> str:
    """Where the probabilities come from, and so what any guarantee is about."""
    columns = population.columns
    if columns.tiers is not None:
        return (
            f"The tiers in the column {columns.tiers!r} are served from the lowest number up. "
            "Inside a tier, everyone has the same chance."
        )
    if columns.score is None:
        return "Everyone has the same chance."
    if population.calibration is None:
        subject = "One minus each score" if columns.lower_is_better else "Each score"
        text = f"{subject} is taken as a probability. The rates are exact if those are right."
        before, after = len(population.unpooled.buckets), len(population.instance.buckets)
        if after < before:
            text += (
                f" {before:,} distinct scores were pooled into {count(after, 'band')}, and the "
                "people in a band have the same chance."
            )
        return text
    history = population.calibration.history
    return (
        f"Scores were calibrated per group on {history.people.sum():,} outcomes, of which "
        f"{history.positives.sum():,} are positive. The guarantee is about these fitted rates, "
        "not about how the people will really turn out."
    )


def _numbers(owner: object, *names: str) -> dict[str, str | None]:
    return {name: _number(getattr(owner, name)) for name in names}


def _number(value: object) -> str | None:
    return None if value is None else str(value)
