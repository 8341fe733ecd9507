import time

import pytest

from allocators import InputError, Instance, Q, eo_ranked, greedy, uniform
from axioms import Domain, assume, at_least, axiom, check, selects
from axioms.testing import check_example

OPTIONS = {"axioms": ["feasibility", "population_monotonicity"], "effort": "quick"}


def needs_two_places(instance, k):
    return uniform(instance, k) if k >= 2 else None


def assumes_two_places(instance, k):
    assume(k >= 2)
    return needs_two_places(instance, k)


def picks_two_or_more(people, k):
    return people[:k] if k >= 2 else None


@pytest.mark.parametrize(
    ("rule", "domain"),
    [
        (assumes_two_places, None),
        (needs_two_places, Domain(where=lambda instance, k: k >= 2)),
        (selects(picks_two_or_more), Domain(where=lambda people, k: 2 <= k <= len(people))),
    ],
)
@pytest.mark.usefixtures("brief")
def test_problems_that_a_rule_is_not_for_are_skipped_and_counted(rule, domain):
    report = check(rule, domain=domain, **OPTIONS)
    assert report.ok
    assert all("skipped by a precondition" in result.scope for result in report)


@pytest.mark.parametrize("picks", [False, True])
@pytest.mark.parametrize("budgets", [(2, 5), 3, (40, None)])
def test_k_stays_within_the_budgets(picks, budgets):
    seen = set()

    def rule(people, k):
        seen.add(k)
        return people[:k] if picks else uniform(people, k)

    domain = Domain(budgets=budgets)
    axioms = ["feasibility", *["resource_monotonicity", "consistency"] * (budgets != 3)]
    assert check(selects(rule) if picks else rule, domain=domain, axioms=axioms, effort="quick").ok
    assert all(domain.budgets.holds(k) for k in seen if type(k) in (int, Q))
    assert domain.budgets.least in seen


def test_a_rule_for_one_budget_is_not_asked_about_a_larger_one():
    winner = selects(lambda people, k: [max(people, key=lambda person: person["score"])])
    report = check(winner, domain=Domain(budgets=1), effort="quick")
    assert report.ok, report
    assert "resource_monotonicity" not in [result.axiom for result in report]


def test_a_fault_within_the_precondition_is_found_and_shrunk_within_it():
    domain = Domain(where=lambda instance, k: instance.size >= 9)
    result = check(greedy, axioms=["equalized_odds"], domain=domain, effort="quick").results[0]
    assert result.counterexample.people == 9


def test_a_check_that_skipped_nearly_everything_is_unknown():
    domain = Domain(
        where=lambda instance, k: instance.size == 2 and k == 1 and instance.positives == 1
    )
    result = check(uniform, domain=domain, **OPTIONS)["feasibility"]
    assert (result.status, result.cases > 0) == ("unknown", True)
    assert "skipped" in result.reason


def test_an_axiom_may_assume_too():
    @axiom
    def everyone_has_a_chance(run):
        assume(run.k > 0)
        yield at_least(min(run.shares) * run.instance.size, run.k)

    assert (
        "skipped" in check(uniform, axioms=[everyone_has_a_chance], effort="quick").results[0].scope
    )


def test_outside_a_search_an_unmet_assumption_is_not_a_pass():
    instance = Instance({"A": {1: 1}, "B": {0: 1}})
    with pytest.raises(InputError, match="assumes"):
        assumes_two_places(instance, 1)
    with pytest.raises(AssertionError, match="precondition"):
        check_example(assumes_two_places, "feasibility", (instance, 1))


@pytest.mark.parametrize("picks", [False, True])
def test_a_time_limit_ends_the_check_with_what_it_has(picks, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "time", lambda: clock[0])

    def slow(people, k):
        clock[0] += 0.1
        return people[:k] if picks else uniform(people, k)

    rule = selects(slow) if picks else slow
    report = check(rule, time_limit=10, axioms=["feasibility", "envy_freeness", "consistency"])
    assert 20 < clock[0] < 32
    assert report["envy_freeness"].status == ("violated" if picks else "not_found")
    assert "time limit of 10 s ended it after" in report["feasibility"].scope
    assert check(rule, time_limit=0.001)["consistency"].status == "unknown"


def test_an_audit_outgrows_the_domains_cap_on_people():
    instance = Instance({"A": {"3/4": 4, "1/4": 4}, "B": {"1/2": 4}})
    report = check(eo_ranked, instance=instance, domain=Domain(max_people=13), **OPTIONS)
    assert report["feasibility"].status == "proved"


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: Domain(where=3),
        lambda: Domain(where=lambda x: x),
        lambda: Domain(budgets=(3, 2)),
        lambda: check(uniform, time_limit=0),
    ],
)
def test_bad_options_are_refused(attempt):
    with pytest.raises(InputError, match=r"where|budgets|time_limit"):
        attempt()
