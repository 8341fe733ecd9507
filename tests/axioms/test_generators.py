from collections import Counter
from itertools import combinations, pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allocators import InputError, Q, corner_budgets
from axioms import Departure, Domain, check
from axioms.core.runs import Problem
from axioms.kinds.buckets.generator import BucketGenerator
from axioms.strategies import budgets, departures, instances
from axioms.subjects.hints import harvest
from benchmarks.mutants import tuned


def totals(instance):
    return [instance.totals(group) for group in instance.groups]


def agree(statistic):
    def test(instance, k, left):
        pairs = combinations(totals(instance), 2)
        return any(statistic(a) == statistic(b) > 0 and a != b and a.size > 50 for a, b in pairs)

    return test


def probabilities(instance):
    return sorted(bucket.probability for bucket in instance.buckets)


EDGES = {
    "many groups": lambda i, k, left: len(i.groups) > 15,
    "many buckets": lambda i, k, left: len(i.buckets) > 100,
    "only single people": lambda i, k, left: i.size == len(i.buckets) > 4,
    "a round budget": lambda i, k, left: 0 < k < i.size and k % 1000 == 0 and i.size % 10 > 0,
    "millions": lambda i, k, left: i.size > 5 * 10**6,
    "lopsided": lambda i, k, left: max(totals(i))[0] > 10**5 * min(totals(i))[0],
    "only positives": lambda i, k, left: any(not t.negatives for t in totals(i)),
    "only negatives": lambda i, k, left: any(not t.positives for t in totals(i)),
    "very fine": lambda i, k, left: any(p.denominator > 10**15 for p in probabilities(i)),
    "almost 1": lambda i, k, left: any(0 < 1 - p < 1e-9 for p in probabilities(i)),
    "tied": lambda i, k, left: any(0 < a == b < 1 for a, b in pairwise(probabilities(i))),
    "almost tied": lambda i, k, left: any(0 < b - a < 1e-9 for a, b in pairwise(probabilities(i))),
    "same size": agree(lambda t: t.size),
    "same positives": agree(lambda t: t.positives),
    "same base rate": agree(lambda t: t.positives / t.size),
    "no budget": lambda i, k, left: k == 0,
    "tiny budget": lambda i, k, left: 0 < k < 1e-6,
    "almost full": lambda i, k, left: 0 < i.size - k < 1e-6,
    "on a corner": lambda i, k, left: i.size > 100 and k in corner_budgets(i)[1:-1],
    "one leaves": lambda i, k, left: i.size - left.size == 1 and i.size > 1000,
    "nearly all leave": lambda i, k, left: left.size * 1000 < i.size,
    "a group leaves": lambda i, k, left: len(left.groups) < len(i.groups),
}


def test_the_generator_reaches_every_edge():
    generator, rng, reached = BucketGenerator(Domain()), Random(0), Counter()
    for _ in range(2500):
        instance = generator.population(rng)
        k, leavers = generator.budget(rng, instance), generator.leavers(rng, instance, None)
        left = ((leavers and instance.without(leavers)) or [instance])[0]
        reached.update(name for name, edge in EDGES.items() if edge(instance, k, left))
    assert [name for name in EDGES if reached[name] < 5] == []


DOMAINS = [
    Domain(),
    Domain(labels=["north", "south", "east"], groups=3, whole_budgets=True),
    Domain(labels=[0, 1], sizes=(10, 20), buckets=(2, 3)),
    Domain(probabilities=["0.1", "0.9"], max_people=7),
    Domain(probabilities=[0, 1], buckets=1, sizes=2),
    Domain(probability_range=("0.4", "0.41"), buckets=(5, None), groups=(1, 2)),
]


@pytest.mark.parametrize("domain", DOMAINS, ids=repr)
def test_the_search_never_leaves_the_domain(domain):
    def watchful(instance, k):
        assert domain.allows(instance)
        assert domain.allows_budget(instance, k)
        return [k / instance.size] * len(instance.buckets) if k != 1234 else None

    def guarded(instance, k):
        return watchful(instance, k) or [k / instance.size] * len(instance.buckets)

    axioms = ["feasibility", "resource_monotonicity", "population_monotonicity"]
    report = check(guarded, axioms=axioms, domain=domain, effort="quick")
    assert report["feasibility"].status == "not_found", report


@pytest.mark.parametrize("domain", DOMAINS[:4], ids=repr)
@given(data=st.data())
def test_the_strategies_stay_in_the_domain(domain, data):
    instance = data.draw(instances(domain))
    assert domain.allows(instance)
    assert domain.allows_budget(instance, data.draw(budgets(instance, domain)))
    rest = data.draw(departures(instance, domain))
    assert domain.allows(rest)
    assert Departure().between(Problem(instance, 0), Problem(rest, 0))


@pytest.mark.parametrize(
    "bad",
    [
        {"groups": ["a", "b"]},
        {"groups": 3, "labels": ["a", "b"]},
        {"labels": "ab"},
        {"labels": ["a", "a"]},
        {"sizes": (5, 2)},
        {"buckets": 0},
        {"probabilities": [2]},
        {"probabilities": [1]},
        {"probability_range": (1, 0)},
        {"budget": "some"},
        {"max_people": 1},
    ],
)
def test_a_bad_domain_is_refused(bad):
    with pytest.raises(InputError, match="Domain"):
        Domain(**bad)


LIMIT = {"cap": 4711}


def test_hints_come_from_code_globals_closures_and_attributes():
    class Rule:
        def __init__(self, cutoff):
            self.cutoff = cutoff

        def __call__(self, instance, k, default=0.125):
            return LIMIT, hidden, Q(7, 13), 5 / 11, "veterans", "3/8"

    hidden = 99
    hints = harvest(Rule(Q(17, 3)))
    wanted = {4711, 99, Q(1, 8), Q(7, 13), Q(5, 11), Q(17, 3), Q(3, 8)}
    assert wanted <= set(hints.numbers)
    assert "veterans" in hints.labels


KINDS = ["overflow_at_2_to_the_31", "a_derived_budget", "three_conditions", "a_named_group"]
KINDS += ["a_band_seen_through_floats", "size_with_a_remainder", "a_four_way_tie"]


@pytest.mark.parametrize("name", KINDS)
def test_rare_faults_are_found(name):
    (subject,) = [subject for subject in tuned.FAULTS if subject.name == name]
    axiom = "equalized_odds" if "equalized_odds" in subject.axioms else "resource_monotonicity"
    assert check(subject.rule, axioms=[axiom])[axiom].status == "violated"


class Extreme(Random):
    """Like Hypothesis's, its `random()` can be exactly 1."""

    getrandbits = Random.getrandbits  # Otherwise whole numbers would come from `random()` too.

    def random(self):
        return self.choice((0.0, 1.0, 1.0, super().random()))


@pytest.mark.parametrize("domain", [Domain(), Domain(whole_budgets=True, max_people=30)])
def test_generators_allow_for_a_random_number_of_one(domain):
    rng, generator = Extreme(0), BucketGenerator(domain, large=False)
    for _ in range(200):
        instance = generator.population(rng)
        assert domain.allows(instance)
        assert 0 <= generator.budget(rng, instance) <= instance.size
        leavers = generator.leavers(rng, instance, None) or [0] * len(instance.buckets)
        assert all(0 <= n <= b.size for n, b in zip(leavers, instance.buckets, strict=True))
