import subprocess
import sys

import pytest

from allocators import (
    InputError,
    Instance,
    Q,
    demographic_parity,
    eo_mixture,
    eo_ranked,
    greedy,
    uniform,
)
from axioms import AXIOMS, Domain, LargerBudget, Variants, assume, at_least, axiom, prove
from axioms.core.change import Change
from tests.axioms.symbolic.proving import verdict
from tests.axioms.symbolic.tricks import spoilt


def wrong_if(condition):
    return lambda instance, k: spoilt(instance, k, condition(instance, k))


@pytest.mark.parametrize("rule", [uniform, greedy, demographic_parity], ids=repr)
def test_all_thirteen_verdicts_agree_with_a_rules_claims(rule):
    report = [*prove(rule, axioms=AXIOMS, shape=(2, 1) if rule is greedy else (2, 2))]
    report.append(verdict(rule, "score_monotonicity"))
    assert {r.axiom for r in report if r.status == "proved"} >= set(rule.keeps)
    assert {r.status for r in report} == {"proved", "violated"}
    if rule is not greedy:
        assert {r.axiom for r in report if r.status == "violated"} == set(rule.breaks)


def test_the_mixing_rule_at_two_by_two():
    names = ["equalized_odds", "consistency", "population_monotonicity"]
    report = prove(eo_mixture, axioms=names)
    assert [result.status for result in report] == ["proved", "violated", "violated"]
    assert report["consistency"].counterexample.people <= 4


def test_a_coincidence_of_all_three_kinds_of_number_is_found():
    def rare(instance, k):
        first, last = instance.buckets[0], instance.buckets[-1]
        return first.size == 7 * last.size + 1000 and last.probability * k == Q(355, 113)

    instance, k, _ = verdict(wrong_if(rare)).counterexample.problems[0]
    assert rare(instance, k)
    assert all(bucket.size.denominator == 1 for bucket in instance.buckets)


def test_a_fault_needs_its_shape():
    third_group = wrong_if(lambda instance, k: len(instance.groups) == 3)
    assert verdict(third_group, shape=(2, 3)).status == "proved"
    assert verdict(third_group, shape=(3, 1)).status == "violated"
    uneven = wrong_if(lambda i, k: [len(i.buckets_of(g)) for g in i.groups] == [1, 2])
    assert verdict(uneven, shape=(2, 2)).status == "violated"
    assert verdict(uneven, shape=(1, 3)).status == "proved"


def test_a_departure_from_two_buckets_at_once_is_covered():
    def rule(instance, k):
        return spoilt(instance, k, all(bucket.size > 100 for bucket in instance.buckets))

    assert verdict(rule, "population_monotonicity").status == "violated"


@pytest.mark.parametrize(
    "condition",
    [
        lambda i, k: 2 < i.buckets[0].size < 3,
        lambda i, k: 2 * i.buckets[0].size == 2 * i.buckets[1].size + 1,
        lambda i, k: k * k == 2,
    ],
)
def test_a_fault_that_needs_part_of_a_person_or_an_irrational_is_none(condition):
    assert verdict(wrong_if(condition)).status == "proved"


def test_a_path_with_no_known_rational_point_is_unknown():
    rule = wrong_if(lambda instance, k: k * k == 2 * instance.buckets[0].size ** 2)
    assert verdict(rule, time_limit=1).status == "unknown"


@pytest.mark.parametrize(
    ("condition", "without", "within"),
    [
        (lambda i, k: 0 < k < 1, {"whole_budgets": True}, {}),
        (lambda i, k: i.size > 50, {"max_people": 50}, {"max_people": 51}),
        (lambda i, k: i.buckets[0].size > 9, {"sizes": (1, 9)}, {"sizes": (1, 10)}),
        (lambda i, k: i.buckets[1].size < 3, {"sizes": (3, None)}, {"sizes": (2, None)}),
        (lambda i, k: not i.positives, {}, {"degenerate": True}),
        (lambda i, k: not i.negatives, {}, {"degenerate": True}),
        (lambda i, k: i.groups == ("z", "x"), {"labels": ["x", "y"]}, {"labels": ["x", "y", "z"]}),
        (lambda i, k: len(i.groups) == 1, {}, {"groups": (1, 2)}),
        (
            lambda i, k: i.buckets[0].probability == Q(1, 3),
            {"probabilities": [0, "1/2", 1]},
            {"probabilities": [0, "1/3", 1]},
        ),
        (
            lambda i, k: i.buckets[1].probability <= Q(1, 4),
            {"probability_range": ("0.26", 1)},
            {"probability_range": ("0.25", 1)},
        ),
    ],
)
def test_the_domain_is_covered_and_not_left(condition, without, within):
    assert verdict(wrong_if(condition), domain=Domain(**without)).status == "proved"
    assert verdict(wrong_if(condition), domain=Domain(**within)).status == "violated"


@pytest.mark.parametrize(
    "condition",
    [
        lambda i, k: k == 0,
        lambda i, k: k == i.size,
        lambda i, k: len(i.buckets) == 4 and i.buckets[0].probability == 1,
        lambda i, k: len(i.buckets) == 4 and i.buckets[3].probability == 0,
        lambda i, k: len(i.buckets) == 4 and i.size == 4,
        lambda i, k: i.totals("A").negatives == 0,
    ],
)
def test_the_edges_of_a_shape_belong_to_it(condition):
    assert verdict(wrong_if(condition), shape=(2, 2)).status == "violated"


def test_consistency_with_whole_budgets_has_a_whole_second_budget():
    domain = Domain(whole_budgets=True)
    result = verdict(demographic_parity, "consistency", (2, 2), domain=domain)
    assert [problem.k.denominator for problem in result.counterexample.problems] == [1, 1]


def test_the_tolerance_is_honoured():
    def short(instance, k):
        return [k / instance.size * Q(999, 1000)] * len(instance.buckets)

    assert verdict(short, tolerance="1/1000").status == "proved"
    assert verdict(short, tolerance="1/1001").status == "violated"
    assert verdict(short, domain=Domain(budget="at_most")).status == "proved"


def test_the_scope_is_stated():
    assert verdict(uniform, shape=(3, 2)).scope == (
        "every instance with 2 to 3 groups (A, B and C, in that order) of 1 to 2 buckets each, "
        "whole people, some positives and some negatives, at every budget, "
        "if the rule is a pure function"
    )


def test_every_variant_is_decided():
    def newcomers(instance, k):
        for bucket in instance.buckets:
            yield Instance.from_rows([*instance.buckets, bucket._replace(size=1)]), k

    @axiom(change=Variants(newcomers))
    def nobody_gains(before, after):
        for _, old, new in after.since(before):
            yield at_least(old, new)

    assert verdict(greedy, nobody_gains).status == "proved"
    only_the_last = wrong_if(lambda instance, k: instance.buckets[-1].size == 77)
    assert verdict(only_the_last, nobody_gains).status == "violated"


def test_a_higher_score_can_hurt_under_a_fair_rule():
    assert (
        verdict(eo_ranked, "score_monotonicity", (2, 2), domain=Domain(buckets=2)).status
        == "violated"
    )


@pytest.mark.parametrize(
    ("condition", "status"),
    [
        (lambda i: i.buckets[-1].size == 78 and i.buckets[-2].group == "B", "violated"),
        (lambda i: i.buckets[0] == ("A", Q(5, 17), 1), "violated"),
        (lambda i: i.buckets[0] == ("A", 1, 1), "violated"),
        (lambda i: i.buckets[0].probability == 0, "proved"),  # No rise ends there.
    ],
)
def test_every_higher_score_is_covered(condition, status):
    lower_there = wrong_if(lambda instance, k: -condition(instance))
    assert verdict(lower_there, "score_monotonicity").status == status


def test_a_subclass_of_a_change_does_not_inherit_its_proofs():
    class Smaller(LargerBudget):
        pass

    @axiom(change=Smaller())
    def steady(before, after):
        yield at_least(1, 0)

    assert "Smaller" in verdict(uniform, steady).reason


def test_what_a_precondition_rules_out_is_left_out():
    small = wrong_if(lambda instance, k: k < 2)

    def assuming(instance, k):
        assume(k >= 2)
        return small(instance, k)

    for rule, domain in [
        (assuming, Domain()),
        (small, Domain(budgets=(2, None))),
        (small, Domain(where=lambda instance, k: k >= 2)),
    ]:
        for name in ("feasibility", "consistency"):
            assert "where the preconditions are met" in verdict(rule, name, domain=domain).scope
    assert verdict(small, domain=Domain(where=lambda instance, k: k >= 1)).status == "violated"
    assert "No case" in verdict(small, domain=Domain(where=lambda instance, k: k < 0)).reason
    sly = Domain(where=lambda instance, k: k >= 2 or (type(k) is Q) * k == Q(7, 13))
    assert "uses type" in verdict(small, domain=sly).reason


def test_a_kind_of_change_of_ones_own_is_unknown():
    class Shuffle(Change):
        pass

    @axiom(change=Shuffle())
    def steady(before, after):
        yield at_least(1, 0)

    assert "Shuffle" in verdict(uniform, steady).reason


def test_an_axiom_that_never_applies_is_not_proved():
    result = verdict(uniform, "consistency", domain=Domain(sizes=1))
    assert (result.status, result.reason[:15]) == ("unknown", "No case applied")


def test_running_out_of_time_is_unknown():
    result = verdict(eo_mixture, shape=(8, 8), time_limit=0.3)
    assert (result.status, result.reason[:24]) == ("unknown", "Not decided within 0.3 s")


def test_an_error_is_reported_once():
    report = prove(lambda instance, k: [1 / (k - 5)] and uniform(instance, k))
    assert [result.status for result in report] == ["error"] + ["unknown"] * 4
    assert "ZeroDivisionError" in report.results[0].reason


def test_ctrl_c_keeps_what_was_decided():
    def stop(done, total):
        raise KeyboardInterrupt

    report = prove(uniform, progress=stop)
    assert (report.interrupted, report.ok) == (True, False)
    assert [result.status for result in report] == ["proved"] + ["unknown"] * 4


def test_a_counterexample_is_saved_and_tried_first(tmp_path):
    saved = tmp_path / "cases.json"
    assert verdict(greedy, "equalized_odds", saved=saved).cases > 0
    again = verdict(greedy, "equalized_odds", saved=saved)
    assert (again.status, again.cases) == ("violated", 0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"shape": "2x2"}, "groups, buckets"),
        ({"shape": (2, 0)}, "from 1 up"),
        ({"shape": (2, 200)}, "beyond the limit"),
        ({"domain": Domain(groups=3)}, "smallest is 3x1"),
        ({"time_limit": 0}, "positive"),
        ({"axiom": "consistency"}, "Did you mean 'axioms'"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        prove(uniform, **options)


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import allocators, axioms\n"
        "print('once')\n"
        "report = axioms.prove(lambda i, k: allocators.greedy(i, k), axioms=['feasibility'])\n"
        "print(report.results[0].status)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout.split(), done.stderr) == (["once", "proved"], "")
