"""What a newcomer meets first: columns that make everyone different, and the wrong generator."""

import pytest

from axioms import check, measure, prove, selects
from axioms.testing import for_each_axiom
from tests.axioms.picking.pickers import best

NAMED = [{"name": name, "group": "A", "score": n} for n, name in enumerate(["Ann", "Bo", "Cy"])]
AUDIT = {"instance": NAMED, "k": 1, "effort": "quick"}


def by_name(people, k):
    return sorted(people, key=lambda person: person["name"])[:k]


def adds_wrongly(people, k, rng):
    return people + k


@pytest.mark.parametrize("name", ["score_order", "equal_treatment", "no_justified_envy"])
def test_a_named_axiom_that_compared_nobody_is_unknown(name):
    result = check(selects(by_name), axioms=[name], **AUDIT)[name]
    assert result.status == "unknown" and "Nobody was compared" in result.reason
    assert not measure(selects(by_name), axioms=[name], **AUDIT)[name].steps


def test_a_default_axiom_that_compared_nobody_is_left_out_with_a_note():
    report = check(selects(by_name), **AUDIT)
    assert report.ok and "score_order" not in [result.axiom for result in report]
    assert "Left out of the defaults. Nobody was compared" in str(report)


def test_names_that_the_rule_ignores_do_not_stop_a_comparison():
    assert check(selects(best), **AUDIT)["score_order"].cases == 1


@for_each_axiom(selects(by_name), **AUDIT)
def test_such_a_default_is_skipped_in_pytest(case):
    if case.axiom.name == "score_order":
        with pytest.raises(pytest.skip.Exception, match="Nobody was compared"):
            case.check()
    else:
        assert case.check().cases


@pytest.mark.parametrize(
    ("rule", "given", "hint"),
    [
        (lambda people, k, rng: rng.choice(len(people), size=k), "random", "--rng numpy"),
        (lambda people, k, rng: rng.permutation(len(people))[:k], "random", "--rng numpy"),
        (lambda people, k, rng: rng.sample(people, k), "numpy", "--rng random"),
        (adds_wrongly, "random", None),
    ],
)
def test_the_wrong_kind_of_generator_gets_a_hint(rule, given, hint):
    (result,) = check(selects(rule, rng=given), axioms=["feasibility"], **AUDIT)
    assert result.status == "error"
    assert hint in result.reason if hint else "--rng" not in result.reason


def test_a_traceback_shows_none_of_the_checker():
    def top(people, k):
        return people.sort_values("score")

    (result,) = prove(top, axioms=["feasibility"])
    assert result.traceback.count("Traceback") == 1 and "prover.py" not in result.traceback
