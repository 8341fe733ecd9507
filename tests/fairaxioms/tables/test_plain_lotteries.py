"""Plain and tiered lotteries, which need no groups and no scores."""

import json
import re
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest

import fairaxioms
from allocators import InputError
from tests.fairaxioms.tables import by_the_manual

TIERS = [2, 10, 1, 2, 2, 10, 1, 2]
TIERED = {"id": [*"abcdefgh"], "tier": TIERS}
KEPT = Path(__file__).parent / "records"


def test_a_plain_lottery_follows_the_documented_procedures():
    people = {"name": [*"abcdefg"]}
    for seed in range(3):
        drawn = fairaxioms.draw(people, 3, seed, rule="uniform")
        winners = by_the_manual.draw([list(range(7))], [Fraction(3, 7)], seed)
        assert (drawn["selected"] > 0).arg_true().to_list() == sorted(winners)
        ranks = by_the_manual.waiting_list([range(7)], lambda k: [Fraction(k, 7)], [0, 7], seed)
        assert dict(enumerate(fairaxioms.waitlist(people, seed, rule="uniform")["rank"])) == ranks
    assert set(drawn["share_exact"]) == {"3/7"}


def test_a_tiered_lottery_follows_the_documented_procedures():
    buckets = [[2, 6], [0, 3, 4, 7], [1, 5]]

    def shares(k):
        return [min(1, max(0, Fraction(k - a, n))) for a, n in [(0, 2), (2, 4), (6, 2)]]

    for seed in range(3):
        drawn = fairaxioms.draw(TIERED, 3, seed, tiers="tier")
        winners = by_the_manual.draw(buckets, shares(3), seed)
        assert (drawn["selected"] > 0).arg_true().to_list() == sorted(winners)
        listed = fairaxioms.waitlist(TIERED, seed, tiers="tier")
        ranks = by_the_manual.waiting_list(buckets, shares, [0, 2, 6, 8], seed)
        assert dict(enumerate(listed["rank"])) == ranks
        assert listed.sort("rank")["tier"].to_list() == sorted(TIERS)
    assert drawn["share_exact"].to_list() == [{1: "1", 2: "1/4", 10: "0"}[t] for t in TIERS]


def test_groups_change_nobodys_chance_or_tier():
    people = pd.DataFrame(TIERED | {"group": [*"AABABBBA"]})
    orders = [fairaxioms.waitlist(people, seed, tiers="tier", sort=True) for seed in range(60)]
    assert all(list(order["tier"]) == sorted(TIERS) for order in orders)
    third = Counter(order["id"].iloc[2] for order in orders)
    assert third.keys() == {*"adeh"} and min(third.values()) >= 7


@pytest.mark.parametrize(
    "content",
    [
        "id / a / b / c",
        "Spring lottery 2027 /  / Applicant ID / 1 / 2 / 3",
        "Source: the town / Name / Ann Li / Bo / Cy de Vries",
        "Housing / Full name;kind / Ann;single / Bo;group / Cy;score",
        "email,group / a@x.org,A / b@x.org, / c@x.org,B",
        "id,group,score / a,A,850 / b,A, / c,B,400",
        "id,count / a,2 / b,1",
    ],
)
@pytest.mark.parametrize("command", ["draw", "waitlist"])
def test_everyone_in_the_file_takes_part(run, save, tmp_path, command, content):
    path, record = save(content.replace(" / ", "\n")), tmp_path / "r.json"
    options = ("--rule", "uniform", "-k", 1, "--seed", 1, "--record", record)
    result, message = run(command, path, *options)
    assert "A plain lottery: 1 place for 3 people" in message
    assert not re.search("odds|probabilit|positive", message)
    assert run(command, path, "--verify", record)[0] == result


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ann / bob / cy", "'ann' is the header or a person"),
        ("ID-1 / ID-2", "'ID-1' is the header or a person"),
        ("id_a / id_b", "'id_a' is the header or a person"),
        ("ann / id / zoe", "row 1 looks like data"),
        ("id / a / id / b", "header"),
        ("id,town / a,X / id,town / b,Y", "header"),
        ("id,town / a,X / ,Y / b,Y", "row 3, column 'id': the value is missing"),
        ("id,town / a,X / b,Y / Exported on Monday,", "row 4 looks like a note"),
        ("id / 1 / 2 / ---", "row 4 has no letter or digit"),
        ("id / 1 / 2 / 2 rows", "row 4 looks like a note"),
    ],
)
def test_nothing_but_people_takes_part(refused, save, content, message):
    path = save(content.replace(" / ", "\n"))
    assert message in refused("draw", path, "--rule", "uniform", "-k", 1, "--seed", 1)


def test_a_table_without_scores_is_pointed_to_a_plain_lottery(refused, save):
    assert "--rule uniform or --tiers" in refused("draw", save("id\na\nb"), "-k", 1, "--seed", 1)


def test_any_heading_will_do_once_it_is_named(run, save, tmp_path):
    path, record = save("Bewerber\nann\nbob\n"), tmp_path / "r.json"
    options = ("--rule", "uniform", "--id", "Bewerber", "--seed", 1, "--record", record)
    assert sorted(run("waitlist", path, *options)[0]["rank"]) == ["1", "2"]


@pytest.mark.parametrize("written", ["Tier {}", "P{}", "{}.0", " 0{} "])
def test_tiers_are_in_the_order_of_their_numbers(written):
    people = TIERED | {"tier": [written.format(tier) for tier in TIERS]}
    ranks = (fairaxioms.waitlist(one, 1, tiers="tier")["rank"] for one in (people, TIERED))
    assert next(ranks).equals(next(ranks))


@pytest.mark.parametrize("tiers", [["high", "low"], [1, None], ["A1", "B1"], ["1.10", "1.2"]])
def test_tiers_without_a_certain_order_are_refused(tiers):
    with pytest.raises(InputError, match=r"row \d, column 'tier'"):
        fairaxioms.draw({"tier": tiers}, 1, 1, tiers="tier")


@pytest.mark.parametrize(
    "option", [{"rule": "greedy"}, {"gap": "0.1"}, {"min_group": 2}, {"bands": 2}, {"score": "x"}]
)
def test_tiers_go_with_nothing_about_scores(option):
    with pytest.raises(InputError, match="--tiers"):
        fairaxioms.draw(TIERED, 1, 1, tiers="tier", **option)


def test_a_tiered_list_from_start_to_end(run, refused, save, tmp_path):
    path = save(pd.DataFrame(TIERED).to_csv(index=False))
    record, out, page = (tmp_path / name for name in ("r.json", "out.csv", "p.html"))
    options = ("--tiers", "tier", "-k", 3, "--seed", "x", "--record", record, "-o", out)
    assert "2 4 25.00% 1" in " ".join(run("waitlist", path, *options)[1].split())
    verify = ("waitlist", path, "--verify", record)
    assert "is the recorded result" in run(*verify, "--published", out)[1]
    later, _ = run(*verify, "--declined", save("c", "d.txt"), "--report", page)
    won = [tier for tier, mark in zip(TIERS, later["selected"], strict=True) if mark == "1"]
    assert sorted(won) == [1, 2, 2]
    text = " ".join(re.sub("<[^>]*>", " ", page.read_text()).split())
    assert "2 4 25.00% 2" in text and "beyond the record" in text and "positive" not in text
    assert "settles --tiers" in refused(*verify, "--tiers", "tier")


@pytest.mark.parametrize(
    ("part", "change"),
    [
        ("options", {"tiers": None}),
        ("options", {"tiers": "id"}),
        ("options", {"min_group": 1}),
        ("columns", {"lower_is_better": True}),
        ("columns", {"bands": 2}),
        (None, {"rule": "greedy"}),
        (None, {"format": 2}),
    ],
)
def test_an_altered_record_of_tiers_does_not_verify(tmp_path, part, change):
    fairaxioms.waitlist(TIERED, 1, tiers="tier", record=(record := tmp_path / "r.json"))
    stated = json.loads(record.read_text())
    (stated[part] if part else stated).update(change)
    record.write_text(json.dumps(stated))
    with pytest.raises(InputError):
        fairaxioms.verify(TIERED, record)


@pytest.mark.filterwarnings("ignore::fairaxioms.TableWarning")
@pytest.mark.parametrize("kind", ["draw", "waitlist"])
def test_with_groups_and_scores_a_seed_picks_whom_it_always_did(tmp_path, kind):
    old = json.loads((KEPT / f"{kind}_uniform.json").read_text())
    asked = {"k": old["k"], "seed": old["seed"], "rule": "uniform", "record": tmp_path / "r.json"}
    getattr(fairaxioms, kind)(KEPT / "table.csv", **asked, **old["columns"])
    assert json.loads(asked["record"].read_text())["result_sha256"] == old["result_sha256"]


@pytest.mark.parametrize("name", ["draw_plain", "draw_tiers", "waitlist_plain", "waitlist_tiers"])
def test_records_of_format_3_still_verify(name):
    result = fairaxioms.verify(KEPT / "3" / "table.csv", KEPT / "3" / f"{name}.json")
    assert result["selected"].sum() == 3
