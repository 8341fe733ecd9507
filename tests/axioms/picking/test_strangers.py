"""Rules as they are found in the wild: names for ids, other frames, and no thought for k = 0."""

import textwrap
from types import SimpleNamespace

import pandas as pd
import pytest

from axioms import Domain, apportions, check, replay, selects
from tests.axioms.picking.pickers import best

ROWS = [{"name": name, "points": n % 4} for n, name in enumerate(["Al", "Bo", "Cy", "Di", "Ed"])]
SMALL = {"effort": "quick", "domain": Domain(max_people=3)}
FEASIBLE = {"axioms": ["feasibility"], **SMALL}


def gives_names(people, k):
    return [person["name"] for person in people[:k]]


def unpacks_rows(people, k):
    return [n for n, (_, _) in enumerate(row.values() for row in people)][:k]


def refuses_namesakes(people, k):
    assert len({person["name"] for person in people}) == len(people)
    return people[:k]


def last_then_first(people, k):
    return [person["name"] for person in (people[-1:] if k == 1 else people[:k])]


@pytest.fixture
def sample(tmp_path):
    pd.DataFrame(ROWS).to_csv(path := tmp_path / "people.csv", index=False)
    return path


@pytest.mark.parametrize("rule", [gives_names, unpacks_rows, refuses_namesakes])
def test_names_are_the_ids_of_a_rule_that_needs_them_to_be(rule):
    report = check(selects(rule, like=ROWS), **FEASIBLE)
    assert report.ok and report["feasibility"].cases
    assert "The rule needs the column 'name' to tell people apart" in str(report)


def test_for_any_other_rule_names_are_cells_that_can_be_changed():
    rule = selects(lambda people, k: sorted(people, key=lambda one: one["name"])[:k], like=ROWS)
    assert check(rule, axioms=["ignores:name"], **SMALL)["ignores:name"].status == "violated"


def test_a_fault_under_settled_options_is_saved_replayed_and_pasted(sample, tmp_path):
    saved, name = tmp_path / "saved.json", "resource_monotonicity"
    report = check(selects(last_then_first, like=sample), axioms=[name], saved=saved, **SMALL)
    assert "frame='records'" in str(report) and "'Al'" not in saved.read_text()
    assert replay(saved, last_then_first)[name].status == "violated"
    names = {}
    exec(textwrap.dedent(str(report[name]).partition("A test to paste:")[2]), names)
    with pytest.raises(AssertionError, match=f"breaks {name}"):
        names[f"test_last_then_first_{name}"]()


def test_a_frame_that_the_user_named_stands(sample):
    report = check(selects(gives_names, like=sample, frame="pandas"), **FEASIBLE)
    assert report["feasibility"].status == "error"


def test_the_generator_is_the_one_that_the_rule_can_use():
    rule = selects(lambda people, k, rng: rng.permutation(len(people))[:k], like=ROWS)
    report = check(rule, **FEASIBLE)
    assert report.ok and "rng='numpy'" in str(report)


def test_ids_may_come_in_a_frame_of_one_unnamed_column():
    rule = selects(lambda people, k: pd.DataFrame([one["id"] for one in people[-1:] * k]))
    assert "Person p2" in str(check(rule, instance=[{"id": "p1"}, {"id": "p2"}], k=2))


def needs_places(people, k):
    if k < 1:
        raise ValueError("k must be positive")
    return best(people, k)


def test_a_rule_that_fails_with_no_places_is_told_how_to_start_from_one():
    report = check(selects(needs_places), **FEASIBLE)
    assert report["feasibility"].status == "error" and "--budgets 1.." in str(report)
    asked = check(selects(needs_places), axioms=["feasibility"], domain=Domain(budgets=(1, 2)))
    assert asked.ok


def test_places_given_at_zero_are_one_fault_that_hides_no_other():
    name = "resource_monotonicity"
    rule = selects(lambda people, k: people[:2] if k == 2 else people[-k:], group=None)
    report = check(rule, axioms=["feasibility", name], **SMALL)
    assert report["feasibility"].counterexample.problems[0].k == 0
    assert [problem.k for problem in report[name].counterexample.problems] == [1, 2]
    alone = check(selects(lambda people, k: people[-k:]), axioms=[name], **SMALL)
    assert alone[name].status == "violated"


def by_rank(people, k):
    ranked = {person["rank"]: person for person in people}
    return [ranked[rank] for rank in sorted(ranked)[:k]]


def test_ranks_that_never_tie_in_the_sample_tie_only_on_request():
    options = {"like": [{"rank": n} for n in range(1, 11)], "score": "rank"}
    report = check(selects(by_rank, **options), **FEASIBLE)
    assert report.ok and "no ties in it were tried" in str(report)
    assert not check(selects(by_rank, columns={"rank": (1, 10)}, **options), **FEASIBLE).ok


def test_a_scope_names_only_a_domain_that_the_user_gave():
    rule = selects(lambda people, k: people[:k], like=ROWS[:2])
    assert "Domain" not in check(rule, axioms=["feasibility"], effort="quick")["feasibility"].scope
    assert "in Domain(max_people=3)," in check(rule, **FEASIBLE)["feasibility"].scope


def test_the_report_says_how_the_sample_was_read(tmp_path):
    (path := tmp_path / "people.csv").write_bytes("town\nK\xf6ln\nK\xf6ln\n".encode("cp1252"))
    report = check(selects(lambda people, k: people[:k], like=path, frame="records"), **FEASIBLE)
    assert "UTF-8" in str(report)


def total_first(total, shares):
    return [total * share // sum(shares) for share in shares]


@pytest.mark.parametrize(
    ("rule", "hint"),
    [
        (apportions(total_first), '--call "rule(k, sizes)"'),
        (apportions(lambda sizes, k: (sizes, sizes, 0.5)), "returned 3 parts"),
        (apportions(lambda sizes, k: [SimpleNamespace(cents=k) for _ in sizes]), "one.cents for"),
        (selects(lambda people, k: people.dropped(k), frame="pandas"), None),
    ],
)
def test_a_call_of_the_wrong_shape_gets_the_right_hint_or_none(rule, hint):
    (result,) = check(rule, axioms=["feasibility"], effort="quick")
    assert result.status == "error"
    assert hint in result.reason if hint else "has no column" not in result.reason


def test_a_party_leaves_with_its_own_seats_even_if_too_many_were_given():
    rounds_up = apportions(lambda sizes, k: [-(-size * k // sum(sizes)) for size in sizes])
    report = check(rounds_up, axioms=["consistency"], instance=[1, 1, 2], k=1)
    assert "leaves with its 1 seat, and the rest divide 2 seats" in str(report)
