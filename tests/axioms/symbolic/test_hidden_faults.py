from axioms.symbolic.symbol import Symbol
from benchmarks.hidden_faults import verdicts


def test_no_rule_with_a_hidden_fault_is_proved():
    found = list(verdicts(range(60)))
    assert [one.condition for one, *said in found if "proved" in said] == []
    assert sum(proof == "violated" for _, proof, _ in found) > 20


def test_the_rules_do_catch_a_weak_guard(monkeypatch):
    monkeypatch.setattr(Symbol, "__hash__", object.__hash__)
    assert any(proof == "proved" for _, proof, _ in verdicts(range(100)))
