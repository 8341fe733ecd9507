"""Each place where the paper is wrong or silent, on the smallest example that shows it."""

import math

from allocators import Q
from allocators.admissions import certify, check_direction, solve
from allocators.admissions.box import Box
from allocators.admissions.priority import Queue
from allocators.admissions.two_groups import TwoGroups
from tests.allocators.admissions.problems import at, numbers, small


def test_past_the_threshold_the_papers_policy_overshoots():
    found = solve(small("statistical", "A 1 1, B 1 1/2", 1, eta=1))
    assert found.threshold == Q(1, 4)
    assert (found.paper.policy, found.paper.objective) == ((0, 1), 2)
    assert (found.policy, found.objective) == (numbers("1/2 1/2"), Q(3, 4))


def test_a_tie_leaves_nobody_advantaged():
    problem = small("statistical", "A 1 1/2, B 1 1/2", 1, eta="1/10")
    found = solve(problem)
    assert (found.advantaged, found.threshold) == (None, 0)
    assert (found.policy, found.objective) == (numbers("1/2 1/2"), Q(1, 2))
    as_if_a_led = Queue(problem.loads, 1, TwoGroups(problem).scores(problem.eta)).policy([0, 0])
    assert (as_if_a_led, problem.objective(as_if_a_led)) == ((0, 1), Q(3, 5))


def test_negative_scores_must_not_fill_the_capacity():
    for eta in numbers("1/1000 1/2 999/1000"):
        found = solve(small("resource", "A 2 1, A 2 0, B 1 1", 4, eta))
        assert eta < found.threshold
        assert (found.paper.policy, found.paper.objective) == (numbers("1 1/2 1"), 2 * eta)
        assert (found.policy, found.objective) == ((1, 0, 1), eta)


def test_a_large_eta_need_not_give_parity():
    problem = small("resource", "A 1 1, B 4 1/2", 4, eta=100, shares={"A": "3/4", "B": "1/4"})
    found = solve(problem)
    assert (found.policy, found.threshold) == ((1, 0), math.inf)
    assert TwoGroups(problem).gap(found.policy) == -1


def test_no_resource_gap_means_equal_shortfalls():
    found = solve(small("resource", "A 4 1, B 1 1/2", 4, eta=2))
    assert (found.policy, found.gap, found.idle) == (numbers("1/4 1"), 0, 2)
    assert found.metrics == {"resource": {"A": -1, "B": -1}}


def test_a_zero_denominator_is_undefined():
    found = solve(small("fpr", "A 1 1, B 2 1/2", 2, eta=1))
    assert (found.metrics["fpr"]["A"], found.gap, found.advantaged) == (None, 0, None)


def test_tight_ranges_keep_a_verdict_that_separate_bounds_lose():
    direction = check_direction(solve(small("fpr", "A 1 1/2 1/4 3/4, B 2 0", 2)))
    assert direction.metric_intervals["fpr"] == {"A": (1, 1), "B": numbers("1/2 1/2")}
    assert direction.fixed_policy


def test_proposition_2_is_only_about_the_fixed_policy():
    for criterion in ("fpr", "statistical", "resource"):
        problem = small(criterion, "A 1 0 0 2/3, B 1 1/3", 1)
        direction = check_direction(solve(problem))
        assert solve(problem).advantaged == "B"
        assert (direction.fixed_policy, direction.true_policy) == (True, False)
        assert solve(at(problem, numbers("2/3 1/3"))).advantaged == "A"


def test_a_confirmed_direction_can_backfire():
    problem = small("tpr", "A 4 1/4, B 1 1/2, B 3 1 0 1", 6, eta=1)
    found = solve(problem)
    assert found.threshold == Q(7, 5)
    assert (found.efficient.policy, found.policy) == (numbers("1/2 1 1"), numbers("3/4 0 1"))
    assert (check_direction(found).fixed_policy, check_direction(found).no_harm) == (True, False)
    truth = TwoGroups(at(problem, numbers("1/4 1/2 0")))
    assert (truth.gap(found.efficient.policy), truth.gap(found.policy)) == numbers("-1/2 3/4")


def test_proposition_3_needs_eta_below_the_true_threshold():
    problem = small("fpr", "A 1 1/4, B 1 1/2, B 1 3/4 0 3/4", 1, eta="1/5")
    found = solve(problem)
    paper = certify(found, "paper")
    assert found.threshold == Q(3, 8) and check_direction(found).fixed_policy
    assert paper.decisions[1].verdict == "deny"
    assert (paper.decisions[1].score_range.high, paper.boundary[0]) == numbers("13/30 9/20")
    truth = solve(at(problem, numbers("1/4 1/2 0")))
    assert (truth.threshold, truth.policy) == (Q(3, 16), numbers("1/4 3/4 0"))
    assert certify(found).decisions[1].verdict == "review"


def test_a_score_can_peak_inside_its_interval():
    low, high = Box(small("fpr", "A 1 1/2, B 1 1/2 0 1, B 1 1/2", 1)).score_ranges(Q(1))[1]
    assert low == Q(2, 3) and high > Q(13, 12)
    # The peak is 5/2 - sqrt(2), and the range ends just beyond it.
    assert 2 - Q(1, 10**15) < (Q(5, 2) - high) ** 2 < 2


def test_outcomes_cannot_identify_both_p_and_the_failure_chances():
    one = small("fpr", "A 1 1/4", 1, failure=(0, 1))
    other = small("fpr", "A 1 1/2", 1, failure=("1/2", 1))
    assert one.metrics[0].weights == other.metrics[0].weights == [Q(3, 4)]
