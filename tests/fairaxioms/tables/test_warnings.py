"""Tables that give plausible wrong answers unless something is merged or said."""

import json
import warnings

import pandas as pd
import pytest

import fairaxioms
from allocators import InputError
from fairaxioms.population.loading import load_population
from fairaxioms.population.lookalikes import label_key, lookalikes
from fairaxioms.population.warnings import table_warnings

FLAT = "group,score\nA,0.9\nA,0.2\nB,0.8\nB,0.1\nC,0.5\n"
COMMANDS = [("allocate", "-k", 2), ("draw", "-k", 2, "--seed", 1), ("waitlist", "--seed", 1)]


def split(last, south="south", north="north"):
    rows = [f"{group},{score},4" for group in (south, north) for score in ("3/4", "1/4")]
    return "\n".join(["group,score,count", *rows, f"{last},1/2,1"])


def said(data, **options):
    return "\n".join(table_warnings(load_population(data, **options)))


def history_of(**rates):
    """Forty people at each score of each group, of whom so many are positive."""
    return [
        {"group": group, "score": score, "outcome": outcome, "count": count}
        for group, positives in rates.items()
        for score, good in zip((0.1, 0.5, 0.9), positives, strict=True)
        for outcome, count in ((1, good), (0, 40 - good))
    ]


def applicants_at(**scores):
    return [{"group": group, "score": score} for group in scores for score in scores[group]]


@pytest.mark.parametrize(
    "last", ["SOUTH", "\uff53outh", "sou\u200bth", "\ufeffSouth", "sou\xadth", "south\0"]
)
def test_spellings_of_one_label_give_the_clean_result(run, save, last):
    table, message = run("allocate", save(split(last)), "-k", 3)
    assert table["share_exact"] == ["27/68", "0", "6/17", "0", "0"]
    assert table["group"][-1] == last
    assert f"{last!r} as 'south'" in message and "--exact-labels" in message
    table, message = run("allocate", save(split(last)), "-k", 3, "--exact-labels")
    assert table["share_exact"] == ["3/17"] * 5 and "look alike" in message


@pytest.mark.parametrize("mark", ["\ufe0f", "\U000e0100", "\u180b", "\u2800", "\u3164"])
def test_a_mark_that_shows_nothing_makes_no_new_label_or_id(mark):
    table = {"id": ["7", f"7{mark}", "8"], "group": ["A", "A", f"A{mark}"], "score": [0.1, 0.2, 1]}
    assert load_population(table).instance.groups == ("A",)
    assert "the id '7' is in rows 1 and 2" in said(table)


def test_labels_are_merged_in_every_group_column_and_with_the_history():
    table = {"x": ["N", "n", "n"], "y": ["f", "F", "m"], "score": [0.1, 0.2, 0.3]}
    assert load_population(table, group=["x", "y"]).instance.groups == (("n", "f"), ("n", "m"))
    table, past = applicants_at(A=(0.1, 0.9)), history_of(a=(10, 20, 30))
    assert [b.probability for b in load_population(table, history=past).instance.buckets] == [
        0.75,
        0.25,
    ]
    with pytest.raises(InputError, match="nobody in the history"):
        load_population(table, history=past, exact_labels=True)
    with pytest.raises(InputError, match=r"row 2.*shows nothing"):
        load_population({"group": ["A", "\u200b"], "score": [1, 0]})
    assert label_key("m\u00b2") != label_key("m2")


@pytest.mark.parametrize(("last", "south", "north"), [("1.0", "1", "2"), ("south.", "south", "n")])
def test_a_doubtful_split_is_named_with_its_cost(save, last, south, north):
    path = save(split(last, south, north))
    clean = save(split(south, south, north), "clean.csv")
    costs = [
        1 - fairaxioms.summarize(path, k).efficiency / fairaxioms.summarize(clean, k).efficiency
        for k in range(1, 17)
    ]
    assert f"{south!r} and {last!r} look alike" in said(path)
    assert f"up to {float(max(costs)):.1%} of the efficiency" in said(path)


@pytest.mark.parametrize(
    "pair",
    [
        *("01|1", "1,0|1", ".5|0.5", "Zürich|Zurich", "north-east|north east", "'a'|a", "(a)|a"),
        *("a/|a", "a\u3002|a", "s\u043euth|south", "\u041c|M", "\u0392|B"),
    ],
)
def test_labels_that_may_be_one(pair):
    assert lookalikes(pair.split("|")) == [pair.split("|")]


def test_labels_that_are_plainly_different():
    labels = ["1.5", "15", "1-5", "-1", "1", ".5", "5", "A", "A+", "A-", "<25", ">25", "?", "*"]
    assert lookalikes(labels) == []


@pytest.mark.parametrize("command", [*COMMANDS, ("frontier",), ("geometry", "-k", 2)])
def test_every_summary_opens_with_scores_that_had_no_effect(cli, save, command):
    status, _, message = cli(*command, save(FLAT))
    assert status == 0 and message.startswith("Scores had no effect")
    assert "group C (1 person)" in message and "merge small groups" in message


def test_the_functions_and_the_summary_file_say_the_same(run, save, tmp_path):
    path = save(FLAT)
    run("allocate", path, "-k", 2, "--summary", tmp_path / "s.json")
    first = json.loads((tmp_path / "s.json").read_text())["warnings"][0]
    assert first == said(path) == fairaxioms.summarize(path, 2).warnings[0]
    for function, arguments in [("allocate", 1), ("lottery", 1), ("waitlist", 1), ("draw", 2)]:
        with pytest.warns(fairaxioms.TableWarning) as caught:
            getattr(fairaxioms, function)(path, *[2] * arguments)
        assert [(str(one.message), one.filename) for one in caught] == [(first, __file__)]


@pytest.mark.parametrize("command", COMMANDS)
def test_scores_have_an_effect_under_a_rule_that_asks_less(run, save, command):
    assert "no effect" not in run(*command, save(FLAT), "--rule", "greedy")[1]


def test_a_group_column_that_is_a_measurement():
    def table(labels):
        return {"group": labels, "score": [(i % 7 + 1) / 8 for i in range(len(labels))]}

    assert "looks like a number" in said(table([21.37 + i for i in range(30)]))
    assert "looks like a number" in said(table([18 + i % 40 for i in range(200)]))
    assert said(table([i % 12 for i in range(120)])) == ""


def test_a_waiting_list_that_is_read_back_with_its_counts(save):
    ranked = fairaxioms.waitlist(save(split("south")), 1)
    assert "makes its 17 rows 65 people" in said(ranked)
    assert said(ranked.drop("count")) == said(ranked.unique(["group", "score"])) == ""


def test_applicants_on_another_scale_than_the_history():
    past = history_of(A=(10, 20, 30), B=(10, 20, 30))
    message = said(applicants_at(A=(15, 85), B=(15, 85)), history=past)
    assert "from 15 to 85, and the history's from 0.1 to 0.9" in message
    message = said(applicants_at(A=(0.1, 0.5, 0.9), B=(15, 85)), history=past)
    assert "Most applicants in B lie outside" in message
    assert said(applicants_at(A=(0.1, 0.5, 0.95), B=(0.05, 0.5, 0.9)), history=past) == ""


def test_one_group_whose_scores_run_against_its_outcomes():
    past = history_of(A=(2, 20, 38), B=(22, 20, 18))
    message = said(applicants_at(A=(0.1, 0.9), B=(0.1, 0.9)), history=past)
    assert "run against the outcomes in B:" in message and "may be reversed" in message


def test_decisions_for_scores_and_nothing_to_compare(run, save):
    assert "look like decisions" in said(applicants_at(A=(1, 0), B=(1, 0)))
    assert "nothing to compare" not in said(applicants_at(A=(1, 0), B=(1, 0)))
    for command in COMMANDS:
        message = run(*command, save("group,score\nA,1\nB,0\n"))[1]
        assert "nothing to compare" in message and "met exactly" not in message


@pytest.mark.parametrize("title", ["id", "Applicant ID", "student_id", "StudentId", "IDNumber"])
def test_a_repeated_id(run, refused, save, title):
    path = save(f"{title},group,score\n7,A,0.9\n8,A,0.2\n 7.0,B,0.8\n9,B,0.1\n")
    assert "the id '7' is in rows 2 and 4" in run("waitlist", path, "--seed", 1)[1]
    assert "the id '7' is in rows 2 and 4" in refused("allocate", path, "-k", 1, "--id", title)


def test_columns_that_are_not_peoples_ids():
    table = {"group": [*"AABB"], "score": [0.9, 0.2, 0.8, 0.1]}
    assert said({**table, "paid": [1, 1, 2, 3], "school_id": [1, 1, 2, 2]}) == ""
    assert said({**table, "id": [None, None, 2, 3]}) == ""
    with pytest.raises(InputError, match="row 1, column 'id': the value is missing"):
        load_population({**table, "id": [None, 1, 2, 3]}, id="id")


def test_a_clean_table_gets_no_warning(applicants, history):
    with warnings.catch_warnings(action="error"):
        fairaxioms.waitlist(applicants, 1, k=5)
        fairaxioms.draw(applicants, 5, 1, score="points", history=history)


def test_series_are_paired_by_their_indexes():
    group = pd.Series([*"AABB"], index=[*"wxyz"])
    score = pd.Series([0.9, 0.2, 0.8, 0.1], index=[*"wxyz"])
    paired = fairaxioms.allocate({"group": group, "score": score[::-1]}, 1)
    assert paired.equals(fairaxioms.allocate({"group": group, "score": score}, 1))
    for unclear in ({"score": score.reset_index(drop=True)}, {"score": score[::-1], "n": [0] * 4}):
        with pytest.raises(InputError, match="different indexes"):
            fairaxioms.allocate({"group": group, **unclear}, 1)


def test_a_list_that_was_pasted_twice_has_repeated_ids():
    table = {"ID": ["a", "b", "c"] * 2, "group": ["A"] * 6, "score": [0.1, 0.5, 0.9] * 2}
    assert any("rows 1 and 4" in one for one in fairaxioms.summarize(table, 1).warnings)


def test_a_plain_lottery_has_no_held_out_gap(history):
    table = {"group": ["south", "south", "north"], "points": [2, 8, 5]}
    summary = fairaxioms.summarize(table, 1, score="points", history=history)
    assert summary.warnings[0].startswith("Scores had no effect") and summary.held_out is None
