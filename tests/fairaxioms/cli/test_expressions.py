"""--call and --refuses."""

import inspect
import json
import pickle
import shlex
import textwrap

import cloudpickle
import pytest

from fairaxioms.jobs.expressions import Expression
from fairaxioms.jobs.requests import Request

QUICK = "--effort", "quick"
POLICY = """
class TooFew(Exception):
    pass

def best(people, k):
    print("ranking")
    if k == len(people):
        raise TooFew
    return sorted(people, key=lambda person: -person["score"])[:k]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "call_policy.py").write_text(POLICY)
    (tmp_path / "call_kit").mkdir()
    (tmp_path / "call_kit" / "__init__.py").write_text("")
    (tmp_path / "call_kit" / "order.py").write_text("def flip(rows): return rows[::-1]")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def function(text, **options):
    return Expression("--call", text).function(["people", "k", "seed", "rng"], **options)


@pytest.mark.parametrize(
    ("text", "parameters"),
    [
        ("people[:k]", "people k"),
        ("sorted(people, key=lambda k: k['score'])", "people"),
        ("[rng for rng in people][:k]", "people k"),
        ("[rng.choice(people) for _ in range(k)]", "people k rng"),
        ("random.Random(seed).sample(range(9), k)  # A lottery.", "people k seed"),
    ],
)
def test_the_function_has_the_parameters_that_the_expression_uses(text, parameters):
    assert list(inspect.signature(function(text)).parameters) == parameters.split()


def test_columns_come_before_builtins_and_modules_and_survive_pickling():
    made = function("math.floor(gpa) >= id + code", columns=["gpa", "id", "code", "unused"])
    again = pickle.loads(cloudpickle.dumps(made))
    assert [again({"gpa": gpa, "id": 1, "code": 2}) for gpa in (2.9, 3.1)] == [False, True]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--call", "people[:k]] + 1"], "--call, column 11: this is not a Python expression"),
        (["--call", "people[:k] + peple"], "column 14: 'peple' is not people, k, seed, rng"),
        (["--call", "heapq.nlarges(k, people)"], "no 'nlarges'. Did you mean nlargest?"),
        (["--call", " "], "--call needs an expression"),
        (["--call", "people[:k]", "greedy"], "RULE is a file.py"),
        (["--call", "people[:k]", "--command", "cat"], "not both"),
        (["--call", "people[:k]", "--refuses", "Nothing"], "--refuses Nothing: there is no such"),
        (["--call", "people[:k]", "--refuses", "math.pi"], "exception classes"),
        (["greedy", "--refuses", "ValueError", *QUICK], "axioms.assume"),
    ],
)
def test_bad_input_gets_one_error(cli, arguments, words):
    status, out, err = cli("check", *arguments)
    assert (status, out) == (2, "") and words in err and "Traceback" not in err


def test_a_violation_can_be_pasted_and_replayed(cli):
    text = "best(call_kit.order.flip(people), len(people) - k)"
    rule = "call_policy.py", "--call", text, "--refuses", "TooFew"
    status, out, _ = cli("check", *rule, "--axiom", "feasibility", "--saved", "s.json", *QUICK)
    assert status == 1 and f"{text} breaks feasibility" in out

    pasted = textwrap.dedent(out.partition("A test to paste:\n")[2]).partition("\n    )")[0]
    names = {}
    exec(f"{textwrap.dedent(pasted)}\n    )", names)
    with pytest.raises(AssertionError, match="breaks feasibility"):
        names["test_my_rule_feasibility"]()

    status, _, err = cli("replay", "s.json")
    assert status == 2 and f"--call {shlex.quote(text)}" in err
    assert "still violated" in cli("replay", "s.json", *rule)[1]
    assert "this case passes" in cli("replay", "s.json", "--call", "people[:k]")[1]


def test_workers_get_the_file_the_refusals_and_the_constants(cli):
    text = "best([p for p in people if p['score'] != 0.4173], k)"
    rule = "call_policy.py:best", "--call", text, "--refuses", "TooFew", "--format", "json"
    axioms = "--axiom", "feasibility", "--axiom", "resource_monotonicity"
    status, out, err = cli("check", *rule, *axioms, *QUICK, "--jobs", "2")
    broken, kept = json.loads(out)["results"]
    assert status == 1 and broken["status"] == "violated"
    assert 0.4173 in [row["score"] for row in broken["counterexample"]["runs"][0]["rows"]]
    assert kept["status"] == "not_found" and "refused with TooFew" in kept["scope"]
    assert err.count("Held back") == 1 and "ranking" not in err


def test_an_expression_can_be_proved_and_measured(cli):
    rule = "--call", "people[-k:]", "--axiom", "feasibility", "--people", "2", *QUICK
    status, out, _ = cli("prove", *rule, "--scores", "1,2")
    assert status == 1 and "people[-k:] breaks feasibility" in out
    status, out, _ = cli("measure", "greedy", *rule, "--format", "json")
    assert status == 0 and "people[-k:]" in out and "greedy" in out


def test_an_axiom_about_a_column_is_a_name_and_not_code():
    axioms = ["helps:gpa", "floor:sex=F:0.3", "cap.py:mine", "ignores:setup.py"]
    assert Request("cap:rule", {"axioms": axioms}).code() == ["cap:rule", "cap.py:mine"]
