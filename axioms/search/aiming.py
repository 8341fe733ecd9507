"""Walking towards the comparisons that the rule makes but that chance does not satisfy.

Run the rule on probes, pick an outcome of some comparison (less, equal or greater) that has been
rare so far, and move one input to get it. Walking on from there stacks rare conditions.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable
from itertools import product
from random import Random
from typing import Any, TypeAlias

from allocators import Bucket, Instance, Q, exact
from allocators.numbers import ONE, ZERO
from axioms.core.domain import Domain
from axioms.core.ownership import is_users_file
from axioms.core.people import People
from axioms.core.runs import Problem
from axioms.generation.generator import Generator
from axioms.generation.populations import LARGEST_HINTED_BUCKET
from axioms.generation.styles import fraction, sometimes, tiny
from axioms.judging.answers import in_bucket_order
from axioms.judging.faults import HANG, RuleFault
from axioms.search.batch import Batch
from axioms.search.probes import ConvertibleProbe, Probe, Reading, Tape

_Target: TypeAlias = tuple[tuple[str, int, int], int]

_OTHER_SIGNS = {-1: (0, 1), 0: (-1, 1), 1: (-1, 0)}
_MOST_BUCKETS = 24
_LONGEST_DENOMINATOR = 10**60
_TRIAL_STEPS = 25


class Walker:
    def __init__(self, batch: Batch) -> None:
        self._batch, self._hung = batch, False
        self._seen, self._tried = Counter[_Target](), Counter[_Target]()
        self._aim: _Target | None = None
        self._steps, self._sees_the_users_code = 0, False

    @property
    def worth(self) -> float:
        """How often to start a walk, given what probes have seen of this rule."""
        if self._hung or self._batch.domain.columns:
            return 0
        if self._sees_the_users_code or self._steps < _TRIAL_STEPS:
            return 0.2
        return 0.03 if self._seen else 0.01

    def step(self, problem: Problem) -> tuple[list[Hashable], Problem | None]:
        """The outcomes of the user's comparisons on this problem, and the next problem."""
        rng, seen, aim = self._batch.rng, self._seen, self._aim
        self._steps += 1
        if (tape := _trace(self._batch, problem)) is None:
            self._hung = True
            return [], None
        outcomes: dict[_Target, None] = {}
        chances: dict[_Target, list[Reading]] = {}
        for one in tape.comparisons:
            outcomes[one.site, came := _sign(one.difference)] = None
            for sign in _OTHER_SIGNS[came]:
                chances.setdefault((one.site, sign), []).append(one)
        seen.update(outcomes.keys())
        users: list[Hashable] = [one for one in outcomes if is_users_file(one[0][0])]
        self._sees_the_users_code |= bool(users)
        if not chances:
            return users, None
        # One move may not be enough, so a missed aim is usually kept.
        if aim is None or aim in outcomes or aim not in chances or sometimes(rng, 0.3):
            weights = [
                (20 if is_users_file(one[0][0]) else 1) / (1 + seen[one] + self._tried[one] / 3)
                for one in chances
            ]
            aim = self._aim = rng.choices(list(chances), weights)[0]
        self._tried[aim] += 1
        comparison = rng.choice(chances[aim])
        return users, _move(rng, self._batch.generator, problem, tape, comparison, aim[1])


def inputs(problem: Problem, domain: Domain) -> list[tuple[int, Q, bool]]:
    """(index, value, whether it must be whole) of the inputs, with k about as often as the rest."""
    instance, k, _ = problem
    if isinstance(instance, People):
        cells = [instance.buckets[row].row[name] for row, name in _numeric_cells(instance)]
        rest = [(exact(cell), type(cell) is int) for cell in cells]
    else:
        rest = [one for _, p, size in instance.buckets for one in ((p, False), (size, True))]
    others = [(index, *one) for index, one in enumerate(rest, start=1)]
    return [(0, k, domain.whole_budgets)] * (1 + len(rest) // 2) + others


def _numeric_cells(people: People) -> list[tuple[int, str]]:
    names = [name for name, values in people.columns.values.items() if values.numeric]
    return list(product(range(len(people.buckets)), names))


def _sign(value: Q) -> int:
    return (value > ZERO) - (value < ZERO)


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
    rng: Random, generator: Generator, problem: Problem, tape: Tape, one: Reading, sign: int
) -> Problem | None:
    """One step of Newton's method on one input; exact if the comparison is linear in it."""
    buckets = list(problem.instance.buckets)
    slopes = tape.slopes(one, 1 + 2 * len(buckets))
    movable = [index for index, slope in enumerate(slopes) if slope]
    rng.shuffle(movable)
    if slopes[0] and sometimes(rng, 0.5):
        movable.insert(0, 0)
    for index in movable[:4]:
        root = tape.probes[index].value - one.difference / slopes[index]
        whole = index % 2 == 0 and (index > 0 or generator.domain.whole_budgets)
        value = just_past(rng, root, sign * _sign(slopes[index]), whole)
        if (moved := with_input(rng, generator, problem, index, value)) is not None:
            return moved
    return None


def just_past(rng: Random, root: Q, direction: int, whole: bool) -> Q:
    if whole:
        above, below = math.floor(root) + 1, math.ceil(root) - 1
        return Q(above if direction > 0 else below if direction < 0 else round(root))
    if root.denominator > _LONGEST_DENOMINATOR:
        root = Q(round(root * 10**30), 10**30)
    scale = min(ONE, abs(root) or ONE)
    return root + direction * scale * (fraction(rng) / 10 if sometimes(rng, 0.15) else tiny(rng))


def with_input(
    rng: Random, generator: Generator, problem: Problem, index: int, value: Q
) -> Problem | None:
    instance, k, _ = problem
    if isinstance(instance, People):
        if index == 0:
            return Problem(instance, value)
        row, name = _numeric_cells(instance)[index - 1]
        cell = instance.columns.values[name].like(value)
        return None if cell is None else Problem(instance.edited(row, {name: cell}), k)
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
    moved = instance if rows == list(instance.buckets) else Instance.from_rows(rows)
    if k > moved.size:
        k = Q(math.floor(k * moved.size / instance.size))
    unchanged = moved == instance and k == problem.k
    fits = moved.size <= LARGEST_HINTED_BUCKET and domain.allows(moved)
    return Problem(moved, k) if fits and domain.allows_budget(moved, k) and not unchanged else None
