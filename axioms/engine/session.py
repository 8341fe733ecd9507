"""What a search and a proof share: the results so far, a failing rule, and Ctrl-C."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

from axioms.catalogue.definition import Axiom
from axioms.core.runs import Case
from axioms.judging.examiner import Examiner
from axioms.judging.faults import RuleFault
from axioms.results import saving
from axioms.results.report import Report, Result
from axioms.results.tradeoffs import tradeoffs
from axioms.running import findings
from axioms.running.options import Options


class Session(ABC):
    """`run` does the work. `report` may be called at any time, for what is known so far."""

    def __init__(self, options: Options, examiner: Examiner) -> None:
        self.options, self.examiner = options, examiner
        self._results: dict[str, Result] = {}
        self._saved = self._saved_cases()

    def run(self, progress: Callable[[int, int], None] | None = None) -> Report:
        try:
            with self.examiner, closing(self._steps()) as steps:
                for done, total in steps:
                    if progress:
                        progress(done, total)
        except KeyboardInterrupt:
            return self.report(interrupted=True)
        return self.report()

    def report(self, *, interrupted: bool = False) -> Report:
        remarks = [
            f"Left out of the defaults: {findings.needs_exact_chances(n)}"
            for n in self.options.dropped
        ]
        results = tuple(
            findings.remarked(self._result(axiom, interrupted), *remarks, self.examiner.remark())
            for axiom in self.options.axioms
        )
        seed, expected = self.options.seed, self.options.expected
        forced = tuple(tradeoffs(results, self.options.domain))
        return Report(results, seed, expected, interrupted, searched=True, tradeoffs=forced)

    @abstractmethod
    def _steps(self) -> Generator[tuple[int, int], None, None]:
        """Do the work, and yield (steps done, steps in all) along the way."""

    @abstractmethod
    def _result(self, axiom: Axiom, interrupted: bool) -> Result:
        """The axiom's entry in `_results`, or else what can be said without one."""

    def _cases(self, axiom: Axiom) -> int:
        return 0

    def _saved_cases(self) -> dict[str, list[Case]]:
        path, axioms = self.options.saved, self.options.axioms
        return saving.saved_cases(path, axioms, self.options.domain.columns) if path else {}

    def _record(self, axiom: Axiom, case: Case, scope: str, **fields: Any) -> None:
        """Note a violation. Do so before shrinking too, so that Ctrl-C does not lose it."""
        fields.setdefault("cases", self._cases(axiom))
        found = findings.violation(self.examiner, axiom, case, scope=scope, **fields)
        self._results[axiom.name] = found

    def _save(self, axiom: Axiom, bettered: Result | None = None) -> None:
        if (path := self.options.saved) is not None:
            saving.add_to(path, self._results[axiom.name], self.options.seed, bettered)

    def _fail(self, axiom: Axiom, fault: RuleFault, *, shrunk: bool = True) -> None:
        """Report the rule's failure once, and leave the other open axioms unknown."""
        error = findings.error(self.examiner, axiom, fault, shrunk=shrunk, cases=self._cases(axiom))
        self._results[axiom.name] = error
        for other in self.options.axioms:
            stopped = findings.not_checked(self.examiner, other, error, self._cases(other))
            self._results.setdefault(other.name, stopped)
