"""How efficient a fair and population-monotone rule can be, at every budget at once."""

from collections.abc import Iterator, Mapping

from gmpy2 import lcm, mpz

from allocators.curves import Curve, Line
from allocators.geometry import is_mixed
from allocators.instance import Instance
from allocators.labels import Group
from allocators.numbers import HALF, ZERO, Q

# The paper's bound adds up fractions whose common denominator grows with every new bucket size.
# It may have EXACT_BITS_IN_ALL / buckets binary digits, and EXACT_BITS in any case.
EXACT_BITS_IN_ALL = 1_000_000_000
EXACT_BITS = 4096
ROUNDED_BITS = 128


def newcomer_bound(instance: Instance, optimum: Curve) -> Curve:
    """At most k * (P + 1) / (D + 1), and at most the fair optimum. Not in the paper."""
    line = (ZERO, (instance.positives + 1) / (instance.size + 1))
    return Curve.below([line, *optimum.lines], instance.size)


def banded_curve(instance: Instance, optimum: Curve) -> Curve:
    """What `eo_banded` reaches: low * P + width * optimum((k - D * low) / width)."""
    people = instance.size
    # These lines are for the top of the band at 1.
    lines = [
        (height, slope + (instance.positives - height - slope * people) / (people + HALF))
        for height, slope in optimum.lines
    ]
    if people > HALF:
        # Until then the top is k / (D - 1/2), and everything is proportional to k.
        lines.append((ZERO, min(slope + height / (people - HALF) for height, slope in lines)))
    return Curve.below(lines, people)


def paper_bound(instance: Instance, optimum: Curve) -> tuple[Curve, bool]:
    """Section 5: the fair optimum if a bucket with 0 < p < 1 gets at most k / (D - D_g + size).

    Also says whether the curve is exact. Past the limit on digits the caps are rounded up, so that
    it is still an upper bound, and too high by less than one part in 10^30.
    """
    remaining = {
        group: _remaining(instance, group) for group in instance.groups if is_mixed(instance, group)
    }
    unit = _common_denominator(instance, remaining)
    is_exact = unit is not None
    if unit is None:
        unit = Q((mpz(instance.size) + 1) << ROUNDED_BITS)

    # With budgets counted in this unit no denominator is long, and no step needs a long gcd.
    lines = [(height, slope * unit) for height, slope in optimum.lines]
    for group, buckets in remaining.items():
        lines += _capped_lines(instance, group, buckets, unit)
    scaled = Curve.below(lines, instance.size / unit)
    curve = Curve(
        tuple((height, slope / unit) for height, slope in scaled.lines),
        tuple(end * unit for end in scaled.ends),
    )
    return curve, is_exact


def _remaining(instance: Instance, group: Group) -> dict[Q, list[int]]:
    """D - D_g + size, which is also the budget at which the cap reaches 1 -> capped buckets."""
    others = instance.size - instance.totals(group).size
    by_size: dict[Q, list[int]] = {}
    for index, (_, p, size) in enumerate(instance.buckets_of(group)):
        if 0 < p < 1:
            by_size.setdefault(size, []).append(index)
    return {others + size: by_size[size] for size in sorted(by_size)}


def _common_denominator(
    instance: Instance, remaining: Mapping[Group, Mapping[Q, list[int]]]
) -> Q | None:
    longest = max(EXACT_BITS, EXACT_BITS_IN_ALL // len(instance.buckets))
    unit = mpz(1)
    for buckets in remaining.values():
        for people in buckets:
            unit = lcm(unit, people.numerator)
            if unit.bit_length() > longest:
                return None
    return Q(unit)


def _capped_lines(
    instance: Instance, group: Group, remaining: Mapping[Q, list[int]], unit: Q
) -> Iterator[Line]:
    """The pieces of the efficiency that one group's shortened border allows, while a cap binds.

    Follow the budget line outwards. It passes the shortened buckets in order, and the caps reach
    1 in order of size. Between two such events the efficiency is linear in k.
    """
    _, positives, negatives = instance.totals(group)
    per_positive, per_negative = instance.positives / positives, instance.negatives / negatives
    buckets = instance.buckets_of(group)

    def vector(index: int) -> tuple[Q, Q]:
        """What the bucket's whole vector adds to the budget spent, and to the efficiency."""
        _, p, size = buckets[index]
        gain = per_positive * p * size
        return gain + per_negative * (1 - p) * size, gain

    rates = [ZERO] * len(buckets)  # A cap is rate * k / unit. The rate is 0 once the cap is 1.
    for people, indices in remaining.items():
        rate = Q(-(-unit // people))
        for index in indices:
            rates[index] = rate

    # Sums over the buckets passed: those with a cap of 1, and the others times their rates.
    full_cost = full_gain = capped_cost = capped_gain = ZERO
    passed = 0

    def line(cost: Q, gain: Q) -> Line:
        worth = gain / cost
        return full_gain - worth * full_cost, capped_gain + worth * (unit - capped_cost)

    for k, indices in remaining.items():
        while True:
            (cost, gain), rate = vector(passed), rates[passed]
            next_full = full_cost if rate else full_cost + cost
            next_capped = capped_cost + rate * cost
            stays = passed == len(buckets) - 1 or next_capped >= unit * (1 - next_full / k)
            if stays or next_full:
                yield line(cost, gain)
            if stays:
                break
            full_cost, capped_cost = next_full, next_capped
            full_gain += ZERO if rate else gain
            capped_gain += rate * gain
            passed += 1
        for index in indices:
            if index < passed:
                (cost, gain), rate = vector(index), rates[index]
                full_cost, capped_cost = full_cost + cost, capped_cost - rate * cost
                full_gain, capped_gain = full_gain + gain, capped_gain - rate * gain
            rates[index] = ZERO
