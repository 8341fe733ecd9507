import json
import pickle

import pytest

from allocators import InputError, Instance, greedy
from allocators.admissions import solve
from axioms import Domain, admissions, check
from axioms.admissions import PolicyRule
from tests.allocators.admissions.problems import numbers, small

RM, PM, CO = "resource_monotonicity", "population_monotonicity", "consistency"
BROKEN = {
    "efficiency_only": [],
    "statistical_parity": [PM, CO],
    "fpr_parity": [PM, CO],
    "tpr_parity": [PM, CO],
    "resource_parity": [PM, CO],
    "unequal_resource_parity": [RM, PM, CO],
    "error_rate_balance": [RM, PM, CO],
    "paper_statistical_parity": [RM, PM, CO],
}
THREE = {"A": {"3/4": 1, "1/4": 1}, "B": {"1/2": 2}}
TWO = {"A": {"3/4": 1}, "B": {"1/2": 2}}
FOUR = {"A": {"1/2": 2, "1/4": 2}, "B": {"3/4": 3, "1/4": 1}}
BALANCE = PolicyRule("error_rate_balance", "1/2")


@pytest.mark.parametrize(
    ("rule", "population", "k", "shares"),
    [
        (admissions.statistical_parity, THREE, 2, "1 0 1/2"),
        (admissions.tpr_parity, THREE, 2, "4/5 0 3/5"),
        (admissions.fpr_parity, THREE, 2, "1 1/5 2/5"),
        (admissions.statistical_parity, TWO, 2, "2/3 2/3"),
        (admissions.tpr_parity, TWO, 2, "2/3 2/3"),
        (admissions.fpr_parity, TWO, 2, "2/3 2/3"),
        (admissions.fpr_parity, TWO, "9/5", "3/5 3/5"),
        (admissions.resource_parity, {"A": {1: 2}, "B": {"1/2": 2}}, 4, "1 1"),
        (admissions.resource_parity, {"A": {1: 1}, "B": {"1/2": 2}}, 3, "1 1/2"),
        (BALANCE, {"A": {"1/5": 3}, "B": {"4/5": 4}}, 3, "0 3/4"),
        (BALANCE, {"A": {"1/5": 3}, "B": {"4/5": 3}}, 3, "1/2 1/2"),
        (BALANCE, {"A": {"1/5": 3}, "B": {"4/5": 3}}, "9/4", "3/8 3/8"),
        (admissions.unequal_resource_parity, {"A": {1: 1}, "B": {"1/2": 1}}, 1, "3/4 1/4"),
        (admissions.unequal_resource_parity, {"B": {"1/2": 1}, "A": {1: 1}}, 2, "0 1"),
        (admissions.error_rate_balance, FOUR, 4, "15/16 0 11/16 1/16"),
        (admissions.error_rate_balance, FOUR, 5, "1 3/28 13/14 0"),
        (admissions.paper_statistical_parity, {"A": {1: 1, 0: 1}, "B": {"1/2": 1}}, 1, "0 0 1"),
        (admissions.paper_statistical_parity, {"A": {1: 1, 0: 1}, "B": {"1/2": 1}}, 2, "1 1 0"),
    ],
)
def test_known_paradoxes(rule, population, k, shares):
    assert rule(Instance(population), k) == numbers(shares)


@pytest.mark.parametrize("name", BROKEN)
def test_the_checker_finds_each_violation_unaided(name):
    options = {"axioms": BROKEN[name] or [RM, PM, CO], "domain": Domain(max_people=12)}
    report = check(getattr(admissions, name), effort="quick", **options)
    assert [r.axiom for r in report.results if r.status == "violated"] == BROKEN[name]


@pytest.mark.usefixtures("brief")
def test_idle_slots_are_feasible_only_under_the_rules_own_domain():
    rule = admissions.resource_parity
    assert check(rule, axioms=["feasibility"], effort="quick").ok
    assert not check(lambda instance, k: rule(instance, k), axioms=["feasibility"]).ok


def test_a_rule_is_the_policy_of_the_same_problem():
    classes = {"failure": ("1/5", "3/5"), "cost_admit": (1, 2), "cost_deny": (5, 4)}
    problem = small("fpr", "A 1 3/4, A 1 1/4, B 2 1/2", 2, 10, **classes)
    assert PolicyRule("fpr", 10, **classes)(Instance(THREE), 2) == solve(problem).policy
    assert admissions.efficiency_only(Instance(FOUR), 6) == greedy(Instance(FOUR), 6)


def test_a_rule_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(BALANCE))(Instance(FOUR), 4) == BALANCE(Instance(FOUR), 4)


def test_the_command_line_takes_a_policy(cli):
    rule = "axioms.admissions:fpr_parity"
    status, out, _ = cli("check", rule, "--axiom", CO, "--format", "json")
    assert (status, json.loads(out)["results"][0]["status"]) == (1, "violated")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: PolicyRule("fpr"), "eta is missing"),
        (lambda: PolicyRule("error_rate_balance", 1, paper=True), "paper's policy"),
        (lambda: admissions.unequal_resource_parity(Instance({"C": {1: 1}}), 1), "group 'C'"),
    ],
)
def test_bad_arguments(make, message):
    with pytest.raises(InputError, match=message):
        make()
