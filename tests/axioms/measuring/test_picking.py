"""Measuring rules that pick people: a step for each row."""

import math

from allocators import Instance, Q
from axioms import Domain, measure, selects


def quotas(people, k):
    """Largest remainders by group size, and the best first inside a group."""
    groups = {}
    for person in sorted(people, key=lambda person: -person["score"]):
        groups.setdefault(person["group"], []).append(person)
    seats = {name: len(members) * k // len(people) for name, members in groups.items()}
    by_remainder = sorted(groups, key=lambda name: (-(len(groups[name]) * k % len(people)), name))
    for name in by_remainder[: k - sum(seats.values())]:
        seats[name] += 1
    return [person for name, members in groups.items() for person in members[: seats[name]]]


ROWS = [{"id": str(n), "group": g, "score": (9 - n) / 10} for n, g in enumerate("BCBACBC")]


def winners(rows, k):
    return {person["id"] for person in quotas(rows, k)}


def test_each_row_leaves_and_each_budget_grows():
    found = measure(selects(quotas), instance=ROWS)
    budget = found["resource_monotonicity"]
    lost = [winners(ROWS, k) - winners(ROWS, k + 1) for k in range(7)]
    assert (budget.steps, budget.violating) == (7, sum(map(bool, lost))) and any(lost)
    assert (budget.worst, budget.losers, budget.deepest, budget.losses[3]) == (1, 1, 1, 1)
    lost = [
        winners(ROWS, k) - {row["id"]} - winners([other for other in ROWS if other != row], k)
        for k in range(7)
        for row in ROWS
    ]
    leaving = found["population_monotonicity"]
    assert (leaving.steps, leaving.violating) == (49, sum(map(bool, lost))) and any(lost)
    assert found["score_monotonicity"].steps == 7 * 8 and found.to_dict()["format"] == 2


def test_a_lottery_is_measured_by_its_exact_chances():
    @selects(group=None)
    def neighbours(people, k, rng):
        start = rng.randrange(len(people) - k + 1)
        return people[start : start + k]

    result = measure(neighbours, instance=[{"score": 0.5}] * 3, k=2)["equal_treatment"]
    assert (result.violating, result.worst, result.exhaustive) == (1, Q(1, 2), True)


def test_only_the_domains_budgets_are_steps():
    found = measure(selects(quotas), instance=ROWS, domain=Domain(budgets=(2, 4)))
    assert (found["feasibility"].steps, found["resource_monotonicity"].steps) == (3, 2)


def test_a_search_over_tables():
    options = {"axioms": ["resource_monotonicity"], "effort": "quick"}
    (result,) = measure(selects(quotas), people=7, **options)
    assert result.worst == 1 and result.counterexample.people <= 7


def test_sampled_chances_are_sized_from_below_and_accuse_no_fair_lottery():
    def noisy(bonus):
        def rule(people, k, rng):
            luck = [rng.gauss(bonus * (person["id"] == "p1"), 1) for person in people]
            return sorted(range(len(people)), key=lambda position: -luck[position])[:k]

        return selects(rule, group=None)

    options = {"instance": [{"score": 0.5}] * 2, "k": 1}
    found = measure(noisy(1), axioms=["equal_treatment", "consistency"], **options)
    result, truth = found["equal_treatment"], math.erf(1 / 2)
    assert truth - 0.08 < result.worst < truth and result.violating == 1
    assert result.sampled_chances and not result.exhaustive and "were sampled" in str(found)
    assert "exact chances" in found["consistency"].reason
    assert not any(one.violating for one in measure(noisy(0), **options))


def test_only_the_one_whose_score_rises_counts_as_losing():
    def overtaken(people, k):
        """A perfect score sends the places to the last rows."""
        return people[::-1][:k] if any(one["score"] == 1 for one in people) else people[:k]

    rows = [{"id": name, "group": "A", "score": 0.5} for name in "abcd"]
    rule = selects(overtaken, scores=[0.5, 1])
    (found,) = measure(rule, instance=rows, k=2, axioms=["score_monotonicity"])
    assert (found.losers, found.places_lost, found.losses) == (1, 1, (1, 1, 0, 0))


def test_the_loser_in_a_bucket_is_one_person():
    def rule(instance, k):
        """The worst scores go first."""
        low = sum(bucket.size for bucket in instance.buckets if not bucket.probability)
        shares = min(1, k / low), max(0, k - low) / (instance.size - low)
        return [shares[bucket.probability > 0] for bucket in instance.buckets]

    people = Instance({"A": {1: 5, 0: 4}, "B": {1: 3}})
    (found,) = measure(rule, instance=people, k=4, axioms=["score_monotonicity"])
    assert (found.losers, found.places_lost, found.ever_losers) == (1, found.worst, 4)
