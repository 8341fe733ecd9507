"""Offering places down a waiting list, published results, and the page of winners."""

import json
import re
from collections import Counter

import pandas as pd
import polars as pl
import pytest

import fairaxioms
from allocators import InputError


def winners(table):
    return {id for id, won in zip(table["id"], table["selected"], strict=True) if int(won)}


@pytest.fixture
def order(applicants):
    return fairaxioms.waitlist(applicants, 4, sort=True)["id"].to_list()


def test_more_places_unseat_nobody(run, applicants, order):
    for k in (0, 20, 25, 60):
        assert winners(run("waitlist", applicants, "--seed", 4, "-k", k)[0]) == set(order[:k])


@pytest.mark.parametrize(
    "form",
    ["{}\n{}\n", "{},{}", "ID\n{}\n\n {} \n", "declined\r\n{}\r\n{}", "name;id\nAl;{}\n;{}\n"],
)
def test_places_go_down_the_list_past_those_who_declined(run, applicants, order, save, form):
    declined = save(form.format(order[2], order[20]))
    table, message = run("waitlist", applicants, "--seed", 4, "-k", 20, "--declined", declined)
    assert winners(table) == set(order[:22]) - {order[2], order[20]}
    assert table["rank"] == run("waitlist", applicants, "--seed", 4)[0]["rank"]
    assert "down to rank 22, past 2 who declined" in message


@pytest.mark.parametrize("content", ["", "id\n"])
def test_nobody_has_declined_yet(run, applicants, order, save, content):
    table, _ = run("waitlist", applicants, "--seed", 4, "-k", 3, "--declined", save(content))
    assert winners(table) == set(order[:3])


def test_declining_in_python(applicants, order):
    for declined in ([order[0]], pd.Series([order[0]]), pl.DataFrame({"who": [order[0]]})):
        assert winners(fairaxioms.waitlist(applicants, 4, k=1, declined=declined)) == {order[1]}
    with pytest.warns(fairaxioms.TableWarning, match="1 place stays empty"):
        fairaxioms.waitlist(applicants, 4, k=60, declined=["001"])


def test_whoever_declines_must_be_one_known_person(refused, applicants, save, t):
    command = ("waitlist", "--seed", 4, "--declined", save("001\n1\n", "d.txt"))
    assert "'1', but no such id" in refused(*command, applicants, "-k", 5)
    assert "needs -k" in refused(*command, applicants)
    assert "--id" in refused(*command, t, "-k", 5)
    with pytest.raises(InputError, match="stands for 2 people"):
        fairaxioms.waitlist({"id": [1, 1], "group": [*"AA"], "score": [1, 0]}, 0, k=1, declined=[1])


def test_a_recorded_list_can_be_taken_further(run, applicants, order, save, tmp_path):
    record = tmp_path / "r.json"
    options = ("-k", 2, "--declined", save(order[0]), "--record", record)
    first, _ = run("waitlist", applicants, "--seed", 4, *options)
    assert run("waitlist", applicants, "--verify", record)[0] == first
    later = ("-k", 3, "--declined", save(order[1]))
    table, message = run("waitlist", applicants, "--verify", record, *later)
    assert winners(table) == set(order[2:5]) and "Beyond the record" in message
    stated = json.loads(record.read_text())
    for change in ({"k": "3"}, {"k": None}, {"options": stated["options"] | {"declined": []}}):
        record.write_text(json.dumps(stated | change))
        with pytest.raises(fairaxioms.MismatchError):
            fairaxioms.verify(applicants, record)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "json"])
@pytest.mark.parametrize("command", [("draw", "-k", 3), ("waitlist", "--sort")])
def test_a_result_as_it_was_written_is_the_recorded_one(run, save, tmp_path, command, suffix):
    path = save("group,score,count,\n=A,0.90,4,x\n=A,0.2,3,\nB,0.8,2,\nB,1/7,5,\n")
    record, result = tmp_path / "r.json", tmp_path / f"out.{suffix}"
    run(*command, path, "--seed", 1, "--record", record, "-o", result)
    message = run(command[0], path, "--verify", record, "--published", result)[1]
    assert "is the recorded result." in message and "Not compared" not in message


@pytest.fixture
def drawn(applicants, tmp_path):
    return fairaxioms.draw(applicants, 20, 1, record=tmp_path / "r.json")


def test_a_published_result_may_be_sorted_or_cut_down(drawn, applicants, tmp_path):
    for published in (
        drawn.sort("selected"),
        drawn.select("selected"),
        drawn.filter(selected=1).select("id"),
        drawn.with_columns(pl.col("score").cast(float), pl.col("share").round_sig_figs(15)),
    ):
        fairaxioms.verify(applicants, tmp_path / "r.json", published=published)


def test_the_first_published_row_that_differs_is_named(drawn, refused, applicants, save, tmp_path):
    def changed(frame, row, column, value):
        return frame.with_columns(frame[column].clone().scatter(row, value))

    flipped = changed(drawn, 8, "selected", 1 - drawn["selected"][8])
    for published, message in [
        (changed(flipped, 30, "group", "x"), "row 10 has '[01]' in the column 'selected'"),
        (flipped.drop("id"), "row 10 has"),
        (changed(drawn, 3, "id", "4"), "row 5 is not in the recorded result"),
        (pl.concat([drawn, drawn[0]]), "row 62 is not in"),
        (drawn[:-1], r"lacks row 61 .*\(id '060'\)"),
        (drawn.filter(selected=1)[1:], "lacks row 2"),
        (drawn.select("id"), "has no column 'selected'"),
    ]:
        options = ("--verify", tmp_path / "r.json", "--published", save(published.write_csv()))
        assert re.search(message, refused("draw", applicants, *options, status=1))
    assert "needs --verify" in refused("draw", applicants, "--published", applicants)


@pytest.mark.parametrize("command", ["draw", "waitlist"])
def test_the_page_shows_real_winners_beside_expected_ones(run, applicants, save, tmp_path, command):
    path, page = save(applicants.read_text().replace("east", "<b>\x1b")), tmp_path / "p.html"
    table, _ = run(command, path, "-k", 20, "--seed", "<i>\x07", "--report", page)
    won = Counter(g for g, won in zip(table["group"], table["selected"], strict=True) if won == "1")
    text = " ".join(re.sub("<[^>]*>", " ", html := page.read_text()).split())
    assert f"south 25 8.08 {won['south']} north 25 8.61 {won['north']} " in text
    assert not re.search("<b>|<i>|\x1b|\x07", html)


def test_a_list_of_winners_is_held_against_the_winners(drawn, applicants, tmp_path):
    def verify(published):
        fairaxioms.verify(applicants, tmp_path / "r.json", published=published)

    won, lost = drawn.filter(selected=1), drawn.filter(selected=0)
    verify(drawn.with_columns(pl.col("selected").replace_strict({0: "No", 1: "YES"})))
    for published, message in [
        (pl.concat([won[:4], lost[0], won[5:]]).select("id"), "row 5 is of someone who was not"),
        (won[:-1].select("id"), rf"lacks row .*'{won['id'][-1]}'"),
        (won[:-1], rf"lacks row .*'{won['id'][-1]}'"),
        (drawn.with_columns(selected=pl.lit("yes")), "has 'yes' in the column 'selected', not '0'"),
    ]:
        with pytest.raises(fairaxioms.MismatchError, match=message):
            verify(published)


@pytest.mark.parametrize(("yes", "no"), [("x", None), ("Yes", "no"), (1, 0), ("2027-03-01", "")])
def test_in_a_list_of_everyone_only_the_marked_have_declined(applicants, order, yes, no):
    marked = {"id": order, "Declined": [yes, no, yes] + [no] * 57}
    offered = fairaxioms.waitlist(applicants, 4, k=3, declined=marked)
    assert winners(offered) == {order[1], order[3], order[4]}
