"""Judging one stored case again, without any search."""

from collections.abc import Sequence
from dataclasses import replace

from axioms.core.axiom import Axiom
from axioms.core.runs import Problem
from axioms.engine import findings
from axioms.engine.options import Options
from axioms.engine.session import Ticks, VerdictSession
from axioms.results import storage
from axioms.results.report import Result
from axioms.subjects.faults import RuleFault
from axioms.subjects.subject import Observer
from axioms.subjects.trials import Skip

_ONLY_ANSWERS = Axiom("", "", "", lambda run: ())

_WHY_SKIPPED = {
    Skip.PRECONDITION: "it does not meet a precondition.",
    Skip.NOT_ALIKE: "the two people differ in a column that the rule reads.",
    Skip.NO_SECOND_PROBLEM: "the first answer leaves no valid second budget.",
}


class Replay(VerdictSession):
    """The options name one axiom. For a stored error, the rule only has to answer. The case is
    one of so many `cases` in its report."""

    def __init__(
        self,
        options: Options,
        problems: Sequence[Problem],
        *,
        is_error: bool = False,
        observer: Observer | None = None,
        cases: int = 1,
    ) -> None:
        kind = options.kind.around(problems[0].population)
        super().__init__(
            replace(options, kind=kind.within(kind.domain.opened()), stored=True), observer=observer
        )
        (self._axiom,) = self.options.axioms
        self._judged, self._problems = _ONLY_ANSWERS if is_error else self._axiom, problems
        self._case = storage.case_from(self._judged, problems)
        self.subject = self.subject.looking_closely(reports=cases)

    def _steps(self) -> Ticks:
        self._study(self._problems[0].population)
        self.subject = self.subject.surveyed(self._problems, given=True)
        self._results[self._axiom.name] = self._verdict()
        yield 1, 1

    def _verdict(self) -> Result:
        subject, axiom, case = self.subject, self._axiom, self._case
        trial = subject.examine(self._judged, case)
        if trial.skipped:
            cause = _WHY_SKIPPED.get(trial.skipped) or findings.needs_exact_chances(axiom.name)
            reason = f"The case no longer applies: {cause}"
            return findings.verdict(subject, axiom, "unknown", reason=reason)
        if trial.clashes:
            try:
                return findings.violation(subject, axiom, case, cases=1, scope="replayed")
            except findings.UnconfirmedError:
                reason = "The sampled chances look unfair, but by too little to stand a fresh test."
                return findings.verdict(subject, axiom, "unknown", reason=reason)
        subject.insist(trial)
        fields = {"cases": 1, "gap": trial.gap, "tolerance": trial.tolerance}
        fields["missed"] = [trial.missed] if trial.missed else []
        return findings.verdict(subject, axiom, "not_found", scope="only the saved case", **fields)

    def _fail(self, fault: RuleFault, *, shrunk: bool) -> None:
        super()._fail(fault, shrunk=False)

    def _result(self, axiom: Axiom, interrupted: bool) -> Result:
        if interrupted:
            raise KeyboardInterrupt
        return self._results[axiom.name]
