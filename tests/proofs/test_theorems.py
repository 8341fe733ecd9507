"""Each result is checked, and each fails once one of its steps is falsified."""

import pytest
import sympy

import allocators
from allocators import Q
from allocators.apportionment import Method, hamilton
from allocators.rules import reordered
from proofs import (
    THEOREMS,
    Scope,
    balinski_young,
    banded,
    border,
    bounds,
    consistency,
    envy,
    implication,
    one_leaver,
    population,
    ranked,
    reordering,
    rising_score,
    windows,
)
from proofs.framework import reals

a, k = population.a, banded.k
FLOOR = one_leaver.ROWS[0]
FLAWLESS = Method(hamilton, breaks={})


def swapped(function):
    return lambda *arguments: function(*arguments)[::-1]


# theorem, module, name, its false replacement, words of the step that must reject it
FALSIFIED = [
    ("envy_freeness", envy, "does_not_envy", lambda own, other: own + 1 >= other, "are equal"),
    ("implication", implication, "reduced_budget", lambda: k + implication.gone, "the budget k'"),
    ("implication", implication, "reduced_budget", lambda: k / 2, "the budget k'"),
    ("theorem_1", border, "vector", swapped(border.vector), "The turn"),
    ("theorem_1", border, "threshold_shares", swapped(border.threshold_shares), "A threshold"),
    ("theorem_1", border, "border", lambda i, g: allocators.border(i, g)[::2], "lower hull"),
    ("theorem_2", windows, "window_start", lambda s0, s1, *_: (s0 + s1) / 2, "one start"),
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
    ("proposition_6", banded, "HALF", sympy.Rational(3, 4), "gets low"),
    ("proposition_6", banded, "inner_budget", lambda: k, "k is spent"),
    ("proposition_6", banded, "eo_banded", allocators.uniform, "The real eo_banded"),
    ("one_leaver_bound", one_leaver, "ROWS", (2 * FLOOR.lhs <= FLOOR.rhs,) * 3, "Together"),
    # Without another group's negatives, their common rate can fall.
    (
        "one_leaver_bound",
        one_leaver,
        "ROWS",
        (FLOOR, one_leaver.row(one_leaver.u, 0), FLOOR),
        "u alone",
    ),
    ("score_monotonicity", rising_score, "AFTER", rising_score.BEFORE, "Run 1"),
    ("score_monotonicity", rising_score, "MOST_AFTER", Q(5, 6), "at most 5/6"),
    ("score_monotonicity", rising_score, "WITNESS", (Q(1, 2),) * 4, "a whole share"),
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
    ("balinski_young", balinski_young, "K", 8, "Suppose that"),
    ("balinski_young", balinski_young, "BEFORE", (1503, 199, 199, 199), "In run 1"),
    ("balinski_young", balinski_young, "AFTER", (798, 398, 102, 102), "In run 2"),
    # The same seats are forced, but the last party has grown faster than the first.
    ("balinski_young", balinski_young, "AFTER", (798, 399, 97, 106), "multiplied by more"),
    ("balinski_young", balinski_young, "lower_quota", lambda *_: [], "In run 1"),
    ("balinski_young", balinski_young, "upper_quota", lambda *_: [], "In run 2"),
    ("balinski_young", balinski_young, "size_order", lambda *_: [], "In run 1"),
    ("balinski_young", balinski_young, "whole_numbers", reals, "In run 1"),
    (
        "balinski_young",
        balinski_young,
        "growth_monotonicity",
        lambda s, t: t[0] <= s[0],
        "So growth",
    ),
    ("balinski_young", balinski_young, "METHODS", {"": FLAWLESS}, "Each built-in method"),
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


def test_theorem_2_fails_if_both_algorithms_follow_the_diagonal(monkeypatch):
    diagonal = ((Q(0), Q(0)), (Q(1), Q(1)))
    monkeypatch.setattr(reordering, "maximum_curve", lambda _: diagonal)
    monkeypatch.setattr(reordered, "maximum_curve", lambda _: diagonal)
    assert reordering.agrees_with_rule(reordering.EXAMPLE)
    assert not reordering.is_optimal_and_monotone(reordering.EXAMPLE)
    assert "no more efficient" in THEOREMS["theorem_2"].check().failed.text


def test_theorem_4_ends_in_its_contradiction():
    last = THEOREMS["theorem_4"].check().steps[-1]
    assert (last.method, last.formula.split(" >= ")[-1]) == ("contradiction", "a*alpha")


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
