"""What `generalize` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from allocators import Instance, Q
from allocators.labels import printable
from axioms.core.axiom import Axiom
from axioms.core.documents import Displayed, Document, Section, Together
from axioms.core.runs import Problem
from axioms.families.family import Family, where
from axioms.families.formulas import Expression, meets, value
from axioms.families.freeing import is_factor, is_probability
from axioms.families.printing import as_math
from axioms.subjects.subject import Subject

_STEPS_PER_SYMBOL = 12
_GRIDS = (20, 100, 1000)


@dataclass(frozen=True, repr=False, eq=False)
class Generalization(Displayed):
    """A rule is proved to break an axiom wherever the `symbols` meet the `conditions`."""

    rule: str
    axiom: str
    conditions: tuple[Expression, ...]
    gap: Expression
    """Between the two values that clash. It is positive in every member."""
    values: tuple[Expression, Expression]
    """Those two, which `says` calls x and y."""
    says: str
    change: str
    scope: str
    notes: tuple[str, ...]
    """What could not be freed, and why."""
    example: Mapping[Expression, Q] | None
    """The values that give the counterexample. None if it lies on the border of the family."""
    _frame: Family
    _step: Any
    _start: Mapping[Expression, Q]
    _subject: Subject
    _axiom: Axiom

    @property
    def symbols(self) -> tuple[Expression, ...]:
        """Their assumptions, such as positive and integer, hold as well as the conditions."""
        return self._frame.symbols

    def member(self, seed: int = 0) -> dict[Expression, Q]:
        """Values of the symbols that meet the conditions, by a random walk from a known member."""
        rng, values = Random(seed), dict(self._start)
        for _ in range(_STEPS_PER_SYMBOL * len(values)):
            moved = self._moved(values, rng)
            values = moved if self._holds(moved) else values
        for symbol in self.symbols:
            plainer = (values | {symbol: Q(round(values[symbol] * n), n)} for n in _GRIDS)
            values = next(filter(self._holds, plainer), values)
        return values

    def _holds(self, values: Mapping[Expression, Q]) -> bool:
        signs = (number > 0 if one.is_positive else number >= 0 for one, number in values.items())
        return all(signs) and all(meets(condition, values) for condition in self.conditions)

    def _moved(self, values: dict[Expression, Q], rng: Random) -> dict[Expression, Q]:
        if rng.random() < 1 / (4 * len(values)):
            # With more people, a narrow family has room for one of them to come or go.
            amounts = (one for one in values if not (is_probability(one) or is_factor(one)))
            return values | {one: 2 * values[one] for one in amounts}
        moved = dict(values)
        for symbol in rng.choices(self.symbols, k=rng.choice((1, 1, 2, 4))):
            reach = 1 if is_probability(symbol) else values[symbol] + 2
            move = reach * Q(rng.randint(-1000, 1000), 1000 * rng.choice((1, 1, 3, 10, 100)))
            grid = 1 if symbol.is_integer else 10**6
            moved[symbol] = Q(round((values[symbol] + move) * grid), grid)
        return moved

    def sample(self, seed: int = 0) -> tuple[Problem, ...]:
        """The problems of `member(seed)`, with whole people, as a counterexample has them."""
        values = self.member(seed)
        rows = (value(row[:3], values) for row in self._frame.rows)
        first = Problem(Instance.from_rows(rows), value(self._frame.k, values))
        if not self._axiom.compares:
            return (first,)
        with self._subject as subject:
            second = self._axiom.change.apply(subject.run(first), value(self._step, values))
        assert second is not None, "The conditions hold only where the step fits."
        return first, second

    def as_family(self) -> Family:
        return self._frame.changed({}, self.conditions)

    def to_dict(self) -> dict[str, Any]:
        example = {one.name: str(number) for one, number in (self.example or {}).items()}
        return self._frame.to_dict() | {
            "conditions": list(map(str, self.conditions)),
            "change": self.change or None,
            "says": self.says,
            "values": dict(zip("xy", map(str, self.values), strict=True)),
            "gap": str(self.gap),
            "scope": self.scope,
            "notes": list(self.notes),
            "example": example or None,
        }

    def document(self) -> Document:
        formulas = [*map(as_math, self.values, "xy"), as_math(self.gap, "gap")]
        example = ", ".join(f"{one} = {number}" for one, number in (self.example or {}).items())
        body = [
            *self._frame.population_blocks(),
            *where(self.conditions),
            Section(f"{self.change} {self.says}".strip(), [Together(formulas)]),
            Together([example and f"The counterexample has {example}.", *self.notes]),
            f"Proved for {self.scope}.",
        ]
        title = f"{printable(self.rule)} breaks {self.axiom} in every member of this family:"
        return [Section(title, body)]
