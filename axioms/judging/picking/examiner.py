"""The examiner for rules that pick people, whose chances may have to be sampled.

Screening looks at a case with ever more draws while it stays suspect. It only chooses what to
test, so it may look as often as it likes. A verdict rests on one test, of a size fixed beforehand
and on seeds of its own, with exact intervals. Tests are made in the main process, in an order that
does not depend on `jobs`, and each takes its part of one error budget.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NoReturn, Self, TypeVar, cast

from allocators import Allocation, Instance, Q
from axioms.catalogue.definition import Axiom
from axioms.chance import REPLAYS, Draw, RandomInputs, estimates, global_state_restored
from axioms.core.intervals import Interval
from axioms.core.people import People, Shares
from axioms.core.preconditions import assume
from axioms.core.runs import Case, Problem, Run
from axioms.judging.examiner import Examiner
from axioms.judging.faults import SKIPPED, UNREPEATABLE, RuleFault
from axioms.judging.picking.runs import (
    FEWEST_DRAWS,
    MOST_REPEATS,
    Drawing,
    Variation,
    Winners,
    with_limits,
)
from axioms.judging.picking.selector import Selector
from axioms.judging.trials import Trial

T = TypeVar("T")

_REPEATS = 32
"""Unseen luck gives the same clash this many more times at most once in four billion cases."""
_LONG_TABLE, _MOST_SAMPLES = 1_000, 200


class _SampledSharesError(Exception):
    """A change read the first answer, as consistency does to find the new budget."""


class _Unreadable:
    def _refuse(self, *arguments: object) -> NoReturn:
        raise _SampledSharesError

    __getattr__ = __getitem__ = __iter__ = _refuse


@dataclass
class PickingExaminer(Examiner):
    drawing: Drawing = field(default_factory=Drawing)
    patience: int = 0
    """Screening takes at least this many draws of a case, suspect or not."""
    error_bound: Q = estimates.ERROR_BOUND
    tests: dict[object, Trial] = field(default_factory=dict, repr=False)
    _samples: dict[object, Run] = field(default_factory=dict, repr=False)
    _held_up: dict[tuple[Instance, Q], int] = field(default_factory=dict, repr=False)

    def __enter__(self) -> Self:
        global_state_restored.__enter__()
        return super().__enter__()

    def __exit__(self, *exception: object) -> None:
        super().__exit__()
        global_state_restored.__exit__()

    def _answer(self, problem: Problem) -> Run:
        selector, people = cast(Selector, self.rule), cast(People, problem.instance)
        if where := self.domain.where:
            self.guarded(problem, lambda: assume(where(selector.table(people), int(problem.k))))
        return self._with_draw(problem, lambda draw: self.drawing.run(draw, people, Q(problem.k)))

    def _with_draw(self, problem: Problem, work: Callable[[Draw[Winners]], T]) -> T:
        selector = cast(Selector, self.rule)
        draw = selector.draw(cast(People, problem.instance), int(problem.k))
        calls, seed, in_rule = 0, None, False

        def timed(inputs: RandomInputs) -> Winners:
            """The timeout is for one call, however many a lottery takes."""
            nonlocal calls, seed, in_rule
            if calls:
                self.watchdog.renew()
                self._starting(problem)
            calls, seed, in_rule = calls + 1, inputs.origin, True
            winners = draw(inputs)
            in_rule = False
            return winners

        try:
            return self.guarded(problem, work, timed)
        except RuleFault as fault:
            if not in_rule and isinstance(fault.__context__, Exception):
                raise fault.__context__ from None  # It came between calls, so it is our own.
            random = calls > 1 or selector.takes or self.drawing.variation
            if fault.kind != SKIPPED and random and seed is not None:
                fault.seed = seed
                said, *quoted = fault.reason.split("\n", 1)
                said = f"{said.rstrip().removesuffix('.')}. The draw's seed was {seed}."
                fault.reason = "\n".join([said, *quoted])
            raise

    def sample(self, run: Run, draws: int, purpose: object) -> Run:
        """The run's problem again, with rates of winning as its shares."""
        people, key = cast(People, run.instance), (run.instance, run.k, draws, purpose)
        if key not in self._samples:
            if len(self._samples) > _MOST_SAMPLES:
                self._samples.clear()
            self._samples[key] = self._with_draw(
                Problem(people, run.k),
                lambda draw: self.drawing.sample(draw, people, run.k, draws, purpose),
            )
        sample = self._samples[key]
        odd = run.odd_picks or sample.odd_picks  # A wrong count is one whichever draw showed it.
        return replace(run, shares=sample.shares, odd_picks=odd, calls=draws, draws=draws)

    def repeat(self, run: Run) -> None:
        if run.calls == 1:
            self._require_repeats(run, 1)

    def insist(self, trial: Trial) -> None:
        """Luck that we cannot see must not pass for an exact answer. A small gap takes more
        repeats, since a rare draw could make up for it."""
        short = trial.clashes and len(trial.runs[0].shares) <= _LONG_TABLE
        gap = min(1.0, max(float(trial.gap), 1 / MOST_REPEATS)) if short else 1.0
        for run in trial.runs:
            repeats = min(math.ceil(_REPEATS / len(trial.runs) / gap), MOST_REPEATS)
            self.insist_on(run, repeats if run.calls == 1 else REPLAYS)

    def insist_on(self, run: Run, repeats: int) -> None:
        if not run.draws and self._held_up.get((run.instance, run.k), 0) < repeats:
            self._require_repeats(run, repeats)
            self._held_up[run.instance, run.k] = repeats

    def _require_repeats(self, run: Run, repeats: int) -> None:
        problem = Problem(run.instance, run.k)
        if not self._with_draw(problem, lambda draw: self.drawing.holds_up(draw, run, repeats)):
            raise RuleFault(
                problem,
                UNREPEATABLE,
                "The rule is not repeatable: its answer to the same input changed, but too seldom "
                "to be sampled as a lottery. A rule keeps no state and reads no clock. For luck, "
                "give it a parameter named rng.",
            )

    def expect_luck(self) -> None:
        """From now on, a draw that uses luck is never taken for the only possible answer."""
        if not self.drawing.variation:
            self.drawing = replace(self.drawing, variation=Variation.SEED)
            self.known.clear()

    def remark(self) -> str | None:
        if self.drawing.variation is not Variation.HIDDEN:
            return None
        return (
            "The rule draws on luck that cannot be seeded, such as the system's, so this report "
            "will not repeat. Its error bound takes the rule's draws to be independent. A "
            "parameter named rng would make it repeatable, and often exact."
        )

    def learns_from(self, fault: RuleFault) -> bool:
        if fault.kind != UNREPEATABLE:
            return False
        people, k = cast(People, fault.problem.instance), Q(fault.problem.k)
        try:
            wiser = self._with_draw(
                fault.problem, lambda d: self.drawing.knowing_more(d, people, k)
            )
        except RuleFault as other:
            # A lottery that fails in some draws is reported for that, and not as unrepeatable.
            if other.kind != SKIPPED:
                vars(fault).update(vars(other))
            return False
        if wiser is None or wiser == self.drawing:
            return False
        self.drawing = wiser
        for answers in (self.known, self._samples, self._held_up):
            answers.clear()
        return True

    def _second_problem(self, axiom: Axiom, before: Run, case: Case) -> Problem | None:
        if before.draws:
            before = replace(before, shares=cast(Allocation, _Unreadable()))
        try:
            return super()._second_problem(axiom, before, case)
        except _SampledSharesError:
            self.unsuited += 1
            return None

    def _judge_or_blame(self, axiom: Axiom, case: Case, runs: tuple[Run, ...]) -> Trial:
        if not any(map(_has_rates, runs)):
            if self.patience and runs[0].calls > 1:  # A misread lottery must not pass either.
                self.insist_on(runs[0], min(self.patience, REPLAYS))
            return super()._judge_or_blame(axiom, case, runs)
        return self._screen(axiom, case, runs, self.patience)[0]

    def _roughly(
        self, axiom: Axiom, case: Case, runs: tuple[Run, ...], width: float, test_draws: int = 0
    ) -> Trial:
        def widened(run: Run) -> Run:
            limits = [estimates.likely_limits(r, run.draws, width, test_draws) for r in run.shares]
            return replace(run, shares=Shares._of(run.instance, limits))

        rough = tuple(widened(run) if run.draws else run for run in runs)
        return super()._judge_or_blame(axiom, case, rough)

    def _screen(
        self, axiom: Axiom, case: Case, runs: tuple[Run, ...], patience: int
    ) -> tuple[Trial, tuple[Run, ...]]:
        """A trial that has clashes if the case is worth a test, and the last look at its runs."""
        people = cast(People, runs[0].instance)
        size, last = len(people.buckets), self.drawing.last_look(people)
        draws, promised = max(run.draws for run in runs), self.drawing.first_look(people)
        while True:
            runs = self._look(runs, draws)
            trial = self._roughly(axiom, case, runs, estimates.suspect_width(size, draws))
            if trial.clashes:
                clear = self._roughly(axiom, case, runs, estimates.clear_width(size))
                if clear.clashes:
                    return clear, runs
            uneven = self._if_uneven(axiom, case, runs) if size >= estimates.MANY else None
            if uneven and draws >= last:
                return uneven, runs
            waiting = draws < min(patience, last)
            if draws >= last or not (trial.clashes or uneven or waiting):
                missed = estimates.missed_gap(size, promised, last)
                return trial._replace(clashes=[], gap=Q(0), missed=missed), runs
            draws = min(last, next(n for n in (FEWEST_DRAWS * 4**i for i in range(9)) if n > draws))
            promised = max(promised, draws) if waiting else promised

    def _if_uneven(self, axiom: Axiom, case: Case, runs: tuple[Run, ...]) -> Trial | None:
        """Among hundreds of small chances that should be equal, the whole spread tells first."""
        if axiom.compares:
            return None
        trial = self._roughly(axiom, case, runs, 0)
        for obligation, *_ in trial.clashes:
            rates = [float(v.low) for v in obligation.values if isinstance(v, Interval)]
            if obligation.equal and estimates.are_uneven(rates, runs[0].draws):
                return trial
        return None

    def _look(self, runs: tuple[Run, ...], draws: int) -> tuple[Run, ...]:
        """Both sides of a change get the same seeds, so that luck alone seldom tells them apart."""
        return tuple(
            self.sample(run, draws, f"look {draws}") if 0 < run.draws < draws else run
            for run in runs
        )

    def confirm(self, axiom: Axiom, case: Case) -> Trial | None:
        runs = self._runs(axiom, case, self.recall)
        if runs is None or not any(run.draws for run in runs):
            trial = cast(Trial, super().confirm(axiom, case))
            return super()._judge_or_blame(axiom, case, tuple(map(self._with_seeds, trial.runs)))
        key = axiom.name, case, self.drawing
        if key not in self.tests:
            suspect, looked = self._screen(axiom, case, runs, self.drawing.most_draws)
            if not suspect.clashes:
                return None
            self.insist(suspect)
            self.tests[key] = self._test(axiom, case, looked)
        return self.tests[key] if self.tests[key].clashes else None

    def _with_seeds(self, run: Run) -> Run:
        """A path gives the chance of a wrong count, and a real draw gives a seed to try."""
        if not any(pick.how for pick in run.odd_picks):
            return run
        real = self.sample(replace(run, odd_picks=()), self.drawing.most_paths, "odd")
        return replace(run, odd_picks=real.odd_picks[:1] + run.odd_picks)

    def _test(self, axiom: Axiom, case: Case, runs: tuple[Run, ...]) -> Trial:
        people, draws = cast(People, runs[0].instance), 100
        most, noise = 4 * self.drawing.last_look(people), estimates.noise_width(len(people.buckets))
        while draws < most and not self._roughly(axiom, case, runs, noise, draws).clashes:
            draws = min(most, draws // 200 * 100 + draws + 100)
        # The parts 1/2, 1/6, 1/12, ... add up to 1. A tenth is left for `insist`.
        number = len(self.tests) + 1
        error = self.error_bound * Q(9, 10) / (number * (number + 1)) / len(runs)
        fresh = tuple(
            with_limits(self.sample(run, draws, f"test {number}"), error) if run.draws else run
            for run in runs
        )
        return super()._judge_or_blame(axiom, case, fresh)


def _has_rates(run: Run) -> bool:
    return bool(run.draws) and not isinstance(run.shares[0], Interval)
