"""How a sample is searched, and what the cases made from it hold."""

from datetime import date, timedelta

import pandas as pd
import pytest

from axioms import check, selects

ROWS = [
    {
        "id": f"REAL-{n}",
        "name": "Ada Berg" if n < 3 else f"First{n} Last{n}",
        "born": date(1990, 1, 1) + timedelta(days=97 * n),
        "income": 1_003 + 811 * n,
        "points": 7 * n % 100,
    }
    for n in range(100)
]
CUTOFF = date(2003, 7, 19)


def verdict(function, axiom, **options):
    return check(selects(function, like=ROWS, **options), axioms=[axiom], effort="quick")[axiom]


def by(points):
    return lambda people, k: sorted(people, key=points, reverse=True)[:k]


@pytest.mark.parametrize(
    ("points", "axiom"),
    [
        (lambda one: one["income"] - 2 * (one["income"] == 31_417), "helps:income"),
        (lambda one: one["born"].toordinal() - 2 * (one["born"] == CUTOFF), "helps:born"),
        (
            lambda one: one["born"].toordinal() - 2 * (str(one["born"]) == "1999-05-23"),
            "helps:born",
        ),
        (
            lambda one: -one["born"].toordinal() + 2 * (one["born"] == date(2001, 5, 5)),
            "hurts:born",
        ),
    ],
)
def test_a_slight_dip_at_one_value_that_the_rule_names_is_found(points, axiom):
    found = verdict(by(points), axiom).counterexample
    assert found.people == 2 and "had changed" in found.provenance


def test_a_fault_first_met_among_copies_is_shown_on_real_rows_if_they_can():
    found = verdict(by(lambda one: one["income"] % 80_000), "helps:income").counterexample
    assert "just as they are" in found.provenance


def test_the_few_who_are_eligible_still_meet():
    def few(people):
        return [one["points"] > 93 for one in people]

    def at_most_four(people, k):
        return [one for one in people if one["points"] > 93][: min(k, 4)]

    found = verdict(at_most_four, "feasibility", eligible=few).counterexample
    assert found.people == 5 and "just as they are" in found.provenance


def test_a_name_that_a_few_people_share_is_no_label():
    def once_each(people, k):
        return list({one["name"]: one for one in people}.values())[:k]

    code = verdict(once_each, "feasibility").pytest_code
    assert "name_01" in code and "Ada" not in code


def test_what_a_rule_does_to_its_frame_reaches_no_other_call():
    def spoiling(people, k):
        assert people.points.min() >= 0 and people.index.name is None
        winners = people.nlargest(k, "points").id.tolist()
        people.loc[:, "points"], people.index.name = -1, "spoilt"
        return winners

    rule = selects(spoiling, like=pd.DataFrame(ROWS)[["id", "points"]])
    assert check(rule, axioms=["feasibility"], effort="quick").ok


def test_a_dip_that_no_constant_names_is_found_at_its_own_scale():
    def points(one):
        return one["born"].year, one["born"].month, str(one["born"].day)

    assert verdict(by(points), "helps:born").counterexample.people == 2


def test_a_minority_at_the_foot_of_a_long_list_comes_up():
    def reserving(people, k):
        ranked = by(lambda one: one["points"])(people, 2 * k + 8)
        reserved = [one for one in ranked if one["kind"] == "b"][: k // 2]
        return [*reserved, *(one for one in ranked if one not in reserved)][:k]

    rows = [row | {"kind": "ab"[n * n % 7 % 2]} for n, row in enumerate(ROWS)]
    (result,) = check(selects(reserving, like=rows), axioms=["floor:kind=b:50%"])
    assert result.counterexample.people == 13
