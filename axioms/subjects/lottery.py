"""A rule whose every call hands out whole things, and whose chances may have to be sampled.

Screening looks at a case with ever more draws while it stays suspect. It only chooses what to
test, so it may look as often as it likes. A verdict rests on one test, of a size fixed beforehand
and on seeds of its own, with exact intervals. Tests are made in the main process, in an order that
does not depend on `jobs`, and each takes its part of one error budget.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, Self, TypeVar, cast

from allocators import Allocation, Q
from axioms.core.axiom import Axiom
from axioms.core.intervals import Interval
from axioms.core.runs import Case, Problem, Run
from axioms.subjects.cache import RunCache, key
from axioms.subjects.chance import estimates
from axioms.subjects.chance.paths import REPLAYS
from axioms.subjects.chance.seeding import RandomInputs, global_state_restored
from axioms.subjects.drawing import (
    FEWEST_DRAWS,
    MOST_REPEATS,
    Drawing,
    DrawingKind,
    Picked,
    Variation,
)
from axioms.subjects.faults import BAD_ANSWER, HANG, SKIPPED, UNREPEATABLE, OutOfTime, RuleFault
from axioms.subjects.subject import REPEATS, Subject
from axioms.subjects.trials import Skip, Trial

T = TypeVar("T")

_REPEATS = 32
"""Unseen luck gives the same clash this many more times at most once in four billion cases."""

_LONG_TABLE = 1_000
_ENOUGH_LOTTERIES = 4
_DEAR_CALL = 100


class _SampledSharesError(Exception):
    """A change read the first answer, as consistency does to find the new budget."""


class _Unreadable:
    def _refuse(self, *arguments: object) -> NoReturn:
        raise _SampledSharesError

    __getattr__ = __getitem__ = __iter__ = _refuse


def _has_rates(run: Run) -> bool:
    return bool(run.draws) and not isinstance(run.shares[0], Interval)


@dataclass(frozen=True, kw_only=True)
class DrawingSubject(Subject):
    drawing: Drawing
    least_draws: int = 0
    """Screening takes at least this many draws of a case, suspect or not."""
    error_bound: Q = estimates.ERROR_BOUND
    none_exact: bool = False
    tests: dict[object, Trial] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, kind: DrawingKind, seed: int, *, quick: bool, **fields: Any) -> Self:
        first = next(iter(kind.first_problems()))
        if kind.call_cost(first.population) > _DEAR_CALL:
            drawing = Drawing(kind, seed, 300, FEWEST_DRAWS, 4_096)
        else:
            drawing = Drawing(kind, seed, first_draws=FEWEST_DRAWS if quick else 256)
        return cls(kind, drawing=drawing, **fields)

    def __enter__(self) -> Self:
        global_state_restored.__enter__()
        return super().__enter__()

    def __exit__(self, *exception: object) -> None:
        super().__exit__()
        global_state_restored.__exit__()

    # What the rule is like

    def surveyed(self, problems: Iterable[Problem], *, given: bool = False) -> Self:
        """An answer of the wrong form is raised too, since a tiny problem could disguise it. But
        an audit is about the given problem, and others only help to tell a lottery there."""
        raising = (HANG, UNREPEATABLE) if given else (HANG, BAD_ANSWER, UNREPEATABLE)
        lotteries: list[Run] = []
        for index, problem in enumerate(problems):
            try:
                if (run := self.recall(problem)).calls == 1:
                    self._require_repeats(run, REPEATS)
                    continue
            except RuleFault as fault:
                if fault.kind in raising:
                    raise
                continue
            except OutOfTime:
                break
            lotteries.append(run)
            if len(lotteries) == _ENOUGH_LOTTERIES or (given and index == 0 and run.draws):
                break
        if not lotteries:
            return self
        return replace(self.expecting_lots(), none_exact=all(run.draws for run in lotteries))

    def expecting_lots(self) -> Self:
        """A subject for which a draw that uses luck is never taken for the only possible answer."""
        if self.drawing.variation:
            return self
        drawing = replace(self.drawing, variation=Variation.SEED)
        return replace(self, drawing=drawing, cache=RunCache())

    def allowing_for(self, fault: RuleFault) -> Self | None:
        if fault.kind != UNREPEATABLE:
            return None
        try:
            wiser = self._with_draw(fault.problem, self.drawing.knowing_more, fault.problem)
        except RuleFault as other:
            # A lottery that fails in some draws is reported for that, and not as unrepeatable.
            if other.kind != SKIPPED:
                vars(fault).update(vars(other))
            return None
        if wiser is None or wiser == self.drawing:
            return None
        return replace(self, drawing=wiser, cache=RunCache())

    @property
    def draws_lots(self) -> bool:
        return bool(self.drawing.variation)

    @property
    def only_sampled(self) -> bool:
        return self.none_exact

    def looking_closely(self, part: int = 1, *, reports: int = 1) -> Self:
        least, bound = self.drawing.most_draws // part, self.error_bound / reports
        return replace(self, least_draws=least, error_bound=bound)

    def remark(self) -> str | None:
        if self.drawing.variation is not Variation.HIDDEN:
            return None
        return (
            "The rule draws on luck that cannot be seeded, such as the system's, so this report "
            "will not repeat. Its error bound takes the rule's draws to be independent. A "
            "parameter named rng would make it repeatable, and often exact."
        )

    # Calling it

    def run(self, problem: Problem) -> Run:
        if self.domain.restricts:
            self.guarded(problem, self._require_preconditions, problem)
        return self._with_draw(problem, self.drawing.run, problem)

    def _with_draw(self, problem: Problem, work: Callable[..., T], *arguments: object) -> T:
        """Return `work(draw, *arguments)`, in which each call of the rule is guarded."""
        kind = cast(DrawingKind, self.kind)
        draw, calls, seed, in_rule = kind.draw(problem), 0, None, False

        def timed(inputs: RandomInputs) -> Picked:
            """The timeout is for one call, however many a lottery takes."""
            nonlocal calls, seed, in_rule
            if calls:
                self.watchdog.renew(self.timeout)
                self._starting(problem)
            calls, seed, in_rule = calls + 1, inputs.origin, True
            picked = draw(inputs)
            in_rule = False
            return picked

        try:
            return self.guarded(problem, work, timed, *arguments)
        except RuleFault as fault:
            if not in_rule and isinstance(fault.__context__, Exception):
                raise fault.__context__ from None  # It came between calls, so it is our own.
            random = calls > 1 or kind.takes_randomness or self.draws_lots
            if fault.kind != SKIPPED and random and seed is not None:
                fault.seed = seed
                said, *quoted = fault.reason.split("\n", 1)
                said = f"{said.rstrip().removesuffix('.')}. The draw's seed was {seed}."
                fault.reason = "\n".join([said, *quoted])
            raise

    def _sample(self, run: Run, draws: int, purpose: object) -> Run:
        """The run's problem again, with rates of winning as its shares."""
        problem, (_, answers) = Problem(run.population, run.k), self.cache.of(run.population)
        if not isinstance(sample := answers.get(place := (key(run.k), draws, purpose)), Run):
            sample = self._with_draw(problem, self.drawing.sample, problem, draws, purpose)
            answers[place] = sample
            self.cache.added(run.population, len(sample.outcomes))
        # A fault of one draw is one whichever sample showed it.
        return replace(sample, origins=run.origins, outcomes=[*run.outcomes, *sample.outcomes])

    def measured(self, run: Run, error: Q | None = None) -> Run:
        if not run.draws:
            return run
        fresh = self._sample(run, self.drawing.last_look(run.population) // 4, "size")
        return fresh if error is None else self.drawing.with_limits(fresh, error)

    def repeat(self, run: Run) -> None:
        if run.calls == 1:
            replace(self, tracer=None)._require_repeats(run, 1)

    def insist(self, trial: Trial) -> None:
        """RandomInputs that we cannot see must not pass for an exact answer. A small gap takes more
        repeats, since a rare draw could make up for it."""
        short = trial.clashes and len(trial.runs[0].shares) <= _LONG_TABLE
        gap = min(1.0, max(float(trial.gap), 1 / MOST_REPEATS)) if short else 1.0
        repeats = min(math.ceil(_REPEATS / len(trial.runs) / gap), MOST_REPEATS)
        for run in trial.runs:
            self._insist_on(run, repeats if run.calls == 1 else REPLAYS)

    def _insist_on(self, run: Run, repeats: int) -> None:
        _, answers = self.cache.of(run.population)
        if not run.draws and (place := (key(run.k), repeats)) not in answers:
            self._require_repeats(run, repeats)
            answers[place] = run

    def _require_repeats(self, run: Run, repeats: int) -> None:
        problem = Problem(run.population, run.k)
        if not self._with_draw(problem, self.drawing.holds_up, run, repeats):
            raise RuleFault(
                problem,
                UNREPEATABLE,
                "The rule is not repeatable: its answer to the same input changed, but too seldom "
                "to be sampled as a lottery. A rule keeps no state and reads no clock. For luck, "
                "give it a parameter named rng.",
            )

    # Judging it

    def _second_problem(self, axiom: Axiom, before: Run, case: Case) -> Problem | Skip:
        if before.draws:
            before = replace(before, shares=cast(Allocation, _Unreadable()))
        try:
            return super()._second_problem(axiom, before, case)
        except _SampledSharesError:
            return Skip.SAMPLED_SHARES

    def judge(self, axiom: Axiom, case: Case, runs: tuple[Run, ...]) -> Trial:
        if not any(map(_has_rates, runs)):
            if self.least_draws and runs[0].calls > 1:  # A misread lottery must not pass either.
                self._insist_on(runs[0], min(self.least_draws, REPLAYS))
            return super().judge(axiom, case, runs)
        return self._screen(axiom, case, runs, self.least_draws)[0]

    def _roughly(
        self, axiom: Axiom, case: Case, runs: tuple[Run, ...], width: float, test_draws: int = 0
    ) -> Trial:
        def widened(run: Run) -> Run:
            limits = [estimates.likely_limits(r, run.draws, width, test_draws) for r in run.shares]
            return replace(run, shares=self.drawing.kind.shares(run.population, limits))

        rough = tuple(widened(run) if run.draws else run for run in runs)
        return super().judge(axiom, case, rough)

    def _screen(
        self, axiom: Axiom, case: Case, runs: tuple[Run, ...], least_draws: int
    ) -> tuple[Trial, tuple[Run, ...]]:
        """A trial that has clashes if the case is worth a test, and the last look at its runs."""
        population = runs[0].population
        size, last = len(population.members), self.drawing.last_look(population)
        draws, promised = max(run.draws for run in runs), self.drawing.first_look(population)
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
            waiting = draws < min(least_draws, last)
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
            self._sample(run, draws, f"look {draws}") if 0 < run.draws < draws else run
            for run in runs
        )

    def confirm(self, axiom: Axiom, case: Case) -> Trial | None:
        screened = self.examine(axiom, case).runs
        runs = tuple(self.recall(Problem(run.population, run.k, run.origins)) for run in screened)
        if not any(run.draws for run in runs):
            return self._with_a_seed(axiom, cast(Trial, super().confirm(axiom, case)))
        if (place := (axiom.name, case, self.drawing)) not in self.tests:
            suspect, looked = self._screen(axiom, case, runs, self.drawing.most_draws)
            if not suspect.clashes:
                return None
            self.insist(suspect)
            self.tests[place] = self._test(axiom, case, looked)
        return self.tests[place] if self.tests[place].clashes else None

    def _with_a_seed(self, axiom: Axiom, trial: Trial) -> Trial:
        """A path gives the chance of a faulty draw, and a real draw gives a seed to try."""
        draws = (clash.obligation.outcome for clash in trial.clashes)
        if not any(draw and draw.when for draw in draws):
            return trial
        real = (self._sample(run, self.drawing.most_paths, "seed") for run in trial.runs)
        runs = (
            replace(a, outcomes=b.outcomes[::-1]) for a, b in zip(trial.runs, real, strict=True)
        )
        return super().judge(axiom, trial.case, tuple(runs))

    def _test(self, axiom: Axiom, case: Case, runs: tuple[Run, ...]) -> Trial:
        population, draws = runs[0].population, 100
        most = 4 * self.drawing.last_look(population)
        noise = estimates.noise_width(len(population.members))
        while draws < most and not self._roughly(axiom, case, runs, noise, draws).clashes:
            draws = min(most, draws // 200 * 100 + draws + 100)
        # The parts 1/2, 1/6, 1/12, ... add up to 1. A tenth is left for `insist`.
        number = len(self.tests) + 1
        error = self.error_bound * Q(9, 10) / (number * (number + 1)) / len(runs)
        fresh = tuple(
            self.drawing.with_limits(self._sample(run, draws, f"test {number}"), error)
            if run.draws
            else run
            for run in runs
        )
        return super().judge(axiom, case, fresh)
