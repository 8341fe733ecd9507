"""A draw or a waiting list as it was asked for, and the one way to carry it out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from allocators import InputError, Rule, greedy
from allocators.lotteries.randomness import Seed
from allocators.lotteries.waiting import estimate_seconds, quick_bands
from axioms.reporting import count
from fairaxioms.decisions.columns import Decision, draw_people, rank_people, shares_to_draw
from fairaxioms.decisions.guarantee import allocation_warnings
from fairaxioms.decisions.offers import find_declined, offer_places
from fairaxioms.population.loading import TablePopulation

Kind: TypeAlias = Literal["draw", "waitlist"]


@dataclass(frozen=True)
class Plan:
    """With a population, this settles the result. A record holds all of it."""

    kind: Kind
    rule: Rule
    seed: Seed
    k: object = None  # which a waiting list can do without
    declined: tuple[str, ...] | None = None  # ids


@dataclass(frozen=True)
class Waiting:
    """Whom to tell about a long wait: in words before it, and as (done, total) during it."""

    announce: Callable[[float, str], None] = lambda seconds, words: None
    progress: Callable[[int, int], None] = lambda done, total: None


def sharing_rule(population: TablePopulation, rule: Rule) -> Rule:
    """Tiers are buckets of falling probability, which `greedy` serves in turn and each by lot."""
    return greedy if population.tiers else rule


def carry_out(population: TablePopulation, plan: Plan, waiting: Waiting) -> Decision:
    rule = sharing_rule(population, plan.rule)
    if plan.kind == "draw":
        allocation = shares_to_draw(rule, population.instance, plan.k)
        return draw_people(population, allocation, plan.seed)
    offer = _prepare_offer(population, plan)  # so that a mistake does not wait for the ranking
    waiting.announce(*expected_wait(population, rule))
    return offer(rank_people(population, rule, plan.seed, waiting.progress))


def offer_again(ranked: Decision, plan: Plan) -> Decision:
    """The same waiting list with another number of places, or after others have declined."""
    return _prepare_offer(ranked.population, plan)(ranked)


def _prepare_offer(population: TablePopulation, plan: Plan) -> Callable[[Decision], Decision]:
    if plan.k is None:
        if plan.declined is not None:
            raise InputError("--declined moves down the list to fill k places, so it needs -k.")
        return lambda ranked: ranked
    allocation = shares_to_draw(sharing_rule(population, plan.rule), population.instance, plan.k)
    declined = None if plan.declined is None else find_declined(population, plan.declined)
    return lambda ranked: offer_places(ranked, allocation, declined)


def warnings_of(decision: Decision, rule: Rule) -> list[str]:
    """The warnings about the table, then those about the columns that were added to it."""
    population, allocation = decision.population, decision.allocation
    if allocation is None:
        allocation = rule(population.instance, population.instance.size / 2)
    return [*allocation_warnings(population, rule, allocation), *decision.warnings()]


def expected_wait(population: TablePopulation, rule: Rule) -> tuple[float, str]:
    """The seconds that a waiting list will take, and the same in words, with what shortens it."""
    seconds = estimate_seconds(rule, population.instance)
    if seconds < 90:
        wait = count(max(1, round(seconds) if seconds < 10 else 5 * round(seconds / 5)), "second")
    else:
        wait = count(round(seconds / 60), "minute")
    words = f"Ranking will take about {wait}, to within a factor of three."
    if population.columns.score is None:
        return seconds, words
    remedy = "Fewer groups or distinct scores shorten it, as do scores rounded to a few decimals"
    if population.calibration is None and (bands := quick_bands(population.instance)):
        remedy += f", or --bands {bands} (in Python, bands={bands}) at some cost in efficiency"
    return seconds, f"{words} {remedy}."
