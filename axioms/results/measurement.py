"""How often one rule breaks one axiom, and how badly, as data."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from allocators import Q
from allocators.numbers import ZERO
from axioms.core.counterexample import Counterexample
from axioms.results.report import Result

Method: TypeAlias = Literal["every step", "sweep", "sample", "search", "none"]


class GapCurve(NamedTuple):
    """(k, the widest gap of a step from k), for the budgets that were run."""

    points: tuple[tuple[Q, Q], ...] = ()
    complete: bool = False  # Otherwise there may be wider gaps, at these budgets or between them.


@dataclass(frozen=True)
class Deepest:
    """The largest fall of a share between two whole budgets."""

    fall: Q
    exhaustive: bool
    witness: Result | None

    @property
    def between(self) -> tuple[Q, Q] | None:
        found = self.witness and self.witness.counterexample
        return (found.problems[0].k, found.problems[1].k) if found else None


@dataclass(frozen=True)
class Measurement:
    """How often one rule breaks one axiom, and how badly."""

    rule: str
    axiom: str
    method: Method
    scope: str = ""
    steps: int = 0
    """Those that were taken and applied. In a sample, the size of the sample."""
    violating: int = 0
    worst: Q = ZERO
    """The widest gap beyond the tolerance. Unless `exhaustive`, a wider one may exist."""
    tolerance: Q = ZERO
    witness: Result | None = field(default=None, repr=False)
    """The worst step as a verdict; or the error, if the rule failed."""
    losers: Q | None = None
    """The people whose share falls in the worst step; None for an axiom about one run."""
    places_lost: Q | None = None
    """The expected places that they lose together."""
    ever_losers: Q | None = None
    """The people whose share falls in at least one violating step."""
    losses: tuple[Q, ...] = field(default=(), repr=False)
    """For each bucket, its largest fall in one violating step. After a search, in the worst."""
    curve: GapCurve = field(default=GapCurve(), repr=False)
    drop: Deepest | None = field(default=None, repr=False)
    reason: str | None = None
    caveat: str | None = None
    skipped: int = 0
    """Further steps, which did not meet a precondition or needed exact chances."""
    sampled_chances: bool = False
    """The rule draws lots that could not all be followed, so small gaps go uncounted."""
    statement: str = field(default="", repr=False)
    own_axiom: bool = field(default=False, repr=False)
    steps_by_person: Q = field(default=ZERO, repr=False)
    """As `steps`, but the step of one of a bucket's people counts once for each of them."""
    violating_by_person: Q = field(default=ZERO, repr=False)

    @property
    def error(self) -> Result | None:
        return self.witness if self.witness and self.witness.status == "error" else None

    @property
    def exhaustive(self) -> bool:
        return self.method in ("every step", "sweep") and not self.sampled_chances

    @property
    def counterexample(self) -> Counterexample | None:
        return self.witness.counterexample if self.witness else None

    @property
    def deepest(self) -> Q | None:
        """For resource monotonicity, the largest fall between any two whole budgets."""
        return self.drop.fall if self.drop else None

    @property
    def deepest_between(self) -> tuple[Q, Q] | None:
        return self.drop.between if self.drop else None

    def to_dict(self) -> dict[str, Any]:
        numbers = ("worst", "tolerance", "losers", "places_lost", "ever_losers")
        entry: dict[str, Any] = {
            "rule": self.rule,
            "axiom": self.axiom,
            "steps": self.steps,
            "violating": self.violating,
            **{name: None if (n := getattr(self, name)) is None else str(n) for name in numbers},
            "exhaustive": self.exhaustive,
            "method": self.method,
            "scope": self.scope,
            "reason": self.reason,
            "caveat": self.caveat,
            "sampled_chances": self.sampled_chances,
            "skipped": self.skipped,
            "error": self.error and self.error.reason,
            "counterexample": self.counterexample and self.counterexample.to_dict(),
        }
        if self.drop:
            entry["deepest"] = str(self.drop.fall)
            entry["deepest_between"] = self.drop.between and list(map(str, self.drop.between))
            entry["deepest_exhaustive"] = self.drop.exhaustive
        return entry
