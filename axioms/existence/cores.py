"""Cutting a proof down until no run and no row can be dropped, and writing it as a certificate."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import gcd, lcm

from allocators import Q
from allocators.lp.constraints import Conflict, Constraint, Optimum, Vector
from allocators.lp.sparse import maximise, satisfy
from allocators.numbers import ONE
from axioms.core.axiom import Axiom
from axioms.core.runs import Problem
from axioms.existence.certificate import InvalidCertificate, RowCertificate
from axioms.existence.rows import RATIO, ProgramRow, RowWriter
from axioms.existence.steps import name_row
from axioms.existence.universe import Universe


@dataclass(frozen=True)
class Claim:
    """No rule keeps the axioms or, with `ratio`, none that keeps them does better than that."""

    axioms: Sequence[Axiom]
    universe: Universe
    ratio: Q | None = None

    def certificate(self, runs: Sequence[Problem]) -> RowCertificate:
        """Build a minimal certificate from runs that are known to prove the claim."""
        # A run comes before those that follow from it: people leave, k grows, a score rises.
        runs = sorted(runs, key=lambda run: (-run.instance.size, run.k, run.instance.positives))
        for run in list(runs):
            fewer = [other for other in runs if other is not run]
            if fewer and self._weights(self._rows(fewer)[1]) is not None:
                runs = fewer
        writer, rows = self._rows(runs)
        weights = self._fewest(rows)
        scale = Q(
            lcm(*(int(weight.denominator) for weight in weights.values())),
            gcd(*(int(weight.numerator) for weight in weights.values())),
        )
        steps = [
            name_row(rows[index], writer)._replace(weight=scale * weights[index])
            for index in sorted(weights, key=lambda index: _reading_order(rows[index]))
        ]
        return RowCertificate(tuple(runs), tuple(steps))

    def _rows(self, runs: Sequence[Problem]) -> tuple[RowWriter, list[ProgramRow]]:
        writer = RowWriter(self.axioms, self.universe, ratio=self.ratio is not None, among=runs)
        distinct: dict[object, ProgramRow] = {}
        for row in writer.every_row():
            terms, constant, equal = row.constraint
            mirrored = frozenset((key, -c) for key, c in terms.items()), -constant, True
            if not (equal and mirrored in distinct):
                distinct.setdefault((frozenset(terms.items()), constant, equal), row)
        return writer, list(distinct.values())

    def _weights(self, rows: Sequence[ProgramRow]) -> Vector | None:
        """Weights for a minimal subset of these rows that proves the claim, or None."""
        constraints = [row.constraint for row in rows]
        if self.ratio is None:
            found = satisfy(constraints)
            return found.weights if isinstance(found, Conflict) else None
        cap = Constraint({RATIO: -ONE}, self.ratio + 1)
        best = maximise({RATIO: ONE}, [*constraints, cap])
        return best.weights if isinstance(best, Optimum) and best.value == self.ratio else None

    def _fewest(self, rows: Sequence[ProgramRow]) -> Vector:
        """Leave out one row at a time, for as long as the proof gets no longer."""
        best = self._weights(rows)
        if best is None:
            raise InvalidCertificate("the runs no longer prove the claim")
        allowed, untried = list(range(len(rows))), list(best)
        while untried:
            banned = untried.pop()
            others = [index for index in allowed if index != banned]
            found = self._weights([rows[index] for index in others])
            if found is not None and len(found) <= len(best):
                best = {others[index]: weight for index, weight in found.items()}
                allowed, untried = others, list(best)
        return best


def _reading_order(row: ProgramRow) -> tuple[int, bool, bool]:
    """Run by run, with the rows that lead to another run after those about the run itself."""
    return row.place.run, row.place.to is not None, row.place.stay is not None
