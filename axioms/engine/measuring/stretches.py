"""Cutting the whole budgets into stretches, each of which its two ends can stand for.

On one piece of the sweep every gap and every fall is a rational function of k. Between the budgets
at which one of them turns, or crosses zero or the tolerance, either all steps break the axiom or
none does, and each gap and fall is largest at an end. Only the ends are put to the plain rule.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, pairwise
from typing import Any

from allocators import Instance, Q
from axioms.core.axiom import Axiom
from axioms.core.obligations import at_least
from axioms.engine.measuring.losses import moves
from axioms.subjects.subject import Subject
from axioms.symbolic.cover import Cover
from axioms.symbolic.following import Follower, Played, wide_breaches
from axioms.symbolic.line import BudgetPiece, polynomials
from axioms.symbolic.roots import Real, ceiling, floor, real_roots
from axioms.symbolic.symbol import Unfollowable, minus

_PIECES_PER_BUCKET = 8


def stretches(
    subject: Subject, axiom: Axiom, instance: Instance, step_at: Callable[[Any], Any]
) -> list[tuple[Q, Q]] | str:
    """(first, last) budgets that hold each whole one once, in order; or why there are none."""
    follower = Follower(subject, axiom, pool=instance)
    most = 100 + _PIECES_PER_BUCKET * len(instance.buckets)
    found = []
    try:
        for where, outcome in Cover(follower, instance, step_at, most, whole=True):
            if follower.doubt:
                return follower.doubt
            if any(run.roundoff for run in outcome.runs):
                return "The rule answers in floats."
            if isinstance(where, BudgetPiece):
                found += _cut(where, outcome, subject.tolerances.of(axiom))
            else:
                found.append((where, where))
    except Unfollowable as refusal:
        return str(refusal)
    return found


def _cut(piece: BudgetPiece, outcome: Played, tolerance: Q | None) -> list[tuple[Q, Q]]:
    first, stop = floor(piece.low) + 1, ceiling(piece.high)
    starts = {first, stop}
    for root in _turns(outcome, tolerance):
        if piece.low < root < piece.high:
            starts |= {ceiling(root), floor(root) + 1}
    return [(start, end - 1) for start, end in pairwise(sorted(starts))]


def _turns(outcome: Played, tolerance: Q | None) -> Iterator[Real]:
    obligations = list(outcome.obligations or ())
    if len(outcome.runs) > 1:
        obligations += [at_least(new, old) for _, old, new in moves(*outcome.runs)]
    pairs = {}
    for obligation in obligations:
        distinct = {id(value): value for value in obligation.values}.values()
        for one, other in combinations(distinct, 2):
            pairs[id(one), id(other), obligation.total] = obligation._replace(
                values=(one, other), equal=True
            )
    for pair in pairs.values():
        top, bottom = polynomials(minus(*pair.values))
        yield from real_roots(top)
        yield from real_roots(top.derivative() * bottom - top * bottom.derivative())
        for numbers in wide_breaches(pair, outcome.runs, tolerance) if tolerance else ():
            for number in numbers:
                yield from real_roots(polynomials(number)[0])
