"""A tolerance for each axiom, and what a tolerance or a shrink must not give away."""

import json

import pytest

from allocators import InputError, Instance, Q, greedy, uniform
from axioms import check, measure, prove, replay

PEOPLE = Instance({"A": {"3/4": 4, "1/4": 4}, "B": {1: 2, "1/2": 4, 0: 2}})
BOTH = ["feasibility", "equalized_odds"]


def generous(instance, k):
    """The first group gets 4% too much."""
    first = instance.groups[0]
    return [k / instance.size * (Q(26, 25) if b.group == first else 1) for b in instance.buckets]


def statuses(report):
    return [result.status for result in report]


@pytest.mark.parametrize(("k", "holds"), [(8, "not_found"), (None, "proved")])
def test_a_tolerance_for_one_axiom_leaves_the_others_strict(k, holds):
    def audit(tolerance):
        return check(generous, instance=PEOPLE, k=k, axioms=BOTH, tolerance=tolerance)

    each = audit({"Equalized Odds": "0.05"})
    assert statuses(each) == ["violated", holds]
    assert [result.tolerance for result in each] == [0, Q(1, 20)]
    assert statuses(audit({"*": "0.05", "equalized_odds": 0})) == [holds, "violated"]
    single = audit("0.05")
    assert single.ok and "loosens feasibility" in str(single)
    assert "5%" in single.to_dict()["results"][0]["caveat"]
    assert "loosens" not in str(audit({"feasibility": "0.05", "equalized_odds": "0.05"}))


def test_the_prover_and_measure_take_one_too():
    options = {"axioms": BOTH, "tolerance": {"equalized_odds": "0.05"}}
    assert statuses(prove(generous, shape=(2, 1), **options)) == ["violated", "proved"]
    assert [one.violating for one in measure(generous, instance=PEOPLE, **options)] == [16, 0]


def test_a_tolerance_for_rounding_has_no_caveat():
    assert (
        check(uniform, instance=PEOPLE, k=3, axioms=BOTH, tolerance=1e-9)["feasibility"].caveat
        is None
    )


def test_a_saved_case_keeps_the_tolerance_of_its_own_axiom(tmp_path):
    saved = tmp_path / "cases.json"
    options = {"instance": PEOPLE, "k": 8, "axioms": BOTH, "saved": saved}
    check(generous, tolerance={"equalized_odds": "0.001"}, **options)
    by_axiom = {result.axiom: result for result in replay(saved, generous)}
    assert [by_axiom[name].tolerance for name in BOTH] == [0, Q(1, 1000)]
    looser = replay(saved, generous, tolerance={"feasibility": "0.05"})
    assert looser["feasibility"].status == "not_found"
    assert looser["equalized_odds"].tolerance == Q(1, 1000)


@pytest.mark.parametrize(
    ("tolerance", "message"),
    [
        ({"equalised_odds": 0}, "equalized_odds"),
        ({"consistency": -1}, "consistency must not be negative"),
        ({"consistency": "wide"}, "tolerance of consistency"),
        ({"consistency": 1, "Consistency": 0}, "two tolerances"),
    ],
)
def test_a_bad_tolerance_is_named(tolerance, message):
    with pytest.raises(InputError, match=message):
        check(uniform, tolerance=tolerance)


@pytest.mark.parametrize("tolerance", [None, "0.05"])
def test_shrinking_keeps_the_answers_feasible(tolerance):
    def overspends_on_few(instance, k):
        return greedy(instance, k if instance.size > 9 else min(instance.size, k * Q(26, 25)))

    options = {"axioms": ["equalized_odds"], "tolerance": tolerance}
    (result,) = check(overspends_on_few, instance=PEOPLE, k=4, **options)
    (instance, k, _), shares = result.shrunk.problems[0], result.shrunk.shares[0]
    assert sum(b.size * share for b, share in zip(instance.buckets, shares, strict=True)) == k


def test_an_audit_of_its_only_case_is_not_called_unproved():
    assert "not a proof" not in str(check(uniform, instance=PEOPLE, k=3, axioms=BOTH))
    assert "not a proof" in str(
        check(uniform, instance=PEOPLE, k=3, axioms=[*BOTH, "anonymity"], effort="quick")
    )


def test_the_flag_is_repeatable(cli, tmp_path):
    table = tmp_path / "people.csv"
    table.write_text("group,score\nA,0.9\nA,0.2\nB,0.6\nB,0.5\n")
    flags = ["--tolerance", "equalized_odds=100%", "--tolerance", "1e-9", "--format", "json"]
    axioms = ["--axiom", "feasibility", "--axiom", "equalized_odds"]
    status, out, _ = cli("check", "greedy", "--data", table, "-k", 1, *axioms, *flags)
    found = [(one["status"], one["tolerance"]) for one in json.loads(out)["results"]]
    assert (status, found) == (0, [("not_found", "1/1000000000"), ("not_found", "1")])
