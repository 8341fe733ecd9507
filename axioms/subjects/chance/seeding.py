"""One draw from a seed, which leaves the caller's global generators as they were."""

import random
import threading
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any, Protocol, TypeAlias, TypeVar

T = TypeVar("T")

SEEDS = 2**31
"""Seeds are below this, so that NumPy's legacy functions and other languages accept them."""


class RandomInputs(Protocol):
    """What a draw may hand to a rule."""

    origin: int | None
    """The seed that repeats this draw; None if it is scripted."""

    def seed(self, function: object = None) -> int:
        """An int to pass to `function`, whose module may have imported `default_rng` by name."""

    def generator(self, kind: str) -> object:
        """A `random.Random` for the kind "random", and NumPy's `Generator` for "numpy"."""


Draw: TypeAlias = Callable[[RandomInputs], T]


class _GlobalStateRestorer:
    """A context that restores the global generators at its end.

    Only the outermost one does any work, so holding it around many draws makes each cheap.
    """

    def __init__(self) -> None:
        self._depth = 0
        self._counting = threading.Lock()

    def __enter__(self) -> None:
        with self._counting:
            if not self._depth:
                self._states = random.getstate(), _numpy_globals().get_state(legacy=False)
            self._depth += 1

    def __exit__(self, *exception: object) -> None:
        with self._counting:
            self._depth -= 1
            if not self._depth:
                random.setstate(self._states[0])
                _numpy_globals().set_state(self._states[1])


global_state_restored = _GlobalStateRestorer()
GLOBAL_GENERATORS_LOCK = threading.RLock()
"""Checks in different threads share the global generators."""


def seeds_from(seed: int) -> Iterator[int]:
    """The seeds of one draw. A rule that asks for two must not get the same stream twice."""
    while True:
        yield seed % SEEDS
        seed += 0x4F1BBCDD


class _SeededInputs:
    def __init__(self, seed: int) -> None:
        self.origin: int | None = seed
        self._seeds = seeds_from(seed)
        self.was_used: list[Callable[[], bool]] = []

    def seed(self, function: object = None) -> int:
        self.was_used.append(lambda: True)
        return next(self._seeds)

    def generator(self, kind: str) -> object:
        seed = next(self._seeds)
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

    Other randomness (the system's, a generator of the rule's own) shows only in repeated draws.
    """
    inputs, global_seed = _SeededInputs(seed % SEEDS), seed % SEEDS + SEEDS
    with GLOBAL_GENERATORS_LOCK, global_state_restored:
        untouched = _first_numbers(global_seed)
        _seed_globals(global_seed)
        outcome = draw(inputs)
        moved = _next_numbers() != untouched
    return outcome, moved or any(used() for used in inputs.was_used)


# A scripted draw replaces the names in `random` and `numpy.random`, but not these.
_seed_python, _next_of_python = random.seed, random.random


@cache
def _numpy_globals() -> Any:
    import numpy

    return numpy.random.mtrand


def _seed_globals(seed: int) -> None:
    _seed_python(seed)
    _numpy_globals().seed(seed)


def _next_numbers() -> tuple[float, float]:
    return _next_of_python(), _numpy_globals().random()


@lru_cache(maxsize=1 << 12)
def _first_numbers(seed: int) -> tuple[float, float]:
    """Comparing the next numbers with these costs far less than comparing whole states."""
    _seed_globals(seed)
    return _next_numbers()
