"""What can be said of an axiom that the search has not broken."""

from dataclasses import dataclass

from allocators import Instance, Q
from axioms.catalogue.definition import Axiom
from axioms.core.wording import count, number
from axioms.judging.examiner import Examiner
from axioms.results.report import Result
from axioms.running import findings
from axioms.running.options import Options
from axioms.search.batch import Tally

_LEAST_PART_JUDGED = Q(1, 100)


@dataclass
class Extent:
    """How far a search goes."""

    instance: Instance | None  # In an audit.
    k: Q | None
    limit: str = ""  # On the domain, beyond the user's own.
    cut_short: str = ""
    error: Result | None = None  # The crash past which the search went on.

    def audit_scope(self) -> str:
        return "this population" + ("" if self.k is None else f" at k = {number(self.k)}")

    def proved(self, examiner: Examiner, axiom: Axiom, tally: Tally) -> Result:
        whole = "whole " if examiner.domain.whole_budgets else ""
        scope = f"this population at every {whole}budget, if the rule is a pure function"
        return findings.verdict(examiner, axiom, "proved", cases=tally.cases, scope=scope)

    def conclude(
        self, examiner: Examiner, options: Options, axiom: Axiom, tally: Tally, interrupted: bool
    ) -> Result:
        if reason := self._why_unknown(examiner, options, axiom, tally, interrupted):
            excused = options.by_default and not interrupted
            if excused and self.has_no_peers(examiner, axiom, tally):
                scope = self._scope(examiner, options, tally)
                return findings.verdict(examiner, axiom, "not_found", scope=scope, reason=reason)
            return findings.verdict(examiner, axiom, "unknown", cases=tally.cases, reason=reason)
        scope = self._scope(examiner, options, tally)
        fields = {"cases": tally.cases, "scope": scope, "gap": tally.gap, "missed": tally.missed}
        fields["only_case"] = self.k is not None and not axiom.compares and not tally.missed
        if tally.tolerance:
            fields["tolerance"] = tally.tolerance
        if examiner.tracer is not None:
            fields["unreached"] = tuple(
                (file, tuple(sorted(lines))) for file, lines in examiner.tracer.unreached.items()
            )
        notes = [tally.odd_labels]
        if tally.unswept and not tally.swept:
            notes.insert(0, f"Budgets were sampled, not swept. {tally.unswept}")
        fields["reason"] = " ".join(filter(None, notes)) or None
        return findings.verdict(examiner, axiom, "not_found", **fields)

    def has_no_peers(self, examiner: Examiner, axiom: Axiom, tally: Tally) -> bool:
        """Whether nobody could be compared, which is no shortfall unless the axiom was named."""
        tried = tally.cases or tally.skipped or self.cut_short or self.error
        return not tried and bool(findings.nobody_to_compare(axiom, examiner.domain))

    def _scope(self, examiner: Examiner, options: Options, tally: Tally) -> str:
        if self.instance is not None:
            scope = self.audit_scope()
        else:
            swept = f"; every budget on {count(tally.swept, 'instance')}" if tally.swept else ""
            kinds = (
                "enumerated and random tables"
                if examiner.domain.columns
                else "enumerated, random and guided cases"
            )
            effort = options.effort.name
            scope = f"{kinds} in {options.domain}{self.limit}, at {effort} effort{swept}"
        scope += self.cut_short
        if tally.unsuited:
            scope += "; only where the first chances were exact"
        if tally.skipped:
            scope += f"; {count(tally.skipped, 'more case')} skipped by a precondition"
        if tally.crashed and self.error is not None:
            scope += (
                f"; {count(tally.crashed, 'more case')} skipped because the rule failed "
                f"(see the error under {self.error.axiom})"
            )
        return scope

    def _why_unknown(
        self, examiner: Examiner, options: Options, axiom: Axiom, tally: Tally, interrupted: bool
    ) -> str | None:
        if interrupted:
            return f"Interrupted after {count(tally.cases, 'case')}, with none found so far."
        if self.error is not None and mostly_crashed(tally):
            return self.error.stopped_by_this()
        if tally.cases < _LEAST_PART_JUDGED * tally.skipped:
            return (
                f"Only {tally.cases:,} of {count(tally.cases + tally.skipped, 'case')} met the "
                "preconditions, and the rest were skipped. Narrow the Domain to suit the rule."
            )
        if tally.cases:
            return None
        if tally.unsuited:
            return findings.needs_exact_chances(axiom.name)
        if self.cut_short:
            return f"No case was judged within the time limit of {options.time_limit:g} s."
        return findings.why_no_case(axiom, examiner.domain)


def mostly_crashed(tally: Tally) -> bool:
    return tally.cases < _LEAST_PART_JUDGED * tally.crashed
