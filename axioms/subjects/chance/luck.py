"""One draw from a seed, which leaves the caller's global generators as they were."""

import random
import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Protocol, TypeAlias, TypeVar

T = TypeVar("T")

SEEDS = 2**31
"""Seeds are below this, so that NumPy's legacy functions and other languages accept them."""


class Luck(Protocol):
    """What a draw may hand to a rule."""

    origin: int | None
    """The seed that repeats this draw; None if it is scripted."""

    @property
    def seed(self) -> int: ...
    def generator(self, kind: str) -> object:
        """A `random.Random` for the kind "random", and NumPy's `Generator` for "numpy"."""


Draw: TypeAlias = Callable[[Luck], T]


class _Loan:
    """A context that restores the global generators at its end.

    Only the outermost one does any work, so holding it around many draws makes each cheap.
    """

    def __init__(self) -> None:
        self._depth = 0
        self._counting = threading.Lock()

    def __enter__(self) -> None:
        with self._counting:
            if not self._depth:
                import numpy

                self._states = random.getstate(), numpy.random.get_state(legacy=False)
            self._depth += 1

    def __exit__(self, *exception: object) -> None:
        with self._counting:
            self._depth -= 1
            if not self._depth:
                import numpy

                random.setstate(self._states[0])
                numpy.random.set_state(self._states[1])


BORROWED_GENERATORS = _Loan()
ONE_AT_A_TIME = threading.RLock()
"""Checks in different threads share the global generators."""


class _SeededLuck:
    def __init__(self, seed: int) -> None:
        self.origin: int | None = seed
        self._next_seed = seed
        self.was_used: list[Callable[[], bool]] = []

    def _take_seed(self) -> int:
        """A rule that asks for two sources must not get the same stream twice."""
        seed, self._next_seed = self._next_seed, (self._next_seed + 0x4F1BBCDD) % SEEDS
        return seed

    @property
    def seed(self) -> int:
        self.was_used.append(lambda: True)
        return self._take_seed()

    def generator(self, kind: str) -> object:
        seed = self._take_seed()
        if kind == "random":
            plain = random.Random(seed)
            self.was_used.append(lambda: plain.random() != random.Random(seed).random())
            return plain
        import numpy

        bits = numpy.random.PCG64(seed)
        state = bits.state
        self.was_used.append(lambda: bits.state != state or _has_children(bits.seed_seq))
        return numpy.random.Generator(bits)


def _has_children(sequence: object) -> bool:
    return bool(getattr(sequence, "n_children_spawned", 0))


def seeded(draw: Draw[T], seed: int) -> tuple[T, bool]:
    """The outcome of one draw, and whether it took the seed or moved a generator that we seed.

    Luck from elsewhere (the system, a generator of the rule's own) shows only in repeated draws.
    """
    import numpy

    luck, global_seed = _SeededLuck(seed % SEEDS), seed % SEEDS + SEEDS
    with ONE_AT_A_TIME, BORROWED_GENERATORS:
        untouched = _first_numbers(global_seed)
        random.seed(global_seed)
        numpy.random.seed(global_seed)
        outcome = draw(luck)
        moved = (random.random(), numpy.random.random()) != untouched
    return outcome, moved or any(used() for used in luck.was_used)


@lru_cache(maxsize=1 << 12)
def _first_numbers(seed: int) -> tuple[float, float]:
    """Comparing the next numbers with these costs far less than comparing whole states."""
    import numpy

    random.seed(seed)
    numpy.random.seed(seed)
    return random.random(), numpy.random.random()
