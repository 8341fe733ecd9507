"""Cost against unfairness as eta grows."""

import heapq
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from allocators.admissions.many_groups import lp_optimum
from allocators.admissions.priority import Policy
from allocators.admissions.problem import Problem
from allocators.admissions.solution import cheapest_policy
from allocators.admissions.two_groups import TwoGroups, has_priority_form
from allocators.numbers import ONE, ZERO, Q


class Point(NamedTuple):
    """The cost and gap of a policy that is optimal at `eta`."""

    eta: Q
    cost: Q
    gap: Q


class Tradeoff(NamedTuple):
    """Optima from the cheapest to the fairest. If `complete`, no corner of the curve is missing."""

    points: tuple[Point, ...]
    complete: bool


def tradeoff(problem: Problem, *, most_points: int = 40) -> Tradeoff:
    """Trace the curve by solving at the slope of each chord, longest chords first."""
    optimum, cheapest, fairest = _solver(problem)

    def point(eta: Q, policy: Policy) -> Point:
        return Point(eta, problem.cost(policy), problem.unfairness(policy))

    def below(left: Point, right: Point) -> Point | None:
        eta = _slope(left, right)
        found = point(eta, optimum(eta))
        return found if found.cost + eta * found.gap < left.cost + eta * left.gap else None

    first, last = point(ZERO, cheapest), point(ZERO, fairest)
    # The fairest policy may cost more than it needs to, so walk towards it until nothing is better.
    points = [first]
    while points[-1].gap > last.gap:
        points.append(below(points[-1], last) or last._replace(eta=_slope(points[-1], last)))

    def chord(left: Point, right: Point) -> tuple[Q, Point, Point]:
        return -(right.cost - left.cost) * (left.gap - right.gap), left, right

    chords = sorted(chord(*ends) for ends in pairwise(points))
    while chords and len(points) < most_points:
        _, left, right = heapq.heappop(chords)
        if middle := below(left, right):
            points.append(middle)
            heapq.heappush(chords, chord(left, middle))
            heapq.heappush(chords, chord(middle, right))
    points.sort(key=lambda found: -found.gap)
    # Among equally cheap policies, only the fairest is on the curve.
    while len(points) > 1 and points[1].cost == points[0].cost:
        del points[0]
    return Tradeoff(tuple(points), not chords)


def _slope(left: Point, right: Point) -> Q:
    return (right.cost - left.cost) / (left.gap - right.gap)


def _solver(problem: Problem) -> tuple[Callable[[Q], Policy], Policy, Policy]:
    """The optimum at any eta, a cheapest policy and a fairest one."""
    if not has_priority_form(problem):
        fairest = lp_optimum(problem, ONE, cost_weight=ZERO)[0]
        return lambda eta: lp_optimum(problem, eta)[0], cheapest_policy(problem), fairest
    solver = TwoGroups(problem)
    fairest = solver.furthest if solver.parity is None else solver.parity[0]
    return lambda eta: solver.optimum(eta)[0], solver.efficient, fairest
