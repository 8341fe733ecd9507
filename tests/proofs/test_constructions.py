"""The symbolic constructions, with numbers put in, against the real allocators and checker."""

import random
from bisect import bisect_right
from itertools import islice, pairwise

import pytest
import sympy

from allocators import (
    Allocation,
    Instance,
    Q,
    best_signature,
    budget_line,
    corner_budgets,
    eo_banded,
    eo_mixture,
    eo_ranked,
    eo_reordered,
    greedy,
    maximum_curve,
    uniform,
)
from allocators import border as real_border
from allocators.frontier import Frontier
from allocators.geometry import is_mixed
from axioms import check
from axioms.constructions import theorem3_counterexample, theorem4_counterexample
from axioms.kinds.buckets.constructions import newcomer_case, theorem3_cases, theorem4_case
from proofs import banded, border, bounds, consistency, implication, population, ranked, reordering
from proofs.framework import number, reals, symbolic
from proofs.model import everyone, small_instances, to_instance

OPTIMAL = [eo_mixture, eo_reordered, eo_ranked]
FAIR = [*OPTIMAL, eo_banded, uniform]
EXAMPLE = reordering.EXAMPLE


def status(axiom, instance, k, shares):
    """The real checker's verdict on these shares."""
    rule = lambda *asked: shares if asked == (instance, k) else uniform(*asked)  # noqa: E731
    return check(rule, axioms=[axiom], instance=instance, k=k)[axiom].status


def remaining(case):
    pairs = zip(case.instance.buckets, case.step, strict=True)
    return Instance.from_rows((g, p, size - gone) for (g, p, size), gone in pairs)


def test_theorem_1_vectors_are_the_real_borders_segments():
    _, positives, negatives = EXAMPLE.totals(0)
    values = {border.P: positives, border.N: negatives}
    vectors = [
        tuple(number(part, values) for part in border.vector(symbolic(p), symbolic(size)))
        for _, p, size in EXAMPLE.buckets_of(0)
    ]
    assert vectors == [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(real_border(EXAMPLE, 0))]
    alone = Instance.from_rows(EXAMPLE.buckets_of(0))
    assert border.threshold_shares(4, 2, Q(1, 3)) == list(greedy(alone, 5))


def test_theorem_2s_recursion_is_a_rule_that_the_checker_accepts():
    def by_windows(instance, k):
        segment, fraction, _ = budget_line(instance, k).crossing(maximum_curve(instance))
        shares = []
        for group in instance.groups:
            corners = list(reordering.shares_at_corners(instance, group))
            pairs = zip(corners[segment], corners[segment + 1], strict=True)
            shares += [reordering.between(*pair, fraction) for pair in pairs]
        return shares

    assert all(by_windows(EXAMPLE, Q(k)) == list(eo_reordered(EXAMPLE, k)) for k in range(19))
    kept = ["feasibility", "equalized_odds", "optimality", "resource_monotonicity"]
    assert check(by_windows, axioms=kept, instance=EXAMPLE).ok


@pytest.mark.parametrize("shape", consistency.SHAPES)
def test_theorem_3_instances_are_those_that_the_search_builds(shape):
    rng, k = random.Random(0), Q(3)
    one = consistency.instance_one(*shape)
    two = consistency.instance_two(one)
    levels = rng.sample([Q(n, 7) for n in range(8)], len(one))
    values = {b.probability: p for b, p in zip(one, levels, strict=True)}
    values |= {b.size: rng.randint(1, 5) for b in one} | {consistency.k: k}
    first, second = to_instance(one, values), to_instance(two, values)
    second_k = number(consistency.budget_two(everyone(one).people, everyone(two).people), values)
    thirds = {to_instance(consistency.instance_three(two, kept), values) for kept in two}

    cases = list(theorem3_cases(first, k))
    assert {(case.instance, case.k) for case in cases} == {(second, second_k)}
    assert set(map(remaining, cases)) == {first, *thirds}
    assert set(uniform(second, second_k)) == {k / first.size}
    for rule in FAIR[:-1]:
        before, after = theorem3_counterexample(rule, first, k).counterexample.problems
        assert (before.instance, before.k) == (second, second_k)
        assert after.instance in {first, *thirds}


@pytest.mark.parametrize("rule", FAIR)
def test_theorem_3_refutes_every_answer_that_is_not_uniform(rule):
    for instance in islice(small_instances(), 0, None, 23):
        k = instance.size / 2
        found = theorem3_counterexample(rule, instance, k).status
        if len(set(rule(instance, k))) > 1:
            assert found == "violated"
        elif rule is uniform:
            assert found == "not_found"


@pytest.mark.parametrize("a", [2, 3, 10])
def test_theorem_4(a):
    values = {population.a: a}
    one = to_instance(population.instance_one(reals("s1:5")), values)
    two = to_instance(population.instance_two(reals("s1:5")), values)
    k = number(population.BUDGET, values)
    case = theorem4_case(a, (0, 1))
    assert (case.instance, case.k, remaining(case), two.size) == (one, k, two, 2 * a * a)

    best = [number(share, values) for share in population.optimal_shares()]
    assert all(list(rule(one, k)) == best for rule in OPTIMAL)
    assert status("optimality", one, k, best) == "not_found"
    assert all(list(rule(two, k)) == [Q(1, a)] * 3 for rule in FAIR)
    assert status("feasibility", two, k, [Q(1, a)] * 3) == "not_found"
    assert status("feasibility", two, k, [Q(1, a + 1)] * 3) == "violated"  # as printed

    for rule in FAIR:
        result, ratio = theorem4_counterexample(rule, a)
        assert result.status == ("violated" if rule in OPTIMAL else "not_found")
        assert ratio == 1 if rule in OPTIMAL else ratio <= Q(1, a)


@pytest.mark.parametrize("k", [Q(1, 3), Q(7), Q(71, 4), Q(18)])
def test_proposition_6_is_eo_banded(k):
    values = {banded.k: k, banded.D: EXAMPLE.size}
    low, high = (number(end, values) for end in banded.band(banded.D))
    values |= {banded.low: low, banded.high: high}
    inner = eo_ranked(EXAMPLE, number(banded.inner_budget(), values))
    shares = [number(banded.banded(symbolic(share)), values) for share in inner]
    assert shares == list(eo_banded(EXAMPLE, k))
    everyone_wins = k == EXAMPLE.size  # Then nothing could have failed.
    assert status("equalized_odds", EXAMPLE, k, shares) == ("not_found", "unknown")[everyone_wins]
    kept = ["feasibility", "population_monotonicity"]
    if k == 7:
        assert check(eo_banded, axioms=kept, instance=EXAMPLE, k=k, effort="quick").ok


def test_the_implication_on_greedy():
    k, before = Q(5), greedy(EXAMPLE, 5)
    rest = Instance.from_rows(EXAMPLE.buckets[1:])
    values = {implication.k: k, implication.gone: 1, implication.taken: before[0]}
    assert greedy(rest, number(implication.reduced_budget(), values)) == before[1:]
    assert all(new >= old for new, old in zip(greedy(rest, k), before[1:], strict=True))


@pytest.mark.parametrize("rule", FAIR)
def test_the_two_bounds(rule):
    k = Q(6)
    values = {bounds.k: k, bounds.P: EXAMPLE.positives, bounds.N: EXAMPLE.negatives}
    _, p, size, _ = bounds.NEWCOMER
    joined = Instance.from_rows([*EXAMPLE.buckets, (2, number(p), size)])
    assert joined == newcomer_case(EXAMPLE, k, 2).instance
    assert rule(joined, k).signature(0) == (k / joined.size,) * 2
    most = number(bounds.newcomer_bound(), values)
    assert [most] == Frontier(EXAMPLE).efficiencies([k])["newcomer_bound"]
    axiom = "population_monotonicity"
    found = check(rule, axioms=[axiom], instance=joined, k=k, effort="quick")[axiom].status
    assert (found == "violated") == (rule(EXAMPLE, k).efficiency > most) == (rule in OPTIMAL)

    lone = Instance.from_rows([EXAMPLE.buckets[1], *EXAMPLE.buckets_of(1)])
    assert rule(lone, k)[0] == number(bounds.cap(3, 10), values)


def ranked_by_steps(instance, group, k):
    """eo_ranked as plainly as possible: labelled segments, and the proved step at each vertex."""
    points = list(maximum_curve(instance))
    covered, fraction, _ = budget_line(instance, k).crossing(points)
    labels = [Q(1)] * covered + [fraction] + [Q(0)] * (len(points) - covered - 2)

    def arrow(start, end):
        return ranked.combine((1, end), (-1, start))

    def settle(vertices, points, labels):
        segments = [arrow(*pair) for pair in pairwise(points)]
        if len(vertices) == 2:
            total = ranked.combine(*zip(labels, segments, strict=True))
            return [sum(total) / sum(arrow(*vertices))]
        middle = (len(vertices) - 1) // 2
        v = vertices[middle]
        seen = [i for i, e in enumerate(segments) if ranked.cross(e, arrow(points[i], v)) < 0]
        if seen:
            left, right = seen[0], seen[-1] + 1
            total = ranked.combine(*((labels[i], segments[i]) for i in seen))
            new = ranked.new_labels(total, arrow(points[left], v), arrow(v, points[right]))
        else:
            right = bisect_right(points, sum(v), key=sum)
            left, new = right - 1, [labels[right - 1]] * 2
        kept = left if points[left] == v else left + 1
        return settle(
            vertices[: middle + 1], [*points[:kept], v], [*labels[:left], new[0]][:kept]
        ) + settle(vertices[middle:], [v, *points[right:]], [new[1], *labels[right:]])

    return settle(real_border(instance, group), points, labels)


def test_the_proved_step_is_the_one_that_eo_ranked_takes():
    for instance in [EXAMPLE, *small_instances()]:
        for k in (*corner_budgets(instance), instance.size / 3):
            answer = eo_ranked(instance, k)
            for group in filter(lambda g: is_mixed(instance, g), instance.groups):
                assert ranked_by_steps(instance, group, k) == list(answer[instance.span(group)])
    shares = [share for group in (0, 1) for share in ranked_by_steps(EXAMPLE, group, Q(7))]
    assert Allocation(EXAMPLE, shares).signature(0) == best_signature(EXAMPLE, Q(7))
    assert status("score_order", EXAMPLE, Q(7), shares) == "not_found"


def test_only_the_uniform_share_is_envy_free_for_the_checker():
    k, D, s = reals("k D s")
    (share,) = sympy.solve(D * s - k, s)
    shares = [number(share, {k: 6, D: EXAMPLE.size})] * len(EXAMPLE.buckets)
    assert status("envy_freeness", EXAMPLE, Q(6), shares) == "not_found"
    assert status("envy_freeness", EXAMPLE, Q(6), list(eo_banded(EXAMPLE, 6))) == "violated"
