"""The exact optimum for any eta when one metric is compared between two groups.

The gap G is the first group's metric less the second's. For |mu| <= eta, cost + mu * G is a lower
bound on the objective, and a priority policy minimises it. The solver finds the mu that is tight.
"""

from functools import cached_property

from allocators.admissions.model import Model
from allocators.admissions.priority import Policy, Queue
from allocators.numbers import HALF, ONE, ZERO, Q


def has_priority_form(problem: Model) -> bool:
    """Whether `TwoGroups` can solve the problem: it has at most one gap to penalise."""
    metrics = problem.metrics
    return len(metrics) <= 1 and all(len(metric.compared) <= 2 for metric in metrics)


class TwoGroups:
    """With no metric, or fewer than two groups that have one, the gap is always 0."""

    def __init__(self, problem: Model) -> None:
        self.problem = problem
        self.pair = [g for m in problem.metrics if len(m.compared) == 2 for g in m.compared]
        self.pull = [ZERO] * len(problem.types)
        """What one more slot for each type adds to the gap."""
        if self.pair:
            self.pull = problem.metrics[0].shifts(self.multipliers(ONE))
        self._lean = {1: self.pull, 0: [ZERO] * len(self.pull), -1: [-e for e in self.pull]}
        """Tie breaks that make the gap largest (1) or smallest (-1)."""

        queue = self._queue(problem.efficiency_scores)
        least, most = queue.policy(self._lean[-1]), queue.policy(self._lean[1])
        self.sign = 1 if self.gap(least) > 0 else -1 if self.gap(most) < 0 else 0
        """+1 or -1 if the first or second group is ahead under every cheapest policy, else 0."""
        self.efficient = least if self.sign > 0 else most if self.sign else self._mix(most, least)
        """The efficiency-only policy: of the cheapest policies, one with the smallest gap."""

    @property
    def advantaged(self) -> str | None:
        return self.pair[self.sign < 0] if self.sign else None

    def multipliers(self, mu: Q) -> dict[str, Q]:
        return dict(zip(self.pair, (mu, -mu), strict=False))

    def gap(self, policy: Policy) -> Q:
        if not self.pair:
            return ZERO
        first, second = (self.problem.metrics[0].value(group, policy) for group in self.pair)
        assert first is not None and second is not None
        return first - second

    def scores(self, mu: Q) -> list[Q]:
        """The adjusted scores of Table 1, with mu = sign * eta."""
        if not self.pair:
            return self.problem.efficiency_scores
        shifts = self.problem.metrics[0].shifts(self.multipliers(mu))
        return [s - shift for s, shift in zip(self.problem.efficiency_scores, shifts, strict=True)]

    def paper_policy(self, eta: Q) -> Policy:
        """Proposition 1's rule: fill all the capacity by falling adjusted score."""
        queue = self._queue(self.scores(self.sign * eta), admit_negative=True)
        return queue.policy(self._lean[-self.sign])

    def optimum(self, eta: Q) -> tuple[Policy, Q]:
        """An optimal policy, and the mu that proves it."""
        if not self.sign:
            return self.efficient, ZERO
        policy = self._queue(self.scores(self.sign * eta)).policy(self._lean[-self.sign])
        if self.sign * self.gap(policy) > 0:
            return policy, self.sign * eta
        assert self.parity is not None
        return self.parity[0], self.sign * self.parity[1]

    @cached_property
    def furthest(self) -> Policy:
        """The cheapest of the policies that move the gap furthest from the advantaged group."""
        return self._queue(self._lean[-self.sign]).policy(self.problem.efficiency_scores)

    @cached_property
    def parity(self) -> tuple[Policy, Q] | None:
        """The cheapest policy with no gap, and eta*: the least eta at which it is optimal."""
        sign, cost = self.sign, self.problem.cost
        if not sign:
            return self.efficient, ZERO
        short, past = self.efficient, self.furthest
        if sign * self.gap(past) > 0:
            return None
        while True:
            # The weight at which the policies on either side of parity are equally good.
            eta = (cost(past) - cost(short)) / (sign * (self.gap(short) - self.gap(past)))
            queue = self._queue(self.scores(sign * eta))
            least = queue.policy(self._lean[-sign])
            if sign * self.gap(least) > 0:
                short = least
                continue
            most = queue.policy(self._lean[sign])
            if sign * self.gap(most) > 0:
                return self._mix(least, most), eta
            past = most

    def _queue(self, scores: list[Q], admit_negative: bool = False) -> Queue:
        return Queue(self.problem.loads, self.problem.capacity, scores, admit_negative)

    def _mix(self, one: Policy, other: Policy) -> Policy:
        """The blend with no gap of two policies on either side of parity."""
        gap_one, gap_other = self.gap(one), self.gap(other)
        part = HALF if gap_one == gap_other else gap_other / (gap_other - gap_one)
        return tuple(a if a == b else b + part * (a - b) for a, b in zip(one, other, strict=True))
