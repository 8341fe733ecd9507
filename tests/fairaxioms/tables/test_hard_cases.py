"""Small tables on which comparable tools go wrong, each with its right answer."""

import csv
import os
import random
import subprocess
import sys
from itertools import permutations

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import fairaxioms
from allocators import InputError, Instance
from fairaxioms.population.loading import load_population


def test_top_buckets_share_and_every_draw_has_k_winners(run, t):
    assert run("allocate", t, "-k", 3)[0]["share_exact"] == ["3/8", "0", "3/8", "0"]
    draws = {tuple(fairaxioms.draw(t, 3, seed)["selected"]) for seed in range(20)}
    assert draws == {(2, 0, 1, 0), (1, 0, 2, 0)}


def test_counts_and_single_rows_give_the_same_shares(run, refused, save):
    rows = save("group,score\n" + "A,0.75\nA,0.25\nB,0.75\nB,0.25\n" * 4)
    assert run("allocate", rows, "-k", 3)[0]["share"] == ["0.375", "0"] * 8
    negative = save("group,score,count\nA,0.5,4\nB,0.5,-1\n")
    assert "row 3, column 'count'" in refused("allocate", negative, "-k", 1)


def test_a_draw_depends_on_no_hash_seed_and_no_global_state(applicants):
    command = [sys.executable, "-m", "fairaxioms", "draw", applicants, "-k", "20", "--seed", "0"]
    first, second = (
        subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second
    before = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
    selected = fairaxioms.draw(applicants, 20, 0)["selected"]
    assert before == (
        random.getstate(),
        np.random.get_state()[1].tolist(),
        np.random.get_state()[2],
    )
    assert (
        selected.to_list() == pl.read_csv(first, infer_schema=False)["selected"].cast(int).to_list()
    )


@pytest.mark.parametrize("k", [17, -1, "10%"])
def test_a_budget_out_of_range_names_the_range(refused, t, k):
    assert "0 to 16" in refused("allocate", t, "-k", k)
    assert "0 to 16" in refused("draw", t, "-k", k, "--seed", 0)


def test_ranks_are_refused_as_probabilities(refused, save):
    message = refused("allocate", save("group,score\nA,8\nA,2\nB,8\nB,2\n"), "-k", 1)
    assert "8 is not a probability" in message and "--outcome" in message


def test_group_columns_are_never_joined_into_one_text(save):
    population = load_population(save("x,y,score\na|b,c,0.5\na,b|c,0.5\n"), group=["x", "y"])
    assert population.instance.groups == (("a|b", "c"), ("a", "b|c"))


@pytest.mark.parametrize("kind", [list, pd.DataFrame, pl.DataFrame, "csv"])
@pytest.mark.parametrize(("column", "value"), [("group", None), ("score", None), ("score", np.nan)])
def test_a_missing_value_names_the_row_and_the_column(save, kind, column, value):
    rows = [{"group": "A", "score": 0.5} for _ in range(3)]
    rows[1][column] = value
    if kind == "csv":
        data, row = save(pl.DataFrame(rows).write_csv()), 3
    else:
        data, row = kind(rows), 2
    with pytest.raises(InputError, match=f"row {row}, column '{column}'"):
        fairaxioms.allocate(data, 1)


def test_labels_that_look_missing_or_numeric_are_kept(run, save):
    path = save("group,score\nNA,0.5\nNone,0.5\n007,0.5\n7,0.5\n")
    assert load_population(path).instance.groups == ("NA", "None", "007", "7")
    assert run("allocate", path, "-k", 1)[0]["group"] == ["NA", "None", "007", "7"]


def test_spellings_of_one_score_make_one_bucket(save):
    path = save("group,score\nA,0.3\nA,0.30\nA,3/10\nA,30%\n")
    assert load_population(path).instance == Instance({"A": {"3/10": 4}})


def test_a_group_without_negatives_is_kept_and_its_rate_is_undefined(run, save):
    table, summary = run("allocate", save("group,score,count\nA,3/4,4\nA,1/4,4\nB,1,4\n"), "-k", 3)
    assert table["share_exact"] == ["3/7", "0", "9/28"]
    assert next(line for line in summary.split("\n") if line.startswith("B ")).endswith("undefined")


@pytest.mark.filterwarnings("ignore::fairaxioms.TableWarning")
def test_outcomes_never_break_ties():
    for outcomes in set(permutations([1, 1, 0, 0])):
        table = {"group": ["A"] * 4, "score": [5] * 4, "outcome": outcomes}
        shares = fairaxioms.allocate(table, 2, outcome="outcome")["share_exact"]
        assert shares.to_list() == ["1/2"] * 4


@pytest.mark.parametrize("others", ["", "B,1,1,0\n"])
def test_a_group_absent_from_the_history_is_named(refused, save, t, others):
    past = save("group,score,outcome,count\nA,1,1,1\nA,0,0,1\n" + others)
    assert "the group 'B' has nobody in the history" in refused(
        "allocate", t, "-k", 1, "--history", past
    )


LABELS = ["=1+1", "<script>", "[bold]", "$x$", "@SUM(A1)", "-5", "http://example.org", "{=1}"]


@pytest.fixture
def labelled(save):
    return save("group,score,+note\n" + "".join(f"{label},0.5,\n" for label in LABELS))


def test_labels_stay_text_in_csv_and_the_terminal(run, labelled):
    table, summary = run("allocate", labelled, "-k", 1)
    assert table["group"] == [f"'{label}" if label[0] in "=@" else label for label in LABELS]
    assert "'+note" in table
    assert "put before 3 cells" in summary
    assert all(f"\n{label} " in summary for label in LABELS)


def test_labels_stay_text_in_xlsx(run, labelled, tmp_path):
    run("allocate", labelled, "-k", 1, "-o", tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(c.value, c.data_type) for c in sheet["A"][1:]] == [(label, "s") for label in LABELS]
    assert [(c.value, c.data_type) for c in sheet[2][3:]] == [(0.125, "n"), ("1/8", "s")]


def test_control_characters_do_not_reach_a_terminal(cli, save, monkeypatch):
    path = save("group,score\n\x1b[31mA,0.5\n")
    assert next(csv.DictReader(cli("allocate", path, "-k", 1)[1].split("\n")))["group"][0] == "\x1b"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    status, out, err = cli("allocate", path, "-k", 1)
    assert status == 0 and "\x1b" not in out + err and "\\x1b[31mA" in out
