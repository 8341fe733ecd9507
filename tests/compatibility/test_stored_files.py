"""What users stored with release 0.2.0 opens whole, and means what it meant.

That release wrote the reports, answers, records and results in written-by-0.2.0/, from the inputs
beside them. The only edit took the folder's name out of three tracebacks. Never write them again.
"""

import csv
import json
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from allocators import Q, uniform
from axioms import check, command, replay, selects

STORED = Path(__file__).with_name("written-by-0.2.0")
RULES = runpy.run_path(str(STORED / "reports" / "rules.py"))

# The rule that each report is about, where it is not built in.
ABOUT = {
    "buckets_error": "raises",
    "exact_lottery": "first_twice",
    "exact_lottery_numpy": "first_twice_numpy",
    "floats": "wasteful",
    "labels": "labelled",
    "lottery_error": "sometimes_raises",
    "pandas": "above_the_mean",
    "polars": "worst_ranks",
    "privileges": "penalty",
    "records": "lowest",
    "sampled_lottery": "mostly_lowest",
    "saved_lottery": "mostly_lowest",
    "saved_tables": "lowest",
    "short_draw": "sometimes_short",
    "table_audit": "lowest",
    "table_error": "table_raises",
    "unseeded_lottery": "unseeded",
}


def each(pattern):
    paths = sorted(STORED.glob(pattern))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def read(path):
    return json.loads(path.read_text("utf-8"))


def cases_in(path):
    return [result for result in read(path)["results"] if result["counterexample"]]


def holds(now, then):
    """Whether all that was there still is. A later release may add fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], then[name]) for name in then)
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def as_stored(problem, run):
    if "rows" in run:
        return list(problem.rows) == run["rows"]
    buckets = [(one.group, str(one.probability), str(one.size)) for one in problem.instance.buckets]
    stored = [[one["group"], one["probability"], one["size"]] for one in run["buckets"]]
    return json.loads(json.dumps(buckets)) == stored


@each("reports/*.json")
def test_every_counterexample_replays_as_it_was_stored(path):
    rule = RULES[ABOUT[path.stem]] if path.stem in ABOUT else None
    if path.stem == "command":
        rule = command(shlex.join([sys.executable, str(path.with_name("rules.py"))]))
    report = replay(path, rule, axioms=[RULES["nobody_gains"]])
    for now, then in zip(report, cases_in(path), strict=True):
        assert (now.axiom, now.status) == (then["axiom"], then["status"])
        runs = then["counterexample"]["runs"]
        for problem, run in zip(now.counterexample.problems, runs, strict=True):
            assert problem.k == Q(run["k"]) and as_stored(problem, run)
        if then["status"] == "violated" and not then.get("sampling"):
            shares = [run.get("shares") or [one["share"] for one in run["buckets"]] for run in runs]
            assert [list(map(str, one)) for one in now.counterexample.shares] == shares
            assert (now.gap, now.tolerance) == (Q(then["gap"]), Q(then["tolerance"]))


def highest(people, k):
    return sorted(people, key=lambda person: -person["score"])[:k]


def raffle(people, k, rng):
    return rng.sample(people, k)


@pytest.mark.parametrize(
    ("name", "mended"),
    [
        ("saved_buckets", uniform),
        ("buckets_error", uniform),
        ("table_audit", highest),
        ("table_error", highest),
        ("exact_lottery", raffle),
        ("saved_lottery", raffle),
        ("lottery_error", raffle),
    ],
)
def test_a_mended_rule_passes_the_stored_cases(name, mended):
    path = STORED / "reports" / f"{name}.json"
    assert [result.status for result in replay(path, mended)] == ["not_found"] * len(cases_in(path))


def test_the_command_line_takes_the_frame_from_the_file(cli):
    folder = STORED / "reports"
    rule = f"{folder / 'rules.py'}:above_the_mean"
    status, out, _ = cli("replay", folder / "pandas.json", rule, "--format", "json")
    assert (status, [one["status"] for one in json.loads(out)["results"]]) == (1, ["violated"] * 2)


def test_a_check_tries_the_saved_cases_first(tmp_path):
    """No search would find this fault, which shows only for the people of the stored audit."""

    @selects
    def unkind_to_flo(people, k):
        # The name is spelt backwards, since the search tries the strings in a rule's code.
        return (RULES["lowest"] if people[-1]["id"][::-1] == "olf" else highest)(people, k)

    saved = shutil.copy(STORED / "reports" / "table_audit.json", tmp_path)
    (result,) = check(unkind_to_flo, axioms=["score_order"], saved=saved, effort="quick")
    assert result.status == "violated"


@pytest.mark.parametrize("name", ["saved_buckets", "saved_tables"])
def test_adding_to_a_saved_file_loses_nothing(name, tmp_path):
    original = STORED / "reports" / f"{name}.json"
    saved = Path(shutil.copy(original, tmp_path))
    check(RULES["first_twice"], axioms=["equal_treatment"], saved=saved, effort="quick")
    *old, new = cases_in(saved)
    assert holds(old, cases_in(original))
    assert new["axiom"] == "equal_treatment"


OWN_AXIOM = runpy.run_path(str(STORED / "answers" / "own.py"))["same_for_all"]


@each("answers/*.json")
def test_every_certificate_holds_until_it_is_altered(path, tmp_path, cli):
    answer = read(path)
    certificates = [one["certificate"] for one in answer.get("impossible", [answer])]
    if certificates == [None]:
        status, _, err = cli("replay", path)
        assert status == 2 and "certificate" in err
        return
    statuses = [result.status for result in replay(path, axioms=[OWN_AXIOM])]
    assert statuses == ["proved"] * len(certificates)

    step = certificates[-1]["steps"][0]
    step["weight"] = str(Q(step["weight"]) * 3)
    (altered := tmp_path / path.name).write_text(json.dumps(answer))
    assert list(replay(altered, axioms=[OWN_AXIOM]))[-1].status == "error"


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


@each("records/*.json")
def test_every_record_verifies_and_gives_the_same_people(path, cli, monkeypatch):
    monkeypatch.chdir(path.parent)
    kind, _, variety = path.stem.partition("_")
    inputs = {
        "draw_plain": "counts.csv",
        "draw_parquet": "counts.parquet",
        "draw_sheets": "book.xlsx --history book.xlsx",
    }.get(path.stem, "people.csv" + " --history history.csv" * (variety == "history"))
    published = path.with_suffix(".csv")
    status, out, err = cli(kind, *inputs.split(), "--verify", path, "--published", published)
    assert status == 0, err
    assert holds(rows_of(out), rows_of(published.read_text("utf-8")))


def test_the_rule_behind_a_record_still_gives_its_shares(cli, monkeypatch):
    monkeypatch.chdir(STORED / "records")
    verify = ("draw", "people.csv", "--verify", "draw_own_rule.json", "--rule")
    assert (cli(*verify, "own.py:even")[0], cli(*verify, "greedy")[0]) == (0, 1)


@each("admissions/*.result.json")
def test_every_admissions_problem_has_the_same_solution(path, cli):
    (problem,) = set(path.parent.glob(path.name.replace("result.json", "*"))) - {path}
    status, out, err = cli("admit", problem, "--format", "json")
    assert status == 0, err
    now, then = json.loads(out), read(path)
    # The program has one least value, but beyond two groups the solver chooses among its optima.
    same = ["criterion", "eta", "capacity", "objective", "advantaged", "threshold"]
    same += ["policy", "metrics", "types"] if then["advantaged"] else []
    assert [name for name in same if not holds(now[name], then[name])] == []
    inputs = ("type", "group", "rate", "stay", "p")
    assert holds(now["types"], [{name: one[name] for name in inputs} for one in then["types"]])
