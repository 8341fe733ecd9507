"""The three kinds of choice that every scripted generator is built on."""

import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from allocators import Q
from axioms.subjects.chance.lazy_uniform import LazyUniform
from axioms.subjects.chance.script import Script
from axioms.subjects.chance.uniforms import Uniforms

Choice: TypeAlias = tuple[list[Q] | int, int]
"""The weights or the number of the branches, and the branch that was taken."""


class Source:
    """Makes a run's choices by the script, or replays an earlier run's with real floats."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.served_other_threads = False
        self.start()
        self.stop()

    def start(self, replay: tuple[Iterator[Choice], Iterator[float]] | None = None) -> None:
        self.uniforms = Uniforms(self.script)
        self.choices: list[Choice] = []
        self._replay = replay
        self._thread: int | None = threading.get_ident()

    def stop(self) -> None:
        self._thread = None

    def is_serving(self) -> bool:
        """Whether the caller is the rule's own thread, during a run."""
        return threading.get_ident() == self._thread

    def routed(self, scripted: Callable[..., Any], real: Callable[..., Any]) -> Callable[..., Any]:
        """Another thread, or a rule that keeps the function for later, gets the real one."""

        def call(*arguments: Any, **options: Any) -> Any:
            if self.is_serving():
                return scripted(*arguments, **options)
            self.served_other_threads = True
            return real(*arguments, **options)

        return call

    def below(self, count: int) -> int:
        return self._pick(int(count), int(count))

    def weighted(self, weights: Iterable[float]) -> int:
        positive = {i: self.uniforms.read(weight) for i, weight in enumerate(weights) if weight}
        total = sum(positive.values())
        return list(positive)[self._pick([one / total for one in positive.values()], len(positive))]

    def uniform(self) -> LazyUniform | float:
        if self._replay:
            return next(self._replay[1], None) or self.script.give_up()
        return LazyUniform(self.uniforms, self.uniforms.new())

    def bits(self, count: int) -> int:
        return self.below(1 << count)

    def _pick(self, weights: list[Q] | int, width: int) -> int:
        if self._replay:
            earlier, taken = next(self._replay[0], (None, 0))
            return taken if earlier == weights else self.script.give_up()
        self.script.expect(width)
        taken = self.script.pick(weights)
        self.choices.append((weights, taken))
        return taken
