import random

import pytest

from allocators import InputError
from axioms import Domain, check, prove, selects

FEW = {"scores": [1, 2], "group": None}


def best(people, k):
    return sorted(people, key=lambda person: (-person["score"], person["id"]))[:k]


def statuses(report):
    return {result.axiom: result.status for result in report}


def test_a_correct_rule_is_proved_and_the_scope_lists_the_values():
    rule = selects(best, scores=(1, 2), columns={"region": ["north", "south"]}, group=None)
    report = prove(rule, people=3)
    assert set(statuses(report).values()) == {"proved"}
    scope = report["score_monotonicity"].scope
    assert all(
        part in scope for part in ("3 people", "score in {2, 1}", "region in {north, south}")
    )


def test_every_case_is_counted():
    (result,) = prove(selects(best, **FEW), people=3, axioms=["feasibility"])
    assert result.cases == sum(2**rows * (rows + 1) for rows in (1, 2, 3))


@pytest.mark.parametrize("scores", [(2, 5, 3), (6, 1, 4), (3, 3, 3)])
def test_a_fault_on_one_table_alone_is_never_proved(scores):
    def rule(people, k):
        return best(people, k - (k == 2 and tuple(p["score"] for p in people) == scores))

    options = {"people": 3, "axioms": ["feasibility"]}
    (result,) = prove(selects(rule, scores=(1, 6), group=None), **options)
    assert tuple(row["score"] for row in result.counterexample.problems[0].rows) == scores
    assert prove(selects(rule, scores=(1, 6), group=None), **options | {"people": 2}).ok


def test_a_rise_to_any_listed_score_is_tried():
    def rule(people, k):
        return best([p | {"score": 0 if p["score"] == 4 else p["score"]} for p in people], k)

    (result,) = prove(
        selects(rule, scores=(1, 9), group=None), people=2, axioms=["score_monotonicity"]
    )
    assert result.status == "violated"


def test_a_lottery_is_proved_only_with_exact_chances():
    exact = selects(lambda people, k, rng: rng.sample(people, k), **FEW)
    assert statuses(prove(exact, people=3))["equal_treatment"] == "proved"

    def noisy(people, k, rng):
        return sorted(people, key=lambda person: rng.gauss(0, 1))[:k]

    (result,) = prove(selects(noisy, **FEW), people=2, axioms=["equal_treatment"])
    assert (result.status, "exact chances" in result.reason) == ("unknown", True)


def test_luck_on_a_rare_table_is_not_taken_for_the_only_answer():
    def rule(people, k):
        rare = [person["score"] for person in people] == [2, 1, 1] and k == 1
        return [] if rare and random.gauss(0, 1) > 4 else best(people, k)

    assert statuses(prove(selects(rule, **FEW), people=3, axioms=["feasibility"])) == {
        "feasibility": "unknown"
    }


def test_a_crash_leaves_nothing_proved():
    def rule(people, k):
        assert [person["score"] for person in people] != [2, 1, 2]
        return best(people, k)

    assert set(statuses(prove(selects(rule, **FEW), people=3)).values()) == {"error", "unknown"}


def test_a_precondition_is_in_the_scope():
    domain = Domain(where=lambda people, k: k > 0)
    (result,) = prove(selects(best, **FEW), people=2, axioms=["feasibility"], domain=domain)
    assert "where the preconditions are met" in result.scope


@pytest.mark.parametrize(
    ("options", "people", "says"),
    [
        ({}, 3, "anything from 0.0 to 1.0"),
        ({"scores": (0, 100)}, 4, "8,357,9[0-9,]+ problems"),
        ({"scores": (0, 10**9)}, 50, r"more than 10\^4"),
        (FEW, 0, "people is a whole number"),
        (FEW, None, "people=4"),
    ],
)
def test_a_space_that_cannot_be_finished_is_refused_before_any_call(options, people, says):
    with pytest.raises(InputError, match=says):
        prove(selects(lambda people, k: 1 / 0, **options), people=people)


def test_the_command_line_takes_people(cli):
    status, out, _ = cli(
        *("prove", "examples/policy.py:pick", "--selects", "pandas", "--scores", "0,1"),
        *("--people", 2, "--axiom", "feasibility"),
    )
    assert (status, "Proved for every case of up to 2 people" in out) == (0, True)


@pytest.mark.parametrize(
    "options", [{"frame": "pandas"}, {"frame": "pandas", "privileges": ["rural"]}]
)
def test_quick_effort_finds_a_paradox_of_three_people(options):
    from policy import pick

    (result,) = check(selects(pick, **options), axioms=["population_monotonicity"], effort="quick")
    assert result.counterexample.people == 3
