"""Running jobs under the supervisor, so that there is a report even if the rule takes its process
down."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from axioms import Measurement, Report
from axioms.sessions import HANG, SECONDS_TO_SHRINK, RuleFault
from fairaxioms.jobs.sessions import CheckJob, Job, MeasureJob, R
from fairaxioms.jobs.supervisor import Supervisor, ignore
from fairaxioms.jobs.watch import FatalFault, LostChildError, Timeouts

_SECONDS_FOR_A_CANDIDATE = 0.3


def run_jobs(
    supervisor: Supervisor,
    jobs: Sequence[Job[R]],
    on_progress: Callable[[str, int, int], None] = ignore,
    on_news: Callable[[R | None, R], None] = ignore,
) -> list[R]:
    """The report of each job, in order. After Ctrl-C the later jobs are left out.

    `on_progress` gets the rule's title, the steps done and the steps in all. Whenever a job knows
    more than it did, `on_news` gets its last report, if there was one, and its new one.
    """
    reports = []
    for job in jobs:
        reports.append(job.finish(_run(supervisor, job, on_progress, on_news)))
        if reports[-1].interrupted:
            break
    return reports


def measure_violations(
    supervisor: Supervisor,
    audit: CheckJob,
    report: Report,
    on_progress: Callable[[str, int, int], None] = ignore,
) -> Sequence[Measurement]:
    """How often and how badly the rule breaks the axioms that an audit found violated."""
    violated = [result.axiom for result in report if result.status == "violated"]
    if audit.instance is None or report.interrupted or not violated:
        return ()
    job = MeasureJob(audit.request, audit.instance, audit.k, only=violated)
    return run_jobs(supervisor, [job], on_progress)[0].results


def _run(
    supervisor: Supervisor,
    job: Job[R],
    on_progress: Callable[[str, int, int], None],
    on_news: Callable[[R | None, R], None],
) -> R:
    request, known = job.request, job.unstarted()
    limits = Timeouts.of(request.options.get("timeout"), job.default_timeout)

    def receive(done: int, total: int, news: R | None) -> None:
        nonlocal known
        if news is not None:
            earlier, known = known, news
            on_news(earlier, job.finish(news))
        on_progress(request.title, done, total)

    try:
        try:
            # Workers are started from a child, so that they end when the command does.
            report: R = supervisor.run(
                _perform,
                job,
                code=request.code(),
                limits=limits,
                on_progress=receive,
                always_in_child=job.has_workers,
            )
            return report
        except FatalFault as fault:
            if (before := known) is None:
                raise
            known = job.with_fault(before, fault)  # Ctrl-C during the shrinking must not lose it.
            if not job.shrinks_faults:
                return known
            return job.with_fault(before, _shrink(job, fault, limits))
    except KeyboardInterrupt:
        if known is None:
            raise
        return replace(known, interrupted=True)


def _perform(observer: Any, progress: Callable[..., None], job: Job[R]) -> R:
    session = job.session(observer)
    sent: R | None = None

    def tell(done: int, total: int) -> None:
        # A report can hold whole populations, so it is sent only when it has changed.
        nonlocal sent
        report = session.report(interrupted=True)
        progress(done, total, None if report == sent else report)
        sent = report

    tell(0, 1)
    return session.run(tell)


def _shrink(job: Job[R], fault: FatalFault, limits: Timeouts) -> FatalFault:
    """A child shrinks the fault until a smaller input kills it; the next goes on from that one."""

    supervisor = Supervisor(quiet=True)

    def fatal(start: RuleFault, seconds: float, *, smaller: bool) -> FatalFault | None:
        within = limits._replace(call=seconds, grace=0, task=SECONDS_TO_SHRINK + seconds)
        try:
            supervisor.run(_try_fault, job, start, smaller, code=job.request.code(), limits=within)
        except FatalFault as again:
            return again if again.kind == fault.kind else None
        except LostChildError:
            pass
        return None

    if not job.request.code():
        return fault  # Without a child of its own, another try could end this process.
    smallest, deadline = fault, time.monotonic() + SECONDS_TO_SHRINK
    with supervisor:
        while time.monotonic() < deadline:
            found = fatal(smallest, min(limits.call, _SECONDS_FOR_A_CANDIDATE), smaller=True)
            if found is None:
                break
            smallest = found
        if fault.kind == HANG and smallest is not fault:
            # The candidates had only a short wait, so the last one must hang for the whole of it.
            return fatal(smallest, limits.call, smaller=False) or fault
    return smallest


def _try_fault(
    observer: Any, progress: object, job: Job[R], fault: RuleFault, smaller: bool
) -> None:
    job.try_fault(observer, fault, smaller=smaller)
