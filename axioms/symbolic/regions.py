"""Sets of cases that are proved to fail.

One run on symbols gives a first region: the cases that take the same path, and in which the same
two values clash. Most of its conditions matter only to the path. Each is dropped, or allowed to
hold with equality, if the same two formulas are proved to clash in all the cases that this adds.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, product
from typing import Any, NamedTuple

from allocators import Bucket, Q, exact
from allocators.labels import Group
from allocators.numbers import ONE
from axioms.core.runs import Case
from axioms.subjects.faults import RuleFault
from axioms.symbolic.algebra import Condition, Form, SamplePoint
from axioms.symbolic.explorer import Explorer, Way, follow, ways_to_break
from axioms.symbolic.following import UNCONFIRMED, Follower, Played, wide_breaches
from axioms.symbolic.kinds import without_rounding
from axioms.symbolic.routes import Formula, Route, form_of
from axioms.symbolic.solving.finder import Finder, Solver
from axioms.symbolic.spaces import Space
from axioms.symbolic.symbol import (
    ANY_SIGN,
    IS_ZERO,
    NOT_NEGATIVE,
    NOT_ZERO,
    Signs,
    Unfollowable,
    cannot_follow,
    minus,
    sign,
)

_MOST_ROUTES = 30
_ATTEMPTS = 2


class Confirmer(Explorer):
    """Proves that every case fails. `escapes` gives the parts of a path in which one might not."""

    def __init__(
        self,
        follower: Follower,
        solver: Solver,
        go_on: Callable[[int], bool],
        escapes: Callable[[Route, Played, Q], Iterable[Way]],
    ) -> None:
        super().__init__(follower, solver, lambda attempt: not self.reason and go_on(attempt))
        self._escapes = escapes

    def all_fail(self, spaces: Iterable[Space] = ()) -> bool:
        try:
            return self.witness(spaces) is None and self.finished and not self.reason
        except RuleFault:
            return False

    def _is_witness(self, case: Case) -> bool:
        return not self._follower.fails(case)

    def _sought(self, route: Route, outcome: Played, tolerance: Q) -> Iterator[Way]:
        for way in self._escapes(route, outcome, tolerance):
            if all(map(route.point.meets, way)):
                self.reason = UNCONFIRMED
                return
            yield way

    def _cases_at(self, finder: Finder, point: SamplePoint) -> Iterator[Case]:
        return iter(())  # The point is enough to end the proof.


def ways_to_pass(route: Route, outcome: Played, tolerance: Q) -> Iterator[Way]:
    ways = dict.fromkeys(ways_to_break(route, outcome, tolerance))
    return product(*([condition.opposite() for condition in way] for way in ways))


class BucketName(NamedTuple):
    """What tells a bucket from the others, on any path."""

    group: Group
    probability: Form


class Shortfall(NamedTuple):
    """Two values of an obligation, of which `high` must not be above `low`."""

    low: Form
    high: Form
    says: str
    who: tuple[Any, ...]
    swapped: bool  # Whether `high` is the sentence's {0}.
    margins: tuple[Form, ...]  # The gap is beyond the tolerance where these are negative.

    def gap(self, point: SamplePoint) -> Q | None:
        try:
            return point.value(self.high) - point.value(self.low)
        except ZeroDivisionError:
            return None


def _shortfalls(outcome: Played, tolerance: Q) -> Iterator[Shortfall]:
    """Those at the sample point, whose values the symbols take once the run is over."""
    for one in outcome.obligations or ():
        sides: list[tuple[Any, Any]] = list(zip(one.values, one.who, strict=False))
        for (first, who), (second, other) in combinations(sides, 2):
            if second > first or (one.equal and first > second):
                low, high = sorted([first, second])
                pair = one._replace(values=(low, high), equal=False)
                (margins,) = wide_breaches(pair, outcome.runs, tolerance)
                if all(margin < 0 for margin in margins):
                    names, forms = (_name(who), _name(other)), tuple(map(form_of, margins))
                    yield Shortfall(
                        form_of(low), form_of(high), one.says, names, low is second, forms
                    )


def _name(who: Any) -> Any:
    return BucketName(who.group, form_of(exact(who.probability))) if type(who) is Bucket else who


class Region:
    """The cases of a space in which each factor has its `signs`, and the `fixed` conditions hold.

    It starts as the path of `point`, where the rule fails. Its `shortfall` is one that comes to
    `gap` at the `example`, or else the widest. Raises Unfollowable.
    """

    def __init__(
        self,
        follower: Follower,
        finder: Finder,
        point: SamplePoint,
        example: SamplePoint,
        gap: Q | None,
    ) -> None:
        self._follower, self.finder, self.point, self.example = follower, finder, point, example
        route, outcome, self.tolerance = follow(follower, finder, point)
        if not route.repeatable:
            raise Unfollowable(cannot_follow("goes through a set in no known order", ""))
        self.rounded = route.rounded
        found = list(_shortfalls(outcome, self.tolerance))
        if not found:
            raise Unfollowable("The violation comes only from the rounding of floats.")
        self.shortfall = min(
            found, key=lambda one: (one.gap(example) != gap, -(one.gap(point) or 0))
        )
        self.second_budget = self._budget(outcome)
        self._definitions = [one for one in route.recorded if one in route.definitions]

        start = Route(finder.algebra, point, finder.given)
        low, high, *_, margins = self.shortfall
        self._divisors = {
            f for form in (low, high, self.second_budget) for f, e in form.powers if e < 0
        }
        needed = [f for form in margins for f, _ in form.powers] + sorted(self._divisors)
        self.signs: dict[int, Signs] = {}
        for factors, signs in (one for one in route.recorded if one not in route.definitions):
            if len(factors) == 1:
                self.signs[factors[0]] = self.signs.get(factors[0], start.possible(factors)) & signs
            else:
                needed += factors
        self.signs |= {one.factors[0]: one.signs for one in _as_at_point(start, needed)}
        # The prover has the floor of a form only where that is not negative.
        floors = finder.algebra.floors.values()
        self.fixed = _as_at_point(start, [f for form in floors for f, _ in form.powers])

    def _budget(self, outcome: Played) -> Form:
        """The last budget, if it must be whole. A member has to meet that as well."""
        whole = self._follower.domain.whole_budgets
        return form_of(without_rounding(outcome.runs[-1].k)) if whole else Form(ONE)

    @property
    def equations(self) -> list[int]:
        """The factors that are zero throughout."""
        return [factor for factor, signs in self.signs.items() if signs == IS_ZERO]

    def has_example(self, *, or_on_border: bool = False) -> bool:
        border = IS_ZERO if or_on_border else frozenset()
        conditions = [*self._conditions(), *self.fixed]
        return all(self.example.meets(one._replace(signs=one.signs | border)) for one in conditions)

    def _conditions(self) -> list[Condition]:
        return [Condition((f,), signs) for f, signs in self.signs.items() if signs != ANY_SIGN]

    def widen(self, solver: Solver, in_time: Callable[[], bool]) -> None:
        """Drop or weaken what conditions can be, the longest first."""
        for condition in sorted(self._conditions(), key=self._length, reverse=True):
            (factor,), signs = condition
            del self.signs[factor]
            if not self._fails_within(condition.opposite(), solver, in_time):
                self.signs[factor] = signs
        for (factor,), signs in self._conditions():
            del self.signs[factor]
            border = Condition((factor,), IS_ZERO)
            closed = 0 not in signs and self._fails_within(border, solver, in_time)
            self.signs[factor] = signs | IS_ZERO if closed else signs

    def _fails_within(self, new: Condition, solver: Solver, in_time: Callable[[], bool]) -> bool:
        def go_on(attempt: int) -> bool:
            return attempt < _ATTEMPTS and confirmer.routes <= _MOST_ROUTES and in_time()

        confirmer: Confirmer = Confirmer(self._follower, solver, go_on, self._escapes)
        confirmer.start(self.finder, (*self._conditions(), *self.fixed, *self._definitions, new))
        return confirmer.all_fail()

    def _escapes(self, route: Route, outcome: Played, tolerance: Q) -> Iterator[Way]:
        """The ways in which this path may not have the region's shortfall."""

        def ways(number: Any, signs: Signs) -> list[Way]:
            condition = route.condition(number, signs)
            return [()] * condition if isinstance(condition, bool) else [(condition,)]

        ours, point = self.shortfall, route.point
        for factor in sorted(self._divisors):
            yield from ways(_number(route, Form(ONE, ((factor, 1),))), IS_ZERO)
        alike = (one for one in _shortfalls(outcome, tolerance) if one[2:5] == ours[2:5])
        theirs = next((one for one in alike if one.gap(point) == ours.gap(point)), None)
        if theirs is None or route.rounded != self.rounded or not route.repeatable:
            yield ()
            return
        pairs = (ours.low, theirs.low), (ours.high, theirs.high)
        for first, second in (*pairs, (self.second_budget, self._budget(outcome))):
            yield from ways(minus(_number(route, first), _number(route, second)), NOT_ZERO)
        for margin in theirs.margins:
            yield from ways(_number(route, margin), NOT_NEGATIVE)

    def fewest_conditions(self) -> list[Condition]:
        """With the demands of the space, and without those that follow from the others."""
        variables = {(form.powers[0][0],) for form in self.finder.algebra.variables}
        merged: dict[tuple[int, ...], Signs] = {}
        for factors, signs in (*self.finder.given, *self._conditions()):
            known = NOT_NEGATIVE if factors in variables else ANY_SIGN
            merged[factors] = merged.get(factors, known) & signs
        kept = sorted((Condition(*one) for one in merged.items()), key=self._length)
        for condition in reversed(kept.copy()):
            others = [one for one in kept if one != condition]
            if self.finder.implies(others + self.fixed, condition):
                kept = others
        return list(dict.fromkeys(kept + self.fixed))

    def _length(self, condition: Condition) -> int:
        return sum(len(str(self.finder.algebra.factors[factor])) for factor in condition.factors)


def _number(route: Route, form: Form) -> Any:
    return Formula(route, form) if form.powers else form.coefficient


def _as_at_point(route: Route, factors: Iterable[int]) -> list[Condition]:
    """That each factor has the sign which it has at the sample point, unless that is evident."""
    conditions = (
        route.condition(
            Formula(route, Form(ONE, ((f, 1),))), frozenset({sign(route.point.factor(f))})
        )
        for f in dict.fromkeys(factors)
    )
    return [one for one in conditions if isinstance(one, Condition)]
