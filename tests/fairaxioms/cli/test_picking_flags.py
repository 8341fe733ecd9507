"""The command line on rules that pick people."""

import json
from pathlib import Path

import pytest

from fairaxioms.jobs.requests import Request
from fairaxioms.options.picking import PickingFlags, read_values
from fairaxioms.options.rules import RuleFlags
from fairaxioms.options.tables import TableOptions

POLICY = """
import os
from axioms import selects

def worst(people, k):
    return sorted(people, key=lambda row: row["points"])[:k]

def crash(people, k):
    return os._exit(0) if len(people) > 2 else people[:k]

@selects(group=None, columns={"age": (18, 99)}, privileges=["veteran"])
def decorated(people, k):
    return people[:k]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("flagged_policy.py").write_text(POLICY)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0..100", (0, 100)),
        ("-1.5:2", (-1.5, 2)),
        ("1-5", (1, 5)),
        ("1, 2,3", [1, 2, 3]),
        ("north,south", ["north", "south"]),
        ("01,10", ["01", "10"]),
        ("True,false", [True, False]),
    ],
)
def test_values_as_they_are_typed(text, values):
    assert repr(read_values(text)) == repr(values)


def test_each_option_of_selects_has_a_flag():
    from axioms.kinds.people.selector import SelectOptions

    flags = {
        *PickingFlags.__annotations__,
        *TableOptions.__annotations__,
        *RuleFlags.__annotations__,
    }
    assert flags >= SelectOptions.__annotations__.keys()
    table = {"group": ["region"], "score": "rank", "lower_is_better": True}
    rule = Request("flagged_policy.py:worst", {}, {"rng": "numpy"}, table).load_rule()
    assert rule.given == table | {"rng": "numpy"}


def test_flags_add_to_what_a_decorated_rule_says():
    flags = {"columns": {"town": ["a", "b"]}, "privileges": ["poor"]}
    rule = Request("flagged_policy.py:decorated", {}, flags).load_rule()
    assert rule.columns.names == ("id", "score", "age", "town", "veteran", "poor")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--column age", "as in age=0..100"),
        ("--scores 0..lots", "a number or a date at each end"),
        ("--selects pandsa", "Did you mean 'pandas'"),
        ("--selects records --bands 3", "--bands is for rules that give shares"),
        ("--no-groups --group a", "either --group or --no-groups"),
    ],
)
def test_bad_flags_are_named(cli, flags, words):
    status, _, err = cli("check", "flagged_policy.py:worst", *flags.split())
    assert (status, words in err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("check greedy --selects records", "gives shares to buckets"),
        ("check --selects records", "Name the rule"),
        ("check greedy --score points", "needs --data FILE, or --selects"),
        ("check greedy --axiom row_order", "does not apply"),
        ("check greedy --budgets few", "as in 1..5"),
        ("check greedy --time-limit 0", "positive number of seconds"),
        ("prove flagged_policy.py:worst --selects records", "--people 4"),
        ("check flagged_policy.py:worst --data t.csv", "add --selects"),
        ("allocate t.csv -k 1 --score p --rule flagged_policy.py:decorated", "picks people itself"),
    ],
)
def test_bad_input_says_what_to_do(cli, arguments, words):
    Path("t.csv").write_text("group,score,p\nA,70,0.5\nB,9,0.25\n")
    status, out, err = cli(*arguments.split())
    assert (status, out) == (2, "")
    assert words in err


def test_budgets_and_a_time_limit_reach_the_search(cli):
    _, out, _ = cli("check", "uniform", "--effort", "thorough", "--time-limit", 0.02)
    assert "time limit of 0.02 s" in out
    _, out, _ = cli("check", "greedy", "--budgets", 3, "--axiom", "envy_freeness")
    assert "The budget is 3." in out


def run_pasted(out):
    lines = out.partition("A test to paste:\n\n")[2].split("\n")
    code = "\n".join(line[4:] for line in lines[: lines.index("        )") + 1])
    exec(code, scope := {})
    next(test for name, test in scope.items() if name.startswith("test_"))()


def test_a_rule_wrapped_by_flags_can_be_pasted_and_replayed(cli):
    rule, flags = "flagged_policy.py:worst", "--no-groups --score points --scores 0..100"
    more = "--axiom score_order --saved s.json"
    status, out, _ = cli("check", rule, *flags.split(), *more.split())
    assert status == 1
    with pytest.raises(AssertionError, match="score_order"):
        run_pasted(out)
    assert json.loads(Path("s.json").read_text())["format"] == 2
    status, out, _ = cli("replay", "s.json", rule, "--selects", "records")
    assert (status, "still violated" in out) == (1, True)


def test_a_crash_names_its_table(cli):
    status, out, _ = cli("check", "flagged_policy.py:crash", "--no-groups", "--format", "json")
    document = json.loads(out)
    found = document["results"][0]["counterexample"]
    assert (status, document["format"], found["conditions"]) == (1, 2, {"selects": {"group": None}})
    assert len(found["runs"][0]["rows"]) == 3


def test_an_audit_names_rows_and_all_means_all_that_apply(cli):
    Path("t.csv").write_text("Applicant ID,Group,Points\n<b>x</b>,A,70\ny,A,9\nz,B,50\n")
    flags = "--selects records --score points --data t.csv -k 1 --all --format json"
    status, out, _ = cli("check", "flagged_policy.py:worst", *flags.split(), "--report", "p.html")
    results = {result["axiom"]: result for result in json.loads(out)["results"]}
    assert (status, "row_order" in results, "equalized_odds" in results) == (1, True, False)
    assert sorted(party["rows"] for party in results["score_order"]["people"]) == [[2], [3]]
    page = Path("p.html").read_text()
    assert "row 2 (&lt;b&gt;x&lt;/b&gt;)" in page and "<b>" not in page
    assert "Person A, points 70" in page and "<img" not in page
