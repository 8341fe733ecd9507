import hashlib
import json
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest

import fairaxioms
from allocators import corner_budgets, eo_ranked
from fairaxioms.population.loading import load_population
from tests.fairaxioms.tables import by_the_manual

# Made by version 0.1.0. Every later version must verify them: never write them again.
KEPT = Path(__file__).parent / "records"


def fractions(numbers):
    return [Fraction(str(number)) for number in numbers]


@pytest.mark.parametrize("seed", [0, 1, 2, "9f3a é"])
def test_the_documented_procedures_give_the_same_people(applicants, seed):
    population = load_population(applicants)
    instance = population.instance
    buckets = [population.row_numbers(i) for i in range(len(instance.buckets))]
    selected = fairaxioms.draw(applicants, 23, seed)["selected"]
    winners = by_the_manual.draw(buckets, fractions(eo_ranked(instance, 23)), seed)
    assert sorted(winners) == [row for row, won in enumerate(selected, 2) if won]

    ranks = by_the_manual.waiting_list(
        buckets,
        lambda k: fractions(eo_ranked(instance, k)),
        fractions(corner_budgets(instance)),
        seed,
    )
    assert ranks == dict(enumerate(fairaxioms.waitlist(applicants, seed)["rank"], 2))


@pytest.mark.filterwarnings("ignore::fairaxioms.TableWarning")
@pytest.mark.parametrize("record", sorted(KEPT.glob("*.json")), ids=lambda path: path.stem)
def test_records_of_the_first_version_still_verify(record):
    history = KEPT / "history.csv" if "calibrated" in record.stem else None
    result = fairaxioms.verify(KEPT / "table.csv", record, history=history)
    numbers = ",".join(map(str, result[:, -1])).encode()
    assert hashlib.sha256(numbers).hexdigest() == json.loads(record.read_text())["result_sha256"]


@pytest.mark.filterwarnings("ignore::fairaxioms.TableWarning")
@pytest.mark.parametrize("kind", ["draw", "waitlist"])
def test_records_of_format_2_still_verify(kind):
    result = fairaxioms.verify(KEPT / "2" / "table.csv", KEPT / "2" / f"{kind}.json")
    assert result["selected"].sum() == 3


def test_the_documented_hashes(save, tmp_path):
    path = save("group;score\nZürich;0,5\n")
    fairaxioms.draw(path, 1, 0, record=tmp_path / "r.json")
    assert json.loads((tmp_path / "r.json").read_text())["input"] == {
        "file_sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
        "cells_sha256": hashlib.sha256("5:group,7:Zürich\n5:score,3:0,5\n".encode()).hexdigest(),
    }


@pytest.mark.parametrize("command", [("draw", "-k", 20), ("waitlist",)])
def test_a_record_repeats_with_its_own_options(run, refused, applicants, history, save, command):
    record, past = save("", "r.json"), ("--history", history)
    options = ("--seed", 5, "--rule", "eo_reordered", "--score", "points", "--record", record)
    table, _ = run(*command, applicants, *past, *options)
    verify = (command[0], applicants, "--verify", record)
    again, message = run(*verify, *past)
    assert again == table and message.startswith("Verified")
    assert fairaxioms.verify(applicants, record, history=history).columns == list(table)
    assert "--history" in refused(*verify)
    assert "settles --seed: leave it out" in refused(*verify, *past, "--seed", 6)
    assert "eo_reordered" in refused(*verify, *past, "--rule", "greedy", status=1)
    other = save(history.read_text() + "east,1,1,1\n")
    assert "not the table in the record" in refused(*verify, "--history", other, status=1)


@pytest.fixture
def record(applicants, tmp_path):
    fairaxioms.draw(applicants, 20, 1, record=tmp_path / "r.json")
    return tmp_path / "r.json"


def test_saving_the_table_another_way_still_verifies(run, applicants, record, save):
    expected = fairaxioms.draw(applicants, 20, 1)["selected"].to_list()
    resaved = save(applicants.read_text().replace(",", ";").replace("\n", "\r\n"))
    assert fairaxioms.verify(resaved, record)["selected"].to_list() == expected
    frame = pd.read_csv(applicants, dtype=str)
    assert fairaxioms.verify(frame, record)["selected"].tolist() == expected


def test_swapping_two_names_does_not_verify(applicants, record, save):
    swapped = applicants.read_text().replace("001", "x").replace("002", "001").replace("x", "002")
    with pytest.raises(fairaxioms.MismatchError, match="not the table"):
        fairaxioms.verify(save(swapped), record)


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"seed": 2}, 1, "do not give the result"),
        ({"k": "21"}, 1, "do not give the result"),
        ({"rule": "greedy"}, 1, "do not give the result"),
        ({"result_sha256": "0" * 64}, 1, "do not give the result"),
        ({"rule": "os:abort"}, 2, "Unknown rule in the record"),
        ({"rule": "os:abort", "built_in": False}, 1, "0 shares"),
        ({"format": 2}, 2, "has format 2"),
        ({"format": 3}, 2, "has format 3"),
        ({"options": {}}, 2, "has format 1"),
        ({"gap": "1/2"}, 2, "unknown field `gap`"),
        ({"shares": ["1"]}, 1, "shares for a built-in rule"),
        ({"k": "20.0"}, 1, "k is not"),
        ({"format": 2, "options": {"declined": []}}, 1, "declined a draw"),
        ({"seed": "one"}, 2, "seed"),
        ({"kind": "waitlist"}, 2, "use fairaxioms waitlist"),
    ],
)
def test_an_altered_record_does_not_verify(refused, applicants, record, change, status, message):
    record.write_text(json.dumps(json.loads(record.read_text()) | change))
    assert message in refused("draw", applicants, "--verify", record, status=status)


def test_nothing_in_a_record_passes_unchecked(refused, t, tmp_path):
    fairaxioms.waitlist(t, 1, record=(record := tmp_path / "r.json"))
    stated = json.loads(text := record.read_text())
    for change in (
        {"k": "5"},
        {"built_in": False},
        {"columns": stated["columns"] | {"group": []}},
        {"columns": stated["columns"] | {"count": None}},
    ):
        record.write_text(json.dumps(stated | change))
        assert "record" in refused("waitlist", t, "--verify", record, status=1)
    record.write_text(text.replace("{", '{"seed": 2,', 1))
    assert "'seed' twice" in refused("waitlist", t, "--verify", record)


def test_a_users_rule_never_passes_for_a_built_in_one(run, t, save):
    rules = save("def eo_ranked(instance, k): return [k / instance.size] * 4", "rules.py")
    options = ("--rule", f"{rules}:eo_ranked", "--record", record := save("", "r.json"))
    assert "eo_ranked (not built in): 3" in run("draw", t, "-k", 3, "--seed", 1, *options)[1]
    record.write_text(json.dumps(json.loads(record.read_text()) | {"rule": "eo_ranked"}))
    assert "this table, a rule that is not built in," in run("draw", t, "--verify", record)[1]
    with pytest.warns(fairaxioms.TableWarning, match="not a built-in one"):
        fairaxioms.verify(t, record)


@pytest.mark.filterwarnings("ignore::fairaxioms.TableWarning")
def test_only_what_format_1_cannot_say_needs_format_2(applicants, save):
    def written(table, seed, **options):
        drawn = fairaxioms.draw(table, 20, seed, record=(path := save("", "r.json")), **options)
        assert fairaxioms.verify(table, path).equals(drawn)
        return json.loads(path.read_text())

    mistyped = save(applicants.read_text().replace("south", "SOUTH", 1))
    assert written(applicants, "007") == written(applicants, 7)
    assert written(applicants, 7)["format"] == 1 and "options" not in written(applicants, 7)
    apart = written(mistyped, 7, exact_labels=True)
    for record in (written(applicants, "9f3a"), written(applicants, 7, id="id"), apart):
        assert record["format"] == 2
    assert written(mistyped, 7)["result_sha256"] == written(applicants, 7)["result_sha256"]
    del apart["options"]
    kept = fairaxioms.verify(mistyped, save(json.dumps(apart | {"format": 1}), "old.json"))
    assert set(kept["share_exact"]) == {"1/3"}


def test_a_users_rule_is_repeated_from_its_shares_and_run_only_on_request(run, refused, t, save):
    rules = save("def even(instance, k): return [k / instance.size] * 4", "rules.py")
    record = save("", "r.json")
    seed = 2**255 + 1
    table, _ = run(
        "draw", t, "-k", 3, "--seed", seed, "--rule", f"{rules}:even", "--record", record
    )
    assert "record's own" not in run("draw", t, "--verify", record, "--rule", f"{rules}:even")[1]
    assert "shares" in refused("draw", t, "--verify", record, "--rule", "greedy", status=1)
    rules.unlink()
    again, message = run("draw", t, "--verify", record)
    assert again == table and "record's own" in message
