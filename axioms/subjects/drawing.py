"""From the draws of a rule that hands out whole things to each member's chance."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import accumulate, chain, islice, pairwise
from random import Random
from typing import Any, Self, TypeAlias, cast

from allocators import Allocation, Q
from allocators.numbers import ONE, ZERO
from axioms.core.estimates import Estimate
from axioms.core.kind import Kind
from axioms.core.populations import Shares
from axioms.core.runs import DrawOutcome, Problem, Run
from axioms.subjects.answers import DOUBLE
from axioms.subjects.chance.estimates import certain_limits
from axioms.subjects.chance.paths import Outcomes, confirm_outcomes, exact_outcomes
from axioms.subjects.chance.seeding import SEEDS, Draw, RandomInputs, seeded

Picked: TypeAlias = Any
"""What one call hands out, in any hashable form that its kind likes."""

Drawn: TypeAlias = tuple[int, Picked]
"""A seed, and what the draw from it handed out."""

LOOKING = "looks"
"""The purpose of the draws that choose what to test."""

MOST_REPEATS = 200
_FIRST_PROBES, _PROBES, _MOST_PROBES, _TELLING_CHANGES = 8, 64, 2_000, 8


class DrawingKind(Kind):
    """A kind of rule whose every call hands out whole things, perhaps by lot."""

    takes_randomness = False
    """Whether the rule gets a generator or a seed."""

    gets_seed_unasked = False
    """Whether it is handed a seed even if it has no use for one."""

    @abstractmethod
    def draw(self, problem: Problem) -> Draw[Picked]:
        """One call of the rule."""

    @abstractmethod
    def amounts(self, picked: Picked) -> Mapping[int, int]:
        """How much each member got, by position."""

    def shares(self, population: Any, values: Iterable[Any]) -> Allocation:
        return cast(Allocation, Shares(values))

    def crowds(self) -> Iterable[tuple[Problem, int]]:
        """Problems on which a biased draw shows, each with the `part` of `looking_closely`."""
        return ()


class Variation(IntEnum):
    """The most that the rule's answer to one problem has been seen to depend on."""

    NONE = 0
    SEED = 1
    HIDDEN = 2  # RandomInputs that we cannot seed, such as the system's.


@dataclass(frozen=True)
class Drawing:
    """How one rule's chances are found: from one call, from every path, or from a sample."""

    kind: DrawingKind = field(compare=False)
    seed: int = 0
    most_paths: int = 1_000
    variation: Variation = Variation.NONE

    def draws(self, draw: Draw[Picked], purpose: object, start: int = 0) -> Iterator[Drawn]:
        """From number `start` on. The seeds are the same for every problem, and independent of
        those for any other purpose."""
        stream = Random(f"{self.seed}/{purpose}")
        fresh = iter(lambda: stream.getrandbits(SEEDS.bit_length() - 1), None)
        # A replay gives the seed of its faulty draw as the check's.
        seeds = chain([self.seed % SEEDS] * (purpose == LOOKING), fresh)
        return ((seed, seeded(draw, seed)[0]) for seed in islice(seeds, start, None))

    def most(self, k: Q) -> int:
        """The most that a sampled draw counts for one member. Feasibility reports any excess."""
        return int(self.kind.domain.limits.most or k)

    def counted(self, picked: Picked, k: Q) -> Mapping[int, int]:
        amounts, most = self.kind.amounts(picked), self.most(k)
        if all(0 <= amount <= most for amount in set(amounts.values())):
            return amounts
        return {position: max(0, min(amount, most)) for position, amount in amounts.items()}

    def run(self, draw: Draw[Picked], problem: Problem) -> Run | None:
        """None unless the chances can be had exactly, and cheaply."""
        if self.variation is Variation.HIDDEN:
            return None
        picked, was_random = seeded(draw, self.seed)
        if was_random and (run := self.exact(draw, problem)):
            return run
        if was_random and self.variation:
            return None
        return self._run(problem, [(DrawOutcome(self.kind.amounts(picked)), ONE)])

    def _outcomes(self, draw: Draw[Picked], problem: Problem) -> Outcomes[Picked] | None:
        """Taking a seed makes no lottery of a rule, until its answer has been seen to vary."""
        seed = f"{self.seed}/{_again(problem)}"
        return exact_outcomes(draw, self.most_paths, seed, follow_seeds=bool(self.variation))

    def exact(self, draw: Draw[Picked], problem: Problem) -> Run | None:
        calls = 1

        def counted(inputs: RandomInputs) -> Picked:
            nonlocal calls
            calls += 1
            return draw(inputs)

        outcomes = self._outcomes(counted, problem)
        if outcomes is None:
            return None
        run = self._exactly(problem, outcomes)
        run.roundoff, run.calls = DOUBLE if outcomes.rounded else ZERO, calls
        return run

    def sample(self, draw: Draw[Picked], problem: Problem, draws: int, purpose: object) -> Run:
        return self.rates(problem, islice(self.draws(draw, purpose), draws))

    def with_limits(self, run: Run, error: Q, index: int = 0) -> Run:
        """A sampled run with estimates for shares, whose limits all hold but for a chance of
        `error`. It is the run with this `index` in its case."""
        tail, most, estimates = error / (2 * len(run.shares)), self.most(run.k), []
        for position, rate in enumerate(run.shares):
            limits = certain_limits(int(rate * run.draws), run.draws, tail, most)
            estimates.append(Estimate(limits.low, limits.high, rate, (index, position)))
        return replace(run, shares=self.kind.shares(run.population, estimates))

    def holds_up(self, draw: Draw[Picked], run: Run, repeats: int) -> bool:
        """Whether at least so many real draws agree with chances that were taken to be exact."""
        problem = Problem(run.population, run.k)
        if run.calls == 1:
            again = self.sample(draw, problem, repeats, _again(problem)).outcomes
            return all(one.amounts == run.outcomes[0].amounts for one in again)
        outcomes = self._outcomes(draw, problem)
        if outcomes is None or self._exactly(problem, outcomes).shares != run.shares:
            return False
        return confirm_outcomes(draw, outcomes, repeats, f"{self.seed}/{_again(problem)}")

    def knowing_more(self, draw: Draw[Picked], problem: Problem) -> Self | None:
        """After a run that did not hold up. None if the answer changes too seldom for independent
        draws, as it does when a rule keeps state or reads a coarse clock."""
        probes = (seeded(draw, self.seed)[0] for _ in range(_MOST_PROBES))
        changes = (one != other for one, other in pairwise(probes))
        seen = sum(islice(changes, _PROBES if self.variation else _FIRST_PROBES))
        scripted = seeded(draw, self.seed)[1] and self.exact(draw, problem) is not None
        if not seen and (scripted or self._follows_the_seed(draw, problem)):
            wiser = replace(self, variation=Variation.SEED)
            wiser = replace(wiser, most_paths=0) if scripted else wiser
            if wiser != self:
                return wiser
        elif _TELLING_CHANGES not in accumulate(changes, initial=min(seen, _TELLING_CHANGES)):
            return None
        return replace(self, variation=Variation.HIDDEN)

    def _follows_the_seed(self, draw: Draw[Picked], problem: Problem) -> bool:
        usual = seeded(draw, self.seed)[0]
        return any(
            picked != usual and seeded(draw, self.seed)[0] == usual
            for _, picked in islice(self.draws(draw, _again(problem)), 4 * MOST_REPEATS)
        )

    def _exactly(self, problem: Problem, outcomes: Mapping[Picked, Q]) -> Run:
        amounts = self.kind.amounts
        return self._run(
            problem, [(DrawOutcome(amounts(one), p), p) for one, p in outcomes.items()]
        )

    def rates(self, problem: Problem, drawn: Iterable[Drawn]) -> Run:
        """Its shares are rates of winning, which `with_limits` turns into intervals."""
        times, seeds = Counter[Picked](), dict[Picked, int]()
        for seed, picked in drawn:
            times[picked] += 1
            seeds.setdefault(picked, seed)
        (population, k, origins), draws = problem, times.total()
        totals = [0] * len(population.members)
        for picked, often in times.items():
            for position, amount in self.counted(picked, k).items():
                totals[position] += often * amount
        shares = self.kind.shares(population, [Q(total, draws) for total in totals])
        outcomes = [DrawOutcome(self.kind.amounts(one), None, seeds[one]) for one in times]
        limits = self.kind.domain.limits
        return Run(population, k, shares, limits, origins, ZERO, outcomes, draws, draws)

    def table(self, problem: Problem, drawn: Sequence[Drawn]) -> Any:
        """An array of amounts, with a row for each member and a column for each draw."""
        import numpy

        columns = {one: n for n, one in enumerate(dict.fromkeys(picked for _, picked in drawn))}
        amounts = numpy.zeros((len(problem.population.members), len(columns)))
        for picked, column in columns.items():
            counted = self.counted(picked, problem.k)
            amounts[list(counted), column] = list(counted.values())
        return amounts[:, [columns[picked] for _, picked in drawn]]

    def _run(self, problem: Problem, weights: Sequence[tuple[DrawOutcome, Q]]) -> Run:
        population, k, origins = problem
        limits, totals = self.kind.domain.limits, [ZERO] * len(population.members)
        for outcome, weight in weights:
            for position, amount in outcome.amounts.items():
                # Whoever is picked twice has still won only once. Feasibility reports the repeat.
                totals[position] += (
                    weight if amount == 1 else weight * min(amount, limits.most or amount)
                )
        shares = self.kind.shares(population, totals)
        return Run(population, k, shares, limits, origins, ZERO, [one for one, _ in weights])


def _again(problem: Problem) -> str:
    return f"again with {problem.k} of {problem.population.size}"
