"""The best problem so far for each goal: a branch, a number of turns, a near miss."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping
from random import Random

from axioms.core.runs import Problem

_CONTESTANTS = 6


class Corpus:
    """A goal's score is lower when better."""

    def __init__(self) -> None:
        self._best: dict[Hashable, tuple[float, Problem]] = {}
        self._goals: list[Hashable] = []
        self._met, self._tries = Counter[Hashable](), Counter[Hashable]()

    def __bool__(self) -> bool:
        return bool(self._goals)

    def __contains__(self, goal: Hashable) -> bool:
        return goal in self._best

    def best(self, goal: Hashable) -> Problem:
        return self._best[goal][1]

    def is_bettered_by(self, scores: Mapping[Hashable, float]) -> bool:
        best = self._best
        return any(goal not in best or score < best[goal][0] for goal, score in scores.items())

    def offer(self, item: Problem, scores: Mapping[Hashable, float]) -> int:
        """Keep the item wherever it is best. Returns how often its rarest goal has been met."""
        for goal, score in scores.items():
            if goal not in self._best:
                self._goals.append(goal)
            elif score >= self._best[goal][0]:
                continue
            self._best[goal] = score, item
            self._tries[goal] //= 2
        self._met.update(scores.keys())
        return min(map(self._met.__getitem__, scores), default=self._met.total() + 1)

    def pick(self, rng: Random, among: list[Hashable] | None = None) -> tuple[Hashable, Problem]:
        """Prefers goals that are seldom met, little tried and cheap to run."""

        def cost(goal: Hashable) -> float:
            length = len(self.best(goal).population.members)
            return (1 + self._tries[goal]) * math.sqrt(self._met[goal]) * (20 + length)

        goal = min((rng.choice(among or self._goals) for _ in range(_CONTESTANTS)), key=cost)
        self._tries[goal] += 1
        return goal, self.best(goal)
