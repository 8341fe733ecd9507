"""An internal error says that it is ours, and an error in the user's code that it is theirs.

A fault of ours is planted by spoiling one of our public classes, from the rule's own file.
"""

from pathlib import Path

import pytest

import axioms

RULES = """
import operator
import axioms

def shares(instance, k):
    return [k / instance.size * (i == 0) for i, _ in enumerate(instance.buckets)]

@axioms.selects
def picks(people, k):
    return people[:k]

@axioms.selects
def lazy(people, k):
    return map(operator.itemgetter("name"), people)

class Stop(BaseException):
    pass

@axioms.axiom
def stops(run):
    raise Stop
    yield
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(RULES)


def require_ours(status, out, err):
    assert (status, out) == (70, "")
    assert "a fault in fairaxioms itself" in err and "TypeError" in err
    assert "Your code" not in err and "The rule" not in err


@pytest.mark.parametrize(
    ("spoilt", "asked"),
    [
        ("Counterexample", "check mine.py:shares --axiom feasibility"),
        ("Counterexample", "check mine.py:shares --axiom feasibility --jobs 2"),
        ("Counterexample", "measure mine.py:shares --axiom feasibility --people 2"),
        ("Run", "check mine.py:picks"),
    ],
)
def test_our_error_beside_the_users_code_is_ours(cli, spoilt, asked):
    Path("mine.py").write_text(f"{RULES}\naxioms.{spoilt}.__init__ = None\n")
    require_ours(*cli(*asked.split(), "--effort", "quick"))


def test_our_error_with_no_code_of_the_users_is_ours(cli, monkeypatch):
    monkeypatch.setattr(axioms.Counterexample, "__init__", None)
    require_ours(*cli("check", "greedy", "--axiom", "equalized_odds", "--jobs", 1))


def test_an_error_in_a_lazy_answer_is_still_the_rules(cli):
    status, out, err = cli("check", "mine.py:lazy", "--axiom", "feasibility")
    assert (status, err) == (1, "")
    assert "KeyError" in out


def test_whatever_an_axiom_raises_is_still_the_users(cli):
    status, _, err = cli("check", "greedy", "--axiom", "mine.py:stops")
    assert status == 2
    assert "mine.py" in err and "fairaxioms itself" not in err
