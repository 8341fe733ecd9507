"""Judging a rule whose chances may have to be sampled.

Both runs of a case get the same seeds, so that luck alone seldom tells them apart. Looks at ever
more draws choose a suspect. A verdict rests on one bet on it, with seeds of its own. Bets are made
in the main process, in an order that does not depend on `jobs`, and share one error bound.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import Any, Self, cast

from allocators import Q
from allocators.numbers import ZERO
from axioms.core.axiom import Axiom
from axioms.core.axiom_errors import require_obligations, require_sentence
from axioms.core.estimates import Estimate, UndecidedDivisionError
from axioms.core.intervals import Interval
from axioms.core.obligations import Obligation
from axioms.core.runs import Case, Problem, Run
from axioms.subjects.chance.betting import Prior, bet
from axioms.subjects.chance.contrasts import Contrast, Suspect, Suspicion, weigh
from axioms.subjects.chance.estimates import ERROR_BOUND, likely_limits
from axioms.subjects.chance.paths import REPLAYS
from axioms.subjects.drawing import Drawing, DrawingKind, Drawn
from axioms.subjects.looks import LOOKS, Looks, last_look
from axioms.subjects.lottery import DrawingSubject
from axioms.subjects.tolerance import allowance, own_rounding
from axioms.subjects.trials import Clash, Skip, Trial

_DEAR_CALL = 100
_LOOKS_IN_A_RACE = 4
"""A case's first look is charged so many times over, for its part in the race that follows."""
_SHRINKING_CALLS = 800  # For each member.
_SHORT_TABLE, _REPEATS_OF_A_SIZE = 100, 128


@dataclass(frozen=True, kw_only=True)
class SampledSubject(DrawingSubject):
    looks: Looks
    glances: bool = False
    error_bound: Q = ERROR_BOUND
    bets: dict[object, Trial | None] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, kind: DrawingKind, seed: int, work: int, **fields: Any) -> Self:
        """`work` is that of the check's effort."""
        dear = kind.call_cost(next(iter(kind.first_problems())).population) > _DEAR_CALL
        drawing = Drawing(kind, seed, 300 if dear else 1_000)
        return cls(kind, drawing=drawing, looks=Looks.within(work, dear=dear), **fields)

    def looking_closely(self, part: int = 1, *, reports: int = 1) -> Self:
        return replace(self, looks=self.looks.closely(part), error_bound=self.error_bound / reports)

    def glancing(self) -> Self:
        return replace(self, glances=True)

    def for_shrinking(self, axiom: Axiom, case: Case) -> tuple[Self, float]:
        if (rival := self._until_clear(axiom, case).suspicion) is None:
            return self, math.inf
        calls = _SHRINKING_CALLS * len(case.population.members)
        looks = replace(self.looks, rival=rival)
        return replace(self, looks=looks), calls * self.kind.call_cost(case.population)

    def cost(self, run: Run) -> int:
        racing = run.draws * (_LOOKS_IN_A_RACE - 1) * (len(run.outcomes) > 1)
        return super().cost(run) + racing * self.kind.call_cost(run.population)

    def measured(self, run: Run, error: Q | None = None) -> Run:
        if not run.draws:
            if error is not None and run.calls == 1 and len(run.shares) <= _SHORT_TABLE:
                # A size is given as exact, so a rare draw that we cannot seed must not go unseen.
                self._insist_on(run, _REPEATS_OF_A_SIZE)
            return run
        problem = Problem(run.population, run.k, run.origins)
        draws = min(self.looks.most_draws, last_look(run.population)) // 3
        fresh = self.drawing.rates(problem, self.fresh(problem, draws, "size"))
        return fresh if error is None else self.drawing.with_limits(fresh, error)

    # Looking

    def judge(self, axiom: Axiom, case: Case, runs: tuple[Run, ...]) -> Trial:
        if not any(run.draws and not isinstance(run.shares[0], Interval) for run in runs):
            if self.looks.least_draws and runs[0].calls > 1:  # A misread lottery must not pass.
                self._insist_on(runs[0], min(self.looks.least_draws, REPLAYS))
            return super().judge(axiom, case, runs)
        trial = self.look(axiom, case, runs, LOOKS[0])
        if self.glances:
            return trial
        while not trial.clashes and trial.suspicion and self.looks.go_on(trial.suspicion):
            if not (draws := self.looks.after(trial.suspicion, case.population)):
                break
            trial = self.look(axiom, case, runs, draws)
        return trial._replace(runs=tuple(map(self._roughly, trial.runs)))

    def look(self, axiom: Axiom, case: Case, runs: Sequence[Run], draws: int) -> Trial:
        """The trial has clashes if one draw breaks the axiom, or if a suspect is worth a bet."""
        problems = [Problem(run.population, run.k, run.origins) for run in runs]
        drawn = [self._drawn(problem, draws) for problem in problems]
        rates = tuple(map(self.drawing.rates, problems, drawn))
        trial, sampled = self._apart(axiom, case, self._widened(rates, ZERO))
        most = [self.drawing.most(run.k) for run in runs]
        tables = list(map(self.drawing.table, problems, drawn))
        seen = weigh(sampled or (), tables, most)
        seen = seen if sampled is not None else seen._replace(missed=max(most))
        missed = max(seen.missed, self.looks.resolution)
        trial = trial._replace(runs=rates, missed=missed, suspicion=seen)
        if trial.clashes or not (seen.is_clear and seen.suspect):
            return trial
        noise = 2 * max(table.std(axis=1).max() for table in tables) / math.sqrt(draws)
        if not self._is_demanded(axiom, trial, Q(noise)):
            return trial
        obligation, lower, higher, _, mean, _, score = seen.suspect
        clash = Clash(obligation, Q(mean * max(0.1, 1 - 2 / score)), *sorted((lower, higher)))
        return trial._replace(clashes=[clash])

    def _widened(self, runs: Sequence[Run], width: Q) -> tuple[Run, ...]:
        """With estimates for rates. All get one width, so that an axiom sorts them as the rates."""

        def widened(index: int, run: Run) -> Run:
            shares = [
                Estimate(x - width, x + width, x, (index, i)) for i, x in enumerate(run.shares)
            ]
            return replace(run, shares=self.drawing.kind.shares(run.population, shares))

        return tuple(starmap(widened, enumerate(runs)))

    def _is_demanded(self, axiom: Axiom, trial: Trial, width: Q) -> bool:
        """Whether the axiom still yields the suspect if each chance may be so far from its rate.
        An axiom may demand something only where one chance is certainly above another."""
        one, lower, higher, *_ = cast(Suspect, cast(Suspicion, trial.suspicion).suspect)
        wanted = Contrast.of(one.values[higher], one.values[lower])
        _, sampled = self._apart(axiom, trial.case, self._widened(trial.runs, width))
        return any(
            (len(other.values), other.equal) == (len(one.values), one.equal)
            and Contrast.of(other.values[higher], other.values[lower]) == wanted
            for other, _ in sampled or ()
        )

    def _roughly(self, run: Run) -> Run:
        """With limits for shares, so that a measurement takes no noise for a loss."""
        most = self.drawing.most(run.k)
        limits = [likely_limits(rate, run.draws, len(run.shares), most) for rate in run.shares]
        return replace(run, shares=self.drawing.kind.shares(run.population, limits))

    def _apart(
        self, axiom: Axiom, case: Case, runs: tuple[Run, ...]
    ) -> tuple[Trial, list[tuple[Obligation, Q]] | None]:
        """The trial of the obligations about single draws; and those about chances, each with the
        gap that it tolerates. They are None if the axiom divides by a chance that may be 0."""
        sampled: list[Obligation] = []
        finished = False

        def exact_obligations(*runs: Run) -> Iterator[Any]:
            nonlocal finished
            with suppress(UndecidedDivisionError):
                for one in require_obligations(axiom.obligations(*runs)):
                    if type(one) is Obligation and Estimate in map(type, one.values):
                        sampled.append(one)
                    else:
                        yield one
                finished = True

        trial = super().judge(replace(axiom, obligations=exact_obligations), case, runs)
        asked, tolerating = self.tolerances.of(axiom), []
        for one in sampled:
            floats = own_rounding(one, range(len(one.values)), asked)[1]
            tolerating.append((one, floats + allowance(one, (), runs, trial.tolerance, ZERO)))
        trial = trial._replace(applies=trial.applies or bool(sampled))
        return trial, tolerating if finished else None

    def _until_clear(self, axiom: Axiom, case: Case) -> Trial:
        """The look at which a race found the case, wherever that ran."""
        endless = Looks(math.inf, resolution=-1)
        return replace(self, looks=endless, glances=False).examine(axiom, case)

    # Betting

    def confirm(self, axiom: Axiom, case: Case) -> Trial | None:
        if (place := (axiom.name, case, self.drawing)) in self.bets:
            return self.bets[place]
        trial = self._until_clear(axiom, case)
        if trial.suspicion is None:
            return None if trial.skipped is Skip.NOT_ALIKE else super().confirm(axiom, case)
        if trial.clashes:  # The tests need its rates, and not their rough limits.
            trial = self.look(axiom, case, trial.runs, trial.suspicion.draws)
        if not trial.clashes:
            return None
        if Estimate not in map(type, trial.clashes[0].obligation.values):
            return trial._replace(runs=self._with_limits(trial.runs, ERROR_BOUND))
        # The parts 1/2, 1/6, 1/12, ... add up to 1. A tenth is left for `insist`.
        number, self.bets[place] = len(self.bets) + 1, None
        error = self.error_bound * Q(9, 10) / (number * (number + 1))
        suspect = cast(Suspect, cast(Suspicion, trial.suspicion).suspect)
        require_sentence(suspect.obligation.says)
        whatever_the_chances = Q(max(self.drawing.most(run.k) for run in trial.runs))
        plain = suspect.contrast.linear and self._is_demanded(axiom, trial, whatever_the_chances)
        test = self._bet if plain else self._compare_limits
        self.bets[place] = test(axiom, trial, f"bet {number}", error)
        return self.bets[place]

    def _with_limits(self, runs: Sequence[Run], error: Q) -> tuple[Run, ...]:
        each = error / len(runs)
        return tuple(self.drawing.with_limits(run, each, n) for n, run in enumerate(runs))

    def _bet(self, axiom: Axiom, trial: Trial, purpose: str, error: Q) -> Trial | None:
        seen, drawing = cast(Suspicion, trial.suspicion), self.drawing
        obligation, lower, higher, contrast, mean, square, _ = cast(Suspect, seen.suspect)
        problems = [Problem(run.population, run.k, run.origins) for run in trial.runs]
        least, most = contrast.ends([drawing.most(problem.k) for problem in problems])
        scale, most_draws = -least if least < 0 else most, 5 * last_look(trial.case.population)
        drawn: list[list[Drawn]] = [[] for _ in problems]

        def differences() -> Iterator[Q]:
            while (made := len(drawn[0])) < most_draws:
                # Draws are made in small batches, since each batch sets up its seeds and its guard.
                more = [self.fresh(one, 8 + made // 32, (purpose, made)) for one in problems]
                for pair in zip(*more, strict=True):
                    amounts = []
                    for known, problem, one in zip(drawn, problems, pair, strict=True):
                        known.append(one)
                        amounts.append(Counter(drawing.counted(one[1], problem.k)))
                    yield contrast.at(amounts) / scale

        # The suspect was chosen for its luck, so the draws that chose it count for half.
        weight = seen.draws / 2
        prior = Prior(weight * mean / float(scale), weight * square / float(scale) ** 2)
        if (size := bet(differences(), prior, error)) is None:
            return None
        # The limits must hold wherever the bet has stopped.
        rates = list(map(drawing.rates, problems, drawn))
        runs = self._with_limits(rates, ERROR_BOUND / (2 * most_draws))
        values, shares = list(obligation.values), [run.shares for run in runs]
        for side in (lower, higher):
            values[side] = _plain(Contrast.of(values[side]).at(shares))
        gap = size * scale + trial.tolerance
        clash = Clash(obligation._replace(values=values), gap, *sorted((lower, higher)))
        return trial._replace(runs=runs, clashes=[clash], gap=gap)

    def _compare_limits(self, axiom: Axiom, trial: Trial, purpose: str, error: Q) -> Trial | None:
        """An obligation that is not linear in the chances, or that depends on what they are, must
        be broken by all the chances within their limits. Three samples share the error."""
        problems = [Problem(run.population, run.k, run.origins) for run in trial.runs]
        for times in (4, 16, 64):
            draws = min(times * trial.runs[0].draws, 5 * last_look(trial.case.population))
            rates = [
                self.drawing.rates(p, self.fresh(p, draws, (purpose, times))) for p in problems
            ]
            fresh, sampled = self._apart(axiom, trial.case, self._with_limits(rates, error / 3))
            for obligation, tolerated in sampled or ():
                if (widest := obligation.clash())[0] > tolerated:
                    plain = obligation._replace(values=list(map(_plain, obligation.values)))
                    return fresh._replace(clashes=[Clash(plain, *widest)], gap=widest[0])
        return None


def _plain(value: Any) -> Any:
    """Without the parts that it was worked out from, which a result need not carry."""
    return Estimate(value.low, value.high, value.rate) if isinstance(value, Estimate) else value
