"""`fairaxioms frontier` and `fairaxioms geometry`. No test here gives --fico without a folder."""

import csv
import json
from pathlib import Path

import pytest

from allocators import Q

TABLE = "group,score,count\nA,0.75,4\nA,0.25,4\nB,1,4\n"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE)


def rows(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


def test_a_plot_at_a_budget_shows_what_each_gap_buys(cli):
    Path("t.csv").write_text("group,score,count\nA,3/4,4\nA,1/4,4\nB,1/2,4\nB,1/4,4\n")
    budgets = ("-k", 0, "-k", 4, "-k", 16)
    status, out, _ = cli("frontier", "t.csv", *budgets, "--plot", "p.svg", "--format", "json")
    some, everyone = json.loads(out)["gaps"]
    assert (status, some["equal_opportunity"], everyone["efficiencies"]) == (0, "42/17", {"0": "7"})
    assert some["efficiencies"].items() >= {"0": "70/31", "1/10": "216/85", "3/4": "3"}.items()
    assert "What each gap buys" in Path("p.svg").read_text()


def test_frontier_as_json(cli):
    status, out, _ = cli("frontier", "t.csv", "-k", 3, "--format", "json")
    result = json.loads(out)
    assert (status, result["format"]) == (0, 1)
    assert result["worst_ratio"]["equalized_odds"] == "6/7"
    assert (result["worst_ratio"]["uniform"], result["worst_k"]["uniform"]) == ("2/3", "4")
    assert result["efficiencies"][0]["equalized_odds"] == "18/7"


def test_the_one_leaver_bound_stands_beside_the_papers(cli):
    result = json.loads(cli("frontier", "t.csv", "-k", 3, "--format", "json")[1])
    assert (result["efficiencies"][0]["one_leaver_bound"], result["estimated"]) == ("114/47", [])
    assert result["worst_ratio"]["one_leaver_bound"] == "38/47"
    *_, names, values = cli("frontier", "t.csv", "-k", 3, "--plot", "f.svg")[1].splitlines()
    assert (names.split()[5:7], values.split()[4]) == (["paper_bound", "one_leaver_bound"], "2.426")
    assert "one-leaver" in Path("f.svg").read_text()


def test_an_estimated_one_leaver_bound_says_so(cli, monkeypatch):
    monkeypatch.setattr("allocators.one_leaver.MOST_EXACT_WORK", 1)
    result = json.loads(cli("frontier", "t.csv", "-k", 3, "--format", "json")[1])
    assert result["estimated"] == ["one_leaver_bound"]
    assert float(Q(result["efficiencies"][0]["one_leaver_bound"])) == pytest.approx(114 / 47)
    assert "floating-point estimate" in cli("frontier", "t.csv")[1]


def test_frontier_writes_words_curves_and_a_plot(cli):
    status, out, _ = cli("frontier", "t.csv", "--csv", "c.csv", "--step", 5, "--plot", "f.svg")
    assert status == 0
    assert "0.857143" in out
    assert "0 < k <= 4" in out
    assert [(r["k"], r["greedy"]) for r in rows("c.csv")] == [
        ("5", "4.75"),
        ("10", "7.5"),
        ("12", "8"),
    ]
    assert float(rows("c.csv")[0]["uniform_ratio"]) == pytest.approx(10 / 3 / 4.75)
    assert "<svg" in Path("f.svg").read_text()


def test_table_options_reach_the_loader(cli):
    Path("u.csv").write_text("team,risk,n\nA,0.25,4\nA,0.75,4\nB,0,4\n")
    options = ["--group", "team", "--score", "risk", "--count", "n", "--lower-is-better"]
    for command in ("frontier", "geometry"):
        assert cli(command, "u.csv", "-k", 3, *options) == cli(command, "t.csv", "-k", 3)


def test_without_positives_nothing_undefined_is_shown_as_zero(cli):
    Path("t.csv").write_text("group,score\nA,0\nB,0\n")
    _, out, _ = cli("frontier", "t.csv", "--csv", "c.csv", "--format", "json")
    assert set(json.loads(out)["worst_ratio"].values()) == {None}
    assert rows("c.csv")[0]["uniform_ratio"] == ""
    assert "no ratio is defined" in cli("frontier", "t.csv")[1]
    assert "x = undefined, y = 1/2" in cli("geometry", "t.csv", "-k", 1)[1]


def test_geometry(cli):
    status, out, _ = cli("geometry", "t.csv", "-k", 3, "--plot", "g.svg", "--format", "json")
    result = json.loads(out)
    assert result["maximum_curve"] == [["0", "0"], ["3/4", "1/4"], ["1", "1"]]
    assert (result["optimum"]["x"], result["optimum"]["limiting_groups"]) == ("9/28", ["A"])
    assert (status, cli("geometry", "t.csv", "--reorder", "A", "--plot", "r.svg")[0]) == (0, 0)
    assert "budget line" in Path("g.svg").read_text()
    assert "Reordered" in Path("r.svg").read_text()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("frontier", "Give a table"),
        ("frontier absent.csv", "absent.csv"),
        ("frontier .", "add --fico"),
        ("frontier --fico t.csv", "not a folder"),
        ("frontier --fico=t.csv", "not a folder"),
        ("frontier --fico .", "totals.csv"),
        ("frontier --fico . --group race", "--group is for a table"),
        ("frontier --fico . --csv totals.csv", "would overwrite"),
        ("frontier t.csv --csv t.csv", "would overwrite"),
        ("frontier t.csv --csv a.csv --output a.csv", "would overwrite"),
        ("frontier t.csv --plot f.jpg", ".png, .svg or .pdf"),
        ("frontier t.csv --plot absent/f.png", "no folder"),
        ("frontier t.csv --plot f.png -k 13", "outside the range"),
        ("frontier t.csv --step 2", "needs --csv"),
        ("frontier t.csv --csv c.csv --step 0", "above 0"),
        ("frontier t.csv --csv c.csv --step ten", "--step"),
        ("frontier t.csv --csv c.csv --step 1e-9", "limit"),
        ("geometry t.csv", "--plot"),
        ("geometry t.csv --plot g.png -k many", "The budget k"),
        ("geometry t.csv --plot g.png --reorder a", "Did you mean 'A'"),
        ("geometry t.csv --plot g.png --reorder B", "only positives"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(cli, command, cause):
    status, out, err = cli(*command.split())
    assert (status, out) == (2, "")
    assert cause in err
    assert [path.read_text() for path in Path().iterdir()] == [TABLE]


def test_fico(cli, data_folder):
    _, out, _ = cli(
        "frontier", "--fico", data_folder / "fico", "--csv", "c.csv", "--format", "json"
    )
    result, curves = json.loads(out), rows("c.csv")
    assert round(float(Q(result["worst_ratio"]["equalized_odds"])), 6) == 0.966416
    assert result["worst_k"]["equalized_odds"] == "130308"
    assert (len(curves), curves[99]["k"], curves[-1]["k"]) == (17_405, "1000", "174047")
    assert round(float(curves[99]["paper_bound"]), 3) == 731.702
