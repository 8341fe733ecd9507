"""From one failing case to a family: put symbols for its numbers, and find where it still fails.

A symbol's first letter says what it stands for. Bucket i has probability pi, and ni people who stay
and di who leave. The budget is k. A step is a larger budget k2, a factor m or a probability q.
"""

import time
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

from allocators import InputError, Q
from allocators.labels import group_name
from axioms.changes import Departure, HigherScore, LargerBudget, Scaling
from axioms.core.axiom import Axiom
from axioms.core.domain import Domain
from axioms.core.runs import Case
from axioms.core.wording import listing
from axioms.families.family import Family
from axioms.families.formulas import Expression, rational, sympy
from axioms.families.printing import show
from axioms.families.spaces import Arrangement, MemberSpace
from axioms.families.writing import Writer
from axioms.subjects.faults import RuleFault
from axioms.symbolic.algebra import SamplePoint
from axioms.symbolic.following import Follower
from axioms.symbolic.regions import Region
from axioms.symbolic.solving.finder import Finder, Solver
from axioms.symbolic.symbol import Unfollowable

_NUDGES, _MOST_RUNS = 200, 20


class Frame(NamedTuple):
    """A case with symbols for its numbers. `example` has the values that they replace."""

    family: Family
    step: Any
    example: dict[Expression, Q]

    def putting(self, formulas: dict[Expression, Expression]) -> "Frame":
        """With these symbols replaced. What was assumed of them must hold of their formulas."""
        assumed = [one > 0 if symbol.is_positive else one >= 0 for symbol, one in formulas.items()]
        conditions = [one.xreplace(formulas) for one in self.family.conditions]
        family = self.family.changed(formulas, conditions + assumed)
        example = {one: self.example[one] for one in family.symbols}
        return Frame(family, _replaced(self.step, formulas), example)


def _replaced(step: Any, formulas: dict[Expression, Expression]) -> Any:
    if type(step) is tuple:
        return tuple(_replaced(part, formulas) for part in step)
    return step.xreplace(formulas) if isinstance(step, sympy.Basic) else step


def freed(case: Case, axiom: Axiom, domain: Domain) -> Frame:
    example: dict[Expression, Q] = {}

    def symbol(name: str, number: Any, **assumed: bool) -> Expression:
        example[made := sympy.Symbol(name, nonnegative=True, **assumed)] = Q(number)
        return made

    def whole(name: str, number: Any) -> Expression:
        return symbol(name, number, integer=True, positive=True) if number else sympy.S.Zero

    change, step, conditions = type(axiom.change), case.step, []
    population: dict[Any, dict[Any, Any]] = {}
    leaving: dict[Any, dict[Any, Any]] = {}
    for i, (group, probability, size) in enumerate(case.instance.buckets, start=1):
        p, gone = symbol(f"p{i}", probability), step[i - 1] if change is Departure else 0
        leavers = leaving.setdefault(group, {})[p] = whole(f"d{i}", gone)
        population.setdefault(group, {})[p] = whole(f"n{i}", size - gone) + leavers
    budget = {"integer": True} if domain.whole_budgets else {}
    k = symbol("k", case.k, **budget)
    if change is Departure:
        step = tuple(one for group in leaving.values() for one in group.values())
    elif change is LargerBudget:
        conditions = [(step := symbol("k2", step, **budget)) > k]
    elif change is Scaling:
        conditions = [(step := whole("m", step)) >= 2]
    elif change is HigherScore:
        step = step[0], symbol("q", step[1])
        conditions = [step[1] <= 1]
    family = Family(population, conditions, k=k, leaving=leaving if change is Departure else None)
    return Frame(family, step, example)


def is_probability(symbol: Expression) -> bool:
    return symbol.name[0] in "pq"


def is_factor(symbol: Expression) -> bool:
    return bool(symbol.name == "m")


def change_in_words(frame: Frame, axiom: Axiom, as_in_example: str) -> str:
    change, step = axiom.change, frame.step
    if type(change) is Departure:
        how = "with what they were given" if change.with_shares else "and the budget stays"
        return f"Those named as leaving leave, {how}."
    if type(change) is LargerBudget:
        return f"The budget rises to {show(step)}."
    if type(change) is Scaling:
        return change.says.format(show(step))
    if type(change) is HigherScore:
        group, p, *_ = frame.family.rows[step[0]]
        who = f"one person in {group_name(group)}"
        return f"The probability of {who} rises from {show(p)} to {show(step[1])}."
    return as_in_example


class Freeing:
    """Finds the region of a frame, and `notes` what it had to fix or tie on the way."""

    def __init__(self, follower: Follower, solver: Solver, deadline: float) -> None:
        self._follower, self._solver, self._deadline = follower, solver, deadline
        self.notes: list[str] = []

    def in_time(self) -> bool:
        return time.monotonic() < self._deadline

    def free(self, whole: Frame) -> tuple[Frame, Region]:
        """Free as much as can be followed."""
        kept = {"pq": "The probabilities", "nd": "The sizes", "km": "The budgets and the step"}
        listed = self._follower.subject.domain.probabilities is not None
        reason = "The domain lists the probabilities." if listed else ""
        for letters in ("", "pq", "nd", "km", "pqnd", "pqkm", "ndkm"):
            fixed = {one: rational(n) for one, n in whole.example.items() if one.name[0] in letters}
            if listed and "p" not in letters:
                continue
            parts = " and ".join(name for key, name in kept.items() if key in letters).capitalize()
            self.notes = [f"{parts} stay as in the counterexample. {reason}"] if fixed else []
            try:
                return self._solved(whole.putting(fixed))
            except Unfollowable as refusal:
                reason = reason or str(refusal)
        raise InputError(f"No number of the counterexample can be freed. {reason}")

    def _solved(self, frame: Frame) -> tuple[Frame, Region]:
        """An equation that the violation needs takes a symbol away, if it can be solved for one."""
        region = self._region(frame)
        writer = Writer(frame.family.symbols, region)
        equations = [writer.polynomial(factor) for factor in region.equations]
        for equation in sorted(equations, key=lambda one: -len(one.free_symbols)):
            for symbol, formula in _solutions(equation, frame.example):
                if len(frame.example) > 1 and self.in_time():
                    note = f"{symbol} is not free: the proof needs {symbol} = {show(formula)}."
                    self.notes.append(note)
                    return self._solved(frame.putting({symbol: formula}))
        if equations:
            tied = sympy.ordered({one for equation in equations for one in equation.free_symbols})
            names = listing(list(map(str, tied)), 50)
            self.notes.append(f"Not all of {names} are free: the proof needs an equation in them.")
        return frame, region

    def _region(self, frame: Frame) -> Region:
        """A shrunk case lies on borders, where the rule meets ties. So if a case just beside it
        fails in the same way and meets fewer, its region is the one to take."""
        tiers = tuple((index,) for index in range(len(frame.family.rows)))
        domain = self._follower.subject.domain
        space = MemberSpace(frame.family, Arrangement(tiers), domain, step=frame.step)
        example = [frame.example[one] for one in frame.family.symbols]

        def at(values: list[Q], gap: Q | None = None) -> Region:
            finder = Finder(space, self._solver)  # Each has its own floors.
            point, known = (SamplePoint(finder.algebra, one) for one in (values, example))
            return Region(self._follower, finder, point, known, gap)

        best, rng, runs = at(example), Random(0), 0
        gap = best.shortfall.gap(best.example)
        for attempt in range(_NUDGES):
            if not (best.equations and runs < _MOST_RUNS and self.in_time()):
                break
            finder, start = best.finder, best.point.values[: len(example)]
            values = _nudged(frame.family.symbols, start if attempt % 2 else example, rng, attempt)
            point = SamplePoint(finder.algebra, values)
            ties = sum(not point.factor(factor) for factor in best.equations)
            if ties == len(best.equations) or not all(map(point.meets, finder.given)):
                continue
            try:
                if self._follower.fails(space.case(values)):
                    runs, other = runs + 1, at(values, gap)
                    beside = other.has_example(or_on_border=True)
                    beside &= other.shortfall.gap(other.example) == gap
                    best = other if beside and len(other.equations) < len(best.equations) else best
            except (RuleFault, Unfollowable):
                continue
        return best


def _nudged(symbols: tuple[Expression, ...], values: Any, rng: Random, attempt: int) -> list[Q]:
    """At first every fraction moves a little. Later only some do, and the sizes may move too."""
    part, scale = (1, 1) if attempt < 12 else (rng.choice((0.3, 0.6, 1)), rng.choice((1, 1, 1000)))
    nudged = []
    for symbol, number in zip(symbols, values, strict=True):
        move = rng.choice((-1, 1)) * rng.randint(1, 9) if rng.random() < part else 0
        little = Q(move * rng.randint(50, 99), 10**6)
        if is_probability(symbol):
            nudged.append(1 - abs(1 - abs(number + little)))
        elif is_factor(symbol) or (symbol.is_integer and scale == 1):
            nudged.append(number + (move > 0 and part < 1))
        else:
            nudged.append(abs(number * scale + (move if symbol.is_integer else little)))
    return nudged


def _solutions(equation: Expression, example: dict[Expression, Q]) -> Iterator[tuple[Any, Any]]:
    """Budgets come first, then probabilities. A whole number needs a formula that is whole."""
    if equation.has(sympy.floor):
        return
    at_example = {one: rational(number) for one, number in example.items()}
    symbols = sorted(equation.free_symbols, key=lambda one: one.name, reverse=True)
    for symbol in sorted(symbols, key=lambda one: (bool(one.is_integer), one.name[0] != "k")):
        slope = equation.diff(symbol)
        if not slope.has(symbol) and slope.xreplace(at_example) != 0:
            formula = sympy.factor(-equation.xreplace({symbol: 0}) / slope)
            if formula.is_integer or not symbol.is_integer:
                yield symbol, formula
