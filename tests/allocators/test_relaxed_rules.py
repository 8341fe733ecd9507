import pickle
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.optimize import linprog

from allocators import (
    InputError,
    Instance,
    Q,
    demographic_parity,
    eo_ranked,
    eo_within,
    equal_opportunity,
    greedy,
)
from allocators.lp import cutting
from allocators.rules.small_groups import WithMinGroup
from axioms import check
from axioms.testing import check_example
from benchmarks.peers import gap_constraints, gap_lp

EXAMPLE = Instance({"A": {"3/4": 4, "1/4": 4}, "B": {"1/2": 4, "1/4": 4}})


def problems(count):
    """Coarse grids, so that ties and groups of only positives or only negatives are common."""
    rng = Random(0)
    for _ in range(count):
        steps, most = rng.choice([1, 2, 3, 4, 12, 100]), rng.choice([2, 30])
        instance = Instance.from_rows(
            (group, Q(rng.randint(0, steps), steps), rng.randint(1, most))
            for group in range(rng.randint(1, 5))
            for _ in range(rng.randint(1, 5))
        )
        yield instance, instance.size * rng.randint(0, 20) / 20, Q(rng.choice([1, 10, 25, 60]), 100)


def assert_within(allocation, k, gaps):
    instance = allocation.instance
    assert allocation.spent == k
    for group in instance.groups:
        assert all(a >= b for a, b in pairwise([1, *allocation[instance.span(group)], 0]))
    for rates, gap in zip(
        zip(*map(allocation.signature, instance.groups), strict=True), gaps, strict=True
    ):
        defined = [rate for rate in rates if rate is not None]
        assert not defined or max(defined) - min(defined) <= gap


def test_the_efficiencies_of_a_small_example():
    rules = (eo_ranked, eo_within("1/10"), equal_opportunity, greedy)
    assert [rule(EXAMPLE, 4).efficiency for rule in rules] == [Q(70, 31), Q(216, 85), Q(42, 17), 3]


def test_the_gaps_and_score_order_hold_exactly():
    for instance, k, gap in problems(1200):
        assert_within(eo_within(gap)(instance, k), k, (gap, gap))
        assert_within(equal_opportunity(instance, k), k, (0, 1))


def test_an_independent_lp_finds_the_same_optima():
    for instance, k, gap in problems(150):
        for rule, gaps in ((eo_within(gap), (gap, gap)), (equal_opportunity, (0, 1))):
            best = gap_lp(instance, *gaps)(k)
            assert float(rule(instance, k).efficiency) == pytest.approx(best, abs=1e-6)


def test_the_order_of_rows_and_the_names_of_groups_play_no_part():
    rng = Random(1)
    for instance, k, gap in problems(500):
        rows = rng.sample(instance.buckets, len(instance.buckets))
        other = Instance.from_rows((-group, p, size) for group, p, size in rows)
        for rule in (eo_within(gap), equal_opportunity):
            shares = dict(zip(instance.buckets, rule(instance, k), strict=True))
            assert list(rule(other, k)) == [shares[-g, p, size] for g, p, size in other.buckets]


def test_rounding_the_points_that_are_asked_about_changes_no_share(monkeypatch):
    exact = [eo_within(gap)(instance, k) for instance, k, gap in problems(200)]
    monkeypatch.setattr(cutting, "_GRID", 2)
    assert [eo_within(gap)(instance, k) for instance, k, gap in problems(200)] == exact


def test_the_ends_of_the_range_and_a_gap_that_is_not_needed():
    for instance, k, _ in problems(40):
        assert eo_within(0)(instance, k) == eo_ranked(instance, k)
        assert eo_within(1)(instance, k) == greedy(instance, k)
    tied = Instance({"A": {1: 1, "1/2": 4}, "B": {"1/2": 4, 0: 1}})
    assert eo_within("0.9")(tied, 3) == greedy(tied, 3)
    assert (eo_within(0).breaks, eo_within(1).keeps) == (eo_ranked.breaks, greedy.keeps)


def test_a_gap_is_read_exactly_and_survives_pickling():
    assert eo_within(0.05) == eo_within("5%") == pickle.loads(pickle.dumps(eo_within(Q(1, 20))))
    assert eo_within(0.05) != eo_within(0.5)


@pytest.mark.parametrize("gap", [-0.1, 5, "wide", float("nan"), None, True])
def test_a_gap_outside_0_to_1_is_refused(gap):
    with pytest.raises(InputError, match="from 0 to 1"):
        eo_within(gap)


def test_no_most_efficient_rule_within_a_gap_is_resource_monotone():
    """The best pair of allocations in which no share falls is worse than the two optima."""
    instance = Instance(
        {
            "A": {"7/10": 1, "1/5": 1},
            "B": {"1/5": 6, "1/10": 5},
            "C": {"1/2": 8, "2/5": 4, "1/5": 15},
        }
    )
    (scores, sizes), rule = instance.to_numpy(), eo_within("1/10")
    rows, limits = gap_constraints(instance, 0.1, 0.1)
    shares = np.eye(rows.shape[1])[:-2]
    together = linprog(
        -np.tile(scores * sizes @ shares, 2),
        A_ub=np.vstack([block_diag(rows, rows), np.hstack([shares, -shares])]),
        b_ub=[*limits, *limits, *[0] * len(sizes)],
        A_eq=block_diag(sizes @ shares, sizes @ shares),
        b_eq=[24, 25],
        bounds=(0, 1),
    )
    assert (
        -together.fun < float(rule(instance, 24).efficiency + rule(instance, 25).efficiency) - 0.008
    )


@pytest.mark.parametrize(
    ("rule", "axiom", "before", "after"),
    [
        (
            eo_within("1/10"),
            "resource_monotonicity",
            ({"A": {1: 1, "1/2": 1, 0: 1}, "B": {1: 1, "1/2": 1}}, 2),
            ({"A": {1: 1, "1/2": 1, 0: 1}, "B": {1: 1, "1/2": 1}}, 3),
        ),
        (
            eo_within("1/10"),
            "consistency",
            ({"A": {1: 1, "1/2": 1}, "B": {1: 1}}, 1),
            ({"A": {"1/2": 1}, "B": {1: 1}}, "2/5"),
        ),
        (
            eo_within("1/10"),
            "population_monotonicity",
            ({"A": {"1/2": 1, 0: 1}, "B": {0: 1}}, 1),
            ({"A": {"1/2": 1}, "B": {0: 1}}, 1),
        ),
        (
            eo_within("1/10"),
            "score_monotonicity",
            ({"A": {1: 1, "1/2": 1}, "B": {"1/2": 1}}, 1),
            ({"A": {1: 1, "2/3": 1}, "B": {"1/2": 1}}, 1),
        ),
        (
            equal_opportunity,
            "consistency",
            ({"A": {1: 1, "1/2": 1}, "B": {1: 1}}, 1),
            ({"A": {"1/2": 1}, "B": {1: 1}}, "2/5"),
        ),
        (
            equal_opportunity,
            "population_monotonicity",
            ({"A": {1: 1, "1/2": 1}, "B": {"1/2": 1}}, 1),
            ({"A": {1: 1}, "B": {"1/2": 1}}, 1),
        ),
        (
            equal_opportunity,
            "score_monotonicity",
            ({"A": {"3/4": 1, "2/3": 1}, "B": {1: 1}}, 1),
            ({"A": {1: 1, "2/3": 1}, "B": {1: 1}}, 1),
        ),
    ],
)
def test_each_claimed_paradox_has_an_example(rule, axiom, before, after):
    assert axiom in rule.breaks
    with pytest.raises(AssertionError, match=f"breaks {axiom}"):
        check_example(rule, axiom, *((Instance(people), k) for people, k in (before, after)))


def test_a_gap_can_be_followed_through_every_budget():
    report = check(eo_within("1/10"), instance=EXAMPLE, axioms=["feasibility", "score_order"])
    assert [result.status for result in report] == ["proved", "proved"]


def test_a_small_group_gets_its_part_and_the_rule_divides_the_rest():
    mixed = Instance(
        {"A": {"3/4": 4, "1/4": 4}, "tiny": {"1/2": 1, "1/3": 3}, "B": {"1/2": 4, "1/4": 4}}
    )
    shares = WithMinGroup(eo_ranked, 5)(mixed, 5)
    assert shares[2:4] == (1, 0)
    assert shares[:2] + shares[4:] == eo_ranked(EXAMPLE, 4)
    assert WithMinGroup(eo_ranked, 4)(mixed, 5) == eo_ranked(mixed, 5)
    assert WithMinGroup(eo_ranked, 9)(mixed, 5) == demographic_parity(mixed, 5)
