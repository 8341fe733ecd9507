"""A quick selection of the mutants that `python -m benchmarks theorems` runs."""

import pytest

from benchmarks.proof_mutants import running
from benchmarks.proof_mutants.stand_ins import STAND_INS
from benchmarks.theorems import is_suspect
from proofs.framework import Proof


def test_no_mutant_of_the_implication_passes_as_a_special_case():
    judged = [(mutant, running.judge(mutant)) for mutant in running.mutants("proofs.implication")]
    assert [mutant.change for mutant, verdict in judged if is_suspect(mutant, verdict)] == []
    assert {verdict for _, verdict in judged} >= {running.REJECTED, running.WIDER}


@pytest.mark.parametrize("module", ["proofs.rising_score", "proofs.bounds"])
def test_a_wrong_rule_in_place_of_an_imported_one_is_rejected(module):
    imports = [mutant for mutant in running.mutants(module) if mutant.kind == "import"]
    assert set(map(running.judge, imports)) == {running.REJECTED}


def test_a_special_case_is_reported_if_no_example_stops_it(monkeypatch):
    mutant = next(
        m for m in running.mutants("proofs.implication") if m.change.endswith("taken > 0")
    )
    assert running.judge(mutant) == running.REJECTED
    monkeypatch.setattr(Proof, "_admit", lambda *_: None)
    assert is_suspect(mutant, running.judge(mutant))


def test_every_imported_function_has_a_wrong_version():
    imported = {name for module in running.modules() for name in running.imported_functions(module)}
    assert imported == set(STAND_INS)
