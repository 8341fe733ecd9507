"""Taking the steps on one population, and counting what they show."""

from collections.abc import Iterator

from allocators import Q
from allocators.numbers import ZERO
from axioms.catalogue.paradoxes import resource_monotonicity
from axioms.core.domain import Domain
from axioms.core.runs import Case, Problem
from axioms.engine.collectors import AllFailures
from axioms.engine.measuring.losses import Drawdown, note_losses
from axioms.engine.measuring.steps import Selection, Steps
from axioms.subjects.faults import HANG, UNREPEATABLE, RuleFault
from axioms.subjects.pooling import pooled


class StepCount(AllFailures):
    """The failures on one population, and who loses in them.

    A step may lead out of the `usual` domain, as when the last of a group leaves. It counts if the
    rule answers, and is no fault of the rule if it does not. Likewise the rule is free to fail at
    budgets that the caller has not `asked` about.
    """

    def __init__(self, steps: Steps, selection: Selection, usual: Domain, *, asked: bool) -> None:
        super().__init__()
        self._steps, self.selection, self._usual, self._asked = steps, selection, usual, asked
        self.complete = selection.method != "sample"
        self._subject, axiom, population = steps.subject, steps.axiom, steps.population
        self._axiom = axiom if self._subject.roundoff else pooled(axiom, population)
        self.steps_by_person = self.violating_by_person = ZERO
        self.by_budget: dict[Q, Q] = {}
        self.losses = [ZERO] * len(population.members)
        self.drawdown = Drawdown(population) if axiom == resource_monotonicity else None

    def take(self) -> Iterator[float]:
        """Yields the part that is done."""
        steps = self._steps
        for done, (index, first, last) in enumerate(ranges := self.selection.ranges):
            yield done / len(ranges)
            try:
                self._take(
                    steps.case(index, first), steps.case(index, last) if last > first else None
                )
            except RuleFault as fault:
                if self._asked:
                    raise
                self.complete = False
                if fault.kind == HANG:
                    return
        if (spacing := self.selection.spacing) > 1:
            worst = self.records[-1].k if self.records else None
            kept = (k for k in self.by_budget if not k % spacing or k == worst)
            self.by_budget = {k: self.by_budget[k] for k in kept}

    def _take(self, first: Case, last: Case | None) -> None:
        fails = self._judge(first, 1)
        if last and self._judge(last, int(last.k - first.k)) is not fails:
            reason = "The rule is not repeatable: it answered differently during the sweep."
            raise RuleFault(Problem(last.population, last.k), UNREPEATABLE, reason)

    def _judge(self, case: Case, weight: int) -> bool | None:
        """Whether the step breaks the axiom; None if it does not apply."""
        try:
            trial = self._subject.examine(self._axiom, case)
        except RuleFault as fault:
            if self._usual.allows(fault.problem.population):
                raise
            return None
        self.add(trial, weight)
        if not trial.applies:
            return None
        steps = weight * self._axiom.change.stands_for(case.population, case.step)
        self.steps_by_person += steps
        self.violating_by_person += steps * bool(trial.clashes)
        self.by_budget[case.k] = max(trial.excess, self.by_budget.get(case.k, ZERO))
        if trial.clashes and len(trial.runs) > 1:
            note_losses(self.losses, trial)
        if self.drawdown:
            for run in trial.runs:
                self.drawdown.see(run)
        return bool(trial.clashes)
