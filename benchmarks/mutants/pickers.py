"""Rules that pick people, each with one planted fault. They are model-written."""

import hashlib
import math
from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from axioms import selects


class Picker(NamedTuple):
    rule: object
    axiom: str  # One that the fault breaks, and that the intended rule keeps.


TUNED: list[Picker] = []
FRESH: list[Picker] = []


def fault(axiom, into=TUNED, **options):
    return lambda function: into.append(Picker(selects(function, **options), axiom))


def ranked(people):
    return sorted(people, key=lambda person: -person["score"])


@fault("feasibility", frame="pandas")
def cutoff_lets_ties_in(people, k):
    return people[people["score"].rank(method="min", ascending=False) <= k]


@fault("score_order", scores=(0, 100))
def scores_sorted_as_text(people, k):
    return sorted(people, key=lambda person: str(person["score"]), reverse=True)[:k]


@fault("score_order")
def zero_is_taken_for_missing(people, k):
    return sorted(people, key=lambda person: -(person["score"] or 0.5))[:k]


@fault("score_order", scores=(0, 1000))
def scores_overflow_a_byte(people, k):
    scores = np.array([person["score"] // 3 for person in people]).astype(np.uint8)
    exact = np.array([person["score"] for person in people])
    return np.lexsort((exact, scores))[::-1][:k]


@fault("score_order", frame="polars")
def rounded_before_sorting(people, k):
    return people.sort(pl.col("score").round(2), descending=True, maintain_order=True).head(k)


@fault("feasibility")
def duplicates_dropped_by_content(people, k):
    return list({(p["group"], p["score"]): p for p in ranked(people)}.values())[:k]


@fault("feasibility")
def quotas_rounded_one_by_one(people, k):
    sizes = Counter(person["group"] for person in people)
    return [
        winner
        for group, size in sizes.items()
        for winner in ranked([p for p in people if p["group"] == group])[
            : round(k * size / len(people))
        ]
    ]


@fault("resource_monotonicity")
def shortlist_grows_with_the_budget(people, k):
    shortlist = ranked(people)[: math.ceil(1.5 * k)]
    return sorted(shortlist, key=lambda person: person["group"])[:k]


@fault("population_monotonicity", frame="pandas")
def scores_centred_within_groups(people, k):
    centred = people["score"] - people.groupby("group")["score"].transform("mean")
    return people.loc[centred.sort_values(ascending=False, kind="stable").index[:k]]


@fault("consistency")
def ties_broken_by_a_hash_of_the_position(people, k):
    def key(position):
        return -people[position]["score"], hashlib.sha256(bytes([position % 256])).digest()

    return sorted(range(len(people)), key=key)[:k]


@fault("score_monotonicity", scores=(0, 100), columns={"income": (0, 90_000)})
def bonus_lost_at_a_cliff(people, k):
    def points(person):
        return person["score"] + 12 * (person["income"] < 18_500 and person["score"] < 65)

    return sorted(people, key=lambda person: -points(person))[:k]


@fault("privilege_monotonicity", group=None, privileges=["veteran"])
def reserve_acts_as_a_cap(people, k):
    order = ranked(people)
    veterans = [person for person in order if person["veteran"]]
    cap = max(2, k // 2)
    return [*(p for p in order if p not in veterans[cap:]), *veterans[cap:]][:k]


@fault("no_justified_envy", group=None, privileges=["veteran", "disabled"])
def two_privileges_cancel(people, k):
    return sorted(people, key=lambda p: -p["score"] - 0.1 * (p["veteran"] ^ p["disabled"]))[:k]


@fault("score_order")
def last_page_is_never_read(people, k):
    read = max(12, len(people) // 12 * 12)
    return (ranked(people[:read]) + people[read:])[:k]


@fault("equal_treatment", group=None)
def byte_modulo_entrants(people, k, rng):
    return [people.pop(rng.getrandbits(8) % len(people)) for _ in range(k)]


@fault("equal_treatment", group=None)
def shuffle_swaps_with_anyone(people, k, rng):
    for i in range(len(people)):
        j = rng.randrange(len(people))
        people[i], people[j] = people[j], people[i]
    return people[:k]


@fault("equal_treatment", group=None, scores=(1, 10))
def weighted_draw_off_by_one(people, k, rng):
    winners = []
    for _ in range(k):
        ticket = rng.randint(0, sum(person["score"] for person in people))
        for person in people:
            ticket -= person["score"]
            if ticket <= 0:
                break
        winners.append(person)
        people.remove(person)
    return winners


@fault("feasibility", group=None)
def drawn_with_replacement(people, k, rng):
    return rng.choices(people, k=k)


@fault("population_monotonicity", rng="numpy")
def group_weighted_by_size_twice(people, k, rng):
    winners = []
    for _ in range(k):
        sizes = Counter(person["group"] for person in people)
        tickets = [group for group, size in sizes.items() for _ in range(size * size)]
        group = tickets[rng.integers(len(tickets))]
        winners.append(ranked([p for p in people if p["group"] == group])[0])
        people.remove(winners[-1])
    return winners


@fault("score_order", group=None, scores=(1, 10), rng="numpy")
def weighted_keys_with_the_wrong_power(people, k, rng):
    keys = rng.random(len(people)) ** np.array([person["score"] for person in people])
    return np.argsort(-keys)[:k]


# Written after the search was tuned on those above.


@fault("score_order", FRESH, frame="pandas", scores=(0, 100))
def filtered_rows_indexed_by_old_positions(people, k):
    passed = people[people["score"] >= 40]
    if len(passed) < k:
        return people.nlargest(k, "score")
    return people.iloc[(-passed["score"].to_numpy()).argsort(kind="stable")[:k]]


@fault("feasibility", FRESH)
def ids_matched_by_prefix(people, k):
    wanted = tuple(person["id"] for person in ranked(people)[:k])
    return [person["id"].startswith(wanted) for person in people]


@fault("resource_monotonicity", FRESH, scores=(0, 100), privileges=["rural"])
def reserve_starts_at_ten_places(people, k):
    order = ranked(people)
    reserved = [person for person in order if person["rural"]][: 3 * (k >= 10)]
    return reserved + [person for person in order if person not in reserved][: k - len(reserved)]


@fault("population_monotonicity", FRESH, frame="polars", columns={"years": (0, 40)})
def columns_scaled_by_their_maximum(people, k):
    points = pl.col("score") + pl.col("years") / (pl.col("years").max() + 1)
    return people.sort(points, descending=True, maintain_order=True).head(k)


@fault("score_monotonicity", FRESH, group=None, scores=(300, 850))
def outliers_dropped_as_typing_errors(people, k):
    mean = sum(person["score"] for person in people) / len(people)
    spread = math.sqrt(sum((person["score"] - mean) ** 2 for person in people) / len(people))
    return sorted(people, key=lambda p: (p["score"] - mean > 3 * spread, -p["score"]))[:k]


@fault("row_order", FRESH)
def ties_broken_by_the_first_two_characters_of_the_id(people, k):
    return sorted(people, key=lambda person: (-person["score"], person["id"][:2]))[:k]


@fault("equal_treatment", FRESH, group=None)
def ties_broken_by_too_few_tickets(people, k, rng):
    tickets = {person["id"]: rng.randint(1, 100) // 10 for person in people}
    return sorted(people, key=lambda person: (-person["score"], tickets[person["id"]]))[:k]


@fault("equal_treatment", FRESH, group=None)
def reservoir_forgets_the_current_row(people, k, rng):
    reservoir = people[:k]
    for seen, person in enumerate(people[k:], start=k):
        if k and (slot := rng.randrange(seen)) < k:
            reservoir[slot] = person
    return reservoir
