"""Whether a rule's work grows with the people, so that millions of them would take hours."""

import tracemalloc
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple, TypeAlias

from allocators import Instance, Q
from axioms.core.runs import Problem, Run
from axioms.subjects.faults import HANG, OutOfTime, RuleFault
from axioms.subjects.tracing import Tracer

_MOST_LINES = 1_000_000

_Run: TypeAlias = Callable[[Problem, Tracer | None], Run]


class Affordable(NamedTuple):
    """Caps on the people in an instance: for most cases, and for a few."""

    usually: int
    at_most: int


def affordable_people(run: _Run, instance: Instance) -> Affordable | None:
    """Work is counted in lines run and bytes held, not in seconds, so the answer is repeatable."""

    def cost(measure: Callable[[_Run, Problem], int], people: int) -> int:
        larger, _ = instance.scaled(Q(people // instance.size + 1))
        return min(measure(run, Problem(larger, Q(larger.size // 2))) for _ in range(2))

    try:
        for measure, noise, caps in (
            (_lines_run, 500, Affordable(200, 5_000)),
            (_bytes_held, 4_000, Affordable(2_000, 100_000)),
        ):
            few, more = cost(measure, 0), cost(measure, 1_500)
            if measure is _lines_run and more > _MOST_LINES:
                return Affordable(200, 200)
            # Two rises, since a rule that merely switches method at some size makes only one.
            if more > few + noise and (most := cost(measure, 4_500)) > more + noise:
                return Affordable(200, 200) if most > 5 * more else caps
    except RuleFault as fault:
        if fault.kind == HANG:
            raise
    except OutOfTime:
        return Affordable(200, 200)
    return None


class _Enough(BaseException):
    """Ends a count of lines that is already telling."""


class _LineCounter(Tracer):
    def entering(self, frame: FrameType, event: str, argument: object) -> Any:
        self.steps += 1
        if self.steps > _MOST_LINES:
            raise _Enough
        return self.entering


def _lines_run(run: _Run, problem: Problem) -> int:
    counter = _LineCounter()
    try:
        run(problem, counter)
    except (RuleFault, _Enough):
        if counter.steps <= _MOST_LINES:
            raise
    return counter.steps


def _bytes_held(run: _Run, problem: Problem) -> int:
    already = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        run(problem, None)
        return tracemalloc.get_traced_memory()[1] - before
    finally:
        if not already:
            tracemalloc.stop()
