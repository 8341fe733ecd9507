from random import Random

import pytest

from allocators import Instance, Q, eo_mixture, eo_reordered, greedy, uniform
from axioms import AXIOMS, Domain
from axioms.core.runs import Case
from axioms.engine import findings
from axioms.kinds.buckets.generator import BucketGenerator
from axioms.kinds.buckets.kind import Buckets
from axioms.subjects.subject import Subject


def large_witness(subject, axiom, seed):
    rng, generator = Random(seed), BucketGenerator(subject.domain)
    while True:
        instance = Instance.from_rows(
            (group, Q(rng.randint(0, 997), 997), rng.randint(100, 9999))
            for group in ("x", "y", "z")
            for _ in range(5)
        )
        k = generator.budget(rng, instance)
        case = Case(instance, k, axiom.change.sample(rng, instance, k, generator))
        trial = (case.step or not axiom.compares) and subject.examine(axiom, case)
        if trial and trial.clashes:
            return case


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("rule", "name", "fewest"),
    [
        (greedy, "equalized_odds", 2),
        (eo_mixture, "resource_monotonicity", 5),
        (eo_mixture, "consistency", 3),
        (eo_mixture, "population_monotonicity", 3),
        (eo_reordered, "score_order", 5),
    ],
)
def test_shrinking_reaches_the_known_minima(rule, name, fewest, seed):
    axiom = AXIOMS[name]
    with Subject(Buckets(rule, Domain())) as subject:
        small = findings.shrink(subject, axiom, large_witness(subject, axiom, seed))
        assert subject.examine(axiom, small).clashes
    assert small.instance.size <= fewest
    assert small.instance.groups == ("A", "B")
    assert max(bucket.probability.denominator for bucket in small.instance.buckets) <= 10


def test_shrinking_stays_in_the_domain():
    domain = Domain(labels=["x", "y", "z"], groups=3, sizes=(10, None), whole_budgets=True)
    axiom = AXIOMS["equalized_odds"]
    with Subject(Buckets(greedy, domain)) as subject:
        small = findings.shrink(subject, axiom, large_witness(subject, axiom, 0))
    assert (small.instance.size, small.instance.groups, small.k) == (30, ("x", "y", "z"), 1)


def test_groups_that_must_agree_shrink_in_step():
    def rule(instance, k):
        groups = [[b[1:] for b in instance.buckets if b.group == g] for g in instance.groups]
        twins = len(groups) == 3 and groups.count(groups[0]) == 3
        return uniform(instance, 0 if twins and groups[0][0][1] >= 20 else k)

    rows = [(group, Q(i, 4), size) for group in "ABC" for i, size in enumerate((13, 31, 47))]
    with Subject(Buckets(rule, Domain())) as subject:
        large = Case(Instance.from_rows(rows), Q(5), None)
        assert findings.shrink(subject, AXIOMS["feasibility"], large).instance.size <= 63
