"""Twenty faulty rules, model-written from the manual, on which the search has not been tuned.

Only ``python -m benchmarks.mutation --held-out`` and its topic run them. Each has a witness in
``tests/benchmarks/test_held_out.py`` that plain calls of the rule confirm.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from allocators import Instance, Q, Rule, demographic_parity, eo_ranked, greedy, uniform
from benchmarks.mutants.pickers import Picker, fault
from benchmarks.mutants.planting import Subject

Rows = list[dict[str, Any]]

FAULTS: list[Subject] = []
PICKERS: list[Picker] = []


def breaks(axiom: str) -> Callable[[Rule], None]:
    """Add the decorated rule, to be judged on the one axiom that its fault breaks."""
    return lambda rule: FAULTS.append(Subject(rule.__name__, rule, (axiom,)))


def by_priority(instance: Instance, k: Q, priorities: Sequence[Any]) -> list[Q]:
    """Serve the buckets by falling priority. Buckets of equal priority share alike."""
    share_at = {}
    for level in sorted(set(priorities), reverse=True):
        pairs = zip(instance.buckets, priorities, strict=True)
        people = sum(bucket.size for bucket, priority in pairs if priority == level)
        share_at[level] = min(Q(1), Q(k) / people)
        k -= share_at[level] * people
    return [share_at[priority] for priority in priorities]


@breaks("score_order")
def percent_as_text(instance: Instance, k: Q) -> list[Q]:
    """Scores are compared as text, so that 9 per cent comes before 80."""
    percents = [str(min(99, int(100 * bucket.probability))) for bucket in instance.buckets]
    return by_priority(instance, k, percents)


@breaks("feasibility")
def four_rounds_of_capping(instance: Instance, k: Q) -> list[Q]:
    """Shares follow the scores, and what exceeds 1 is passed on, but only for four rounds."""
    weights = [bucket.probability + Q(1, 10_000) for bucket in instance.buckets]
    sizes = [bucket.size for bucket in instance.buckets]
    shares = [Q(0)] * len(sizes)
    for _ in range(4):
        left = k - sum(size * share for size, share in zip(sizes, shares, strict=True))
        unfilled = [i for i, share in enumerate(shares) if share < 1]
        total = sum(weights[i] * sizes[i] for i in unfilled)
        for i in unfilled:
            shares[i] = min(Q(1), shares[i] + left * weights[i] / total)
    return shares


@breaks("resource_monotonicity")
def smaller_lottery_in_large_rounds(instance: Instance, k: Q) -> list[Q]:
    """The part that goes by lot drops from 12 to 10 per cent at 750 places."""
    by_lot = Q(12, 100) if k < 750 else Q(10, 100)
    return [by_lot * k / instance.size + (1 - by_lot) * share for share in greedy(instance, k)]


@breaks("resource_monotonicity")
def odd_part_by_lot(instance: Instance, k: Q) -> list[Q]:
    """Whole places go by score, and the part of a place that is left goes by lot."""
    whole = int(k)
    if whole == k:
        return list(greedy(instance, k))
    chance = (k - whole) / (instance.size - whole)
    return [share + (1 - share) * chance for share in greedy(instance, whole)]


@breaks("population_monotonicity")
def bonus_for_tiny_groups(instance: Instance, k: Q) -> list[Q]:
    """A group with under 2 per cent of the people gets a bonus, which leaving can bring about."""
    sizes: Counter[Any] = Counter()
    for bucket in instance.buckets:
        sizes[bucket.group] += int(bucket.size)
    priorities = [
        bucket.probability + (Q(1, 20) if 50 * sizes[bucket.group] < instance.size else 0)
        for bucket in instance.buckets
    ]
    return by_priority(instance, k, priorities)


@breaks("anonymity")
def ties_in_pairs(instance: Instance, k: Q) -> list[Q]:
    """Two groups that tie share alike, but a third has to wait for them."""
    seen: Counter[Q] = Counter()
    priorities = []
    for bucket in instance.buckets:
        priorities.append((bucket.probability, -(seen[bucket.probability] // 2)))
        seen[bucket.probability] += 1
    return by_priority(instance, k, priorities)


@breaks("scale_invariance")
def reserve_with_a_ceiling(instance: Instance, k: Q) -> list[Q]:
    """A tenth of the places go by group quota, but never more than 400 of them."""
    reserved = Q(1, 10) if k <= 4000 else Q(400) / k
    pairs = zip(demographic_parity(instance, k), greedy(instance, k), strict=True)
    return [reserved * by_quota + (1 - reserved) * by_score for by_quota, by_score in pairs]


@breaks("equalized_odds")
def groups_cached_by_totals(instance: Instance, k: Q) -> list[Q]:
    """A group reuses the shares of an earlier one with the same sizes and the same positives."""
    fair = list(eo_ranked(instance, k))
    known: dict[Any, list[Q]] = {}
    shares: list[Q] = []
    for group in instance.groups:
        buckets = instance.buckets_of(group)
        key = (tuple(b.size for b in buckets), sum(b.size * b.probability for b in buckets))
        shares += known.setdefault(key, fair[instance.span(group)])
    return shares


@breaks("optimality")
def lottery_when_nearly_all_win(instance: Instance, k: Q) -> list[Q]:
    """Above 97 per cent of the people, the optimum is thought not worth computing."""
    rule = uniform if 100 * k > 97 * instance.size else eo_ranked
    return list(rule(instance, k))


@breaks("consistency")
def chained_ties(instance: Instance, k: Q) -> list[Q]:
    """Scores within 1/200 of their neighbour tie, so that one in between links two others."""
    tier_of = {}
    tier, previous = 0, Q(-1)
    for score in sorted({bucket.probability for bucket in instance.buckets}):
        tier += score - previous > Q(1, 200)
        tier_of[score], previous = tier, score
    return by_priority(instance, k, [tier_of[bucket.probability] for bucket in instance.buckets])


@breaks("score_monotonicity")
def lone_outlier_distrusted(instance: Instance, k: Q) -> list[Q]:
    """In a group of ten or more, one person far above the rest is given the next best score."""
    priorities: list[Q] = []
    for group in instance.groups:
        buckets = instance.buckets_of(group)
        scores = [bucket.probability for bucket in buckets]
        alone = buckets[0].size == 1 and sum(bucket.size for bucket in buckets) >= 10
        if alone and len(scores) > 1 and scores[0] - scores[1] > Q(3, 5):
            scores[0] = scores[1]
        priorities += scores
    return by_priority(instance, k, priorities)


@breaks("demographic_parity")
def head_counts_in_a_byte(instance: Instance, k: Q) -> list[Q]:
    """Each group's quota comes from head counts that were stored in eight bits."""
    _, sizes = instance.to_numpy()
    stored = sizes.astype(np.int64).astype(np.uint8)
    counts = {group: max(1, int(stored[instance.span(group)].sum())) for group in instance.groups}
    shares: list[Q] = []
    for group in instance.groups:
        left = Q(k) * counts[group] / sum(counts.values())
        for bucket in instance.buckets_of(group):
            shares.append(min(Q(1), left / bucket.size))
            left -= shares[-1] * bucket.size
    return shares


def best_first(people: Rows) -> Rows:
    """Sort by falling score. People who tie keep their order."""
    return sorted(people, key=lambda person: -person["score"])


@fault("score_order", PICKERS)
def last_of_each_page(people: Rows, k: int) -> Rows:
    """Pages of 32 are read one row short, and those who were missed come last."""
    read = [row for start in range(0, len(people), 32) for row in people[start : start + 31]]
    return (best_first(read) + best_first(people[31::32]))[:k]


@fault("population_monotonicity", PICKERS)
def ties_to_the_smaller_group(people: Rows, k: int) -> Rows:
    """A tie goes to the group with fewer applicants."""
    applicants = Counter(person["group"] for person in people)
    return sorted(people, key=lambda person: (-person["score"], applicants[person["group"]]))[:k]


@fault(
    "privilege_monotonicity",
    PICKERS,
    group=None,
    scores=(0, 100),
    columns={"age": (18, 70)},
    privileges=["carer"],
)
def one_bonus_only(people: Rows, k: int) -> Rows:
    """Bonuses do not add up, and the smaller one is looked at first."""

    def total(person: dict[str, Any]) -> Any:
        if person["carer"]:
            return person["score"] + 4
        return person["score"] + (6 if 58 <= person["age"] < 65 else 0)

    return sorted(people, key=total, reverse=True)[:k]


@fault(
    "resource_monotonicity", PICKERS, group=None, scores=(0, 100), privileges=["veteran", "rural"]
)
def two_reserves_rounded_down(people: Rows, k: int) -> Rows:
    """Two reserves grow at the same budget, and so take away an open place."""
    reserves = {"veteran": k * 15 // 100, "rural": k * 8 // 100}
    ranked = best_first(people)
    winners = ranked[: k - sum(reserves.values())]
    for privilege, places in reserves.items():
        winners += [row for row in ranked if row[privilege] and row not in winners][:places]
    return (winners + [row for row in ranked if row not in winners])[:k]


@fault("feasibility", PICKERS, frame="pandas", scores=(0, 100), columns={"age": (18, 70)})
def namesakes_dropped(people: Any, k: int) -> Any:
    """People who agree in group, score and age are taken for one who applied twice."""
    return people.drop_duplicates(["group", "score", "age"]).nlargest(k, "score")


@fault("score_monotonicity", PICKERS, frame="pandas", group=None, scores=(0, 120))
def grade_missing_between_bands(people: Any, k: int) -> Any:
    """A score of 84 is in none of the bands, and so gets the lowest grade."""
    score = people["score"]
    grade = 1 * score.between(50, 69) + 2 * score.between(70, 83) + 3 * (score >= 85)
    return people.assign(grade=grade).sort_values(["grade", "score"], ascending=False).head(k)


@fault(
    "consistency", PICKERS, frame="pandas", group=None, scores=(0, 100), columns={"years": (0, 12)}
)
def zero_years_imputed(people: Any, k: int) -> Any:
    """No experience is read as a missing value, and filled with the median of the others."""
    years = people["years"].where(people["years"] > 0)
    total = people["score"] + years.fillna(years.median()).fillna(0)
    return people.loc[total.sort_values(ascending=False, kind="stable").index[:k]]


@fault("score_order", PICKERS, frame="pandas")
def cap_refilled_in_table_order(people: Any, k: int) -> Any:
    """At most 15 of a group win on merit, and places that are left go to the first rows."""
    ranked = people.sort_values("score", ascending=False, kind="stable")
    on_merit = list(ranked.groupby("group", sort=False).head(15).index)
    return people.loc[(on_merit + list(people.index.difference(on_merit)))[:k]]
