"""The three kinds of choice that every scripted generator is built on."""

import random
from collections.abc import Iterable, Iterator

from allocators import Q
from axioms.subjects.chance.keys import Key
from axioms.subjects.chance.script import Script
from axioms.subjects.chance.uniforms import Uniforms


class Source:
    """Makes its choices by the script, and can then make the same ones again with real floats."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.start()

    def start(self) -> None:
        self.uniforms = Uniforms(self.script)
        self._made: list[int] = []
        self._again: tuple[Iterator[int], Iterator[float]] | None = None
        self._spare: random.Random | None = None

    def start_again(self) -> None:
        self._again = iter(self._made), iter(self.uniforms.examples())

    def close(self) -> None:
        """A rule may keep a scripted function. From now on that gives ordinary luck."""
        self._spare = random.Random()

    def below(self, count: int) -> int:
        if self._spare:
            return self._spare.randrange(count)
        return self._pick(int(count), int(count))

    def weighted(self, weights: Iterable[float]) -> int:
        if self._spare:
            listed = list(weights)
            return self._spare.choices(range(len(listed)), listed)[0]
        positive = {i: self.uniforms.read(weight) for i, weight in enumerate(weights) if weight}
        total = sum(positive.values())
        return list(positive)[self._pick([one / total for one in positive.values()], len(positive))]

    def uniform(self) -> Key | float:
        if self._spare:
            return self._spare.random()
        if self._again:
            return next(self._again[1], None) or self.script.give_up()
        return Key(self.uniforms, self.uniforms.new())

    def bits(self, count: int) -> int:
        return self.below(1 << count)

    def _pick(self, weights: list[Q] | int, width: int) -> int:
        if self._again:
            choice = next(self._again[0], width)
            return choice if choice < width else self.script.give_up()
        self.script.expect(width)
        self._made.append(self.script.pick(weights))
        return self._made[-1]
