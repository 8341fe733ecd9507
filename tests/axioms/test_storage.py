import json
from pathlib import Path

import pytest

from allocators import InputError, Instance, greedy, uniform
from axioms import Domain, check, replay
from tests.axioms import rules

FORMAT_1 = Path(__file__).parent.parent / "cases" / "counterexamples-format-1.json"
FAST = {"axioms": ["equalized_odds"], "effort": "quick"}


def test_format_1_still_opens():
    report = replay(FORMAT_1)
    assert [result.status for result in report] == ["violated"] * 5


def test_saved_cases_are_tried_first_and_kept_once(tmp_path):
    saved = tmp_path / "saved.json"
    rare = rules.uniform_except(lambda instance, k: instance.size > 900)
    first = check(rare, saved=saved, **FAST).results[0]
    content = saved.read_text()
    again = check(rare, saved=saved, seed=9, **FAST).results[0]
    assert (again.cases, again.counterexample) == (1, first.counterexample)
    assert saved.read_text() == content
    check(greedy, saved=saved, axioms=["envy_freeness"])
    assert check(uniform, saved=saved, **FAST).ok
    assert len(json.loads(saved.read_text())["results"]) == 2


def test_a_users_rule_with_a_built_in_name_is_not_mistaken_for_it(tmp_path):
    def uniform(instance, k):
        return greedy(instance, k)

    check(uniform, saved=tmp_path / "saved.json", **FAST)
    with pytest.raises(InputError, match="not a built-in rule"):
        replay(tmp_path / "saved.json")


def test_labels_and_conditions_survive_the_file_and_the_pasted_test(tmp_path):
    labels = ['"""\nraise SystemExit #', ("x", 7)]
    domain = Domain(labels=labels, budget="at_most", whole_budgets=True)
    (result,) = check(greedy, domain=domain, tolerance="1/8", saved=tmp_path / "s.json", **FAST)
    (again,) = replay(tmp_path / "s.json")
    assert again.counterexample == result.counterexample
    pasted = {}
    exec(result.pytest_code, pasted)
    with pytest.raises(AssertionError, match=r"Tolerance: 0\.125"):
        pasted["test_greedy_equalized_odds"]()


def edited(change):
    document = json.loads(FORMAT_1.read_text())
    change(document, document["results"][1])
    return json.dumps(document)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "line 1"),
        ("[]", "Expected `object`"),
        ("[" * 100_000, "nested too deeply"),
        (edited(lambda file, result: file.update(format=3)), "has format 3"),
        (edited(lambda file, result: file.update(results=[])), "no counterexamples"),
        (edited(lambda file, result: result.update(rule="os:system")), "never loaded"),
        (edited(lambda file, result: result.pop("axiom")), r"`axiom` - at `\$.results\[1\]`"),
        (edited(lambda file, result: result["counterexample"]["runs"].pop()), "needs two runs"),
        (edited(lambda file, result: result["counterexample"]["runs"].reverse()), "not a change"),
        (
            edited(lambda file, result: result["counterexample"]["runs"][0].update(k="1e-99999")),
            r"results\[1\]: The budget k",
        ),
    ],
    ids=range(10),
)
def test_a_bad_file_names_the_cause_and_is_left_alone(content, cause, tmp_path):
    (path := tmp_path / "bad.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        replay(path)
    assert path.read_text() == content


def test_a_file_that_is_not_ours_is_never_overwritten(tmp_path):
    (path := tmp_path / "notes.json").write_text('{"precious": true}')
    with pytest.raises(InputError):
        check(greedy, saved=path, instance=Instance({"A": {1: 1}, "B": {"1/2": 1}}))
    assert path.read_text() == '{"precious": true}'
