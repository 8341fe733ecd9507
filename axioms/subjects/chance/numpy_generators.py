"""NumPy's generators, following a script.

Each method first makes the same call on a real generator. That refuses the same arguments with the
same errors, and gives the shape and the type of the answer.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from axioms.subjects.chance.sources import Source

_real_default_rng, _RealRandomState = np.random.default_rng, np.random.RandomState
_SPARE_GENERATOR, _SPARE_STATE = _real_default_rng(), _RealRandomState()
_SHARED = ("bytes", "choice", "permutation", "random", "shuffle", "uniform")


class _Methods:
    """What `Generator`, `RandomState` and the functions of `numpy.random` have in common."""

    def __init__(self, source: Source, real: Any) -> None:
        self._source, self._real = source, real

    def _ordered(self, count: int, size: int) -> list[int]:
        pool = list(range(count))
        return [pool.pop(self._source.below(len(pool))) for _ in range(size)]

    def _like(self, model: Any, make: Callable[[], Any]) -> Any:
        if not isinstance(model, np.ndarray):
            return type(model)(make())
        filled = np.empty_like(model)
        for index in np.ndindex(model.shape):
            filled[index] = make()
        return filled

    def _require(self, known: bool) -> None:
        if not known:
            self._source.script.give_up()

    def random(self, size: Any = None, *more: Any, **others: Any) -> Any:
        # An array of stand-ins would hold objects, which libraries treat unlike floats.
        self._require(size is None and not more and not others)
        return self._source.uniform()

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


class _Scripted:
    """Makes a subclass of a NumPy generator use scripted methods, and give up on its others."""

    def __init__(self, source: Source, methods: Mapping[str, object], spare: object) -> None:
        self._parts = source, methods, spare
        # Going round the script moves these bits, which then shows in the replays.
        super().__init__(_SPARE_GENERATOR.bit_generator)  # type: ignore[call-arg]

    def __getattribute__(self, name: str) -> Any:
        source, methods, spare = super().__getattribute__("_parts")
        if name in methods:
            return methods[name]
        if name == "__class__" or not hasattr(spare, name):
            return super().__getattribute__(name)
        return source.routed(source.script.give_up, getattr)(spare, name)


class _ScriptedGenerator(_Scripted, np.random.Generator):
    pass


class _ScriptedRandomState(_Scripted, np.random.RandomState):
    pass


class NumpyGenerators:
    """`use_seed(value, algorithm)` gives up unless a generator with that seed may be scripted."""

    namespace = vars(np.random)

    def __init__(self, source: Source, use_seed: Callable[[object, str], None]) -> None:
        self._source, self._use_seed = source, use_seed
        methods = _Methods(source, _SPARE_STATE)
        scripted = {
            **{name: getattr(methods, name) for name in (*_SHARED, "rand", "randint")},
            **dict.fromkeys(("get_state", "set_state"), source.script.give_up),
            "random_sample": methods.random,
            "seed": lambda seed=None: use_seed(seed, "RandomState"),
        }
        self._state_methods = self._routed(scripted, _SPARE_STATE)
        self.functions = {
            **self._state_methods,
            **dict.fromkeys(("ranf", "sample"), self._state_methods["random"]),
            **self._routed({"get_bit_generator": source.script.give_up}, np.random.mtrand),
        }
        """For `numpy.random`. Its other functions move the real generator, which shows."""

    def _routed(self, scripted: Mapping[str, Any], real: object) -> dict[str, Any]:
        return {n: self._source.routed(one, getattr(real, n)) for n, one in scripted.items()}

    @cached_property
    def _generator_methods(self) -> dict[str, Any]:
        methods = _Methods(self._source, _SPARE_GENERATOR)
        scripted = {name: getattr(methods, name) for name in (*_SHARED, "integers")}
        return self._routed(scripted, _SPARE_GENERATOR)

    def generator(self) -> np.random.Generator:
        return _ScriptedGenerator(self._source, self._generator_methods, _SPARE_GENERATOR)

    def constructors_in(self, namespace: Mapping[str, object]) -> dict[str, object]:
        """Replacements for the names there that stand for `default_rng` or `RandomState`."""
        return {
            name: self._default_rng if value is _real_default_rng else self._random_state_class
            for name, value in list(namespace.items())
            if value is _real_default_rng or value is _RealRandomState
        }

    def _default_rng(self, seed: Any = None) -> np.random.Generator:
        if not self._source.is_serving() or isinstance(seed, np.random.Generator):
            return _real_default_rng(seed)
        self._use_seed(seed, "default_rng")
        return self.generator()

    def _random_state(self, seed: Any = None) -> np.random.RandomState:
        if not self._source.is_serving():
            return _RealRandomState(seed)
        self._use_seed(seed, "RandomState")
        return _ScriptedRandomState(self._source, self._state_methods, _SPARE_STATE)

    @cached_property
    def _random_state_class(self) -> type:
        return like_random_state(self._random_state)


def like_random_state(make: Callable[..., object]) -> type:
    """pandas both calls `RandomState` and passes it to `isinstance`, so it stays a class."""

    class Constructor(type):
        __call__ = staticmethod(make)
        __instancecheck__ = staticmethod(lambda value: isinstance(value, _RealRandomState))

    return Constructor("RandomState", (_RealRandomState,), {})
