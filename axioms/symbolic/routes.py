"""Symbols in many variables. A sample point answers each comparison, and the answers are recorded
as conditions: the run then stands for every point that meets them."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from allocators import Q
from allocators.numbers import ONE
from axioms.symbolic import kinds
from axioms.symbolic.algebra import Algebra, Condition, Form, SamplePoint, TooLargeError, times
from axioms.symbolic.symbol import IS_ZERO, NOT_NEGATIVE, POSITIVE, Path, Signs, Symbol, sign

MAX_CONDITIONS = 400

_TOO_LARGE = "builds a formula that is too large"


class Route(Path):
    """A path of the prover, held as conditions on the variables.

    `given` are the conditions that hold in the whole space. `assumed` are those that an earlier run
    has recorded, which are not recorded again.
    """

    def __init__(
        self,
        algebra: Algebra,
        point: SamplePoint,
        given: Iterable[Condition] = (),
        assumed: Iterable[Condition] = (),
        general: bool = False,
    ) -> None:
        self.algebra, self.point, self.general = algebra, point, general
        self.recorded: list[Condition] = []
        self.definitions: set[Condition] = set()  # These define floors, so they never fail.
        self._choices = 0
        self._assumed = set(assumed)
        self._known: dict[tuple[int, ...], Signs] = {}
        for condition in given:
            self._learn(condition)

    def variables(self) -> list["Formula"]:
        return [Formula(self, form) for form in self.algebra.variables]

    def possible(self, factors: tuple[int, ...]) -> Signs:
        if (known := self._known.get(factors)) is not None:
            return known
        if len(factors) == 1:
            return self.algebra.evident_signs(factors[0])
        signs = POSITIVE
        for factor in set(factors):
            own = {s ** factors.count(factor) for s in self.possible((factor,))}
            signs = frozenset(a * b for a in signs for b in own)
        return signs

    def _learn(self, condition: Condition) -> None:
        self._known[condition.factors] = self.possible(condition.factors) & condition.signs

    def condition(self, number: Any, signs: Signs) -> Condition | bool:
        """The condition that a number has one of these signs, or its truth if that is known."""
        if type(number) is Q:
            return sign(number) in signs
        settled, unsettled = sign(number._form.coefficient), []
        for factor, exponent in number._form.powers:
            if len(own := self.possible((factor,))) == 1:
                settled *= min(own) ** abs(exponent)
            else:
                unsettled += [factor] * (1 if exponent % 2 else 2)
        if not (settled and unsettled):
            return settled in signs
        wanted = signs if settled > 0 else frozenset(-s for s in signs)
        possible = self.possible(tuple(unsettled))
        if possible <= wanted or not possible & wanted:
            return possible <= wanted
        return Condition(tuple(unsettled), wanted)

    def decide(self, number: Any, signs: Signs) -> bool:
        """Test a number's sign at the sample point, and record the answer as a condition."""
        condition = self.condition(number, signs)
        if isinstance(condition, bool):
            return condition
        answer = self.point.meets(condition)
        taken = condition if answer else condition.opposite()
        self._learn(taken)
        if taken not in self._assumed:
            self.recorded.append(taken)
            if len(self.recorded) > MAX_CONDITIONS:
                self.refuse(f"makes more than {MAX_CONDITIONS} different comparisons in one call")
        return answer

    def apply_other(self, what: str, operation: Callable[..., Any], *operands: Any) -> Any:
        return kinds.apply(self, operation, *operands) if self.general else self.refuse(what)

    def floor(self, number: Any) -> Any:
        """The floor of a number, as a new whole variable with the two bounds that define it."""
        if type(number) is Q:
            return Q(math.floor(number))
        if self.algebra.is_evidently_whole(number._form):
            return number
        if number < 0:
            below = self.floor(-number)
            return -below if below == -number else -below - 1
        whole = self._added(number._form)
        for gap, signs in ((number - whole, NOT_NEGATIVE), (whole + 1 - number, POSITIVE)):
            if isinstance(condition := self.condition(gap, signs), Condition):
                self.definitions.add(condition)
                self.decide(gap, signs)
        return whole

    def choose(self, count: int) -> int:
        if count == 1:
            return 0
        self.repeatable = False
        choice, self._choices = self._added(self._choices), self._choices + 1
        return next((index for index in range(count - 1) if choice == index), count - 1)

    def _added(self, meaning: Form | int) -> "Formula":
        try:
            return Formula(self, self.algebra.added(meaning))
        except TooLargeError:
            self.refuse(_TOO_LARGE)


class Formula(Symbol):
    """A symbol of the prover: a quotient of polynomials in the variables."""

    __slots__ = ("_form",)

    def __init__(self, path: Route, form: Form) -> None:
        self._path, self._form = path, form

    def _made(self, form: Form) -> Any:
        return Formula(self._path, form) if form.powers else form.coefficient

    def _plus(self, other: Any) -> Any:
        try:
            return self._made(self._path.algebra.plus(self._form, form_of(other)))
        except TooLargeError:
            self._path.refuse(_TOO_LARGE)

    def _times(self, other: Any) -> Any:
        return self._made(times(self._form, form_of(other)))

    def _inverse(self) -> Any:
        powers = self._form.powers
        # Settling the sign of each factor keeps denominators out of all later conditions.
        for factor in [Formula(self._path, Form(ONE, ((f, 1),))) for f, e in powers if e > 0]:
            if factor._has_sign(IS_ZERO):
                return ONE / 0
            factor._has_sign(POSITIVE)
        return self._reciprocal()

    def _reciprocal(self) -> Any:
        """1 / self, for a caller who has seen to it that self is not zero."""
        coefficient, powers = self._form
        return self._made(Form(1 / coefficient, tuple((f, -e) for f, e in powers)))

    def _has_sign(self, signs: Signs) -> bool:
        return bool(self._path.decide(self, signs))

    def _value(self) -> Q:
        return self._path.point.value(self._form)  # type: ignore[no-any-return]


def form_of(number: Any) -> Form:
    return Form(number) if type(number) is Q else number._form
