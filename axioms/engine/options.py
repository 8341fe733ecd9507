"""The options of a check, a proof or a measurement, once they have been read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from allocators import InputError
from axioms.catalogue.paradoxes import consistency
from axioms.core.axiom import Axiom
from axioms.core.kind import Kind
from axioms.core.populations import Population
from axioms.core.wording import sentence
from axioms.engine.budget import EFFORTS, Effort
from axioms.engine.findings import needs_exact_chances
from axioms.subjects.drawing import DrawingKind
from axioms.subjects.sampled import SampledSubject
from axioms.subjects.subject import DEFAULT_TIMEOUT, Observer, Subject
from axioms.subjects.tolerance import Tolerances

AUTOMATIC = 0
"""As `jobs`: every core, once the search proves long enough to pay for starting workers."""


@dataclass(frozen=True)
class Options:
    kind: Kind
    named: tuple[Axiom, ...] = ()
    expected: Mapping[str, str] = field(default_factory=dict)
    effort: Effort = EFFORTS["normal"]
    seed: int = 0
    tolerances: Tolerances = field(default_factory=Tolerances)
    timeout: float | None = None
    saved: Path | None = None
    jobs: int = 1
    time_limit: float | None = None
    everything: bool = False
    """Whether to check all the axioms that apply, as well as those named."""
    random: bool = False
    """Whether the rule has turned out to draw lots."""
    sampled: bool = False
    """Whether its chances have turned out never to let consistency be tried."""
    stored: bool = False
    """Whether the problems are those of a stored case."""

    @property
    def by_default(self) -> bool:
        return not (self.named or self.everything)

    @cached_property
    def axioms(self) -> tuple[Axiom, ...]:
        """Raises InputError if one that was named cannot apply."""
        kind, chosen = self.kind, list(self.named)
        if self.everything:
            chosen[:0] = [one for one in kind.all_axioms() if kind.offers.issuperset(one.needs)]
        elif not chosen:
            # A rule that is for one k alone cannot be asked about a larger one.
            one_budget = kind.domain.budgets.least == kind.domain.budgets.most
            chosen = [
                one
                for one in kind.default_axioms(random=self.random)
                if not (one_budget and one.change.over_budgets) and one.name not in self.left_out
            ]
        return tuple(_adapted(axiom, kind, stored=self.stored) for axiom in dict.fromkeys(chosen))

    @cached_property
    def left_out(self) -> dict[str, str]:
        """The default axioms that cannot be decided for this rule, each with the reason."""
        reasons, kind = {}, self.kind
        for axiom in kind.default_axioms(random=self.random) if self.by_default else ():
            for need in (need for need in axiom.needs if need not in kind.offers):
                reasons[axiom.name] = f"{sentence(need.otherwise)}."
            if self.sampled and axiom is consistency:
                reasons[axiom.name] = needs_exact_chances(axiom.name)
        return reasons

    def subject(
        self, population: Population | None = None, observer: Observer | None = None
    ) -> Subject:
        timeout = self.timeout or default_timeout(population)
        if not isinstance(self.kind, DrawingKind):
            return Subject(self.kind, self.tolerances, timeout, observer)
        fields = {"tolerances": self.tolerances, "timeout": timeout, "observer": observer}
        return SampledSubject.of(self.kind, self.seed, self.effort.work, **fields)


def default_timeout(population: Population | None) -> float:
    """Longer for a population so large that an honest rule needs it."""
    return DEFAULT_TIMEOUT * max(1, len(population.members) // 10_000 if population else 1)


def _adapted(axiom: Axiom, kind: Kind, *, stored: bool) -> Axiom:
    for need in axiom.needs:
        if need not in kind.offers:
            raise InputError(f"The axiom {axiom.name} does not apply here: {need.otherwise}.")
    kind.require(axiom, stored=stored)
    change = kind.adapt(axiom.change)
    return axiom if change is axiom.change else replace(axiom, change=change)
