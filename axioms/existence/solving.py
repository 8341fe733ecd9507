"""The two searches: for the smallest clash, and for the best ratio."""

from collections.abc import Sequence
from typing import NamedTuple

from allocators import Q
from allocators.lp.constraints import Conflict, Optimum, Vector
from allocators.lp.sparse import maximise, satisfy
from allocators.numbers import ONE, ZERO
from axioms.core.axiom import Axiom
from axioms.core.runs import Problem
from axioms.existence.certificate import RowCertificate
from axioms.existence.cores import Claim
from axioms.existence.linear import as_constraint
from axioms.existence.program import Program, Progress, Subprogram
from axioms.existence.rows import RATIO
from axioms.existence.table import TableRule
from axioms.existence.universe import Universe

_STARTS = 3  # Clashes to cut down, in search of the shortest proof.


class ClashSearch:
    """Adds one person at a time until the rows conflict.

    `cleared` is the most people known to have no clash, and stays valid after an interruption.
    """

    def __init__(
        self, axioms: Sequence[Axiom], universe: Universe, all_orders: bool = False
    ) -> None:
        self.cleared = 1
        self.program = Program(axioms, universe, all_orders=all_orders)
        self._claim = Claim(axioms, universe)

    def run(self, progress: Progress) -> RowCertificate | None:
        while self.cleared < self._claim.universe.people:
            self.program.grow(progress)
            parts, starts = self.program.parts(), []
            for done, part in enumerate(parts.values()):
                progress(f"seeking a clash with {self.program.people} people", done, len(parts))
                starts += self._clashing_runs(part)
            if starts:
                found = map(self._claim.certificate, sorted(starts, key=len)[:_STARTS])
                return min(found, key=lambda one: (len(one.runs), len(one.steps)))
            self.cleared += 1
        return None

    def _clashing_runs(self, part: Subprogram) -> list[list[Problem]]:
        found = maximise({}, part.constraints)
        if isinstance(found, Optimum):
            return []
        runs = self.program.writer.runs
        # Small runs make a short proof. Of two mirror images, the one that came first is cheaper.
        sizes = [run.instance.size**2 + Q(number, len(runs)) for number, run in enumerate(runs)]
        costs = [sum((sizes[number] for number in about), ZERO) for about in part.runs]
        small = satisfy(part.constraints, costs)
        assert isinstance(small, Conflict)
        return [self.program.problems(part, one.weights) for one in (small, found)]


class BestRatio(NamedTuple):
    value: Q
    by_budget: tuple[Q, ...] | None
    certificate: RowCertificate
    table: TableRule


def best_ratio(
    axioms: Sequence[Axiom], universe: Universe, all_orders: bool, progress: Progress
) -> BestRatio:
    """The best worst-case ratio to the fair optimum. The axioms must not clash on the universe."""
    program = Program(axioms, universe, ratio=True, all_orders=all_orders)
    while program.people < universe.people:
        program.grow(progress)
    parts, optima, point = program.parts(), dict[int | None, Optimum](), dict[int, Q]()
    for k, part in parts.items():
        what = "every budget" if k is None else f"k = {k}"
        progress(f"finding the ratio at {what}", k or 0, len(parts))
        best = maximise({} if k == 0 else {RATIO: ONE}, part.constraints)
        assert isinstance(best, Optimum), "The axioms do not clash."
        point |= best.point
        if k != 0:
            optima[k] = best
    worst = min(optima, key=lambda k: optima[k].value)
    value, _, weights = optima[worst]
    return BestRatio(
        value,
        None if worst is None else tuple(best.value for best in optima.values()),
        Claim(axioms, universe, value).certificate(program.problems(parts[worst], weights)),
        _table(program, universe, point),
    )


def _table(program: Program, universe: Universe, point: Vector) -> TableRule:
    shares = {
        (run.instance, run.k): tuple(as_constraint(share).value(point) for share in run.shares)
        for run in program.writer.runs
    }
    return TableRule(universe, shares)
