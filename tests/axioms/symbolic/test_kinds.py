"""Keys, whole parts and floats in the prover."""

import math

import pytest

from allocators import Q
from axioms import axiom, equal
from tests.axioms.symbolic.proving import verdict
from tests.axioms.symbolic.researchers import EXACT, FLOATING, whole_quotas
from tests.axioms.symbolic.tricks import spoilt


def wrong_if(condition):
    return lambda instance, k: spoilt(instance, k, condition(instance.buckets[0].size, k))


@pytest.mark.parametrize("rule", EXACT + FLOATING, ids=lambda rule: rule.__name__)
def test_a_researchers_rule_is_proved_and_its_false_variant_is_not(rule):
    result = verdict(rule)
    assert (result.status, result.reason) == ("proved", None)
    assert ("without the rounding of floats" in result.scope) == (rule in FLOATING)
    assert result.tolerance == (Q(1, 10**9) if rule in FLOATING else 0)
    spoiled = verdict(lambda instance, k: rule(instance, k / 2 if k == Q(7, 13) else k))
    assert spoiled.status == "violated"


def test_whole_quotas_are_not_monotone():
    assert verdict(whole_quotas, "resource_monotonicity").status == "violated"


@pytest.mark.parametrize(
    "never",
    [
        lambda n, k: 2 * math.floor(k) == 7,
        lambda n, k: math.ceil(k) < k,
        lambda n, k: int(-k) < -k,
        lambda n, k: -k // 1 > -k,
        lambda n, k: k % 3 >= 3,
        lambda n, k: k == Q(5, 2) and round(k) != 2,
        lambda n, k: k == Q(1, 4) and round(k, 1) != Q(1, 5),
        lambda n, k: int(n) != n,
        lambda n, k: n - 1 < math.floor(k * k / n) < n,
    ],
)
def test_what_whole_numbers_cannot_do_is_ruled_out(never):
    assert verdict(wrong_if(never)).status == "proved"


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (lambda n, k: math.floor(n * 0.29) < 0, "comes from a float"),
        (lambda n, k: int(n * 0.29 / n * 100) < 0, "comes from a float"),
        (lambda n, k: n // 0.1 < 0, "comes from a float"),
        (lambda n, k: Q(float(k)) % 1 < 0, "comes from a float"),
        (lambda n, k: n * 0.29 == -1, "comes from a float"),
        (lambda n, k: not n * 0.29, "comes from a float"),
        (lambda n, k: n * 0.29 in {-1}, "comes from a float"),
        (lambda n, k: 1 / int(n) == -1, "comes from a float"),
    ],
)
def test_where_rounding_decides_there_is_no_proof(condition, words):
    assert words in verdict(wrong_if(condition)).reason


def test_a_float_share_stays_a_float_in_an_axiom():
    @axiom
    def whole_part(run):
        yield equal(math.floor(run.shares[0] * run.instance.size), math.floor(run.k))

    result = verdict(lambda instance, k: [float(k / instance.size)] * 2, whole_part)
    assert result.status == "violated" or "comes from a float" in result.reason


def test_a_set_is_gone_through_in_every_order():
    def rule(instance, k):
        first, last = (bucket.size for bucket in instance.buckets)
        return spoilt(
            instance, k, (first, last) == (1001, 1000) and next(iter({first, last})) == 1000
        )

    assert verdict(rule).status == "violated"
