"""A family: a population and a budget written in symbols, and conditions on the symbols."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from allocators import InputError
from allocators.errors import at
from allocators.labels import Group, group_label, group_name
from axioms.core.documents import Displayed, Document, Section, TextTable, Together
from axioms.core.wording import listing
from axioms.families.formulas import Expression, read_formula, sympy
from axioms.families.printing import as_math

MAX_BUCKETS = 12

_UNUSABLE = ("even", "odd", "prime", "composite", "noninteger", "irrational", "infinite")


class FamilyRow(NamedTuple):
    group: Group
    probability: Expression
    size: Expression
    leaving: Expression


class Family(Displayed):
    """Its members are the rational values of the symbols that meet the conditions and the symbols'
    own assumptions, and make an instance of whole people with a budget that fits.

    population: group -> probability -> people, as for `Instance`, with SymPy formulas.
    conditions: equations and inequalities, all of which must hold.
    k: the budget. Without it, every budget.
    leaving: group -> probability -> the people who leave. Without it, every departure.
    """

    def __init__(
        self,
        population: Mapping[Any, Mapping[Any, Any]],
        conditions: Any = (),
        *,
        k: Any = None,
        leaving: Mapping[Any, Mapping[Any, Any]] | None = None,
    ) -> None:
        gone = {} if leaving is None else _sizes("leaving", leaving)
        sizes = _sizes("population", population)
        for group, p in gone.keys() - sizes.keys():
            raise InputError(f"leaving: group {group!r} has no bucket at probability {p}.")
        if not 0 < len(sizes) <= MAX_BUCKETS:
            raise InputError(f"A family has 1 to {MAX_BUCKETS} buckets, not {len(sizes)}.")
        self.rows = tuple(FamilyRow(*at, n, gone.get(at, sympy.S.Zero)) for at, n in sizes.items())
        self.has_leavers = leaving is not None
        with at("k"):
            self.k = None if k is None else read_formula(k)
        self.conditions = tuple(_relations(conditions))
        symbols = {one for formula in self.formulas() for one in formula.free_symbols}
        self.symbols = tuple(sympy.ordered(symbols))
        _require_usable(self.symbols)

    def formulas(self) -> list[Expression]:
        budget = [] if self.k is None else [self.k]
        return [*(one for row in self.rows for one in row[1:]), *budget, *self.conditions]

    def changed(self, formulas: Mapping[Expression, Expression], conditions: Any) -> "Family":
        """With formulas in place of some symbols, and with other conditions."""
        population: dict[Group, dict[Expression, Expression]] = {}
        leaving: dict[Group, dict[Expression, Expression]] = {}
        for group, *rest in self.rows:
            p, size, gone = (one.xreplace(formulas) for one in rest)
            population.setdefault(group, {})[p] = size
            leaving.setdefault(group, {})[p] = gone
        k = None if self.k is None else self.k.xreplace(formulas)
        return Family(population, conditions, k=k, leaving=leaving if self.has_leavers else None)

    def to_dict(self) -> dict[str, Any]:
        """The formulas as SymPy prints them. Nothing reads them back."""
        fields = FamilyRow._fields[1 : 3 + self.has_leavers]
        return {
            "symbols": {one.name: kind_of_number(one) for one in self.symbols},
            "buckets": [
                {"group": row.group} | {name: str(getattr(row, name)) for name in fields}
                for row in self.rows
            ],
            "k": None if self.k is None else str(self.k),
            "conditions": list(map(str, self.conditions)),
        }

    def document(self) -> Document:
        return [Section("The family:", [*self.population_blocks(), *where(self.conditions)])]

    def population_blocks(self) -> Document:
        table = [["group", "probability", "people", "leaving"]]
        table += [[group_name(row.group), *map(as_math, row[1:])] for row in self.rows]
        kinds: dict[str, list[str]] = {}
        for symbol in self.symbols:
            kinds.setdefault(kind_of_number(symbol), []).append(symbol.name)
        ranges = [
            f"{listing(names, 50)} {'are' if names[1:] else 'is'} {kind}"
            for kind, names in kinds.items()
        ]
        return [
            TextTable([row[: 3 + self.has_leavers] for row in table]),
            "" if self.k is None else as_math(self.k, "budget"),
            f"Here {'; '.join(ranges)}.",
        ]


def where(conditions: Iterable[Expression]) -> Document:
    lines = list(map(as_math, conditions))
    return [Section("The conditions:", [Together(lines)])] if lines else []


def kind_of_number(symbol: Expression) -> str:
    """What SymPy's assumptions say of a symbol."""
    signs = ("positive", "negative", "nonnegative", "nonpositive", "nonzero")
    sign = [name for name in signs if getattr(symbol, f"is_{name}")][:1]
    return " and ".join([*sign, "whole" if symbol.is_integer else "rational"])


def _sizes(name: str, given: object) -> dict[tuple[Group, Expression], Expression]:
    if not isinstance(given, Mapping) or not all(isinstance(v, Mapping) for v in given.values()):
        raise InputError(f'{name} maps group to probability to people, as in {{"A": {{p: n}}}}.')
    sizes: dict[tuple[Group, Expression], Expression] = {}
    for label, buckets in given.items():
        for p, size in buckets.items():
            with at(f"{name}, group {label!r}"):
                place = group_label(label), read_formula(p)
                sizes[place] = sizes.get(place, 0) + read_formula(size)
    return sizes


def _relations(given: Any) -> Iterable[Expression]:
    """SymPy has already turned a condition that its assumptions settle into true or false."""
    if isinstance(given, sympy.And | list | tuple):
        for part in getattr(given, "args", given):
            yield from _relations(part)
    elif given is False or given is sympy.false:
        raise InputError(
            "The family is empty: a condition is always false. (For a == b, write sympy.Eq(a, b).)"
        )
    elif isinstance(given, sympy.Rel):
        with at("conditions"):
            yield given.func(*map(read_formula, given.args), evaluate=False)
    elif given is not sympy.true:
        # Python's own True is what `a != b` gives, and to drop it would lose the condition.
        raise InputError(
            f"A condition is a SymPy relation, such as a >= 2 or sympy.Ne(a, b), not {given!r}."
        )


def _require_usable(symbols: tuple[Expression, ...]) -> None:
    if not symbols:
        raise InputError("A family needs a symbol. For one population, use check(instance=...).")
    for symbol in symbols:
        if [one.name for one in symbols].count(symbol.name) > 1:
            raise InputError(f"Two different symbols are both called {symbol}.")
        odd = [name for name in _UNUSABLE if getattr(symbol, f"is_{name}")]
        if odd or symbol.is_rational is False or symbol.is_integer is False:
            raise InputError(
                f"Of a symbol, only its sign and integer=True may be assumed, and {symbol} has "
                "more. For an even number, write 2*n."
            )
