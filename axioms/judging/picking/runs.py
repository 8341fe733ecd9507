"""From the draws of a rule that picks people to each person's chance."""

from collections.abc import Mapping

from allocators import Q
from allocators.numbers import ONE, ZERO
from axioms.chance.luck import Draw, Luck, seeded
from axioms.chance.paths import exact_outcomes
from axioms.core.people import People, Shares
from axioms.core.preconditions import assume
from axioms.core.runs import Pick, Run
from axioms.judging.answers import DOUBLE

MOST_PATHS = 1_000


def run_draws(draw: Draw[tuple[int, ...]], people: People, k: Q) -> Run:
    winners, used_luck = seeded(draw, 0)
    if not used_luck:
        return _run(people, k, {winners: ONE})
    calls = 1

    def counted(luck: Luck) -> tuple[int, ...]:
        nonlocal calls
        calls += 1
        return draw(luck)

    outcomes = exact_outcomes(counted, MOST_PATHS, repeats=0)
    assume(outcomes is not None)
    assert outcomes is not None
    run = _run(people, k, outcomes)
    run.roundoff, run.calls = DOUBLE if outcomes.rounded else ZERO, calls
    return run


def _run(people: People, k: Q, outcomes: Mapping[tuple[int, ...], Q]) -> Run:
    shares = [ZERO] * len(people.buckets)
    odd: dict[tuple[int, bool], Pick] = {}
    for winners, chance in outcomes.items():
        different = set(winners)
        for position in different:
            shares[position] += chance
        if not len(winners) == len(different) == k:
            how = f" in a draw whose chance is {chance}" if chance < 1 else ""
            odd.setdefault((len(different), len(different) < len(winners)), Pick(winners, how))
    return Run(people, k, Shares._of(people, shares), odd_picks=tuple(odd.values()))
