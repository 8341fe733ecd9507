"""`measure` against a plain loop that knows nothing of the checker."""

from itertools import combinations, combinations_with_replacement, product
from random import Random

import pytest

from allocators import InputError, Instance, Q, demographic_parity, eo_mixture, eo_ranked, greedy
from axioms import Domain, LargerBudget, Variants, at_least, axiom, measure

EXAMPLE = Instance({"A": {"3/4": 4, "1/4": 4}, "B": {1: 2, "1/2": 4, 0: 2}})
CROWD = Instance({"A": {"3/4": 210, "1/4": 190}, "B": {1: 103, "1/2": 200, 0: 97}})
RESOURCE, POPULATION = "resource_monotonicity", "population_monotonicity"


def table(rule, instance):
    return [rule(instance, Q(k)) for k in range(int(instance.size) + 1)]


def budget_falls(shares):
    return [
        [a - b for a, b in zip(*shares[k : k + 2], strict=True)] for k in range(len(shares) - 1)
    ]


def departure_fall(rule, instance, k, index):
    rows = [b._replace(size=b.size - (i == index)) for i, b in enumerate(instance.buckets)]
    rest = Instance.from_rows(rows)
    old = {b[:2]: share for b, share in zip(instance.buckets, rule(instance, k), strict=True)}
    return max(old[b[:2]] - new for b, new in zip(rest.buckets, rule(rest, k), strict=True))


def counted(gaps, tolerance=0):
    broken = [gap for gap in gaps if gap > tolerance]
    return len(gaps), len(broken), max(broken, default=0)


def figures(result):
    return result.steps, result.violating, result.worst


def test_the_worked_example():
    result = measure(eo_mixture, instance=EXAMPLE)[RESOURCE]
    assert figures(result) == (16, 8, Q(7, 128))
    assert (result.deepest, result.deepest_between) == (Q(1, 8), (4, 8))
    assert (result.losers, result.places_lost, result.exhaustive) == (2, Q(7, 64), True)
    at_six = measure(eo_mixture, instance=EXAMPLE, k=6)
    assert figures(at_six[POPULATION]) == (5, 5, Q(3, 32))
    assert figures(at_six["feasibility"]) == (1, 0, 0)
    assert (at_six[RESOURCE].steps, at_six[RESOURCE].deepest) == (1, Q(1, 8))
    assert "5 of 5" in str(at_six) and "3/32" in str(at_six)


@pytest.mark.parametrize("tolerance", [None, "0.0007"])
def test_the_sweep_counts_what_a_loop_counts(tolerance):
    result = measure(eo_mixture, instance=CROWD, axioms=[RESOURCE], tolerance=tolerance)[RESOURCE]
    shares, allowed = table(eo_mixture, CROWD), Q(tolerance or 0)
    falls = budget_falls(shares)
    assert result.method == "sweep" and len(result.curve.points) < 600
    assert figures(result) == counted([max(step) for step in falls], allowed)
    assert 0 < result.violating < result.steps
    largest = [max(own) for own in zip(*falls, strict=True)]
    assert list(result.losses) == [fall if fall > allowed else 0 for fall in largest]
    deepest = 0
    for own in zip(*shares, strict=True):
        peak = 0
        for share in own:
            peak = max(peak, share)
            deepest = max(deepest, peak - share)
    assert result.deepest == deepest


def test_the_sweep_counts_departures_and_single_runs():
    found = measure(eo_ranked, instance=CROWD, axioms=[POPULATION])[POPULATION]
    falls = [departure_fall(eo_ranked, CROWD, k, i) for k in range(800) for i in range(5)]
    assert (found.method, *figures(found)) == ("sweep", *counted(falls))
    assert all(gap == max(0, *falls[5 * int(k) :][:5]) for k, gap in found.curve.points)
    found = measure(greedy, instance=CROWD, axioms=["equalized_odds"])["equalized_odds"]
    rates = [zip(*map(one.signature, "AB"), strict=True) for one in table(greedy, CROWD)]
    gaps = [max(abs(a - b) for a, b in pairs) for pairs in rates]
    assert (found.method, *figures(found)) == ("sweep", *counted(gaps))
    assert found.losers is None


def test_the_sweep_finds_a_peak_inside_a_piece_for_an_axiom_of_ones_own():
    def wavy(instance, k):
        x = k / instance.size
        return [x + x * (1 - x) * (1 - 3 * x) * b.probability for b in instance.buckets]

    @axiom(change=LargerBudget())
    def keeps_up(before, after):
        yield at_least(after.shares[0], before.shares[0] + Q(1, 1500))

    found = measure(wavy, instance=CROWD, axioms=[keeps_up])["keeps_up"]
    gaps = [step[0] + Q(1, 1500) for step in budget_falls(table(wavy, CROWD))]
    assert (found.method, *figures(found)) == ("sweep", *counted(gaps))
    assert 0 < found.violating < 800


def test_many_buckets_are_pooled_without_changing_a_figure():
    rng = Random(1)
    rows = [(g, Q(s, 100), rng.randint(1, 2)) for g in "AB" for s in rng.sample(range(101), 20)]
    instance = Instance.from_rows(rows)
    found = measure(eo_mixture, instance=instance, axioms=[RESOURCE])[RESOURCE]
    assert figures(found) == counted(list(map(max, budget_falls(table(eo_mixture, instance)))))
    found = measure(eo_mixture, instance=instance, k=20, axioms=[POPULATION])[POPULATION]
    assert figures(found) == counted(
        [departure_fall(eo_mixture, instance, 20, i) for i in range(40)]
    )
    assert found.counterexample.problems[0].instance == instance


def test_floats_are_allowed_their_rounding_and_are_sampled_if_there_are_too_many_steps():
    def in_floats(rule):
        return lambda instance, k: [float(share) for share in rule(instance, k)]

    found = measure(in_floats(eo_mixture), instance=EXAMPLE)
    assert figures(found[RESOURCE])[:2] == (16, 8) and not found["equalized_odds"].violating
    huge = Instance.from_rows(b._replace(size=b.size * 10**6) for b in EXAMPLE.buckets)
    options = {"instance": huge, "axioms": [RESOURCE], "effort": "quick"}
    sampled = measure(in_floats(eo_mixture), **options)
    exact = measure(eo_mixture, **options)[RESOURCE]
    assert (exact.steps, exact.deepest, exact.exhaustive) == (16 * 10**6, Q(1, 8), True)
    assert not sampled[RESOURCE].exhaustive and "lower bound" in str(sampled)
    assert sampled[RESOURCE].violating / 200 == pytest.approx(
        exact.violating / exact.steps, abs=0.1
    )
    assert Q(1, 10) < sampled[RESOURCE].deepest <= Q(1, 8)


def test_a_change_of_ones_own_has_each_variant_as_a_step():
    @axiom(change=Variants(lambda instance, k: [(instance, n) for n in range(int(k))]))
    def never_more(before, after):
        yield at_least(before.shares[4], after.shares[4])

    found = measure(eo_mixture, instance=EXAMPLE, axioms=[never_more])["never_more"]
    last = [shares[4] for shares in table(eo_mixture, EXAMPLE)]
    assert figures(found) == counted([a - b for a, b in combinations(last, 2)])


def test_the_last_of_a_group_may_leave_unless_the_rule_cannot_do_without_them():
    instance = Instance({"A": {"1/2": 1}, "B": {1: 2, 0: 2}})

    def needs_both(instance, k):
        instance.span("A")
        return greedy(instance, k)

    assert measure(greedy, instance=instance, k=2)[POPULATION].steps == 3
    assert measure(needs_both, instance=instance, k=2)[POPULATION].steps == 2
    assert measure(greedy, instance=instance, k=2, domain=Domain(groups=2))[POPULATION].steps == 2


def test_a_rule_that_fails_is_reported_with_its_input():
    def fragile(instance, k):
        return greedy(instance, k / (k != 7))

    result, *others = measure(fragile, instance=EXAMPLE)
    assert "ZeroDivisionError" in result.error.reason and not result.exhaustive
    assert [one.method for one in others] == ["none"] * 4
    elsewhere = measure(fragile, instance=EXAMPLE, k=3)[RESOURCE]
    assert elsewhere.exhaustive and not elsewhere.to_dict()["deepest_exhaustive"]


@pytest.mark.parametrize("rule", [eo_mixture, demographic_parity])
def test_the_search_reaches_what_enumeration_finds(rule):
    grid, widest = (0, Q(1, 2), 1), 0
    for first in (1, 2, 3):
        groups = (combinations_with_replacement(grid, n) for n in (first, 4 - first))
        for a, b in product(*groups):
            instance = Instance.from_rows([("A", p, 1) for p in a] + [("B", p, 1) for p in b])
            for k, i in product((1, 2, 3), range(len(instance.buckets))):
                alone = instance.totals(instance.buckets[i].group).size == 1
                if not alone and len({*a, *b}) > 2:
                    widest = max(widest, departure_fall(rule, instance, k, i))
    found = measure(rule, people=4, axioms=[POPULATION], effort="quick")
    result = found[POPULATION]
    assert result.worst >= widest > 0 and result.counterexample.people <= 4
    assert result.worst == result.counterexample.breaches[0].gap
    assert not result.exhaustive and "lower bound" in str(found)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 3}, "needs an instance"),
        ({"people": 1}, "from 2"),
        ({"people": 2.5}, "whole number"),
        ({"people": 4, "instance": EXAMPLE}, "no instance"),
        ({"instance": EXAMPLE, "k": 17}, "outside the range"),
        ({"instance": EXAMPLE, "domain": Domain(budgets=(20, 30))}, "any budget"),
        ({"jobs": 2}, "jobs"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        measure(greedy, **options)


def test_steps_are_also_counted_once_for_each_person_who_could_take_them():
    def chances(sizes):
        instance = Instance(
            {g: {p: n for (h, p), n in sizes.items() if h == g and n} for g in "AB"}
        )
        return {b[:2]: s for b, s in zip(instance.buckets, eo_ranked(instance, 6), strict=True)}

    sizes = {bucket[:2]: bucket.size for bucket in EXAMPLE.buckets}
    old, harmful = chances(sizes), 0
    for leaver, size in sizes.items():
        new = chances(sizes | {leaver: size - 1})
        harmful += size * any(new[key] < old[key] for key in new)
    result = measure(eo_ranked, instance=EXAMPLE, k=6, axioms=[POPULATION])[POPULATION]
    assert (result.steps, result.steps_by_person) == (5, 16)
    assert result.violating < result.violating_by_person == harmful < 16
