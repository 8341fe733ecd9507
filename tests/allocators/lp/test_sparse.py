from random import Random

import pytest

from allocators import Q
from allocators.lp import sparse
from allocators.lp.constraints import Conflict, Constraint, Optimum, Undecided
from allocators.lp.elimination import Elimination, dot
from allocators.lp.floating import FloatProgram
from allocators.lp.sparse import maximise, satisfy


def random_program(seed):
    rng = Random(seed)
    variables = rng.sample(range(50), rng.randint(1, 5))

    def vector():
        chosen = rng.sample(variables, rng.randint(1, len(variables)))
        return {v: Q(rng.choice([-3, -2, -1, 1, 2, 3]), rng.randint(1, 3)) for v in chosen}

    box = [Constraint({v: Q(sign)}, Q(3)) for v in variables for sign in (1, -1)]
    rows = [Constraint(vector(), Q(rng.randint(-4, 3)), rng.random() < 0.25) for _ in range(5)]
    return vector(), rows + box


def combined(objective, constraints, weights):
    """The objective plus the weighted constraints, which must be a constant."""
    terms, constant = dict(objective), 0
    for index, weight in weights.items():
        assert weight > 0 or (weight < 0 and constraints[index].equal)
        constant += weight * constraints[index].constant
        for variable, coefficient in constraints[index].terms.items():
            terms[variable] = terms.get(variable, 0) + weight * coefficient
    assert not any(terms.values())
    return constant


def assert_proved(objective, constraints, found):
    if isinstance(found, Conflict):
        assert combined({}, constraints, found.weights) < 0
    else:
        assert all(constraint.holds(found.point) for constraint in constraints)
        assert dot(objective, found.point) == found.value
        assert combined(objective, constraints, found.weights) == found.value


@pytest.mark.parametrize("advice", ["honest", "none", "random"])
def test_every_answer_carries_its_proof_whatever_the_solver_suggests(advice, monkeypatch):
    kinds = set()
    for seed in range(60):
        objective, constraints = random_program(seed)
        if advice != "honest":
            size = len(sparse.variables_of(objective, constraints))
            tight = Random(seed).sample(range(len(constraints)), size)
            monkeypatch.setattr(
                FloatProgram, "tight", lambda _, tight=tight: tight if advice == "random" else None
            )
        found = maximise(objective, constraints)
        assert_proved(objective, constraints, found)
        kinds.add(type(found))
    assert kinds == {Optimum, Conflict}


def test_a_conflict_needs_each_of_its_constraints():
    conflicts = 0
    for seed in range(30):
        constraints = random_program(seed)[1]
        if isinstance(found := satisfy(constraints), Conflict):
            conflicts += 1
            for dropped in found.weights:
                rest = [constraints[index] for index in found.weights if index != dropped]
                point = satisfy(rest)
                assert all(constraint.holds(point) for constraint in rest)
    assert conflicts > 5


@pytest.mark.parametrize("gap", [Q(1, 10**30), Q(0), -Q(1, 10**30)])
def test_a_gap_that_floats_cannot_see_decides(gap):
    constraints = [
        Constraint({0: Q(1), 1: Q(1)}, Q(-1), True),
        Constraint({0: Q(1)}, -Q(1, 3)),
        Constraint({1: Q(1)}, -Q(2, 3) - gap),
    ]
    found = maximise({0: Q(1)}, constraints)
    assert isinstance(found, Conflict) == (gap > 0)
    assert_proved({0: Q(1)}, constraints, found)


def test_numbers_beyond_floats_are_solved():
    huge = Q(10**400)
    constraints = [Constraint({0: -huge, 1: Q(1)}, huge**2), Constraint({1: Q(1)}, Q(0), True)]
    assert maximise({0: huge}, constraints).value == huge**2


def test_exact_steps_have_a_limit(monkeypatch):
    monkeypatch.setattr(FloatProgram, "tight", lambda _: None)
    monkeypatch.setattr(sparse, "MAX_WORK", 0)
    with pytest.raises(Undecided):
        maximise({0: Q(1)}, [Constraint({0: Q(-1)}, Q(1))])


def test_a_singular_matrix_is_refused():
    with pytest.raises(ZeroDivisionError):
        Elimination({0: {0: Q(1), 1: Q(2)}, 1: {0: Q(2), 1: Q(4)}})
