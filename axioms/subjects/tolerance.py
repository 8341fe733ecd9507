"""How wide a gap must be before it counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from allocators import Bucket, Q
from allocators.numbers import ONE, ZERO
from axioms.core.axiom import Axiom
from axioms.core.intervals import Interval, bounds
from axioms.core.obligations import Obligation
from axioms.core.runs import Run
from axioms.subjects.answers import DOUBLE, read_share

_FOR_DOUBLES = Q(1, 10**9)


@dataclass(frozen=True)
class Tolerances:
    """What the caller asked for. None leaves it to `stated_tolerance`."""

    common: Q | None = None
    by_axiom: Mapping[str, Q] = field(default_factory=dict)

    def of(self, axiom: Axiom) -> Q | None:
        return self.by_axiom.get(axiom.name, self.common)


def stated_tolerance(asked: Q | None, roundoff: Q) -> Q:
    """The caller's tolerance; else none for exact answers, and one to suit the floats."""
    if asked is not None:
        return asked
    if not roundoff:
        return ZERO
    return _FOR_DOUBLES if roundoff <= DOUBLE else Q(1, 10**5) if roundoff < 1e-6 else Q(1, 100)


def allowance(
    obligation: Obligation, sides: Sequence[int], runs: Sequence[Run], tolerance: Q, roundoff: Q
) -> Q:
    """The tolerance, plus what rounding can do to the values at `sides`.

    A float sum over D people is off by about D * roundoff, and all of that can land on one bucket.
    Likewise, a budget worked out from intervals is known only to within their total width.
    """
    noise = 8 * max(run.population.size for run in runs) * roundoff if tolerance else ZERO
    # No budget is ever worked out from sampled shares.
    if len(runs) > 1 and runs[0].k != runs[1].k and not runs[0].draws:
        spent = runs[0].shares.spent
        noise += 2 * (spent.high - spent.low) if isinstance(spent, Interval) else ZERO
    if obligation.total:
        return tolerance * max(ONE, *(run.k for run in runs)) + noise
    if not noise:
        return tolerance
    return tolerance + noise / min(_smallest_bucket(obligation.who[i], runs) for i in sides)


def own_rounding(obligation: Obligation, sides: Sequence[int], asked: Q | None) -> tuple[Q, Q]:
    """The tolerance for values that the axiom worked out in floats, and the gap it allows."""
    values = [obligation.values[side] for side in sides]
    inexact = [value for value in values if not isinstance(value, Q | Interval)]
    roundoff = max((read_share(value)[1] for value in inexact), default=ZERO)
    if not roundoff:
        return ZERO, ZERO
    tolerance = stated_tolerance(asked, roundoff)
    return tolerance, tolerance * max(ONE, *(abs(bounds(value)[0]) for value in values))


def _smallest_bucket(who: object, runs: Sequence[Run]) -> Q:
    if isinstance(who, Bucket):
        # Before a change the bucket may have been smaller, in proportion at the most.
        return who.size * min(ONE, runs[0].population.size / runs[-1].population.size)
    populations = [run.population for run in runs]
    pairs = [pair for one in populations for pair in zip(one.members, one.counts, strict=True)]
    return min([size for member, size in pairs if member.group == who] or [n for _, n in pairs])
