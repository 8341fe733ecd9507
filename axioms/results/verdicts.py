"""Verdicts as data. `report.py` gives them their words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, Self, TypeAlias, TypeVar

from allocators import Q
from allocators.numbers import ZERO
from axioms.core.counterexample import Counterexample
from axioms.results.naming import RuleName
from axioms.results.sampling import Sampling
from axioms.version import __version__

FORMATS = (1, 2)

Status: TypeAlias = Literal["violated", "not_found", "proved", "unknown", "error"]


@dataclass(frozen=True)
class Verdict:
    """The verdict on one rule and one axiom."""

    name: RuleName
    axiom: str
    status: Status
    cases: int = 0
    tolerance: Q = ZERO
    scope: str | None = None
    reason: str | None = None
    counterexample: Counterexample | None = None
    shrunk: Counterexample | None = None
    """In an audit, a smaller population with the same fault."""
    gap: Q = ZERO
    """The widest gap in the counterexample, or else in all cases, even within the tolerance."""
    traceback: str | None = None
    statement: str = ""
    own_axiom: bool = False
    axiom_module: str | None = None
    """Where an import finds an axiom of the user's own, if anywhere."""
    format: int = 1
    """The first version of the stored format that can hold this kind of rule."""
    declared_by: str | None = None
    """The function that declares this kind of rule, such as "apportions"."""
    caveat: str | None = None
    """Why a pass means less than it seems to."""
    only_case: bool = False
    """Whether a `not_found` judged the one case that its scope holds, and so leaves no doubt."""
    compared_few: bool = False
    """Whether an audit could compare fewer than half of its people with anyone."""
    sampling: Sampling | None = None
    """Set if the verdict rests on sampled chances."""
    unreached: tuple[tuple[str, tuple[int, ...]], ...] = field(default=(), compare=False)
    """For a `not_found`, each file with the lines of the rule that no case of the check reached."""

    @property
    def rule(self) -> str:
        return self.name.shown

    @property
    def portable(self) -> Counterexample | None:
        """The smallest counterexample, unless it holds something of real people."""
        found = self.shrunk or self.counterexample
        return None if found is None or found.exposure else found

    def stopped_by_this(self) -> str:
        """The reason that other axioms give once this result is an error."""
        return f"The check stopped when the rule failed: see the error under {self.axiom}."

    def to_dict(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            **({"expression": True} if self.name.source else {}),
            "axiom": self.axiom,
            "status": self.status,
            "cases": self.cases,
            "tolerance": str(self.tolerance),
            "scope": self.scope,
            "reason": self.reason,
            "counterexample": self.counterexample and self.counterexample.to_dict(),
            "shrunk": self.shrunk and self.shrunk.to_dict(),
            "caveat": self.caveat,
            "gap": str(self.gap),
            "traceback": self.traceback,
            "builtin_rule": self.name.builtin,
            "own_axiom": self.own_axiom,
            "unreached": [{"file": file, "lines": list(lines)} for file, lines in self.unreached],
        } | ({"sampling": self.sampling and self.sampling.to_dict()} if self.format > 1 else {})


V = TypeVar("V", bound=Verdict, covariant=True)


@dataclass(frozen=True, repr=False)
class Verdicts(Generic[V]):
    """One verdict per axiom, and which violations were expected."""

    results: tuple[V, ...]
    seed: int = 0
    expected: Mapping[str, str] = field(default_factory=dict)
    interrupted: bool = False
    searched: bool = False
    """Whether the cases were sought, and not replayed."""
    tradeoffs: tuple[str, ...] = ()
    """In words, the violations that no rule could avoid while keeping what this one seems to."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The default axioms that could not be judged, each with the reason."""
    notes: tuple[str, ...] = ()
    """How the rule was called."""

    @property
    def ok(self) -> bool:
        """No error, no unknown, and exactly the expected violations."""
        return not self.interrupted and all(map(self.as_expected, self.results))

    def as_expected(self, result: Verdict) -> bool:
        if result.axiom in self.expected:
            return result.status == "violated"
        return result.status in ("not_found", "proved")

    def expecting(self, expected: Mapping[str, str]) -> Self:
        return replace(self, expected=dict(expected))

    def __getitem__(self, axiom: str) -> V:
        for result in self.results:
            if result.axiom == axiom:
                return result
        raise KeyError(axiom)

    def __iter__(self) -> Iterator[V]:
        return iter(self.results)

    def __bool__(self) -> bool:
        """The same as `ok`, so that `assert check(rule)` can fail."""
        return self.ok

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": max([one.format for one in self], default=1),
            "version": __version__,
            "seed": self.seed,
            "ok": self.ok,
            "interrupted": self.interrupted,
            **({"left_out": dict(self.left_out)} if self.left_out else {}),
            **({"notes": list(self.notes)} if self.notes else {}),
            "results": [
                result.to_dict() | {"expect_violated": self.expected.get(result.axiom)}
                for result in self.results
            ],
        }
