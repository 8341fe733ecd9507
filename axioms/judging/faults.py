"""A rule that fails to give an answer."""

import traceback
from typing import Any

from allocators.errors import UnknownGroupError
from axioms.core.ownership import is_checkers_file
from axioms.core.runs import Problem
from axioms.judging.answers import BadAnswerError
from axioms.judging.watchdog import Hang

HANG = "hang"
CRASH = "crash"  # Only a supervisor in another process can see one.
UNREPEATABLE = "unrepeatable"


class RuleFault(Exception):
    """The rule raised, exited, hung, was not repeatable or returned nonsense on `problem`.

    Two faults of the same `kind` are taken to be one bug.
    """

    def __init__(self, problem: Problem, kind: Any, reason: str, trace: str | None = None) -> None:
        super().__init__(problem, kind, reason, trace)
        self.problem, self.kind, self.reason, self.trace = problem, kind, reason, trace

    def __str__(self) -> str:
        return self.reason


def hang_reason(timeout: float) -> str:
    return (
        f"The rule did not answer within {timeout:g} s. If it is only slow, raise the timeout "
        "or narrow the domain."
    )


def fault_from(error: BaseException, problem: Problem, timeout: float) -> RuleFault:
    """Describe what a call raised, with the rule's own frames as the traceback."""
    if isinstance(error, BadAnswerError):
        return RuleFault(problem, type(error).__name__, str(error))
    detail = traceback.TracebackException.from_exception(error)
    frames = [frame for frame in detail.stack if not is_checkers_file(frame.filename)]
    detail.stack = traceback.StackSummary.from_list(frames)
    if isinstance(error, Hang):
        where = "".join(["It was stopped here:\n", *detail.stack.format()]) if frames else None
        return RuleFault(problem, HANG, hang_reason(timeout), where)
    summary = "".join(detail.format_exception_only()).strip()
    if isinstance(error, SystemExit):
        reason = f"The rule tried to exit the program ({summary})."
    else:
        reason = f"The rule raised {summary}"
    unknown_to_rule = isinstance(error, KeyError) and any(
        key in problem.instance.groups for key in error.args[:1]
    )
    if unknown_to_rule or isinstance(error, UnknownGroupError):
        reason = reason.removesuffix(".")
        reason += ". If it looks groups up by name, give it Domain(labels=[...]) or --label."
    if isinstance(error, TypeError) and "mpq" in summary and "integer" in summary:
        reason += ". Sizes and k are rationals: use int(k), with Domain(whole_budgets=True)."
    place = (frames[-1].filename, frames[-1].lineno) if frames else None
    return RuleFault(problem, (type(error).__name__, place), reason, "".join(detail.format()))
