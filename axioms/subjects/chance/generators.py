"""Scripted generators, as a rule gets them: as `rng`, as the global ones, or from its seed."""

import inspect
import numbers
import random
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any, TypeVar

from axioms.subjects.chance.script import Unscripted
from axioms.subjects.chance.seeding import GLOBAL_GENERATORS_LOCK, Draw, seeded, seeds_from
from axioms.subjects.chance.sources import Source

T = TypeVar("T")

_real_seed = random.Random.seed
_SPARE = random.Random()
"""Other threads draw from this, since a move of the global generator would be put to the rule."""


class ScriptedInputs:
    """Unless `follow_seeds`, a draw that asks for a seed is given up."""

    origin: int | None = None

    def __init__(self, source: Source, follow_seeds: bool = True) -> None:
        from axioms.subjects.chance.numpy_generators import NumpyGenerators

        self._source, self._follow_seeds = source, follow_seeds
        self._numpy = NumpyGenerators(source, self._use_seed)
        self.gave_seed = False
        stop = source.script.give_up
        # Every other method of Random is Python code that ends in these, however it was imported.
        methods: dict[str, Any] = {
            "_randbelow": source.below,
            "getrandbits": source.bits,
            "random": source.uniform,
            "getstate": stop,
            "setstate": stop,
            "seed": lambda a=None, version=2: self._use_seed(a, "random"),
        }
        self._methods = {n: source.routed(one, getattr(_SPARE, n)) for n, one in methods.items()}
        self._functions = {n: one for n, one in self._methods.items() if n in random.__all__}

    def run(self, draw: Draw[T], seed: int) -> T:
        """One call of the draw. It is given the seed that `seeded(draw, seed)` would give it."""
        self._seeds = seeds_from(seed)
        self._algorithms_by_seed: dict[int, set[str]] = {}
        with GLOBAL_GENERATORS_LOCK, ExitStack() as self._undo:
            self._undo.callback(self._source.stop)
            self._replace(vars(vars(random)["_inst"]), self._methods)
            self._replace(vars(random), self._functions)
            self._replace(self._numpy.namespace, self._numpy.functions)
            self._replace(vars(sys), {"unraisablehook": partial(_report, sys.unraisablehook)})
            outcome, moved_real_generator = seeded(lambda _: draw(self), seed)
        # A seed that reached no generator may have gone into a hash, or to another program.
        lost_seed = not all(self._algorithms_by_seed.values())
        if moved_real_generator or lost_seed or self._source.script.failed:
            self._source.script.give_up()
        return outcome

    def generator(self, kind: str) -> object:
        seed = next(self._seeds)
        if kind != "random":
            return self._numpy.generator()
        generator = random.Random.__new__(random.Random)
        _real_seed(generator, seed)  # Going round the script then shows in the replays.
        vars(generator).update(self._methods)
        return generator

    def seed(self, function: object = None) -> int:
        if not self._follow_seeds:
            self._source.script.give_up()
        if not self._algorithms_by_seed:
            self._watch_constructors(globals_of(function))
        seed, self.gave_seed = next(self._seeds), True
        self._algorithms_by_seed[seed] = set()
        return seed

    def _use_seed(self, value: object, algorithm: str) -> None:
        """Give up unless the value is one of our seeds, and starts a stream that is new.

        One algorithm makes the same stream twice of one seed. Two algorithms make unrelated ones.
        """
        seed = int(value) if isinstance(value, numbers.Integral) else -1
        used = self._algorithms_by_seed.get(seed)
        if used is None or algorithm in used:
            self._source.script.give_up()
        used.add(algorithm)

    def _watch_constructors(self, rules_globals: dict[str, Any]) -> None:
        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            _real_seed(generator, a, version)
            if self._source.is_serving():
                if type(generator) is not random.Random:
                    self._source.script.give_up()  # A subclass may draw in a way of its own.
                self._use_seed(a, "random")
                self._replace(vars(generator), self._methods)

        self._undo.callback(setattr, random.Random, "seed", random.Random.seed)
        random.Random.seed = seed  # type: ignore[method-assign, assignment]
        for namespace in (rules_globals, self._numpy.namespace):
            self._replace(namespace, self._numpy.constructors_in(namespace))

    def _replace(self, namespace: dict[str, Any], scripted: Mapping[str, object]) -> None:
        """The names are put back at the end of the run."""
        originals = {name: namespace[name] for name in scripted if name in namespace}

        def restore() -> None:
            namespace.update(originals)
            for name in scripted.keys() - originals.keys():
                namespace.pop(name, None)

        self._undo.callback(restore)
        namespace.update(scripted)


def globals_of(function: Any) -> dict[str, Any]:
    while isinstance(function, partial):
        function = function.func
    return getattr(inspect.unwrap(function), "__globals__", {})


def _report(usual_hook: Callable[[Any], object], unraisable: Any) -> None:
    """Compiled code, as in polars, may print an exception that it cannot pass on."""
    if unraisable.exc_type is not Unscripted:
        usual_hook(unraisable)
