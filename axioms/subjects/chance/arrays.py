"""NumPy's generators, following a script.

Each method first makes the same call on a real generator. That refuses the same arguments with the
same errors, and gives the shape and the type of the answer.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from axioms.subjects.chance.sources import Source


class _Methods:
    """What `Generator` and the functions of `numpy.random` have in common."""

    def __init__(self, source: Source, real: Any) -> None:
        self._source, self._real = source, real

    def _ordered(self, count: int, size: int) -> list[int]:
        pool = list(range(count))
        return [pool.pop(self._source.below(len(pool))) for _ in range(size)]

    def _like(self, model: Any, make: Callable[[], Any], dtype: Any = None) -> Any:
        if not isinstance(model, np.ndarray):
            return make() if dtype else type(model)(make())
        filled = np.empty(model.shape, dtype or model.dtype)
        for index in np.ndindex(model.shape):
            filled[index] = make()
        return filled

    def _require(self, known: bool) -> None:
        if not known:
            self._source.script.give_up()

    def random(self, size: Any = None, **others: Any) -> Any:
        self._require(not others)
        return self._like(self._real.random(size), self._source.uniform, object)

    def rand(self, *shape: int) -> Any:
        return self.random(shape or None)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        self._require(np.isscalar(low) and np.isscalar(high))
        self._real.uniform(low, high, size)
        return self.random(size) * (float(high) - float(low)) + float(low)

    def _between(self, model: Any, low: Any, high: Any, endpoint: bool) -> Any:
        low, high = (0, low) if high is None else (low, high)
        self._require(all(isinstance(end, int | np.integer) for end in (low, high)))
        count = int(high) - int(low) + bool(endpoint)
        return self._like(model, lambda: int(low) + self._source.below(count))

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = np.int64,
        endpoint: bool = False,
    ) -> Any:
        model = self._real.integers(low, high, size, dtype, endpoint)
        return self._between(model, low, high, endpoint)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        return self._between(self._real.randint(low, high, size, dtype), low, high, False)

    def bytes(self, length: int) -> Any:
        return bytes(self._source.bits(8) for _ in self._real.bytes(length))

    def choice(
        self, a: Any, size: Any = None, replace: bool = True, p: Any = None, **others: Any
    ) -> Any:
        self._require(not others)
        self._real.choice(a, size, replace, p)
        items = np.asarray(a)
        count = len(items) if items.ndim else int(items)
        model = self._real.choice(count, size, replace, p)
        if p is not None:
            weights = np.asarray(p, dtype=float).tolist()
            self._require(getattr(p, "dtype", None) not in ("float16", "float32"))

            def weighted() -> int:
                index = self._source.weighted(weights)
                weights[index] *= bool(replace)
                return index

            chosen = self._like(model, weighted)
        elif replace:
            chosen = self._like(model, lambda: self._source.below(count))
        else:
            chosen = self._like(model, iter(self._ordered(count, np.size(model))).__next__)
        return items[chosen] if items.ndim else chosen

    def permutation(self, x: Any, **others: Any) -> Any:
        self._require(not others)
        count = len(self._real.permutation(x))
        items = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
        return items[self._ordered(count, count)]

    def shuffle(self, x: Any, **others: Any) -> None:
        self._require(not others and type(x) in (list, np.ndarray))
        order = self._ordered(len(x), len(x))
        x[:] = [x[index] for index in order] if type(x) is list else x[order]


_SHARED = ("bytes", "choice", "permutation", "random", "shuffle", "uniform")


class ScriptedGenerator(np.random.Generator):
    def __init__(self, source: Source) -> None:
        super().__init__(_real_generator().bit_generator)
        self._methods, self._script = _Methods(source, _real_generator()), source.script

    def __getattribute__(self, name: str) -> Any:
        if name in _SHARED or name == "integers":
            return getattr(self._methods, name)
        if hasattr(np.random.Generator, name) and name not in ("__class__", "__init__"):
            self._script.give_up()
        return super().__getattribute__(name)


def global_functions(source: Source) -> dict[str, object]:
    """Stand-ins for `numpy.random`. Its other functions move the real generator, which shows."""
    methods = _Methods(source, _real_state())
    return {
        **{name: getattr(methods, name) for name in (*_SHARED, "rand", "randint")},
        **dict.fromkeys(("random_sample", "ranf", "sample"), methods.random),
        **dict.fromkeys(("get_state", "set_state", "get_bit_generator"), source.script.give_up),
    }


@cache
def _real_generator() -> np.random.Generator:
    return np.random.default_rng(0)


@cache
def _real_state() -> np.random.RandomState:
    return np.random.RandomState(0)
