"""z3, in a process of its own, because it can overrun its own time limit."""

import time
from pathlib import Path
from typing import Any, Self

from allocators import Q
from allocators.errors import require
from axioms.core.processes.child import ChildEndedError, PythonChild
from axioms.symbolic.algebra import Condition
from axioms.symbolic.solving.finder import Failure, Question
from axioms.symbolic.symbol import (
    IS_ZERO,
    NEGATIVE,
    NOT_NEGATIVE,
    NOT_POSITIVE,
    NOT_ZERO,
    POSITIVE,
    Unfollowable,
)

_FIRST_SECONDS = 0.25
_GRACE_SECONDS = 1.0
_RELATIONS = {
    NEGATIVE: "<",
    NOT_POSITIVE: "<=",
    IS_ZERO: "=",
    NOT_ZERO: "distinct",
    NOT_NEGATIVE: ">=",
    POSITIVE: ">",
}


class SolverProcess:
    """A context manager. No question is given time beyond `deadline`, on the monotonic clock."""

    def __init__(self) -> None:
        require("z3", "proofs")
        self._child: PythonChild | None = None
        self._texts: dict[Any, str] = {}
        self._algebra: object = None
        self.deadline = float("inf")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if child := self._child:
            self._child = None
            child.close()

    def solve(self, question: Question, attempt: int) -> dict[int, Q] | Failure:
        child = self._child or self._start()
        # Each length of time is tried with two orders of the variables.
        seconds = min(_FIRST_SECONDS * 3 ** min(attempt // 2, 20), self.deadline - time.monotonic())
        if seconds <= 0:
            return Failure.UNDECIDED
        names = {question.algebra.names[index]: index for index in question.variables}
        request = {
            "text": self._text(question),
            "names": list(names),
            "whole": [question.algebra.names[index] for index in question.whole],
            "seconds": seconds,
            "attempt": attempt,
        }
        try:
            child.request(request)
            reply = child.receive(seconds + _GRACE_SECONDS)
        except (TimeoutError, ChildEndedError):
            self.__exit__()
            return Failure.UNDECIDED
        if isinstance(reply, dict):
            return {names[name]: Q(value) for name, value in reply.items()}
        return Failure.IMPOSSIBLE if reply == "unsat" else Failure.UNDECIDED

    def _start(self) -> PythonChild:
        try:
            self._child = PythonChild(str(Path(__file__).with_name("worker.py")), quiet=True)
        except (TimeoutError, ChildEndedError) as error:
            raise Unfollowable(f"The solver did not start ({error!r}).") from None
        return self._child

    def _text(self, question: Question) -> str:
        """The question in SMT-LIB."""
        if question.algebra is not self._algebra:
            self._algebra, self._texts = question.algebra, {}
        names, lines = question.algebra.names, []
        for index in question.variables:
            name = names[index]
            lines.append(f"(declare-const {name} {'Int' if index in question.whole else 'Real'})")
            lines.append(f"(assert (>= {name} 0))")
            if grid := question.grids.get(index):
                choices = " ".join(f"(= {name} {_number(value)})" for value in grid)
                lines.append(f"(assert (or false {choices}))")
        lines += [self._assertion(question, condition) for condition in question.conditions]
        for factor in question.whole_factors:
            whole = self._factor(question, factor)
            lines.append(f"(assert (or (<= {whole} (- 1.0)) (= {whole} 0.0) (>= {whole} 1.0)))")
        return "\n".join(lines)

    def _factor(self, question: Question, factor: int) -> str:
        if factor not in self._texts:
            polynomial = question.algebra.factors[factor]
            self._texts[factor] = _polynomial(polynomial, question.algebra.names)
        return self._texts[factor]

    def _assertion(self, question: Question, condition: Condition) -> str:
        product = " ".join(self._factor(question, factor) for factor in condition.factors)
        return f"(assert ({_RELATIONS[condition.signs]} (* 1.0 {product}) 0.0))"


def _number(value: Any) -> str:
    text = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return f"(- {text})" if value < 0 else text


def _polynomial(polynomial: Any, names: tuple[str, ...]) -> str:
    terms = []
    for exponents, coefficient in polynomial.terms():
        powers = "".join(f" {name}" * int(e) for name, e in zip(names, exponents, strict=True))
        terms.append(f"(* 1.0 {_number(coefficient)}{powers})")
    return f"(+ 0.0 {' '.join(terms)})"
