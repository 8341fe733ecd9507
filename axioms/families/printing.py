"""Formulas as people write them."""

import re
from collections.abc import Iterable
from itertools import permutations

from allocators.errors import require
from axioms.core.documents import Math
from axioms.core.latex import escaped
from axioms.families.formulas import Expression, sympy

_LONGEST_FRACTION = 100
_PLAIN_NAME = re.compile(r"[A-Za-z]+_?\d*", re.ASCII)


class _Printer(sympy.StrPrinter):  # type: ignore[name-defined,misc]
    """Conditions as people write them, in place of Eq(a, b) and &."""

    def _print_Relational(self, claim: Expression) -> str:
        sign = "=" if claim.rel_op == "==" else claim.rel_op
        return f"{self._print(claim.lhs)} {sign} {self._print(claim.rhs)}"

    def _join(self, word: str, claim: Expression) -> str:
        parts = (self._print(p) if p.is_Relational else f"({self._print(p)})" for p in claim.args)
        return word.join(parts)

    def _print_Piecewise(self, choice: Expression) -> str:
        *cases, (value, condition) = choice.args
        last = self._print(value) + (
            "" if condition is sympy.true else f" if {self._print(condition)}"
        )
        return f"({''.join(f'{self._print(v)} if {self._print(c)} else ' for v, c in cases)}{last})"

    def _print_And(self, claim: Expression) -> str:
        """Bounds on both sides of one quantity are written as a range."""
        if len(claim.args) == 2 and all(getattr(p, "rel_op", "==")[0] in "<>" for p in claim.args):
            for low, high in permutations(claim.args):
                if low.gts == high.lts:
                    first, second = (" < " if len(p.rel_op) == 1 else " <= " for p in (low, high))
                    left, middle, right = map(self._print, (low.lts, low.gts, high.gts))
                    return f"{left}{first}{middle}{second}{right}"
        return self._join("  and  ", claim)

    def _print_Add(self, total: Expression, order: str | None = None) -> str:
        """b - a, where SymPy would write -a + b."""
        terms = [
            self._print(term) if not term.is_Add else f"({self._print(term)})"
            for term in total.as_ordered_terms()
        ]
        first, *rest = sorted(terms, key=lambda term: term.startswith("-"))
        return first + "".join(f" - {t[1:]}" if t.startswith("-") else f" + {t}" for t in rest)

    def _print_Or(self, claim: Expression) -> str:
        return self._join("  or  ", claim)

    def _print_Abs(self, size: Expression) -> str:
        return f"|{self._print(size.args[0])}|"

    def _print_Not(self, claim: Expression) -> str:
        return f"not ({self._print(claim.args[0])})"

    def _print_Implies(self, claim: Expression) -> str:
        return self._join("  =>  ", claim)

    def _print_Equivalent(self, claim: Expression) -> str:
        return self._join("  <=>  ", claim)


class _LatexPrinter(require("sympy.printing.latex", "proofs").LatexPrinter):  # type: ignore[misc]
    def _as_ordered_terms(self, total: Expression, order: str | None = None) -> list[Expression]:
        return sorted(total.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())


def show(formula: Expression) -> str:
    """Nothing, for a condition on numbers that SymPy has already found to be true."""
    return "" if formula is sympy.true else str(_Printer().doprint(formula)).replace("**", "^")


def show_all(formulas: Iterable[Expression]) -> str:
    return ",  ".join(dict.fromkeys(filter(None, map(show, formulas))))


def as_math(formula: Expression, name: str = "") -> Math:
    """A formula for a document, as the value of `name` if there is one."""
    odd = [one for one in formula.free_symbols if not _PLAIN_NAME.fullmatch(one.name)]
    names = {one: rf"\text{{{escaped(one.name)}}}" for one in odd}
    typeset = _LatexPrinter({"symbol_names": names}).doprint
    text, latex = show(formula), typeset(formula)
    if len(text) > _LONGEST_FRACTION:
        # A line can break neither in a fraction nor between brackets that grow.
        for side in formula.args if formula.is_Relational else [formula]:
            if (parts := sympy.fraction(side))[1] != 1:
                flat = r" \mathbin{\big/} ".join(rf"\bigl[{typeset(part)}\bigr]" for part in parts)
                latex = latex.replace(typeset(side), flat, 1)
        latex = (
            latex.replace(r"\left(", "(").replace(r"\right)", ")").replace(") (", r")\allowbreak(")
        )
    if name:
        upright = rf"\text{{{name}}}"
        return Math(f"{name} = {text}", f"{name if len(name) == 1 else upright} = {latex}")
    return Math(text, latex)
