"""Programs that follow the manual of 0.2.0 on `measure` keep working."""

import json
import random

import pytest

import fairaxioms
from allocators import Instance, Q, eo_mixture, eo_ranked, greedy, uniform
from axioms import measure, selects

pytestmark = pytest.mark.filterwarnings("ignore::fairaxioms.TableWarning")

PEOPLE = Instance({"A": {"3/4": 4, "1/4": 4}, "B": {1: 2, "1/2": 4, 0: 2}})
ROWS = [{"group": "AB"[i % 2], "score": score} for i, score in enumerate((0.9, 0.7, 0.4, 0.2))]
DECISIONS = """id,group,score,admitted,graduated
a1,A,0.9,yes,yes
a2,A,0.6,yes,yes
a3,A,0.3,yes,no
a4,A,0.2,no,no
b1,B,0.8,yes,yes
b2,B,0.7,no,yes
b3,B,0.4,no,no
b4,B,0.1,no,no
"""
FIELDS = (
    "steps violating worst counterexample losers places_lost ever_losers method exhaustive reason "
    "sampled_chances"
)


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "decisions.csv").write_text(DECISIONS)
    return path


def by_turns(people, k):
    """An odd budget goes to the worst scores."""
    return sorted(people, key=lambda person: person["score"], reverse=k % 2 == 0)[:k]


def test_every_step_of_the_budget_is_measured():
    result = measure(eo_mixture, instance=PEOPLE)["resource_monotonicity"]
    assert (result.violating, result.steps, result.worst) == (8, 16, Q(7, 128))
    assert (result.deepest, result.deepest_between) == (Q(1, 8), (4, 8))
    assert result.exhaustive and result.method in ("every step", "sweep")
    assert not result.sampled_chances

    before, after = result.counterexample.problems
    falls = [
        (old - new, bucket.size)
        for old, new, bucket in zip(*result.counterexample.shares, PEOPLE.buckets, strict=True)
        if new < old
    ]
    assert after.k == before.k + 1 and max(falls)[0] == result.worst
    assert result.losers == sum(size for _, size in falls) <= result.ever_losers
    assert result.places_lost == sum(fall * size for fall, size in falls)


def test_from_one_budget_there_is_a_step_for_each_bucket_or_run():
    found = measure(greedy, instance=PEOPLE, k=4)
    leaving, odds = found["population_monotonicity"], found["equalized_odds"]
    assert (leaving.steps, leaving.violating, leaving.worst) == (5, 0, 0)
    assert leaving.counterexample is None
    assert (odds.steps, odds.violating, odds.worst) == (1, 1, Q(1, 8))
    assert odds.losers is odds.places_lost is None


def test_the_deepest_fall_is_over_all_budgets_even_with_k():
    name = "resource_monotonicity"
    result = measure(eo_mixture, instance=PEOPLE, k=0, axioms=[name])[name]
    assert (result.steps, result.violating, result.deepest) == (1, 0, Q(1, 8))


def test_a_gap_within_the_tolerance_does_not_count():
    found = measure(greedy, instance=PEOPLE, k=4, axioms=["equalized_odds"], tolerance="1/8")
    assert found["equalized_odds"].violating == 0


def test_without_data_a_search_gives_a_lower_bound():
    found = measure(greedy, people=3, axioms=["equalized_odds"], effort="quick")["equalized_odds"]
    assert (found.method, found.exhaustive, found.worst) == ("search", False, 1)
    assert found.counterexample.people <= 3


def test_a_rule_that_picks_people_is_measured_row_by_row():
    rule = selects(by_turns)
    rising = measure(rule, instance=ROWS)["resource_monotonicity"]
    assert (rising.steps, rising.violating, rising.worst) == (4, 2, 1)
    assert (rising.losers, rising.places_lost, rising.ever_losers) == (1, 1, 2)
    assert measure(rule, instance=ROWS, k=2)["population_monotonicity"].steps == len(ROWS)


def test_sampled_chances_give_a_lower_bound():
    @selects
    def coin(people, k):
        return by_turns(people, k) if random.SystemRandom().random() < 0.9 else people[:k]

    name = "resource_monotonicity"
    result = measure(coin, instance=ROWS, k=1, axioms=[name], effort="quick")[name]
    assert result.sampled_chances and result.violating == 1
    assert 0.7 < result.worst < 0.95  # The true fall is 0.9.


def test_the_command_has_the_same_fields_and_exits_with_0(cli, table):
    status, out, _ = cli("measure", "greedy", "--data", table, "-k", 3, "--format", "json")
    results = {result["axiom"]: result for result in json.loads(out)["results"]}
    odds = results["equalized_odds"]
    assert status == 0 and {*FIELDS.split(), "people"} <= odds.keys()
    assert (odds["steps"], odds["violating"], odds["worst"]) == (1, 1, "3/10")
    deepest = {"deepest", "deepest_between", "deepest_exhaustive"}
    assert deepest <= results["resource_monotonicity"].keys()


def test_a_rule_that_fails_exits_with_1(cli, table, tmp_path):
    (rule := tmp_path / "rule.py").write_text("def rule(instance, k):\n    return 1 / 0\n")
    assert cli("measure", f"{rule}:rule", "--data", table)[0] == 1


def test_several_rules_are_compared_alike_in_python_and_json(cli, table):
    names = ("eo_ranked", "uniform", "greedy")
    status, out, _ = cli("measure", *names, "--data", table, "-k", 3, "--format", "json")
    document = json.loads(out)
    assert status == 0 and {result["rule"] for result in document["results"]} == set(names)
    found = fairaxioms.measure(table, 3, rule=[eo_ranked, uniform, "greedy"]).to_dict()
    assert json.loads(json.dumps(found["comparison"])) == document["comparison"]


def test_decisions_already_made_are_measured_on_their_outcomes(cli, table):
    found = fairaxioms.measure(table, decided="admitted", outcome="graduated")
    assert (found.true_positive_gap, found.false_positive_gap) == (Q(1, 2), Q(1, 2))
    assert (len(found.groups), found.efficiency, found.fair_efficiency) == (2, 3, 4)
    assert found.inversions is not None and found.lottery is not None

    flags = ("--decided", "admitted", "--outcome", "graduated", "--format", "json")
    status, out, _ = cli("measure", "--data", table, *flags)
    document = json.loads(out)
    assert (status, document["true_positive_gap"], document["efficiency"]) == (0, "1/2", "3")
    assert {"groups", "inversions", "fair_efficiency", "lottery"} <= document.keys()


def test_without_outcomes_the_scores_are_probabilities(table):
    found = fairaxioms.measure(table, decided="admitted")
    assert (found.true_positive_gap, found.efficiency) == (Q(9, 10) - Q(4, 10), Q(26, 10))
