"""Neighbouring buckets that hold the very same object.

A rule on many buckets usually gives out only a few different shares, as in `[ONE] * served`.
Finding the blocks takes no Python step for each bucket, and compares no values, so it serves
symbols too.
"""

from collections.abc import Callable, Sequence
from itertools import compress, count, pairwise
from operator import is_not
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


def block_starts(items: Sequence[object]) -> list[int]:
    """The positions, after the first, at which another object begins."""
    return list(compress(count(1), map(is_not, items, items[1:])))


def block_heads(items: Sequence[T]) -> list[T]:
    """The object of each block."""
    return [items[start] for start in (0, *block_starts(items))]


def blocks(*lists: Sequence[object]) -> list[tuple[int, int]]:
    """(start, stop) of each block in which none of the lists, all of one length, changes."""
    edges = {0, len(lists[0])}.union(*map(block_starts, lists))
    return list(pairwise(sorted(edges)))


def map_blocks(function: Callable[[T], U], items: Sequence[T]) -> list[U]:
    """`map`, with one call for each block."""
    mapped: list[U] = []
    for start, stop in pairwise([0, *block_starts(items), len(items)]):
        mapped += [function(items[start])] * (stop - start)
    return mapped
