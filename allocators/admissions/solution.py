"""Solving a problem, with a proof that the answer is optimal."""

import math
from dataclasses import dataclass, field

from allocators.admissions.many_groups import lp_optimum
from allocators.admissions.model import Model
from allocators.admissions.priority import Policy, Queue, boundary, dot
from allocators.admissions.problem import Problem
from allocators.admissions.two_groups import TwoGroups, has_priority_form
from allocators.errors import InputError
from allocators.numbers import ZERO, Q


@dataclass(frozen=True)
class Evaluation:
    """A policy, and what it does if the estimates are right."""

    policy: Policy
    cost: Q
    gap: Q
    """The unfairness: the highest group's metric less the lowest's, added up over the metrics."""
    objective: Q
    idle: Q
    metrics: dict[str, dict[str, Q | None]]
    """Metric -> group -> value, or None where the value is undefined."""


@dataclass(frozen=True)
class Solution(Evaluation):
    """An optimal policy, beside the efficiency-only policy and the paper's."""

    problem: Problem
    efficient: Evaluation
    paper: Evaluation | None
    """None where the paper has no policy: for more than two groups, or error-rate balance."""
    advantaged: str | None
    threshold: Q | float | None
    """eta*, from which on the optimum has no gap; `math.inf` if none has. None as for `paper`."""
    multipliers: dict[str, dict[str, Q]]
    """Metric -> group -> the price on its value. These turn efficiency scores into `scores`."""
    scores: tuple[Q, ...] = field(repr=False)
    boundary: Q
    """Types that score above this are admitted, and those below it are denied."""
    lower_bound: Q
    """No policy has a smaller objective, as the multipliers prove. It equals `objective`."""


def solve(problem: Problem) -> Solution:
    """The exact optimum, for any eta."""
    paper, advantaged = None, None
    threshold: Q | float | None = None
    if has_priority_form(problem):
        solver = TwoGroups(problem)
        policy, mu = solver.optimum(problem.eta)
        prices = [solver.multipliers(mu) for _ in problem.metrics]
        efficient, advantaged = solver.efficient, solver.advantaged
        paper = _evaluate(problem, solver.paper_policy(problem.eta))
        threshold = math.inf if solver.parity is None else solver.parity[1]
    else:
        policy, prices = lp_optimum(problem, problem.eta)
        efficient = cheapest_policy(problem)

    best = _evaluate(problem, policy)
    scores, cut, lower_bound = _dual_bound(problem, prices)
    if lower_bound != best.objective or best.idle < 0 or not all(0 <= a <= 1 for a in policy):
        raise ArithmeticError(f"The proof of optimality failed for {problem}. This is a bug.")
    return Solution(
        **vars(best),
        problem=problem,
        efficient=_evaluate(problem, efficient),
        paper=paper,
        advantaged=advantaged,
        threshold=threshold,
        multipliers={m.name: price for m, price in zip(problem.metrics, prices, strict=True)},
        scores=tuple(scores),
        boundary=cut,
        lower_bound=lower_bound,
    )


def optimal_policy(problem: Model) -> Policy:
    """The policy of `solve`, without the rest."""
    if has_priority_form(problem):
        return TwoGroups(problem).optimum(problem.eta)[0]
    return lp_optimum(problem, problem.eta)[0]


def paper_policy(problem: Model) -> Policy:
    """The policy of the paper's Proposition 1, optimal or not."""
    if not has_priority_form(problem):
        raise InputError("The paper's policy is for two groups, and not for error_rate_balance.")
    return TwoGroups(problem).paper_policy(problem.eta)


def cheapest_policy(problem: Problem) -> Policy:
    no_tie_breaks = [ZERO] * len(problem.types)
    return Queue(problem.loads, problem.capacity, problem.efficiency_scores).policy(no_tie_breaks)


def _evaluate(problem: Problem, policy: Policy) -> Evaluation:
    cost, gap = problem.cost(policy), problem.unfairness(policy)
    idle = problem.capacity - dot(problem.loads, policy)
    metrics = {metric.name: metric.values(policy) for metric in problem.metrics}
    return Evaluation(policy, cost, gap, cost + problem.eta * gap, idle, metrics)


def _dual_bound(problem: Problem, prices: list[dict[str, Q]]) -> tuple[list[Q], Q, Q]:
    """The adjusted scores, their boundary, and the least of cost + the priced metrics.

    Prices that add up to 0, with positive part at most eta, never charge more than eta * spread.
    """
    scores, charged_at_zero = problem.efficiency_scores, ZERO
    for metric, price in zip(problem.metrics, prices, strict=True):
        if sum(price.values()) != 0 or sum(map(abs, price.values())) > 2 * problem.eta:
            raise ArithmeticError(f"The multipliers prove nothing for {problem}. This is a bug.")
        scores = [s - shift for s, shift in zip(scores, metric.shifts(price), strict=True)]
        charged_at_zero -= sum([price[group] * metric.targets[group] for group in price], ZERO)
    cut = max(boundary(problem.loads, problem.capacity, scores) or ZERO, ZERO)
    above = sum([w * (s - cut) for w, s in zip(problem.loads, scores, strict=True) if s > cut])
    deny_all = problem.cost([ZERO] * len(scores))
    return scores, cut, deny_all + charged_at_zero - cut * problem.capacity - above
