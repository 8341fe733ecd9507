"""`prove` searches where it cannot decide."""

import math

from axioms import prove


def test_a_rule_that_cannot_be_followed_is_still_caught():
    def softened(instance, k):
        return [math.tanh(k / instance.size)] * len(instance.buckets)

    wrong, open_one = prove(softened, axioms=["feasibility", "envy_freeness"], shape=(2, 1))
    assert wrong.status == "violated"
    assert wrong.counterexample.people == 2
    assert open_one.status == "unknown"
    assert "turns a number into a float" in open_one.reason
    assert "A quick search found no violation" in open_one.reason


def test_the_search_keeps_to_the_shape():
    def rule(instance, k):
        return [k / instance.size + 0 * len(str(k))] * 2

    assert prove(rule, axioms=["feasibility"], shape=(2, 1)).results[0].status == "unknown"
    assert prove(rule, axioms=["feasibility"], shape=(3, 1)).results[0].status == "error"
