"""Taking steps, and counting what they show. The examiner judges each on the plain rule."""

from collections.abc import Callable

from allocators import Instance, Q
from allocators.numbers import ZERO
from axioms.catalogue import AXIOMS
from axioms.catalogue.definition import Axiom
from axioms.core.domain import Domain
from axioms.core.runs import Case, Problem, Run
from axioms.judging.examiner import Examiner
from axioms.judging.faults import HANG, UNREPEATABLE, RuleFault
from axioms.judging.pooling import pooled
from axioms.judging.trials import Trial
from axioms.measuring.losses import Drawdown, note_losses
from axioms.measuring.steps import Itinerary, Steps

_MOST_SHARES_KEPT = 1_000_000
_MOST_RECORDS = 3


def widest_clash(trial: Trial) -> Q:
    """The widest gap beyond the tolerance; zero if the case holds."""
    return max((gap for _, gap, _, _ in trial.clashes), default=ZERO)


class Count:
    """What the trials of one axiom have shown."""

    def __init__(self) -> None:
        self.steps = self.violating = self.skipped = self.unsuited = 0
        self.sampled = False
        self.worst, self.tolerance = ZERO, ZERO
        self.records: list[Case] = []  # The last few that were the worst so far.
        self.by_budget: dict[Q, Q] = {}

    def add(self, trial: Trial, steps: int = 1) -> Q:
        """Count a trial that stands for so many steps, and give its gap."""
        gap = widest_clash(trial)
        self.steps += steps
        self.violating += steps if gap else 0
        self.tolerance = max(self.tolerance, trial.tolerance)
        self.by_budget[trial.case.k] = max(gap, self.by_budget.get(trial.case.k, ZERO))
        if gap > self.worst:
            self.worst = gap
            self.records = [*self.records[-_MOST_RECORDS + 1 :], trial.case]
        self.sampled |= any(run.draws for run in trial.runs)
        return gap


class Answers:
    """The rule's runs on one population, kept for the next step and the next axiom.

    A step may lead out of the `usual` domain, as when the last of a group leaves. It counts if
    the rule answers, and is no fault of the rule if it does not.
    """

    def __init__(self, examiner: Examiner, instance: Instance, usual: Domain) -> None:
        self.examiner, self.instance, self._usual = examiner, instance, usual
        self._runs: dict[Q, Run] = {}
        self._changed = instance

    def examine(self, axiom: Axiom, case: Case) -> Trial | None:
        """None if the step does not apply."""
        try:
            trial = self.examiner.examine(axiom, case, self.run)
        except RuleFault as fault:
            if self._usual.allows(fault.problem.instance):
                raise
            return None
        return trial if trial is not None and trial.applies else None

    def run(self, problem: Problem) -> Run:
        instance, k, origins = problem
        if instance is not self.instance:
            # Rules keep their work on the instance, so the same one should come at each budget.
            if instance != self._changed:
                self._changed = instance
            return self.examiner.run(problem._replace(instance=self._changed))
        if k not in self._runs:
            if len(self._runs) * len(instance.buckets) > _MOST_SHARES_KEPT:
                self._runs.clear()
            self._runs[k] = self.examiner.run(Problem(instance, k))
        return self._runs[k].after(origins)


class Walk(Count):
    """A count on one population, which also notes who loses.

    A `detour` goes to budgets that the caller did not ask about, where the rule is free to fail.
    """

    def __init__(self, answers: Answers, axiom: Axiom, route: Itinerary, *, detour: bool) -> None:
        super().__init__()
        self.route, self._detour = route, detour
        self.complete = route.method != "sample"
        self._answers, instance = answers, answers.instance
        self._axiom = axiom if answers.examiner.roundoff else pooled(axiom, instance)
        self.losses = [ZERO] * len(instance.buckets)
        self.drawdown = Drawdown(instance) if axiom is AXIOMS["resource_monotonicity"] else None

    def take(self, steps: Steps, progress: Callable[[float], None]) -> None:
        for done, (lane, first, last) in enumerate(stretches := self.route.stretches):
            progress(done / len(stretches))
            try:
                self._take(
                    steps.case(lane, first), steps.case(lane, last) if last > first else None
                )
            except RuleFault as fault:
                if not self._detour:
                    raise
                self.complete = False
                if fault.kind == HANG:
                    return

        if (spacing := self.route.spacing) > 1:
            worst = self.records[-1].k if self.records else None
            kept = (k for k in self.by_budget if not k % spacing or k == worst)
            self.by_budget = {k: self.by_budget[k] for k in kept}

    def _take(self, first: Case, last: Case | None) -> None:
        fails = self._judge(first, 1)
        if last and self._judge(last, int(last.k - first.k)) is not fails:
            reason = "The rule is not repeatable: it answered differently during the sweep."
            raise RuleFault(Problem(last.instance, last.k), UNREPEATABLE, reason)

    def _judge(self, case: Case, steps: int) -> bool | None:
        """Whether the step breaks the axiom; None if it does not apply."""
        examiner = self._answers.examiner
        skipped, unsuited = examiner.skipped, examiner.unsuited
        if (trial := self._answers.examine(self._axiom, case)) is None:
            self.skipped += examiner.skipped - skipped
            self.unsuited += examiner.unsuited - unsuited
            return None
        gap = self.add(trial, steps)
        if gap and len(trial.runs) > 1:
            note_losses(self.losses, trial)
        if self.drawdown:
            for run in trial.runs:
                self.drawdown.see(run)
        return bool(gap)
