import json
import sys
from bisect import bisect_left
from collections import Counter
from functools import cache
from itertools import accumulate
from random import Random

import numpy as np
import pytest

from allocators import Q, eo_mixture, uniform
from allocators.labels import group_name
from allocators.rules.baselines import score_levels
from axioms import Domain, check, selects
from axioms.engine import plan
from axioms.engine.context import Task
from axioms.engine.search import Search
from axioms.engine.strategies import guided, sampling
from axioms.engine.strategies.operands import comparisons_in, difference
from axioms.kinds.buckets.generator import BucketGenerator
from axioms.options import read_options
from axioms.testing import for_each_axiom

ONE_AXIOM = {"axioms": ["feasibility"], "effort": "quick"}


def only(monkeypatch, strategy, work):
    monkeypatch.setattr(plan, "for_domain", lambda subject, effort: [Task("only", strategy, work)])


def test_steering_meets_a_narrow_condition_on_floats(monkeypatch):
    def rule(instance, k):
        sizes = instance.to_numpy().sizes
        spare = (sizes.sum() - float(k)) / sizes.max()
        if abs(np.e * spare - 1.2345) < 1e-6:
            return np.zeros(len(sizes))
        return np.full(len(sizes), float(k) / sizes.sum())

    only(monkeypatch, sampling.sample, 20_000)
    assert check(rule, **ONE_AXIOM).ok
    only(monkeypatch, guided.steer, 20_000)
    assert check(rule, **ONE_AXIOM)["feasibility"].status == "violated"


def test_steering_makes_a_loop_turn_more_often(monkeypatch):
    def rule(instance, k):
        sizes, steps = sorted({bucket.size for bucket in instance.buckets}), 0
        while steps + 1 < len(sizes) and sizes[steps + 1] / sizes[steps] > Q(3, 2):
            steps += 1
        return uniform(instance, k / 2 if divmod(steps, 14)[0] else k)

    only(monkeypatch, guided.steer, 80_000)
    assert check(rule, **ONE_AXIOM)["feasibility"].status == "violated"


def test_a_rare_branch_is_tried_with_a_budget_at_each_rank(monkeypatch):
    budgets = {}

    def rule(instance, k):
        if len(instance.groups) == 7 and type(k) is Q:
            budgets.setdefault(instance, set()).add(k)
        return uniform(instance, k)

    def ranks_met(instance):
        ends = list(accumulate(people for people, _ in score_levels(instance)))
        met = {bisect_left(ends, k) for k in budgets[instance] if k}
        return len(met) * (len(met) == len(ends))

    only(monkeypatch, guided.steer, 80_000)
    assert check(rule, **ONE_AXIOM).ok
    assert max(map(ranks_met, budgets)) >= 4  # Random budgets meet at most two or three.


def test_steering_serves_a_rule_that_picks_people(monkeypatch):
    @selects(columns={"income": (0, 1_000_000)})
    def rule(people, k):
        total = sum(person["income"] for person in people)
        if total - 1_000 * k == 1_234_567:
            return []
        return people[:k]

    only(monkeypatch, guided.steer, 40_000)
    assert check(rule, axioms=["feasibility"])["feasibility"].status == "violated"


def test_reading_a_comparison_runs_none_of_the_users_code():
    class Loud:
        def __sub__(self, other):
            raise SystemExit

        __float__ = __len__ = __getitem__ = __getattr__ = __sub__
        worked_out, limit = property(sys.exit), 7

    loud, sizes, line = Loud(), [3, 4], sys._getframe().f_lineno + 2
    if not sizes:
        assert [loud < 1, float(loud) < 1, len(loud) < 1, loud[0] < 1, sizes[1] < len(sizes)]
        assert [loud.missing < 1, loud.worked_out < 1, loud.limit > 1]
    frame, sides = sys._getframe(), comparisons_in(__file__)
    found = [difference(pair, frame) for pair in sides[line] + sides[line + 1]]
    assert found == [None, None, None, None, 2, None, None, 6]


@cache
def cached_share(k, size):
    return k / size


def with_a_dead_branch(instance, k):
    if str(k) == str(instance):
        shares = [0] * len(instance.buckets)
        return shares[::-1]
    if len(instance.groups) > 5:
        return uniform(instance, k)
    return [cached_share(k, instance.size)] * len(instance.buckets)


@pytest.mark.usefixtures("brief")
def test_unreached_lines_are_named_whatever_the_jobs_or_the_tracer():
    report = check(with_a_dead_branch, **ONE_AXIOM)
    first = with_a_dead_branch.__code__.co_firstlineno + 2
    assert f"No case reached lines {first}-{first + 1} of test_steering.py." in str(report)
    (result,) = report.to_dict()["results"]
    assert result["unreached"] == [{"file": __file__, "lines": [first, first + 1]}]
    assert check(with_a_dead_branch, jobs=2, **ONE_AXIOM).to_dict() == report.to_dict()

    seen, outer = set(), sys.gettrace()

    def tracer(frame, event, argument):
        seen.add(frame.f_code)

    cached_share.cache_clear()
    sys.settrace(tracer)
    try:
        assert check(with_a_dead_branch, **ONE_AXIOM).to_dict() == report.to_dict()
        assert sys.gettrace() is tracer
    finally:
        sys.settrace(outer)
    assert with_a_dead_branch.__code__ in seen


@pytest.mark.usefixtures("brief")
def test_a_problem_is_seldom_put_twice():
    calls = Counter()

    def rule(instance, k):
        calls[instance, k] += type(k) is Q
        return uniform(instance, k)

    check(rule, effort="quick", domain=Domain(budgets=(0, None)))  # That leaves out the sweep.
    assert calls.total() < 1.05 * len(+calls)


def test_enumeration_is_finished_below_a_find(tmp_path):
    options = read_options(eo_mixture, axioms=["resource_monotonicity"], saved=tmp_path / "a.json")
    search, scopes = Search(options), []
    (result,) = search.run(lambda *_: scopes.append(search.report().results[0].scope or ""))
    assert any(scope.startswith("shrunk") for scope in scopes)
    assert result.scope.startswith("smallest")
    (saved,) = json.loads((tmp_path / "a.json").read_text())["results"]
    assert saved["counterexample"] == result.counterexample.to_dict()


def test_a_crash_that_only_odd_labels_cause_is_a_note():
    def for_text(instance, k):
        assert all(group.lower()[0] for group in instance.groups)
        return uniform(instance, k)

    (result,) = report = check(for_text, **ONE_AXIOM)
    assert report.ok
    assert "the rule fails on them but not on plain text" in result.reason
    assert check(for_text, domain=Domain(labels=[0, 1]), **ONE_AXIOM).results[0].status == "error"


def test_a_wrong_answer_on_odd_labels_is_a_violation():
    def rule(instance, k):
        return [k / instance.size if bucket.group else 0 for bucket in instance.buckets]

    (result,) = check(rule, **ONE_AXIOM)
    assert result.counterexample.people == 2
    assert not all(result.counterexample.problems[0].instance.groups)
    assert [group_name(label) for label in ("", 0)] == ["''", "0"]


def test_the_public_strategies_keep_to_text_labels():
    generator, rng = BucketGenerator(Domain(), large=False), Random(0)
    assert all(type(g) is str and g for _ in range(500) for g in generator.labels(rng, 3))


def rarely_crashing(instance, k):
    if 0 < k < Q(1, 1000):
        raise ArithmeticError("no root")
    return uniform(instance, k) if instance.size < 1000 else eo_mixture(instance, k)


@pytest.mark.usefixtures("brief")
def test_a_violation_is_still_found_past_a_crash():
    options = {"axioms": ["feasibility", "consistency"], "effort": "quick"}
    assert [result.status for result in check(rarely_crashing, **options)] == ["error", "violated"]
    first, second = for_each_axiom(rarely_crashing, **options).mark.args[1]
    with pytest.raises(AssertionError, match="no root"):
        first.check()
    with pytest.raises(AssertionError, match="breaks consistency"):
        second.check()


def test_a_fault_in_one_order_of_the_groups_is_still_called_smallest_only_when_it_is():
    def rule(instance, k):
        rising = [bucket.probability for bucket in instance.buckets] == [Q(1, 4), Q(1, 3), Q(2, 3)]
        return uniform(instance, 0 if rising or instance.size == 4 else k)

    (result,) = check(rule, axioms=["feasibility"])
    assert result.counterexample.people == 3 and result.scope.startswith("smallest")
