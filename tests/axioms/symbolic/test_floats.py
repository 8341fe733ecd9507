"""Rounding can send a rule down another branch than exact arithmetic does, so that is no proof."""

import math
import operator
from bisect import bisect_left

import pytest

from allocators import Instance, Q, exact, greedy
from axioms import at_least, axiom, check, prove
from tests.axioms.symbolic.proving import verdict
from tests.axioms.symbolic.tricks import spoilt

EDGE = Q(57, 100)
NEAR = EDGE + Q(1, 10**30)


def divides_by_zero(divisor):
    try:
        1 / divisor
    except ZeroDivisionError:
        return True
    return False


# In exact arithmetic no condition ever holds. In floats each holds at the number beside it.
ROUNDING_DECIDES = [
    (lambda x: not float(x) * 100 >= 57 and not float(x) < 0.57, EDGE),
    (lambda x: x >= EDGE and float(x) * 100 < 57, EDGE),
    (lambda x: x > EDGE and float(x) <= 0.57, NEAR),
    (lambda x: x > EDGE and exact(float(x)) <= EDGE, NEAR),
    (lambda x: x >= EDGE and Q(float(x)) < EDGE, EDGE),
    (lambda x: x >= EDGE and operator.lt(float(x) * 100, 57), EDGE),
    (lambda x: x >= EDGE and max([57, float(x) * 100]) > float(x) * 100, EDGE),
    (lambda x: x >= EDGE and min([0, 1], key=[57, float(x) * 100].__getitem__), EDGE),
    (lambda x: x > EDGE and not bisect_left([57], float(x) * 100), NEAR),
    (lambda x: x >= EDGE and math.floor(float(x) * 100) < 57, EDGE),
    (lambda x: x != EDGE and divides_by_zero(float(x) - 0.57), NEAR),
    (lambda x: x > 0 and divides_by_zero(float(x)), Q(1, 10**400)),
    (lambda x: x > 0 and divides_by_zero(float(1 / x + 1) - float(1 / x)), Q(1, 10**20)),
]


@pytest.mark.parametrize(("wrong", "where"), ROUNDING_DECIDES)
def test_a_rounded_probability_that_decides_a_branch_is_unknown(wrong, where):
    def rule(instance, k):
        return spoilt(instance, k, bool(wrong(instance.buckets[0].probability)))

    people = Instance({"A": {where: 1}, "B": {"1/2": 1}})
    assert check(rule, instance=people, axioms=["feasibility"])["feasibility"].status == "violated"
    result = verdict(rule)
    assert result.status == "unknown"
    assert "(test_floats.py, line " in result.reason and "Q(57, 100)" in result.reason


@pytest.mark.parametrize(("wrong", "where"), ROUNDING_DECIDES)
def test_a_rounded_budget_that_decides_a_branch_is_not_swept(wrong, where, swept):
    def rule(instance, k):
        return spoilt(instance, k, bool(wrong(k)))

    assert wrong(where)
    assert not swept(rule, "feasibility", Instance({"A": {"3/4": 1}, "B": {"1/2": 1}})).proved
    assert verdict(rule).status != "proved"


def test_the_reason_names_the_comparison_and_its_remedy_works():
    def in_floats(instance, k):
        p = instance.buckets[0].probability
        high = float(p) * 100 >= 57
        low = float(p) < 0.57
        return spoilt(instance, k, high == low)

    def in_fractions(instance, k):
        p = instance.buckets[0].probability
        return spoilt(instance, k, (p * 100 >= 57) == (p < EDGE))

    assert f"line {in_floats.__code__.co_firstlineno + 2})" in verdict(in_floats).reason
    (result,) = prove(in_floats, shape=(2, 1), axioms=["feasibility"], time_limit=1)
    assert result.status in ("unknown", "violated")  # Its quick search may try 0.57.
    assert verdict(in_fractions).status == "proved"


def test_an_axiom_that_branches_on_a_rounded_share_is_unknown():
    @axiom
    def never_both(run):
        rate = run.k / run.instance.size
        yield at_least(0, int(rate > EDGE and run.shares[0] <= EDGE))

    result = verdict(lambda instance, k: [float(k / instance.size)] * 2, never_both)
    assert result.status == "unknown" and "test_floats.py" in result.reason


def test_a_built_in_rule_that_is_given_a_rounded_budget_is_unknown():
    result = verdict(lambda instance, k: greedy(instance, float(k)))
    assert result.status == "unknown" and "test_floats.py" in result.reason


@pytest.mark.parametrize("name", ["feasibility", "consistency", "resource_monotonicity"])
@pytest.mark.parametrize(
    "rate",
    [
        lambda instance, k: float(k / instance.size),
        lambda instance, k: float(k) / float(instance.size),
        lambda instance, k: k / sum(float(bucket.size) for bucket in instance.buckets),
    ],
)
def test_floats_that_decide_no_branch_are_still_proved(rate, name):
    result = verdict(lambda instance, k: [rate(instance, k)] * len(instance.buckets), name)
    assert (result.status, result.reason) == ("proved", None)
