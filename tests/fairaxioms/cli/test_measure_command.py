"""`fairaxioms measure` and `fairaxioms.measure`, on rules."""

import inspect
import json
import re
import subprocess
import sys

import pytest

import fairaxioms
from allocators import Q, eo_ranked
from axioms import selects

EXAMPLE = "group,score,count\nA,3/4,4\nA,1/4,4\nB,1,2\nB,1/2,4\nB,0,2\n"
RULES = """
import os
from allocators import eo_mixture, eo_ranked

def floats(instance, k):
    return [float(share) for share in eo_ranked(instance, k)]

def dies(instance, k):
    if instance.size < 16:
        os._exit(7)
    return eo_mixture(instance, k)
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "people.csv").write_text(EXAMPLE)
    (tmp_path / "mine.py").write_text(RULES)


def measured(cli, *arguments, status=0):
    found, out, err = cli("measure", *arguments, "--format", "json")
    assert found == status, err
    return json.loads(out)


def test_the_json_of_the_worked_example(cli):
    arguments = ("eo_mixture", "--data", "people.csv", "--axiom")
    (result,) = measured(cli, *arguments, "resource_monotonicity")["results"]
    wanted = {"rule": "eo_mixture", "steps": 16, "violating": 8, "worst": "7/128"}
    wanted |= {"deepest": "1/8", "deepest_between": ["4", "8"], "exhaustive": True}
    assert {name: result[name] for name in wanted} == wanted
    assert [(party["rows"], party["affected"]) for party in result["people"]] == [([6], True)]
    (result,) = measured(cli, *arguments, "population_monotonicity", "-k", 6)["results"]
    assert (result["steps"], result["violating"], result["worst"]) == (5, 5, "3/32")
    assert result["counterexample"]["breaches"][0]["gap"] == "3/32"


def test_rules_are_compared_in_the_order_given(cli):
    arguments = ("uniform", "greedy", "eo_ranked", "--data", "people.csv", "-k", 6)
    document = measured(cli, *arguments, "--axiom", "equalized_odds")
    assert [(one["rule"], one["violating"]) for one in document["results"]] == [
        ("uniform", 0),
        ("greedy", 1),
        ("eo_ranked", 0),
    ]
    comparison = document["comparison"]
    assert [one["efficiency"] for one in comparison["rules"][:2]] == ["3", "5"]
    assert comparison["rules"][1]["true_positive_gap"] == "1/4"
    to_greedy = comparison["switches"][0]
    assert to_greedy["gain"] == {"people": 6, "places": "15/4"}
    assert to_greedy["lose"] == {"people": 10, "places": "15/4"}
    assert to_greedy["groups"][1]["lose"] == {"people": 6, "places": "9/4"}
    out = cli("measure", *arguments)[1]
    assert "From uniform to greedy, 6 people gain 3.75 places, and 10 people lose 3.75" in out
    assert re.search(r"gap in true-positive rates +none +25 points +none", out)


def test_a_users_rule_runs_in_a_child_and_its_rounding_is_no_gain(cli):
    document = measured(cli, "eo_ranked", "mine.py:floats", "--data", "people.csv", "-k", 5)
    counts = [one["violating"] for one in document["results"]]
    assert counts[:5] == counts[5:] and any(counts)
    assert document["comparison"]["switches"][0]["groups"] == []


def test_a_rule_that_ends_its_process_keeps_what_was_measured(cli):
    results = measured(cli, "mine.py:dies", "--data", "people.csv", status=1)["results"]
    assert [one["method"] for one in results] == [*["every step"] * 3, "none", "none"]
    assert results[2]["worst"] == "7/128" and "ended the whole process" in results[3]["error"]


def test_a_search_says_that_it_is_a_lower_bound(cli, tmp_path):
    flags = ("--people", 3, "--effort", "quick", "--axiom", "consistency")
    status, out, _ = cli("measure", "eo_mixture", *flags, "--plot", "gaps.svg")
    assert status == 0 and "lower bound" in out and "at most 3 people" in out
    assert (tmp_path / "gaps.svg").stat().st_size


def test_the_page_has_the_sizes_and_keeps_text_as_text(cli, tmp_path):
    (tmp_path / "people.csv").write_text(EXAMPLE.replace("B,", "<b>$x^$,"))
    assert (
        cli("measure", "eo_mixture", "greedy", "--data", "people.csv", "--report", "p.html")[0] == 0
    )
    page = (tmp_path / "p.html").read_text()
    assert "8 of 16 (50%)" in page and "a chance falls by 12.5 points" in page
    assert "<b>" not in page and "&lt;b&gt;" in page and "data:image/png" in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--data people.csv", "Name a RULE"),
        ("greedy -k 3", "needs --data"),
        ("--decided won", "needs --data"),
        ("greedy --data people.csv --people 4", "leave out --data"),
        ("greedy --people 1", "from 2"),
        ("greedy --data people.csv -k 17", "outside the range"),
        ("greedy gredy --data people.csv", "greedy"),
        ("greedy --data people.csv --axiom consistancy", "consistency"),
        ("greedy --data people.csv --plot x.bmp", ".png"),
        ("greedy --data people.csv -o people.csv", "overwrite"),
        ("--data people.csv --decided won -k 3", "need a RULE"),
    ],
)
def test_bad_input(cli, arguments, message):
    status, out, err = cli("measure", *arguments.split())
    assert (status, out) == (2, "") and message in err


def test_from_a_frame():
    found = fairaxioms.measure("people.csv", 6, rule=["eo_mixture", eo_ranked])
    assert found["population_monotonicity"].worst == Q(3, 32)
    assert [profile.rule for profile in found.profiles] == ["eo_mixture", "eo_ranked"]


def top(people, k):
    return sorted(people, key=lambda person: -person["score"])[:k]


def test_a_rule_that_picks_people_is_compared_with_one_that_shares(cli, tmp_path):
    (tmp_path / "rows.csv").write_text(
        "id,group,score\na,A,0.9\nb,B,0.5\nc,B,0.5\nd,B,0.2\ne,A,0.1\n"
    )
    (tmp_path / "pick.py").write_text(inspect.getsource(top))
    arguments = ("greedy", "pick.py:top", "--selects", "records", "--data", "rows.csv", "-k", 2)
    document = measured(cli, *arguments)
    leaving = [one for one in document["results"] if one["axiom"] == "population_monotonicity"]
    assert [(one["rule"], one["steps"]) for one in leaving] == [("greedy", 4), ("top", 5)]
    (switch,) = document["comparison"]["switches"]
    assert switch["gain"] == switch["lose"] == {"people": 1, "places": "1/2"}
    assert [(one["rows"], one["share_after"]) for one in switch["people"]] == [
        ([4], "0"),
        ([3], "1"),
    ]
    in_python = fairaxioms.measure("rows.csv", 2, rule=["greedy", selects(top)])
    assert in_python.to_dict()["comparison"] == document["comparison"]


def test_the_page_of_an_audit_has_the_sizes(cli, tmp_path):
    flags = ("--data", "people.csv", "--axiom", "resource_monotonicity", "--report", "p.html")
    assert cli("check", "eo_mixture", *flags)[0] == 0
    page = (tmp_path / "p.html").read_text()
    assert "one extra place in 2 would" in page and "at most 5.47 points" in page
    assert "falls by 12.5 points" in page


def test_a_search_needs_no_extra():
    arguments = ["measure", "greedy", "uniform", "--people", "2", "--effort", "quick"]
    arguments += ["--axiom", "equalized_odds"]
    code = (
        f"import sys; sys.modules['polars'] = None; import fairaxioms.cli as c; c.main({arguments})"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "at least 100 points" in done.stdout
