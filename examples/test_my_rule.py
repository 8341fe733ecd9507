"""Run with: pytest examples/test_my_rule.py"""

from my_rule import quota

from axioms.testing import for_each_axiom


@for_each_axiom(
    quota,
    effort="quick",
    expect_violated={
        "equalized_odds": "quotas follow head counts, not error rates",
        "consistency": "a departure changes the quotas",
        "population_monotonicity": "a departure shrinks the quota of the leaver's group",
    },
)
def test_quota(case):
    case.check()
