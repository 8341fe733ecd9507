"""`chances`: how likely a rule is to pick each person of one table."""

import numbers
from collections.abc import Callable
from typing import Any, Self, cast

from allocators import InputError, Rule
from axioms.core.intervals import Interval, bounds
from axioms.core.runs import Problem, Run
from axioms.core.wording import number
from axioms.options import read_options
from axioms.subjects.chance.estimates import ERROR_BOUND
from axioms.subjects.chance.paths import REPLAYS
from axioms.subjects.chance.seeding import global_state_restored
from axioms.subjects.drawing import MOST_REPEATS, Drawing, DrawingKind, Variation
from axioms.subjects.faults import SKIPPED, RuleFault
from axioms.subjects.subject import SharingKind

MOST_DRAWS = 10**8


class Chances(tuple[Any, ...]):
    """Each person's chance, in row order: rationals if `exact`, and else intervals."""

    draws: int
    """How many were sampled; 0 if the chances are exact."""

    @classmethod
    def _of(cls, run: Run) -> Self:
        made = cls([Interval(*bounds(one)) for one in run.shares] if run.draws else run.shares)
        made.draws = run.draws
        return made

    @property
    def exact(self) -> bool:
        return not self.draws

    def __repr__(self) -> str:
        how = f"from {self.draws:,} draws" if self.draws else "exact"
        return f"Chances([{', '.join(map(number, self))}], {how})"


def chances(
    rule: Rule,
    rows: object,
    k: object,
    *,
    draws: int = 10_000,
    most_paths: int = 10_000,
    seed: int = 0,
) -> Chances:
    """The chance that a rule made with `selects` picks each of `rows`, dicts or a frame.

    They are exact if the rule's random choices can be followed along at most `most_paths` paths.
    Otherwise it is run `draws` times, and each chance is an interval with `low` and `high`. The
    intervals all hold the true chances, but for one call in a million.
    """
    options = read_options(rule, seed=seed)
    if not (kind := options.kind).declared_by:
        raise InputError("chances takes a rule that picks people: wrap it in axioms.selects.")
    population = kind.read(rows)
    problem = Problem(population, kind.budget(population, k))
    kind, _ = kind.studied(_unless_it_fails, population)
    if not isinstance(kind, DrawingKind):
        return Chances._of(Run(population, problem.k, cast(SharingKind, kind).answer(problem)[0]))
    for name, value, least in (("draws", draws, 1), ("most_paths", most_paths, 0)):
        if not (isinstance(value, numbers.Integral) and least <= int(value) <= MOST_DRAWS):
            raise InputError(f"{name} is a whole number from {least} to {MOST_DRAWS:,}: {value!r}.")
    drawing = Drawing(kind, options.seed, int(most_paths), variation=Variation.SEED)
    draw = kind.draw(problem)
    with global_state_restored:
        run = drawing.run(draw, problem)
        if not (run and drawing.holds_up(draw, run, MOST_REPEATS if run.calls == 1 else REPLAYS)):
            run = drawing.with_limits(
                drawing.sample(draw, problem, int(draws), "test"), ERROR_BOUND
            )
    return Chances._of(run)


def _unless_it_fails(problem: Problem, function: Callable[..., Any], *arguments: object) -> Any:
    """For an experiment. The caller sees the rule's own exception when the real call raises it."""
    try:
        return function(*arguments)
    except Exception as error:
        raise RuleFault(problem, SKIPPED, str(error)) from None
