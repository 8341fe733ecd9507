"""The exact chance of each outcome, from one run for every path through a draw's choices.

The generators are taken to be ideal: choices are independent, and `random()` is a real number.
"""

from collections.abc import Hashable
from itertools import count
from typing import TypeVar

from allocators import Q
from allocators.numbers import ZERO
from axioms.subjects.chance.generators import ScriptedLuck
from axioms.subjects.chance.luck import BORROWED_GENERATORS, Draw, Luck, seeded
from axioms.subjects.chance.script import Script, Unscripted
from axioms.subjects.chance.sources import Source

T = TypeVar("T", bound=Hashable)


class Outcomes(dict[T, Q]):
    rounded = False
    """Whether floats served as weights or thresholds, so that tiny gaps mean nothing."""


def exact_outcomes(draw: Draw[T], most_paths: int, *, repeats: int = 1) -> Outcomes[T] | None:
    """Each outcome with its chance, or None if the draw has to be sampled.

    Each path is run `repeats` more times, with real floats for keys, and must end the same way.
    With no repeats, only the first is. An exception comes out only if a seeded draw raises it.
    """
    script = Script(most_paths)
    source = Source(script)
    luck, outcomes = ScriptedLuck(source), Outcomes[T]()

    def scripted(_: Luck) -> T:
        with luck.as_globals():
            return draw(luck)

    def run(seed: int) -> T:
        outcome, other_luck = seeded(scripted, seed)
        return script.give_up() if other_luck or script.failed else outcome

    with BORROWED_GENERATORS:
        try:
            for path in count():
                source.start()
                outcome = run(0)
                for _ in range(repeats or not path):
                    source.start_again()
                    if run(1) != outcome:
                        return None
                outcomes[outcome] = outcomes.get(outcome, ZERO) + script.chance
                outcomes.rounded |= source.uniforms.rounded
                if not script.advance():
                    return outcomes
        except Unscripted:
            return None
        except Exception:
            # A failure on the first path with keys most likely means that a key is no float.
            blameless = script.failed or (len(source.uniforms) > 0 and not outcomes)
        finally:
            source.close()
        for seed in range(0 if blameless else min(int(10 / script.chance), 4 * most_paths)):
            seeded(draw, seed)
    return None
