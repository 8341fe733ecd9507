"""What `exists` returns: an answer about some axioms, or the map of all the built-in ones."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal, TypeAlias

from allocators import Q
from allocators.labels import printable
from axioms.core.documents import Displayed, Document, Section, TextTable
from axioms.core.wording import listing, people
from axioms.existence.certificate import RowCertificate
from axioms.existence.steps import as_json
from axioms.existence.table import TableRule
from axioms.existence.universe import Universe
from axioms.version import __version__

Possibility: TypeAlias = Literal["impossible", "possible", "open", "unknown"]


@dataclass(frozen=True, repr=False)
class Answer(Displayed):
    """Whether any rule keeps `axioms`. Print it to read it."""

    axioms: tuple[str, ...]
    own_axioms: tuple[str, ...]
    universe: Universe
    status: Possibility
    scope: str
    reason: str | None = None
    kept_by: str | None = None
    """A built-in rule that keeps them all, by its claims."""
    certificate: RowCertificate | None = None
    """The proof of the impossibility, or else of the ratio as an upper bound."""
    argument: Document = ()
    """The certificate in words."""
    ratio: Q | None = None
    by_budget: tuple[Q, ...] | None = None
    """The ratio at k = 1, 2, ... alone, unless an axiom joins two budgets."""
    rule: TableRule | None = None
    """A rule that reaches the ratio on the universe, unless the ratio is only an upper bound."""
    interrupted: bool = False

    @property
    def decided(self) -> bool:
        return self.status in ("impossible", "possible")

    def to_dict(self) -> dict[str, Any]:
        return _heading(self.axioms, self.universe) | {
            "own_axioms": list(self.own_axioms),
            "status": self.status,
            "scope": self.scope,
            "reason": self.reason,
            "interrupted": self.interrupted,
            "kept_by": self.kept_by,
            "ratio": as_json(self.ratio),
            "ratio_is_reached": None if self.ratio is None else self.rule is not None,
            "by_budget": as_json(self.by_budget),
            "certificate": self.certificate and self.certificate.to_dict(),
        }

    def document(self) -> Document:
        axioms = printable(all_of(self.axioms))
        title = {
            "impossible": f"no rule keeps {axioms}.",
            "possible": f"{self.kept_by} keeps {axioms}.",
            "open": f"no clash was found in {axioms}, and no built-in rule is known to keep them.",
            "unknown": f"the question about {axioms} was not decided.",
        }[self.status]
        head = [f"{self.status}: {title}", self.reason and printable(self.reason), *self._ratio()]
        return ["\n".join(filter(None, head)), *self.argument, f"Scope: {self.scope}."]

    def _ratio(self) -> Iterable[str]:
        if self.ratio is not None:
            yield (
                f"With up to {people(self.universe.people)}, the best worst-case ratio to the fair "
                f"optimum is {'exactly' if self.rule else 'at most'} {self.ratio}."
            )
        if self.by_budget:
            ratios = ", ".join(f"{ratio} at k = {k}" for k, ratio in enumerate(self.by_budget, 1))
            yield f"Budget by budget: {ratios}."


@dataclass(frozen=True, repr=False)
class AxiomMap(Displayed):
    """Which sets of the built-in `axioms` some rule keeps. Feasibility is always assumed."""

    axioms: tuple[str, ...]
    universe: Universe
    impossible: tuple[Answer, ...]
    """The minimal sets that clash."""
    possible: Mapping[str, tuple[str, ...]]
    """The maximal sets that a built-in rule keeps, by that rule."""
    undecided: tuple[Answer, ...]
    """The minimal sets that are neither."""

    @property
    def decided(self) -> bool:
        return not self.undecided

    @property
    def interrupted(self) -> bool:
        return any(answer.interrupted for answer in self.undecided)

    def counts(self, among: Iterable[str] | None = None) -> dict[str, int]:
        """How many subsets of these axioms are possible, impossible and open."""
        names = self.axioms if among is None else tuple(among)
        counts = dict.fromkeys(("possible", "impossible", "open"), 0)
        for subset in map(set, subsets(names)):
            if any(subset.issubset(kept) for kept in self.possible.values()):
                counts["possible"] += 1
            else:
                clashes = any(subset.issuperset(answer.axioms) for answer in self.impossible)
                counts["impossible" if clashes else "open"] += 1
        return counts

    def to_dict(self) -> dict[str, Any]:
        return _heading(self.axioms, self.universe) | {
            "counts": self.counts(),
            "impossible": [answer.to_dict() for answer in self.impossible],
            "possible": [{"axioms": list(kept), "rule": r} for r, kept in self.possible.items()],
            "undecided": [answer.to_dict() for answer in self.undecided],
        }

    def document(self) -> Document:
        counts = self.counts()
        clashes = [
            [all_of(answer.axioms), f"with {people(answer.certificate.people)}"]
            for answer in self.impossible
            if answer.certificate
        ]
        rules = [
            [rule, f"all but {all_of([name for name in self.axioms if name not in kept])}"]
            for rule, kept in self.possible.items()
        ]
        undecided = [[all_of(one.axioms), one.status, one.reason or ""] for one in self.undecided]
        sections = {
            "No rule keeps these, or any set that holds them:": clashes,
            "These rules keep the largest possible sets, by their claims:": rules,
            "No clash was found in these, and no built-in rule keeps them:": undecided,
        }
        return [
            f"Of the {sum(counts.values()):,} sets of the {len(self.axioms)} axioms besides "
            f"feasibility, {listing([f'{n:,} are {word}' for word, n in counts.items()])}.",
            *(
                Section(title, [TextTable(rows, headed=False)])
                for title, rows in sections.items()
                if rows
            ),
            f"Scope: clashes were sought among {self.universe}.\n"
            "To read a proof, name its axioms: fairaxioms exists --axiom A --axiom B",
        ]


def all_of(names: Iterable[str]) -> str:
    shown = list(names)
    return listing(shown, len(shown))


def subsets(names: tuple[str, ...]) -> Iterable[tuple[str, ...]]:
    """Smallest first."""
    return (subset for size in range(len(names) + 1) for subset in combinations(names, size))


def _heading(axioms: Iterable[str], universe: Universe) -> dict[str, Any]:
    return {
        "format": 1,
        "version": __version__,
        "axioms": list(axioms),
        "universe": {
            "people": universe.people,
            "probabilities": as_json(universe.probabilities),
            "labels": as_json(universe.labels),
        },
    }
