"""Each result is checked, and each fails once one of its steps is falsified."""

import pytest
import sympy

import allocators
from allocators import Q
from proofs import (
    THEOREMS,
    Scope,
    banded,
    border,
    bounds,
    consistency,
    envy,
    implication,
    population,
    ranked,
    reordering,
)

a, k = population.a, banded.k


def swapped(function):
    return lambda *arguments: function(*arguments)[::-1]


# theorem, module, name, its false replacement, words of the step that must reject it
FALSIFIED = [
    ("envy_freeness", envy, "does_not_envy", lambda own, other: own + 1 >= other, "are equal"),
    ("implication", implication, "reduced_budget", lambda: k + implication.gone, "no more than k"),
    ("theorem_1", border, "vector", swapped(border.vector), "The turn"),
    ("theorem_1", border, "threshold_shares", swapped(border.threshold_shares), "A threshold"),
    ("theorem_1", border, "border", lambda i, g: allocators.border(i, g)[::2], "lower hull"),
    ("theorem_2", reordering, "window_start", lambda s0, s1, *_: (s0 + s1) / 2, "one start"),
    ("theorem_2", reordering, "eo_reordered", allocators.eo_ranked, "agree at every corner"),
    (
        "theorem_2",
        reordering,
        "windows",
        lambda d, c: ([p] for p in reordering.pieces(d)),
        "Window 1",
    ),
    ("theorem_3", consistency, "instance_three", lambda two, kept: two, "the share is x"),
    ("theorem_3", consistency, "HALF", sympy.S.One, "so x = y"),
    ("theorem_3", consistency, "budget_two", lambda one, two: k, "common share"),
    ("theorem_4", population, "optimal_shares", lambda: (1, 0, 1, 1 / (2 * a)), "spend the budget"),
    ("theorem_4", population, "instance_two", population.instance_one, "printed proof counts"),
    ("proposition_6", banded, "HALF", sympy.Rational(3, 4), "starts no lower"),
    ("proposition_6", banded, "inner_budget", lambda: k, "k is spent"),
    ("paper_bound", bounds, "cap", lambda size, outside: k / (outside + 2 * size), "only uniform"),
    ("newcomer_bound", bounds, "NEWCOMER", bounds.NEWCOMER._replace(probability=1), "signature"),
    (
        "newcomer_bound",
        bounds,
        "newcomer_bound",
        lambda: k * bounds.P / (bounds.P + bounds.N),
        "bounds the",
    ),
    ("ranked_step", ranked, "new_labels", swapped(ranked.new_labels), "signature's x"),
    ("ranked_step", ranked, "eo_ranked", allocators.eo_reordered, "The real eo_ranked"),
    ("ranked_step", ranked, "eo_ranked", allocators.eo_mixture, "The real eo_ranked"),
    ("ranked_step", ranked, "eo_ranked", allocators.uniform, "The real eo_ranked"),
]
FIRST_PAPER = sorted({row[0] for row in FALSIFIED})


@pytest.mark.parametrize("name", FIRST_PAPER)
def test_it_is_checked_and_summarised_in_just_the_scopes_it_has(name):
    result = THEOREMS[name].check()
    assert result.ok, result.failed
    assert [bool(text) for text in result.summary] == [result.count(s) > 0 for s in Scope]


@pytest.mark.parametrize(
    ("name", "module", "part", "false", "step"),
    FALSIFIED,
    ids=[f"{row[0]}-{row[2]}" for row in FALSIFIED],
)
def test_a_falsified_step_is_rejected(monkeypatch, name, module, part, false, step):
    monkeypatch.setattr(module, part, false)
    result = THEOREMS[name].check()
    assert result.status == "failed"
    assert step in result.failed.text


def test_every_result_has_a_falsified_variant():
    ours = [
        n for n, t in THEOREMS.items() if not t.derive.__module__.startswith("proofs.admissions")
    ]
    assert sorted(ours) == FIRST_PAPER


def test_theorem_4_refutes_the_printed_steps():
    refuted = [s for s in THEOREMS["theorem_4"].check().steps if s.method == "counterexample"]
    assert [s.formula.split(" = ")[-1] for s in refuted[:2]] == ["2*a^2 + 2*a", "1/(a + 1)"]
    assert all(s.evidence.startswith("false at a = ") for s in refuted)


def test_the_recursion_agrees_with_the_rule_at_every_fico_corner(fico):
    assert reordering.agrees_with_rule(fico)


def test_no_window_fits_if_the_border_is_above_the_curve():
    diagonal, bent = [(Q(0), Q(0)), (Q(1), Q(1))], [(Q(0), Q(0)), (Q(1), Q(0)), (Q(1), Q(1))]
    with pytest.raises(ValueError, match="not below"):
        list(reordering.windows(diagonal, bent))
