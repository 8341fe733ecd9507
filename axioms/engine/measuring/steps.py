"""Which steps of an axiom to take on one population: all, those that a sweep picks, or a sample.

The choice goes by counts and never by the clock, so the same seed gives the same figures.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from random import Random
from typing import Any, NamedTuple, cast

from allocators import Q
from axioms.catalogue.definition import Axiom
from axioms.changes import Departure
from axioms.core.blocks import block_starts
from axioms.core.plain import floor
from axioms.core.runs import Case, Run
from axioms.core.wording import count
from axioms.judging.adapters import is_per_person
from axioms.judging.examiner import Examiner
from axioms.judging.picking.examiner import PickingExaminer
from axioms.judging.picking.selector import Selector
from axioms.judging.pooling import pooled
from axioms.measuring.measurements import Method
from axioms.running.options import Effort

# Work is counted in buckets handled. A call of the rule, or a piece of a sweep, has its own cost.
_WORK_PER_EFFORT = 300
_CALL = 20
_FRAME = 700
_LOTTERY = 30
_PIECE = 2_000
_FEWEST_SAMPLED = 10
_MOST_LISTED = 5_000
_POINTS_TO_PLOT = 80


class Stretch(NamedTuple):
    """The steps of one lane from the first budget to the last, which all hold or all fail."""

    lane: int
    first: Q
    last: Q


class Itinerary(NamedTuple):
    method: Method
    stretches: Sequence[Stretch]
    reason: str | None = None  # Why it is only a sample.
    spacing: int = 1  # A budget that was run has had all its steps if it is a multiple of this.


def _price(examiner: Examiner, axiom: Axiom, run: Run) -> int:
    """The work of one step, from a run of the rule."""
    buckets, rule = len(run.instance.buckets), examiner.rule
    if isinstance(examiner, PickingExaminer):
        # Another table may take more paths, and a sampled suspect gets more draws.
        calls = max(run.calls + 3 * run.draws, _LOTTERY if examiner.drawing.variation else 1)
        frame = cast(Selector, rule).frame != "records"
        return buckets + calls * (buckets // 4 + (_FRAME if frame else _CALL))
    same_people = not axiom.compares or axiom.change.over_budgets
    few_shares = 10 * len(block_starts(run.shares)) < buckets
    if same_people and few_shares and pooled(axiom, run.instance) is not axiom:
        return buckets // 5 + 5 * _CALL
    return buckets + _CALL + (floor(run.instance.size) // 20 if is_per_person(rule) else 0)


class Steps:
    """The steps from the budget k, or from every whole one. A *lane* is the n-th step at each."""

    def __init__(
        self, examiner: Examiner, axiom: Axiom, first: Run, k: Q | None, effort: Effort
    ) -> None:
        self._examiner, self._axiom, self._instance, self._k = examiner, axiom, first.instance, k
        self._effort, self._cost = effort, _price(examiner, axiom, first)
        self._work = effort.sampled * _WORK_PER_EFFORT
        allowed = examiner.domain.budgets
        self._lowest = allowed.least
        self._budgets = allowed.clip(floor(first.instance.size)) - allowed.least + 1
        self._budgets = self._budgets if k is None else 1
        self._spacing = self._budgets // _POINTS_TO_PLOT + 1
        self._fixed: Sequence[Any] | None = None
        self._listed: dict[Q, Sequence[Any]] = {}
        tried = {0, self._budgets // 2, self._budgets - 1}
        self._lanes = max(len(self._at(self._budget(index))) for index in tried)

    def itinerary(self, rng: Random) -> Itinerary:
        buckets = len(self._instance.buckets)
        total = self._budgets * self._lanes
        affordable = max(total, self._budgets) * self._cost <= self._work
        reason = ""
        if self._k is None and (not affordable or self._budgets > 50 * buckets + 500):
            swept = self._sweep()
            if not isinstance(swept, str):
                return Itinerary("sweep", swept, spacing=self._spacing if self._lanes > 1 else 1)
            reason = f" {swept}".rstrip()
        if affordable:
            every = self._every()
            if all(len(steps) < _MOST_LISTED for steps in self._listed.values()):
                return Itinerary("every step", every)
        if any(len(steps) == _MOST_LISTED for steps in self._listed.values()):
            reason += f" Only the first {_MOST_LISTED:,} changes at a budget were sampled."
        many = f"About {count(total, 'step')} are too many at {self._effort.name} effort."
        return Itinerary("sample", self._sample(rng), many + reason)

    def _sample(self, rng: Random) -> list[Stretch]:
        total = self._budgets * self._lanes
        wanted = max(_FEWEST_SAMPLED, min(self._effort.guided, self._work // 5 // self._cost))
        chosen = set[int]()
        while len(chosen) < min(wanted, total):
            chosen.add(rng.randrange(total))
        return self._singly([divmod(index, self._budgets) for index in sorted(chosen)])

    def _every(self) -> list[Stretch]:
        lanes = [len(self._at(self._budget(index))) for index in range(self._budgets)]
        return self._singly(sorted((n, at) for at, many in enumerate(lanes) for n in range(many)))

    def _singly(self, places: list[tuple[int, int]]) -> list[Stretch]:
        budgets = [(lane, self._budget(index)) for lane, index in places]
        return [Stretch(lane, k, k) for lane, k in budgets if lane < len(self._at(k))]

    def case(self, lane: int, k: Q) -> Case:
        return Case(self._instance, k, self._step(lane, k))

    def _sweep(self) -> list[Stretch] | str:
        from axioms.measuring.stretches import stretches

        change, buckets = self._axiom.change, len(self._instance.buckets)
        domain = self._examiner.domain
        if domain.columns is not None:
            return ""
        uneven = isinstance(change, Departure) and change.with_shares and domain.whole_budgets
        if self._listed or uneven or domain.where or domain.gives("budgets"):
            return "The sweep cannot tell which of these steps apply."
        # Two populations bend at twice as many budgets as one.
        if (2 * self._lanes - 1) * buckets * (self._cost + _PIECE) > self._work:
            return "So are the pieces of a sweep."
        found = []
        for lane in range(self._lanes):
            ends = stretches(self._examiner, self._axiom, self._instance, partial(self._step, lane))
            if isinstance(ends, str):
                return ends
            found += [Stretch(lane, *part) for whole in ends for part in self._parts(*whole)]
        return found

    def _parts(self, first: Q, last: Q) -> Iterator[tuple[Q, Q]]:
        """A long stretch in several, so that a plot has points along it."""
        grid = range(
            (floor(first) // self._spacing + 1) * self._spacing, floor(last) + 1, self._spacing
        )
        edges = [floor(first), *grid, floor(last) + 1]
        return ((Q(start), Q(stop - 1)) for start, stop in pairwise(edges))

    def _budget(self, index: int) -> Q:
        return Q(self._lowest + index) if self._k is None else self._k

    def _step(self, lane: int, k: Q) -> Any:
        return self._at(k)[lane]

    def _at(self, k: Q) -> Sequence[Any]:
        if self._fixed is not None:
            return self._fixed
        if self._listed and k in self._listed:
            return self._listed[k]
        change = self._axiom.change
        steps = change.single_steps(self._instance, k, self._examiner.domain)
        if not isinstance(steps, Sequence):
            steps = self._listed[k] = list(islice(steps, _MOST_LISTED))
        elif not change.over_budgets:
            self._fixed = steps
        return steps
