"""`check --generalize`: a family for each violation that a check has found."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from allocators import InputError
from allocators.errors import require
from allocators.labels import printable
from axioms import Report, Result
from axioms.reporting import Document
from axioms.sessions import Observer, RuleFault
from fairaxioms.jobs.requests import Request
from fairaxioms.jobs.supervisor import Supervisor
from fairaxioms.jobs.watch import Timeouts


class ShownFamily(NamedTuple):
    """What is printed of a result's family, which needs none of the user's code."""

    document: Document = ()
    family: dict[str, Any] | None = None
    reason: str | None = None
    """Why a violation has none."""


def require_libraries() -> None:
    for module in ("sympy", "z3"):
        require(module, "proofs")


def find_families(
    supervisor: Supervisor,
    requests: Sequence[Request],
    reports: Sequence[Report],
    on_progress: Callable[[str, int, int], None],
) -> list[ShownFamily]:
    """One for each result of the reports, in order. Ctrl-C loses only the families to come."""
    pairs = [(ask, one) for ask, report in zip(requests, reports, strict=False) for one in report]
    shown, interrupted = list[ShownFamily](), any(report.interrupted for report in reports)
    for request, result in pairs:
        if result.status != "violated":
            shown.append(ShownFamily())
            continue
        reason = "Interrupted."
        try:
            if not interrupted:
                on_progress(f"generalizing {result.axiom}", len(shown), len(pairs))
                limits, code = Timeouts.of(request.options.get("timeout")), request.code()
                shown.append(supervisor.run(_task, request, result, code=code, limits=limits))
                continue
        except KeyboardInterrupt:
            interrupted = True
        except (InputError, RuleFault) as error:
            reason = error.reason if isinstance(error, RuleFault) else str(error)
        words = f"No family was found for {printable(result.rule)} and {result.axiom}. {reason}"
        shown.append(ShownFamily([words], None, reason))
    return shown


def _task(
    observer: Observer | None, progress: object, request: Request, result: Result
) -> ShownFamily:
    from axioms.generalizing import generalize_observed

    rule, given = request.load_rule(), request.keywords()
    options = {name: given.get(name) for name in ("domain", "time_limit", "timeout")}
    found = generalize_observed(rule, result, given.get("axioms", ()), options, observer)
    return ShownFamily(found.document(), found.to_dict())
