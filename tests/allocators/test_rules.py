import json
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest
from hypothesis import given

from allocators import (
    RULES,
    Instance,
    Q,
    best_signature,
    border,
    budget_line,
    corner_budgets,
    eo_banded,
    eo_ranked,
    eo_reordered,
    geometry,
    greedy,
    maximum_curve,
)
from allocators.geometry import limiting_groups
from axioms import AXIOMS, Domain
from axioms.kinds.buckets.generator import BucketGenerator
from axioms.strategies import instances, problems
from benchmarks.peers import fair_lp

CASES = json.loads((Path(__file__).parent.parent / "cases" / "allocation.json").read_text())
OPTIMAL = ["eo_mixture", "eo_reordered", "eo_ranked"]
ANYTHING = Domain(groups=(1, None), degenerate=True)


@pytest.mark.parametrize("name", OPTIMAL)
def test_the_reference_cases(name):
    for case in CASES:
        instance = Instance(case["instance"])
        allocation = RULES[name](instance, case["k"])
        assert list(allocation) == [Q(s) for group in instance.groups for s in case[name][group]]
        assert allocation.efficiency == Q(case["optimal_efficiency"])


def test_the_reference_efficiencies_of_the_banded_rule():
    for case in CASES:
        efficiency = eo_banded(Instance(case["instance"]), case["k"]).efficiency
        assert efficiency == Q(case["eo_banded_efficiency"])


def test_an_independent_lp_finds_the_same_optimum():
    rng = Random(0)
    for _ in range(80):
        groups = range(rng.randint(1, 4))
        instance = Instance.from_rows(
            (g, Q(rng.randint(0, 12), 12), rng.randint(1, 30))
            for g in groups
            for _ in range(rng.randint(1, 7))
        )
        k = instance.size * rng.randint(0, 20) / 20
        best = fair_lp(instance)(k)
        for name in OPTIMAL:
            assert float(RULES[name](instance, k).efficiency) == pytest.approx(best, abs=1e-6)


def test_greedy_shares_a_tie_across_groups():
    instance = Instance({"A": {1: 1, "1/2": 1}, "B": {"1/2": 3, 0: 1}})
    assert list(greedy(instance, 2)) == [1, Q(1, 4), Q(1, 4), 0]


@pytest.mark.parametrize("name", RULES)
@pytest.mark.parametrize(
    "population",
    [
        {"A": {"1/2": 1}},
        {"A": {0: 2}, "B": {0: 3}},
        {"A": {1: 2}, "B": {1: 3}},
        {"A": {1: 2}, "B": {0: 3}, "C": {1: 1, 0: 1}},
        {"A": {"1/3": "1/4"}},
    ],
)
def test_every_rule_is_total(name, population):
    instance = Instance(population)
    for k in (0, instance.size / 3, instance.size):
        allocation = RULES[name](instance, k)
        assert allocation.spent == k
        assert all(type(share) is Q and 0 <= share <= 1 for share in allocation)


def test_every_rule_takes_a_stand_on_every_axiom():
    for rule in RULES.values():
        assert sorted([*rule.keeps, *rule.breaks]) == sorted([*AXIOMS, "score_monotonicity"])


def test_borders_and_the_curve_by_hand():
    instance = Instance({"A": {"3/4": 4, "1/4": 4}, "B": {1: 1, "1/2": 2}, "C": {1: 1}})
    assert border(instance, "A") == ((0, 0), (Q(3, 4), Q(1, 4)), (1, 1))
    assert border(instance, "B") == ((0, 0), (Q(1, 2), 0), (1, 1))
    assert border(instance, "C") == ((0, 0), (1, 0), (1, 1))
    assert maximum_curve(instance) == ((0, 0), (Q(3, 5), Q(1, 5)), (1, 1))
    assert corner_budgets(instance) == [0, Q(26, 5), 12]
    assert (limiting_groups(instance, Q(1)), limiting_groups(instance, Q(9))) == (["A"], ["B"])


@given(instances(ANYTHING))
def test_the_slope_rises_at_every_corner(instance):
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(maximum_curve(instance))]
    assert all(dx * later_dy > dy * later_dx for (dx, dy), (later_dx, later_dy) in pairwise(steps))


def test_sifting_by_floats_leaves_the_curve_exactly_as_it_is(monkeypatch):
    generator, rng = BucketGenerator(ANYTHING), Random(0)
    samples = [generator.population(rng) for _ in range(400)]
    crowd = ((g, Q(rng.randint(0, 10**9), 10**9), 1) for g in "ABC" for _ in range(500))
    samples.append(Instance.from_rows(crowd))
    curves = list(map(maximum_curve, samples))
    monkeypatch.setattr(geometry, "_BUCKETS_TO_SIFT", 0)
    assert [maximum_curve(Instance.from_rows(one.buckets)) for one in samples] == curves


@given(problems())
def test_the_curve_agrees_with_the_borders_taken_one_by_one(problem):
    instance, k = problem
    crossing = budget_line(instance, k).crossing(maximum_curve(instance))
    assert crossing.point == best_signature(instance, k)


@given(problems(ANYTHING))
def test_what_is_kept_per_instance_does_not_change_the_answer(problem):
    instance, k = problem
    eo_ranked(instance, instance.size - k)
    assert eo_ranked(instance, k) == eo_ranked(Instance(instance.to_dict()), k)


def test_eo_ranked_at_every_corner_of_fico(fico):
    assert (fico.size, len(fico.buckets)) == (174_047, 786)
    previous = [0] * len(fico.buckets)
    for k in corner_budgets(fico):
        allocation = eo_ranked(fico, k)
        assert allocation.spent == k
        assert {allocation.signature(group) for group in fico.groups} == {best_signature(fico, k)}
        assert all(old <= new <= 1 for old, new in zip(previous, allocation, strict=True))
        for group in fico.groups:
            assert all(a >= b for a, b in pairwise(allocation[fico.span(group)]))
        previous = allocation


def test_theorem_2_passes_over_the_best_scored_black_applicants(fico):
    shares = eo_reordered(fico, 20_000)[fico.span("Black")]
    first_served = next(index for index, share in enumerate(shares) if share)
    assert sum(bucket.size for bucket in fico.buckets_of("Black")[:first_served]) == 658
    assert 1 in shares
