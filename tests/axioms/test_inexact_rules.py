import audit_fairlearn
import numpy as np
import pytest
from mpmath import iv
from softmax import softmax

from allocators import Allocation, Instance, Q, greedy
from axioms import Domain, check, interval, per_person, prove
from benchmarks.mutants import correct

MILLIONS = Domain(sizes=(1, 10**7), groups=(2, 4), buckets=(2, 5))
INEXACT = [subject for subject in correct.CORRECT[7:] if "linear" not in subject.name]
THIRDS = {"instance": Instance({"A": {"1/2": 1}, "B": {"1/2": 2}}), "k": 1}


@pytest.mark.parametrize("subject", INEXACT, ids=lambda subject: subject.name)
def test_rounding_is_not_a_fault(subject):
    domain = Domain(groups=(2, 4), buckets=(3, 5))
    report = check(subject.rule, axioms=subject.axioms, domain=domain, effort="quick")
    assert report.ok, report


def test_a_solver_is_judged_at_its_own_precision():
    instance = Instance({"A": {0: 1}, "B": {"1/2": 1}})
    options = {"instance": instance, "k": "1e-7", "axioms": ["equalized_odds"]}
    (result,) = check(correct.fair_by_linear_program, **options)
    assert (result.status, result.tolerance) == ("not_found", Q(1, 10**5))


def test_the_tolerance_is_stated_and_adjustable():
    def rounded(instance, k):
        return [1 / 3, 1 / 3]

    (default,) = check(rounded, axioms=["feasibility"], **THIRDS)
    assert (default.status, default.tolerance) == ("not_found", Q(1, 10**9))
    assert "Tolerance: 1e-09" in str(default)
    assert check(rounded, axioms=["feasibility"], tolerance=0, **THIRDS).results[0].counterexample


def test_a_small_real_fault_in_floats_is_still_found():
    def nearly_uniform(instance, k):
        return [float(k / instance.size) * (1 + 1e-7 * (b.group == "A")) for b in instance.buckets]

    assert not check(nearly_uniform, axioms=["equalized_odds"], domain=MILLIONS).ok


def test_intervals_are_accused_only_when_they_separate():
    def blurred(width):
        return lambda one, k: [interval(s) + iv.mpf([-width, width]) for s in ("0.4", "0.3")]

    options = {"axioms": ["equalized_odds"], **THIRDS}
    assert check(blurred(0.06), **options).ok
    assert check(blurred(0.04), **options).results[0].status == "violated"


@pytest.mark.usefixtures("brief")
def test_the_softmax_example():
    unfair = dict.fromkeys(["feasibility", "equalized_odds"], "known")
    domain = Domain(groups=(2, 3), buckets=3, sizes=(1, 1000))
    report = check(softmax, expect_violated=unfair, domain=domain, effort="quick")
    assert report.ok, report
    assert report["equalized_odds"].to_dict()["counterexample"]["runs"][0]["buckets"][0]["share"]


def test_per_person_passes_arrays_and_reports_unequal_treatment():
    @per_person
    def top_k(scores, groups, k):
        assert (type(k), scores.dtype, groups.dtype.kind) == (int, np.float64, "U")
        chosen = np.zeros(len(scores))
        chosen[np.argsort(-scores, kind="stable")[:k]] = 1
        return chosen

    (result,) = check(top_k, axioms=["feasibility"], domain=Domain(whole_budgets=True))
    assert (result.rule, result.status, result.counterexample.people) == ("top_k", "error", 3)
    assert "treats identical people differently" in result.reason


@pytest.mark.parametrize("answer", [lambda s: s[1:], lambda s: s * np.nan, lambda s: None])
def test_per_person_refuses_nonsense(answer):
    rule = per_person(lambda scores, groups, k: answer(scores))
    assert check(rule, **THIRDS).results[0].status == "error"


def test_a_rule_that_loops_over_people_gets_populations_it_can_afford():
    def counting(instance, k):
        assert sum(1 for _ in range(int(instance.size))) < 10_000
        return greedy(instance, k)

    (result,) = check(counting, axioms=["feasibility"], effort="quick")
    assert result.status == "not_found"
    assert "up to 5,000 people" in result.scope


def test_a_per_person_rule_still_meets_a_few_large_populations():
    @per_person
    def overflowing(scores, groups, k):
        return np.full(len(scores), k / (len(scores) % 32_768))

    assert (
        check(overflowing, axioms=["feasibility"], domain=Domain(buckets=3))
        .results[0]
        .counterexample
    )


def test_a_rule_that_only_switches_method_is_not_capped():
    def two_methods(instance, k):
        if instance.size > 1000:
            sum(1 for _ in range(3000))
        return greedy(instance, k if instance.size < 10**6 else 0)

    assert (
        check(two_methods, axioms=["feasibility"], effort="quick").results[0].status == "violated"
    )


def test_the_fairlearn_example():
    report = audit_fairlearn.audit(audit_fairlearn.POPULATION)
    assert report.ok, report
    assert report["equalized_odds"].tolerance == Q(1, 10**9)


def test_floats_keep_their_tolerance_inside_an_allocation():
    def wrapped(instance, k):
        return Allocation(instance, [float(k / instance.size)] * len(instance.buckets))

    (result,) = check(wrapped, axioms=["feasibility"], **THIRDS)
    assert result.status != "violated"
    assert result.tolerance == Q(1, 10**9)


def test_rationals_made_from_floats_are_judged_exactly_with_a_hint():
    def converted(instance, k):
        return [Q(float(k / instance.size))] * len(instance.buckets)

    report = check(converted, axioms=["feasibility"], **THIRDS)
    assert not report.ok
    assert "--tolerance 1e-9" in str(report)
    assert check(converted, axioms=["feasibility"], tolerance=1e-9, **THIRDS).ok


def test_a_per_person_rule_is_never_proved():
    lottery = per_person(lambda scores, groups, k: np.full(len(scores), k / len(scores)))
    (result,) = prove(lottery, axioms=["feasibility"], shape=(2, 1))
    assert result.status == "unknown"
    assert "person by person" in result.reason
