"""Experiments that show what is wrong with a draw.

A few calls show whether the rule has a well-known flaw. It is named only if the case passes, on
sampled chances, once every call is mended.
"""

import math
import reprlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import count
from pathlib import PurePath
from random import Random
from typing import Any, TypeAlias, cast

from allocators import Q
from allocators.labels import printable
from axioms.core.axiom import Axiom
from axioms.core.counterexample import Counterexample
from axioms.core.estimates import rate_of
from axioms.core.kind import Declared
from axioms.core.runs import Case
from axioms.core.wording import listing
from axioms.subjects.cache import RunCache
from axioms.subjects.chance.interposing import Line, reordering, reseeding
from axioms.subjects.chance.seeding import Draw, RandomInputs
from axioms.subjects.drawing import Picked, Variation
from axioms.subjects.looks import Looks
from axioms.subjects.sampled import SampledSubject

_Change: TypeAlias = Callable[[int], AbstractContextManager[None]]
"""From the seed of a draw, the context in which to make it."""

_MOST_MEMBERS = 200
_SEED_PROBES, _TIE_PROBES = 4, 100
_WIDEST_GAP_LEFT = 0.15


def advice_on_draws(subject: SampledSubject, axiom: Axiom, found: Counterexample) -> str:
    if len(found.problems[0].population.members) > _MOST_MEMBERS:
        return ""
    tried = _Experiments(subject, axiom, found)
    return tried.fixed_seed() or tried.seed_used_twice() or tried.tied_tickets()


class _Experiments:
    def __init__(self, subject: SampledSubject, axiom: Axiom, found: Counterexample) -> None:
        first, second = map(rate_of, found.breaches[0].values)
        looks = Looks(math.inf, min(_WIDEST_GAP_LEFT, 0.75 * float(abs(first - second))))
        drawing = replace(subject.drawing, variation=Variation.HIDDEN)  # So it is always sampled.
        self._subject = replace(subject, drawing=drawing, looks=looks, deadline=math.inf)
        self._axiom, self._draws_lots = axiom, subject.draws_lots
        self._function = cast(Declared, subject.rule).function
        self._problems = problems = [one._replace(k=Q(one.k)) for one in found.problems]
        step = axiom.change.between(*problems) if axiom.compares else None
        self._case = Case(problems[0].population, problems[0].k, step)
        self._seedings = self._watch_seeds()

    def _changed(self, change: _Change) -> SampledSubject:
        def experiment(draw: Draw[Picked]) -> Draw[Picked]:
            def call(inputs: RandomInputs) -> Picked:
                with change(cast(int, inputs.origin)):
                    return draw(inputs)

            return call

        return replace(self._subject, experiment=experiment, cache=RunCache(), tracer=None)

    def _passes(self, change: _Change) -> bool:
        """Whether the gap is then well below what it was, 19 times in 20."""
        subject = self._changed(change)
        trial = subject.examine(self._axiom, self._case)
        return not (trial.skipped or trial.clashes) and trial.missed <= subject.looks.resolution

    def _watch_seeds(self) -> list[Counter[tuple[object, str]]]:
        """For each of a few calls, how often it gave each seed to each algorithm."""
        calls: list[Counter[tuple[object, str]]] = []

        def note(seed: object, algorithm: str) -> object:
            calls[-1][seed, algorithm] += 1
            return seed

        def watching(origin: int) -> AbstractContextManager[None]:
            calls.append(Counter())
            return reseeding(self._function, note)

        for problem in self._problems:
            self._changed(watching).fresh(problem, _SEED_PROBES, "probes")
        return calls

    def fixed_seed(self) -> str:
        """Tickets that are derived from the ids take a seed for each person, and are no flaw."""
        seeds = [{seed for seed, _ in call} for call in self._seedings]
        constants, people = set.intersection(*seeds), len(self._case.population.members)
        if not (self._axiom.compares and 0 < len(constants) == len(seeds[0]) < people):
            return ""

        def afresh(origin: int) -> AbstractContextManager[None]:
            return reseeding(self._function, lambda seed, _: _derived(origin, seed))

        if not self._passes(afresh):
            return ""
        shown = listing(sorted(printable(reprlib.repr(seed)) for seed in constants))
        return (
            f"The cause is the fixed seed {shown}: with a fresh seed for each draw, this case "
            "passes. A fixed seed deals its numbers out by row position, so a change to the rows "
            "or to k can reshuffle everyone. Derive each person's ticket from the seed and their "
            "id, as in random.Random(f\"{seed}/{person['id']}\").random(), and sort by it."
        )

    def seed_used_twice(self) -> str:
        def each_once(origin: int) -> AbstractContextManager[None]:
            uses = count()
            return reseeding(self._function, lambda seed, _: _derived(seed, next(uses)))

        twice = any(times > 1 for call in self._seedings for times in call.values())
        if not (self._draws_lots and twice and self._passes(each_once)):
            return ""
        return (
            "The cause is one seed used twice in a draw, which gives the same numbers twice: with "
            "a new seed each time, this case passes. Make one generator from the seed, and take "
            "all the numbers from it."
        )

    def tied_tickets(self) -> str:
        lines = self._sorts_of_tied_tickets() if self._draws_lots else set()

        def at_random(origin: int) -> AbstractContextManager[None]:
            rng = Random(f"ties {origin}")

            def order(line: Line, keys: Sequence[Any]) -> list[int]:
                positions = range(len(keys))
                return rng.sample(positions, len(keys)) if line in lines else list(positions)

            return reordering(order)

        if not (lines and self._passes(at_random)):
            return ""
        where = [f"line {n} of {printable(PurePath(file).name)}" for file, n in sorted(lines)]
        return (
            f"The cause is ties between tickets, which the sort on {listing(where)} breaks by row "
            "position: with ties broken at random, this case passes. Use tickets that cannot tie, "
            "such as unrounded numbers or a permutation."
        )

    def _sorts_of_tied_tickets(self) -> set[Line]:
        """Keys are tickets, and not just scores, if they differ from one draw to the next."""
        seen: defaultdict[tuple[int, Line], set[frozenset[object]]] = defaultdict(set)
        tied: set[Line] = set()

        def note(run: int, line: Line, keys: Sequence[Any]) -> list[int]:
            counts = Counter(map(repr, keys))
            seen[run, line].add(frozenset(counts.items()))
            if len(counts) < len(keys):
                tied.add(line)
            return list(range(len(keys)))

        def watching(run: int, origin: int) -> AbstractContextManager[None]:
            return reordering(partial(note, run))

        for run, problem in enumerate(self._problems):
            self._changed(partial(watching, run)).fresh(problem, _TIE_PROBES, "probes")
        return {line for (_, line), keys in seen.items() if len(keys) > 1 and line in tied}


def _derived(*parts: object) -> int:
    """A seed that every generator accepts, and that does not look related to its parts."""
    return int.from_bytes(sha256(repr(parts).encode()).digest()[:4])
