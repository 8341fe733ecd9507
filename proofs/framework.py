"""A theorem is a function that states its steps to a `Proof`, which checks each as it comes.

    def derive(proof: Proof) -> None:
        a, b = reals("a b")
        with proof.assuming("Two sizes.", a > 0, b > 0):
            proof.equal("The parts make a whole.", a / (a + b) + b / (a + b), 1)
            proof.holds("Neither is the whole.", a / (a + b) < 1)

Every divisor in a formula must be nonzero under the assumptions, the assumptions and the premise
of an implication must be satisfiable, and a Float anywhere fails the step.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from allocators import Q
from axioms.families.printing import show, show_all
from proofs.results import Derivation, Scope, Step, Summary
from proofs.solver import Formula, UndecidedError, find_values, sympy

T = TypeVar("T")


class FalseStepError(Exception):
    """A step is false, or could not be checked."""


def reals(names: str) -> tuple[Formula, ...]:
    """Real symbols with no other property, so that every assumption is stated and shown."""
    return tuple(sympy.symbols(names, real=True, seq=True))


def symbolic(value: Any) -> Formula:
    """The way into SymPy for an int, a `Q` or a formula. Anything inexact is refused."""
    if type(value) is Q:
        return sympy.Rational(int(value.numerator), int(value.denominator))
    if type(value) is int:
        return sympy.Integer(value)
    if not isinstance(value, sympy.Basic):
        raise FalseStepError(f"{value!r} is a {type(value).__name__}, not an exact formula")
    if value.has(sympy.Float):
        raise FalseStepError(f"{value} contains a Float")
    if value.has(sympy.nan, sympy.zoo):
        raise FalseStepError(f"{value} is undefined")
    return value


def number(formula: Formula, values: Mapping[Formula, Any] | None = None) -> Q:
    """The way out of SymPy: the rational value of a formula, with numbers for its symbols."""
    value = symbolic(formula).xreplace({s: symbolic(v) for s, v in (values or {}).items()})
    if not value.is_Rational:
        raise FalseStepError(f"{value} is not a rational number")
    return Q(int(value.p), int(value.q))


class Proof:
    """Checks and records steps. A step that fails raises `FalseStepError`."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._facts: list[Formula] = []
        self._shown: tuple[Formula, ...] = ()
        self._nonzero: set[Formula] = set()
        self._example: dict[str, str] = {}
        self._bounds = ""
        self._depth = 0

    @contextmanager
    def assuming(
        self, text: str, *facts: Formula, such_as: str = "", edges: str = ""
    ) -> Iterator[None]:
        """Steps inside the block may use these facts. State a divisor's sign before dividing.

        A wrong fact can shrink a result to a special case in which every step is still true. So
        the facts must allow the values in `such_as`, written like "D = 10, s = 1/2", with
        those of the outer blocks. They must also allow each of the `edges`, like "s = 0; k = D".
        """
        outer = list(self._facts), set(self._nonzero), self._shown, self._example, self._depth
        try:
            with self._step(text, "assumption", show_all(facts)) as evidence:
                for fact in facts:
                    self._facts.append(self._condition(fact))
                self._example = self._example | _pairs(such_as)
                for case in (self._example, *map(_pairs, filter(None, edges.split("; ")))):
                    self._admit(case)
                evidence.append(such_as and f"such as {such_as}")
            self._depth += 1
            yield
        finally:
            self._facts, self._nonzero, self._shown, self._example, self._depth = outer

    @contextmanager
    def bounded(self, bounds: str) -> Iterator[None]:
        """Steps inside the block cover only these shapes, such as "up to 3 buckets"."""
        outer, self._bounds = self._bounds, bounds
        try:
            yield
        finally:
            self._bounds = outer

    def equal(self, text: str, derived: Formula, claimed: Formula) -> None:
        """An identity, by SymPy. For one that needs the assumptions, use `holds`."""
        with self._step(text, "sympy", f"{show(derived)}  =  {show(claimed)}"):
            _require_zero(self._defined(derived) - self._defined(claimed))

    def holds(self, text: str, claim: Formula, *, using: Sequence[Formula] = ()) -> None:
        """A condition that follows from the assumptions, by z3.

        `using` spares z3 the rest: it lists assumptions in force, and claims shown under them.
        """
        with self._step(text, "z3", show(claim)):
            for reason in using:
                if reason not in self._facts and reason not in self._shown:
                    raise FalseStepError(f"{show(reason)} was neither assumed nor shown")
            values = find_values([*(using or self._facts), ~self._condition(claim)])
            if values is not None:
                raise FalseStepError(f"false{_at(values)}")
            if isinstance(claim, sympy.Implies) and not self._possible(claim.args[0]):
                raise FalseStepError("the premise never holds")
        self._shown = (*self._shown, claim)

    def contradicts(self, text: str, supposition: Formula) -> None:
        """A condition that could hold by itself, but never together with the assumptions."""
        with self._step(text, "contradiction", show(supposition)):
            values = find_values([*self._facts, self._condition(supposition)])
            if values is not None:
                raise FalseStepError(f"it is possible{_at(values)}")
            if find_values([supposition]) is None:
                raise FalseStepError("it is false whatever is assumed")

    def rejects(self, text: str, claim: Formula, *, at: str = "") -> None:
        """A condition that does not follow: z3 must refute it, with the values `at` if given."""
        with self._step(text, "counterexample", show(claim)) as evidence:
            denial = ~self._condition(claim)
            values = find_values([*self._facts, denial, *self._equations(_pairs(at), claim)])
            if values is None:
                raise FalseStepError("the claim was to be rejected, but it holds")
            evidence.append(f"false{_at(values)}")

    def solves(
        self, text: str, equations: Sequence[Formula], solution: Mapping[Formula, Formula]
    ) -> None:
        """A linear system has this solution and, under the assumptions, no other."""
        system = show_all(equations)
        alike: dict[str, list[str]] = {}
        for unknown, value in solution.items():
            alike.setdefault(show(value), []).append(str(unknown))
        answer = ",  ".join(" = ".join([*unknowns, value]) for value, unknowns in alike.items())
        with self._step(text, "z3", f"{system}   <=>   {answer}"):
            checked = [self._condition(equation) for equation in equations]
            values = {unknown: self._defined(value) for unknown, value in solution.items()}
            solved = sympy.And(*(sympy.Eq(unknown, value) for unknown, value in values.items()))
            fitted = sympy.And(*(equation.xreplace(values) for equation in checked))
            if (found := find_values([*self._facts, ~self._defined(fitted)])) is not None:
                raise FalseStepError(f"not a solution{_at(found)}")
            if (found := find_values([*self._facts, *checked, ~solved])) is not None:
                raise FalseStepError(f"there is another solution{_at(found)}")

    def for_each(
        self, text: str, cases: Iterable[T], test: Callable[[T], bool], *, bounds: str
    ) -> None:
        """An exact computation that must return True on every case. There must be a case."""
        with self.bounded(bounds), self._step(text, "computation") as evidence:
            count = 0
            for case in cases:
                count += 1
                if test(case) is not True:
                    raise FalseStepError(f"false for {case!r}")
            if not count:
                raise FalseStepError("there was no case to check")
            evidence.append(f"{count:,} case{'s' * (count != 1)}")

    def prose(self, text: str) -> None:
        """An argument that is left to the reader, and is labelled as such."""
        self.steps.append(Step(text, Scope.PROSE, "prose", depth=self._depth))

    @contextmanager
    def _step(self, text: str, method: str, formula: str = "") -> Iterator[list[str]]:
        scope = Scope.BOUNDED if self._bounds else Scope.ALL
        step = Step(text, scope, method, formula, self._bounds, depth=self._depth)
        evidence: list[str] = []
        try:
            yield evidence
        except (FalseStepError, UndecidedError) as error:
            undecided = isinstance(error, UndecidedError)
            self.steps.append(step._replace(failure=str(error), undecided=undecided))
            raise FalseStepError(f"{text} {error}") from None
        self.steps.append(step._replace(evidence="".join(evidence)))

    def _possible(self, *conditions: Formula) -> bool:
        return find_values([*self._facts, *conditions]) is not None

    def _admit(self, case: Mapping[str, str]) -> None:
        if not self._possible(*self._equations(case)):
            if case:
                raise FalseStepError(f"the assumptions rule out the example{_at(case)}")
            raise FalseStepError("the assumptions contradict each other")

    def _equations(self, case: Mapping[str, str], *more: Formula) -> list[Formula]:
        """Each side is a number, or the name of a symbol. One that is not in use yet is free."""
        named = {str(s): s for formula in (*self._facts, *more) for s in formula.free_symbols}

        def side(text: str) -> Formula:
            return named.get(text, *reals(text)) if text[0].isalpha() else sympy.Rational(text)

        return [sympy.Eq(side(name), side(value)) for name, value in case.items()]

    def _condition(self, value: Any) -> Formula:
        formula = self._defined(value)
        if isinstance(formula, sympy.Expr):
            raise FalseStepError(f"{formula} is a quantity, not a condition")
        return formula

    def _defined(self, value: Any) -> Formula:
        """The formula, once its divisors are known to be nonzero under the assumptions."""
        formula = symbolic(value)
        for part in sympy.postorder_traversal(formula):
            if part.is_Pow and part.exp.is_negative and part.base not in self._nonzero:
                if not part.base.is_nonzero:
                    values = find_values([*self._facts, sympy.Eq(part.base, 0)])
                    if values is not None:
                        raise FalseStepError(f"the divisor {part.base} is zero{_at(values)}")
                self._nonzero.add(part.base)
        return formula


@dataclass(frozen=True)
class Theorem:
    """A result, the function that derives it, and what the derivation establishes."""

    name: str
    statement: str
    source: str
    summary: Summary
    derive: Callable[[Proof], None]

    def __str__(self) -> str:
        return f"{self.name}: {self.statement}"

    def check(self) -> Derivation:
        """Run the derivation, stopping at the first step that fails."""
        proof = Proof()
        try:
            self.derive(proof)
        except FalseStepError as error:
            if not any(step.failure for step in proof.steps):
                proof.steps.append(
                    Step("Build the construction.", Scope.ALL, "sympy", failure=str(error))
                )
        return Derivation(self.name, self.statement, self.source, self.summary, tuple(proof.steps))


def _require_zero(difference: Formula) -> None:
    with suppress(sympy.PolynomialError):
        if sympy.cancel(sympy.together(difference)) == 0:
            return
    if (rest := sympy.simplify(difference)) != 0:
        raise FalseStepError(f"the two sides differ by {rest}")


def _pairs(values: str) -> dict[str, str]:
    return dict(pair.split(" = ") for pair in values.split(", ") if pair)


def _at(values: Mapping[str, str]) -> str:
    return " at " * bool(values) + ", ".join(f"{name} = {value}" for name, value in values.items())
