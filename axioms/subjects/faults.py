"""A rule that fails to give an answer."""

import dis
import traceback
from textwrap import indent
from typing import Any

from axioms.core.kind import Declared, Kind
from axioms.core.ownership import is_checkers_file
from axioms.core.preconditions import UnmetAssumptionError
from axioms.core.runs import Problem
from axioms.subjects.answers import BadAnswerError
from axioms.subjects.watchdog import Hang

HANG = "hang"
CRASH = "crash"  # Only a supervisor in another process can see one.
BAD_ANSWER = "bad answer"
UNREPEATABLE = "unrepeatable"
SKIPPED = "skipped"  # No fault of the rule's: the problem is not one that it was meant for.

_RAISE = dis.opmap["RAISE_VARARGS"]


class OutOfTime(BaseException):
    """The check's time limit has passed, so the rule is not called again."""


class RuleFault(Exception):
    """The rule raised, exited, hung, was not repeatable or returned nonsense on `problem`.

    Two faults of the same `kind` are taken to be one bug.
    """

    axiom: str | None = None  # Whose second run it was; None for a first run.
    lead: str = ""  # What to say before the reason, however the problem is shrunk.
    seed: int | None = None  # Of the draw, if the rule is random.

    def __init__(self, problem: Problem, kind: Any, reason: str, trace: str | None = None) -> None:
        super().__init__(problem, kind, reason, trace)
        self.problem, self.kind, self.reason, self.trace = problem, kind, reason, trace

    @property
    def is_local(self) -> bool:
        """Whether the rule merely failed on this problem, and can still be judged on others."""
        return self.kind not in (HANG, CRASH, UNREPEATABLE)

    def show_output(self, printed: str) -> None:
        """Put what the failing call printed or logged before its traceback."""
        if printed and self.kind != SKIPPED:
            self.trace = f"It printed or logged:\n{indent(printed, '  ')}\n{self.trace or ''}"

    def __str__(self) -> str:
        return self.reason


def hang_reason(timeout: float) -> str:
    return (
        f"The rule did not answer within {timeout:g} s. If it is only slow, raise the timeout "
        "or narrow the domain."
    )


def fault_from(error: BaseException, problem: Problem, timeout: float, kind: Kind) -> RuleFault:
    """Describe what a call raised, with the rule's own frames as the traceback."""
    if isinstance(error, UnmetAssumptionError):
        return RuleFault(problem, SKIPPED, str(error))
    if isinstance(error, BadAnswerError):
        return RuleFault(problem, BAD_ANSWER, str(error))
    if isinstance(error, kind.refuses):
        return RuleFault(problem, SKIPPED, f"The rule refused this input: {type(error).__name__}.")
    detail = traceback.TracebackException.from_exception(error)
    frames = [frame for frame in detail.stack if not is_checkers_file(frame.filename)]
    detail.stack = traceback.StackSummary.from_list(frames)
    _unchain(error, detail)
    if isinstance(error, Hang):
        where = "".join(["It was stopped here:\n", *detail.stack.format()]) if frames else None
        return RuleFault(
            problem, HANG, f"{hang_reason(timeout)} {error}".strip(), None if error.args else where
        )
    summary = "".join(detail.format_exception_only()).strip()
    if isinstance(error, SystemExit):
        reason = f"The rule tried to exit the program ({summary})."
    else:
        reason = f"The rule raised {summary}"
    if hint := kind.advice(error, problem.population) or _about_refusing(error, kind):
        reason = f"{reason.removesuffix('.')}. {hint}"
    place = (frames[-1].filename, frames[-1].lineno) if frames else None
    return RuleFault(problem, (type(error).__name__, place), reason, "".join(detail.format()))


def _about_refusing(error: BaseException, kind: Kind) -> str:
    """Only for an error that a `raise` statement meant, and that is not typical of a slip."""
    slips = LookupError, TypeError, AttributeError, NameError, ArithmeticError, ImportError
    if not (isinstance(kind.rule, Declared) and isinstance(error, Exception)):
        return ""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None or isinstance(error, slips):
        return ""
    code, name, home = last.tb_frame.f_code, type(error).__name__, type(error).__module__
    if is_checkers_file(code.co_filename) or code.co_code[last.tb_lasti] != _RAISE:
        return ""
    dotted = name if home == "builtins" or home.startswith("_") else f"{home}.{name}"
    return f"If that is how it turns a problem down, set refuses={name} or --refuses {dotted}."


def _unchain(error: BaseException, detail: traceback.TracebackException) -> None:
    """Leave out an earlier fault that the checker was handling when it called the rule again."""
    earlier = error.__cause__ or error.__context__
    shown = detail.__cause__ or detail.__context__
    if isinstance(earlier, RuleFault):
        detail.__suppress_context__ = True
    elif earlier and shown:
        _unchain(earlier, shown)
