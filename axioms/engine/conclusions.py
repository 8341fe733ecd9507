"""What can be said of an axiom that the search has not broken."""

from dataclasses import dataclass
from typing import cast

from allocators import Q
from axioms.catalogue.feasibility import feasibility
from axioms.core.axiom import Axiom
from axioms.core.ownership import is_users_file
from axioms.core.populations import Population
from axioms.core.preconditions import refusal_names
from axioms.core.wording import count, people
from axioms.engine import findings
from axioms.engine.collectors import FirstFailure
from axioms.engine.options import Options
from axioms.results.report import Result
from axioms.subjects.subject import Subject
from axioms.subjects.tracing import Coverage
from axioms.subjects.trials import Skip

_LEAST_PART_JUDGED = Q(1, 100)


@dataclass
class Extent:
    """How far a search goes."""

    population: Population | None  # In an audit.
    k: Q | None
    cut_short: str = ""
    error: Result | None = None  # The crash past which the search went on.

    def proved(self, subject: Subject, axiom: Axiom, found: FirstFailure) -> Result:
        whole = "whole " if subject.domain.whole_budgets else ""
        scope = f"this population at every {whole}budget, if the rule is a pure function"
        return findings.verdict(subject, axiom, "proved", cases=found.cases, scope=scope)

    def conclude(
        self,
        subject: Subject,
        options: Options,
        axiom: Axiom,
        found: FirstFailure,
        interrupted: bool,
    ) -> Result:
        if reason := self._why_unknown(subject, options, axiom, found, interrupted):
            return findings.verdict(subject, axiom, "unknown", cases=found.cases, reason=reason)
        scope = self._scope(subject, options, found)
        cases = _could_tell(axiom, found) + found.pieces
        fields = {"cases": cases, "scope": scope, "gap": found.gap, "missed": found.missed}
        fields["only_case"] = self.k is not None and not axiom.compares and not found.missed
        if found.tolerance:
            fields["tolerance"] = found.tolerance
        if isinstance(subject.tracer, Coverage):
            fields["unreached"] = tuple(
                (file, tuple(sorted(lines)))
                for file, lines in subject.tracer.unreached.items()
                if is_users_file(file)  # An installed rule steers the search, but is a library's.
            )
        notes = [found.odd_labels]
        if (compared := self._compared(subject, axiom)) is not None:
            size = cast(Population, self.population).size
            if 2 * compared < size:
                fields |= {"compared_few": True, "only_case": False}
                notes.append(
                    f"Only {compared:,} of {people(size)} had anyone alike to be compared with, "
                    "so this says little about the rest."
                )
        if found.unswept and not found.swept:
            notes.insert(0, f"Budgets were sampled, not swept. {found.unswept}")
        fields["reason"] = " ".join(filter(None, notes)) or None
        return findings.verdict(subject, axiom, "not_found", **fields)

    def _compared(self, subject: Subject, axiom: Axiom) -> int | None:
        """In an audit, how many people the axiom compares."""
        return None if self.population is None else subject.kind.compared(axiom, self.population)

    def why_left_out(self, subject: Subject, axiom: Axiom, found: FirstFailure) -> str | None:
        """If the axiom turned out not to apply, which is no shortfall unless it was named."""
        if self.cut_short or self.error:
            return None
        if found.skips[Skip.SAMPLED_SHARES] and not found.telling:
            return findings.needs_exact_chances(axiom.name)
        tried = found.cases or found.skips[Skip.PRECONDITION]
        return None if tried else subject.kind.nobody_to_compare(axiom)

    def _scope(self, subject: Subject, options: Options, found: FirstFailure) -> str:
        if self.population is not None:
            scope = subject.kind.audit_scope(self.population, self.k)
        else:
            swept = f"; every budget on {count(found.swept, 'instance')}" if found.swept else ""
            kind, effort = subject.kind, options.effort.name
            within = f" in {domain}" if (domain := options.kind.domain).is_stated else ""
            searched = f"{kind.searched}{within}".removesuffix(",")
            scope = f"{searched}{kind.narrowing}, at {effort} effort{swept}"
        scope += self.cut_short
        if found.skips[Skip.SAMPLED_SHARES]:
            scope += "; only where the first chances were exact"
        if skipped := found.skips[Skip.PRECONDITION]:
            scope += f"; {count(skipped, 'more case')} skipped by a precondition"
            if refuses := subject.kind.refuses:
                scope += f" or refused with {refusal_names(refuses)}"
        if found.skips[Skip.CRASH] and self.error is not None:
            scope += (
                f"; {count(found.skips[Skip.CRASH], 'more case')} skipped because the rule failed "
                f"(see the error under {self.error.axiom})"
            )
        return scope

    def _why_unknown(
        self,
        subject: Subject,
        options: Options,
        axiom: Axiom,
        found: FirstFailure,
        interrupted: bool,
    ) -> str | None:
        if interrupted:
            return f"Interrupted after {count(found.cases, 'case')}, with none found so far."
        if self.error is not None and mostly_crashed(found):
            return self.error.stopped_by_this()
        if found.cases < _LEAST_PART_JUDGED * (skipped := found.skips[Skip.PRECONDITION]):
            if refuses := subject.kind.refuses:
                return (
                    f"Only {found.cases:,} of {count(found.cases + skipped, 'case')} could be "
                    f"judged. The rest were refused with {refusal_names(refuses)}, or skipped by a "
                    "precondition. Check the rule without refuses to see why it raises."
                )
            return (
                f"Only {found.cases:,} of {count(found.cases + skipped, 'case')} met the "
                "preconditions, and the rest were skipped. Narrow the Domain to suit the rule."
            )
        if found.skips[Skip.SAMPLED_SHARES] and not found.telling:
            return findings.needs_exact_chances(axiom.name)
        if found.cases:
            return self._why_empty(axiom, found)
        if self.cut_short:
            return f"No case was judged within the time limit of {options.time_limit:g} s."
        return findings.why_no_case(axiom, subject.kind)

    def _why_empty(self, axiom: Axiom, found: FirstFailure) -> str | None:
        """Why none of the cases could have failed, if so."""
        if not _could_tell(axiom, found):
            return (
                "No case could have failed: in each, either nobody won or everyone did. Check "
                "that the rule hands out places and that its answer is read as meant (see "
                "feasibility), and that k lies between 0 and the number of eligible people."
            )
        if axiom.must_matter and not found.moved:
            return (
                f"Changing {axiom.must_matter} never changed anyone's chance in "
                f"{count(found.cases, 'case')}{self.cut_short}, so none could have failed. Check "
                "that the rule reads that column, and expects the values that it gets."
            )
        return None


def _could_tell(axiom: Axiom, found: FirstFailure) -> int:
    """An axiom about what is handed out in all needs only a budget."""
    return found.funded if axiom == feasibility or axiom.every_draw else found.telling


def mostly_crashed(found: FirstFailure) -> bool:
    return found.cases < _LEAST_PART_JUDGED * found.skips[Skip.CRASH]
