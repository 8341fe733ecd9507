"""Slips in a user's own axiom are named, and never become a verdict on the rule."""

import pytest

from allocators import InputError, Instance, Q, greedy, uniform
from axioms import Variants, all_equal, at_least, axiom, check, equal, exists, never_rising, prove

PEOPLE = Instance({"A": {1: 1, 0: 1}, "B": {"1/2": 1}})


def raises(run):
    yield at_least(run.shares[99], 0)


def asserts(run):
    assert run.k < 0
    yield at_least(1, 0)


def returns_a_truth_value(run):
    return run.k >= 0


def returns_one(run):
    return at_least(run.k, 0)


def yields_a_truth_value(run):
    yield run.k >= 0


def misspells_a_field(run):
    yield at_least(0, 1, "{whom} loses.")


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (raises, r"test_own_axioms.py, line \d+\) failed on Instance.*IndexError"),
        (asserts, "An assertion failed. An axiom must yield obligations"),
        (returns_a_truth_value, "It returned True"),
        (returns_one, "It returned one obligation"),
        (yields_a_truth_value, "It yielded True"),
        (misspells_a_field, "may hold only"),
    ],
)
def test_a_slip_is_bad_input(function, cause):
    with pytest.raises(InputError, match=f"The axiom {function.__name__}.*{cause}"):
        check(uniform, axioms=[axiom(function)], effort="quick")


@pytest.mark.parametrize(
    ("variants", "cause"),
    [(lambda instance, k: [instance], "must yield pairs"), (lambda instance, k: 1 / 0, "Zero")],
)
def test_a_slip_in_variants_is_bad_input(variants, cause):
    @axiom(change=Variants(variants))
    def unchanged(before, after):
        yield equal(before.k, after.k)

    with pytest.raises(InputError, match=f"The function of Variants.*{cause}"):
        check(uniform, axioms=[unchanged], effort="quick")


@axiom
def favours_a_misspelt_group(run):
    for bucket, share in zip(run.instance.buckets, run.shares, strict=True):
        if bucket.group == "Wmoen":
            yield at_least(share, 1)


@pytest.mark.parametrize(
    ("decide", "options"),
    [(check, {"effort": "quick"}), (check, {"instance": PEOPLE}), (prove, {"shape": (2, 1)})],
)
def test_an_axiom_that_never_demands_anything_is_not_passed(decide, options):
    (result,) = decide(uniform, axioms=[favours_a_misspelt_group], **options)
    assert result.status == "unknown"
    assert "no obligation" in result.reason


@pytest.mark.parametrize(("slip", "status"), [(0, "not_found"), (1e-6, "violated")])
def test_floats_in_an_axiom_get_a_stated_tolerance(slip, status):
    @axiom
    def spends_k(run):
        pairs = zip(run.instance.buckets, run.shares, strict=True)
        yield equal(sum(float(b.size) * float(share) for b, share in pairs) + slip, run.k)

    (result,) = check(uniform, axioms=[spends_k], effort="quick")
    assert (result.status, float(result.tolerance)) == (status, 1e-9)


def test_a_sentence_can_name_both_sides():
    @axiom
    def no_group_leads(run):
        first, last = run.instance.buckets[0], run.instance.buckets[-1]
        says = "[{who}] trails [{other}]."
        yield at_least(run.shares[-1], run.shares[0], says, who=last, other=first)

    (result,) = check(greedy, axioms=[no_group_leads], instance=PEOPLE, k=1)
    trailing, leading = result.counterexample.breaches[0].says.split(" trails ")
    assert "in B" in trailing
    assert "in A" in leading


@pytest.mark.parametrize("demand", [all_equal, never_rising])
def test_an_obligation_keeps_the_values_of_a_list_that_is_then_reused(demand):
    @axiom
    def reuses(run):
        row = list(run.shares)
        yield demand(row)
        row[:] = [0, 1] if run.k == 0 else [0, 0]

    def rare(instance, k):
        first = 0 if k == Q(7, 13) else k / instance.size
        return [first] + [k / instance.size] * (len(instance.buckets) - 1)

    assert prove(uniform, shape=(2, 1), axioms=[reuses]).results[0].status == "proved"
    for report in (
        prove(rare, shape=(2, 1), axioms=[reuses]),
        check(rare, instance=PEOPLE, axioms=[reuses], effort="quick"),
    ):
        assert report.results[0].status == "violated"
    assert exists([reuses], people=2).status == "open"
