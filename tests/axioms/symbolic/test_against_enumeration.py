"""Whatever enumeration can break must be found, and nothing that is found may be false."""

from collections import Counter

import pytest

from allocators import Instance, Q
from axioms import AXIOMS, Domain, LargerBudget, at_least, axiom, prove
from axioms.core.runs import Case
from axioms.kinds.buckets.kind import Buckets
from axioms.subjects.subject import Subject
from tests.axioms.symbolic.generated import budgets, generated_rule, small_instances


@axiom(change=LargerBudget())
def gains_no_faster_than_the_budget(before, after):
    for bucket, old, new in after.since(before):
        yield at_least(after.k - before.k, bucket.size * (new - old))


@axiom(change=LargerBudget())
def keeps_its_part_of_the_budget(before, after):
    for _, old, new in after.since(before):
        yield at_least(2 * new * before.k, old * after.k)


def breaks(rule, one, domain, cases):
    with Subject(Buckets(rule, domain)) as subject:
        trials = (
            subject.examine(one, case)
            for case in cases
            if domain.allows(case.instance) and domain.allows_budget(case.instance, case.k)
        )
        return any(trial and trial.clashes for trial in trials)


def compare_prover(seeds, buckets, domain):
    seen, instances = Counter(), small_instances(buckets, 4)
    for seed in seeds:
        rule, one = generated_rule(seed), list(AXIOMS.values())[seed % len(AXIOMS)]
        (result,) = prove(rule, shape=(2, buckets), axioms=[one], domain=domain, time_limit=20)
        seen[result.reason or result.status] += 1
        cases = (
            Case(instance, k, step)
            for instance in instances
            for k in budgets(instance)
            for step in one.change.steps(instance, k, domain)
        )
        if result.status == "proved":
            assert not breaks(rule, one, domain, cases), seed
    return seen


def compare_sweep(swept, seeds, domain):
    seen = Counter()
    instance = Instance({"A": {1: 1, "1/2": 2}, "B": {"1/2": 1, 0: 2}})
    grid = budgets(instance, 6)
    for seed in seeds:
        rule = generated_rule(seed)
        for one, step in [
            (AXIOMS["feasibility"], None),
            (AXIOMS["score_order"], None),
            (AXIOMS["consistency"], (0, 1, 0, 1)),
            (AXIOMS["population_monotonicity"], (1, 0, 0, 0)),
            (AXIOMS["scale_invariance"], Q(2)),
            (AXIOMS["resource_monotonicity"], None),
            ((gains_no_faster_than_the_budget, keeps_its_part_of_the_budget)[seed % 2], None),
        ]:
            decision = swept(rule, one, instance, step, domain=domain)
            seen["proved" if decision.proved else decision.reason or "violated"] += 1
            steps = grid[::2] if isinstance(one.change, LargerBudget) else [step]
            cases = (Case(instance, k, step) for k in grid for step in steps)
            if decision.proved:
                assert not breaks(rule, one, domain, cases), (seed, one.name)
    return seen


@pytest.mark.parametrize(
    ("seeds", "buckets", "domain"),
    [
        (range(12), 1, Domain()),
        (range(24, 27), 2, Domain()),
        (range(36, 48), 1, Domain(budget="at_most", sizes=(2, 6))),
    ],
)
def test_the_prover_agrees_with_enumeration(seeds, buckets, domain):
    seen = compare_prover(seeds, buckets, domain)
    assert set(seen) == {"proved", "violated"}


@pytest.mark.parametrize("domain", [Domain(), Domain(whole_budgets=True)])
def test_the_sweep_agrees_with_enumeration(swept, domain):
    seen = compare_sweep(swept, range(10), domain)
    assert set(seen) == {"proved", "violated"}
