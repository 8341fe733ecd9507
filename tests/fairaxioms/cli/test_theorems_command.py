import json

import pytest
import sympy

import proofs
from proofs import envy


@pytest.fixture
def two_theorems(monkeypatch):
    few = {name: proofs.THEOREMS[name] for name in ("envy_freeness", "newcomer_bound")}
    monkeypatch.setattr(proofs, "THEOREMS", few)


def test_one_line_each_and_additions_are_marked(cli, two_theorems):
    status, out, _ = cli("theorems")
    _, first, second = out.split("\n\n")[0].splitlines()
    assert status == 0
    assert first.split()[:5] == ["envy_freeness", "checked", "3", "0", "1"]
    assert "not in the paper" in second
    assert "not in the paper" not in first


def test_a_name_shows_the_derivation(cli):
    status, out, _ = cli("theorems", "Theorem 4")
    assert status == 0
    for words in (
        "[assumption]",
        "does not follow:",
        "impossible:",
        "For all parameters: the whole",
    ):
        assert words in out


@pytest.mark.parametrize(
    ("cited", "name"), [("lemma_5", "theorem_2"), ("Table 1", "admissions_table_1")]
)
def test_a_result_is_found_by_the_papers_name_for_it(cli, cited, name):
    assert cli("theorems", cited)[1].startswith(f"{name}:")


def test_json(cli):
    printed = json.loads(cli("theorems", "envy-freeness", "--format", "json")[1])
    (result,) = printed["theorems"]
    assert printed["ok"] is True
    assert result["status"] == "checked"
    assert {step["scope"] for step in result["steps"]} == {"all_parameters", "prose"}


@pytest.mark.parametrize(
    ("claim", "word", "exit_status"),
    [(lambda s, t: s + 1 >= t, "failed", 1), (lambda s, t: sympy.exp(s) >= t, "undecided", 3)],
)
def test_a_shortfall_sets_the_exit_status(cli, two_theorems, monkeypatch, claim, word, exit_status):
    monkeypatch.setattr(envy, "does_not_envy", claim)
    status, out, _ = cli("theorems")
    assert (status, out.splitlines()[1].split()[1]) == (exit_status, word)
    status, out, _ = cli("theorems", "envy_freeness")
    assert (status, word.upper() in out, "For all parameters:" in out) == (exit_status, True, False)


def test_an_unknown_name(cli):
    status, _, err = cli("theorems", "newcomer_bond")
    assert status == 2
    assert "Did you mean 'newcomer_bound'" in err


def test_print_shows_what_the_command_shows(cli):
    result = proofs.THEOREMS["balinski_young"].check()
    assert f"{result}\n" == cli("theorems", "balinski_young")[1]
    assert "Status: checked" in str(result)
    assert repr(result) == "<derivation of balinski_young: checked; print it to see the steps>"
