import json
import os
import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allocators import InputError, Instance, Q, eo_mixture, eo_ranked, eo_reordered, greedy, uniform
from axioms import Domain, check
from tests.axioms import rules

RARE = rules.uniform_except(lambda instance, k: instance.size > 700 and len(instance.groups) == 4)
FAST = {"axioms": ["equalized_odds"], "effort": "quick"}


def test_the_json_of_the_design():
    document = json.loads(json.dumps(check(greedy, axioms=["equalized_odds"]).to_dict()))
    assert (document["format"], document["version"], document["seed"]) == (1, "0.3.0", 0)
    (result,) = document["results"]
    assert (result["rule"], result["status"], result["tolerance"]) == ("greedy", "violated", "0")
    assert result["reason"] is None
    assert result["counterexample"]["runs"] == [
        {
            "k": "1",
            "buckets": [
                {"group": "A", "probability": "1", "size": "1", "share": "1"},
                {"group": "B", "probability": "1/2", "size": "1", "share": "0"},
            ],
        }
    ]


def test_ok_means_exactly_the_expected_violations():
    surprised = check(greedy, **FAST)
    assert not surprised.ok
    assert not surprised
    assert "expect_violated" in str(surprised)
    expected = {"equalized_odds": "it is greedy"}
    assert check(greedy, expect_violated=expected, **FAST).ok
    vanished = check(uniform, expect_violated=expected, **FAST)
    assert not vanished.ok
    assert "a violation was expected" in str(vanished)


def test_not_found_says_what_was_tried_and_claims_nothing():
    report = check(uniform, **FAST)
    assert report["equalized_odds"].cases > 1000
    assert "every budget on" in report["equalized_odds"].scope
    assert "not a proof" in str(report)
    assert not {"passed", "holds"} & set(str(report).split())


def test_no_applicable_case_is_unknown():
    pairs = Domain(groups=2, buckets=1, sizes=1)
    report = check(uniform, axioms=["consistency"], domain=pairs, effort="quick")
    assert (report["consistency"].status, report.ok) == ("unknown", False)
    assert "No case applied" in report["consistency"].reason


def test_a_seed_gives_one_report_in_any_process_and_leaves_global_randomness_alone():
    state = random.getstate()
    here = check(RARE, seed=5, **FAST).to_dict()
    assert random.getstate() == state
    assert here["results"][0]["cases"] != check(RARE, seed=6, **FAST)["equalized_odds"].cases
    code = (
        "import json; from tests.axioms.test_check import *;"
        "print(json.dumps(check(RARE, seed=5, **FAST).to_dict()))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": os.pathsep.join(sys.path)}
    there = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert json.loads(there.stdout) == here


@pytest.mark.usefixtures("brief")
def test_a_verdict_does_not_depend_on_the_other_axioms():
    together = check(RARE, axioms=["feasibility", "equalized_odds"], effort="quick")
    assert together["equalized_odds"] == check(RARE, **FAST)["equalized_odds"]


@pytest.mark.usefixtures("brief")
def test_the_report_is_the_same_for_any_number_of_workers():
    options = {"axioms": ["feasibility", "equalized_odds"], "effort": "quick"}
    assert check(RARE, jobs=2, **options).to_dict() == check(RARE, **options).to_dict()


def test_a_worker_knows_which_file_a_rule_is_from():
    def rule(instance, k):
        assert sys._getframe().f_code.co_filename.endswith("test_check.py")
        return [k / instance.size for _ in instance.buckets]

    assert check(rule, jobs=2, axioms=["feasibility"], effort="quick").ok


@pytest.mark.usefixtures("brief")
def test_the_report_is_the_same_on_a_dask_cluster():
    from distributed import Client, LocalCluster
    from joblib import parallel_config

    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as client:
        with parallel_config(backend="dask"):
            spread = check(RARE, jobs=-1, **FAST)
        assert any(client.run(lambda: "axioms.engine.context" in sys.modules).values())
    assert spread.to_dict() == check(RARE, **FAST).to_dict()


def test_ctrl_c_keeps_what_was_found(tmp_path):
    def interrupted(instance, k):
        if instance.size == 4 and k == 3 and len(instance.groups) == 4:
            calls.append(k)
            if len(calls) > 5:
                raise KeyboardInterrupt
        return greedy(instance, k)

    calls = []
    report = check(
        interrupted, saved=tmp_path / "saved.json", domain=Domain(max_people=4), effort="quick"
    )
    assert (report.interrupted, report.ok) == (True, False)
    assert (report["equalized_odds"].status, report["consistency"].status) == (
        "violated",
        "unknown",
    )
    assert "equalized_odds" in (tmp_path / "saved.json").read_text()


@settings(max_examples=2)
@given(st.integers())
def test_it_runs_inside_a_users_own_hypothesis_test(seed):
    assert check(greedy, seed=seed, **FAST)["equalized_odds"].status == "violated"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"axioms": ["consistancy"]}, "Did you mean 'consistency'"),
        ({"axioms": []}, "nothing would be checked"),
        ({"expect_violated": {"fairness": ""}}, "Unknown axiom"),
        ({"effort": "fast"}, "quick, normal, thorough"),
        ({"sead": 1}, "Did you mean 'seed'"),
        ({"tolerance": -1}, "negative"),
        ({"timeout": 0}, "positive"),
        ({"jobs": 0}, "jobs"),
        ({"k": 1}, "needs an instance"),
        ({"instance": {"A": {1: 1}}}, "must be an Instance"),
        ({"instance": Instance({"A": {1: 1}}), "k": 2}, "range 0 to 1"),
        ({"domain": {"groups": 2}}, "must be a Domain"),
    ],
)
def test_options_are_checked_at_once(options, cause):
    with pytest.raises(InputError, match=cause):
        check(uniform, **options)


def test_a_function_of_another_shape_is_not_a_rule():
    with pytest.raises(InputError, match="per_person"):
        check(lambda scores, groups, k: scores)


def test_an_audit_stays_on_the_population_and_also_shrinks():
    instance = Instance({"A": {"9/10": 30, "1/5": 50}, "B": {"4/5": 20, "1/2": 30, "1/10": 40}})
    report = check(eo_ranked, instance=instance, k=40, effort="quick")
    result = report["population_monotonicity"]
    before, after = result.counterexample.problems
    assert (before.instance, before.k, after.instance.size) == (instance, 40, instance.size - 1)
    assert result.shrunk.people <= 4
    assert report["equalized_odds"].status == "not_found"


def test_an_audit_without_k_decides_every_budget():
    instance = Instance({"A": {"9/10": 30, "1/5": 50}, "B": {"4/5": 20}})
    options = {"instance": instance, "axioms": ["resource_monotonicity"], "effort": "quick"}
    assert check(eo_ranked, **options).results[0].status == "proved"

    def narrow(instance, k):
        return (greedy if abs(k * k - 2) < Q(1, 10**9) else uniform)(instance, k)

    assert check(narrow, **options).results[0].status in ("violated", "not_found")
    slim = rules.uniform_except(lambda one, k: 0 < 1009 * k - 7 * one.positives < Q(1, 1000))
    assert check(slim, **options).results[0].status == "violated"
    (sampled,) = check(lambda one, k: [float(k) / 100] * 3, **options)
    assert sampled.status == "not_found"
    assert "sampled, not swept" in sampled.reason


def test_one_group_can_be_audited():
    report = check(greedy, instance=Instance({"A": {1: 2, 0: 2}}), k=2, effort="quick")
    assert report.ok, report


@pytest.mark.parametrize(
    ("rule", "name", "status"),
    [
        (eo_mixture, "resource_monotonicity", "violated"),
        (eo_reordered, "score_order", "violated"),
        (eo_ranked, "resource_monotonicity", "proved"),
    ],
)
def test_audits_of_fico(fico, rule, name, status):
    assert check(rule, instance=fico, axioms=[name])[name].status == status
