"""The paradox in each rule of the gallery."""

import pytest
from gallery.funding_line import funding_line
from gallery.india import reservations

from axioms import check


def people_needed(rule, axiom):
    result = check(rule, axioms=[axiom])[axiom]
    assert result.status == "violated"
    print(result)
    return result.counterexample.people


def test_the_alabama_paradox():
    pytest.importorskip("pandas")
    from gallery.alabama import largest_remainders

    assert people_needed(largest_remainders, "resource_monotonicity") == 7


@pytest.mark.parametrize("axiom", ["privilege_monotonicity", "no_justified_envy"])
def test_a_reservation_can_hurt_those_it_is_for(axiom):
    assert people_needed(reservations, axiom) == 4


def test_more_grants_can_lower_a_proposals_chance():
    assert people_needed(funding_line, "resource_monotonicity") <= 4
