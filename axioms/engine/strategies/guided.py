"""Letting the rule steer the search.

A problem is kept if it takes a new branch of the user's code, turns a loop a new number of times,
or brings a comparison nearer to going the other way. Kept problems are varied, or
moved towards such a comparison. Each task has its own corpus, so any worker can run it.
"""

from collections import Counter
from collections.abc import Hashable
from random import Random
from typing import cast

from allocators import Q
from allocators.numbers import ONE
from axioms.core.generator import Number
from axioms.core.plain import ceil, floor
from axioms.core.populations import Population
from axioms.core.randomness import fraction, sometimes, tiny
from axioms.core.runs import Problem, Run
from axioms.engine.context import TaskContext
from axioms.engine.strategies.corpus import Corpus
from axioms.engine.strategies.paths import PathTracer, Site
from axioms.subjects.faults import RuleFault
from axioms.subjects.tracing import Coverage

_RARE = 3
_SELDOM, _SCANS_OF_A_BRANCH = 0.15, 3
_SHORT = 40
_WORK_OF_A_FAILURE = 40


def steer(context: TaskContext) -> None:
    _GuidedSearch(context).run()


def _just_past(rng: Random, root: Q, direction: int, whole: bool) -> Q:
    if whole:
        above, below = floor(root) + 1, ceil(root) - 1
        return Q(above if direction > 0 else below if direction < 0 else round(root))
    if root.denominator > 10**60:
        root = Q(round(root * 10**30), 10**30)
    scale = min(ONE, abs(root) or ONE)
    return root + direction * scale * (fraction(rng) / 10 if sometimes(rng, 0.15) else tiny(rng))


class _GuidedSearch:
    def __init__(self, context: TaskContext) -> None:
        tracer = context.subject.tracer
        self._context, self._rng, self._generator = context, context.rng, context.generator
        self._path = PathTracer(tracer) if isinstance(tracer, Coverage) else None
        self._corpus = Corpus()
        self._loops: list[Hashable] = []
        self._by_chance, self._fresh_tries = Counter[Hashable](), 0
        self._latest: dict[Hashable, Population] = {}
        """For each branch, the last short population to take it, until that is scanned."""
        self._scans = Counter[Hashable]()
        self._sites: dict[Site, None] = {}

    def run(self) -> None:
        rng, steps = self._rng, 0
        while self._context.active:
            steps += 1
            self._context.budget.spend(1)  # Even a step that leads nowhere.
            if not self._corpus or sometimes(rng, 0.5 if steps < 100 else 0.15):
                self._by_chance.update(self._try(self._fresh()).keys())
                self._fresh_tries += 1
            elif sometimes(rng, 0.05) and (population := self._seldom_reached()):
                self._at_each_rank(population)
            elif sometimes(rng, 0.25) and (missed := self._missed_outcomes()):
                self._close_in(*self._corpus.pick(rng, missed))
            else:
                _, parent = self._corpus.pick(rng, self._loops if sometimes(rng, 0.35) else None)
                self._try(self._varied(parent))

    def _varied(self, problem: Problem) -> Problem | None:
        rng, generator, (old, k, _) = self._rng, self._generator, problem
        if sometimes(rng, 0.25):
            return Problem(old, generator.budget(rng, old))
        if (new := generator.neighbour(rng, old)) is None or not generator.domain.allows(new):
            return None
        scaled = k * new.size / old.size
        k = rng.choice((k, k, scaled, Q(int(scaled)), k + new.size - old.size))
        if sometimes(rng, 0.3) or not generator.domain.allows_budget(new, k):
            k = generator.budget(rng, new)
        return Problem(new, k)

    def _fresh(self) -> Problem:
        with self._rng.favouring_rare(0.5):
            population = self._generator.population(self._rng)
        return Problem(population, self._generator.budget(self._rng, population))

    def _seldom_reached(self) -> Population | None:
        """A new population that takes a branch which few random problems take.

        Varied problems do not count, since steering itself soon makes a rare branch common.
        """
        for goal, population in self._latest.items():
            seldom = self._by_chance[goal] < _SELDOM * self._fresh_tries
            if seldom and self._scans[goal] < _SCANS_OF_A_BRANCH:
                served = [other for other, one in self._latest.items() if one is population]
                self._scans.update(served)
                for other in served:
                    del self._latest[other]
                return population
        return None

    def _at_each_rank(self, population: Population) -> None:
        """What a branch gets wrong may show only if the budget ends at one place in the order."""
        for k in self._generator.telling_budgets(self._rng, population):
            if before := self._context.visit(population, k):
                self._context.explore(before)

    def _missed_outcomes(self) -> list[Hashable]:
        """The near misses of comparisons that have never come out less, equal or greater."""
        corpus = self._corpus
        return [
            ("near", site)
            for site in self._sites
            if ("near", site) in corpus and any((site, s) not in corpus for s in (-1, 0, 1))
        ]

    def _close_in(self, goal: Hashable, problem: Problem) -> None:
        """The secant method on one input. It needs only plain runs, so it serves any rule."""
        rng, site = self._rng, cast(tuple[str, Site], goal)[1]
        sign = rng.choice([sign for sign in (-1, 0, 1) if (site, sign) not in self._corpus])
        budget = Number(None, problem.k, self._generator.domain.whole_budgets)
        others = self._generator.numbers(problem.population)
        place, x, whole = rng.choice([budget] * (1 + len(others) // 2) + others)
        before = self._nearest(problem, site)
        step = rng.choice((1, -1)) * (Q(1 + int(x) // 16) if whole else Q(1, 100))
        for _ in range(4):
            moved = self._generator.with_number(rng, problem, place, x + step)
            after = moved and self._nearest(moved, site)
            if before is None or after is None or after == before or (site, sign) in self._corpus:
                return
            x, slope = x + step, (after - before) / step
            target = _just_past(rng, x - after / slope, sign if slope > 0 else -sign, whole)
            if not (step := target - x):
                return
            before = after

    def _nearest(self, problem: Problem, site: Site) -> Q | None:
        scores = self._try(problem)
        if self._path is None or ("near", site) not in scores:
            return None
        return Q(min(filter(None, self._path.differences[site]), key=abs))

    def _try(self, problem: Problem | None) -> dict[Hashable, float]:
        """Run a problem, judge it, and offer it to the corpus. Returns its scores."""
        context = self._context
        if problem is None or not context.domain.allows_problem(problem):
            return {}
        try:
            run, scores = self._steady_scores(problem)
        except RuleFault as fault:
            context.skip(fault, context.open)
            context.budget.spend(_WORK_OF_A_FAILURE)
            return {}
        unmet = cast(list[Site], [goal for goal in scores if goal not in self._corpus])
        self._loops += [goal for goal in unmet if goal[0] == "most"]
        if len(problem.population.members) <= _SHORT:
            branches = (goal for goal in cast(list[Site], scores) if goal[0] == "branch")
            self._latest.update(dict.fromkeys(branches, problem.population))
        new = self._corpus.is_bettered_by(scores)
        rare = bool(scores) and self._corpus.offer(problem, scores) <= _RARE
        # Where calls are dear, a problem that shows nothing new gets no second run.
        changes = 2 if rare else int(new or not context.subject.kind.call_cost(problem.population))
        if before := context.visit(problem.population, problem.k, run):
            context.explore(before, changes, backwards=rare)
        return scores

    def _steady_scores(self, problem: Problem) -> tuple[Run | None, dict[Hashable, float]]:
        """News is traced again: a rule's cache or clock must not make one worker differ."""
        if self._path is None:
            return None, {}
        run, scores = self._traced(problem, self._path)
        if self._corpus.is_bettered_by(scores):
            _, again = self._traced(problem, self._path)
            if again != scores:
                _, scores = self._traced(problem, self._path)
                scores = {goal: score for goal, score in scores.items() if again.get(goal) == score}
        self._sites.update(
            {site: None for site in self._path.differences if ("near", site) in scores}
        )
        return run, scores

    def _traced(self, problem: Problem, path: PathTracer) -> tuple[Run, dict[Hashable, float]]:
        path.start()
        run = self._context.subject.watched(problem, path)
        length = len(problem.population.members).bit_length()
        scores: dict[Hashable, float] = {}
        for jump, turns in path.jumps.items():
            scores["branch", jump] = length
            if 0 < jump[2] <= jump[1]:
                scores["turns", jump, turns if turns < 4 else 2 + turns.bit_length()] = length
                scores["most", jump] = -turns
        for site, gaps in path.differences.items():
            for gap in gaps:
                scores[site, (gap > 0) - (gap < 0)] = length
            if any(gaps):
                scores["near", site] = min(map(abs, filter(None, gaps)))
        return run, scores
