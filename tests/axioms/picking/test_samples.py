"""The rule gets the table that its author would give it, and its answer is read as meant."""

import json
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from allocators import InputError, Q
from axioms import chances, check, replay, selects
from axioms.strategies import tables

pytestmark = pytest.mark.usefixtures("brief")

LEVELS = ["low", "medium", "high"]
ONE = {"axioms": ["feasibility"], "effort": "quick"}
ROWS = [{"id": n, "points": points} for n, points in enumerate([5, 9, 1, 7, 3, 8], start=1)]


def in_pandas():
    return pd.DataFrame(
        {
            "need": pd.Categorical(LEVELS * 2, LEVELS, ordered=True),
            "applied": pd.date_range("2025-01-01", periods=6, tz="Europe/Berlin"),
            "income": [None, 1.5, None, 3.0, 4.0, 5.0],
            "siblings": pd.array([1, None, 0, 2, 1, 0], "Int64"),
            "share": pd.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.6], "float32"),
            "note": pd.Series(["a", None, "b", "c", "d", "e"], dtype=object),
        },
    ).set_axis(pd.Index([60, 50, 40, 30, 20, 10], name="file"))


def in_polars():
    return pl.DataFrame(
        {
            "id": pl.Series(range(6), dtype=pl.Int32),
            "need": pl.Series(LEVELS * 2, dtype=pl.Enum(LEVELS)),
            "born": [date(2000, n, 1) for n in range(1, 7)],
            "applied": [datetime(2025, 1, n, 12) for n in range(1, 7)],
            "fee": [Decimal("1.50"), None, *[Decimal("2.25")] * 4],
            "tags": [["a"], [], ["a"], ["a"], [], []],
        }
    )


def types_of(table):
    """Placeholders may add categories, and polars infers the type of a list."""
    types = dict(table.dtypes) if hasattr(table, "iloc") else dict(table.schema)
    return [str(kind).partition("(categories")[0] for name, kind in types.items() if name != "tags"]


@pytest.mark.parametrize("make", [in_pandas, in_polars])
def test_types_survive_the_search_the_shrinker_and_storage(make, tmp_path):
    seen = []

    def last_ones(people, k):
        seen.append(types_of(people))
        return people.tail(k) if k < 2 else people.head(k)

    saved, name = tmp_path / "saved.json", "resource_monotonicity"
    report = check(selects(last_ones, like=make()), axioms=[name], saved=saved, effort="quick")
    assert report[name].counterexample.people == 3
    assert replay(saved, last_ones)[name].status == "violated"
    assert all(types == types_of(make()) for types in seen)


def test_an_ordered_category_is_compared_by_its_order():
    def needy(people, k):
        return people[people.need >= "medium"].sort_values("need", ascending=False).head(k)

    rule = selects(needy, like=in_pandas(), eligible=lambda people: people.need >= "medium")
    assert chances(rule, in_pandas(), 2) == (0, 0, 1, 0, 0, 1)
    assert check(rule, axioms=["helps:need"], instance=in_pandas(), k=2, effort="quick").ok


def test_an_index_travels_with_its_row_and_a_default_one_is_made_afresh():
    def record(people, k):
        seen.update(zip(people.index, people.points, strict=True))
        return people.head(k)

    frame = pd.DataFrame(ROWS).drop(columns="id")
    for index, own in (([*"abcdef"], True), (range(6), False)):
        seen, rule = set(), selects(record, like=frame.set_axis(index))
        find(tables(rule), lambda problem: len(record(*problem)) > 3)
        assert all(isinstance(label, str) == own for label, _ in seen)
        assert ("id" in rule.columns.names) != own


def best(people, k):
    return sorted(people, key=lambda person: (-person["points"], person["id"]))[:k]


def order(people):
    return sorted(range(len(people)), key=lambda i: (-people[i]["points"], people[i]["id"]))


def ranks(people):
    return sorted(range(len(people)), key=order(people).__getitem__)


def marking(people, k):
    return [one | {"won": rank < k} for one, rank in zip(people, ranks(people), strict=True)]


@pytest.mark.parametrize(
    ("function", "returns"),
    [
        (lambda people, k: [person["id"] for person in best(people, k)], "winners"),
        (lambda people, k: order(people)[:k], "winners"),
        (lambda people, k: [person["id"] for person in best(people, k)], "ids"),
        (order, "ranking"),
        (lambda people, k: [int(rank < k) for rank in ranks(people)], "chances"),
        (lambda people, k: {one["id"]: 1 for one in best(people, k)}, "chances"),
        (marking, "column:won"),
    ],
)
def test_every_form_of_an_answer_is_read_as_meant(function, returns):
    rule = selects(function, like=ROWS, returns=returns)
    assert chances(rule, ROWS, 2) == (0, 1, 0, 0, 0, 1)
    assert check(rule, axioms=["feasibility", "helps:points"], effort="quick").ok


@pytest.mark.parametrize(
    ("function", "hint"),
    [
        (lambda people, k: best(people, len(people)), 'returns="ranking"'),
        (lambda people, k: [k / len(people)] * len(people), 'returns="chances"'),
        (marking, 'returns="column:won"'),
        (lambda people, k: (best(people, k), []), "rule(people, k)[0]"),
        (lambda people, k: [100 * one["points"] for one in best(people, k)], 'id="number"'),
    ],
)
def test_an_answer_of_another_form_gets_a_hint(function, hint):
    rows = [row | {"number": 100 * row["points"]} for row in ROWS]
    report = check(selects(function, like=rows), **ONE)
    assert not report.ok and hint in str(report)


def test_ties_go_to_the_lower_int_id():
    rows = [{"id": 10, "points": 1}, {"id": 9, "points": 1}]
    assert chances(selects(best), rows, 1) == (0, 1)


def test_chances_are_judged_without_sampling():
    def in_proportion(people, k):
        total = sum(person["points"] for person in people)
        return [Q(k * person["points"], total) for person in people]

    result = check(selects(in_proportion, like=ROWS, returns="chances"), **ONE)["feasibility"]
    assert result.status == "violated" and result.sampling is None


@pytest.mark.parametrize(
    ("function", "says"),
    [
        (lambda t, k: best([one for one in t if one["points"] > 4], k), None),
        (best, "is not eligible"),
        (lambda t, k: best([one for one in t if one["points"] > 5], k), "gives out 0, not 1"),
    ],
)
def test_feasibility_means_as_many_of_the_eligible_as_there_are_places(function, says, tmp_path):
    budgets = []

    def rule(people, k):
        budgets.append(k - len(people))
        return function(people, k)

    declared = selects(rule, like=ROWS, eligible=lambda t: [one["points"] > 4 for one in t])
    report = check(declared, saved=tmp_path / "saved.json", **ONE)
    if says is None:
        assert report.ok and max(budgets) > 0
    else:
        assert says in str(report) and not replay(tmp_path / "saved.json", function).ok


def test_a_failure_on_the_whole_sample_is_said_first():
    rule = selects(lambda t, k: [1 / (one["points"] - 7) for one in t][:0], like=ROWS)
    assert check(rule, **ONE)["feasibility"].reason.startswith("It fails on the whole sample")


def test_a_label_or_key_of_our_making_is_no_fault_of_the_rule():
    weights, rows = {"a": 2, "b": 1, "unused": 0}, [r | {"kind": "ab"[r["id"] % 2]} for r in ROWS]
    known = {row["id"]: row["points"] for row in ROWS}

    def rule(people, k):
        return sorted(people, key=lambda p: (weights[p["kind"]], known[p["id"]], "other"))[:k]

    assert check(selects(rule, like=rows), **ONE).ok


def test_declared_columns_may_be_dates_gaps_or_strategies():
    columns = {
        "born": (date(1990, 1, 1), date(2005, 1, 1)),
        "income": (0, 900, None),
        "even": st.integers(0, 50).map(lambda n: 2 * n),
    }
    rule = selects(best, frame="pandas", group=["sex", "race"], score=None, columns=columns)
    seen = []

    @settings(max_examples=40, derandomize=True, database=None, deadline=None)
    @given(tables(rule))
    def collect(problem):
        seen.append(problem[0])

    collect()
    everyone = pd.concat(seen)
    assert list(everyone) == ["id", "sex", "race", "born", "income", "even"]
    assert everyone.born.dt.year.between(1990, 2005).all() and not any(everyone.even % 2)
    assert everyone.income.isna().any() and {str(one.income.dtype) for one in seen} == {"float64"}


def test_the_strategy_shrinks():
    rule = selects(best, like=ROWS)
    table, k = find(tables(rule), lambda problem: len(best(*problem)) >= 2)
    assert (len(table), k) == (2, 2)


def test_the_report_lists_the_types_and_the_axioms_left_out():
    report = check(selects(best, like=ROWS), effort="quick")
    assert report.ok and "a list of dicts with id (int) and points (int)" in str(report)
    assert list(json.loads(json.dumps(report.to_dict()))["left_out"]) == [
        "score_order",
        "score_monotonicity",
    ]


@pytest.mark.parametrize(
    ("options", "axiom", "message"),
    [
        ({"like": []}, None, "The sample: A table needs at least one person"),
        ({"like": [*ROWS, ROWS[1]]}, None, "Rows 2 and 7 have the same id 2"),
        ({}, "helps:point", "Unknown column 'point'. Did you mean 'points'"),
        ({}, "ignores:id", "identifies a row"),
        ({"columns": {"town": ["x", "y"]}}, "helps:town", "'town' has no order"),
        ({"columns": {"town": ["x", "y"]}}, "floor:town=z:0.5", "Unknown value of town 'z'"),
        ({}, "cap:points=5:2", "must be from 0 to 1"),
        ({}, "floor:points:0.5", "floor:COLUMN=VALUE:SHARE"),
        ({"eligible": lambda people: [True]}, None, "a mask of 1 bool for 6 people"),
        ({"eligible": lambda people: people.points}, None, "eligible raised AttributeError"),
        ({"returns": "rank"}, None, "Did you mean 'ranking'"),
        ({"privileges": ["points"]}, None, "must be true or false"),
    ],
)
def test_bad_input_is_named(options, axiom, message):
    with pytest.raises(InputError, match=message):
        check(selects(best, **{"like": ROWS} | options), axioms=[axiom or "feasibility"])
