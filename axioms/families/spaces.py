"""A family's members as spaces of the prover.

An instance drops its empty buckets, merges ties and sorts the rest, and the prover's variables are
never negative. So a family is first split into arrangements, in each of which all that is settled.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, product
from random import Random
from typing import Any, NamedTuple

from allocators import InputError, Q
from allocators.labels import Group
from allocators.numbers import ONE, ZERO
from axioms.core.domain import Domain
from axioms.core.forms import StepForm
from axioms.core.runs import Case
from axioms.families.family import Family, FamilyRow
from axioms.families.formulas import SIGNS, Expression, Values, divisors, sympy, value
from axioms.symbolic.positivity import Enclosure
from axioms.symbolic.solving.finder import Failure, Finder, Solver
from axioms.symbolic.spaces import Coordinate, ShapeSpace, Space
from axioms.symbolic.symbol import IS_ZERO, NOT_NEGATIVE, NOT_ZERO, POSITIVE, Signs

MAX_ARRANGEMENTS = 500


class Arrangement(NamedTuple):
    """`tiers` are the buckets of the instance, each as the rows of the family that tie in it."""

    tiers: tuple[tuple[int, ...], ...] = ()
    empty: tuple[int, ...] = ()
    negative: frozenset[Expression] = frozenset()


class SymbolSpace(Space):
    """The values of a family's symbols that meet its conditions, and have one arrangement."""

    def __init__(self, family: Family, arrangement: Arrangement, domain: Domain) -> None:
        self.family, self.arrangement, self._domain = family, arrangement, domain
        counts = [one for row in family.rows for one in (row.size, row.leaving)]
        counts += [family.k] if family.k is not None and domain.whole_budgets else []
        whole = {one: sympy.Dummy(integer=True) for one in family.symbols if one in counts}
        super().__init__([self._coordinate(one, one in whole) for one in family.symbols])
        # A count that need not come out whole must equal one more variable, which is.
        self._counts = [one for one in dict.fromkeys(counts) if not one.xreplace(whole).is_integer]
        self.variables += [Coordinate(_draw_whole, True, True)] * len(self._counts)

    def _coordinate(self, symbol: Expression, counts: bool) -> Coordinate:
        if counts or symbol.is_integer:
            return Coordinate(_draw_whole, True, True)
        if any(row.probability.has(symbol) for row in self.family.rows):
            return Coordinate(_draw_fraction)
        return Coordinate(lambda rng: _draw_whole(rng) * _draw_fraction(rng), amount=True)

    def values(self, numbers: Sequence[Any]) -> Values:
        pairs = zip(self.family.symbols, numbers, strict=False)
        return {one: -n if one in self.arrangement.negative else n for one, n in pairs}

    def demands(self, numbers: Sequence[Any]) -> Iterator[tuple[Any, Signs]]:
        family, values = self.family, self.values(numbers)
        tiers, empty, negative = self.arrangement
        rows = [FamilyRow(row.group, *value(row[1:], values)) for row in family.rows]
        for symbol, number in zip(family.symbols, numbers, strict=False):
            if symbol in negative or symbol.is_zero is False:
                yield number, POSITIVE
            if symbol.is_nonpositive:
                yield -values[symbol], NOT_NEGATIVE
        for divisor in (one for formula in family.formulas() for one in divisors(formula)):
            yield value(divisor, values), NOT_ZERO
        for one in family.conditions:
            yield value(one.lhs, values) - value(one.rhs, values), SIGNS[one.rel_op]
        for count, number in zip(self._counts, numbers[len(values) :], strict=False):
            yield value(count, values) - number, IS_ZERO
        if family.k is not None:
            yield value(family.k, values), NOT_NEGATIVE
        for _, p, size, leaving in rows:
            yield from ((one, NOT_NEGATIVE) for one in (p, ONE - p, leaving, size - leaving))
        yield from ((rows[index].size, IS_ZERO) for index in empty)
        for above, tier in zip((None, *tiers), tiers, strict=False):
            group, p, *_ = rows[tier[0]]
            if above and rows[above[0]].group == group:
                yield rows[above[0]].probability - p, POSITIVE
            for index in tier:
                yield from ((rows[index].probability - p, IS_ZERO), (rows[index].size, POSITIVE))
            if grid := self._domain.probabilities:
                yield math.prod([p - allowed for allowed in grid]), IS_ZERO


class MemberSpace(SymbolSpace):
    """The cases of one arrangement, with steps of one form, or else with one `step` in symbols."""

    def __init__(
        self,
        family: Family,
        arrangement: Arrangement,
        domain: Domain,
        form: StepForm | None = None,
        step: Any = None,
    ) -> None:
        super().__init__(family, arrangement, domain)
        self._form, self._step, self._continued = form or StepForm(), step, False
        groups = groups_of(family, arrangement)
        layout = tuple((group, groups.count(group)) for group in dict.fromkeys(groups))
        self._shape = ShapeSpace(layout, domain, self._form)
        self._own = len(self.variables)
        # The shape's variables for the budget, unless the family has one, and for the step.
        self.variables += self._shape.variables[2 * len(groups) + (family.k is not None) :]
        self.members: dict[Case, Values] = {}
        """The values behind each plain case that was made."""

    def _in_shape(self, numbers: Sequence[Any]) -> list[Any]:
        """The variables of the shape, as formulas in these."""
        values, rows, tiers = self.values(numbers), self.family.rows, self.arrangement.tiers
        given = [] if self.family.k is None else [value(self.family.k, values)]
        k, *step = [*given, *numbers[self._own : len(self.variables)]]
        sizes = [sum([value(rows[index].size, values) for index in tier], ZERO) for tier in tiers]
        probabilities = [value(rows[tier[0]].probability, values) for tier in tiers]
        return [*probabilities, *self._form.sizes(sizes, step), k, *step]

    def case(self, numbers: Sequence[Any]) -> Case:
        case, values = self._shape.case(self._in_shape(numbers)), self.values(numbers)
        if self._step is not None:
            case = case._replace(step=value(self._step, values))
        if type(numbers[0]) is Q:
            self.members[case] = values
        return case

    def demands(self, numbers: Sequence[Any]) -> Iterator[tuple[Any, Signs]]:
        yield from super().demands(numbers)
        yield from self._shape.demands(self._in_shape(numbers))

    def ranges(self, variables: Sequence[Any]) -> Iterator[Enclosure]:
        rows = [self.family.rows[tier[0]] for tier in self.arrangement.tiers]
        groups = [None, *(row.group for row in rows), None]
        for index, symbol in enumerate(self.family.symbols):
            at = next((at for at, row in enumerate(rows) if row.probability == symbol), None)
            if at is not None and symbol not in self.arrangement.negative:
                above, own, below = groups[at : at + 3]
                yield Enclosure(index, 0, 1, reaches_low=below != own, reaches_high=above != own)
            elif symbol.is_zero is False or any(row.size == symbol for row in rows):
                yield Enclosure(index, 0, None, reaches_low=False)

    def successor(self) -> Space | None:
        form, self._continued = None if self._continued else self._form.successor(), True
        if form is None:
            return None
        space = MemberSpace(self.family, self.arrangement, self._domain, form)
        space.members = self.members
        return space


def groups_of(family: Family, arrangement: Arrangement) -> list[Group]:
    return [family.rows[tier[0]].group for tier in arrangement.tiers]


def arrangements(family: Family, domain: Domain, solver: Solver) -> list[Arrangement]:
    """All that may have a member in the domain."""

    def possible(space: Space) -> bool:
        finder = Finder(space, solver)
        return not finder.is_empty and finder.find((), (), None, 0) is not Failure.IMPOSSIBLE

    def sifted(candidates: Iterator[Arrangement]) -> Iterator[Arrangement]:
        for tried, one in enumerate(candidates):
            if tried > MAX_ARRANGEMENTS:
                raise InputError(
                    f"The family has more than {MAX_ARRANGEMENTS} ways to be arranged. Declare "
                    "its symbols with positive=True, or order its probabilities by conditions."
                )
            if possible(SymbolSpace(family, one, domain)):
                yield one

    never_negative = [family.k, *(one for row in family.rows for one in row[1:])]
    signed = [one for one in family.symbols if not (one.is_nonnegative or one in never_negative)]
    choices = product(*(([], [one]) for one in signed))
    found = list(sifted(Arrangement(negative=frozenset(chain(*one))) for one in choices))
    for index in range(len(family.rows)):
        found = list(sifted(new for old in found for new in _placed(family, old, index)))
    return [
        one
        for one in found
        if _fits(groups_of(family, one), domain) and possible(MemberSpace(family, one, domain))
    ]


def _placed(family: Family, old: Arrangement, index: int) -> Iterator[Arrangement]:
    """Every place for one more row. The rows of its group so far are the last of the tiers."""
    tiers = old.tiers
    first = len(tiers) - groups_of(family, old).count(family.rows[index].group)
    for at in range(len(tiers), first - 1, -1):
        yield old._replace(tiers=(*tiers[:at], (index,), *tiers[at:]))
    for at in range(first, len(tiers)):
        yield old._replace(tiers=(*tiers[:at], (*tiers[at], index), *tiers[at + 1 :]))
    yield old._replace(empty=(*old.empty, index))


def _fits(groups: list[Group], domain: Domain) -> bool:
    return domain.groups.holds(len(set(groups))) and all(
        domain.buckets.holds(groups.count(one)) and one in (domain.labels or groups)
        for one in groups
    )


def _draw_whole(rng: Random) -> Q:
    return Q(rng.randrange(rng.choice((4, 12, 60))))


def _draw_fraction(rng: Random) -> Q:
    steps = rng.choice((2, 4, 23, 23))
    return Q(rng.randint(0, steps), steps)
