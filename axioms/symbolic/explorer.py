"""Covering spaces with routes, until every case is accounted for or one fails.

A run from a point records conditions c1, ..., cn. It leaves uncovered "c1 to c(i-1), and not ci",
for each i. Each of these, and each way to break an obligation on the route, is a lead. A lead is
closed by a run from a point on it, or by showing that it has none. While one is open, nothing is
proved.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from allocators import Q
from allocators.numbers import ZERO
from axioms.core.runs import Case, Problem
from axioms.subjects.tolerance import stated_tolerance
from axioms.symbolic.algebra import Condition, SamplePoint
from axioms.symbolic.following import (
    UNCONFIRMED,
    Follower,
    Played,
    breaches,
    wide_breaches,
)
from axioms.symbolic.routes import Route
from axioms.symbolic.solving.finder import Failure, Finder, Solver
from axioms.symbolic.spaces import Space
from axioms.symbolic.symbol import NEGATIVE, Unfollowable


@dataclass(slots=True)
class _RouteTurn:
    condition: Condition
    forced: bool = False  # By the turns before it, so the solver need not be told of it.


class _Lead(NamedTuple):
    finder: Finder
    turns: tuple[_RouteTurn, ...] = ()
    new: tuple[Condition, ...] = ()
    near: SamplePoint | None = None
    instead_of: _RouteTurn | None = None
    breaks: bool = False  # Whether a point here breaks an obligation, or only starts a new route.


class Explorer:
    """`go_on(attempt)` is asked before each lead, with the number of times that it was tried."""

    def __init__(self, follower: Follower, solver: Solver, go_on: Callable[[int], bool]) -> None:
        self._follower, self._solver, self._go_on = follower, solver, go_on
        self.routes = 0
        self.applied = False
        self.skipped = False  # Whether a precondition ruled some route out.
        self.rounded: Q | None = None  # The tolerance, if floats were taken as exact.
        self.finished = False
        self.reason: str | None = None
        self._order = count()
        self._leads: list[tuple[int, int, _Lead]] = []
        self._latest: Case | None = None

    def witness(self, spaces: Iterable[Space]) -> Case | None:
        """A case that fails on the plain rule. Without one, the axiom is proved if `finished` is
        set and `reason` is not. Raises RuleFault."""
        try:
            return next(filter(self._follower.fails, self._suspects(iter(spaces))), None)
        except Unfollowable as refusal:
            self.reason = str(refusal)
            return self._latest if self._latest and self._follower.fails(self._latest) else None

    def _suspects(self, spaces: Iterator[Space]) -> Iterator[Case]:
        while True:
            # Hard questions wait until every space has had its easy ones.
            if not (self._leads and self._leads[0][0] == 0) and (space := next(spaces, None)):
                self._open(space)
                if not self._go_on(0):
                    return
                continue
            if not self._leads:
                self.finished = True
                return
            attempt, _, lead = heapq.heappop(self._leads)
            if not self._go_on(attempt):
                return
            old = [turn.condition for turn in lead.turns if not turn.forced]
            found = lead.finder.find(old, lead.new, lead.near, attempt)
            if found is Failure.UNDECIDED:
                self._add(lead, attempt + 1)
            elif found is Failure.IMPOSSIBLE:
                if lead.instead_of:
                    lead.instead_of.forced = True
            elif lead.breaks:
                yield from self._cases_at(lead.finder, found)
                self.reason = UNCONFIRMED
            else:
                yield from self._follow(lead, found)

    def _open(self, space: Space) -> None:
        if not (finder := Finder(space, self._solver)).is_empty:
            self._add(_Lead(finder))

    def _add(self, lead: _Lead, attempt: int = 0) -> None:
        heapq.heappush(self._leads, (attempt, next(self._order), lead))

    def _cases_at(self, finder: Finder, point: SamplePoint) -> Iterator[Case]:
        yield (case := finder.space.case(point.values))
        if self._follower.domain.whole_budgets:
            # The second budget may not be whole, and would be among more people.
            factor = int(self._follower.plain(case).runs[-1].k.denominator)
            larger = finder.scaled(point, factor)
            if all(map(larger.meets, finder.given)):
                yield finder.space.case(larger.values)

    def _follow(self, lead: _Lead, point: SamplePoint) -> Iterator[Case]:
        finder, follower = lead.finder, self._follower
        plain = self._latest = finder.space.case(point.values)
        self.routes += 1
        turns = (*lead.turns, *map(_RouteTurn, lead.new))
        assumed = [turn.condition for turn in turns]
        route = Route(finder.algebra, point, finder.given, assumed, follower.general)
        case = finder.space.case(route.variables())
        outcome = follower.symbolic(route, case, Problem(plain.instance, plain.k))
        follower.compare(outcome, plain, lambda symbol: symbol._value())
        if follower.doubt:
            raise Unfollowable(follower.doubt)
        roundoff = max([ZERO, *(run.roundoff for run in outcome.runs if route.rounded)])
        tolerance = stated_tolerance(follower.subject.tolerances.of(follower.axiom), roundoff)
        if route.rounded:
            self.rounded = max(tolerance, self.rounded or ZERO)
        if route.rounded or not route.repeatable:
            yield plain  # The plain run was not held to this one, so it is judged by itself.

        for turn in map(_RouteTurn, route.recorded):
            if turn.condition not in route.definitions:
                self._add(_Lead(finder, turns, (turn.condition.opposite(),), point, turn))
            turns += (turn,)
        self.skipped |= outcome.skipped
        self.applied |= bool(outcome.obligations)
        for conditions in dict.fromkeys(_breaches(route, outcome, tolerance)):
            self._add(_Lead(finder, turns, conditions, point, breaks=True))
        if outcome.has_variant and (successor := finder.space.successor()):
            self._open(successor)


def _breaches(route: Route, outcome: Played, tolerance: Q) -> Iterator[tuple[Condition, ...]]:
    for obligation in outcome.obligations or ():
        ways = [[route.condition(*breach)] for breach in breaches(obligation)]
        if tolerance and any(way != [False] for way in ways):
            wide = wide_breaches(obligation, outcome.runs, tolerance)
            ways = [[route.condition(n, NEGATIVE) for n in numbers] for numbers in wide]
        for way in ways:
            if False not in way:
                yield tuple(one for one in way if isinstance(one, Condition))
