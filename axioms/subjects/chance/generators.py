"""Scripted luck, as a rule receives it: through `rng`, or through the global generators."""

import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from axioms.subjects.chance.sources import Source


class ScriptedLuck:
    origin: int | None = None

    def __init__(self, source: Source) -> None:
        import numpy

        from axioms.subjects.chance import arrays

        self._source, self._numpy_generator = source, arrays.ScriptedGenerator
        stop = source.script.give_up
        # Every other method of Random is Python code that ends in these, however it was imported.
        self._methods = {
            "_randbelow": source.below,
            "getrandbits": source.bits,
            "random": source.uniform,
            "getstate": stop,
            "setstate": stop,
            "seed": stop,
        }
        functions = {name: one for name, one in self._methods.items() if name in random.__all__}
        self._stand_ins: list[tuple[dict[str, object], Mapping[str, object]]] = [
            (vars(vars(random)["_inst"]), self._methods),
            (vars(random), functions),
            (vars(numpy.random), arrays.global_functions(source)),
        ]

    @property
    def seed(self) -> int:
        self._source.script.give_up()

    def generator(self, kind: str) -> object:
        if kind != "random":
            return self._numpy_generator(self._source)
        generator = random.Random()  # Going round the script then shows in repeated runs.
        vars(generator).update(self._methods)
        return generator

    @contextmanager
    def as_globals(self) -> Iterator[None]:
        originals = [
            {name: space[name] for name in stand_ins if name in space}
            for space, stand_ins in self._stand_ins
        ]
        try:
            for space, stand_ins in self._stand_ins:
                space.update(stand_ins)
            yield
        finally:
            for (space, stand_ins), original in zip(self._stand_ins, originals, strict=True):
                space.update(original)
                for name in stand_ins.keys() - original.keys():
                    space.pop(name, None)
