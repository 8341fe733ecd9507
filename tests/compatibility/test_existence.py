"""Programs that follow the manual of 0.2.0 on `exists` keep working."""

import json

import pytest

from allocators import RULES, Q
from axioms import at_least, axiom, check, equal, exists, replay


@axiom
def same_for_all(run):
    """Everyone has the same share."""
    for share in run.shares:
        yield equal(share, run.k / run.instance.size)


@axiom
def four_fifths(run):
    """No bucket has less than four fifths of the mean of their shares."""
    for share in run.shares:
        yield at_least(share, 0.8 * sum(run.shares) / len(run.shares))


@axiom
def squares(run):
    """This one is not linear."""
    for share in run.shares:
        yield at_least(share, share * share)


@pytest.mark.parametrize("other", ["population_monotonicity", "consistency"])
def test_a_clash_has_a_certificate_that_replays(cli, tmp_path, other):
    clash = tmp_path / "clash.json"
    asked = ("--axiom", "optimality", "--axiom", other, "--format", "json", "-o", clash)
    assert cli("exists", *asked)[0] == 0
    answer = json.loads(clash.read_text())
    assert answer["status"] == "impossible"
    for step in answer["certificate"]["steps"]:
        assert Q(step["weight"]) and step["row"]
        assert {"k", "buckets"} <= answer["certificate"]["runs"][step["run"]].keys()
    assert cli("replay", clash)[0] == 0

    del answer["certificate"]["steps"][0]
    clash.write_text(json.dumps(answer))
    assert cli("replay", clash)[0] == 1


def test_a_possible_set_names_a_rule_that_claims_it():
    answer = exists(["optimality", "resource_monotonicity"])
    assert answer.status == "possible"
    assert not set(answer.axioms) & set(RULES[answer.kept_by].breaks)


def test_too_few_people_leave_a_clash_open(cli):
    asked = "--axiom optimality --axiom population_monotonicity --people 2 --format json"
    status, out, _ = cli("exists", *asked.split())
    assert (status, json.loads(out)["status"]) == (3, "open")


def test_the_best_ratio_comes_with_a_rule_that_reaches_it():
    answer = exists(["equalized_odds", "population_monotonicity"], people=3, ratio=True)
    assert (answer.status, answer.kept_by, str(answer.ratio)) == ("possible", "uniform", "2/3")
    assert check(answer.rule, axioms=answer.axioms, effort="quick").ok


def test_under_consistency_a_ratio_is_only_an_upper_bound():
    answer = exists(["equalized_odds", "consistency"], people=4, ratio=True)
    assert answer.rule is None and 0 < answer.ratio < 1


def test_the_universe_is_the_users_to_choose(cli):
    asked = "--axiom optimality --axiom demographic_parity --people 3 --format json"
    grid = "--label north --label south --probability 1/4 --probability 1"
    runs = json.loads(cli("exists", *asked.split(), *grid.split())[1])["certificate"]["runs"]
    buckets = [bucket for run in runs for bucket in run["buckets"]]
    assert {bucket["group"] for bucket in buckets} == {"north", "south"}
    assert {bucket["probability"] for bucket in buckets} <= {"1/4", "1"}


@pytest.mark.parametrize("own", [same_for_all, four_fifths])
def test_a_linear_axiom_of_ones_own_is_decided(own, tmp_path):
    answer = exists(["optimality", own], people=3)
    assert answer.status == "impossible"
    (file := tmp_path / "clash.json").write_text(json.dumps(answer.to_dict()))
    assert replay(file, axioms=[own]).ok


def test_any_other_axiom_is_unknown():
    assert exists(["optimality", squares], people=3).status == "unknown"


def test_with_no_axiom_every_set_is_mapped(cli):
    status, out, _ = cli("exists", "--format", "json")
    assert status == 0
    assert json.loads(out)["counts"] == {"possible": 2112, "impossible": 1984, "open": 0}
