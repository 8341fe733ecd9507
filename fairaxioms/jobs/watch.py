"""Waiting for a child's answer, and saying what happened if none comes."""

import math
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple, Self

from allocators import InputError
from axioms import Counterexample
from axioms.sessions import (
    CRASH,
    DEFAULT_TIMEOUT,
    HANG,
    Child,
    ChildEndedError,
    RuleFault,
    hang_reason,
)
from fairaxioms.jobs.call_log import CallLog, Moment

_POLL = 0.05
_GRACE = 1.5  # The child's own timer gets the first chance: it gives a better traceback.
_SECONDS_TO_STOP = 2.0
_SECONDS_TO_LOAD, _LEAST_SECONDS_TO_LOAD = 30.0, 5.0
_LOOKS = 5


class LostChildError(InputError):
    """The user's code hung or ended its process, and not in a call that a subject noted."""


class FatalFault(RuleFault):
    """A call that hung or ended its process. The subject died with it, so this holds its input."""

    counterexample: Counterexample


class Timeouts(NamedTuple):
    """Seconds for each part of a task."""

    call: float = math.inf
    grace: float = _GRACE  # Beyond `call`, before the child is killed.
    load: float = math.inf
    between_calls: float = math.inf  # In the user's other code, such as an axiom.
    task: float = math.inf

    @classmethod
    def of(cls, timeout: float | None, default: float = DEFAULT_TIMEOUT) -> Self:
        """From --timeout. Even a quick rule may import a large library, so loading has longer."""
        if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
            raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}.")
        call = default if timeout is None else timeout
        load = max(call, _SECONDS_TO_LOAD if timeout is None else _LEAST_SECONDS_TO_LOAD)
        return cls(call, load=load, between_calls=load)


@dataclass
class TaskWatch:
    """One task in progress. `files` are the user's, and `subject` starts a sentence about them."""

    child: Child
    log: CallLog
    files: Sequence[str]
    limits: Timeouts
    on_progress: Callable[..., None]
    subject: str
    _started: float = math.inf
    _since: dict[Moment, float] = field(default_factory=dict)

    def answer(self, deadline: float = math.inf) -> tuple[str, Any]:
        """("done", result) or ("raised", error). Raises if the child is of no further use."""
        while time.monotonic() < deadline:
            try:
                kind, content = self.child.receive(_POLL)
            except TimeoutError:
                self._look_for_a_hang()
                continue
            except ChildEndedError as ending:
                raise self._death(f" ({ending})") from None
            if kind == "started":
                self._started = time.monotonic()
            elif kind == "progress":
                self._since = {at: since for at, since in self._since.items() if at.in_call}
                self.on_progress(*content)
            elif kind == "crashed":
                raise self._death("", content)
            else:
                return kind, content
        raise TimeoutError

    def answer_to_interrupt(self) -> tuple[str, Any]:
        """What the task has so far, if it says so promptly."""
        with suppress(TimeoutError, LostChildError, RuleFault, ValueError):
            self.child.process.send_signal(signal.SIGINT)
            kind, content = self.answer(time.monotonic() + _SECONDS_TO_STOP)
            if getattr(content, "interrupted", False):
                return kind, content
        raise KeyboardInterrupt

    def _look_for_a_hang(self) -> None:
        now, log, limits = time.monotonic(), self.log, self.limits
        if now - self._started > limits.task:
            raise self._too_slow(limits.task, log.stack(self.child.process.pid, ask=True))
        # A worker that died or was killed leaves its last call open in the log, and is no hang.
        living = (moment for moment in log.moments() if log.is_alive(moment.pid))
        self._since = {moment: self._since.get(moment, now) for moment in living}
        for moment, since in self._since.items():
            if moment.in_call and now - since > limits.call + limits.grace:
                stack = log.stack(moment.pid, ask=True)
                raise self._fault(moment.pid, HANG, hang_reason(limits.call), stack)
            if not moment.in_call and now - since > limits.between_calls:
                if stack := self._stuck_in_users_code(moment):
                    raise self._too_slow(limits.between_calls, stack)
                self._since[moment] = now  # The work is our own, such as a wait for the solver.

    def _stuck_in_users_code(self, moment: Moment) -> str | None:
        spelt = [file.encode("ascii", "backslashreplace").decode() for file in self.files]
        for _ in range(_LOOKS):
            stack = self.log.stack(moment.pid, ask=True) or ""
            if not any(f'"{file}"' in stack for file in spelt):
                return None
        return stack if moment in self.log.moments() else None

    def _fault(self, pid: int, kind: str, reason: str, stack: str | None) -> FatalFault:
        fault = FatalFault(self.log.problem(pid), kind, reason, stack)
        fault.counterexample = self.log.as_counterexample(pid, fault.problem)
        return fault

    def _too_slow(self, seconds: float, stack: str | None) -> LostChildError:
        return LostChildError(
            f"{self.subject} did not finish within {seconds:g} s. If it is only slow, raise "
            "--timeout." + (f" It was stopped here:\n{stack}" if stack else "")
        )

    def _death(self, how: str, trace: str | None = None) -> Exception:
        """`trace` is that of a child which lives on, as when it has lost a worker."""
        moments = self.log.moments()
        stacks = {moment.pid: self.log.stack(moment.pid) for moment in moments}
        pids = [moment.pid for moment in moments if moment.in_call]
        if trace is None:
            # The child itself has ended, so the calls that its workers left open are not to blame.
            pids = [pid for pid in pids if pid == self.child.process.pid]
        if pids:
            reason = f"The rule ended the whole process{how}."
            if len(pids) > 1:
                reason += " Several workers were running; use --jobs 1 to be sure of the input."
            pid = next(filter(stacks.get, pids), pids[0])
            return self._fault(pid, CRASH, reason, stacks[pid])
        if trace and len(moments) == 1:
            return RuntimeError(f"The task failed in its own process:\n{trace}")
        where = next(filter(None, stacks.values()), trace)
        return LostChildError(
            f"{self.subject} ended the process{how}." + (f"\n{where}" if where else "")
        )
