"""Decisions already made, against counts by hand and by brute force."""

import json
import warnings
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


@pytest.mark.parametrize(
    "options",
    [
        {"bands": 2},
        {"rule": "greedy"},
        {"score": "won"},
        {"outcome": "won"},
        {"count": "won"},
        {"score": "absent"},
        {"outcome": "absent"},
        {"positive": "yes"},
        {"group": 0},
    ],
)
def test_options_that_make_no_sense(options):
    with pytest.raises(InputError):
        quietly({"group": ["A", "B"], "score": [0.5, 0.2], "won": [1, 0]}, **options)


def counted(**groups):
    """A table from each group's (chosen positives, positives, chosen negatives, negatives)."""
    rows = []
    for group, (a, positives, b, negatives) in groups.items():
        cells = [(1, 1, a), (1, 0, positives - a), (0, 1, b), (0, 0, negatives - b)]
        rows += [{"group": group, "good": g, "won": w, "count": n} for g, w, n in cells]
    return pd.DataFrame(rows)


A, B, TWO = (400, 500, 100, 500), (200, 500, 100, 500), (1, 1, 0, 1)


@pytest.mark.parametrize("third", [{}, {"C": TWO}, {f"C{n}": TWO for n in range(40)}])
def test_small_groups_do_not_hide_a_gap(third):
    found = quietly(counted(A=A, B=B, **third), outcome="good")
    assert (found.differing, found.reference) == (["A", "B"], "A")
    assert found.lottery.true_positive_gap == 0 and found.lottery.false_positive_gap > Q(1, 2)
    assert "true-positive rate is lower in B; and higher in A." in str(found)
    assert found.groups[1].ratio.value == Q(3, 5) and found.groups[1].ratio.clearly_below


def test_nor_do_they_where_scores_stand_in_for_outcomes():
    rows = [("A", 0.02, 1, 400), ("A", 0.02, 0, 100), ("B", 0.02, 1, 200), ("B", 0.02, 0, 300)]
    rows += [("C", 1, 1, 1), ("C", 0, 0, 1), ("nobody", 0.5, 1, 0)]
    found = quietly(pd.DataFrame(rows[::-1], columns=["group", "score", "won", "count"]))
    assert sorted(found.differing) == ["A", "B"] and found.lottery.true_positive_gap == 0
    rates = {row.group: row.true_positive_rate for row in found.groups}
    assert rates == {"A": Q(4, 5), "B": Q(2, 5), "C": 1}


def test_a_small_group_raises_no_alarm(cli, table):
    counted(A=B, B=B, C=(0, 2, 0, 1), D=(1, 1, 1, 1)).to_csv(table, index=False)
    found = quietly(table, outcome="good")
    assert (found.differing, found.reference, found.true_positive_gap) == ([], "A", 1)
    assert found.groups[2].ratio.below_four_fifths and not found.groups[2].ratio.clearly_below
    out = cli("measure", "--data", table, "--decided", "won", "--outcome", "good")[1]
    assert "No group differs from the rest" in out and "reaches four fifths: C." in out


def test_exactly_four_fifths_is_not_below():
    found = quietly(counted(A=(50, 100, 0, 0), B=(40, 100, 0, 0), C=(399, 1000, 0, 0)))
    assert [row.ratio.below_four_fifths for row in found.groups] == [False, False, True]


def test_the_order_of_the_rows_changes_no_chance():
    frame = counted(A=(9, 20, 3, 9), B=(4, 20, 5, 30), C=(5, 6, 1, 9))
    one, other = (quietly(rows, outcome="good") for rows in (frame, frame[::-1]))
    assert one.groups == other.groups[::-1] and 0 < one.lottery.true_positive_gap < 1


def test_compas_by_race_and_sex(cli, data_folder, table):
    people = pd.read_csv(data_folder / "compas" / "compas-two-years.csv")
    people.assign(won=people["decile_score"] <= 4).to_csv(table, index=False)
    flags = "--decided won --group race --group sex --outcome two_year_recid --positive 0"
    flags += " --score decile_score --lower-is-better"
    status, out, err = cli("measure", "--data", table, *flags.split())
    assert (status, err) == (0, "")
    assert "true-positive rate is lower in African-American / Male" in out
    assert "53.9%" in out and "78.8%" in out
    found = quietly(
        table,
        group=["race", "sex"],
        outcome="two_year_recid",
        positive=0,
        reference="caucasian,male",
    )
    assert found.differing[:2] == [("African-American", "Male"), ("Caucasian", "Male")]
    assert not {"Asian", "Native American"} & {race for race, _ in found.differing}
    assert found.largest_first[0].ratio.value == Q(1207, 3044) / Q(1257, 1887)


@pytest.mark.parametrize(
    ("scores", "outcome", "rates_from", "warning"),
    [
        (None, None, None, ""),
        (None, "good", "outcomes", ""),
        (["700", "650"], None, None, "700 is not a probability"),
        (["700", "650"], "good", "outcomes", ""),
        (["0.5", ""], "good", "outcomes", "uses no scores"),
        (["high", "low"], None, None, "uses no scores"),
    ],
)
def test_scores_and_outcomes_are_optional(cli, table, scores, outcome, rates_from, warning):
    frame = counted(A=A, B=B)
    (frame.assign(score=scores * 4) if scores else frame).to_csv(table, index=False)
    flags = ["--data", table, "--decided", "won", *["--outcome", outcome] * bool(outcome)]
    status, out, err = cli("measure", *flags, "--format", "json")
    found = json.loads(out)
    assert (status, found["rates_from"], found["differing"]) == (0, rates_from, ["A", "B"])
    assert warning in err and bool(err) == bool(warning)
    assert (found["inversions"] is not None) == (scores == ["700", "650"])
    assert found["lottery"]["true_positive_gap"] == (outcome and "0")
    assert found["groups"][1]["ratio"]["below_four_fifths"]
    assert "selection rate is lower in B" in cli("measure", *flags)[1]


def test_the_page_and_the_plot_need_only_groups_and_decisions(cli, table, tmp_path):
    counted(**{"<b>$x^$": A, "B": B}).to_csv(table, index=False)
    flags = ("--report", tmp_path / "p.html", "--plot", tmp_path / "p.svg")
    assert cli("measure", "--data", table, "--decided", "won", *flags)[0] == 0
    page = (tmp_path / "p.html").read_text()
    assert "2,000 people in decided.csv" in page and "Clearly below four fifths: B." in page
    assert "<b>" not in page and "&lt;b&gt;" in page and (tmp_path / "p.svg").stat().st_size


def test_scores_are_calibrated_on_a_history():
    history = {"group": [*"AAAABBBB"], "score": [1, 1, 2, 2] * 2, "outcome": [0, 1, 1, 1] * 2}
    frame = {"group": [*"AABB"], "score": [1, 2, 1, 2], "won": [0, 1, 1, 0]}
    found = quietly(frame, history=history)
    assert [row.true_positive_rate for row in found.groups] == [Q(2, 3), Q(1, 3)]
    assert found.rates_from == "scores" and "Too small to trust" in found.warnings[0]


def test_no_warning_gives_advice_about_allocating():
    labels = [f"{n}.5" for n in range(12)] + ["Saint-Paul", "Saint Paul"] * 3
    frame = {"id": [0, *range(17)], "group": labels, "score": [0.5] * 18, "won": [0, 1] * 9}
    said = " ".join(quietly(frame).warnings)
    said += " ".join(quietly({name: cells[:12] for name, cells in frame.items()}).warnings)
    for doubt in ("look alike", "looks like a number", "the id '0'"):
        assert doubt in said
    for advice in ("--min-group", "--gap", "--rule", "efficiency", "can win", "had no effect"):
        assert advice not in said


def test_scores_that_run_the_wrong_way_are_noticed():
    frame = {"group": [*"AABB"], "score": [1, 9, 2, 8], "won": [1, 0, 1, 0]}
    assert "--lower-is-better" in quietly(frame).warnings[-1]
    assert "--lower-is-better" not in quietly(frame, lower_is_better=True).warnings[-1]


@pytest.mark.parametrize("typed", ["B / x", "b/X", "B, x", ("B", "x")])
def test_a_reference_of_several_columns(typed):
    found = quietly(counted(A=A, B=B).assign(sex="x"), group=["group", "sex"], reference=typed)
    assert [row.ratio.value for row in found.groups] == [Q(5, 3), 1]


def test_a_reference_that_is_absent_or_has_nobody_chosen(cli, table):
    counted(A=A, B=(0, 50, 0, 50), Empty=(0, 0, 0, 0)).to_csv(table, index=False)
    flags = ("measure", "--data", table, "--decided", "won", "--reference")
    for absent in ("Z", "Empty"):
        status, out, err = cli(*flags, absent)
        assert (status, out) == (2, "") and f"'{absent}'" in err and "Choose from: A, B." in err
    status, out, _ = cli(*flags, "B")
    assert status == 0 and "Nobody in it was chosen" in out and "is lower in B" in out
    assert [row.ratio for row in quietly(table, reference="B").groups] == [None, None]


def test_a_reference_needs_decisions(cli, table):
    status, _, err = cli("measure", "greedy", "--data", table, "--reference", "A")
    assert status == 2 and "needs --decided" in err
    with pytest.raises(InputError, match="needs decided"):
        fairaxioms.measure(table, reference="A")
