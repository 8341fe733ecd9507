import itertools

import numpy as np
import polars as pl
import pytest

from allocators import greedy
from axioms import chances, check, selects
from tests.axioms.picking.pickers import best

pytestmark = pytest.mark.usefixtures("brief")

pytest.importorskip("pandas")

ROWS = [{"group": g, "score": s} for g, s in zip("ABAB", (20, 90, 10, 70), strict=True)]


def ranked(frame):
    return frame.sort_values("score", ascending=False)


FORMS = {
    "records": [
        best,
        lambda t, k: {row["id"] for row in best(t, k)},
        lambda t, k: (row["id"] for row in best(t, k)),
        lambda t, k: [3, 1],
        lambda t, k: np.argsort([-row["score"] for row in t])[:k],
        lambda t, k: [row["score"] > 50 for row in t],
        lambda t, k: np.array([row["score"] for row in t]) > 50,
        lambda t, k: np.array(best(t, k)),
        lambda t, k: np.array(["p2", "p4"]),
        lambda t, k: {row["id"]: np.bool_(row["score"] > 50) for row in t},
        lambda t, k: {row["id"]: row for row in best(t, k)},
    ],
    "pandas": [
        lambda t, k: ranked(t).head(k),
        lambda t, k: ranked(t).head(k).reset_index(drop=True),
        lambda t, k: ranked(t).head(k).set_index("id"),
        lambda t, k: ranked(t).head(k)[["score"]],
        lambda t, k: ranked(t).head(k)["id"],
        lambda t, k: ranked(t).head(k).index,
        lambda t, k: list(ranked(t).head(k).itertuples()),
        lambda t, k: [row for _, row in ranked(t).head(k).iterrows()],
        lambda t, k: ranked(t)["score"] > 50,
        lambda t, k: ranked(t).set_index("id")["score"] > 50,
        lambda t, k: t["score"].nlargest(k),
        lambda t, k: t.set_index("id")["score"].nlargest(k),
        lambda t, k: (-t["score"]).argsort()[:k],
    ],
    "polars": [
        lambda t, k: t.top_k(k, by="score"),
        lambda t, k: t.lazy().top_k(k, by="score"),
        lambda t, k: t.top_k(k, by="score")["id"],
        lambda t, k: t["score"] > 50,
        lambda t, k: t["score"].arg_sort(descending=True)[:k],
        lambda t, k: t.filter(pl.col("score") > 50).to_dicts(),
    ],
}


@pytest.mark.parametrize("frame", FORMS)
def test_every_form_of_an_answer_means_the_same(frame):
    for number, function in enumerate(FORMS[frame]):
        rule = selects(function, frame=frame)
        assert chances(rule, ROWS, 2) == (0, 1, 0, 1), number


@pytest.mark.parametrize(
    ("function", "frame", "says"),
    [
        (lambda t, k: None, "records", "returned None. Does it lack a return?"),
        (lambda t, k: ["stranger"], "records", "'stranger', who is not in the table"),
        (lambda t, k: [len(t)], "records", "returned the position"),
        (lambda t, k: [-1], "records", "returned the position -1"),
        (lambda t, k: [True] * (len(t) + 1), "records", "a mask of"),
        (lambda t, k: [int(i < k) for i in range(len(t))], "records", "holds True and False"),
        (lambda t, k: [k / len(t)] * len(t), "records", "without selects"),
        (lambda t, k: itertools.repeat("p1"), "records", "endless"),
        (lambda t, k: t.head(k).drop("id"), "polars", "without the column 'id'"),
        (lambda t, k: ranked(t).head(k)[["score"]].reset_index(drop=True), "pandas", "column 'id'"),
        (lambda t, k: [p for p in t if p["income"]], "records", "no column 'income'"),
        (lambda t, k: t.sort_values("income"), "pandas", "columns={'income'"),
        (lambda t, k: t[t.income > 1], "pandas", "no column 'income'"),
        (lambda t, k: t[["id", "income"]], "pandas", "no column 'income'"),
        (lambda t, k: t.query("income > 1"), "pandas", "no column 'income'"),
        (lambda t, k: t.sort("income"), "polars", "no column 'income'"),
        (lambda t, k: ranked(t).head(k), "records", "set frame="),
        (lambda instance, k: [1 for _ in instance.buckets], "pandas", "without selects"),
        (lambda instance, k: greedy(instance, k), "records", "without selects"),
    ],
)
def test_a_bad_answer_is_an_error_on_a_small_table(function, frame, says):
    report = check(selects(function, frame=frame), effort="quick")
    (error,) = [result for result in report if result.status not in ("unknown", "not_found")]
    assert error.status == "error"
    assert says in error.reason
    assert len(error.counterexample.problems[0].rows) <= 3
    assert "id  group  score" in str(error)


@pytest.mark.parametrize("function", [best, lambda t, k: ranked(t).head(k), lambda t, k: t[:k]])
def test_a_picking_rule_without_selects_gets_a_hint(function):
    assert "--selects" in check(function, effort="quick")["feasibility"].reason


def numbered():
    scores = [31, 13, 43, 22, 10, 37, 19, 40, 16, 28]
    columns = {"id": range(501, 511), "name": list("qwertyuiop"), "group": list("AB" * 5)}
    return pytest.importorskip("pandas").DataFrame(columns | {"score": scores})


def verdicts(function, like):
    axioms = ["feasibility", "score_order"]
    return check(selects(function, like=like), axioms=axioms, effort="quick", jobs=1)


@pytest.mark.parametrize(
    ("index", "function"),
    [
        ("name", lambda t, k: (-t.score).argsort().iloc[:k]),
        ("name", lambda t, k: t.score.rank(method="first").astype(int).nlargest(k)),
        (["group", "id"], lambda t, k: t.score.nlargest(k).index),
        ("name", lambda t, k: t.nlargest(k, "score")[["id"]].to_numpy(float)[:, 0]),
    ],
)
def test_a_correct_rule_is_understood_under_an_index_of_its_own(index, function):
    report = verdicts(function, numbered().set_index(index))
    assert [result.status for result in report] == ["not_found"] * 2


@pytest.mark.parametrize(
    ("function", "hint"),
    [
        (lambda t, k: (-t.score).rank(method="first").astype(int).nsmallest(k), "its .index"),
        (lambda t, k: t.id.isin(t.nlargest(k, "score").id).astype(int), "--returns chances"),
    ],
)
def test_ranks_and_marks_are_not_taken_for_people(function, hint):
    report = verdicts(function, numbered())
    assert "violated" not in [result.status for result in report]
    assert hint in report["feasibility"].reason


@pytest.mark.parametrize(
    "joined",
    [
        lambda t, other: t.merge(other),
        lambda t, other: t.assign(name=other.set_index("id").name.loc[t.id].to_numpy()),
    ],
)
def test_a_rule_that_looks_people_up_gets_no_made_up_ids(joined):
    like, other = numbered().drop(columns="name"), numbered()[["id", "name"]]
    report = verdicts(lambda t, k: joined(t, other).nlargest(k, "score"), like)
    assert [result.status for result in report] == ["not_found"] * 2
    assert "only real ids were tried" in str(report)
    faulty = verdicts(lambda t, k: joined(t, other).nsmallest(k, "score"), like)
    assert [result.status for result in faulty] == ["not_found", "violated"]
