"""`chances`: how likely a rule is to pick each person of one table."""

import numbers
from typing import Any, Self, cast

from allocators import InputError, Rule
from allocators.allocation import budget
from allocators.numbers import is_whole
from axioms.chance import REPLAYS, global_state_restored
from axioms.chance.estimates import ERROR_BOUND
from axioms.core.people import People
from axioms.core.runs import Run
from axioms.core.wording import number
from axioms.judging.picking.runs import MOST_REPEATS, Drawing, Variation, with_limits
from axioms.judging.picking.selector import as_selector
from axioms.running.options import Options

MOST_DRAWS = 10**8


class Chances(tuple[Any, ...]):
    """Each person's chance, in row order: rationals if `exact`, and else intervals."""

    draws: int
    """How many were sampled; 0 if the chances are exact."""

    @classmethod
    def _of(cls, run: Run) -> Self:
        made = cls(run.shares)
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
    selector = as_selector(rule)
    if selector is None:
        raise InputError("chances takes a rule that picks people: wrap it in axioms.selects.")
    options = Options.read(selector, seed=seed)
    people = cast(People, options.population(rows))
    if not is_whole(places := budget(people, k)):
        raise InputError(f"A rule that picks people takes a whole number of them, not {k}.")
    for name, value, least in (("draws", draws, 1), ("most_paths", most_paths, 0)):
        if not (isinstance(value, numbers.Integral) and least <= int(value) <= MOST_DRAWS):
            raise InputError(f"{name} is a whole number from {least} to {MOST_DRAWS:,}: {value!r}.")
    drawing = Drawing(options.seed, int(most_paths), 1, variation=Variation.SEED)
    draw = selector.draw(people, int(places))
    with global_state_restored:
        run = drawing.run(draw, people, places)
        repeats = MOST_REPEATS if run.calls == 1 else REPLAYS
        if run.draws or not drawing.holds_up(draw, run, repeats):
            run = with_limits(drawing.sample(draw, people, places, int(draws), "test"), ERROR_BOUND)
    return Chances._of(run)
