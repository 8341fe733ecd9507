import math
import pickle
from itertools import pairwise
from random import Random

import pytest
import z3

from allocators import Q, exact
from allocators.admissions import check_direction, solution, solve, tradeoff
from allocators.admissions.many_groups import lp_optimum
from allocators.admissions.priority import falling
from allocators.lp import simplex as exact_lp
from tests.allocators.admissions.problems import (
    CASES,
    PAIR_CRITERIA,
    Problem,
    fields_of,
    numbers,
    random_problem,
    small,
    worked,
    z3_optimum,
    z3_program,
)

ALL_CRITERIA = (*PAIR_CRITERIA, "error_rate_balance")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reference_cases(case):
    found, expected = solve(Problem(**fields_of(case))), case["expected"]
    assert found.objective == exact(expected["objective"])
    assert found.advantaged == expected["advantaged"]
    for group, ends in expected.get("metric_interval", {}).items():
        intervals = check_direction(found).metric_intervals[case["criterion"]]
        assert intervals[group] == tuple(map(exact, ends))


def test_worked_example_below_the_threshold():
    problem = worked(1)
    found = solve(problem)
    assert tuple(problem.efficiency_scores) == numbers("4 3 7/2 5/4")
    assert problem.cost(numbers("0 0 0 0")) == 37
    assert found.efficient.cost == 19
    assert found.efficient.metrics == {"fpr": {"A": Q(2, 3), "B": Q(3, 8)}}
    assert (found.advantaged, found.threshold) == ("A", Q(168, 47))
    assert found.scores == numbers("23/6 8/3 59/16 45/32")
    assert found.policy == found.paper.policy == found.efficient.policy == numbers("1 1/2 1 0")
    assert found.objective == found.lower_bound == Q(463, 24)


def test_worked_example_above_the_threshold():
    found = solve(worked(10))
    assert (found.policy, found.gap) == (numbers("1 19/94 1 7/47"), 0)
    assert found.objective == Q(942, 47)
    assert (found.paper.policy, found.paper.objective) == (numbers("0 0 1 3/4"), Q(555, 16))


@pytest.mark.parametrize("criterion", ALL_CRITERIA)
@pytest.mark.parametrize(("groups", "classes"), [(1, 2), (2, 2), (2, 3), (3, 2), (5, 4)])
def test_agrees_with_an_independent_exact_lp(criterion, groups, classes):
    random = Random(f"{criterion}{groups}{classes}")
    for _ in range(12):
        problem = random_problem(random, criterion, groups, classes)
        assert solve(problem).objective == z3_optimum(problem)


@pytest.mark.parametrize("criterion", PAIR_CRITERIA[1:])
def test_the_two_solvers_agree_on_larger_problems(criterion):
    random = Random(criterion)
    for _ in range(25):
        problem = random_problem(random, criterion, most_types=80)
        assert solve(problem).objective == problem.objective(lp_optimum(problem, problem.eta)[0])


@pytest.mark.parametrize("criterion", PAIR_CRITERIA[1:])
def test_the_threshold_is_where_the_gap_closes(criterion):
    random = Random(criterion)
    for _ in range(80):
        problem = random_problem(random, criterion)
        threshold = solve(problem).threshold
        if threshold == math.inf:
            assert solve(problem.replace(eta=10**9)).gap > 0
            continue
        assert solve(problem.replace(eta=threshold)).gap == 0
        if threshold:
            below = solve(problem.replace(eta=threshold * Q(999, 1000)))
            assert below.gap > 0
            if min(below.scores) > 0:
                assert below.paper.policy == below.policy


@pytest.mark.parametrize("start", ["slacks", "random"])
def test_a_wrong_basis_from_the_float_solver_is_repaired(monkeypatch, start):
    random = Random(start)

    def proposal(variables, limits):
        everything = range(len(variables) + len(limits))
        if start == "slacks":
            return list(everything[len(variables) :]), set()
        return random.sample(everything, len(limits)), set(random.sample(everything, 2))

    for _ in range(60):
        problem = random_problem(random, "error_rate_balance", random.randint(2, 3), most_types=12)
        expected = solve(problem).objective
        with monkeypatch.context() as patch:
            patch.setattr(exact_lp, "_proposal", proposal)
            assert solve(problem).objective == expected


@pytest.mark.parametrize("better", [0, 1])
def test_the_lp_sees_a_difference_that_floats_cannot(better):
    p = [Q(1, 2), Q(1, 2)]
    p[better] += Q(1, 10**40)
    found = solve(small("statistical", f"A 1 {p[0]}, A 1 {p[1]}, B 2 1/2, C 2 1/2", 3, eta=9))
    assert (found.policy[better], found.policy[1 - better]) == (1, 0)


@pytest.mark.parametrize("scale", ["1e-60", "1e60"])
def test_units_do_not_matter_to_the_lp(scale):
    people = "A {0} 1, B {0} 1/2, C {0} 1/4".format(scale)  # noqa: UP032
    assert solve(small("tpr", people, scale, eta=exact(scale) * 9)).policy == numbers("1/3 1/3 1/3")


@pytest.mark.parametrize("criterion", ALL_CRITERIA)
@pytest.mark.parametrize("others", ["B 2 3/4", "B 2 3/4, C 1 1/4"])
def test_identical_types_are_treated_alike(criterion, others):
    policy = solve(small(criterion, f"A 1 1/2, A 3 1/2, {others}", 3, eta=5)).policy
    assert policy[0] == policy[1] and 0 < policy[0] < 1


def test_an_undefined_group_is_left_out_of_the_comparison():
    found = solve(small("fpr", "A 1 1, B 2 1/2, C 2 1/4", 3, eta=9))
    assert found.metrics == {"fpr": {"A": None, "B": Q(1, 2), "C": Q(1, 2)}}
    assert found.advantaged == "B"


def test_a_policy_that_is_not_optimal_fails_the_proof(monkeypatch):
    def second_best(problem, eta):
        return numbers("1 0 0"), lp_optimum(problem, eta)[1]

    monkeypatch.setattr(solution, "lp_optimum", second_best)
    with pytest.raises(ArithmeticError, match="proof of optimality"):
        solve(small("statistical", "A 1 1, B 1 1/2, C 1 0", 1, eta=9))


def test_long_lists_are_sorted_exactly():
    for unit in (Q(1), Q(10**400)):
        values = [unit + Q(n * 7 % 50, 10**30) for n in range(50)]
        assert [values[i] for i in falling(values)] == sorted(values, reverse=True)


@pytest.mark.parametrize("criterion", ALL_CRITERIA)
@pytest.mark.parametrize("groups", [2, 3])
def test_the_tradeoff_holds_the_optimum_of_every_eta(criterion, groups):
    random = Random(criterion)
    for _ in range(12):
        problem = random_problem(random, criterion, groups)
        points, complete = tradeoff(problem)
        assert complete
        assert all(
            a.gap > b.gap and a.cost < b.cost and a.eta <= b.eta for a, b in pairwise(points)
        )
        for eta in (0, Q(1, 3), 2, 50, 10**6):
            best = min(point.cost + eta * point.gap for point in points)
            assert best == solve(problem.replace(eta=eta)).objective
        for eta, cost, gap in points:
            assert cost + eta * gap == solve(problem.replace(eta=eta)).objective


def test_a_tradeoff_that_is_cut_short_says_so():
    people = ", ".join(f"A 1 {50 + n}/100, B 1 {n}/100" for n in range(40))
    assert not tradeoff(small("statistical", people, 40), most_points=5).complete


def test_a_solution_survives_pickling():
    assert pickle.loads(pickle.dumps(solve(worked(10)))).policy == solve(worked(10)).policy


@pytest.mark.parametrize(
    ("criterion", "rows", "policies"),
    [
        ("statistical", "1 1 1/4, 1 2 1/2, 2 1 1, 2 3 1/2", {3: "1 0 1 0", 4: "0 1 1 0"}),
        ("fpr", "1 1 1/4, 1 2 1/2, 2 1 1/2, 1 2 1/4", {3: "13/14 1/28 1 0", 4: "3/7 11/14 1 0"}),
    ],
)
def test_with_unequal_stays_more_capacity_can_lower_a_share(criterion, rows, policies):
    types = [
        {"group": group, **dict(zip(("rate", "stay", "p"), row.split(), strict=True))}
        for group, row in zip("AABB", rows.split(","), strict=True)
    ]
    for capacity, policy in policies.items():
        problem = small(criterion, "A 1 1, B 1 1", capacity, eta=10).replace(types=types)
        found = solve(problem)
        assert found.policy == numbers(policy)
        constraints, shares, objective = z3_program(problem)
        solver = z3.Solver()
        solver.add(*constraints, objective <= z3.RealVal(str(found.objective)))
        assert solver.check(shares[0] != z3.RealVal(str(found.policy[0]))) == z3.unsat
