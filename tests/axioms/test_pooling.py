"""Pooling the buckets of a long population changes no gap."""

from random import Random

import pytest

from allocators import RULES, Instance, Q, eo_ranked
from axioms import AXIOMS, Domain
from axioms.core.runs import Case
from axioms.kinds.buckets.kind import Buckets
from axioms.subjects.pooling import POOLED, pooled
from axioms.subjects.subject import Subject
from axioms.symbolic.sweep import sweep

RNG = Random(0)
LONG = Instance.from_rows(
    (group, Q(score, 100), RNG.randint(1, 3))
    for group in "AB"
    for score in RNG.sample(range(101), 30)
)


def overspends_on_the_worst(instance, k):
    return [Q(0)] * 7 + [k / 20] * (len(instance.buckets) - 7)


@pytest.mark.parametrize("name", POOLED)
def test_a_pooled_axiom_finds_the_same_gaps(name):
    axiom, gaps = AXIOMS[name], []
    assert pooled(axiom, LONG) is not axiom
    for rule in (*RULES.values(), overspends_on_the_worst):
        with Subject(Buckets(rule, Domain())) as subject:
            for k in map(Q, (9, 40, 77)):
                for step in list(axiom.change.single_steps(LONG, k, Domain()))[::23]:
                    plain = subject.examine(axiom, Case(LONG, k, step))
                    quick = subject.examine(pooled(axiom, LONG), Case(LONG, k, step))
                    assert (plain and plain.gap) == (quick and quick.gap)
                    gaps.append(plain and plain.gap)
    assert any(gaps)


def test_the_sweep_finds_a_narrow_fault_among_pooled_buckets():
    def faulty(instance, k):
        shares = list(eo_ranked(instance, k))
        if Q(1001, 97) < k < Q(1002, 97):
            shares[40] += (shares[0] + 1) / 1000
        return shares

    for name in ("feasibility", "equalized_odds"):
        with Subject(Buckets(faulty, Domain())) as subject:
            assert Q(1001, 97) < sweep(subject, AXIOMS[name], LONG).witness.k < Q(1002, 97)
        with Subject(Buckets(eo_ranked, Domain())) as subject:
            assert sweep(subject, AXIOMS[name], LONG).proved
