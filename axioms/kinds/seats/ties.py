"""The same case with its ties broken, to tell a fault from a choice that a rule has to make."""

from functools import cache
from random import Random

from axioms.core.change import Change
from axioms.core.runs import Case, Problem
from axioms.kinds.seats.changes import Resizing
from axioms.kinds.seats.domain import SeatDomain

_PAIRS, _SPREAD = 16, 60
_LEAST_FACTOR = 16


@cache
def _nudges(parties: int, spread: int) -> list[list[int]]:
    """Each comes with its opposite, so that every tie is broken both ways."""
    rng = Random(0)
    drawn = [rng.sample(range(-spread, spread + 1), parties) for _ in range(_PAIRS)]
    return [[sign * nudge for nudge in one] for one in drawn for sign in (1, -1)]


def untied(change: Change, case: Case, domain: SeatDomain) -> list[Case]:
    """The case with its sizes multiplied up, and then also nudged apart. Empty without room.

    The factor is a power of two, which changes no rounding of floats.
    """
    parties, k = Problem(case.population, case.k), int(case.k)
    resized = isinstance(change, Resizing)
    total = sum(parties.numbers) + (max(0, sum(case.step)) if resized else 0)
    # Doubles must see a nudge, and 64-bit integers must hold a size times k.
    room = min(2**44, 2**60 // k) if domain.takes_large_sizes else 2**14
    room = min(room, domain.max_people or room, domain.sizes.most or room)
    many = len(parties.numbers)
    fitting = max(1, room // total)
    spread = max(many, min(_SPREAD, fitting // (16 * k * many)))
    factor = 1 << min(fitting, 128 * spread * k * many).bit_length() - 1
    if factor < _LEAST_FACTOR and total * factor < 1000 * spread:
        return []

    def moved(nudges: list[int]) -> Case:
        pairs = zip(parties.numbers, nudges, strict=True)
        sizes = (max(1, size * factor + nudge) for size, nudge in pairs)
        step = tuple(more * factor for more in case.step) if resized else case.step
        return Case(parties.resized(sizes), case.k, step)

    cases = [moved(nudges) for nudges in ([0] * many, *_nudges(many, spread))]
    return cases if all(domain.allows(one.population) for one in cases) else []
