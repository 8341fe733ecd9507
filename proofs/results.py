"""What checking a theorem gives: steps, each with the scope in which it is established."""

import textwrap
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

WIDTH = 100
_GLUE = "\N{NO-BREAK SPACE}"

_SCOPES = {
    "all_parameters": "for all parameters",
    "bounded_shapes": "for bounded shapes",
    "prose": "in prose",
}
# A step's sentence is always true. These kinds of step show a formula that is not.
_DENIALS = {"counterexample": "does not follow:  ", "contradiction": "impossible:  "}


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

    def __str__(self) -> str:
        lines = [_wrap(f"{self.name}: {self.statement}", 0, 2), f"Source: {self.source}"]
        for step in self.steps:
            lines += ["", *_step(step)]
        lines += ["", f"Status: {self.status}"]
        if self.ok:
            for scope, text in self.summary._asdict().items():
                lines.append(_wrap(f"{_SCOPES[scope].capitalize()}: {text or 'nothing'}", 0, 2))
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<derivation of {self.name}: {self.status}; print it to see the steps>"

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "statement": self.statement,
            "source": self.source,
            "status": self.status,
            "summary": self.summary._asdict(),
            "steps": [{**step._asdict(), "scope": step.scope.value} for step in self.steps],
        }


def _step(step: Step) -> list[str]:
    indent = 2 * step.depth
    if step.failure is not None:
        tag = "UNDECIDED" if step.undecided else "FAILED"
    elif step.method in ("assumption", "prose"):
        tag = step.method
    elif step.method == "counterexample":
        tag = "z3, by a counterexample"
    else:
        method = "z3" if step.method == "contradiction" else step.method
        tag = f"{method}, " + (f"for {step.bounds}" if step.bounds else _SCOPES[step.scope])
    formula = _DENIALS.get(step.method, "") + step.formula
    details = filter(None, (_glued(formula, ",  "), _glued(step.evidence, ", "), step.failure))
    return [
        _wrap(f"{step.text} [{tag}]", indent, indent),
        *(_wrap(detail, indent + 4, indent + 6) for detail in details),
    ]


def _glued(text: str, separator: str) -> str:
    """So that a list of short formulas breaks between them."""
    parts = text.split(separator)
    return separator.join(p.replace(" ", _GLUE) if len(p) < 0.8 * WIDTH else p for p in parts)


def _wrap(text: str, first: int, later: int) -> str:
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=" " * first,
        subsequent_indent=" " * later,
        break_long_words=False,
        break_on_hyphens=False,
    ).replace(_GLUE, " ")
