"""Rules that apportion, through the public names."""

import json
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from allocators import InputError, Q
from allocators.apportionment import METHODS, adams, dhondt, hamilton, huntington_hill
from axioms import (
    Domain,
    Variants,
    apportions,
    assume,
    at_least,
    axiom,
    chances,
    check,
    command,
    measure,
    prove,
    replay,
)
from axioms.constructions import balinski_young_counterexample
from axioms.strategies import apportionments
from axioms.testing import check_example

pytestmark = pytest.mark.usefixtures("brief")


def quick(rule, *axioms, **options):
    return check(rule, axioms=axioms or None, effort="quick", **options)


def problems(result):
    return [(list(one.sizes.values()), one.k) for one in result.counterexample.problems]


@apportions
def rest_to_the_first(sizes, k):
    seats = [size * k // sum(sizes) for size in sizes]
    seats[0] += k - sum(seats)
    return seats


@apportions
def ties_by_parity(sizes, k):
    return dhondt(sizes[::-1], k)[::-1] if k % 2 else dhondt(sizes, k)


def one_at_a_time(sizes, k):
    seats = [0] * len(sizes)
    for _ in range(k):
        seats[max(range(len(sizes)), key=lambda i: Q(sizes[i], seats[i] + 1))] += 1
    return seats


@pytest.fixture(scope="module")
def hamiltons():
    return check(hamilton, effort="quick")


def test_a_correct_rule_passes_and_its_sizes_are_large():
    seen = []

    def watched(sizes, k):
        seen.append((sizes, k))
        return dhondt(sizes, k)

    report = quick(apportions(watched))
    assert report.ok
    assert all(result.cases > 100 for result in report)
    assert all(type(n) is int and n >= 1 for sizes, k in seen for n in (*sizes, k))
    assert max(max(sizes) for sizes, _ in seen) > 10**8
    assert any(k < len(sizes) for sizes, k in seen)
    assert any(k > sum(sizes) for sizes, k in seen)


def test_hamiltons_paradoxes_are_small_and_need_no_tie(hamiltons):
    broken = [result for result in hamiltons if result.status == "violated"]
    assert {result.axiom for result in broken} == set(hamilton.breaks)
    assert problems(hamiltons["resource_monotonicity"]) == [([1, 3, 3], 3), ([1, 3, 3], 4)]
    for result in broken:
        found = result.counterexample
        assert not found.tied
        assert len(found.problems[0].sizes) <= 4
        for problem, seats in zip(found.problems, found.shares, strict=True):
            assert list(seats) == list(hamilton(problem.sizes, problem.k).values())


def test_a_report_speaks_of_parties_and_seats(hamiltons):
    text = str(hamiltons)
    assert "The seats of party A fall from 1 to 0." in text
    assert not [word for word in ("person", "people", "share", "budget") if word in text]
    run = hamiltons["resource_monotonicity"].to_dict()["counterexample"]["runs"][1]
    assert run == {"k": "4", "sizes": {"A": "1", "B": "3", "C": "3"}, "seats": ["0", "2", "2"]}


def test_the_pasted_tests_fail(hamiltons):
    tests = {}
    for part in str(hamiltons).split("A test to paste:\n\n")[1:]:
        code = part[: part.index("\n        )\n") + 10]
        exec("\n".join(line[4:] for line in code.splitlines()), tests)
    for name in hamilton.breaks:
        with pytest.raises(AssertionError, match=f"breaks {name}"):
            tests[f"test_hamilton_{name}"]()


def test_a_fault_that_only_ties_show_says_so():
    result = quick(ties_by_parity, "resource_monotonicity")["resource_monotonicity"]
    assert result.status == "violated"
    assert result.counterexample.tied
    assert "Only ties" in result.reason
    assert "rests on a tie" in str(result)


def test_a_real_fault_replaces_one_at_a_tie(tmp_path):
    @apportions
    def both(sizes, k):
        if len(sizes) > 4:
            return rest_to_the_first(sizes, k)
        return [0, k] if sizes[0] == 2 * sizes[-1] and len(sizes) == 2 else dhondt(sizes, k)

    saved = tmp_path / "saved.json"
    (result,) = quick(both, "size_order", saved=saved)
    assert (result.counterexample.tied, result.reason) == (False, None)
    assert len(problems(result)[0][0]) == 5
    assert len(json.loads(saved.read_text())["results"]) == 1


def test_short_floats_slip_on_large_sizes():
    rule = apportions(lambda sizes, k: dhondt(sizes.astype(np.float32).tolist(), k), "array")
    result = quick(rule, "size_order")["size_order"]
    (sizes, _), *_ = problems(result)
    assert min(sizes) > 10**7
    assert not result.counterexample.tied


@pytest.mark.parametrize(
    ("rule", "name", "example"),
    [
        (rest_to_the_first, "size_order", [([1, 2], 1)]),
        (adams, "lower_quota", [([1, 1, 5], 3)]),
        (dhondt, "upper_quota", [([1, 1, 5], 4)]),
        (apportions(hamilton, minimum=1), "feasibility", [([1, 4], 2)]),
        (apportions(lambda sizes, k: [k / 2] * 2 + [0] * (len(sizes) - 2)), "feasibility", None),
        (apportions(lambda s, k: dhondt([n + 1 for n in s], k)), "scale_invariance", None),
        (huntington_hill, "upper_quota", None),
    ],
)
def test_each_axiom_catches_a_rule(rule, name, example):
    (result,) = check(rule, axioms=[name])
    assert result.status == "violated"
    assert example in (None, problems(result))


def test_growth_monotonicity_agrees_with_its_definition():
    before = (1, 1, 4)
    old, verdicts = hamilton(before, 4), set()
    for after in product((1, 3), (1, 2), (4, 5, 7)):
        new = hamilton(after, 4)
        paradox = any(
            after[i] * before[j] > after[j] * before[i] and new[i] < old[i] and new[j] > old[j]
            for i, j in product(range(3), repeat=2)
        )
        verdicts.add(paradox)
        if paradox:
            with pytest.raises(AssertionError, match="grows faster"):
                check_example(hamilton, "growth_monotonicity", (before, 4), (after, 4))
        elif after != before:
            check_example(hamilton, "growth_monotonicity", (before, 4), (after, 4))
    assert verdicts == {True, False}


def divisor_from_above(sizes, k):
    for _ in range(sum(sizes)):
        pass
    return dhondt(sizes, k)


@pytest.mark.parametrize(
    ("function", "limit"),
    [
        (one_at_a_time, "k up to 500 since the rule's work grows with k"),
        (lambda sizes, k: dhondt(sizes, len(np.ones(k))), "k up to 500"),
        (METHODS["quota_method"], "k up to 500"),
        (divisor_from_above, "sizes up to 500"),
    ],
)
def test_a_rule_whose_work_grows_gets_small_numbers(function, limit):
    (result,) = quick(apportions(function), "feasibility")
    assert result.status == "not_found"
    assert limit in result.scope


@pytest.mark.parametrize(
    ("form", "function"),
    [
        ("list", lambda sizes, k: map(float, dhondt(sizes, k))),
        ("list", lambda sizes, k: dict(enumerate(dhondt(sizes, k)))),
        ("dict", lambda sizes, k: {name: n for name, n in dhondt(sizes, k).items() if n}),
        ("dict", lambda sizes, k: pd.Series(dhondt(sizes, k)).sort_values()),
        ("array", lambda sizes, k: np.array(dhondt(sizes.tolist(), k))),
    ],
)
def test_forms_of_sizes_and_answers(form, function):
    assert chances(apportions(function, form), {"x": 9, "y": 1, "z": 5}, 4) == (3, 0, 1)


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda sizes, k: [k], "1 number for 2 parties"),
        (lambda sizes, k: None, "lack a return"),
        (lambda sizes, k: {"Z": k}, "'Z', which is not a party"),
        (lambda sizes, k: [float("nan")] * len(sizes), "nan for party A"),
        (lambda sizes, k: sizes.values(), "came as a list"),
    ],
)
def test_a_bad_answer_gets_a_tiny_input(function, reason):
    result = quick(apportions(function), "feasibility")["feasibility"]
    assert (result.status, problems(result)) == ("error", [([1, 1], 1)])
    assert reason in result.reason


@pytest.mark.parametrize(
    ("sizes", "k", "message"),
    [
        ({"x": 3, "y": -1}, 2, "party 'y' must be a whole number from 1 up, not -1"),
        ([3, 1.5], 2, "party 'B'"),
        ([3, None], 2, "party 'B'"),
        ({1: 3, "1": 2}, 2, "both called '1'"),
        ([], 2, "no parties"),
        ([3, 1], 2.5, "whole number of seats"),
        ([3, 2, 1], 2, "a minimum of 1 for each of 3 parties takes 3 seats"),
    ],
)
def test_bad_input_is_refused(sizes, k, message):
    with pytest.raises(InputError, match=message):
        check(apportions(adams, minimum=1), instance=sizes, k=k)


def test_the_minimum_the_domain_and_preconditions_are_kept():
    def picky(sizes, k):
        assert k >= 2 * len(sizes)
        assert set(sizes) <= set("xyz")
        assert all(10 <= size <= 99 for size in sizes.values())
        assume(k != 7)
        if k == 8:
            raise ValueError
        return {name: 2 + n for name, n in dhondt(sizes, k - 2 * len(sizes)).items()}

    rule = apportions(picky, "dict", minimum=2, refuses=ValueError)
    report = quick(rule, domain=Domain(labels=["x", "y", "z"], sizes=(10, 99)))
    assert report.ok, report


def test_a_saved_case_is_replayed(tmp_path):
    saved = tmp_path / "saved.json"
    quick(apportions(hamilton, "dict"), "consistency", saved=saved)
    assert [one.status for one in replay(saved)] == ["violated"]
    assert [one.status for one in replay(saved, lambda s, k: dhondt(s, k))] == ["not_found"]
    (again,) = quick(hamilton, "consistency", saved=saved)
    assert again.scope == "a saved counterexample"


def test_an_axiom_of_ones_own():
    def merged(sizes, k):
        first, second, *rest = sizes
        yield {first: sizes[first] + sizes[second], **{name: sizes[name] for name in rest}}, k

    @axiom(change=Variants(merged))
    def merging_pays(before, after):
        yield at_least(after.shares[0], before.shares[0] + before.shares[1])
        assert sum(before.sizes.values()) == sum(after.sizes.values())

    assert quick(dhondt, merging_pays).ok
    assert quick(adams, merging_pays)["merging_pays"].status == "violated"


def test_a_lottery_is_judged_on_expected_seats_and_on_each_draw():
    def rest_by_lot(sizes, k, rng):
        seats = [size * k // sum(sizes) for size in sizes]
        for party in rng.sample(range(len(sizes)), k - sum(seats)):
            seats[party] += 1
        return seats

    assert chances(apportions(rest_by_lot), [1, 2], 4) == (Q(3, 2), Q(5, 2))
    assert check(apportions(rest_by_lot), instance=[1, 2], k=4, axioms=["feasibility"]).ok
    coins = apportions(lambda sizes, k, rng: [2 * rng.randrange(2) for _ in sizes])
    (result,) = check(coins, instance=[1, 1], k=2, axioms=["feasibility"])
    assert "The seats add up to" in str(result)


def test_a_proof_by_enumeration():
    report = prove(dhondt, people=5)
    assert {result.status for result in report} == {"proved"}
    assert "up to 5 people in all with k up to 5" in report["consistency"].scope
    alabama = ["resource_monotonicity"]
    assert prove(hamilton, people=6, axioms=alabama).ok
    assert not prove(hamilton, people=7, axioms=alabama).ok
    with pytest.raises(InputError, match="Give fewer people,"):
        prove(dhondt, people=100)


@pytest.mark.parametrize("method", METHODS.values())
def test_the_construction_of_balinski_and_young_catches_every_method(method):
    result = balinski_young_counterexample(method)
    assert (result.status, result.axiom in method.breaks) == ("violated", True)


def test_the_census(data_folder):
    table = pd.read_csv(next((data_folder / "census").glob("*.csv")), index_col="state")
    found = measure(hamilton, instance=table["population"], k=436, effort="quick")
    example = found["resource_monotonicity"].counterexample
    assert [breach.says for breach in example.breaches] == [
        "The seats of party Rhode Island fall from 2 to 1."
    ]


def test_a_program(tmp_path):
    script = tmp_path / "split.py"
    script.write_text(
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    problem = json.loads(line)\n"
        "    print(problem['k'], *[0] * (len(problem['sizes']) - 1), flush=True)\n"
    )
    program, saved = command([sys.executable, script]), tmp_path / "saved.json"
    (result,) = quick(apportions(program), "size_order", saved=saved)
    assert [one.status for one in replay(saved, program)] == ["violated"]
    assert problems(result) == [([1, 2], 1)]
    assert "apportions(command(" in str(result)


@given(apportionments(Domain(groups=(3, 5)), minimum=1))
def test_the_strategy(problem):
    sizes, k = problem
    assert 3 <= len(sizes) <= min(5, k)
    assert min(adams(sizes, k)) >= 1
