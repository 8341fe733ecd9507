import pytest
import sympy

from allocators import Q
from axioms.families.printing import show
from proofs import Proof, Scope, Summary, Theorem, solver
from proofs.framework import FalseStepError, number, reals, symbolic

a, b = reals("a b")


def run(derive):
    return Theorem("example", "", "", Summary(), derive).check()


def under(*facts, then, **examples):
    def derive(proof):
        with proof.assuming("", *facts, **examples):
            then(proof)

    return derive


@pytest.mark.parametrize(
    ("derive", "cause"),
    [
        (lambda p: p.equal("", (a + b) ** 2, a**2 + b**2), "differ by 2*a*b"),
        (lambda p: p.holds("", a**2 > 0), "false at a = 0"),
        (lambda p: p.rejects("", a**2 >= 0), "it holds"),
        (lambda p: p.equal("", a * 0.5, a / 2), "Float"),
        (lambda p: p.equal("", 0.5, sympy.S.Half), "float"),
        (lambda p: p.holds("", a**2 > -0.5 + a / 100), "Float"),
        (lambda p: p.holds("", 1 < 2), "bool"),
        (lambda p: p.holds("", a**2), "not a condition"),
        (lambda p: p.equal("", a / 0, a / 0), "undefined"),
        (lambda p: p.equal("", (a**2 - 1) / (a - 1), a + 1), "divisor a - 1 is zero"),
        (under(a > 0, a < 0, then=lambda p: p.holds("", a > 5)), "contradict"),
        (under(a > 0.5, then=lambda p: p.holds("", a > 0)), "Float"),
        (lambda p: p.solves("", [sympy.Eq(a * b, 0)], {a: 0}), "another solution"),
        (lambda p: p.solves("", [sympy.Eq(2 * a, b)], {a: b}), "not a solution"),
        (under(a > 0, then=lambda p: p.holds("", (a < 0) >> (b > 5))), "premise never holds"),
        (under(a > 0, then=lambda p: p.contradicts("", a < 1)), "possible at a ="),
        (under(a > 0, then=lambda p: p.contradicts("", a**2 + b < b)), "whatever is assumed"),
        (under(a > 0, then=lambda p: p.holds("", a > 1, using=[a > 2])), "neither assumed"),
        (under(a > 2, b > 0, then=lambda p: p.holds("", a > 1, using=[b > 0])), "false at"),
        (under(a > 1, such_as="a = 1/2", then=lambda p: None), "rule out the example at a = 1/2"),
        (under(a > 0, such_as="a = 1", then=under(a > 2, then=lambda p: None)), "rule out"),
        (under(a < b, edges="a = 0; a = b", then=lambda p: None), "rule out the example at a = b"),
        (lambda p: p.rejects("", a > 1, at="a = 2"), "it holds"),
        (lambda p: p.for_each("", [], bool, bounds="none"), "no case"),
        (lambda p: p.for_each("", [1, 0], bool, bounds="two"), "false for 0"),
        (lambda p: p.for_each("", [1], str, bounds="one"), "false for 1"),
        (lambda p: symbolic(0.5), "float"),
    ],
)
def test_a_bad_step_fails_with_its_cause(derive, cause):
    result = run(derive)
    assert (result.ok, result.status) == (False, "failed")
    assert cause in result.failed.failure


def test_assumptions_end_with_their_block():
    proof = Proof()
    with proof.assuming("", a > 1):
        proof.holds("", shown := 1 / a < 1)
    with pytest.raises(FalseStepError, match="false at"):
        proof.holds("", a > 1)
    with pytest.raises(FalseStepError, match="neither assumed nor shown"):
        proof.holds("", (a > 1) | (a < 0), using=[shown])
    with pytest.raises(FalseStepError, match="divisor"):
        proof.equal("", (a + 1) / a, 1 + 1 / a)


def test_steps_are_counted_in_their_scope_and_assumptions_not_at_all():
    def derive(proof):
        with proof.assuming("", a > 0), proof.bounded("one bucket"):
            proof.holds("", 2 * a > a)
        proof.equal("", a * (b + 1), a * b + a)
        proof.rejects("", a > b)
        proof.prose("")

    result = run(derive)
    assert result.ok
    assert [result.count(scope) for scope in Scope] == [2, 1, 1]


def test_prose_alone_is_not_a_check():
    assert not run(lambda proof: proof.prose("It is clear.")).ok


def test_what_z3_cannot_express_is_undecided():
    result = run(lambda proof: proof.holds("", sympy.exp(a) >= 1 + a))
    assert (result.ok, result.status) == (False, "undecided")


def test_declared_properties_of_symbols_reach_z3():
    n = sympy.Symbol("n", integer=True, positive=True)
    assert solver.find_values([n**2 < 5, sympy.Ne(n, 1)]) == {"n": "2"}
    assert solver.find_values([2 * n - a < 1, sympy.Eq(a, 0)]) is None


@pytest.mark.parametrize(
    ("formula", "printed"),
    [
        (b - a, "b - a"),
        (-a - 2 * (b - a) ** 2 / 3, "-a - 2*(b - a)^2/3"),
        (sympy.Add(a, 1 - b, evaluate=False), "a + (1 - b)"),
        ((a >= 0) & (a < b), "0 <= a < b"),
        ((a >= 0) & (b >= 0), "a >= 0  and  b >= 0"),
    ],
)
def test_formulas_are_printed_as_people_write_them(formula, printed):
    assert show(formula) == printed


def test_numbers_cross_into_sympy_and_back_exactly():
    assert symbolic(Q(1, 3)) == sympy.Rational(1, 3)
    assert number(a / 7, {a: Q(1, 3)}) == Q(1, 21)
    with pytest.raises(FalseStepError):
        number(a / 7)
