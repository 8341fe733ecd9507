from collections import Counter
from random import Random

import pytest
import z3
from hypothesis import given
from hypothesis import strategies as st

from allocators import InputError, Q
from allocators.admissions import certify, check_direction, solve
from allocators.admissions.box import Box
from allocators.admissions.priority import Queue
from allocators.admissions.two_groups import TwoGroups
from tests.allocators.admissions.problems import (
    PAIR_CRITERIA,
    at,
    corners,
    numbers,
    random_problem,
    sample_point,
    small,
    worked,
    z3_program,
)


def verdicts(certificate):
    return [decision.verdict for decision in certificate.decisions]


def shares(certificate):
    return tuple(zip(*(decision.share for decision in certificate.decisions), strict=True))


def test_worked_example_below_the_threshold():
    found = solve(worked(1))
    direction, paper, sound = check_direction(found), certify(found, "paper"), certify(found)
    assert direction.metric_intervals["fpr"] == {
        "A": numbers("21/32 7/10"),
        "B": numbers("7/20 2/5"),
    }
    assert direction.fixed_policy and direction.true_policy and direction.no_harm
    lows, highs = zip(*(decision.score_range for decision in paper.decisions), strict=True)
    assert lows == numbers("18/5 393/160 377/105 569/420")
    assert highs == numbers("123/32 29/10 719/190 277/190")
    assert paper.boundary == numbers("393/160 29/10")
    assert verdicts(paper) == ["admit", "review", "admit", "deny"]
    assert verdicts(sound) == ["admit", "fraction", "admit", "deny"]
    assert sound.multiplier == (1, 1)
    assert shares(sound) == (found.policy, found.policy)


def test_worked_example_above_the_threshold():
    found = solve(worked(10))
    assert verdicts(certify(found, "paper"))[0] == "deny"
    assert certify(found).multiplier == numbers("5/2 5")
    assert shares(certify(found)) == (numbers("1 0 1 0"), numbers("1 1/2 1 1/4"))


@given(st.randoms(use_true_random=False), st.sampled_from(PAIR_CRITERIA))
def test_a_safe_decision_is_never_contradicted_in_the_box(random, criterion):
    problem = random_problem(random, criterion)
    decisions = certify(solve(problem)).decisions
    for _ in range(8):
        truth = solve(at(problem, sample_point(random, problem))).policy
        assert all(d.share.low <= a <= d.share.high for d, a in zip(decisions, truth, strict=False))


@pytest.mark.parametrize("criterion", PAIR_CRITERIA)
def test_no_optimal_policy_at_all_contradicts_a_safe_decision(criterion):
    random, seen = Random(criterion), Counter()
    for _ in range(40):
        problem = random_problem(random, criterion)
        certificate = certify(solve(problem))
        seen.update(verdicts(certificate))
        for _ in range(2 * bool(certificate.decisions)):
            truth = at(problem, sample_point(random, problem))
            constraints, policy, objective = z3_program(truth)
            outside = [
                z3.Or(a < z3.RealVal(str(d.share.low)), a > z3.RealVal(str(d.share.high)))
                for a, d in zip(policy, certificate.decisions, strict=True)
            ]
            solver = z3.Solver()
            solver.add(*constraints, objective <= z3.RealVal(str(solve(truth).objective)))
            assert solver.check(z3.Or(outside)) == z3.unsat
    assert min(seen["admit"], seen["deny"], seen["review"]) >= 5


@pytest.mark.parametrize("criterion", PAIR_CRITERIA)
def test_the_papers_test_keeps_its_narrower_promise(criterion):
    random, certified = Random(criterion), 0
    for _ in range(60):
        problem = random_problem(random, criterion)
        certificate = certify(solve(problem), "paper")
        for _ in range(5 * bool(certificate.decisions)):
            truth = at(problem, sample_point(random, problem))
            scores = TwoGroups(truth).scores(certificate.multiplier.low)
            ties = [random.random() for _ in scores]
            policy = Queue(truth.loads, truth.capacity, scores, admit_negative=True).policy(ties)
            for decision, score, a in zip(certificate.decisions, scores, policy, strict=True):
                assert decision.score_range.low <= score <= decision.score_range.high
                assert decision.share.low <= a <= decision.share.high
                certified += decision.verdict != "review"
    assert certified > 100


@pytest.mark.parametrize("criterion", ["fpr", "tpr"])
def test_metric_ranges_are_tight(criterion):
    random = Random(criterion)
    for _ in range(60):
        problem = random_problem(random, criterion, most_types=5)
        vector = [Q(random.randint(-2, 4), 2) for _ in problem.types]
        values = [at(problem, corner).metrics[0].values(vector) for corner in corners(problem)]
        for group in problem.groups:
            defined = [value[group] for value in values if value[group] is not None]
            expected = (min(defined), max(defined)) if defined else None
            assert Box(problem).metric_range(group, vector) == expected


@pytest.mark.parametrize("criterion", PAIR_CRITERIA[1:])
def test_each_verdict_that_holds_is_true_across_the_box(criterion):
    random, seen = Random(criterion), Counter()
    for _ in range(150):
        problem = random_problem(random, criterion)
        found = solve(problem)
        direction, before = check_direction(found), found.efficient.policy
        seen.update(name for name, value in vars(direction).items() if value is True)
        for _ in range(4 * (direction.reason is None)):
            truth = TwoGroups(at(problem, sample_point(random, problem)))
            if direction.fixed_policy:
                assert truth.gap(before) * (1 if found.advantaged == "A" else -1) > 0
            if direction.true_policy:
                assert truth.advantaged == found.advantaged is not None
            if direction.no_harm:
                assert abs(truth.gap(found.policy)) <= abs(truth.gap(before))
    assert min(seen["fixed_policy"], seen["true_policy"], seen["no_harm"]) >= 10


def test_a_review_names_its_cause():
    people = "A 1 0.9, A 2 0.5 0.45 0.55, B 2 0.49 0.44 0.54, B 1 0.1 0 0.8, A 1 0.2 0.15 0.25"
    for test in ("sound", "paper"):
        decisions = certify(solve(small("none", people, 4)), test).decisions
        assert [d.cause or d.verdict for d in decisions] == [
            "admit",
            "near_boundary",
            "near_boundary",
            "wide_interval",
            "deny",
        ]


@pytest.mark.parametrize(
    ("problem", "reason"),
    [
        (small("fpr", "A 1 1/2 0 1, B 1 1/2", 1, 1), "nobody in group 'A' fails"),
        (small("tpr", "A 1 1/2, B 1 0", 1, 1), "nobody in group 'B' succeeds"),
        (small("fpr", "A 1 1/2, B 1 1/2, C 1 0", 1, 1), "two groups"),
        (small("error_rate_balance", "A 1 1/2, B 1 1/2", 1, 1), "one metric"),
        (random_problem(Random(0), "statistical", classes=3), "two classes"),
    ],
)
def test_nothing_is_certified_outside_the_tests_scope(problem, reason):
    found = solve(problem)
    direction = check_direction(found)
    assert reason in direction.reason
    assert direction.fixed_policy is direction.true_policy is direction.no_harm is None
    for test in ("sound", "paper"):
        assert certify(found, test).decisions == ()
        assert reason in certify(found, test).reason


def test_one_group_and_many_without_a_criterion_are_certified():
    assert verdicts(certify(solve(small("fpr", "A 1 0.9, A 1 0.1", 1, 5)))) == ["admit", "deny"]
    found = solve(small("none", "A 1 0.9, B 1 0.5, C 1 0.1", 2))
    assert verdicts(certify(found)) == ["admit", "admit", "deny"]


def test_a_misspelt_test_is_refused():
    with pytest.raises(InputError, match="Did you mean 'paper'"):
        certify(solve(worked(1)), "papers")


@pytest.mark.parametrize("eta", [100, 10**4, 10**9])
def test_a_huge_eta_does_not_send_everyone_to_review(eta):
    assert verdicts(certify(solve(worked(eta)))) == ["admit", "review", "admit", "review"]
