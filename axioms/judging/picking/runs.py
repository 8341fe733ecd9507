"""From the draws of a rule that picks people to each person's chance."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate, islice, pairwise
from random import Random
from typing import Self, TypeAlias, cast

from allocators import Q
from allocators.numbers import ONE, ZERO
from axioms.chance import (
    SEEDS,
    Draw,
    Outcomes,
    RandomInputs,
    confirm_outcomes,
    exact_outcomes,
    seeded,
)
from axioms.chance.estimates import MANY, certain_limits
from axioms.core.people import People, Shares
from axioms.core.runs import Pick, Run
from axioms.judging.answers import DOUBLE
from axioms.judging.picking.selector import Selector

Winners: TypeAlias = tuple[int, ...]

FEWEST_DRAWS = 64
MOST_REPEATS = 200
_AGREEING_DRAWS = 16
_MOST_ROWS_DRAWN = 4_000_000  # In one look at a problem.
_MOST_PROBES, _TELLING_CHANGES = 2_000, 8


class Variation(IntEnum):
    """The most that the rule's answer to one problem has been seen to depend on."""

    NONE = 0
    SEED = 1
    HIDDEN = 2  # Luck that we cannot seed, such as the system's.


@dataclass(frozen=True)
class Drawing:
    """How one rule's chances are found: from one call, from every path, or from a sample."""

    seed: int = 0
    most_paths: int = 1_000
    first_draws: int = 256
    most_draws: int = 16_384
    """In screening. A test may take four times as many."""
    variation: Variation = Variation.NONE

    @classmethod
    def of(cls, selector: Selector, seed: int, *, quick: bool = False) -> Self:
        """A frame makes a call cost twenty times as much."""
        if selector.frame != "records":
            return cls(seed, 300, FEWEST_DRAWS, 4_096)
        return cls(seed, first_draws=FEWEST_DRAWS) if quick else cls(seed)

    def first_look(self, people: People) -> int:
        return max(_AGREEING_DRAWS, min(self.first_draws, 50_000 // len(people.buckets)))

    def last_look(self, people: People) -> int:
        return max(FEWEST_DRAWS, min(self.most_draws, _MOST_ROWS_DRAWN // len(people.buckets)))

    def _draws(self, draw: Draw[Winners], purpose: object) -> Iterator[tuple[int, Winners]]:
        """The seeds are independent of those for any other purpose, whatever the problem."""
        stream = Random(f"{self.seed}/{purpose}")
        while True:
            seed = stream.getrandbits(SEEDS.bit_length() - 1)
            yield seed, seeded(draw, seed)[0]

    def run(self, draw: Draw[Winners], people: People, k: Q) -> Run:
        """Exact if that can be had cheaply, and else a first look."""
        winners, used_luck = seeded(draw, self.seed)
        if self.variation is not Variation.HIDDEN:
            if used_luck and (run := self.exact(draw, people, k)):
                return run
            if not used_luck or not self.variation:
                return _run(people, k, {winners: ONE}, {})
        more = self._draws(draw, "first")
        # So many that agree rule out the gaps that a whole first look would find.
        halved = self.first_draws <= FEWEST_DRAWS and len(people.buckets) <= MANY
        drawn = [(self.seed % SEEDS, winners), *islice(more, _AGREEING_DRAWS // (1 + halved) - 1)]
        if any(others != winners for _, others in drawn):
            drawn += islice(more, self.first_look(people) - len(drawn))
        return _sampled(people, k, drawn)

    def _outcomes(self, draw: Draw[Winners], people: People, k: Q) -> Outcomes[Winners] | None:
        """Taking a seed makes no lottery of a rule, until its answer has been seen to vary."""
        seed = f"{self.seed}/{_again(people, k)}"
        return exact_outcomes(draw, self.most_paths, seed, follow_seeds=bool(self.variation))

    def exact(self, draw: Draw[Winners], people: People, k: Q) -> Run | None:
        calls = 1

        def counted(inputs: RandomInputs) -> Winners:
            nonlocal calls
            calls += 1
            return draw(inputs)

        outcomes = self._outcomes(counted, people, k)
        if outcomes is None:
            return None
        words = {
            winners: f" in a draw whose chance is {chance}"
            for winners, chance in outcomes.items()
            if chance < 1 and _is_odd(winners, k)
        }
        run = _run(people, k, outcomes, words)
        run.roundoff, run.calls = DOUBLE if outcomes.rounded else ZERO, calls
        return run

    def sample(self, draw: Draw[Winners], people: People, k: Q, draws: int, purpose: object) -> Run:
        """Its shares are rates of winning, which `with_limits` turns into intervals."""
        return _sampled(people, k, islice(self._draws(draw, purpose), draws))

    def holds_up(self, draw: Draw[Winners], run: Run, repeats: int) -> bool:
        """Whether at least so many real draws agree with chances that were taken to be exact."""
        people, k = cast(People, run.instance), run.k
        if run.calls == 1:
            return self.sample(draw, people, k, repeats, _again(people, k)).shares == run.shares
        outcomes = self._outcomes(draw, people, k)
        if outcomes is None or _run(people, k, outcomes, {}).shares != run.shares:
            return False
        return confirm_outcomes(draw, outcomes, repeats, f"{self.seed}/{_again(people, k)}")

    def knowing_more(self, draw: Draw[Winners], people: People, k: Q) -> Self | None:
        """After a run that did not hold up. None if the answer changes too seldom for independent
        draws, as it does when a rule keeps state or reads a coarse clock."""
        probes = (seeded(draw, self.seed)[0] for _ in range(_MOST_PROBES))
        changes = (one != other for one, other in pairwise(probes))
        seen = sum(islice(changes, FEWEST_DRAWS))
        scripted = seeded(draw, self.seed)[1] and self.exact(draw, people, k) is not None
        if not seen and (scripted or self._follows_the_seed(draw, people, k)):
            wiser = replace(self, variation=Variation.SEED)
            wiser = replace(wiser, most_paths=0) if scripted else wiser
            if wiser != self:
                return wiser
        elif _TELLING_CHANGES not in accumulate(changes, initial=min(seen, _TELLING_CHANGES)):
            return None
        return replace(self, variation=Variation.HIDDEN)

    def _follows_the_seed(self, draw: Draw[Winners], people: People, k: Q) -> bool:
        usual = seeded(draw, self.seed)[0]
        return any(
            winners != usual and seeded(draw, self.seed)[0] == usual
            for _, winners in islice(self._draws(draw, _again(people, k)), 4 * MOST_REPEATS)
        )


def with_limits(run: Run, error: Q) -> Run:
    """A sampled run with intervals for shares, which all hold but for a chance of `error`."""
    tail = error / (2 * len(run.shares))
    limits = [certain_limits(int(rate * run.draws), run.draws, tail) for rate in run.shares]
    return replace(run, shares=Shares._of(run.instance, limits))


def _again(people: People, k: Q) -> str:
    return f"again with {k} of {people.size}"


def _is_odd(winners: Winners, k: Q) -> bool:
    return not len(winners) == len(set(winners)) == k


def _sampled(people: People, k: Q, drawn: Iterable[tuple[int, Winners]]) -> Run:
    wins, odd, draws = Counter[int](), dict[object, Pick](), 0
    for seed, winners in drawn:
        draws += 1
        wins.update(set(winners))
        if _is_odd(winners, k):
            pick = Pick(winners, f" in the draw with seed {seed}", seed)
            odd.setdefault(_kind_of_fault(winners), pick)
    shares = Shares._of(people, [Q(wins[i], draws) for i in range(len(people.buckets))])
    return Run(people, k, shares, odd_picks=tuple(odd.values()), calls=draws, draws=draws)


def _run(people: People, k: Q, outcomes: Mapping[Winners, Q], words: Mapping[Winners, str]) -> Run:
    shares, odd = [ZERO] * len(people.buckets), dict[object, Pick]()
    for winners, chance in outcomes.items():
        for position in set(winners):
            shares[position] += chance
        if _is_odd(winners, k):
            odd.setdefault(_kind_of_fault(winners), Pick(winners, words.get(winners, "")))
    return Run(people, k, Shares._of(people, shares), odd_picks=tuple(odd.values()))


def _kind_of_fault(winners: Winners) -> tuple[int, bool]:
    return len(set(winners)), len(set(winners)) < len(winners)
