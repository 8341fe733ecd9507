import pytest

from allocators import greedy, uniform
from axioms import Domain
from axioms.engine import plan
from axioms.testing import for_each_axiom
from tests.axioms import rules

SMALL = {"effort": "quick", "domain": Domain(buckets=(3, 4))}


def items(rule, **options):
    mark = for_each_axiom(rule, **options).mark
    return dict(zip(mark.kwargs["ids"], mark.args[1], strict=True))


def test_one_item_per_axiom():
    assert list(items(uniform))[1:3] == ["equalized_odds", "resource_monotonicity"]
    assert len(items(uniform)) == 5


def test_an_unexpected_violation_fails_with_the_story():
    with pytest.raises(AssertionError, match=r"(?s)true-positive rate is 1.*A test to paste"):
        items(greedy)["equalized_odds"].check()


def test_expected_violations_are_strict():
    expected = {"expect_violated": {"equalized_odds": "it is greedy"}, **SMALL}
    assert items(greedy, **expected)["equalized_odds"].check().status == "violated"
    with pytest.raises(AssertionError, match="a violation was expected"):
        items(uniform, **expected)["equalized_odds"].check()


def test_an_error_fails_one_item_and_skips_the_rest():
    cases = items(lambda instance, k: 1 / 0)
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        cases["feasibility"].check()
    with pytest.raises(pytest.skip.Exception, match="under feasibility"):
        cases["consistency"].check()


@pytest.mark.parametrize(
    ("rule", "outcome"),
    [(rules.by_position, "breaks equalized_odds"), (lambda one, k: [0] * int(k), "gave an error")],
)
def test_hypothesis_adds_a_search_of_its_own(rule, outcome, monkeypatch):
    monkeypatch.setattr(plan, "for_domain", lambda subject, effort: [])
    with pytest.raises(AssertionError, match=outcome):
        items(rule)["equalized_odds"].check()
