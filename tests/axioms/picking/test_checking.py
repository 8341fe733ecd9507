import functools
import json
import random
import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from allocators import InputError, Instance, Q, greedy
from axioms import AXIOMS, Domain, Variants, at_least, axiom, check, prove, replay, selects
from axioms.kinds import CATALOGUE
from axioms.kinds.seats.axioms import SEAT_AXIOMS
from axioms.options import read_options
from axioms.testing import check_example, for_each_axiom
from tests.axioms.picking import pickers
from tests.axioms.picking.pickers import best, largest_remainders, neighbours, reserved_only, worst

FOR_PEOPLE = [name for name, one in CATALOGUE.items() if one not in SEAT_AXIOMS]
QUICK = {"effort": "quick"}
FORMAT_2 = Path(__file__).parents[2] / "cases" / "counterexamples-format-2.json"
DEFAULTS = [
    "feasibility",
    "resource_monotonicity",
    "consistency",
    "population_monotonicity",
    "score_order",
    "score_monotonicity",
]


def found(rule, name, **options):
    result = check(rule, axioms=[name], **QUICK, **options)[name]
    assert result.status == "violated", str(result)
    return result


def test_the_best_k_keep_every_default_and_the_tie_break_is_no_error():
    report = check(selects(best), **QUICK)
    assert [(r.axiom, r.status) for r in report] == [(name, "not_found") for name in DEFAULTS]
    assert report.to_dict()["format"] == 2


def test_a_percentage_that_slips_at_a_round_budget_is_found():
    def rule(people, k):
        part = json.loads("[0.29]")[0]  # As from a file of settings, which gives no hints.
        return best(people, int(k * part) + k - int(k * Q(str(part))))  # 100 * 0.29 is under 29.

    assert found(selects(rule), "feasibility").counterexample.problems[0].k == 100


def test_a_cap_on_outliers_that_only_long_tables_meet_is_found():
    def rule(people, k):
        cap = sorted(person["score"] for person in people)[-1 - len(people) // 20]
        return sorted(people, key=lambda person: (-min(person["score"], cap), person["id"]))[:k]

    assert found(selects(rule), "population_monotonicity").counterexample.people in (20, 21)


@pytest.mark.parametrize("seed", range(4))
def test_scaling_by_a_maximum_is_found_when_its_holder_leaves(seed):
    @selects(columns={"years": (0, 40)})
    def rule(people, k):
        most = 1 + max(person["years"] for person in people)
        return sorted(people, key=lambda p: (-p["score"] - p["years"] / most, p["id"]))[:k]

    assert check(rule, axioms=["population_monotonicity"], seed=seed).results[0].counterexample


def test_a_selector_is_still_the_function():
    rows = [{"score": 1}, {"score": 2}]
    assert selects(best)(rows, k=1) == [{"score": 2}]
    assert selects(best).__name__ == "best"


def by_label(people, k):
    return sorted(people, key=lambda person: person["group"])[:k]


def first_four_then_worst(people, k):
    return (best if len(people) < 4 else worst)(people, k)


CAUGHT = {
    "feasibility": (selects(lambda people, k: best(people, k + 1)), 1),
    "equalized_odds": (selects(best), 2),
    "resource_monotonicity": (selects(largest_remainders), 7),
    "consistency": (selects(largest_remainders), 4),
    "population_monotonicity": (selects(largest_remainders), 4),
    "optimality": (selects(worst), 2),
    "score_order": (selects(worst), 2),
    "anonymity": (selects(by_label), 2),
    "scale_invariance": (selects(first_four_then_worst), 2),
    "envy_freeness": (selects(best), 2),
    "equal_opportunity": (selects(best), 2),
    "demographic_parity": (selects(best), 2),
    "score_monotonicity": (selects(worst), 2),
    "privilege_monotonicity": (reserved_only, 3),
    "no_justified_envy": (reserved_only, 3),
    "equal_treatment": (neighbours, 3),
    "row_order": (selects(best), 2),
}


@pytest.mark.parametrize("name", FOR_PEOPLE)
def test_each_axiom_catches_a_rule_and_the_case_is_replayed_and_pasted(name, tmp_path):
    rule, most = CAUGHT[name]
    result = found(rule, name, saved=tmp_path / "saved.json")
    assert result.counterexample.people <= max(most, 2)
    for problem, shares in zip(
        result.counterexample.problems, result.counterexample.shares, strict=True
    ):
        assert type(problem.k) is int
        if not rule.takes:
            winners = {person["id"] for person in rule(problem.rows, problem.k)}
            assert list(shares) == [row["id"] in winners for row in problem.rows]
    assert replay(tmp_path / "saved.json", rule.function)[name].status == "violated"
    assert found(rule, name, saved=tmp_path / "saved.json").scope == "a saved counterexample"

    code = result.pytest_code.replace("# Import my_rule here.", "")
    (tmp_path / "pasted.py").write_text(code)
    pasted = runpy.run_path(str(tmp_path / "pasted.py"), {"my_rule": rule.function})
    (test,) = [value for key, value in pasted.items() if key.startswith("test_")]
    with pytest.raises(AssertionError, match=f"breaks {name}"):
        test()


def test_the_alabama_paradox_reads_as_two_tables():
    result = found(selects(largest_remainders), "resource_monotonicity")
    text, (before, after) = str(result), result.counterexample.to_dict()["runs"]
    assert f"Before, with k = {before['k']}:" in text
    assert f"After, with k = {after['k']}:" in text
    assert "The share of person p1 falls from 1 to 0." in text
    assert (before["shares"][0], after["shares"][0]) == ("1", "0")
    assert list(before["rows"][0]) == ["id", "group", "score"]


def test_a_stored_table_of_format_2_still_replays():
    report = replay(FORMAT_2, largest_remainders)
    assert [result.status for result in report] == ["violated"] * 3
    assert [result.status for result in replay(FORMAT_2, best)] == ["not_found"] * 3


def test_one_saved_file_serves_both_kinds_of_rule(tmp_path):
    options = {"axioms": ["envy_freeness"], "saved": tmp_path / "both.json", **QUICK}
    check(greedy, **options)
    assert json.loads(options["saved"].read_text())["format"] == 1
    check(selects(best), **options)
    assert json.loads(options["saved"].read_text())["format"] == 2
    for rule in (greedy, selects(best)):
        assert check(rule, **options)["envy_freeness"].scope == "a saved counterexample"


def test_a_repeat_breaks_feasibility_even_if_k_different_people_win():
    result = found(selects(lambda people, k: people[:k] + people[:1] * (k > 0)), "feasibility")
    assert "Person p1 is picked 2 times." in str(result)


def test_counts_that_are_right_only_on_average_break_feasibility():
    @selects(group=None)
    def coins(people, k, rng):
        return [person for person in people if rng.randrange(len(people)) < k]

    assert "in a draw whose chance is 1/4" in str(found(coins, "feasibility"))


@pytest.mark.usefixtures("brief")
def test_the_table_holds_what_was_declared():
    seen = []

    @selects(
        group="area",
        score="points",
        scores=(10, 100),
        columns={"income": (0.0, 9e4), "town": ["x", "y"]},
        privileges=["veteran"],
    )
    def rule(people, k):
        seen.extend(dict(row, k=k) for row in people)
        people.sort(key=lambda person: (-person["points"], -person["veteran"]))
        return [person.pop("id") for person in people[:k]]

    report = check(rule, **QUICK)
    assert report.ok
    assert [r.axiom for r in report] == [*DEFAULTS, "privilege_monotonicity", "no_justified_envy"]
    types = {name: {type(row[name]) for row in seen} for name in seen[0]}
    assert types == {
        "id": {str},
        "area": {str},
        "points": {int},
        "income": {float},
        "town": {str},
        "veteran": {bool},
        "k": {int},
    }
    assert (min(row["points"] for row in seen), max(row["points"] for row in seen)) == (10, 100)


def test_scores_are_compared_only_between_people_who_agree_otherwise():
    @selects(group=None, columns={"income": (0, 9)})
    def poorest_first(people, k):
        return sorted(people, key=lambda person: (person["income"], -person["score"]))[:k]

    assert check(poorest_first, axioms=["score_order", "no_justified_envy"], **QUICK).ok


def test_lower_scores_may_be_better():
    options = {"axioms": ["score_order", "score_monotonicity"], **QUICK}
    assert check(selects(worst, scores=(1, 10), lower_is_better=True), **options).ok
    report = check(selects(best, scores=(1, 10), lower_is_better=True), **options)
    assert {result.status for result in report} == {"violated"}


def test_the_rules_constants_steer_the_search():
    @selects(group=None, scores=(0, 1000), columns={"income": (0, 90_000)})
    def rule(people, k):
        def key(person):
            return 0 if person["income"] == 41_250 and person["score"] > 730 else -person["score"]

        return sorted(people, key=key)[:k]

    rows = found(rule, "score_monotonicity").counterexample.problems[0].rows
    assert len(rows) == 2
    assert 41_250 in [row["income"] for row in rows]


def test_a_rule_that_uses_the_global_generator_is_asked_for_equal_treatment():
    state = random.getstate()
    rule = selects(lambda people, k: random.sample(people, k), group=None)
    report = check(rule, domain=Domain(max_people=3), **QUICK)
    assert report["equal_treatment"].status == "not_found"
    assert random.getstate() == state
    assert "equal_treatment" in for_each_axiom(rule, domain=Domain(max_people=3)).kwargs["ids"]


def test_a_rule_that_needs_two_groups_is_not_given_one():
    def two_groups(people, k):
        first, second, *_ = sorted({person["group"] for person in people})
        return best(people, k if first < second else 0)

    result = check(selects(two_groups), axioms=["feasibility"], **QUICK)["feasibility"]
    assert result.status == "not_found"
    assert "two or more groups" in result.scope


@pytest.mark.usefixtures("brief")
def test_the_report_is_the_same_for_any_number_of_workers():
    rule = selects(largest_remainders)
    assert check(rule, **QUICK).to_dict() == check(rule, jobs=2, **QUICK).to_dict()


def test_a_partial_of_a_selector_is_one_too():
    @selects(group=None)
    def rule(people, k, sign):
        return sorted(people, key=lambda person: sign * person["score"])[:k]

    assert found(functools.partial(rule, sign=1), "score_order").counterexample.people == 2


def test_axioms_of_ones_own_see_rows_and_buckets_alike():
    @axiom
    def the_best_of_each_group_wins(run):
        for group in run.instance.groups if run.k >= len(run.instance.groups) else ():
            yield at_least(max(run.shares[run.instance.span(group)]), 1)

    def newcomer(people, k):
        yield [*people, {"id": "new", "group": "A", "score": 1.0}], k

    @axiom(change=Variants(newcomer))
    def an_arrival_hurts_nobody(before, after):
        for person, old, new in after.since(before):
            yield at_least(new, old, who=person)

    report = check(
        selects(best), axioms=[the_best_of_each_group_wins, an_arrival_hurts_nobody], **QUICK
    )
    assert [result.counterexample.people for result in report] == [3, 1]


def test_an_audit_takes_a_frame_and_keeps_its_ids_and_columns():
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame(
        {"id": range(11, 18), "group": list("ABBBCCC"), "score": range(70, 0, -10), "note": None}
    )
    result = found(selects(largest_remainders), "resource_monotonicity", instance=table, k=3)
    assert result.counterexample.problems[0].rows[0] == {
        "id": 11,
        "group": "A",
        "score": 70,
        "note": None,
    }
    assert "person 11 falls from 1 to 0" in str(result)
    assert check(pickers.top, instance=table, **QUICK).ok


def test_check_example_takes_rows():
    rows = [{"group": "A", "score": 0.9}, {"group": "A", "score": 0.1}]
    check_example(selects(best), "score_order", (rows, 1))
    with pytest.raises(AssertionError, match="Person p1 gets 0, but person p2 gets 1"):
        check_example(selects(worst), "score_order", (rows, 1))


@for_each_axiom(selects(worst), expect_violated=["score_order", "score_monotonicity"], **QUICK)
def test_for_each_axiom(case):
    assert case.check().format == 2


def all_axioms(rule):
    return replace(read_options(rule), everything=True).axioms


def test_the_twelve_stay_and_all_means_those_that_apply():
    assert len(AXIOMS) == len(all_axioms(lambda instance, k: None)) == 12
    names = {one.name for one in all_axioms(selects(best, group=None))}
    assert set(FOR_PEOPLE) - names == {
        "equalized_odds",
        "equal_opportunity",
        "optimality",
        "demographic_parity",
        "anonymity",
        "privilege_monotonicity",
    }


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: check(greedy, axioms=["row_order"]), "is for rules that pick people"),
        (lambda: check(selects(best, group=None), axioms=["equalized_odds"]), "no groups"),
        (lambda: check(selects(best, scores=(0, 9)), axioms=["equalized_odds"]), "not probabilit"),
        (lambda: check(selects(best), axioms=["privilege_monotonicity"]), "no privileges"),
        (lambda: check(selects(best), instance=Instance({"A": {1: 1}})), "list of dicts"),
        (lambda: check(selects(best, group="sex"), instance=[{"score": 1}]), "column 'sex'"),
        (lambda: check(selects(best), instance=[{"group": 1, "score": "x"}]), "must be numbers"),
        (lambda: check(selects(best), instance=[{"group": 1, "score": 1}], k=Q(1, 2)), "whole"),
        (lambda: check(selects(best), domain=Domain(sizes=2)), "has no sizes"),
        (lambda: check(selects(lambda people: people)), r"rule\(people, k\)"),
        (lambda: check(neighbours.function), "selects"),
        (lambda: prove(selects(best)), "people=4"),
        (lambda: selects(greedy), "without selects"),
        (lambda: selects("pandas"), "frame='pandas'"),
        (lambda: selects(frame="panda"), "Did you mean 'pandas'"),
        (lambda: selects(scores=(9, 1)), "backwards"),
        (lambda: selects(best, scores=["a"]), "must be numbers"),
        (lambda: selects(columns={"id": [1]}), "named twice"),
        (lambda: selects(privilege=["x"]), "Did you mean 'privileges'"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


def test_a_single_score_is_enough():
    assert check(selects(best, scores=[1]), axioms=["consistency"], **QUICK).ok


def test_a_wrong_count_too_rare_for_any_seed_is_still_reported_with_its_chance():
    @selects(group=None)
    def nearly_always(people, k, rng):
        return people[:k] if rng.choices([True, False], [10**6 - 1, 1])[0] else []

    result = check(nearly_always, axioms=["feasibility"], instance=[{"score": 1}] * 2, k=1)
    assert "in a draw whose chance is 1/1000000" in str(result)
