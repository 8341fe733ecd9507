import json
import sys

import pytest

CLASH = ("--axiom", "optimality", "--axiom", "Population-Monotonicity")
OWN = """
import os
from axioms import at_least, axiom

@axiom
def floor(run):
    print("noise")
    yield at_least(run.shares[-1], run.k / run.instance.size / 2)

@axiom
def fatal(run):
    os._exit(7)
"""


def test_a_saved_certificate_replays_until_it_is_damaged(cli, tmp_path):
    file = tmp_path / "clash.json"
    assert cli("exists", *CLASH, "--format", "json", "-o", file) == (0, "", "")
    saved = json.loads(file.read_text())
    assert {"format", "version", "axioms", "status", "scope", "ratio", "certificate"} <= set(saved)
    status, out, _ = cli("replay", file)
    assert status == 0 and "0 >= 1/2, which is false" in out
    assert cli("replay", file, "uniform")[0] == 2
    saved["certificate"]["steps"][0]["weight"] = "5"
    file.write_text(json.dumps(saved))
    status, out, _ = cli("replay", file)
    assert status == 1 and "FAILS" in out and "the shares do not cancel" in out


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (("--axiom", "consistency"), 0, "possible: uniform keeps consistency"),
        ((*CLASH, "--people", 2), 3, "open: no clash"),
        ((*CLASH, "--probability", "25%", "--probability", "0.75"), 0, "4 people are the fewest"),
        ((*CLASH, "--label", "north", "--label", "s\x1b[2J"), 0, r"north and s\x1b[2J have equal"),
        ((*CLASH[2:], "--axiom", "equalized_odds", "--ratio", "--people", 3), 0, "exactly 2/3"),
        (("--people", 2), 3, "No clash was found in these"),
        (("--axiom", "optimal"), 2, "Did you mean 'optimality'"),
        ((*CLASH, "--probability", "-0.5"), 2, "outside 0 to 1"),
        ((*CLASH, "--people", 50), 2, "The limit is 150,000 runs"),
    ],
)
def test_statuses_and_words(cli, flags, status, words):
    found, out, err = cli("exists", *flags)
    assert found == status and words in (err if status == 2 else out)


def test_own_axioms_run_in_a_child(cli, tmp_path):
    (code := tmp_path / "mine.py").write_text(OWN)
    file, floor = tmp_path / "clash.json", ("--axiom", f"{code}:floor")
    assert cli("exists", *CLASH[:2], *floor, "--format", "json", "-o", file)[:2] == (0, "")
    assert cli("replay", file, *floor)[0] == 0
    status, _, err = cli("exists", "--axiom", f"{code}:fatal")
    assert status == 2 and "ended the process" in err
    assert cli("exists", *floor, "-o", code)[0] == 2 and code.read_text() == OWN


def test_a_missing_solver_names_its_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "highspy", None)
    status, _, err = cli("exists", *CLASH)
    assert status == 2 and ".[proofs]" in err
