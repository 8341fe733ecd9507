"""A smaller input on which the rule fails in the same way."""

import time
from dataclasses import replace

from axioms.core.change import NO_CHANGE
from axioms.core.runs import Case, Problem
from axioms.engine.shrinker import Shrinker
from axioms.subjects.faults import BAD_ANSWER, HANG, UNREPEATABLE, RuleFault
from axioms.subjects.subject import REPEATS, Subject

SECONDS_TO_SHRINK = 4.0
"""For a fault that is costly to repeat: a hang, or the end of the process."""


def shrink_fault(subject: Subject, fault: RuleFault) -> RuleFault:
    def failure(prober: Subject, case: Case) -> RuleFault | None:
        try:
            run = prober.run(Problem(case.population, case.k))
            for _ in range(REPEATS if fault.kind == UNREPEATABLE else 0):
                prober.repeat(run)
        except RuleFault as again:
            return again
        return None

    def still_fails(case: Case) -> bool:
        again = failure(prober, case)
        shrinker.budget.spend(subject.kind.call_cost(case.population))
        if fault.kind == HANG and time.monotonic() > deadline:
            shrinker.stop()
        if again is not None and again.kind == HANG != fault.kind:
            shrinker.stop()
        if again is None or again.kind != fault.kind or advice not in again.reason:
            return False
        seen.append(again)
        return True

    # Waiting out every hang would take minutes, so candidates get a short timeout, and only the
    # last one the full wait.
    brief = min(subject.timeout, 0.1) if fault.kind == HANG else subject.timeout
    # A smaller input must still show what the author may have meant.
    advice = fault.reason.partition(". If ")[2].partition(". ")[0] * (fault.kind == BAD_ANSWER)
    deadline, seen = time.monotonic() + SECONDS_TO_SHRINK, [fault]
    start = Case(fault.problem.population, fault.problem.k)
    shrinker = Shrinker(subject, start, NO_CHANGE, still_fails)
    prober = replace(subject, timeout=brief)
    smallest = shrinker.shrink()
    if fault.kind != HANG or smallest is start:
        return seen[-1]
    confirmed = failure(subject, smallest)
    return confirmed if confirmed is not None and confirmed.kind == HANG else fault
