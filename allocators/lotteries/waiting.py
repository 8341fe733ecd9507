"""One random ordering in which, for every k, each person is in the top k with their share at k.

Where a rule is linear in k, places are interchangeable and form a block. What each bucket gains in
each block is a matrix with whole row sums and column sums. Round it, then shuffle inside each
block and each bucket.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate, pairwise

from gmpy2 import lcm

from allocators.errors import InputError
from allocators.geometry import corner_budgets
from allocators.instance import Instance
from allocators.lotteries.randomness import Randomness
from allocators.lotteries.rounding import round_matrix
from allocators.lotteries.systematic import require_whole_people
from allocators.numbers import ZERO, Q, is_whole
from allocators.rules.baselines import demographic_parity, greedy, score_levels, uniform
from allocators.rules.claims import BuiltinRule, Rule
from allocators.rules.opportunity import equal_opportunity, opportunity_bends
from allocators.rules.ranked import eo_banded, eo_ranked
from allocators.rules.reordered import eo_reordered
from allocators.rules.small_groups import WithMinGroup, inner_rule
from allocators.rules.within import WithinGap

MAX_PEOPLE = 10_000_000
MAX_ENTRIES = 20_000_000
_QUICK_BUCKETS = 800
_MICROSECONDS_EACH = 4  # to shuffle a person into a block, and then inside a bucket


def _quota_bends(instance: Instance) -> Iterator[Q]:
    for group in instance.groups:
        scale = instance.size / instance.totals(group).size
        yield from accumulate(scale * bucket.size for bucket in instance.buckets_of(group))


# The budgets between which each rule's shares are linear in k.
_BENDS: Mapping[Rule, Callable[[Instance], Iterable[Q]]] = {
    eo_ranked: corner_budgets,
    eo_reordered: corner_budgets,
    # Both ends of the band are proportional to k until the last place, and so are the shares.
    eo_banded: lambda instance: [instance.size - 1],
    greedy: lambda instance: accumulate(people for people, _ in score_levels(instance)),
    demographic_parity: _quota_bends,
    uniform: lambda instance: [],
    equal_opportunity: opportunity_bends,
}


def _plain(rule: Rule) -> Rule:
    """The rule whose bends these are: a gap of 0 is `eo_ranked`, and one of 1 is `greedy`."""
    rule = inner_rule(rule)
    return (rule.same_as or rule) if isinstance(rule, WithinGap) else rule


def _bends(rule: Rule, instance: Instance) -> Iterator[Q]:
    covered, small = rule.split(instance) if isinstance(rule, WithMinGroup) else (instance, None)
    for part, its_rule in ((covered, _plain(rule)), (small, demographic_parity)):
        if part is not None:
            scale = instance.size / part.size
            yield from (scale * bend for bend in _BENDS[its_rule](part))
            if its_rule is eo_banded:  # Its last place, where it is not linear, is now several.
                yield from (instance.size - place for place in range(math.ceil(scale)))


def require_waiting_list(rule: Rule) -> None:
    """Refuse, with the reason, a rule for which no waiting list is offered."""
    rule = _plain(rule)
    if not isinstance(rule, BuiltinRule):
        reason = (
            "A waiting list needs a rule that is known to be resource monotone and piecewise "
            "linear in k, and that is known only for built-in rules"
        )
    elif rule not in _BENDS:
        reason = (
            f"{rule.__name__} has no waiting list, because it is not resource monotone: "
            "a larger budget can lower someone's share"
        )
    else:
        return
    names = ", ".join(offered.__name__ for offered in _BENDS)
    raise InputError(f"{reason}. Choose from: {names}.")


def estimate_seconds(rule: Rule, instance: Instance) -> float:
    """Roughly how long `waiting_list` will take, judged by four of the blocks.

    Each entry that is not whole costs one shift, whose numbers are about as long as the entry's
    own at first, and as its block's common denominator later. The constants were fitted to
    timings on a machine like that of docs/internals/benchmarks.md.
    """
    cuts = _checked_cuts(rule, instance)
    blocks = len(cuts) - 1
    sampled = {blocks * eighths // 8 for eighths in (1, 3, 5, 7)}
    microseconds = 0.0
    for block in sampled:
        gains = _gains(instance, rule(instance, cuts[block]), rule(instance, cuts[block + 1]))
        denominators = [gain.denominator for _, gain in gains if not is_whole(gain)]
        common = lcm(1, *set(denominators)).bit_length() / 1000
        microseconds += len(instance.buckets) / 4 + sum(
            12 + 10 * common + 90 * (own.bit_length() / 1000) ** 1.2 for own in denominators
        )
    return (microseconds * blocks / len(sampled) + _MICROSECONDS_EACH * int(instance.size)) / 1e6


def quick_bands(instance: Instance) -> int | None:
    """A number of bands that makes a waiting list far quicker, if there is one."""
    longest = max(len(instance.buckets_of(group)) for group in instance.groups)
    bands = max(2, min(bands_for(len(instance.groups)), longest // 3))
    return bands if bands < longest else None


def bands_for(groups: int) -> int:
    """The most bands in each of so many groups with which a waiting list is still quick."""
    return max(2, min(200, _QUICK_BUCKETS // groups))


def banding_advice(bands: int) -> str:
    return (
        f"Add --bands {bands} (in Python, bands={bands}) to pool neighbouring scores: "
        "equalized odds stays exact, at some cost in efficiency."
    )


def waiting_list(
    rule: Rule,
    instance: Instance,
    randomness: Randomness,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[list[int]]:
    """For each bucket, the rank from 1 of each of its members."""
    cuts = _checked_cuts(rule, instance)

    @lru_cache(maxsize=2)
    def shares_at(k: int) -> Iterable[Q]:
        return rule(instance, k)  # type: ignore[no-any-return]

    def gains(block: int) -> list[tuple[int, Q]]:
        return _gains(instance, shares_at(cuts[block]), shares_at(cuts[block + 1]))

    # Progress is counted in shuffled places, of which rounding an entry takes as long as some 20.
    rounding, done = 20 * len(cuts) * len(instance.buckets), 0
    total = rounding + 2 * int(instance.size)

    def shuffle(count: int) -> list[int]:
        nonlocal done
        progress(rounding + done, total)
        done += count
        return randomness.pick(count, count)

    blocks = round_matrix(
        len(cuts) - 1, gains, randomness, lambda part, of: progress(rounding * part // of, total)
    )
    ranks: list[list[int]] = [[] for _ in instance.buckets]
    for (start, stop), counts in zip(pairwise(cuts), blocks, strict=True):
        places = iter(shuffle(stop - start))
        for index in sorted(counts):
            ranks[index] += [start + 1 + next(places) for _ in range(counts[index])]
    return [[held[i] for i in shuffle(len(held))] for held in ranks]


def _gains(instance: Instance, before: Iterable[Q], after: Iterable[Q]) -> list[tuple[int, Q]]:
    return [
        (index, instance.buckets[index].size * (new - old))
        for index, (old, new) in enumerate(zip(before, after, strict=True))
        if new != old
    ]


def _checked_cuts(rule: Rule, instance: Instance) -> list[int]:
    require_waiting_list(rule)
    require_whole_people(instance)
    if instance.size > MAX_PEOPLE:
        raise InputError(f"A waiting list is limited to {MAX_PEOPLE:,} people.")
    cuts = _cuts(rule, instance)
    if (len(cuts) - 1) * len(instance.buckets) > MAX_ENTRIES:
        raise InputError(
            f"There are too many distinct scores for a waiting list: {len(instance.buckets):,} "
            f"buckets times {len(cuts) - 1:,} blocks of places is over the limit of "
            f"{MAX_ENTRIES:,}. {banding_advice(quick_bands(instance) or 1)}"
        )
    return cuts


def _cuts(rule: Rule, instance: Instance) -> list[int]:
    """The ends of the blocks. A place that straddles a bend is a block of its own."""
    bends = [ZERO, *_bends(rule, instance), instance.size]
    return sorted({int(to_whole(bend)) for bend in bends for to_whole in (math.floor, math.ceil)})
