"""Whether a rule's work grows with k or with the sizes, as it does if seats go one at a time.

Work is the lines of Python that a call runs and the memory that it takes, so a rule gets the same
limits on every machine. The clock decides only for a long loop in compiled code.
"""

import math
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from types import FrameType
from typing import Any, TypeVar

from axioms.core.runs import Problem, Run
from axioms.core.wording import listing
from axioms.kinds.seats.domain import SeatDomain
from axioms.subjects.faults import HANG, SKIPPED, UNREPEATABLE, OutOfTime, RuleFault
from axioms.subjects.tracing import MOST_STEPS, TraceFunction, Tracer

T = TypeVar("T")

FEW_SEATS, FEW_SEATS_BY_LOT, SMALL_SIZES = 500, 50, 500

_SCALES = (2**10, 2**16, 2**22, 2**25)
_SHAPES = ((17, 5, 11), (3, 29, 13, 7), (23, 3, 5, 19, 7, 13, 11))
_SLOW_SECONDS = 0.1


class _Work(Tracer):
    words = seconds = 0.0

    def call(self, function: Callable[[], T]) -> T:
        ours = not tracemalloc.is_tracing()
        tracemalloc.start()
        tracemalloc.reset_peak()
        held, start = tracemalloc.get_traced_memory()[0], time.thread_time()
        try:
            return super().call(function)
        finally:
            self.words = (tracemalloc.get_traced_memory()[1] - held) / 8
            self.seconds = time.thread_time() - start
            if ours:
                tracemalloc.stop()

    def entering(self, frame: FrameType, event: str, argument: Any) -> TraceFunction:
        self.step()
        return self.entering

    def exceeds(self, other: "_Work", scale: int) -> bool:
        """The margin lets work grow with the logarithm, as that of a bisection does."""
        margin = 16 * math.sqrt(scale)
        more = max(self.steps - other.steps, self.words - other.words)
        slow = self.seconds > _SLOW_SECONDS + 10 * other.seconds
        return more > margin or self.steps > MOST_STEPS or slow


def draws_lots(run: Callable[..., Run], problems: Iterable[Problem]) -> bool:
    for problem in problems:
        with suppress(RuleFault, OutOfTime):  # The search meets a failure again.
            if run(problem).calls > 1:
                return True
    return False


def limited(
    domain: SeatDomain, run: Callable[..., Run], *, lots: bool, program: bool
) -> tuple[SeatDomain, str]:
    """The domain with the limits that the rule needs, and those limits in words."""
    domain, limits, causes = copy(domain), [], []
    open_ended = domain.sizes.most is None and domain.max_people is None
    if open_ended and (lots or (not program and _grows(run, _larger_sizes(domain)))):
        domain.largest_size = domain.sizes.least - 1 + SMALL_SIZES
        limits.append(f"sizes up to {domain.largest_size:,}")
        causes.append("the sizes")
    domain.takes_large_sizes = not limits
    if domain.budgets.most is None and (lots or program or _grows(run, _more_seats(domain))):
        needed = max(domain.budgets.least, domain.minimum * max(10, domain.groups.least))
        domain.most_seats = needed + (FEW_SEATS_BY_LOT if lots else FEW_SEATS)
        limits.append(f"k up to {domain.most_seats:,}")
        causes.append("k")
    whose = "a program's work may grow" if program else "the rule's work grows"
    cause = "the rule draws lots" if lots else f"{whose} with {listing(causes)}"
    return domain, f", with {listing(limits)} since {cause}" * bool(limits)


def _problem(domain: SeatDomain, shape: Iterable[int], factor: int, more_seats: int) -> Problem:
    sizes = [size * factor + 1 for size in shape]
    sizes += range(2, domain.groups.least + 2)
    parties = domain.named(domain.fitted(sizes[: domain.groups.clip(len([*shape]))]))
    return domain.with_spare_seats(parties, more_seats)


def _larger_sizes(domain: SeatDomain) -> Iterator[list[Problem]]:
    for shape in _SHAPES:
        yield [_problem(domain, shape, scale, 7) for scale in (1, *_SCALES)]


def _more_seats(domain: SeatDomain) -> Iterator[list[Problem]]:
    """The sizes grow too, since many rules refuse more seats than people. In the last ladder, two
    parties' quotas stay below one."""
    for shape in _SHAPES:
        yield [_problem(domain, shape, scale, scale + 7) for scale in (1, *_SCALES)]
    yield [_problem(domain, (0, 0, n // 2, n // 2), 1, n) for n in (8, *_SCALES)]


def _grows(run: Callable[..., Run], ladders: Iterable[list[Problem]]) -> bool:
    """True also if the rule turned every ladder down, since nothing is then known."""
    known = False
    for first, *others in ladders:
        try:
            run(first)  # What the rule imports or caches is no part of its work.
            run(first, usual := _Work())
            for scale, problem in zip(_SCALES, others, strict=True):
                run(problem, work := _Work())
                if work.exceeds(usual, scale):
                    return True
            known = True
        except OutOfTime:
            return True
        except RuleFault as fault:
            if fault.kind == UNREPEATABLE or (fault.kind == HANG and fault.problem is first):
                raise
            if fault.kind == HANG:
                return True
            known |= fault.kind != SKIPPED and fault.problem is not first
    return not known
