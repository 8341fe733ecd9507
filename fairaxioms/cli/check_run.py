"""Running a check, a proof or a replay for a command, and what its reports come to."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from allocators import Instance
from fairaxioms.cli.checking import Request
from fairaxioms.cli.output import UNDECIDED, UNEXPECTED, progress_bar

if TYPE_CHECKING:
    from axioms import Report
    from fairaxioms.user_code.supervisor import Supervisor


class SearchSettings(NamedTuple):
    """What a search needs beyond the request."""

    effort: str
    instance: Instance | None = None
    k: str | None = None
    jobs: int = 1
    time_limit: float | None = None


def search(
    supervisor: "Supervisor", requests: Sequence[Request], settings: SearchSettings
) -> list["Report"]:
    """Each rule's report, in which a built-in rule is expected to do as it claims."""
    from axioms.running.options import default_timeout

    reports = []
    with progress_bar() as update:
        for request in requests:
            report = run(
                supervisor,
                _task,
                request,
                settings,
                update=partial(update, request.title),
                timeout=default_timeout(settings.instance),
                shrink=settings.instance is None,
                workers=settings.jobs != 1,
            )
            in_reach = (
                settings.instance is None and settings.time_limit is None and not request.narrowed
            )
            reports.append(with_claims(report, request.rule, required=in_reach))
            if report.interrupted:
                break
    return reports


def _task(
    observer: Any,
    progress: Callable[..., None],
    request: Request,
    settings: SearchSettings,
) -> "Report":
    from axioms.search.engine import Search

    effort, instance, k, jobs, time_limit = settings
    options = request.options(instance, effort=effort, jobs=jobs, time_limit=time_limit)
    hunt = Search(options, instance, k, observer)
    progress(0, 1, hunt.report(interrupted=True))
    return hunt.run(lambda done, total: progress(done, total, hunt.report(interrupted=True)))


def run(
    supervisor: "Supervisor",
    task: Callable[..., "Report"],
    request: Request,
    *arguments: Any,
    update: Callable[[int, int], None] = lambda done, total: None,
    timeout: float | None = None,
    shrink: bool = True,
    workers: bool = False,
) -> "Report":
    """Return `task(observer, progress, request, *arguments)`.

    It runs in a child if there is any code of the user's, or `workers` that must end with us. The
    task gives `observer` to its Examiner, and calls `progress(done, total, report_so_far)`.
    `timeout` is the default for one call.
    """
    from axioms.judging.examiner import DEFAULT_TIMEOUT
    from fairaxioms.user_code.loading import is_users
    from fairaxioms.user_code.reports import supervised_report
    from fairaxioms.user_code.watch import Limits

    if not (workers or any(map(is_users, request.code()))):
        return task(None, lambda done, total, report: update(done, total), request, *arguments)
    limits = Limits.of(request.timeout, timeout or DEFAULT_TIMEOUT)
    return supervised_report(
        supervisor, task, request, *arguments, limits=limits, update=update, shrink=shrink
    )


def with_claims(report: "Report", spec: str, *, required: bool) -> "Report":
    """Expect of a built-in rule what it claims.

    On one population or one shape a claimed violation need not show, so it is not `required`.
    """
    from fairaxioms.user_code.loading import built_in_rule

    first = report.results[0]
    if (rule := built_in_rule(first.rule if first.name.builtin else spec)) is None:
        return report
    required = required and first.name.builtin  # A wide gap's paradoxes can be out of reach.
    claims = {
        result.axiom: rule.breaks[result.axiom]
        for result in report
        if result.axiom in rule.breaks
        and not result.own_axiom
        and (required or result.status == "violated")
    }
    return report.expecting({**report.expected, **claims})


def exit_status(reports: Sequence["Report"]) -> int:
    shortfalls = {r.status for report in reports for r in report if not report.as_expected(r)}
    if shortfalls - {"unknown"}:
        return UNEXPECTED
    return 0 if all(report.ok for report in reports) else UNDECIDED


def as_json(reports: Sequence["Report"]) -> dict[str, Any]:
    parts = [report.to_dict() for report in reports]
    return parts[0] | {
        "format": max(part["format"] for part in parts),
        "ok": all(part["ok"] for part in parts),
        "interrupted": any(part["interrupted"] for part in parts),
        "results": [result for part in parts for result in part["results"]],
    }
