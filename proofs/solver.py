"""SymPy formulas decided by z3, over the real numbers and with no rounding."""

import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, TypeAlias

from allocators.errors import require

sympy = require("sympy", "proofs")
z3 = require("z3", "proofs")

Formula: TypeAlias = Any
"""A SymPy expression or condition. SymPy has no type annotations."""

TIMEOUT_SECONDS = 30
SHORT_TURN = 200_000


class UndecidedError(Exception):
    """z3 cannot express the question, or gave no answer."""


_OPERATIONS: dict[type, Callable[..., Any]] = {
    sympy.Add: lambda *terms: reduce(operator.add, terms),
    sympy.Mul: lambda *factors: reduce(operator.mul, factors),
    sympy.Min: lambda *terms: reduce(lambda a, b: z3.If(a <= b, a, b), terms),
    sympy.Max: lambda *terms: reduce(lambda a, b: z3.If(a >= b, a, b), terms),
    sympy.Abs: lambda term: z3.If(term >= 0, term, -term),
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
    sympy.And: z3.And,
    sympy.Or: z3.Or,
    sympy.Not: z3.Not,
    sympy.Implies: z3.Implies,
    sympy.ITE: z3.If,
    sympy.Equivalent: lambda first, *others: z3.And([first == other for other in others]),
}

_DECLARED_SIGNS = {
    "is_positive": operator.gt,
    "is_nonnegative": operator.ge,
    "is_negative": operator.lt,
    "is_nonpositive": operator.le,
    "is_nonzero": operator.ne,
}


def find_values(conditions: Iterable[Formula]) -> dict[str, str] | None:
    """Values of the symbols that meet all the conditions, or None if there are none."""
    # A context of its own keeps the answer independent of the questions asked before.
    context = z3.Context()
    assertions: list[Any] = []
    variables: dict[Formula, Any] = {}

    def variable(symbol: Formula) -> Any:
        if symbol not in variables:
            name = f"v{len(variables)}"
            made = z3.ToReal(z3.Int(name, context)) if symbol.is_integer else z3.Real(name, context)
            variables[symbol] = made
            assertions.extend(
                [sign(made, 0) for flag, sign in _DECLARED_SIGNS.items() if getattr(symbol, flag)]
            )
        return variables[symbol]

    def convert(term: Formula) -> Any:
        if term.is_Symbol:
            return variable(term)
        if term.is_Rational:
            return z3.RealVal(f"{term.p}/{term.q}", context)
        if term is sympy.true or term is sympy.false:
            return z3.BoolVal(bool(term), context)
        if term.is_Pow and term.exp.is_Integer:
            power = reduce(operator.mul, [convert(term.base)] * abs(int(term.exp)))
            return power if term.exp > 0 else 1 / power
        if term.is_Piecewise and term.args[-1].cond is sympy.true:
            value = convert(term.args[-1].expr)
            for piece, condition in reversed(term.args[:-1]):
                value = z3.If(convert(condition), convert(piece), value)
            return value
        if type(term) not in _OPERATIONS:
            raise UndecidedError(f"z3 cannot express {term}")
        return _OPERATIONS[type(term)](*map(convert, term.args))

    assertions.extend([convert(condition) for condition in conditions])
    model = _solve(assertions, context)
    if model is None:
        return None
    values = {str(s): str(model.eval(v, model_completion=True)) for s, v in variables.items()}
    return dict(sorted(values.items()))


def _solve(assertions: list[Any], context: Any) -> Any:
    """z3's two engines fail on different questions, so each has a short turn before a long one.

    The short turns are counted in z3's own steps, and end alike on every machine.
    """
    for engine, steps in ((z3.Solver, SHORT_TURN), (z3.SimpleSolver, SHORT_TURN), (z3.Solver, 0)):
        solver = engine(ctx=context)
        solver.set(rlimit=steps, timeout=1000 * TIMEOUT_SECONDS)
        solver.add(assertions)
        answer = solver.check()
        if answer != z3.unknown:
            return solver.model() if answer == z3.sat else None
    raise UndecidedError(f"z3 gave no answer ({solver.reason_unknown()})")
