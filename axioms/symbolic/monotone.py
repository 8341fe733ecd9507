"""Resource monotonicity along the sweep. "No share falls" is transitive, so it is enough to check
the slope on each piece, and each piece against its neighbours."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, cast

from flint import fmpq_poly

from allocators import Q
from axioms.core.blocks import block_heads, blocks
from axioms.symbolic.line import BudgetPiece, Linear, polynomials, quotient, value_at
from axioms.symbolic.roots import Real, Root, approaching, between, ceiling, floor
from axioms.symbolic.symbol import NEGATIVE, Unfollowable, minus

Pair = tuple[Q, Q]


class SweptShares(NamedTuple):
    """The shares at one budget, or on one piece."""

    where: Any
    shares: Sequence[Any]


def falls(previous: SweptShares | None, current: SweptShares) -> Iterator[Pair]:
    """Pairs of budgets between which a share falls. If any share falls, there is a pair."""
    if isinstance(current.where, BudgetPiece):
        for share in {id(share): share for share in block_heads(current.shares)}.values():
            yield from _falls_inside(current.where, share)
    if previous is None:
        return
    olds, news = previous.shares, current.shares
    pairs = [(olds[start], news[start]) for start, _ in blocks(olds, news)]
    for old, new in {(id(old), id(new)): (old, new) for old, new in pairs}.values():
        if type(old) is not Q or type(new) is not Q or new < old:
            yield from _falls_across(previous.where, old, current.where, new)


def _falls_inside(piece: BudgetPiece, share: Any) -> Iterator[Pair]:
    if type(share) is Q or (type(share) is Linear and share._slope > 0):
        return
    top, bottom = polynomials(share)
    if piece.whole:
        shift = fmpq_poly([1, 1])
        rise = quotient(piece, top(shift) * bottom - top * bottom(shift), bottom * bottom(shift))
        for start, end in piece.stretches(rise, NEGATIVE):
            first, last = floor(start) + 1, min(ceiling(end), ceiling(piece.high) - 1)
            if first < last:
                yield first, last
        return
    slope = quotient(piece, top.derivative() * bottom - top * bottom.derivative(), fmpq_poly([1]))
    for start, end in piece.stretches(slope, NEGATIVE):
        middle = between(start, end)
        apart = zip(approaching(middle, start), approaching(middle, end), strict=True)
        yield from islice(apart, 1, 4)


def _falls_across(left: Any, old: Any, right: Any, new: Any) -> Iterator[Pair]:
    if not isinstance(left, BudgetPiece) and not isinstance(right, BudgetPiece):
        yield left, right
    elif not isinstance(left, BudgetPiece):
        for start, end in right.stretches(minus(new, old), NEGATIVE):
            yield from ((left, k) for k in some_budgets(start, end, right.whole, 4))
    elif not isinstance(right, BudgetPiece):
        for start, end in left.stretches(minus(new, old), NEGATIVE):
            yield from ((k, right) for k in some_budgets(start, end, left.whole, 4))
    elif _sign_at(cast("Root", left.high), old, new) < 0:
        closing = approaching(left.sample(), left.high), approaching(right.sample(), right.low)
        pairs = zip(*closing, strict=True)
        yield next((a, b) for a, b in pairs if value_at(new, b) < value_at(old, a))


def _sign_at(point: Root, old: Any, new: Any) -> int:
    """The sign of new - old at the irrational point where two pieces meet."""
    (a, b), (c, d) = polynomials(old), polynomials(new)
    if (b * d % point.polynomial).is_zero():
        raise Unfollowable("A share has no limit at an irrational budget.")
    jump = (c * b - a * d) * b * d % point.polynomial
    if jump.is_zero():
        return 0
    while True:
        around = BudgetPiece(point.low, point.high, whole=False)
        found = around.sign_of(jump)
        if around.high > point:
            return found
        point.narrow()


def some_budgets(start: Real, end: Real, whole: bool, most: int) -> list[Q]:
    """Budgets strictly between the two. Whole ones are all given, if there are at most `most`."""
    if whole:
        first, last = int(floor(start)) + 1, int(ceiling(end)) - 1
        half = min(most // 2, last - first + 1)
        return [Q(k) for k in sorted({*range(first, first + half), *range(last, last - half, -1)})]
    middle = between(start, end)
    ends = (islice(approaching(middle, side), 1, 4, 2) for side in (start, end))
    return [middle, *(k for side in ends for k in side)]
