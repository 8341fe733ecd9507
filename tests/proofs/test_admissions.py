import pytest

import proofs
from allocators import Q
from allocators.admissions import bounds
from proofs.admissions import THEOREMS, counterexamples, decisions, direction, optimality, scores
from proofs.solver import sympy


@pytest.mark.parametrize("theorem", THEOREMS, ids=lambda theorem: theorem.name)
def test_each_derivation_holds_and_is_listed(theorem):
    derivation = theorem.check()
    assert derivation.ok, derivation.failed
    assert proofs.THEOREMS[theorem.name] is theorem


_TABLE_SCORE = scores.table_score
FALSE_VARIANTS = [
    (scores, "table_score", lambda c: _TABLE_SCORE({"fpr": "tpr"}.get(c, c)), "fpr: the objective"),
    (scores, "table_score", lambda c: _TABLE_SCORE(c).subs(scores.m, 1), "Efficiency only"),
    (
        optimality,
        "follows_priority",
        lambda share, score, boundary: sympy.Implies(score > boundary, sympy.Eq(share, 1)),
        "Net of T",
    ),
    (optimality, "blend", lambda gap, other: gap / (gap - other), "It has no gap"),
    (direction, "does_no_harm", lambda before, after: before >= after, "does not widen"),
    (decisions, "certified", lambda L, U, T_L, T_U: (L > T_L, U < T_L), "certified admission"),
    (decisions, "certified", lambda L, U, T_L, T_U: (L > T_U, U <= T_L), "certified denial"),
]


@pytest.mark.parametrize(("module", "name", "false", "step"), FALSE_VARIANTS)
def test_a_false_step_is_rejected(monkeypatch, module, name, false, step):
    monkeypatch.setattr(module, name, false)
    assert step in module.THEOREM.check().failed.text


def test_an_unsound_test_in_the_product_is_caught(monkeypatch):
    monkeypatch.setattr(bounds, "_enclosing", lambda box, grid: grid[-1:])
    assert "sound test's bounds" in decisions.THEOREM.check().failed.text


@pytest.mark.parametrize("position", range(len(counterexamples.CASES)))
def test_a_counterexample_that_shows_nothing_is_rejected(monkeypatch, position):
    claim, problem, shows = counterexamples.CASES[position]
    harmless = problem.replace(capacity=Q(0))
    monkeypatch.setattr(counterexamples, "CASES", [(claim, harmless, shows)])
    assert counterexamples.THEOREM.check().failed.text == claim
