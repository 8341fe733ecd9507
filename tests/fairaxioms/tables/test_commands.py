import datetime
import json
import subprocess
import sys
from collections import Counter
from decimal import Decimal

import openpyxl
import pandas as pd
import polars as pl
import pytest

import fairaxioms
from allocators import RULES, InputError, Instance, Q
from fairaxioms.decisions import columns as decisions
from fairaxioms.population.loading import load_population
from tests.allocators.lotteries.choices import every_run

RULES_FILE = """
def even(instance, k):
    print("thinking")
    return {bucket: k / instance.size for bucket in instance.buckets}
def floats(instance, k):
    return [float(k) / float(instance.size)] * len(instance.buckets)
def too_much(instance, k):
    return [1.08] + [0] * (len(instance.buckets) - 1)
def too_little(instance, k):
    return [0] * len(instance.buckets)
def short(instance, k):
    return [1]
def raises(instance, k):
    return 1 / 0
"""
UNEVEN = {
    "group": list("AABBAB"),
    "score": [0.9, 0.2, 0.6, 0.4, 0.9, 0.1],
    "count": [2, 1, 1, 1, 1, 0],
}


def test_other_columns_and_the_order_come_back_as_they_were(cli, save):
    rows = [",Group,score,note,note", '1,B,0.50,"a, ""b""", x ', "0,A,50%,,007"]
    status, out, _ = cli("allocate", save("\r\n".join(rows)), "-k", 1)
    added = [",share,share_exact", ",0.5,1/2", ",0.5,1/2"]
    assert (status, out.splitlines()) == (0, [a + b for a, b in zip(rows, added, strict=True)])


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet"])
def test_every_output_format_reads_back(run, applicants, tmp_path, suffix):
    expected, _ = run("allocate", applicants, "-k", 20)
    run("allocate", applicants, "-k", 20, "-o", tmp_path / f"out.{suffix}")
    again, summary = run("allocate", tmp_path / f"out.{suffix}", "-k", 20)
    assert again["id"] == expected["id"]
    assert again["input_share_exact"] == again["share_exact"] == expected["share_exact"]
    assert "'share' is now called 'input_share'" in summary


def test_stored_types_survive_in_parquet_and_xlsx(run, tmp_path):
    day = datetime.datetime(2024, 3, 1, 12, 30)
    frame = pl.DataFrame(
        {"group": [1], "score": [Decimal("0.50")], "at": [day], "tags": [["a"]], "id": [2**60]}
    )
    frame.write_parquet(tmp_path / "in.parquet")
    for name in ("out.parquet", "out.xlsx"):
        run("allocate", tmp_path / "in.parquet", "-k", 1, "-o", tmp_path / name)
    assert pl.read_parquet(tmp_path / "out.parquet").select(frame.columns).equals(frame)
    cells = [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]]
    assert cells == [1, "0.50", day, "['a']", str(2**60), 1, "1"]


def test_the_summary(run, save, tmp_path):
    path = save("group,score,count\nA,1,1\nA,0,1\nB,1/2,2\n")
    _, text = run("allocate", path, "-k", 1, "--summary", tmp_path / "s.json")
    assert "0.50, against 1.00 for greedy (a cost of 50.00%)" in text
    assert "limited by B" in text and "Withdrawals can lower" in text
    data = json.loads((tmp_path / "s.json").read_text())
    assert (data["format"], data["cost"], data["limiting_groups"]) == (1, "1/2", ["B"])
    assert [group["true_positive_rate"] for group in data["groups"]] == ["1/4", "1/4"]
    _, text = run("allocate", path, "-k", 1, "--rule", "greedy")
    assert "violated: the gap is 100.00% in true-positive rate and 0.00%" in text
    assert "limited" not in text and "Withdrawals" not in text


def test_no_input_is_overwritten(refused, t, save, tmp_path):
    before, rules = t.read_bytes(), save(RULES_FILE, "rules.py")
    assert "overwrite" in refused("allocate", t, "-k", 1, "-o", t)
    assert "overwrite" in refused("draw", t, "-k", 1, "--seed", 0, "--record", t)
    assert "overwrite" in refused("allocate", t, "-k", 1, "--rule", f"{rules}:even", "-o", rules)
    assert ".parquet" in refused("waitlist", t, "--seed", 0, "-o", tmp_path / "out.xls")
    with pytest.raises(InputError, match="overwrite"):
        fairaxioms.draw(t, 1, 0, record=t)
    assert t.read_bytes() == before


def test_what_a_draw_or_waiting_list_needs(refused, t, save):
    assert "--seed" in refused("draw", t, "-k", 1)
    assert "--seed" in refused("waitlist", t)
    assert "whole number of places" in refused("draw", t, "-k", 1.5, "--seed", 0)
    assert "not resource monotone" in refused("waitlist", t, "--seed", 0, "--rule", "eo_mixture")
    crowd = save("group,score,count\nA,1,1e9\nA,1,1e9\n")
    assert "limited" in refused("draw", crowd, "-k", 10**9, "--seed", 0)


def test_a_users_rule_draws_and_its_prints_stay_out_of_the_table(run, t, save):
    rule = f"{save(RULES_FILE, 'rules.py')}:even"
    table, summary = run("draw", t, "-k", 3, "--seed", 0, "--rule", rule)
    assert table["share_exact"] == ["3/16"] * 4 and sum(map(int, table["selected"])) == 3
    assert "thinking" in summary


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("too_much", "from 0 to 1"),
        ("too_little", "add up to 0, not k = 1"),
        ("short", "1 share for 4 buckets"),
        ("raises", "ZeroDivisionError"),
    ],
)
def test_a_broken_rule_gives_nobody_anything(refused, t, save, name, message):
    rule = f"{save(RULES_FILE, 'rules.py')}:{name}"
    assert message in refused("allocate", t, "-k", 1, "--rule", rule, status=1)
    assert message in refused("draw", t, "-k", 1, "--seed", 0, "--rule", rule, status=1)


def test_float_shares_are_drawn_only_if_they_spend_k_exactly(run, refused, save):
    rule = ("--rule", f"{save(RULES_FILE, 'rules.py')}:floats")
    tenths = save("group,score,count\nA,1,10\n")
    assert run("draw", tenths, "-k", 1, "--seed", 0, *rule)[0]["share_exact"] == ["1/10"]
    thirds = save("group,score,count\nA,1,3\n")
    assert "cannot be drawn" in run("allocate", thirds, "-k", 1, *rule)[1]
    assert "miss k = 1" in refused("draw", thirds, "-k", 1, "--seed", 0, *rule, status=1)


@pytest.mark.parametrize("rule", RULES.values())
def test_every_row_wins_exactly_its_share_over_all_choices(monkeypatch, rule):
    population = load_population(UNEVEN)
    allocation = rule(population.instance, 3)

    def draw(randomness):
        monkeypatch.setattr(decisions, "Randomness", lambda seed: randomness)
        return decisions.draw_people(population, allocation, 0).added["selected"].to_list()

    expected = Counter()
    for probability, selected in every_run(draw):
        assert sum(selected) == 3
        for row, won in enumerate(selected):
            assert won <= UNEVEN["count"][row]
            expected[row] += probability * won
    shares = fairaxioms.allocate(UNEVEN, 3, rule=rule)["share_exact"].to_list()
    assert shares[5] is None
    assert list(expected.values()) == [
        Q(share or 0) * count for share, count in zip(shares, UNEVEN["count"], strict=True)
    ]


def test_a_waiting_list_has_a_row_for_each_person(run, t):
    table, _ = run("waitlist", t, "--seed", 0)
    assert list(table) == ["group", "score", "count", "rank"]
    assert table["score"] == (["3/4"] * 4 + ["1/4"] * 4) * 2
    ordered, _ = run("waitlist", t, "--seed", 0, "--sort")
    assert ordered["rank"] == [str(rank) for rank in range(1, 17)]
    assert ordered["score"] == ["3/4"] * 8 + ["1/4"] * 8
    assert set(zip(*table.values(), strict=True)) == set(zip(*ordered.values(), strict=True))


def test_a_pandas_frame_keeps_its_index_and_types():
    frame = pd.DataFrame(UNEVEN, index=[9, 9, 3, 2, 1, 0]).astype(
        {"group": "category", "count": "Int64"}
    )
    frame[0] = pd.Timestamp("2024-01-01", tz="UTC")
    before = frame.copy()
    drawn = fairaxioms.draw(frame, 3, seed=1)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(drawn[list(frame)], before, check_column_type=False)
    other = fairaxioms.draw(pl.DataFrame(UNEVEN), 3, seed=1)
    assert isinstance(other, pl.DataFrame)
    assert drawn["selected"].tolist() == other["selected"].to_list()
    assert drawn["share_exact"].tolist()[:5] == other["share_exact"].to_list()[:5]
    ranked = fairaxioms.waitlist(frame, seed=1)
    assert ranked.index.tolist() == [9, 9, 9, 3, 2, 1]
    assert ranked["rank"].tolist() == fairaxioms.waitlist(UNEVEN, seed=1)["rank"].to_list()


@pytest.mark.parametrize(
    "data",
    [None, 3, [1, 2], {"group": "A"}, {"group": ["A"], "score": []}, [], pl.LazyFrame(UNEVEN)],
)
def test_what_is_not_a_table_is_refused(data):
    with pytest.raises(InputError, match="The table"):
        fairaxioms.allocate(data, 1)


def test_the_lottery_of_a_table_is_that_of_its_instance(t):
    instance = Instance({"A": {"3/4": 4, "1/4": 4}, "B": {"3/4": 4, "1/4": 4}})
    outcomes = fairaxioms.lottery(t, 3)
    assert outcomes == fairaxioms.lottery(instance, 3)
    assert [outcome.counts[instance.buckets[0]] for outcome in outcomes] == [2, 1]


def test_the_package_imports_lazily_and_names_a_missing_extra(t):
    script = """
import sys, fairaxioms
assert not {"numpy", "polars", "allocators"} & set(sys.modules)
sys.modules["polars"] = None
try:
    fairaxioms.allocate
except ImportError as error:
    print(error)
from fairaxioms.cli import main
main(["draw", sys.argv[1], "-k", "1", "--seed", "0"])
"""
    done = subprocess.run([sys.executable, "-c", script, t], capture_output=True, text=True)
    assert done.returncode == 2
    assert "'tables' extra" in done.stdout and "'tables' extra" in done.stderr


@pytest.mark.parametrize(
    "command", [("allocate",), ("draw", "--seed", 1), ("frontier",), ("geometry",)]
)
@pytest.mark.parametrize("k", ["1.000", "1,000"])
def test_a_thousand_places_are_never_taken_for_one(refused, t, command, k):
    assert "thousands separator: 1000" in refused(*command, t, "-k", k)


@pytest.mark.parametrize(
    "command", [("allocate", "-k", 3), ("draw", "-k", 3, "--seed", "x"), ("waitlist", "--seed", 1)]
)
def test_json_has_the_rows_of_the_table(cli, run, refused, save, tmp_path, command):
    path = save('group,score,note\nA,0.90,"a\nb"\nA,0.2,\nB,0.8,007\nB,0.1,é\n')
    table, message = run(*command, path)
    status, out, err = cli(*command, path, "--format", "json")
    result = json.loads(out)
    assert (status, err, list(result)[:3]) == (0, message, ["format", "version", "rule"])
    if "share" in table:
        table["share"] = table["share_exact"]
        assert result["efficiency"] == str(fairaxioms.summarize(path, 3).efficiency)
    assert {name: [str(row[name]) for row in result["rows"]] for name in table} == table
    assert "leave out" in refused(*command, path, "--format", "json", "-o", tmp_path / "o.csv")
