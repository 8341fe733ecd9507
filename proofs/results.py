"""What checking a theorem gives: steps, each with the scope in which it is established."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple


class Scope(StrEnum):
    ALL = "all_parameters"
    """Decided for every value of the symbols, in a statement that fixes no shape."""
    BOUNDED = "bounded_shapes"
    """Decided or computed only within the bounds that the step names."""
    PROSE = "prose"
    """An argument for the reader. No machine has checked it."""


class Step(NamedTuple):
    text: str
    scope: Scope
    method: str
    """One of assumption, sympy, z3, counterexample, contradiction, computation and prose."""
    formula: str = ""
    bounds: str = ""
    evidence: str = ""
    """Values that refute a rejected claim or meet an assumption, or how many cases were run."""
    failure: str | None = None
    depth: int = 0
    """How many assumptions the step stands under."""
    undecided: bool = False
    """Whether the failure is only that z3 gave no answer."""


class Summary(NamedTuple):
    """What a result establishes in each scope, in a few words. Empty where it has no such step."""

    all_parameters: str = ""
    bounded_shapes: str = ""
    prose: str = ""


@dataclass(frozen=True)
class Derivation:
    """The steps of one result, up to and including the first that fails."""

    name: str
    statement: str
    source: str
    summary: Summary
    steps: tuple[Step, ...]

    @property
    def failed(self) -> Step | None:
        return next((step for step in self.steps if step.failure is not None), None)

    @property
    def ok(self) -> bool:
        """Whether something was checked by machine, and nothing failed."""
        return self.failed is None and bool(self.count(Scope.ALL) + self.count(Scope.BOUNDED))

    @property
    def status(self) -> str:
        """One of checked, failed and undecided."""
        if self.failed and self.failed.undecided:
            return "undecided"
        return "checked" if self.ok else "failed"

    def count(self, scope: Scope) -> int:
        """How many steps stand in this scope. An assumption is not a step."""
        return sum(
            step.scope is scope and step.method != "assumption" and step.failure is None
            for step in self.steps
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "statement": self.statement,
            "source": self.source,
            "status": self.status,
            "summary": self.summary._asdict(),
            "steps": [{**step._asdict(), "scope": step.scope.value} for step in self.steps],
        }
