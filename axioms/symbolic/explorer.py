"""The prover's search: explore paths until every case is covered, or one fails.

A run from a sample point records the conditions c1, ..., cn of its branches. For each i, the inputs
that meet c1 to c(i-1) but not ci are still unexplored. Each such set is a goal, and so is each way
to break an obligation on the path. A goal is closed by a run from a point in it, or by showing that
it has no point. The axiom is proved when no goal is left.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, TypeAlias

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

Way: TypeAlias = tuple[Condition, ...]
"""Conditions that hold together."""


@dataclass(slots=True)
class _Branch:
    condition: Condition
    forced: bool = False  # Earlier branches imply it, so the solver need not be told of it.


class _Goal(NamedTuple):
    """A set of inputs to find a point in: those that take `branches` and meet `new`."""

    finder: Finder
    branches: tuple[_Branch, ...] = ()
    new: tuple[Condition, ...] = ()
    near: SamplePoint | None = None
    instead_of: _Branch | None = None
    breaks: bool = False  # Whether a point here breaks an obligation, or only starts a new route.


class Explorer:
    """Explores the paths of one axiom, and counts them in `routes`.

    Before each goal, `go_on` is called with the number of times that the goal has been tried. If it
    returns False, the search stops.
    """

    def __init__(self, follower: Follower, solver: Solver, go_on: Callable[[int], bool]) -> None:
        self._follower, self._solver, self._may_continue = follower, solver, go_on
        self.routes = 0
        self.applied = False  # Whether the axiom yielded an obligation on some path.
        self.skipped = False  # Whether a precondition ruled some route out.
        self.rounded: Q | None = None  # The tolerance, if floats were taken as exact.
        self.finished = False
        self.reason: str | None = None
        self._order = count()
        self._goals: list[tuple[int, int, _Goal]] = []
        self._latest: Case | None = None

    def witness(self, spaces: Iterable[Space]) -> Case | None:
        """Find a case that fails on the plain rule. Raises RuleFault.

        If there is none, the axiom is proved provided that `finished` is set and `reason` is not.
        """
        try:
            return next(filter(self._is_witness, self._candidates(iter(spaces))), None)
        except Unfollowable as refusal:
            self.reason = str(refusal)
            return self._latest if self._latest and self._is_witness(self._latest) else None

    def _is_witness(self, case: Case) -> bool:
        return self._follower.fails(case)

    def _sought(self, route: Route, outcome: Played, tolerance: Q) -> Iterator[Way]:
        """The parts of a path in which a case would be a witness."""
        return ways_to_break(route, outcome, tolerance)

    def _candidates(self, spaces: Iterator[Space]) -> Iterator[Case]:
        """Yield cases that may fail. The caller resumes this only if the last one did not."""
        while True:
            # Hard questions wait until every space has had its easy ones.
            if not (self._goals and self._goals[0][0] == 0) and (space := next(spaces, None)):
                self._open(space)
                if not self._may_continue(0):
                    return
                continue
            if not self._goals:
                self.finished = True
                return
            attempt, _, goal = heapq.heappop(self._goals)
            if not self._may_continue(attempt):
                return
            old = [branch.condition for branch in goal.branches if not branch.forced]
            found = goal.finder.find(old, goal.new, goal.near, attempt)
            if found is Failure.UNDECIDED:
                self._add(goal, attempt + 1)
            elif found is Failure.IMPOSSIBLE:
                if goal.instead_of:
                    goal.instead_of.forced = True
            elif goal.breaks:
                yield from self._cases_at(goal.finder, found)
                self.reason = UNCONFIRMED
            else:
                yield from self._follow(goal, found)

    def start(self, finder: Finder, conditions: Way) -> None:
        """Have `witness` explore the part of a space that meets these conditions as well."""
        self._add(_Goal(finder, new=conditions))

    def _open(self, space: Space) -> None:
        if not (finder := Finder(space, self._solver)).is_empty:
            self._add(_Goal(finder))

    def _add(self, goal: _Goal, attempt: int = 0) -> None:
        heapq.heappush(self._goals, (attempt, next(self._order), goal))

    def _cases_at(self, finder: Finder, point: SamplePoint) -> Iterator[Case]:
        yield (case := finder.space.case(point.values))
        if self._follower.domain.whole_budgets:
            # If the second budget is not whole, scaling up the whole case makes it so.
            factor = int(self._follower.plain(case).runs[-1].k.denominator)
            larger = finder.scaled(point, factor)
            if all(map(larger.meets, finder.given)):
                yield finder.space.case(larger.values)

    def _follow(self, goal: _Goal, point: SamplePoint) -> Iterator[Case]:
        """Run the rule from this point, and add the goals that its path leaves open."""
        finder = goal.finder
        plain = self._latest = finder.space.case(point.values)
        self.routes += 1
        branches = (*goal.branches, *map(_Branch, goal.new))
        assumed = [branch.condition for branch in branches]
        route, outcome, tolerance = follow(self._follower, finder, point, assumed)
        if route.rounded:
            self.rounded = max(tolerance, self.rounded or ZERO)
        if route.rounded or not route.repeatable:
            yield plain  # The plain run may differ from the symbolic one, so it is judged too.

        for branch in map(_Branch, route.recorded):
            if branch.condition not in route.definitions:
                self._add(_Goal(finder, branches, (branch.condition.opposite(),), point, branch))
            branches += (branch,)
        self.skipped |= outcome.skipped
        self.applied |= bool(outcome.obligations)
        for conditions in dict.fromkeys(self._sought(route, outcome, tolerance)):
            self._add(_Goal(finder, branches, conditions, point, breaks=True))
        if outcome.has_variant and (successor := finder.space.successor()):
            self._open(successor)


def follow(
    follower: Follower, finder: Finder, point: SamplePoint, assumed: Iterable[Condition] = ()
) -> tuple[Route, Played, Q]:
    """The path of a point, its runs and their tolerance. Raises Unfollowable."""
    plain = finder.space.case(point.values)
    route = Route(finder.algebra, point, finder.given, assumed, follower.general)
    case = finder.space.case(route.variables())
    outcome = follower.symbolic(route, case, Problem(plain.instance, plain.k))
    follower.compare(outcome, plain, lambda symbol: symbol._value())
    if follower.doubt:
        raise Unfollowable(follower.doubt)
    roundoff = max([ZERO, *(run.roundoff for run in outcome.runs if route.rounded)])
    asked = follower.subject.tolerances.of(follower.axiom)
    return route, outcome, stated_tolerance(asked, roundoff)


def ways_to_break(route: Route, outcome: Played, tolerance: Q) -> Iterator[Way]:
    for obligation in outcome.obligations or ():
        ways = [[route.condition(*breach)] for breach in breaches(obligation)]
        if tolerance and any(way != [False] for way in ways):
            wide = wide_breaches(obligation, outcome.runs, tolerance)
            ways = [[route.condition(n, NEGATIVE) for n in numbers] for numbers in wide]
        for way in ways:
            if False not in way:
                yield tuple(one for one in way if isinstance(one, Condition))
