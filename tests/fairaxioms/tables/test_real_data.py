"""The tutorial's steps, on COMPAS and FICO."""

import json
from collections import Counter

import polars as pl

from allocators import Q, eo_ranked
from fairaxioms.population.loading import load_population

COMPAS = (
    "--score",
    "decile_score",
    "--lower-is-better",
    "--outcome",
    "two_year_recid",
    "--positive",
    0,
)


def steps(run, folder, table, k, options):
    """Allocate, draw, verify and rank. Returns the summary as data, the draw and the ranking."""
    shares, _ = run("allocate", table, "-k", k, *options, "--summary", folder / "s.json")
    drawn, _ = run("draw", table, "-k", k, *options, "--seed", 1, "--record", folder / "r.json")
    assert drawn["share_exact"] == shares["share_exact"]
    assert sum(map(int, drawn["selected"])) == k
    assert run("draw", table, "--verify", folder / "r.json")[0] == drawn
    run("waitlist", table, *options, "--seed", 1, "--sort", "-o", folder / "list.parquet")
    ranked = pl.read_parquet(folder / "list.parquet")
    summary = json.loads((folder / "s.json").read_text())
    assert ranked["rank"].to_list() == list(range(1, int(summary["people"]) + 1))
    assert summary["true_positive_gap"] == summary["false_positive_gap"] == "0"
    return summary, drawn, ranked


def test_compas_by_race(run, data_folder, tmp_path):
    table = data_folder / "compas" / "compas-two-years.csv"
    summary, drawn, ranked = steps(run, tmp_path, table, 1000, ("--group", "race", *COMPAS))
    assert (
        Q(summary["uniform_efficiency"])
        < Q(summary["efficiency"])
        < Q(summary["greedy_efficiency"])
    )
    assert "Native American" in summary["warnings"][0]
    assert Q(summary["held_out"]["true_positive_gap"]) > 0
    # The fitted rates are the data's own, so they give the shares' real mean in each group.
    for group in summary["groups"]:
        rows = zip(drawn["race"], drawn["two_year_recid"], drawn["share_exact"], strict=True)
        shares = [Q(share) for race, again, share in rows if (race, again) == (group["group"], "0")]
        assert sum(shares) / len(shares) == Q(group["true_positive_rate"])
    assert sorted(ranked["id"]) == sorted(drawn["id"])


def test_compas_in_34_groups_names_the_one_that_limits_efficiency(run, data_folder, tmp_path):
    table = data_folder / "compas" / "compas-two-years.csv"
    options = ("--group", "race", "--group", "sex", "--group", "age_cat", *COMPAS)
    summary, _, _ = steps(run, tmp_path, table, 1000, options)
    assert len(summary["groups"]) == 34
    assert min(int(group["people"]) for group in summary["groups"]) == 1
    limiting = " / ".join(summary["limiting_groups"][0])
    assert f"limited by {limiting}" in run("allocate", table, "-k", 1000, *options)[1]


def test_fico(run, fico, save, tmp_path):
    table = save("group,score,count\n" + "".join(f"{g},{p},{n}\n" for g, p, n in fico.buckets))
    assert load_population(table).instance == fico
    summary, _, ranked = steps(run, tmp_path, table, 50_000, ())
    assert round(float(Q(summary["efficiency"])), 3) == 48_206.042
    assert round(float(Q(summary["greedy_efficiency"])), 3) == 49_186.079
    first = Counter(ranked.head(50_000).select("group", "score").rows())
    for (group, p, size), share in zip(fico.buckets, eo_ranked(fico, 50_000), strict=True):
        if share in (0, 1):
            assert first[group, str(p)] == size * share
    for group in summary["groups"]:
        found = sum(n for (name, _), n in first.items() if name == group["group"])
        assert abs(found - Q(group["places"])) < 100
