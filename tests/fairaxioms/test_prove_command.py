import json

import pytest

RULES = """
from allocators import Q

def even(instance, k):
    return {bucket: k / instance.size for bucket in instance.buckets}

def floating(instance, k):
    return [(k / instance.size) ** 1.0] * len(instance.buckets)

def needle(instance, k):
    return [0 if k == Q(7, 13) else k / instance.size] * len(instance.buckets)
"""


@pytest.fixture
def rules(tmp_path):
    path = tmp_path / "my_rules.py"
    path.write_text(RULES)
    return path


def test_a_built_in_rule_is_held_to_its_claims(cli):
    status, out, _ = cli("prove", "greedy", "--shape", "2x1", "--format", "json")
    statuses = {result["axiom"]: result["status"] for result in json.loads(out)["results"]}
    assert status == 0
    assert statuses.pop("equalized_odds") == "violated"
    assert list(statuses.values()) == ["proved"] * 4


@pytest.mark.parametrize(
    ("name", "expected", "words"),
    [
        ("even", 0, "Proved for every instance with 2 groups"),
        ("floating", 3, "(my_rules.py, line 8)"),
        ("needle", 1, "The budget is 7/13"),
    ],
)
def test_the_exit_status_follows_the_verdict(cli, rules, name, expected, words):
    status, out, _ = cli("prove", f"{rules}:{name}", "--axiom", "feasibility")
    assert (status, words in out) == (expected, True)


def test_the_domain_flags_reach_the_prover(cli, rules):
    arguments = "--axiom", "feasibility", "--whole-budgets", "--label", "north", "--label", "south"
    status, out, _ = cli("prove", f"{rules}:needle", *arguments)
    assert status == 0
    assert "any of north and south" in out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["uniform", "--shape", "two"], "such as 2x3"),
        (["uniform", "--shape", "0x2"], "such as 2x3"),
        (["uniform", "--shape", "50x50"], "beyond the limit"),
        (["uniform", "--time-limit", "-1"], "positive"),
        (["unifrom"], "Did you mean 'uniform'"),
    ],
)
def test_bad_input_gets_one_message(cli, arguments, words):
    status, out, err = cli("prove", *arguments)
    assert (status, out, words in err) == (2, "", True)


def test_the_output_may_not_be_the_rule(cli, rules):
    assert cli("prove", f"{rules}:even", "--output", rules)[0] == 2
    assert rules.read_text() == RULES


def test_effort_is_accepted_as_for_check(cli):
    arguments = ("prove", "uniform", "--axiom", "feasibility", "--shape", "2x1")
    assert cli(*arguments, "--effort", "Quick")[0] == 0
    assert cli(*arguments, "--effort", "heroic")[0] == 2
