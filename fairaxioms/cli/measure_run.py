"""Measuring the rules that a command names. A user's code runs in a child that can be killed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from allocators import Instance
from fairaxioms.cli.checking import Request
from fairaxioms.cli.output import progress_bar

if TYPE_CHECKING:
    from axioms import Measurement, Measurements, Report
    from axioms.judging.examiner import Observer
    from fairaxioms.user_code.supervisor import Supervisor


class Job(NamedTuple):
    request: Request
    effort: str
    instance: Instance | None
    k: str | None
    people: int | None = None
    curves: bool = False
    only: Sequence[str] = ()  # Of the request's axioms, if not all.


def measure_all(supervisor: "Supervisor", jobs: Sequence[Job]) -> "list[Measurements]":
    """In order. After Ctrl-C the later rules are left out."""
    found = []
    with progress_bar() as update:
        for job in jobs:
            found.append(_supervised(supervisor, job, partial(update, job.request.title)))
            if found[-1].interrupted:
                break
    return found


def sizes_of(supervisor: "Supervisor", job: Job, report: "Report") -> "Sequence[Measurement]":
    """For an audit's page: the measurements of the axioms that the audit found violated."""
    violated = [result.axiom for result in report if result.status == "violated"]
    if job.instance is None or report.interrupted or not violated:
        return ()
    return measure_all(supervisor, [job._replace(only=violated)])[0].results


def _supervised(
    supervisor: "Supervisor", job: Job, update: Callable[[int, int], None]
) -> "Measurements":
    from axioms.judging.faults import RuleFault
    from axioms.measuring.report import renamed, stopped_by
    from axioms.running.options import default_timeout
    from fairaxioms.user_code.loading import is_users
    from fairaxioms.user_code.reports import fatal_error
    from fairaxioms.user_code.watch import Limits

    known: list[Measurements] = []

    def on_progress(done: int, total: int, so_far: "Measurements | None") -> None:
        known.extend([] if so_far is None else [so_far])
        update(done, total)

    request = job.request
    if not any(map(is_users, request.code())):
        return _task(None, on_progress, job)
    limits = Limits.of(request.timeout, default_timeout(job.instance))
    limits = limits._replace(between_calls=limits.load)
    try:
        found = supervisor.run(
            _task, job, code=request.code(), limits=limits, on_progress=on_progress
        )
    except RuleFault as fault:
        found = stopped_by(known[-1], fatal_error(request.name(), fault))
    except KeyboardInterrupt:
        if not known:
            raise
        found = known[-1]
    return renamed(found, request.name()) if is_users(request.rule) else found


def _task(observer: "Observer | None", progress: Callable[..., None], job: Job) -> "Measurements":
    from axioms.measuring.engine import Measuring

    options = job.request.options(job.instance, effort=job.effort)
    if job.only:
        known = options.suited_to(random=True, sampled=False).axioms
        options = replace(
            options, axioms=tuple(a for a in known if a.name in job.only), by_default=False
        )
    measuring = Measuring(options, job.instance, job.k, job.people, observer, curves=job.curves)
    sent = -1

    def tell(done: int, total: int) -> None:
        # Results hold whole populations, so they travel only when there is a new one.
        nonlocal sent
        news, sent = measuring.finished > sent, measuring.finished
        progress(done, total, measuring.report(interrupted=True) if news else None)

    tell(0, 1)
    return measuring.run(tell)
