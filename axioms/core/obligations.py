"""What an axiom demands, as data: these values must be equal, or must not rise.

An obligation compares nothing itself, so one definition serves exact numbers, floats with a
tolerance, intervals and the prover's symbols.

`says` is the sentence shown when the obligation is broken. In it, {0} and {1} are the two values
that clash, in the order given, and {who} and {other} are the buckets or groups they belong to.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress, pairwise
from operator import lt, ne
from typing import Any, NamedTuple, cast

from allocators import Q
from allocators.numbers import ZERO, Quantity
from axioms.core.intervals import bounds
from axioms.core.runs import DrawOutcome


class Obligation(NamedTuple):
    values: Sequence[Quantity]
    equal: bool  # Otherwise each value must be at least the next.
    says: str
    who: Sequence[object]  # The bucket or group behind each value, or None.
    total: bool = False  # An amount on the scale of k, not a share; it has a wider tolerance.
    outcome: DrawOutcome | None = None  # The one draw that it is about, if not about the chances.

    def differences(self) -> Iterator[Quantity]:
        """The numbers that must be zero if `equal`, and not negative otherwise."""
        return (earlier - later for earlier, later in pairwise(self.values))

    def clash(self) -> tuple[Q, int, int]:
        """The widest gap that is certain, and the positions of the two values across it."""
        values = self.values
        if len(values) == 2 and type(values[0]) is Q and type(values[1]) is Q:
            gap = values[1] - values[0]
            return (gap if gap > 0 else -gap if self.equal else ZERO), 0, 1
        if all(type(value) is Q for value in values):
            lows = highs = cast("Sequence[Q]", values)
        else:
            lows, highs = zip(*map(bounds, values), strict=True)
        widest, least, most = (ZERO, 0, 0), 0, 0
        for index in range(1, len(values)):
            if lows[index] > highs[least] and lows[index] - highs[least] > widest[0]:
                widest = lows[index] - highs[least], least, index
            if self.equal and highs[index] < lows[most] and lows[most] - highs[index] > widest[0]:
                widest = lows[most] - highs[index], most, index
            least = index if highs[index] < highs[least] else least
            most = index if lows[index] > lows[most] else most
        return widest


_pack = partial(tuple.__new__, Obligation)  # In half the time that calling the class takes.


@dataclass(slots=True)
class Series:
    """Obligations of one form, each between a value and its bound, and `then` any others.

    Nearly all that a search meets are met exactly, and those need never be made.
    """

    values: Sequence[Quantity]
    equal: bool
    bounds: Sequence[Quantity]
    says: str
    who: Sequence[object]
    then: Iterable[Obligation] = ()

    def __iter__(self) -> Iterator[Obligation]:
        yield from map(self._nth, range(len(self.values)))
        yield from self.then

    def doubtful(self) -> Iterable[Obligation]:
        """All but those that plain numbers meet exactly."""
        fails: Callable[[Any, Any], bool] = ne if self.equal else lt
        try:
            unmet = list(map(fails, self.values, self.bounds))
        except TypeError:  # Intervals have no order.
            return self
        then = self.then.doubtful() if type(self.then) is Series else self.then
        if not any(unmet):
            return then
        return [*map(self._nth, compress(range(len(unmet)), unmet)), *then]

    def _nth(self, index: int) -> Obligation:
        pair, who = (self.values[index], self.bounds[index]), self.who[index]
        return _pack((pair, self.equal, self.says, (who, who), False, None))


def at_least(
    value: Quantity,
    bound: Quantity,
    says: str = "{0} is less than {1}.",
    *,
    who: object = None,
    other: object = None,
    total: bool = False,
) -> Obligation:
    """Demand value >= bound."""
    return _pack(((value, bound), False, says, (who, who if other is None else other), total, None))


def equal(
    value: Quantity,
    target: Quantity,
    says: str = "{0} differs from {1}.",
    *,
    who: object = None,
    other: object = None,
    total: bool = False,
) -> Obligation:
    """Demand value == target."""
    return _pack(((value, target), True, says, (who, who if other is None else other), total, None))


def all_equal(
    values: Sequence[Quantity], says: str = "{0} differs from {1}.", *, who: Sequence[object] = ()
) -> Obligation:
    """Demand that all values agree. They are copied, as an axiom may reuse its list."""
    return Obligation(tuple(values), True, says, tuple(who) or [None] * len(values))


def never_rising(
    values: Sequence[Quantity], says: str = "{0} is less than {1}.", *, who: Sequence[object] = ()
) -> Obligation:
    """Demand that no value is larger than an earlier one."""
    return Obligation(tuple(values), False, says, tuple(who) or [None] * len(values))
