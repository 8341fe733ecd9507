"""A first look at the rule: small problems, and whether its work grows with the people."""

import sys
import tracemalloc
from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

from allocators import Instance, Q
from axioms.core.domain import Domain
from axioms.core.runs import Problem
from axioms.generation.generator import Generator
from axioms.judging.examiner import Examiner
from axioms.judging.faults import HANG, OutOfTime, RuleFault

_MOST_LINES = 1_000_000


def small_problems(domain: Domain, count: int = 40) -> list[Problem]:
    small = domain.capped(domain.fewest + 8)
    generator, rng = Generator(small, floats=True, large=False), Random(0)
    instances = sorted((generator.instance(rng) for _ in range(count)), key=lambda one: one.size)
    # Plain budgets first: a rule that kills the process is reported on the input that did it.
    plain = [Problem(instance, Q(instance.size // 2)) for instance in instances[:5]]
    return plain + [Problem(one, generator.budget(rng, one)) for one in instances[5:]]


class Affordable(NamedTuple):
    """Caps on the people in an instance: for most cases, and for a few."""

    usually: int
    at_most: int


def affordable_people(examiner: Examiner, instance: Instance) -> Affordable | None:
    """Caps for a rule that works person by person, and would take hours on millions.

    Work is counted in lines run and bytes held, not in seconds, so the answer is repeatable.
    """

    def cost(measure: Callable[[Callable[[], object]], int], people: int) -> int:
        factor = people // instance.size + 1
        larger = Instance._of(b._replace(size=b.size * factor) for b in instance.buckets)
        return min(
            measure(lambda: examiner.run(Problem(larger, Q(larger.size // 2)))) for _ in range(2)
        )

    try:
        for measure, noise, caps in (
            (_lines_run, 500, Affordable(200, 5_000)),
            (_bytes_held, 4_000, Affordable(2_000, 100_000)),
        ):
            # Two rises, since a rule that merely switches method at some size makes only one.
            few, more, most = (cost(measure, people) for people in (0, 1_500, 4_500))
            uncounted = measure is _lines_run and more > _MOST_LINES
            if uncounted or (more > few + noise and most > more + noise):
                worse_than_linear = uncounted or most > 5 * more
                return Affordable(200, 200) if worse_than_linear else caps
    except RuleFault as fault:
        if fault.kind == HANG:
            raise
    except OutOfTime:
        return Affordable(200, 200)
    return None


class _Enough(BaseException):
    """Ends a count of lines that is already telling."""


def _lines_run(call: Callable[[], object]) -> int:
    lines, outer = 0, sys.gettrace()

    def count(*event: object) -> Any:
        nonlocal lines
        lines += 1
        if lines > _MOST_LINES:
            raise _Enough
        return count

    sys.settrace(count)
    try:
        call()
    except (RuleFault, _Enough):
        if lines <= _MOST_LINES:
            raise
    finally:
        sys.settrace(outer)
    return lines


def _bytes_held(call: Callable[[], object]) -> int:
    already = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        call()
        return tracemalloc.get_traced_memory()[1] - before
    finally:
        if not already:
            tracemalloc.stop()
