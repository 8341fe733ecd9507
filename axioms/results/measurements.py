"""What `measure` returns: one measurement for each axiom."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from allocators import Q
from axioms.core.documents import Displayed, Document
from axioms.core.runs import Run
from axioms.results.measurement import Measurement
from axioms.results.measurement_words import explain
from axioms.results.naming import RuleName
from axioms.results.report import Result
from axioms.version import __version__


@dataclass(frozen=True, repr=False)
class Measurements(Displayed):
    """One rule's measurements. Index it by axiom name; print it to read it."""

    rule: str
    results: tuple[Measurement, ...]
    seed: int = 0
    k: Q | None = None
    run: Run | None = None
    """The rule's answer at k or, without k, with places for half of the people."""
    interrupted: bool = False
    format: int = 1
    declared_by: str | None = None
    """As in a verdict."""

    def __getitem__(self, axiom: str) -> Measurement:
        return {result.axiom: result for result in self.results}[axiom]

    def __iter__(self) -> Iterator[Measurement]:
        return iter(self.results)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": self.format,
            "version": __version__,
            "seed": self.seed,
            "k": None if self.k is None else str(self.k),
            "interrupted": self.interrupted,
            "results": [result.to_dict() for result in self.results],
        }

    def document(self) -> Document:
        return explain(self.results)


def stopped_by(known: Measurements, error: Result) -> Measurements:
    """With the error under the first axiom that is not measured yet."""
    results = list(known.results)
    waiting = [index for index, one in enumerate(results) if one.method == "none"] or [-1]
    error = replace(error, axiom=results[waiting[0]].axiom)
    reason = f"Measuring stopped when the rule failed: see the error under {error.axiom}."
    for index in waiting:
        results[index] = replace(results[index], reason=reason)
    results[waiting[0]] = Measurement(known.rule, error.axiom, "none", witness=error)
    return replace(known, results=tuple(results), interrupted=False)


def renamed(known: Measurements, name: RuleName) -> Measurements:
    results = (
        replace(one, rule=name.shown, witness=one.witness and replace(one.witness, name=name))
        for one in known.results
    )
    return replace(known, rule=name.shown, results=tuple(results))
