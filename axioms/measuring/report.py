"""What `measure` returns: one measurement for each axiom."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from allocators import Q
from axioms.core.runs import Run
from axioms.measuring.measurements import Measurement
from axioms.measuring.words import explain
from axioms.version import __version__


@dataclass(frozen=True, repr=False)
class Measurements:
    """One rule's measurements. Index it by axiom name; print it to read it."""

    rule: str
    results: tuple[Measurement, ...]
    seed: int = 0
    k: Q | None = None
    run: Run | None = None
    """The rule's answer at k or, without k, with places for half of the people."""
    interrupted: bool = False

    def __getitem__(self, axiom: str) -> Measurement:
        return {result.axiom: result for result in self.results}[axiom]

    def __iter__(self) -> Iterator[Measurement]:
        return iter(self.results)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": 1,
            "version": __version__,
            "seed": self.seed,
            "k": None if self.k is None else str(self.k),
            "interrupted": self.interrupted,
            "results": [result.to_dict() for result in self.results],
        }

    def __repr__(self) -> str:
        stopped = ["Interrupted: the other axioms were not measured."] * self.interrupted
        return "\n\n".join(filter(None, [explain(self.results), *stopped]))
