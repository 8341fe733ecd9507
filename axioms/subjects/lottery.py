"""A rule whose every call hands out whole things: what it is like, and how it is called."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import NoReturn, Self, TypeVar, cast

from allocators import Allocation
from axioms.core.axiom import Axiom
from axioms.core.runs import Case, Problem, Run
from axioms.subjects.cache import RunCache, key
from axioms.subjects.chance.paths import REPLAYS
from axioms.subjects.chance.seeding import Draw, RandomInputs, global_state_restored
from axioms.subjects.drawing import (
    LOOKING,
    MOST_REPEATS,
    Drawing,
    DrawingKind,
    Drawn,
    Picked,
    Variation,
)
from axioms.subjects.faults import BAD_ANSWER, HANG, SKIPPED, UNREPEATABLE, OutOfTime, RuleFault
from axioms.subjects.looks import LOOKS
from axioms.subjects.subject import REPEATS, Subject
from axioms.subjects.trials import Skip, Trial

T = TypeVar("T")

_REPEATS = 32
"""Unseen luck gives the same clash this many more times at most once in four billion cases."""

_LONG_TABLE = 1_000
_ENOUGH_LOTTERIES = 4


class _SampledSharesError(Exception):
    """A change read the first answer, as consistency does to find the new budget."""


class _Unreadable:
    def _refuse(self, *arguments: object) -> NoReturn:
        raise _SampledSharesError

    __getattr__ = __getitem__ = __iter__ = _refuse


@dataclass(frozen=True, kw_only=True)
class DrawingSubject(Subject):
    drawing: Drawing
    none_exact: bool = False
    experiment: Callable[[Draw[Picked]], Draw[Picked]] | None = None
    """A change to every call, made to learn the cause of a fault."""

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
        calls = 0

        def counted(draw: Draw[Picked]) -> Run | None:
            def call(inputs: RandomInputs) -> Picked:
                nonlocal calls
                calls += 1
                return draw(inputs)

            return self.drawing.run(call, problem)

        if (run := self._with_draw(problem, counted)) is None:
            run = self.drawing.rates(problem, self._drawn(problem, LOOKS[0]))
            run.calls += calls  # Those of the attempt to follow every path.
        return run

    def _drawn(self, problem: Problem, draws: int) -> list[Drawn]:
        """The first so many draws of a problem, on the seeds that all problems share."""
        _, answers = self.cache.of(problem.population)
        known = cast(list[Drawn], answers.setdefault((key(problem.k), "draws"), []))
        if (missing := draws - len(known)) > 0:
            more = self.fresh(problem, missing, LOOKING, len(known))
            known += more
            self.cache.added(problem.population, len({picked for _, picked in more}))
        return known[:draws]

    def fresh(self, problem: Problem, draws: int, purpose: object, start: int = 0) -> list[Drawn]:
        return self._with_draw(
            problem, lambda draw: list(islice(self.drawing.draws(draw, purpose, start), draws))
        )

    def _with_draw(self, problem: Problem, work: Callable[..., T], *arguments: object) -> T:
        """Return `work(draw, *arguments)`, in which each call of the rule is guarded."""
        kind = cast(DrawingKind, self.kind)
        draw, calls, seed, in_rule = kind.draw(problem), 0, None, False
        draw = self.experiment(draw) if self.experiment else draw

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

    def confirm(self, axiom: Axiom, case: Case) -> Trial | None:
        """A path gives the chance of a faulty draw, and a real draw gives a seed to try."""
        trial = cast(Trial, super().confirm(axiom, case))
        draws = (clash.obligation.outcome for clash in trial.clashes)
        if not any(draw and draw.when for draw in draws):
            return trial
        runs = []
        for run in trial.runs:
            problem = Problem(run.population, run.k)
            real = self.drawing.rates(problem, self._drawn(problem, self.drawing.most_paths))
            runs.append(replace(run, outcomes=[*real.outcomes[::-1], *run.outcomes]))
        return self.judge(axiom, case, tuple(runs))
