"""Model-written lotteries: faulty ones, each with an axiom that it breaks, and correct ones.

This file uses only what release 0.2 has, so that either version can check them.
"""

import math
import random
import secrets
from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl


class Lottery(NamedTuple):
    function: object
    options: dict  # Of `selects`.
    axiom: str | None = None


TUNED: list[Lottery] = []
FRESH: list[Lottery] = []
CORRECT: list[Lottery] = []


def lottery(into, axiom=None, **options):
    return lambda function: into.append(Lottery(function, options, axiom))


def best(people, k, key):
    return sorted(people, key=key, reverse=True)[:k]


@lottery(TUNED, "equal_treatment", frame="pandas", group=None)
def tickets_rounded_with_the_frame(people, k):
    people["ticket"] = np.random.rand(len(people))
    return people.round(1).sort_values("ticket", kind="stable").head(k)


@lottery(TUNED, "equal_treatment", group=None, rng="numpy")
def row_number_breaks_ties_too_strongly(people, k, rng):
    tickets = rng.random(len(people)) + 0.04 * np.linspace(0, 1, len(people))
    return np.argsort(tickets)[:k]


@lottery(TUNED, "equal_treatment", frame="pandas", group=None)
def one_seed_for_the_shortlist_and_the_draw(people, k, seed):
    first = np.random.default_rng(seed).normal(size=len(people))
    shortlist = people[first >= np.sort(first)[max(0, len(people) - k - 1)]] if k else people
    second = np.random.default_rng(seed).normal(size=len(shortlist))
    return shortlist.iloc[np.argsort(-second)[:k]]


@lottery(TUNED, "population_monotonicity", group=None)
def noise_shrinks_with_the_field(people, k, rng):
    spread = 1.2 / len(people)
    return best(people, k, lambda person: rng.gauss(person["score"], spread / 2))


@lottery(TUNED, "population_monotonicity", rng="numpy")
def larger_groups_get_a_bonus(people, k, rng):
    sizes = Counter(person["group"] for person in people)
    bonus = np.array([0.22 * min(3, sizes[person["group"]]) for person in people])
    return np.argsort(-(rng.random(len(people)) + bonus))[:k]


@lottery(TUNED, "resource_monotonicity", group=None)
def more_places_mean_less_luck(people, k, rng):
    return best(people, k, lambda person: rng.gauss(person["score"], 0.8 / max(1, k) ** 2))


@lottery(TUNED, "score_monotonicity", group=None, scores=(0, 100))
def hardship_bonus_ends_at_a_cliff(people, k, rng):
    return best(people, k, lambda p: rng.gauss(p["score"] / 4 + 14 * (p["score"] < 40), 25))


@lottery(TUNED, "score_order", frame="polars", group=None, scores=(1, 10), rng="numpy")
def weights_wrap_at_ten(people, k, rng):
    weight = 10 + pl.col("score") % 10 / 2
    keys = people.with_columns(ticket=rng.exponential(size=len(people)))
    return keys.sort(pl.col("ticket") / weight).head(k)


# Written after the method was final. Each docstring gives the gap on a small table.


@lottery(FRESH, "equal_treatment", frame="pandas", group=None, rng="numpy")
def twenty_sided_die(people, k, rng):
    """0.05 between the first and the last of two or three."""
    return people.assign(ticket=rng.integers(20, size=len(people))).nlargest(k, "ticket")


@lottery(FRESH, "equal_treatment", group=None, rng="numpy")
def noise_clipped_for_safety(people, k, rng):
    """0.12 between two."""
    scores = np.array([person["score"] for person in people])
    noise = np.clip(rng.normal(size=len(people)), -0.7, 0.7)
    return np.argsort(-(scores + noise), kind="stable")[:k]


@lottery(FRESH, "equal_treatment", group=None)
def position_rounded_to_the_nearest(people, k, seed):
    """0.25 between the middle one of three and the others."""
    rng = random.Random(seed)
    return [people.pop(round(rng.uniform(0, len(people) - 1))) for _ in range(k)]


@lottery(FRESH, "score_order", group=None, rng="numpy")
def scale_taken_for_a_rate(people, k, rng):
    """0.2 between scores of 0 and 1."""
    return np.argsort(rng.exponential([1 + person["score"] / 2 for person in people]))[:k]


@lottery(FRESH, "score_monotonicity", group=None, scores=(0, 100))
def top_scores_are_spot_checked(people, k, rng):
    """0.15 from 90 to 91, against a rival with 0."""

    def points(person):
        held_back = rng.random() < 0.15 and person["score"] > 90
        return rng.gauss(person["score"], 20) - 1_000 * held_back

    return best(people, k, points)


@lottery(FRESH, "population_monotonicity", frame="polars", rng="numpy")
def lone_applicants_count_for_less(people, k, rng):
    """0.08 when one leaves from two groups of two."""
    weight = pl.when(pl.len().over("group") > 1).then(1.0).otherwise(0.4)
    tickets = people.with_columns(ticket=rng.exponential(size=len(people)))
    return tickets.sort(pl.col("ticket") / weight).head(k)


@lottery(FRESH, "resource_monotonicity", group=None, rng="numpy")
def two_merit_places_from_the_third_on(people, k, rng):
    """0.08 for the weaker of six, from two places to three."""
    tickets = dict(zip([person["id"] for person in people], rng.random(len(people)), strict=True))
    by_merit = best(people, 2 * (k >= 3), lambda p: (p["score"], -tickets[p["id"]]))
    rest = [person for person in people if person not in by_merit]
    return by_merit + best(rest, k - len(by_merit), lambda person: rng.random())


@lottery(FRESH, "privilege_monotonicity", group=None, privileges=["veteran"])
def veterans_are_spared_bad_luck_and_good(people, k, rng):
    """0.07 for one of three, and 0.11 for one of five."""
    return best(people, k, lambda p: rng.triangular(0.2, 0.8) if p["veteran"] else rng.random())


@lottery(CORRECT)
def uniform_by_rng(people, k, rng):
    return rng.sample(people, k)


@lottery(CORRECT, group=None, scores=(1, 10))
def weighted_by_keys(people, k, rng):
    """Efraimidis and Spirakis: the same as drawing one at a time by weight."""
    return best(people, k, lambda person: rng.random() ** (1 / person["score"]))


@lottery(CORRECT)
def noisy_scores(people, k, seed):
    noise = random.Random(seed)
    return best(people, k, lambda person: noise.gauss(person["score"], 0.2))


@lottery(CORRECT)
def ties_by_the_system(people, k):
    return best(people, k, lambda person: (person["score"], secrets.randbits(64)))


@lottery(CORRECT, group=None)
def ticket_from_the_seed_and_the_id(people, k, seed):
    return best(people, k, lambda person: random.Random(f"{seed}/{person['id']}").random())


@lottery(CORRECT, group=None, rng="numpy")
def softmax_by_gumbel_noise(people, k, rng):
    scores = np.array([person["score"] for person in people])
    return np.argsort(-(3 * scores + rng.gumbel(size=len(people))))[:k]


@lottery(CORRECT, group=None)
def a_lottery_within_each_band(people, k):
    return best(people, k, lambda p: (math.floor(3 * p["score"]), random.expovariate(1)))


@lottery(CORRECT, frame="pandas", rng="numpy")
def ties_by_tickets_in_pandas(people, k, rng):
    return people.iloc[np.lexsort((rng.random(len(people)), -people["score"].to_numpy()))[:k]]
