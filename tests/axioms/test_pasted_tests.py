"""A pasted test must run the rule that was checked, or say that it cannot name it."""

from functools import partial

import pytest

from allocators import Q
from axioms import Domain, at_least, axiom, check


def scaled(instance, k, factor=1):
    return [factor * k / instance.size] * len(instance.buckets)


@axiom
def everyone_is_served(run):
    yield at_least(run.shares[0], 1)


def test_a_partial_is_not_imported_as_the_function_inside_it():
    rule = partial(scaled, factor=Q(1, 2))
    code = check(rule, axioms=["feasibility"], effort="quick")["feasibility"].pytest_code
    assert "import scaled" not in code
    assert "Define my_rule" in code
    assert "my_rule,\n" in code


def test_a_partial_keeps_the_domain_of_its_rule():
    def limited(instance, k, factor):
        return scaled(instance, k, factor)

    limited.domain = Domain(budget="at_most")
    assert check(partial(limited, factor=Q(1, 2)), axioms=["feasibility"], effort="quick").ok


def test_an_axiom_of_ones_own_is_imported():
    (result,) = check(scaled, axioms=[everyone_is_served], effort="quick")
    pasted = {}
    exec(result.pytest_code, pasted)
    (test,) = (value for name, value in pasted.items() if name.startswith("test_"))
    with pytest.raises(AssertionError, match="everyone_is_served"):
        test()
