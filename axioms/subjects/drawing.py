"""From the draws of a rule that hands out whole things to each member's chance."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import accumulate, islice, pairwise
from random import Random
from typing import Any, Self, TypeAlias, cast

from allocators import Allocation, Q
from allocators.numbers import ONE, ZERO
from axioms.core.kind import Kind
from axioms.core.populations import Population, Shares
from axioms.core.runs import DrawOutcome, Problem, Run
from axioms.subjects.answers import DOUBLE
from axioms.subjects.chance.estimates import MANY, certain_limits
from axioms.subjects.chance.paths import Outcomes, confirm_outcomes, exact_outcomes
from axioms.subjects.chance.seeding import SEEDS, Draw, RandomInputs, seeded

Picked: TypeAlias = Any
"""What one call hands out, in any hashable form that its kind likes."""

FEWEST_DRAWS = 64
MOST_REPEATS = 200
_AGREEING_DRAWS = 16
_MOST_MEMBERS_DRAWN = 4_000_000  # In one look at a problem.
_MOST_PROBES, _TELLING_CHANGES = 2_000, 8


class DrawingKind(Kind):
    """A kind of rule whose every call hands out whole things, perhaps by lot."""

    takes_rng = False
    """Whether the rule asks for a generator, which marks it as a lottery."""

    takes_randomness = False
    """Whether it gets a generator or a seed."""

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
    first_draws: int = 256
    most_draws: int = 16_384
    """In screening. A test may take four times as many."""
    variation: Variation = Variation.NONE

    def first_look(self, population: Population) -> int:
        return max(_AGREEING_DRAWS, min(self.first_draws, 50_000 // len(population.members)))

    def last_look(self, population: Population) -> int:
        affordable = _MOST_MEMBERS_DRAWN // len(population.members)
        return max(FEWEST_DRAWS, min(self.most_draws, affordable))

    def _draws(self, draw: Draw[Picked], purpose: object) -> Iterator[tuple[int, Picked]]:
        """The seeds are independent of those for any other purpose, whatever the problem."""
        stream = Random(f"{self.seed}/{purpose}")
        while True:
            seed = stream.getrandbits(SEEDS.bit_length() - 1)
            yield seed, seeded(draw, seed)[0]

    def run(self, draw: Draw[Picked], problem: Problem) -> Run:
        """Exact if that can be had cheaply, and else a first look."""
        picked, was_random = seeded(draw, self.seed)
        if self.variation is not Variation.HIDDEN:
            if was_random and (run := self.exact(draw, problem)):
                return run
            if not was_random or not self.variation:
                return self._run(problem, [(DrawOutcome(self.kind.amounts(picked)), ONE)])
        more, population = self._draws(draw, "first"), problem.population
        # So many that agree rule out the gaps that a whole first look would find.
        halved = self.first_draws <= FEWEST_DRAWS and len(population.members) <= MANY
        drawn = [(self.seed % SEEDS, picked), *islice(more, _AGREEING_DRAWS // (1 + halved) - 1)]
        if any(other != picked for _, other in drawn):
            drawn += islice(more, self.first_look(population) - len(drawn))
        return self._sampled(problem, drawn)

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
        """Its shares are rates of winning, which `with_limits` turns into intervals."""
        return self._sampled(problem, islice(self._draws(draw, purpose), draws))

    def with_limits(self, run: Run, error: Q) -> Run:
        """A sampled run with intervals for shares, which all hold but for a chance of `error`."""
        tail = error / (2 * len(run.shares))
        limits = [certain_limits(int(rate * run.draws), run.draws, tail) for rate in run.shares]
        return replace(run, shares=self.kind.shares(run.population, limits))

    def holds_up(self, draw: Draw[Picked], run: Run, repeats: int) -> bool:
        """Whether at least so many real draws agree with chances that were taken to be exact."""
        problem = Problem(run.population, run.k)
        if run.calls == 1:
            return self.sample(draw, problem, repeats, _again(problem)).shares == run.shares
        outcomes = self._outcomes(draw, problem)
        if outcomes is None or self._exactly(problem, outcomes).shares != run.shares:
            return False
        return confirm_outcomes(draw, outcomes, repeats, f"{self.seed}/{_again(problem)}")

    def knowing_more(self, draw: Draw[Picked], problem: Problem) -> Self | None:
        """After a run that did not hold up. None if the answer changes too seldom for independent
        draws, as it does when a rule keeps state or reads a coarse clock."""
        probes = (seeded(draw, self.seed)[0] for _ in range(_MOST_PROBES))
        changes = (one != other for one, other in pairwise(probes))
        seen = sum(islice(changes, FEWEST_DRAWS))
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
            for _, picked in islice(self._draws(draw, _again(problem)), 4 * MOST_REPEATS)
        )

    def _exactly(self, problem: Problem, outcomes: Mapping[Picked, Q]) -> Run:
        amounts = self.kind.amounts
        return self._run(
            problem, [(DrawOutcome(amounts(one), p), p) for one, p in outcomes.items()]
        )

    def _sampled(self, problem: Problem, drawn: Iterable[tuple[int, Picked]]) -> Run:
        times, seeds = Counter[Picked](), dict[Picked, int]()
        for seed, picked in drawn:
            times[picked] += 1
            seeds.setdefault(picked, seed)
        outcomes = [
            (DrawOutcome(self.kind.amounts(one), None, seeds[one]), times[one]) for one in times
        ]
        run = self._run(problem, outcomes, times.total())
        run.calls = run.draws = times.total()
        return run

    def _run(
        self, problem: Problem, weights: Sequence[tuple[DrawOutcome, Any]], whole: int = 1
    ) -> Run:
        """Each outcome counts for its weight over `whole`."""
        population, k, origins = problem
        limits, totals = self.kind.domain.limits, [ZERO] * len(population.members)
        for outcome, weight in weights:
            for position, amount in outcome.amounts.items():
                # Whoever is picked twice has still won only once. Feasibility reports the repeat.
                totals[position] += (
                    weight if amount == 1 else weight * min(amount, limits.most or amount)
                )
        shares = self.kind.shares(population, totals if whole == 1 else [t / whole for t in totals])
        return Run(population, k, shares, limits, origins, ZERO, [one for one, _ in weights])


def _again(problem: Problem) -> str:
    return f"again with {problem.k} of {problem.population.size}"
