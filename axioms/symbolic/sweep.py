"""Deciding an axiom for every budget on one instance, without a solver."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from allocators import Instance, Q
from axioms.catalogue import AXIOMS
from axioms.core.axiom import Axiom
from axioms.core.obligations import Obligation
from axioms.core.runs import Case, Problem
from axioms.subjects.subject import Subject
from axioms.symbolic.cover import OWN_INSTANCE, Cover
from axioms.symbolic.explorer import Explorer
from axioms.symbolic.following import UNCONFIRMED, Follower, Played, breaches, wide_breaches
from axioms.symbolic.line import BudgetPiece
from axioms.symbolic.monotone import SweptShares, falls, some_budgets
from axioms.symbolic.roots import Real, ceiling, floor
from axioms.symbolic.solving.plane import PlaneSolver
from axioms.symbolic.spaces import OWN_CHANGE, BudgetPairs
from axioms.symbolic.symbol import NEGATIVE, Unfollowable

_WHOLE_TRIES = 64
_NO_OBLIGATION = "The axiom yielded no obligation at any budget."


class SweepResult(NamedTuple):
    """The axiom is `proved`, or `witness` breaks it, or `reason` says why neither is known."""

    proved: bool
    witness: Case | None = None
    reason: str | None = None
    pieces: int = 0


def sweep(
    subject: Subject,
    axiom: Axiom,
    instance: Instance,
    step: Any = None,
    *,
    max_pieces: int | None = None,
) -> SweepResult:
    """Decide the axiom for every budget, with this `step`; or for every pair of budgets, if its
    change is LargerBudget. The subject must be entered. Raises RuleFault if the plain rule fails.

    A step that fits no budget is proved, as there is no case to fail.
    `max_pieces` counts intervals and points, and is 100 + 20 per bucket unless given. It also
    bounds the steps of the user's own code, at 3,000 for each.
    """
    most = 100 + 20 * len(instance.buckets) if max_pieces is None else max_pieces
    if axiom.change.over_budgets and axiom is not AXIOMS["resource_monotonicity"]:
        return _sweep_pairs(subject, axiom, instance, most)
    return _Sweep(subject, axiom, instance, step, most).decide()


def _sweep_pairs(subject: Subject, axiom: Axiom, instance: Instance, most: int) -> SweepResult:
    """Sweep with both budgets as symbols, for an axiom that may not be transitive."""
    if not axiom.change.has_forms:
        return SweepResult(False, reason=OWN_CHANGE.format(type(axiom.change).__name__))
    if type(instance) is not Instance:
        return SweepResult(False, reason=OWN_INSTANCE)
    explorer: Explorer = Explorer(
        Follower(subject, axiom),
        PlaneSolver(instance.size),
        lambda attempt: attempt == 0 and explorer.routes < most,
    )
    witness = explorer.witness([BudgetPairs(instance, subject.domain.whole_budgets)])
    if witness is not None:
        return SweepResult(False, witness._replace(population=instance), None, explorer.routes)
    reason = explorer.reason
    if not (reason or explorer.finished):
        reason = f"The pairs of budgets fall into more than {most:,} pieces, or into curved ones."
    elif not (reason or explorer.applied):
        reason = _NO_OBLIGATION
    return SweepResult(reason is None, None, reason, explorer.routes)


class _Sweep:
    def __init__(
        self, subject: Subject, axiom: Axiom, instance: Instance, step: Any, most: int
    ) -> None:
        self._monotone = axiom is AXIOMS["resource_monotonicity"]
        self._subject, self._instance, self._step = subject, instance, step
        self._follower = Follower(subject, axiom, first_only=self._monotone, pool=instance)
        self._whole = subject.domain.whole_budgets
        self._cover = Cover(self._follower, instance, lambda k: step, most, whole=self._whole)
        self._applied = axiom.compares
        self._reason: str | None = None

    def decide(self) -> SweepResult:
        try:
            witness = next(filter(self._follower.fails, self._candidates()), None)
        except Unfollowable as refusal:
            self._reason, witness = str(refusal), self._try_last_budget()
        if witness is not None:
            return SweepResult(False, witness, None, self._cover.pieces)
        reason = self._reason or self._follower.doubt
        if not (reason or self._applied):
            reason = _NO_OBLIGATION
        return SweepResult(reason is None, None, reason, self._cover.pieces)

    def _try_last_budget(self) -> Case | None:
        """Try the plain rule at the budget that could not be followed, where it may fail."""
        if self._subject.domain.allows_budget(self._instance, k := self._cover.k):
            if self._monotone:
                self._subject.run(Problem(self._instance, k))
            elif self._follower.fails(case := Case(self._instance, k, self._step)):
                return case
        return None

    def _candidates(self) -> Iterator[Case]:
        """Yield cases that may fail. The caller resumes this only if the last one did not."""
        previous = None
        for where, outcome in self._cover:
            self._applied |= bool(outcome.obligations)
            if self._monotone:
                current = SweptShares(where, outcome.runs[0].shares)
                for k, larger in falls(previous, current):
                    yield Case(self._instance, k, larger)
                    self._reason = UNCONFIRMED
                previous = current
            elif isinstance(where, BudgetPiece):
                for obligation in outcome.obligations or ():
                    for k in self._breaking(where, obligation, outcome):
                        yield Case(self._instance, k, self._step)
            elif any(obligation.clash()[0] for obligation in outcome.obligations or ()):
                yield Case(self._instance, where, self._step)

    def _breaking(self, piece: BudgetPiece, obligation: Obligation, outcome: Played) -> Iterator[Q]:
        """Budgets in this piece at which the obligation seems to be broken."""
        stretches = [s for n, signs in breaches(obligation) for s in piece.stretches(n, signs)]
        if stretches and (tolerance := self._subject.tolerances.of(self._follower.axiom)):
            wide = wide_breaches(obligation, outcome.runs, tolerance)
            stretches = [s for numbers in wide for s in _all_negative(piece, numbers)]
        for start, end in stretches:
            budgets = some_budgets(start, end, self._whole, _WHOLE_TRIES)
            yield from budgets
            if not self._whole or len(budgets) < ceiling(end) - floor(start) - 1:
                self._reason = UNCONFIRMED
                return


def _all_negative(piece: BudgetPiece, numbers: list[Any]) -> list[tuple[Real, Real]]:
    found = [(piece.low, piece.high)]
    for number in numbers:
        others = list(piece.stretches(number, NEGATIVE))
        overlaps = [(max(a, c), min(b, d)) for a, b in found for c, d in others]
        found = [(start, end) for start, end in overlaps if start < end]
    return found
