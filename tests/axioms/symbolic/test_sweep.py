import subprocess
import sys

import pytest

from allocators import RULES, Instance, Q, eo_mixture, eo_ranked, eo_reordered, greedy, uniform
from axioms import Domain, LargerBudget, Variants, at_least, axiom
from axioms.subjects.faults import RuleFault

PEOPLE = Instance({"A": {"9/10": 3, "1/2": 5, "1/10": 2}, "B": {"7/10": 4, "1/5": 6}})
MONOTONE = "resource_monotonicity"
WHOLE = Domain(whole_budgets=True)


def everyone_gets(share):
    return lambda instance, k: [share(k)] * len(instance.buckets)


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_what_a_built_in_rule_keeps_is_proved(rule, swept):
    steps = {
        "consistency": (1, 0, 2, 0, 0),
        "population_monotonicity": (3, 0, 0, 1, 0),
        "anonymity": (("B", "A"), ("A", "B")),
        "scale_invariance": Q(3),
        "score_monotonicity": (2, Q(1, 2)),
    }
    for name in rule.keeps:
        assert swept(rule, name, PEOPLE, steps.get(name)).proved, name


def test_the_known_faults_are_found(swept):
    small = Instance({"A": {"1/2": 1, 0: 1}, "B": {1: 1, "1/2": 1, 0: 1}})
    assert swept(eo_mixture, MONOTONE, small).witness
    unordered = Instance({"A": {1: 1, "3/4": 1, "1/2": 1}, "B": {"3/4": 1, "1/2": 1}})
    assert swept(eo_reordered, "score_order", unordered).witness


def test_fico(fico, swept):
    assert swept(eo_ranked, MONOTONE, fico).proved
    assert swept(eo_ranked, "score_order", fico).proved
    assert swept(eo_mixture, MONOTONE, fico).witness
    assert swept(eo_reordered, "score_order", fico).witness


TINY = Q(1, 10**30)


@pytest.mark.parametrize(
    "share",
    [
        lambda k: k - TINY * (k == Q(22, 7)),
        lambda k: k + TINY * (k == Q(22, 7)),
        lambda k: k - TINY * (k > 3),
        lambda k: k - TINY * (k >= 3),
        lambda k: k - TINY * (k == 20),
        lambda k: k + TINY * (k == 0),
        lambda k: k - TINY * (k * k > 2),
        lambda k: 6 - k if 3 < k < 3 + TINY else k,
        lambda k: (k - 3) ** 3 - TINY * k,
        lambda k: 0 if k == 3 else 1 / (3 - k),
    ],
)
def test_the_least_fall_is_found(share, swept):
    assert swept(everyone_gets(share), MONOTONE, PEOPLE).witness


@pytest.mark.parametrize(
    "share",
    [
        lambda k: k + TINY * (k * k > 2),
        lambda k: max(k * k, 2),
        lambda k: (k - 3) ** 3,
        lambda k: k / (1 + k),
        lambda k: 0 if k * k == 2 else k,
    ],
)
def test_what_only_just_rises_is_proved(share, swept):
    assert swept(everyone_gets(share), MONOTONE, PEOPLE).proved


def test_a_pole_at_an_irrational_budget_is_not_proved(swept):
    assert not swept(everyone_gets(lambda k: 1 / (2 - k * k)), MONOTONE, PEOPLE).proved


@pytest.mark.parametrize("name", ["feasibility", MONOTONE])
def test_whole_budgets_leave_out_what_lies_between(name, swept):
    def dip(low, high):
        return everyone_gets(lambda k: 0 if low < k < high else k / 20)

    assert swept(dip(3, 4), name, PEOPLE).witness
    assert swept(dip(3, 4), name, PEOPLE, domain=WHOLE).proved
    assert swept(dip(3, Q(9, 2)), name, PEOPLE, domain=WHOLE).witness


def test_a_slope_may_be_negative_between_whole_budgets(swept):
    wavy = everyone_gets(lambda k: (k - 5) ** 3 - (k - 5) / 2)
    assert swept(wavy, MONOTONE, PEOPLE, domain=WHOLE).proved
    wavier = everyone_gets(lambda k: (k - 5) ** 3 - 2 * (k - 5))
    assert swept(wavier, MONOTONE, PEOPLE, domain=WHOLE).witness


def test_a_budget_that_is_a_limit_may_be_left_idle(swept):
    half = everyone_gets(lambda k: k / 40)
    assert swept(half, "feasibility", PEOPLE).witness
    assert swept(half, "feasibility", PEOPLE, domain=Domain(budget="at_most")).proved


def test_the_tolerance_is_honoured(swept):
    short = everyone_gets(lambda k: k / 20 * Q(999, 1000))
    assert swept(short, "feasibility", PEOPLE, tolerance=Q(1, 1000)).proved
    assert swept(short, "feasibility", PEOPLE, tolerance=Q(1, 1001)).witness
    dented = everyone_gets(lambda k: k - TINY * (k > 3))
    assert "tolerance" in swept(dented, MONOTONE, PEOPLE, tolerance=Q(1, 1000)).reason


def test_an_axiom_that_is_not_transitive_gets_every_pair(swept):
    def rises_by_at_most(limit):
        @axiom(change=LargerBudget())
        def gentle(before, after):
            for _, old, new in after.since(before):
                yield at_least(limit, new - old)

        return gentle

    assert swept(greedy, rises_by_at_most(1), PEOPLE).proved
    witness = swept(uniform, rises_by_at_most(1 - TINY), PEOPLE).witness
    assert witness.step - witness.k > 20 * (1 - TINY)


def test_variants_are_swept(swept):
    @axiom(change=Variants(lambda instance, k: [(instance, k / 2)]))
    def halving(before, after):
        for _, old, new in after.since(before):
            yield at_least(2 * new, old)

    assert swept(uniform, halving, PEOPLE, 0).proved
    assert swept(greedy, halving, PEOPLE, 0).witness


def test_a_rule_that_raises_in_a_narrow_range_is_at_fault(swept):
    rule = everyone_gets(lambda k: [k / 20][3 < k < 3 + TINY])
    with pytest.raises(RuleFault, match="IndexError"):
        swept(rule, MONOTONE, PEOPLE)


def test_a_rule_that_hangs_in_a_narrow_range_is_at_fault(swept):
    def rule(instance, k):
        while 3 < k < 3 + TINY:
            pass
        return uniform(instance, k)

    with pytest.raises(RuleFault, match="did not answer"):
        swept(rule, "feasibility", PEOPLE, timeout=0.5)


def test_endless_pieces_end(swept):
    def bisected(instance, k):
        low, high = Q(0), instance.size
        for _ in range(40):
            middle = (low + high) / 2
            low, high = (middle, high) if middle <= k else (low, middle)
        return [low / instance.size] * len(instance.buckets)

    decision = swept(bisected, MONOTONE, PEOPLE, max_pieces=30)
    assert (decision.pieces, "more than 30 pieces" in decision.reason) == (30, True)


@pytest.mark.parametrize(("turns", "words"), [(200_000, "for one case"), (10_000, "over 9,000")])
def test_a_long_computation_is_given_up(turns, words, swept):
    rule = everyone_gets(lambda k: k / 20 + sum(0 for _ in range(turns)))
    assert words in swept(rule, MONOTONE, PEOPLE, max_pieces=3).reason


def test_a_formula_that_explodes_is_refused(swept):
    def share(k):
        for _ in range(8):
            k = k * k / 20 + k
        return k

    assert "too large" in swept(everyone_gets(share), MONOTONE, PEOPLE).reason


def test_the_sweep_does_not_import_z3():
    code = "import sys, axioms.symbolic.sweep; sys.exit('z3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
