"""The prover's forms and conditions as short formulas of SymPy's."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from allocators.labels import group_name
from axioms.core import wording
from axioms.families.formulas import SIGNS, Expression, rational, sympy
from axioms.families.printing import show
from axioms.symbolic.algebra import Condition, Form
from axioms.symbolic.regions import BucketName, Region
from axioms.symbolic.roots import from_flint, to_flint

_RELATIONS = {signs: name for name, signs in SIGNS.items()}
_TERMS_OF_A_DIVISOR, _DIVISORS_TO_WEIGH = 8, 12


class Writer:
    """The variables of the region are these symbols, and then the floors that its runs took."""

    def __init__(self, symbols: Sequence[Expression], region: Region) -> None:
        self._symbols, self._algebra = symbols, region.finder.algebra
        self._point = list(map(to_flint, region.point.values))
        self._divisors = [one for one in self._algebra.factors if len(one) <= _TERMS_OF_A_DIVISOR]

    def formula(self, form: Form) -> Expression:
        powers = [(self._algebra.factors[factor], exponent) for factor, exponent in form.powers]
        return self._product(form.coefficient, powers)

    def polynomial(self, factor: int) -> Expression:
        return self._sum(self._algebra.factors[factor])

    def relation(self, condition: Condition) -> Expression:
        """With no negative term on either side."""
        terms = sympy.Add.make_args(math.prod(map(self.polynomial, condition.factors)))
        left = sympy.Add(*(term for term in terms if not _is_negated(term)))
        right = sympy.Add(*(-term for term in terms if _is_negated(term)))
        relation = sympy.Rel(left, right, _RELATIONS[condition.signs])
        return relation.reversed if relation.is_Relational and left.is_number else relation

    def subject(self, who: Any) -> str:
        if not isinstance(who, BucketName):
            return wording.subject(who)
        probability = show(self.formula(who.probability))
        return f"each person in {group_name(who.group)} with probability {probability}"

    def _product(self, coefficient: Any, powers: Iterable[tuple[Any, int]]) -> Expression:
        """Each factor is written the way round that makes it positive at the sample point."""
        factors = []
        for factor, exponent in powers:
            turn = -1 if factor(*self._point) < 0 else 1
            coefficient *= turn ** abs(int(exponent))
            factors.append(self._sum(turn * factor) ** int(exponent))
        return sympy.Mul(rational(coefficient), *factors)

    def _sum(self, polynomial: Any) -> Expression:
        """Written out, a polynomial of an optimal rule fills a page. It gets several times shorter
        if it is divided by quantities that the rule worked out, and the parts are factored."""
        divisors = self._divisors if polynomial.total_degree() > 1 else []
        splits = [(divisor, *divmod(polynomial, divisor)) for divisor in divisors]
        splits = [one for one in splits if all(0 < len(part) < len(polynomial) for part in one)]
        if not splits:
            return sympy.Add(*(self._term(*term) for term in polynomial.terms()))
        splits.sort(key=lambda one: len(one[1]) + len(one[2]))
        divisor, quotient, rest = min(splits[:_DIVISORS_TO_WEIGH], key=_terms_once_factored)
        parts = (part.factor() for part in (divisor * quotient, rest))
        return sympy.Add(*(self._product(from_flint(number), powers) for number, powers in parts))

    def _term(self, exponents: Sequence[int], coefficient: Any) -> Expression:
        powers = (self._variable(i) ** int(e) for i, e in enumerate(exponents) if e)
        return sympy.Mul(rational(from_flint(coefficient)), *powers)

    def _variable(self, index: int) -> Expression:
        if index < len(self._symbols):
            return self._symbols[index]
        return sympy.floor(self.formula(self._algebra.floors[index]))


def _terms_once_factored(parts: Iterable[Any]) -> int:
    return sum(len(factor) for part in parts for factor, _ in part.factor()[1])


def _is_negated(term: Expression) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)
