"""Lotteries in audits and under time limits."""

import json
import random
import re
import time
from pathlib import Path

import pytest

from axioms import check, measure, replay, selects

RULES = """
import random, time

def favours_low(people, k, seed):
    rng = random.Random(seed)
    return sorted(people, key=lambda person: rng.random() * person["score"])[:k]

def favours_low_deciles(people, k, seed):
    rng = random.Random(seed)
    return sorted(people, key=lambda person: person["decile_score"] + 2 * rng.random())[:k]

def slow(people, k, seed):
    time.sleep(0.1)
    return random.Random(seed).sample(people, k)
"""
ROWS = [{"id": f"n{i}", "group": "AB"[i % 2], "score": (0.9, 0.5, 0.1)[i % 3]} for i in range(12)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lots.py").write_text(RULES)
    lines = [ROWS[0], *(row.values() for row in ROWS)]
    Path("people.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))


def favours_low(people, k, seed):
    rng = random.Random(seed)
    return sorted(people, key=lambda person: rng.random() * person["score"])[:k]


def test_an_audit_of_a_seeded_lottery_gives_both_counterexamples():
    rule = selects(favours_low)
    report = check(rule, instance=ROWS, k=4, axioms=["score_order"], saved="saved.json")
    (result,) = report
    assert result.status == "violated"
    assert result.counterexample.problems[0].k == 4
    assert result.shrunk.people < result.counterexample.people == len(ROWS)
    assert [again.status for again in replay("saved.json", rule)] == ["violated"]


def test_a_sampled_chance_is_never_shown_as_an_exact_share(cli):
    asked = "lots.py:favours_low --selects records --data people.csv -k 4 --axiom score_order"
    status, out, _ = cli("check", *asked.split())
    shares = re.findall(r"^  share (.*): row", out, re.MULTILINE)
    assert status == 1
    assert shares and all(re.fullmatch(r"about [\d.]+", share) for share in shares)


def test_a_seeded_lottery_that_favours_low_scores_is_caught_on_compas(cli, data_folder):
    lines = (data_folder / "compas" / "compas-two-years.csv").read_text().splitlines(True)
    (table := Path("compas.csv")).write_text("".join(lines[:1_501]))  # Past what counts as short.
    asked = "--selects records --group race --score decile_score -k 500 --axiom score_order"
    rule = "lots.py:favours_low_deciles"
    status, out, _ = cli("check", rule, "--data", table, *asked.split(), "--format", "json")
    (result,) = json.loads(out)["results"]
    (run,) = result["counterexample"]["runs"]
    assert (status, result["status"], run["k"]) == (1, "violated", "500")
    assert len(result["shrunk"]["runs"][0]["rows"]) <= 12


@pytest.mark.parametrize("flags", ["--time-limit 5", "--time-limit 1.5 --data people.csv -k 4"])
def test_a_slow_seeded_lottery_ends_at_the_time_limit(cli, flags):
    asked = f"lots.py:slow --selects records --axiom equal_treatment {flags}"
    status, out, err = cli("check", *asked.split())
    assert (status, err) == (3, "")
    assert "time limit" in out


@pytest.mark.parametrize("calls", [1, 2, 3, 5, 8, 13, 30, 100])
@pytest.mark.parametrize("luck", ["seed", "system"])
def test_a_fair_lottery_is_not_accused_wherever_the_time_runs_out(luck, calls):
    left = iter(range(calls, 0, -1))

    @selects
    def fair(people, k, seed):
        if next(left, 0) == 1:
            time.sleep(0.05)
        return (random.Random(seed) if luck == "seed" else random.SystemRandom()).sample(people, k)

    (result,) = check(fair, axioms=["equal_treatment"], time_limit=0.05)
    assert result.status in ("unknown", "not_found")
    assert "time limit" in str(result)


@pytest.mark.parametrize("run", [check, measure])
def test_a_lottery_that_raises_in_some_draws_is_reported_for_that(run):
    own = random.Random(0)

    @selects
    def shaky(people, k):
        if own.random() < 0.03:
            raise ValueError("an unlucky draw")
        return own.sample(people, k)

    report = str(run(shaky, instance=ROWS, k=4, axioms=["feasibility"]))
    assert "an unlucky draw" in report and "not repeatable" not in report
