"""Letting the rule steer the search.

A problem is kept if it takes a new branch of the user's code, turns a loop a new number of times,
or brings a comparison or an obligation nearer to going the other way. Kept problems are varied, or
moved towards such a comparison. Each stage has its own corpus, so any worker can run it.
"""

from collections.abc import Hashable
from functools import partial
from itertools import pairwise
from typing import cast

from allocators import Instance, Q
from axioms.catalogue.definition import Axiom
from axioms.core.runs import Case, Problem, Run
from axioms.generation.styles import sometimes
from axioms.generation.variations import vary
from axioms.judging.faults import RuleFault
from axioms.judging.trials import Trial
from axioms.search.aiming import Walker, inputs, just_past, with_input
from axioms.search.batch import Batch, Stage
from axioms.search.corpus import Corpus
from axioms.search.paths import PathTracer, Site

_RARE = 3
_BUCKETS_PER_STEP = 40  # A longer problem counts as more than one step.


def stages(steps: int) -> list[Stage]:
    """A short stage first, and then longer ones, which can stack more conditions."""
    lengths: list[int] = []
    while (left := steps - sum(lengths)) > 0:
        lengths.append(min(left, 200 * 3 ** min(len(lengths), 3)))
    return [Stage(f"guided {n}", partial(steer, length)) for n, length in enumerate(lengths)]


def steer(steps: int, batch: Batch) -> None:
    _Campaign(batch).run(steps)


class _Campaign:
    def __init__(self, batch: Batch) -> None:
        tracer = batch.examiner.tracer
        self._batch, self._rng, self._generator = batch, batch.rng, batch.generator
        self._path = None if tracer is None else PathTracer(tracer)
        self._corpus, self._walker = Corpus[Problem](), Walker(batch)
        self._loops: list[Hashable] = []
        self._branches: list[Hashable] = []
        self._scanned: set[Instance] = set()
        self._sites: dict[Site, None] = {}
        self._spent = 0

    def run(self, steps: int) -> None:
        rng = self._rng
        while self._spent < steps and self._batch.open:
            self._spent += 1
            if sometimes(rng, self._walker.worth):
                self._walk()
            elif not self._corpus or sometimes(rng, 0.5 if self._spent < 100 else 0.15):
                self._try(self._fresh())
            elif sometimes(rng, 0.05) and (instance := self._seldom_reached()):
                self._at_each_rank(instance)
            elif sometimes(rng, 0.25) and (missed := self._missed_outcomes()):
                self._close_in(*self._corpus.pick(rng, missed))
            else:
                _, parent = self._corpus.pick(rng, self._loops if sometimes(rng, 0.35) else None)
                self._try(vary(rng, self._generator, parent))

    def _fresh(self) -> Problem:
        with self._rng.boldly(0.5):
            instance = self._generator.instance(self._rng)
        return Problem(instance, self._generator.budget(self._rng, instance))

    def _walk(self) -> None:
        """A few steps with probes, which see into calls and libraries but not past a float."""
        kept = self._corpus and sometimes(self._rng, 0.4)
        problem: Problem | None = self._corpus.pick(self._rng)[1] if kept else self._fresh()
        while problem and self._batch.open and _in_domain(self._batch, problem):
            self._try(problem)  # First, so that a cache in the rule is filled with plain numbers.
            outcomes, following = self._walker.step(problem)
            if outcomes and self._corpus.offer(problem, dict.fromkeys(outcomes, 0)) <= _RARE:
                self._batch.explore(problem.instance, problem.k, 3)
            problem = None if sometimes(self._rng, 1 / 8) else following
            self._spent += problem is not None

    def _seldom_reached(self) -> Instance | None:
        """A new population that takes a branch which few take."""
        for goal in self._branches:
            instance = self._corpus.best(goal).instance
            short = len(instance.buckets) <= _BUCKETS_PER_STEP
            if short and self._corpus.is_seldom_met(goal) and instance not in self._scanned:
                self._scanned.add(instance)
                return instance
        return None

    def _at_each_rank(self, instance: Instance) -> None:
        """What a branch gets wrong may show only if the budget ends at one place in the order."""
        for k in self._generator.budgets_by_rank(self._rng, instance):
            self._batch.explore(instance, k, 1, backwards=False)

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
        index, x, whole = rng.choice(inputs(problem, self._generator.domain))
        before = self._nearest(problem, site)
        step = rng.choice((1, -1)) * (Q(1 + int(x) // 16) if whole else Q(1, 100))
        for _ in range(4):
            moved = with_input(rng, self._generator, problem, index, x + step)
            self._spent += 1
            after = moved and self._nearest(moved, site)
            if before is None or after is None or after == before or (site, sign) in self._corpus:
                return
            x, slope = x + step, (after - before) / step
            target = just_past(rng, x - after / slope, sign if slope > 0 else -sign, whole)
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
        batch = self._batch
        if problem is None or not _in_domain(batch, problem):
            return {}
        instance, k, _ = problem
        self._spent += len(instance.buckets) // _BUCKETS_PER_STEP
        batch.found.blamed = None
        try:
            run, scores = self._steady_scores(problem)
        except RuleFault as fault:
            batch.skip(fault, batch.open)
            return {}
        unmet = cast(list[Site], [goal for goal in scores if goal not in self._corpus])
        self._loops += [goal for goal in unmet if goal[0] == "most"]
        self._branches += [goal for goal in unmet if goal[0] == "branch"]
        new = self._corpus.is_bettered_by(scores)
        rare = bool(scores) and self._corpus.offer(problem, scores) <= _RARE
        # Calls on tables are dear, so those that show nothing new get no second run.
        changes = 2 if rare else int(new or batch.domain.columns is None)
        if batch.visit(instance, k, run):
            for axiom in batch.open:
                batch.judge(axiom, batch.cases_at(axiom, instance, k, changes, backwards=rare))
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
        with self._batch.examiner.traced_by(path):
            run = self._batch.examiner.run(problem)
        length = len(problem.instance.buckets).bit_length()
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


def narrow_margins(steps: int, batch: Batch) -> None:
    """For each axiom apart, vary the cases that come nearest to breaking it."""
    for axiom in batch.open:
        corpus, rng = Corpus[Case](), batch.rngs[axiom.name]
        for step in range(steps):
            parent = corpus.pick(rng)[1] if corpus and step > steps // 5 else None
            for case in _cases_near(batch, axiom, parent):
                if trial := batch.judge(axiom, [case]):
                    corpus.offer(case, _margins(axiom, trial))


def _cases_near(batch: Batch, axiom: Axiom, parent: Case | None) -> list[Case]:
    rng, generator = batch.rngs[axiom.name], batch.generator
    if parent is None:
        instance = generator.instance(rng)
        problem: Problem | None = Problem(instance, generator.budget(rng, instance))
    else:
        problem = vary(rng, generator, Problem(parent.instance, parent.k))
    if problem is None or axiom not in batch.open:
        return []
    instance, k, _ = problem
    fits = len(instance.buckets) <= _BUCKETS_PER_STEP and _in_domain(batch, problem)
    return batch.cases_at(axiom, instance, k, 1) if fits else []


def _in_domain(batch: Batch, problem: Problem) -> bool:
    return batch.domain.allows(problem.instance) and batch.domain.allows_budget(*problem[:2])


def _margins(axiom: Axiom, trial: Trial) -> dict[Hashable, float]:
    """The widest gap that the tolerance let pass, and the least slack as a part of the most: a
    smaller change alone would shrink every slack, and come no nearer to a fault."""
    slacks = [
        a - b
        for obligation in axiom.obligations(*trial.runs)
        for a, b in pairwise(obligation.values)
        if not obligation.equal and type(a) is Q is type(b) and a > b
    ]
    shape = len(trial.case.instance.groups).bit_length()
    scores: dict[Hashable, float] = {}
    if trial.gap and trial.tolerance:
        scores["gap", shape] = -float(min(trial.gap, Q(1)))
    if len(slacks) > 1:
        scores["slack", shape] = float(min(slacks) / max(slacks))
    return scores
