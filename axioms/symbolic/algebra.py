"""Quotients of polynomials in many variables, held as products of irreducible factors.

In this form most obligations cancel to zero, and most signs follow from the signs of the factors.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from allocators import Q
from allocators.numbers import ONE, ZERO, is_whole
from axioms.symbolic.positivity import Enclosure, evident_signs
from axioms.symbolic.roots import from_flint, to_flint
from axioms.symbolic.symbol import ANY_SIGN, IS_ZERO, Signs, sign

Powers: TypeAlias = tuple[tuple[int, int], ...]
"""(factor, exponent), by rising factor number."""

MAX_TERMS = 20_000
MAX_DEGREE = 60
MAX_ADDED = 100


class TooLargeError(Exception):
    """A formula passes the size limits. They exist because FLINT cannot be interrupted."""


class Form(NamedTuple):
    """A coefficient times a product of powers of factors, which an Algebra numbers."""

    coefficient: Q
    powers: Powers = ()


class Condition(NamedTuple):
    """The product of these factors has one of these signs."""

    factors: tuple[int, ...]
    signs: Signs

    def opposite(self) -> "Condition":
        return Condition(self.factors, ANY_SIGN - self.signs)


class Algebra:
    """Arithmetic on forms. No variable is negative, and `whole` says which are whole numbers.

    More variables are added as runs need them: the floor of a form, or a free choice.
    """

    def __init__(self, whole: Sequence[bool]) -> None:
        self.whole = [index for index, is_so in enumerate(whole) if is_so]
        self.names: tuple[str, ...] = ()
        self.factors: list[Any] = []
        self.variables_of: list[frozenset[int]] = []
        self.variables: list[Form] = []
        self.floors: dict[int, Form] = {}  # For a variable, the form whose floor it is.
        self._added: dict[Form | int, Form] = {}
        self._ranges: Sequence[Enclosure] = ()
        self._signs: dict[int, Signs] = {}
        self._numbers: dict[str, int] = {}
        self._sums: dict[tuple[Powers, Powers, Q], Form] = {}
        self._grow(len(whole))

    def _grow(self, count: int) -> None:
        self.names = tuple(f"x{index}" for index in range(len(self.names) + count))
        self.context = context = fmpq_mpoly_ctx.get(self.names, "lex")

        def moved(value: Any) -> Any:
            return value.project_to_context(context) if type(value) is fmpq_mpoly else value

        self.factors = list(map(moved, self.factors))
        self._ranges = [Enclosure._make(map(moved, one)) for one in self._ranges]
        self.variables += map(self._factored, context.gens()[-count:])

    def added(self, meaning: Form | int) -> Form:
        """The variable for the floor of a form that is not negative, or for a run's n-th choice."""
        if meaning not in self._added:
            if len(self._added) >= MAX_ADDED:
                raise TooLargeError
            if isinstance(meaning, Form):
                self.floors[len(self.names)] = meaning
                self.whole.append(len(self.names))
            self._grow(1)
            self._added[meaning] = self.variables[-1]
        return self._added[meaning]

    def is_evidently_whole(self, form: Form) -> bool:
        return is_whole(form.coefficient) and all(
            exponent > 0
            and self.variables_of[factor] <= set(self.whole)
            and all(coefficient.q == 1 for coefficient in self.factors[factor].coeffs())
            for factor, exponent in form.powers
        )

    def restrict(self, ranges: Sequence[Enclosure]) -> None:
        self._ranges, self._signs = ranges, {}

    def evident_signs(self, number: int) -> Signs:
        """The signs that a factor may have at a rational point within the ranges."""
        if (signs := self._signs.get(number)) is None:
            factor = self.factors[number]
            signs = evident_signs(factor, self._ranges)
            if len(self.variables_of[number]) == 1 and factor.total_degree() > 1:
                signs -= IS_ZERO  # It is irreducible, so its roots are irrational.
            self._signs[number] = signs
        return signs

    def plus(self, first: Form, second: Form) -> Form:
        if not (first.coefficient and second.coefficient):
            return first if first.coefficient else second
        key = first.powers, second.powers, second.coefficient / first.coefficient
        if (total := self._sums.get(key)) is None:
            total = self._sums[key] = self._sum(*key)
        return Form(total.coefficient * first.coefficient, total.powers)

    def _sum(self, first: Powers, second: Powers, ratio: Q) -> Form:
        ours, theirs = dict(first), dict(second)
        common = {f: min(ours.get(f, 0), theirs.get(f, 0)) for f in sorted(ours | theirs)}
        left, right = (
            self._expanded([(f, side.get(f, 0) - shared) for f, shared in common.items()])
            for side in (ours, theirs)
        )
        rest = self._factored(left + right * to_flint(ratio))
        return times(rest, Form(ONE, tuple((f, e) for f, e in common.items() if e)))

    def _expanded(self, powers: Sequence[tuple[int, int]]) -> Any:
        product = self.context.constant(1)
        for number, exponent in powers:
            for _ in range(exponent):
                if len(product) * len(self.factors[number]) > 100 * MAX_TERMS:
                    raise TooLargeError
                product = product * self.factors[number]
                if len(product) > MAX_TERMS or product.total_degree() > MAX_DEGREE:
                    raise TooLargeError
        return product

    def _factored(self, polynomial: Any) -> Form:
        if polynomial.is_zero():
            return Form(ZERO)
        coefficient, factors = polynomial.factor()
        powers = sorted((self._number(factor), int(exponent)) for factor, exponent in factors)
        return Form(from_flint(coefficient), tuple(powers))

    def _number(self, factor: Any) -> int:
        number = self._numbers.setdefault(str(factor), len(self.factors))
        if number == len(self.factors):
            self.factors.append(factor)
            self.variables_of.append(frozenset(i for i, d in enumerate(factor.degrees()) if d))
        return number


def times(first: Form, second: Form) -> Form:
    coefficient = first.coefficient * second.coefficient
    if not coefficient:
        return Form(ZERO)
    if not (first.powers and second.powers):
        return Form(coefficient, first.powers or second.powers)
    exponents = dict(first.powers)
    for factor, exponent in second.powers:
        exponents[factor] = exponents.get(factor, 0) + exponent
    return Form(coefficient, tuple(sorted(item for item in exponents.items() if item[1])))


class SamplePoint:
    """A value for each variable. It remembers what each factor comes to there.

    A floor takes its value from the variables before it, and a choice that is not given is zero.
    """

    def __init__(self, algebra: Algebra, values: Sequence[Q]) -> None:
        self._algebra, self._given = algebra, values
        self._values: list[Q] = []
        self._arguments: list[Any] = []
        self._known: dict[int, Q] = {}
        self._met: dict[Condition, bool] = {}

    @property
    def values(self) -> Sequence[Q]:
        if (done := len(self._values)) < (count := len(self._algebra.names)):
            self._values += [*self._given, *[ZERO] * count][done:count]
            self._arguments += map(to_flint, self._values[done:])
            for index, form in self._algebra.floors.items():
                if index >= done:
                    # Where the form is negative or undefined, no route has this floor.
                    defined = all(self.factor(f) for f, exponent in form.powers if exponent < 0)
                    floor = Q(math.floor(max(self.value(form), ZERO))) if defined else ZERO
                    self._values[index], self._arguments[index] = floor, to_flint(floor)
        return self._values

    def factor(self, number: int) -> Q:
        if (value := self._known.get(number)) is None:
            arguments = self.values and self._arguments
            value = self._known[number] = from_flint(self._algebra.factors[number](*arguments))
        return value

    def value(self, form: Form) -> Q:
        return math.prod([self.factor(f) ** e for f, e in form.powers], start=form.coefficient)

    def meets(self, condition: Condition) -> bool:
        if (met := self._met.get(condition)) is None:
            found = math.prod([sign(self.factor(f)) for f in condition.factors])
            met = self._met[condition] = found in condition.signs
        return met
