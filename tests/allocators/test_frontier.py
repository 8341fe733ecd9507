import random
from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import linprog

from allocators import InputError, Instance, Q, bounds, eo_banded, eo_ranked, greedy, uniform
from allocators.curves import Curve
from allocators.frontier import CURVES, Frontier

DEGENERATE = [
    {"A": {1: 3}},
    {"A": {"1/2": 1}},
    {"A": {1: 2}, "B": {0: 3}},
    {"A": {1: 2, 0: 1}, "B": {1: 1, 0: 4}},
    {"A": {"1/3": 2}, "B": {"1/2": 5}},
    {"A": {"3/4": "1/8", "1/4": "1/4"}, "B": {1: "1/16"}},
    {"A": {"9/10": "5/2", "1/4": "7/3", 0: 1}},
]


def random_instance(seed):
    rng = random.Random(seed)
    return Instance.from_rows(
        (group, Q(rng.randint(0, 8), 8), rng.choice([1, 1, 2, 3, 7, 20]))
        for group in range(rng.randint(1, 4))
        for _ in range(rng.randint(1, 6))
    )


INSTANCES = [*map(Instance, DEGENERATE), *map(random_instance, range(150))]


def probes(frontier):
    """Every breakpoint, a budget inside every piece, and a grid."""
    bends = [Q(0), *frontier.breakpoints()]
    inside = [(a + 2 * b) / 3 for a, b in pairwise(bends)]
    return [*bends, *inside, *(frontier.instance.size * i / 13 for i in range(14))]


def cap(instance, bucket, k):
    if bucket.probability in (0, 1):
        return Q(1)
    return min(Q(1), k / (instance.size - instance.totals(bucket.group).size + bucket.size))


def walk_shortened_borders(instance, k):
    """The paper's bound at one budget, straight from its definition."""
    best = min(k, instance.positives)
    for group in instance.groups:
        _, positives, negatives = instance.totals(group)
        if positives and negatives:
            left, gained = k, 0
            for bucket in instance.buckets_of(group):
                gain = instance.positives * bucket.probability / positives
                cost = gain + instance.negatives * (1 - bucket.probability) / negatives
                amount = min(bucket.size * cap(instance, bucket, k), left / cost)
                left, gained = left - amount * cost, gained + amount * gain
            best = min(best, gained)
    return best


def capped_lp(instance, k):
    p, size = instance.to_numpy()
    rows, sums = [[*size, 0, 0]], [float(k)]
    for group in instance.groups:
        member = np.array([bucket.group == group for bucket in instance.buckets])
        for people, rate in ((member * size * p, (1, 0)), (member * size * (1 - p), (0, 1))):
            rows.append([*people, *(-people.sum() * r for r in rate)])
            sums.append(0)
    limits = [(0, float(cap(instance, bucket, k))) for bucket in instance.buckets] + [(0, 1)] * 2
    return -linprog([*(-p * size), 0, 0], A_eq=rows, b_eq=sums, bounds=limits).fun


def test_every_curve_equals_its_rule_or_definition():
    for instance in INSTANCES:
        frontier = Frontier(instance)
        budgets = probes(frontier)
        best = [eo_ranked(instance, k).efficiency for k in budgets]
        rate = (instance.positives + 1) / (instance.size + 1)
        assert frontier.efficiencies(budgets) == {
            "greedy": [greedy(instance, k).efficiency for k in budgets],
            "equalized_odds": best,
            "paper_bound": [walk_shortened_borders(instance, k) for k in budgets],
            "newcomer_bound": [min(k * rate, b) for k, b in zip(budgets, best, strict=True)],
            "eo_banded": [eo_banded(instance, k).efficiency for k in budgets],
            "uniform": [uniform(instance, k).efficiency for k in budgets],
        }, instance


def test_the_papers_bound_equals_its_linear_program():
    for instance in INSTANCES[:40]:
        budgets = [instance.size * i / 7 for i in (1, 4, 6)]
        ours = Frontier(instance).efficiencies(budgets)["paper_bound"]
        assert list(map(float, ours)) == pytest.approx([capped_lp(instance, k) for k in budgets])


def test_a_population_monotone_rule_is_within_both_bounds():
    for instance in INSTANCES[len(DEGENERATE) :]:
        frontier = Frontier(instance)
        values = frontier.efficiencies(probes(frontier))
        for _, best, paper, newcomer, banded, even in zip(*values.values(), strict=True):
            assert even <= banded <= min(paper, newcomer) <= max(paper, newcomer) <= best
            assert newcomer < even + 1


def test_the_worst_ratio_is_reached_and_never_beaten_even_near_zero():
    for instance in filter(lambda instance: instance.positives, INSTANCES):
        frontier = Frontier(instance)
        budgets = [Q(1, 10**30), *filter(None, probes(frontier))]
        for name, ratios in frontier.ratios(budgets).items():
            worst = frontier.worst[name]
            assert worst.ratio == min(ratios) == frontier.ratios([worst.k])[name][0]
            assert worst.from_zero == (ratios[0] == worst.ratio)


def test_without_positives_no_ratio_is_defined():
    frontier = Frontier(Instance({"A": {0: 2}, "B": {0: 1}}))
    assert frontier.worst == {}
    assert frontier.ratios([1]) == {name: [None] for name in CURVES}


def test_a_budget_out_of_range_is_refused():
    with pytest.raises(InputError, match="outside the range"):
        Frontier(INSTANCES[0]).efficiencies([4])


def test_past_the_limit_on_digits_the_papers_bound_is_rounded_up_and_says_so(monkeypatch):
    exact = [Frontier(instance) for instance in INSTANCES[:60]]
    monkeypatch.setattr(bounds, "EXACT_BITS", 1)
    monkeypatch.setattr(bounds, "EXACT_BITS_IN_ALL", 1)
    differences = 0
    for frontier in exact:
        rounded, budgets = Frontier(frontier.instance), probes(frontier)
        low, high = (f.efficiencies(budgets)["paper_bound"] for f in (frontier, rounded))
        assert frontier.rounded == ()
        assert all(a <= b <= a * (1 + Q(1, 10**30)) for a, b in zip(low, high, strict=True))
        assert low == high or rounded.rounded == ("paper_bound",)
        differences += low != high
    assert differences


def test_an_envelope_drops_parallel_hidden_and_late_lines():
    lines = [(0, 2), (1, 2), (0, 3), (1, 1), (2, 1), (5, 0), (2, Q(1, 2)), (Q(3, 2), Q(3, 4))]
    curve = Curve.below([(Q(a), Q(b)) for a, b in lines], Q(4))
    assert curve == (((0, 2), (1, 1), (2, Q(1, 2))), (1, 2, 4))


def test_fico_efficiencies(fico):
    table = {
        1_000: (990.894, 985.447, 731.702, 700.458, 700.456),
        50_000: (49_186.079, 48_206.042, 36_585.092, 35_022.876, 35_022.790),
        87_000: (84_069.310, 81_874.187, 63_658.060, 60_939.804, 60_939.654),
        130_000: (115_109.360, 111_245.307, 95_121.239, 91_059.477, 91_059.254),
        170_000: (121_827.312, 121_716.412, 121_716.412, 119_077.778, 119_077.486),
    }
    frontier = Frontier(fico)
    values = frontier.efficiencies(table)
    del values["eo_banded"]
    rows = [tuple(round(float(v), 3) for v in row) for row in zip(*values.values(), strict=True)]
    assert rows == list(table.values())
    fair, even = frontier.worst["equalized_odds"], frontier.worst["uniform"]
    assert (round(float(fair.ratio), 6), fair.k, fair.from_zero) == (0.966416, 130_308, False)
    assert (round(float(even.ratio), 6), even.from_zero) == (0.706033, True)


def test_fico_papers_bound_while_its_caps_reach_one(fico):
    budgets = [Q(k) for k in (41_500, 155_900, 159_400, 166_180, 166_300)]
    expected = [walk_shortened_borders(fico, k) for k in budgets]
    assert Frontier(fico).efficiencies(budgets)["paper_bound"] == expected
