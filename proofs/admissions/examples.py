"""Small problems in which a type's efficiency score is its p, and its failure chance 1 - p."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from allocators import Q, exact
from allocators.admissions import Problem, Solution
from allocators.admissions.priority import Policy

SOURCE = "Zhang, Shi and Ward"
GRID_BOUNDS = "three types with p in {1/4, 1/2, 3/4}, for each criterion"


def example(criterion: str, people: str, capacity: Any, eta: Any = 0, **more: Any) -> Problem:
    """`people` is like "A 1 1/2, B 2 0 0 1": each type's group, rate, p and perhaps interval."""
    keys = ("group", "rate", "p", "p_low", "p_high")
    return Problem(
        criterion=criterion,
        types=[{"stay": 1, **dict(zip(keys, x.split(), strict=False))} for x in people.split(",")],
        capacity=capacity,
        eta=eta,
        failure=(0, 1),
        cost_admit=(0, 0),
        cost_deny=(1, 0),
        **more,
    )


def numbers(text: str) -> tuple[Q, ...]:
    return tuple(map(exact, text.split()))


def with_true_p(problem: Problem, chances: tuple[Q, ...]) -> Problem:
    pairs = zip(problem.types, chances, strict=True)
    return problem.replace(
        types=[{"group": x.group, "rate": x.rate, "stay": x.stay, "p": p} for x, p in pairs]
    )


def below_threshold(found: Solution) -> bool:
    """Whether eta < eta*."""
    return found.threshold is not None and found.problem.eta < found.threshold


def corners(problem: Problem) -> Iterator[Problem]:
    """The problems in which every p is at an end of its interval."""
    for chances in product(*((x.p_low, x.p_high) for x in problem.types)):
        yield with_true_p(problem, chances)


def extreme_policies(problem: Problem) -> Iterator[Policy]:
    """The vertices of the set of policies: at most one type is split, to fill the capacity."""
    for whole in product((Q(0), Q(1)), repeat=len(problem.types)):
        room = problem.capacity - sum(w * a for w, a in zip(problem.loads, whole, strict=True))
        if room >= 0:
            yield whole
            for index, load in enumerate(problem.loads):
                if not whole[index] and room < load:
                    yield (*whole[:index], room / load, *whole[index + 1 :])


def least_priced_cost(problem: Problem, mu: Q) -> Q:
    """The least cost + mu * gap, by trying every vertex. For |mu| <= eta no objective is lower."""
    (metric,) = problem.metrics

    def priced(policy: Policy) -> Q:
        first, second = metric.values(policy).values()
        assert first is not None and second is not None
        return problem.cost(policy) + mu * (first - second)

    return min(map(priced, extreme_policies(problem)))


def grid(eta: Any) -> Iterator[Problem]:
    """The problems of GRID_BOUNDS, each p within 1/8."""
    chances = [f"{p} {p - Q(1, 8)} {p + Q(1, 8)}" for p in numbers("1/4 1/2 3/4")]
    for criterion in ("statistical", "fpr", "tpr", "resource"):
        for x, y, z in product(chances, repeat=3):
            yield example(criterion, f"A 1 {x}, A 2 {y}, B 2 {z}", "5/2", eta)
