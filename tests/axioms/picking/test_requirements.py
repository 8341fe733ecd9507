"""The axioms about columns, and passes that could not have failed."""

import pytest

from allocators import greedy
from axioms import Domain, at_least, axiom, check, measure, replay, selects

ROWS = [
    {"id": n, "gpa": gpa, "income": income, "sex": sex, "resident": resident, "name": f"n{7 - n}"}
    for n, (gpa, income, sex, resident) in enumerate(
        [
            (3.0, 100, "F", "yes"),
            (3.0, None, "M", "no"),
            (2.0, 300, "F", "no"),
            (3.5, 200, "M", "yes"),
            (4.0, 500, "M", "no"),
            (2.5, 400, "F", "yes"),
        ]
    )
]
QUICK = {"effort": "quick"}


def by(key):
    return lambda people, k: sorted(people, key=lambda person: (key(person), person["id"]))[:k]


def reserving(*, as_a_cap=False):
    def rule(people, k):
        ranked = by(lambda person: -person["gpa"])(people, len(people))
        women = [person for person in ranked if person["sex"] == "F"][: k // 2]
        rest = [person for person in ranked if person not in women]
        if as_a_cap:
            rest.sort(key=lambda person: person["sex"] == "F")
        return (women + rest)[:k]

    return rule


def drawing(people, k, rng):
    return rng.sample(people, k)


BY_GPA = by(lambda person: -person["gpa"])
CASES = {
    "helps:gpa": (by(lambda person: abs(person["gpa"] - 3.5)), BY_GPA),
    "hurts:income": (by(lambda p: -(p["income"] or 0)), by(lambda p: p["income"] or 0)),
    "helps:sex=F": (reserving(as_a_cap=True), reserving()),
    "ignores:name": (by(lambda person: (-person["gpa"], person["name"])), BY_GPA),
    "blank_never_helps:income": (by(lambda p: p["income"] or 0), by(lambda p: p["income"] or 999)),
    "floor:sex=F:1/2": (drawing, reserving()),
    "cap:sex=M:50%": (BY_GPA, reserving()),
}


@pytest.mark.parametrize("name", CASES)
def test_each_axiom_catches_a_fault_and_clears_its_mended_twin(name, tmp_path):
    faulty, mended = CASES[name]
    saved = tmp_path / "saved.json"
    result = check(selects(faulty, like=ROWS), axioms=[name], saved=saved, **QUICK)[name]
    assert result.status == "violated" and result.counterexample.people <= 3
    assert check(selects(mended, like=ROWS), axioms=[name], **QUICK).ok
    assert (replay(saved, faulty).ok, replay(saved, mended).ok) == (False, True)
    audit = {"axioms": [name], "instance": ROWS, **QUICK}
    assert check(selects(faulty), **audit)[name].status == "violated"
    assert measure(selects(faulty), **audit)[name].violating


def test_an_axiom_of_ones_own_can_ask_for_every_draw():
    def some_woman(run):
        women = [
            share for row, share in zip(run.rows, run.shares, strict=True) if row["sex"] == "F"
        ]
        yield at_least(sum(women), 1)

    for every_draw, status in ((False, "not_found"), (True, "violated")):
        own = axiom(every_draw=every_draw)(some_woman)
        assert check(selects(drawing), axioms=[own], instance=ROWS, k=2).results[0].status == status


@pytest.mark.parametrize(
    "rule", [selects(lambda people, k: []), lambda instance, k: [0] * len(instance.buckets)]
)
def test_handing_out_nothing_passes_only_feasibility(rule):
    report = check(rule, domain=Domain(budget="at_most"), **QUICK)
    assert [result.axiom for result in report if result.status != "unknown"] == ["feasibility"]
    assert "No case could have failed" in report["consistency"].reason


def test_everyone_winning_is_no_pass():
    everyone = selects(lambda people, k: sorted(people, key=lambda person: person["score"]))
    assert check(everyone, axioms=["score_order"], **QUICK)["score_order"].status == "unknown"
    assert check(greedy, axioms=["score_order"], **QUICK).ok


@pytest.mark.parametrize("name", ["privilege_monotonicity", "helps:income"])
def test_a_column_that_never_changes_an_answer_is_no_pass(name):
    result = check(selects(BY_GPA, like=ROWS, privileges=["resident"]), axioms=[name], **QUICK)[
        name
    ]
    assert result.status == "unknown" and "never changed anyone's chance" in result.reason


def test_a_privilege_reaches_the_rule_as_it_is_written():
    rule = selects(by(lambda p: p["resident"] == "yes"), like=ROWS, privileges=["resident"])
    assert not check(rule, axioms=["privilege_monotonicity"], **QUICK).ok


def test_a_column_that_only_seemed_ignored_brings_no_accusation():
    """It matters in one table of thousands, which the experiments do not meet."""
    rows = [{"id": n, "score": n, "code": f"c{n}"} for n in range(2_000)]
    rows[5]["code"] = "pass"
    rule = selects(by(lambda p: (p["id"] != 5 or p["code"] != "pass", -p["score"])))
    result = check(rule, axioms=["score_order"], instance=rows, k=3, **QUICK)["score_order"]
    assert result.status != "violated"


def test_an_audit_says_how_few_it_compared():
    rows = [{"id": n, "score": n, "age": min(n, 8)} for n in range(10)]
    rule = selects(by(lambda person: -person["score"] - 3 * person["age"] % 7))
    result = check(rule, axioms=["score_order"], instance=rows, k=3)["score_order"]
    assert result.compared_few and not result.only_case and "Only 2 of 10 people" in str(result)


def test_extra_tickets_that_go_into_a_set_are_no_pass():
    def tickets(people, k, rng):
        hat = {p["id"] for p in people for _ in range(1 + (p["resident"] == "yes"))}
        return rng.sample(sorted(hat), k)

    rule, name = selects(tickets, like=ROWS, privileges=["resident"]), "privilege_monotonicity"
    assert check(rule, axioms=[name], **QUICK)[name].status == "unknown"


def test_names_and_a_blank_score_hide_no_fault_of_order():
    cells = [("x", 1), ("x", 2), ("y", 3), ("z", 4), ("w", None)]
    rows = [{"name": name, "score": score} for name, score in cells]
    lowest, highest = (selects(by(lambda p, s=s: s * (p["score"] or 0))) for s in (1, -1))
    audit = {"axioms": ["score_order"], "instance": rows, "k": 3}
    assert (check(lowest, **audit).ok, check(highest, **audit).ok) == (False, True)


@pytest.mark.parametrize("name", ["ignores:year", "floor:sex=F:0", "cap:sex=F:1"])
def test_a_requirement_that_cannot_fail_says_what_to_check(name):
    rule = selects(by(lambda person: -person["gpa"]), like=[row | {"year": 1} for row in ROWS])
    result = check(rule, axioms=[name], **QUICK)[name]
    assert result.status == "unknown"
    assert "more than one value, and that any share in it can bind" in result.reason


def test_only_a_word_listed_beside_a_columns_labels_is_tried_as_one():
    def seen_by(listed):
        seen = set()

        def rule(people, k):
            seen.update(person["sex"] for person in people if person["sex"] in listed or "stable")
            return reserving()(people, k)

        assert check(selects(rule, like=ROWS), axioms=["feasibility"], **QUICK).ok
        return seen

    assert (seen_by(["F"]), seen_by(["F", "X"])) == ({"F", "M"}, {"F", "M", "X"})


def test_feasibility_is_no_pass_if_nobody_is_ever_eligible():
    rule = selects(lambda people, k: [], eligible=lambda people: [False] * len(people))
    assert check(rule, axioms=["feasibility"], instance=ROWS, k=2).results[0].status == "unknown"
