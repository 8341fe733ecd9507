"""Lemma 5's recursion: reorder a border so that it visits every corner of the maximum curve.

`eo_reordered` reaches the same shares by another road, one corner at a time.
Lengths are measured along x + y, so that vertical pieces need no special case.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from allocators.geometry import Chain
from allocators.numbers import ZERO, Q


class Piece(NamedTuple):
    """Part of one bucket's vector. It rises by slope * length and runs for the rest."""

    bucket: int
    length: Q
    slope: Q


def pieces(chain: Chain) -> list[Piece]:
    found = []
    for index, ((x0, y0), (x1, y1)) in enumerate(pairwise(chain)):
        length = x1 - x0 + y1 - y0
        found.append(Piece(index, length, (y1 - y0) / length))
    return found


def windows(border: Chain, curve: Chain) -> Iterator[list[Piece]]:
    """For each segment of the curve in turn, the window that is cut from the border for it."""
    rest = pieces(border)
    for _, length, slope in pieces(curve):
        before, after = _cut(rest, _window_start(rest, length, slope * length))
        window, after = _cut(after, length)
        yield window
        if before and after and before[-1].bucket == after[0].bucket:
            after[0] = after[0]._replace(length=before.pop().length + after[0].length)
        rest = before + after


def _window_start(rest: list[Piece], length: Q, rise: Q) -> Q:
    """Slide a window of this length along the chain until it has this rise."""
    ends = list(accumulate((piece.length for piece in rest), initial=ZERO))
    heights = list(accumulate((piece.slope * piece.length for piece in rest), initial=ZERO))

    def height(along: Q) -> Q:
        index = bisect_left(ends, along, 1) - 1
        return heights[index] + rest[index].slope * (along - ends[index])

    def rise_from(start: Q) -> Q:
        return height(start + length) - height(start)

    # The rise grows as the window slides, and is linear until one of its ends meets a vertex.
    stops = [end for end in ends if end + length <= ends[-1]]
    stops = sorted(stops + [end - length for end in ends if end >= length])
    index = bisect_left(stops, rise, key=rise_from)
    if index == len(stops) or rise_from(ZERO) > rise:
        raise ValueError("No window fits: the border is not below the curve.")
    if index == 0:
        return ZERO
    low, high = stops[index - 1], stops[index]
    return low + (high - low) * (rise - rise_from(low)) / (rise_from(high) - rise_from(low))


def _cut(chain: list[Piece], along: Q) -> tuple[list[Piece], list[Piece]]:
    for index, piece in enumerate(chain):
        if along < piece.length:
            head = [piece._replace(length=along)] if along else []
            tail = piece._replace(length=piece.length - along)
            return chain[:index] + head, [tail, *chain[index + 1 :]]
        along -= piece.length
    return chain, []
