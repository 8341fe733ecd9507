"""Decisions already made, against counts by hand and by brute force."""

import json
import warnings
from itertools import combinations
from random import Random

import pandas as pd
import pytest

import fairaxioms
from allocators import InputError, Instance, Q, eo_ranked

TABLE = """name,group,score,won,good
a,A,0.9,Yes,1
b,A,0.6,no,1
c,A,0.3,TRUE,0
d,A,0.2,0,0
e,B,0.8,y,1
f,B,0.5,1,1
g,B,0.5,n,0
h,B,0.2,No,0
"""


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "decided.csv").write_text(TABLE)
    return path


def quietly(frame, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", fairaxioms.TableWarning)
        return fairaxioms.measure(frame, decided="won", **options)


def test_one_winner_of_a_draw_is_not_taken_for_a_whole_row():
    counted = {"group": [*"AABB"], "score": [0.75, 0.25] * 2, "count": [4] * 4}
    drawn = fairaxioms.draw(counted, 2, seed=1)
    with pytest.raises(InputError, match=r"row 1, column 'selected'.* 1 of this row's 4 people"):
        fairaxioms.measure(drawn, decided="selected")
    singly = fairaxioms.draw(counted | {"count": [1] * 4}, 2, seed=1)
    assert fairaxioms.measure(singly, decided="selected").k == 2


def test_rates_from_the_scores(cli, table):
    status, out, _ = cli("measure", "--data", table, "--decided", "Won", "--format", "json")
    found = json.loads(out)
    assert status == 0 and (found["k"], found["efficiency"]) == ("4", "5/2")
    assert [row["true_positive_rate"] for row in found["groups"]] == ["3/5", "13/20"]
    assert (found["true_positive_gap"], found["false_positive_gap"]) == ("1/20", "1/20")
    people = Instance.from_rows((*line.split(",")[1:3], 1) for line in TABLE.split()[1:])
    assert found["fair_efficiency"] == str(eo_ranked(people, 4).efficiency)
    inversions = found["inversions"]
    assert (inversions["pairs"], inversions["within_groups"]) == (3, 1)
    assert [(one["won"]["row"], one["lost"]["row"]) for one in inversions["examples"]] == [(4, 3)]


def test_rates_from_the_outcomes(cli, table, tmp_path):
    found = quietly(pd.read_csv(table), outcome="good")
    assert (found.true_positive_gap, found.false_positive_gap) == (Q(1, 2), Q(1, 2))
    # Three of four positives won, so one group always has a rate of 1 and the other 1/2.
    assert (found.efficiency, found.lottery.true_positive_gap) == (3, 1)
    flags = ("--outcome", "good", "--plot", tmp_path / "p.svg", "--report", tmp_path / "p.html")
    status, out, _ = cli("measure", "--data", table, "--decided", "won", *flags)
    assert status == 0 and "gap in true-positive rates is 50 points" in out
    assert "row 4 (A, score 0.3) won" in (tmp_path / "p.html").read_text()


def test_the_lottery_is_close_to_all_ways_of_choosing_as_many():
    scores = [Q(n, 10) for n in (9, 6, 3, 2, 8, 5, 5, 1)]

    def gap(winners):
        halves = (range(4), range(4, 8))
        a, b = (sum(scores[i] for i in h if i in winners) / sum(scores[h[0] :][:4]) for h in halves)
        return abs(a - b)

    won = (0, 1, 7)
    ways = [gap(winners) >= gap(won) for winners in combinations(range(8), 3)]
    frame = {"group": list("AAAABBBB"), "score": list(map(float, scores))}
    luck = quietly(frame | {"won": [i in won for i in range(8)]}).lottery
    assert float(luck.true_positive_gap) == pytest.approx(sum(ways) / len(ways), abs=luck.margin)
    assert 0.05 < sum(ways) / len(ways) < 0.5


def test_inversions_use_the_raw_scores_and_the_counts():
    rng = Random(0)
    rows = [
        dict(zip(("group", "score", "won", "good", "count"), cells, strict=True))
        for cells in (
            (rng.choice("ABC"), rng.randint(1, 9), rng.random() < 0.4, n % 2, rng.randint(0, 3))
            for n in range(40)
        )
    ]
    found = quietly(rows, outcome="good", lower_is_better=True)
    pairs = [
        (a["count"] * b["count"], a["group"] == b["group"])
        for a in rows
        for b in rows
        if a["won"] and not b["won"] and a["score"] > b["score"]
    ]
    assert found.inversions.pairs == sum(n for n, _ in pairs)
    assert found.inversions.within_groups == sum(n for n, same in pairs if same)
    assert found.efficiency == sum(row["count"] * row["won"] * row["good"] for row in rows)
    assert found.k == sum(row["count"] * row["won"] for row in rows)


@pytest.mark.parametrize("won", [0, 1])
def test_nobody_or_everybody_won_in_one_group(cli, table, won):
    table.write_text(f"group,score,won\nA,0.5,{won}\nA,0.7,{won}\n")
    status, out, _ = cli("measure", "--data", table, "--decided", "won")
    assert status == 0 and "there is no gap" in out and "Nobody won while" in out


def test_a_rule_beside_the_decisions_gets_as_many_places(cli, table):
    out = cli("measure", "greedy", "--data", table, "--decided", "won", "--format", "json")[1]
    found = json.loads(out)
    assert found["comparison"]["k"] == "4" and found["true_positive_gap"] == "1/20"


@pytest.mark.parametrize("cell", ["maybe", "", "2"])
def test_another_word_names_its_row(cli, table, cell):
    table.write_text(TABLE.replace("TRUE", cell))
    status, _, err = cli("measure", "--data", table, "--decided", "won")
    assert status == 2 and "row 4, column 'won'" in err and "--positive" not in err


@pytest.mark.parametrize("options", [{"bands": 2}, {"rule": "greedy"}, {"score": "won"}])
def test_options_that_make_no_sense(options):
    with pytest.raises(InputError):
        quietly({"group": ["A", "B"], "score": [0.5, 0.2], "won": [1, 0]}, **options)
