import subprocess
import sys

import pytest

from allocators import Instance, eo_banded, eo_ranked, greedy, uniform
from axioms import Domain, check, exists, replay
from axioms.results.tradeoffs import AGAINST_OPTIMALITY, INNER_GRID, INNER_PEOPLE
from tests.axioms.existence.known import the_map

FAIR, MONOTONE = "equalized_odds", "population_monotonicity"
COMMAND = f"fairaxioms exists --axiom optimality --axiom {MONOTONE}"


def optimal_in_floats(instance, k):
    return [float(share) for share in eo_ranked(instance, k)]


def half_way(instance, k):
    return [(share + k / instance.size) / 2 for share in eo_ranked(instance, k)]


def words(rule, *axioms, **domain):
    # A fixed population keeps the checks short: the paradox with the fewest people is in it.
    population = {"A": {"1/2": 1, 0: 1}, "B": {0: 1}}
    if "probability_range" in domain:
        population = {"A": {"3/4": 1, "1/4": 1}, "B": {"3/4": 1, "1/4": 1}}
    options = {"axioms": axioms, "domain": Domain(**domain), "effort": "quick"}
    report = check(rule, instance=Instance(population), k=1, **options)
    assert any(result.status == "violated" for result in report)
    return str(report)


def test_the_listed_clashes_are_those_of_the_map():
    found = {frozenset(one.axioms): one.certificate.people for one in the_map().impossible}
    assert found == {frozenset(["optimality", a]): n for a, n in AGAINST_OPTIMALITY.items()}
    for name in AGAINST_OPTIMALITY:
        answer = exists(["optimality", name], probabilities=INNER_GRID, people=INNER_PEOPLE)
        assert answer.status == "impossible"


@pytest.mark.parametrize(
    ("rule", "other", "evidence"),
    [
        (optimal_in_floats, "optimality", "optimality, which this rule seems to keep"),
        (optimal_in_floats, FAIR, "which this rule keeps in its counterexample"),
        (eo_ranked, FAIR, "which this rule claims"),
        (uniform, "optimality", f"{MONOTONE}, which this rule seems to keep"),
    ],
)
def test_an_unavoidable_violation_comes_with_its_command(rule, other, evidence):
    said = words(rule, other, MONOTONE)
    assert evidence in said and COMMAND in said and "Theorem 3" not in said


@pytest.mark.parametrize(
    ("rule", "axioms", "domain"),
    [
        (half_way, [FAIR, MONOTONE], {}),
        (half_way, ["optimality", MONOTONE], {}),
        (greedy, [FAIR, "consistency", MONOTONE], {}),
        (eo_ranked, ["optimality", MONOTONE], {"where": lambda instance, k: True}),
        (eo_ranked, ["optimality", MONOTONE], {"probabilities": [0, "1/2"]}),
    ],
)
def test_nothing_is_claimed_where_it_may_not_apply(rule, axioms, domain):
    said = words(rule, *axioms, **domain)
    assert "exists" not in said and "Theorem 3" not in said and "To accept a violation" in said


def test_the_command_stays_within_the_domain():
    said = words(eo_ranked, "optimality", MONOTONE, probability_range=("0.1", "0.9"))
    assert f"{COMMAND} --probability 1/4 --probability 1/2 --probability 3/4" in said


def test_theorem_3_is_for_a_fair_rule_that_breaks_consistency():
    assert "Theorem 3" in words(eo_banded, FAIR, "consistency")
    assert "Theorem 3" not in words(eo_banded, "consistency")


def test_a_replay_advises_nothing(tmp_path):
    check(greedy, axioms=[FAIR], effort="quick", saved=tmp_path / "cases.json")
    assert "To accept" not in str(replay(tmp_path / "cases.json"))


def test_the_hint_loads_no_solver():
    code = (
        "import sys, allocators as a, axioms;"
        "print(axioms.check(a.eo_ranked, axioms=['equalized_odds', 'consistency'], k=1,"
        " instance=a.Instance({'A': {'1/2': 1, 0: 1}, 'B': {0: 1}})));"
        "assert not {'highspy', 'axioms.existence'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0 and "fairaxioms exists" in done.stdout
