import pytest

from allocators import RULES, Instance, Q, eo_ranked
from axioms import Domain, check, replay
from axioms.testing import check_example

NAME = "score_monotonicity"


def test_a_higher_score_can_cost_a_place_under_the_default_rule():
    before = Instance({"A": {"1/2": 1, 0: 1}, "B": {"1/2": 1, 0: 1}})
    after = Instance({"A": {1: 1, 0: 1}, "B": {"1/2": 1, 0: 1}})
    assert (eo_ranked(before, 2)[0], eo_ranked(after, 2)[0]) == (1, Q(6, 7))
    with pytest.raises(AssertionError, match=r"rises from 1/2 to 1(.|\n)*falls from 1 to 6/7"):
        check_example(eo_ranked, NAME, (before, 2), (after, 2))


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_each_built_in_rule_does_as_it_claims(rule, tmp_path):
    report = check(
        rule,
        axioms=[NAME],
        effort="quick",
        saved=tmp_path / "saved.json",
        domain=Domain(max_people=4, groups=2),
    )
    assert report[NAME].status == ("not_found" if NAME in rule.keeps else "violated")
    assert report.to_dict()["format"] == 1
    if NAME in rule.breaks:
        assert replay(tmp_path / "saved.json")[NAME].status == "violated"
