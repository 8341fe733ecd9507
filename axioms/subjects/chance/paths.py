"""The exact chance of each outcome, from one run for every path through a draw's choices.

The generators are taken to be ideal: choices are independent, and `random()` is a real number.

The runs assume that the rule treats the stand-in for a uniform number as it would a float, and that
its seed only feeds a generator. A replay tests that: it makes one path's choices again, with fresh
real floats and a fresh seed, and must end as the path did.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from random import Random
from typing import Generic, TypeVar

from allocators import Q
from allocators.numbers import ZERO
from axioms.subjects.chance.estimates import certain_limits
from axioms.subjects.chance.generators import ScriptedInputs
from axioms.subjects.chance.script import Script, Unscripted
from axioms.subjects.chance.seeding import SEEDS, Draw, global_state_restored, seeded
from axioms.subjects.chance.sources import Choice, Source
from axioms.subjects.chance.uniforms import Uniforms

T = TypeVar("T", bound=Hashable)

REPLAYS = 3_000
"""So many miss a misreading of one draw in 200 less often than once in a million times."""

_FIRST_REPLAYS = 8
_MOST_PLAIN_REPLAYS = 200
_REPLAYS_PER_REAL_DRAW = 3
_NEEDLESS_DOUBT = Q(1, 10**9)
"""The most chance that real draws reject outcomes that are right."""


@dataclass(frozen=True, slots=True)
class _Path(Generic[T]):
    outcome: T
    chance: Q
    choices: list[Choice]
    uniforms: Uniforms


class Outcomes(dict[T, Q]):
    """Each outcome of a draw, with its chance."""

    def __init__(self, paths: list[_Path[T]], plain: bool) -> None:
        self.paths = paths
        self.plain = plain
        """Whether the runs assumed nothing: no stand-in, no seed, and no other thread drew."""
        self.rounded = any(path.uniforms.rounded for path in paths)
        """Whether floats were rounded as weights or thresholds, so that tiny gaps mean nothing."""
        for path in paths:
            self[path.outcome] = self.get(path.outcome, ZERO) + path.chance


def exact_outcomes(
    draw: Draw[T], most_paths: int, seed: int | str = 0, *, follow_seeds: bool = True
) -> Outcomes[T] | None:
    """Each outcome with its chance, or None if the draw has to be sampled.

    Only a few paths are replayed, so call `confirm_outcomes` before a verdict rests on the result.
    An exception comes out only if a seeded draw raises it.
    """
    runner = _Runner(draw, most_paths, f"paths {seed}", follow_seeds)
    with global_state_restored:
        try:
            outcomes = runner.explore()
            weights = [float(path.chance) for path in outcomes.paths]
            count = 1 if outcomes.plain else _FIRST_REPLAYS
            runner.replay(runner.rng.choices(outcomes.paths, weights, k=count))
            return outcomes
        except BaseException as error:
            if not _is_from_the_draw(error):
                raise
        runner.raise_if_real()
    return None


def confirm_outcomes(
    draw: Draw[T], outcomes: Outcomes[T], replays: int = REPLAYS, seed: int | str = 0
) -> bool:
    """Whether so many replays, and a third as many real seeded draws, agree with the outcomes.

    Each path gets its chance's share of the replays, rounded up. So if a part x of all draws was
    misread, the replays all agree with a chance of at most exp(-x * replays). Plain outcomes get
    fewer, which only look for randomness from elsewhere.
    """
    runner = _Runner(draw, 0, f"replays {seed}")
    draws = replays // _REPLAYS_PER_REAL_DRAW
    if outcomes.plain:
        replays = min(replays, _MOST_PLAIN_REPLAYS)
    with global_state_restored:
        try:
            for path in outcomes.paths:
                runner.replay([path] * int(math.ceil(path.chance * replays)))
        except BaseException as error:
            if not _is_from_the_draw(error):
                raise
        else:
            return _fit(outcomes, [seeded(draw, runner.next_seed())[0] for _ in range(draws)])
        runner.raise_if_real()
    return False


class _Runner(Generic[T]):
    """Makes scripted runs of one draw, each with a fresh seed."""

    def __init__(self, draw: Draw[T], most_paths: int, seed: str, follow_seeds: bool = True):
        self._draw, self._most_paths = draw, most_paths
        self._script = Script(most_paths)
        self._source = Source(self._script)
        self._inputs = ScriptedInputs(self._source, follow_seeds)
        self._seed, self._chance = 0, ZERO  # Of the latest run.
        self.rng = Random(seed)

    def next_seed(self) -> int:
        self._seed = self.rng.randrange(SEEDS)
        return self._seed

    def explore(self) -> Outcomes[T]:
        source, script = self._source, self._script
        paths: list[_Path[T]] = []
        while not paths or script.advance():
            source.start()
            try:
                outcome = self._inputs.run(self._draw, self.next_seed())
            finally:
                self._chance = script.chance
            paths.append(_Path(outcome, script.chance, source.choices, source.uniforms))
        assumed = self._inputs.gave_seed or source.served_other_threads
        return Outcomes(paths, plain=not (assumed or any(path.uniforms for path in paths)))

    def replay(self, paths: Iterable[_Path[T]]) -> None:
        """Raises Unscripted unless each path ends as it did before."""
        for path in paths:
            self._chance = path.chance
            self._source.start((iter(path.choices), iter(path.uniforms.sample(self.rng))))
            if self._inputs.run(self._draw, self.next_seed()) != path.outcome:
                self._script.give_up()

    def raise_if_real(self) -> None:
        """After a run has raised an exception, look for a seeded draw that raises one too."""
        if self._script.failed:
            return
        seeded(self._draw, self._seed)
        for seed in range(min(int(10 / self._chance), 4 * self._most_paths)):
            seeded(self._draw, seed)


def _is_from_the_draw(error: BaseException) -> bool:
    """A timeout or Ctrl-C is not. A panic in polars is, though it is no Exception."""
    return isinstance(error, Exception | Unscripted) or type(error).__name__ == "PanicException"


def _fit(outcomes: Outcomes[T], drawn: list[T]) -> bool:
    """Whether real draws gave only these outcomes, each about as often as its chance says."""
    counts, tail = Counter(drawn), _NEEDLESS_DOUBT / (2 * len(outcomes))
    return not drawn or (
        counts.keys() <= outcomes.keys()
        and all(p in certain_limits(counts[one], len(drawn), tail) for one, p in outcomes.items())
    )
