"""Walking towards the comparisons that the rule makes but that chance does not satisfy.

Run the rule on probes, pick an outcome of some comparison (less, equal or greater) that has been
rare so far, and move one input to get it. Walking on from there stacks rare conditions.
"""

import math
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Any, TypeAlias

from allocators import Bucket, Instance, Q
from allocators.numbers import ONE
from axioms.core.ownership import is_users_file
from axioms.core.runs import Problem
from axioms.generation.generator import Generator
from axioms.generation.populations import LARGEST_HINTED_BUCKET
from axioms.generation.styles import fraction, sometimes, tiny
from axioms.judging.answers import in_bucket_order
from axioms.judging.faults import HANG, RuleFault
from axioms.search.batch import Batch
from axioms.search.probes import Comparison, ConvertibleProbe, Probe, Tape

_Target: TypeAlias = tuple[tuple[str, int, int], int]

_WALK = 8
_MOST_BUCKETS = 24
_LONGEST_DENOMINATOR = 10**60


def walk(problems: int, batch: Batch) -> None:
    rng, generator = batch.rng, batch.generator
    seen, tried = Counter[_Target](), Counter[_Target]()
    problem: Problem | None = None
    aim: _Target | None = None
    for _ in range(problems):
        if not batch.open:
            return
        if problem is None or sometimes(rng, 1 / _WALK):
            instance = generator.instance(rng)
            problem, aim = Problem(instance, generator.budget(rng, instance)), None
        batch.visit(problem.instance, problem.k)
        if (tape := _trace(batch, problem)) is None:
            return
        outcomes = {(one.site, _sign(one.difference)) for one in tape.comparisons}
        rare = any(seen[outcome] < 3 and is_users_file(outcome[0][0]) for outcome in outcomes)
        batch.explore(problem.instance, problem.k, 4 if rare else 1)
        seen.update(outcomes)

        chances: dict[_Target, list[Comparison]] = {}
        for one in tape.comparisons:
            for sign in (-1, 0, 1):
                if sign != _sign(one.difference):
                    chances.setdefault((one.site, sign), []).append(one)
        if not chances:
            problem = None
            continue
        # One move may not be enough, so a missed aim is usually kept.
        if aim is None or aim in outcomes or aim not in chances or sometimes(rng, 0.3):
            weights = [
                (20 if is_users_file(target[0][0]) else 1) / (1 + seen[target] + tried[target] / 3)
                for target in chances
            ]
            aim = rng.choices(list(chances), weights)[0]
        tried[aim] += 1
        problem = _move(rng, generator, problem, tape, rng.choice(chances[aim]), aim[1])


def _sign(value: Q) -> int:
    return int(value > 0) - int(value < 0)


def _trace(batch: Batch, problem: Problem) -> Tape | None:
    """The inputs come first on the tape: k, then each bucket's probability and size.

    None if the rule hangs on probes.
    """

    def call(instance: Instance, k: Any) -> None:
        in_bucket_order(batch.examiner.rule(instance, k), instance)

    tape = Tape()
    if len(problem.instance.buckets) > _MOST_BUCKETS:
        return tape
    kinds: list[Callable[[Q, Tape], Any]] = [Probe, ConvertibleProbe]  # They pass for a Q.
    for kind in kinds:
        tape = Tape()
        k = kind(problem.k, tape)
        buckets = [Bucket(g, kind(p, tape), kind(n, tape)) for g, p, n in problem.instance.buckets]
        try:
            batch.examiner.guarded(problem, call, Instance._of(buckets), k)
        except RuleFault as fault:
            # The plain run succeeded, so this says nothing against the rule.
            if fault.kind == HANG:
                return None
        else:
            break
    return tape


def _move(
    rng: Random, generator: Generator, problem: Problem, tape: Tape, one: Comparison, sign: int
) -> Problem | None:
    """One step of Newton's method on one input; exact if the comparison is linear in it."""
    buckets = list(problem.instance.buckets)
    slopes = tape.slopes(one, 1 + 2 * len(buckets))
    inputs = [index for index, slope in enumerate(slopes) if slope]
    rng.shuffle(inputs)
    if slopes[0] and sometimes(rng, 0.5):
        inputs.insert(0, 0)
    for index in inputs[:4]:
        root = tape.probes[index].value - one.difference / slopes[index]
        whole = index % 2 == 0 and (index > 0 or generator.domain.whole_budgets)
        value = _just_past(rng, root, sign * _sign(slopes[index]), whole)
        if (moved := _with_input(rng, generator, problem, index, value)) is not None:
            return moved
    return None


def _just_past(rng: Random, root: Q, direction: int, whole: bool) -> Q:
    if whole:
        above, below = math.floor(root) + 1, math.ceil(root) - 1
        return Q(above if direction > 0 else below if direction < 0 else round(root))
    if root.denominator > _LONGEST_DENOMINATOR:
        root = Q(round(root * 10**30), 10**30)
    scale = min(ONE, abs(root) or ONE)
    return root + direction * scale * (fraction(rng) / 10 if sometimes(rng, 0.15) else tiny(rng))


def _with_input(
    rng: Random, generator: Generator, problem: Problem, index: int, value: Q
) -> Problem | None:
    instance, k, _ = problem
    rows, domain = list(instance.buckets), generator.domain
    position, is_size = divmod(index - 1, 2)
    if index == 0:
        k = value
        if k > instance.size:
            factor = math.ceil(k / instance.size) * rng.randint(1, 3)
            rows = [bucket._replace(size=bucket.size * factor) for bucket in rows]
    elif is_size:
        rows[position] = rows[position]._replace(size=Q(domain.sizes.clip(int(value))))
    elif 0 <= value <= 1:
        rows[position] = rows[position]._replace(probability=generator.probability(value))
    moved = Instance.from_rows(rows)
    if k > moved.size:
        k = Q(math.floor(k * moved.size / instance.size))
    unchanged = moved == instance and k == problem.k
    fits = moved.size <= LARGEST_HINTED_BUCKET and domain.allows(moved)
    return Problem(moved, k) if fits and domain.allows_budget(moved, k) and not unchanged else None
