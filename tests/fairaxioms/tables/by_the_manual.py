"""The procedures of docs/internals/draws.md, written again from it with the standard library."""

import hashlib
from fractions import Fraction
from itertools import accumulate, count, islice, pairwise
from math import ceil, floor


class Dice:
    def __init__(self, seed):
        blocks = (hashlib.sha256(f"fairaxioms:1:{seed}:{i}".encode()).digest() for i in count())
        self.stream = (byte for block in blocks for byte in block)

    def below(self, n):
        bits = (n - 1).bit_length()
        while (x := int.from_bytes(bytes(islice(self.stream, ceil(bits / 8)))) % 2**bits) >= n:
            pass
        return x

    def chance(self, p):
        return self.below(p.denominator) < p.numerator

    def pick(self, m, n):
        items = list(range(n))
        for i in range(m):
            j = i + self.below(n - i)
            items[i], items[j] = items[j], items[i]
        return items[:m]


def draw(buckets, shares, seed):
    """`buckets` lists the people of each, one per row. Returns the winners."""
    dice = Dice(seed)
    totals = [0, *accumulate(len(b) * share for b, share in zip(buckets, shares, strict=True))]
    low, high = Fraction(0), Fraction(1)
    for f in (total % 1 for total in totals):
        if low < f < high:
            low, high = (low, f) if dice.chance((f - low) / (high - low)) else (f, high)
    winners = []
    for people, (before, after) in zip(buckets, pairwise(totals), strict=True):
        m = ceil(after - low) - ceil(before - low)
        winners += people if m == len(people) else [people[i] for i in dice.pick(m, len(people))]
    return winners


def waiting_list(buckets, shares_at, bends, seed):
    """Returns person -> rank."""
    dice = Dice(seed)
    cuts = sorted({whole(bend) for bend in bends for whole in (floor, ceil)})
    table = {
        (bucket, block): len(buckets[bucket]) * (new - old)
        for block, (start, stop) in enumerate(pairwise(cuts))
        for bucket, (old, new) in enumerate(zip(shares_at(start), shares_at(stop), strict=True))
    }
    _settle(table, 0, len(cuts) - 1, dice)
    ranks = [[] for _ in buckets]
    for block, (start, stop) in enumerate(pairwise(cuts)):
        places = iter(dice.pick(stop - start, stop - start))
        for bucket, held in enumerate(ranks):
            held += [start + 1 + place for place in islice(places, int(table[bucket, block]))]
    return {
        person: held[i]
        for people, held in zip(buckets, ranks, strict=True)
        for person, i in zip(people, dice.pick(len(held), len(held)), strict=True)
    }


def _settle(table, first, stop, dice):
    if stop - first == 1:
        return
    _settle(table, first, (first + stop) // 2, dice)
    _settle(table, (first + stop) // 2, stop, dice)
    taken = set()
    for entry in sorted(e for e in table if first <= e[1] < stop and table[e] % 1):
        if path := _path(taken, entry, 0, entry[1]):
            signs = {e: (-1) ** i for i, e in enumerate([entry, *path])}
            up = min(-sign * table[e] % 1 for e, sign in signs.items())
            down = min(sign * table[e] % 1 for e, sign in signs.items())
            step = up if dice.chance(down / (up + down)) else -down
            for e, sign in signs.items():
                table[e] += sign * step
        taken = {e for e in taken | {entry} if table[e] % 1}


def _path(taken, entry, side, block):
    """Entries that lead on from `entry`, along a bucket and a block in turn, to `block`."""
    for other in taken:
        if other != entry and other[side] == entry[side]:
            if other[1] == block:
                return [other]
            if rest := _path(taken, other, 1 - side, block):
                return [other, *rest]
    return []
