"""Real people stay out of repositories, and reports show only what bears on who wins."""

import json
import re

import pandas as pd
import pytest

from axioms import check, measure, replay, selects

NAME = "population_monotonicity"


def applicants():
    count = 24
    return pd.DataFrame(
        {
            "id": [f"REAL-{n}" for n in range(count)],
            "email": pd.Categorical([f"secret{n}@example.org" for n in range(count)]),
            "illness": ["secret flu", "secret gout"] * (count // 2),
            "phone": [7_654_321 + 1_111 * n for n in range(count)],
            "applied": [f"{1 + n}/03/1987" for n in range(count)],
            "gpa": [2 + (7 * n % count) / 12.5 for n in range(count)],
            "income": [1_000 + 37 * n**3 + 10**7 * (n == 4) for n in range(count)],
        }
    )


def scaled(people, k):
    pd.to_datetime(people.applied, dayfirst=True)
    points = people.gpa / 4 - people.income / people.income.max()
    return people.loc[points.nlargest(k).index]


def holds_real_people(text):
    return re.search(r"secret|REAL|76\d{5}|1987", text)


@pytest.mark.parametrize("is_audit", [False, True])
def test_a_saved_case_and_a_test_are_made_up_and_still_fail(is_audit, tmp_path):
    saved, table = tmp_path / "saved.json", applicants()
    rule = selects(scaled, frame="pandas", like=None if is_audit else table)
    report = check(rule, axioms=[NAME], saved=saved, instance=table if is_audit else None)
    code = report[NAME].pytest_code
    assert not holds_real_people(saved.read_text() + code)
    assert replay(saved, scaled)[NAME].status == "violated"
    exec(re.sub(".*import scaled|# Import.*", "", code), scope := {"scaled": scaled})
    with pytest.raises(AssertionError, match=f"breaks {NAME}"):
        scope[f"test_scaled_{NAME}"]()


def test_an_audit_shows_only_those_affected_and_the_columns_that_count(tmp_path):
    options = {"axioms": [NAME], "instance": applicants(), "k": 8, "effort": "quick"}
    report = check(selects(scaled, frame="pandas"), **options)
    measured = measure(selects(scaled, frame="pandas"), **options)
    found = report[NAME].counterexample
    affected = {row.bucket.id for row in found.rows() if row.affected or not row.after}
    for text in (str(report), report._repr_html_(), document := json.dumps(report.to_dict())):
        assert set(re.findall(r"REAL-\d+", text)) == affected and "gpa" in text
        assert not holds_real_people(text.replace("REAL", ""))
    assert not holds_real_people(f"{measured}{measured.to_dict()}".replace("REAL", ""))
    (file := tmp_path / "report.json").write_text(document)
    assert replay(file, scaled)[NAME].status == "violated"


def test_a_fault_that_needs_real_text_gives_no_test_and_no_file(tmp_path):
    def favouring(people, k):
        return people.head(k + any(people.email == "secret3" + "@example.org"))

    saved = tmp_path / "saved.json"
    result = check(selects(favouring, like=applicants()), axioms=["feasibility"], saved=saved)
    assert "still needs a real person's 'email'" in str(result)
    assert result["feasibility"].pytest_code is None and not saved.exists()


def test_an_error_holds_no_real_person_either():
    report = check(selects(lambda people, k: people.iloc[[len(people)]], like=applicants()))
    assert report["feasibility"].status == "error"
    assert not holds_real_people(f"{report}{report.to_dict()}")


def test_the_cells_that_matter_are_marked_and_other_columns_left_out():
    def cliff(people, k):
        return sorted(people, key=lambda p: -p["score"] - 50 * (p["score"] < 60))[:k]

    rule = selects(cliff, group=None, scores=(0, 100), columns={"age": (18, 70)})
    result = check(rule, axioms=["score_order"])["score_order"]
    assert result.counterexample.matters == {"score": ("p1", "p2")}
    assert "for making no difference here: age" in str(result) and "0*" in str(result)
