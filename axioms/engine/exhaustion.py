"""A proof by enumeration: every case of a finite space is put to the plain rule."""

import math
import numbers
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from allocators import InputError
from allocators.numbers import ONE
from axioms.core.axiom import Axiom
from axioms.core.kind import Grid
from axioms.core.runs import Problem
from axioms.core.wording import people
from axioms.engine import findings
from axioms.engine.collectors import FirstFailure
from axioms.engine.context import Task
from axioms.engine.options import Options
from axioms.engine.search import Search
from axioms.engine.strategies import enumeration
from axioms.results.report import Result
from axioms.subjects.faults import OutOfTime, RuleFault
from axioms.subjects.lottery import DrawingSubject
from axioms.subjects.subject import Observer
from axioms.subjects.trials import Skip

_MOST_PEOPLE = 100
_MOST_WORK = 500
"""Times the work of the effort's random search."""


class Exhaustion(Search):
    """Decides each axiom for all populations of up to `most` people."""

    leaves_the_grids = False

    def __init__(self, options: Options, most: object, observer: Observer | None = None) -> None:
        kind, fewest = options.kind, options.kind.domain.fewest
        if not isinstance(most, numbers.Integral) or not fewest <= int(most) <= _MOST_PEOPLE:
            raise InputError(
                f"people is a whole number from {fewest} to {_MOST_PEOPLE}, not {most!r}."
            )
        self._most = min(int(most), kind.domain.max_people or _MOST_PEOPLE)
        kind = kind.for_proof(self._most)
        super().__init__(replace(options, kind=kind), observer=observer)
        self._require_affordable(list(kind.whole_space(self._most)), calls=1)

    def survey(self) -> None:
        super().survey()
        subject = self.subject
        if isinstance(subject, DrawingSubject) and not subject.drawing.kind.gets_seed_unasked:
            self.subject = subject.expecting_lots()

    def _tasks(self) -> list[Task]:
        self._grids = list(self.subject.kind.whole_space(self._most))
        if self.subject.only_sampled:
            return []
        last = self._grids[-1].populations[self._grids[-1].size // 2]
        k = max(int(last.size // 2), self.subject.domain.least_budget(last)) * ONE
        with suppress(RuleFault, OutOfTime):  # The search meets it again, on a smaller input.
            self._require_affordable(self._grids, self.subject.recall(Problem(last, k)).calls)
        return [task for n, grid in enumerate(self._grids) for task in enumeration.tasks(grid, n)]

    def _require_affordable(self, grids: Sequence[Grid], calls: int) -> None:
        kind, effort = self.subject.kind, self.options.effort
        largest = grids[-1].populations[0]
        problems = sum(grid.size * (grid.people + 1) for grid in grids)
        # Each problem is judged against about as many others as there are subsets of its members.
        cost = 10 * 2 ** len(largest.members) + calls * kind.call_cost(largest)
        if problems > (most := effort.work * _MOST_WORK // cost):
            raise InputError(
                f"Up to {people(self._most)} make {_amount(problems)} problems, and at "
                f"{effort.name} effort a proof for this rule takes up to {most:,}. Give "
                f"{kind.say('fewer people or fewer values in the columns')}"
                f"{', or raise the effort' * (effort.name != 'thorough')}."
            )

    def _result(self, axiom: Axiom, interrupted: bool) -> Result:
        result, found = super()._result(axiom, interrupted), self.found[axiom.name]
        if result.status in ("violated", "error") or interrupted:
            return result
        if reason := self._shortfall(result, found):
            return findings.verdict(
                self.subject, axiom, "unknown", reason=reason, cases=found.cases
            )
        fields = {"cases": found.cases, "gap": found.gap, "tolerance": result.tolerance}
        return findings.verdict(self.subject, axiom, "proved", scope=self._scope(axiom), **fields)

    def _shortfall(self, result: Result, found: FirstFailure) -> str | None:
        if self.subject.only_sampled or found.missed or found.skips[Skip.SAMPLED_SHARES]:
            return "A proof needs exact chances, and some of this rule's could only be sampled."
        if result.status == "unknown" or not found.cases:
            return result.reason
        if self.extent.cut_short:
            return f"No violation was found{self.extent.cut_short}."
        if self.extent.error and found.skips[Skip.CRASH]:
            return self.extent.error.stopped_by_this()
        return found.odd_labels

    def _scope(self, axiom: Axiom) -> str:
        kind, skips = self.subject.kind, self.found[axiom.name].skips
        cases = kind.say("every case of up to {}").format(people(self._most))
        parts = [
            f"{cases} {self._grids[-1].scope}",
            *kind.proof_limits(axiom),
            *([f"within {self.options.kind.domain}"] if self.options.kind.domain.is_stated else []),
            *(["where the preconditions are met"] if skips[Skip.PRECONDITION] else []),
            "if the rule is a pure function",
        ]
        return ", ".join(parts)


def _amount(value: int) -> str:
    digits = math.floor(math.log10(value))
    return f"{value:,}" if digits < 15 else f"more than 10^{digits}"
