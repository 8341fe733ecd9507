import math
from itertools import product
from random import Random

from flint import fmpq_poly

from allocators import Q
from axioms import Departure, Domain, LargerBudget
from axioms.symbolic.algebra import Condition, Form, SamplePoint
from axioms.symbolic.roots import between, real_roots
from axioms.symbolic.routes import Route
from axioms.symbolic.solving.finder import Failure, Finder, Question
from axioms.symbolic.solving.process import SolverProcess
from axioms.symbolic.spaces import shape_spaces
from axioms.symbolic.symbol import ANY_SIGN, POSITIVE, sign


def test_roots_are_exact_and_in_order():
    x, close = fmpq_poly([0, 1]), 2 * 10**40 + 1
    roots = sorted(real_roots((x**2 - 2) * (10**40 * x**2 - close) * (x - 1) ** 2 * (x**2 + 1)))
    assert len(roots) == 5
    assert roots[2] == 1
    assert 2 < between(roots[3], roots[4]) ** 2 < Q(close, 10**40)
    assert roots[3] == max(real_roots(3 * x**2 - 6))


def test_between_gives_the_plainest_fraction():
    fractions = sorted({Q(a, b) for b in range(1, 30) for a in range(2 * b)})
    for low, high in product([f for f in fractions if f.denominator < 8], repeat=2):
        if low < high:
            inside = [f for f in fractions if low < f < high]
            assert between(low, high) == min(inside, key=lambda f: f.denominator)


def test_an_evident_sign_holds_at_every_corner_of_its_space():
    rng, settled = Random(0), 0
    for change in (LargerBudget(), Departure(), Departure(with_shares=True)):
        space = list(shape_spaces((2, 2), Domain(), change))[-1 if change.__dict__ else 1]
        finder = Finder(space, None)
        grids = [(1, 2) if v.whole else (0, 1, 2, 3, 4) if v.amount else (0, Q(1, 2), 1)
                 for v in space.variables]  # fmt: skip
        points = [
            SamplePoint(finder.algebra, [Q(rng.choice(g)) for g in grids]) for _ in range(3000)
        ]
        points = [point for point in points if all(map(point.meets, finder.given))]
        instance, k, _ = space.case(Route(finder.algebra, points[0]).variables())
        atoms = [k, instance.size - k, instance.positives, instance.negatives]
        atoms += [n for _, p, size in instance.buckets for n in (p, 1 - p, size)]
        for _ in range(60):
            terms = [math.prod(rng.sample(atoms, rng.randint(1, 3))) for _ in range(2)]
            terms[0] + rng.choice((1, 1, -1)) * terms[1]
        for factor in range(len(finder.algebra.factors)):
            signs = finder.algebra.evident_signs(factor)
            settled += signs != ANY_SIGN
            assert {sign(point.factor(factor)) for point in points} <= signs
    assert settled > 60


def test_a_solver_that_dies_is_undecided_and_is_replaced():
    finder = Finder(next(shape_spaces((2, 1), Domain(), LargerBudget())), None)
    form: Form = finder.algebra.variables[0]
    question = Question(finder.algebra, [Condition((form.powers[0][0],), POSITIVE)], [0], {})
    with SolverProcess() as solver:
        assert solver.solve(question, 6)[0] > 0
        first = solver._child.process
        first.kill()
        first.wait()
        assert solver.solve(question, 6) is Failure.UNDECIDED
        assert solver.solve(question, 6)[0] > 0
        second = solver._child.process
    assert second.poll() is not None
