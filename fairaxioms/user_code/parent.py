"""The parent's side: start the child, watch its calls, and kill it if one never returns."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from allocators import InputError
from axioms.core.ownership import ROOT
from axioms.judging.faults import HANG, RuleFault, hang_reason
from fairaxioms.user_code.call_log import Call, CallLog

CRASH = "crash"

# -P keeps the current folder, which may hold an axioms.py, off the front of the path.
_START = (
    "import sys; sys.path.append(sys.argv[1]); import fairaxioms.user_code.child as c; c.serve()"
)
_POLL = 0.05


def run_child(
    task: Callable[..., Any],
    arguments: tuple[Any, ...],
    *,
    timeout: float,
    grace: float,
    on_progress: Callable[..., None] | None,
) -> Any:
    """Return `task(observer, progress, *arguments)` from a new process.

    Raises RuleFault if the process dies in a call, or one lasts `grace` seconds beyond `timeout`.
    The first Ctrl-C is passed on to the child, and the second kills it. Without `on_progress`,
    the child is silent.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log = CallLog(Path(folder))
        pipe, noise = subprocess.PIPE, None if on_progress else subprocess.DEVNULL
        command = [sys.executable, "-P", "-c", _START, str(ROOT)]
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=noise, start_new_session=True
        ) as child:
            assert child.stdin and child.stdout
            messages = SimpleQueue[tuple[Any, ...]]()
            threading.Thread(target=_relay, args=(child.stdout, messages), daemon=True).start()
            try:
                child.stdin.write(pickle.dumps((task, log, arguments)))
                child.stdin.flush()
                watch = _Watch(child, log, messages, timeout, grace, on_progress)
                try:
                    return watch.until_done()
                except KeyboardInterrupt:
                    child.send_signal(signal.SIGINT)
                    return watch.until_done()
            finally:
                _kill(child)


def _relay(replies: IO[bytes], messages: SimpleQueue[tuple[Any, ...]]) -> None:
    with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(replies))
    messages.put(("ended",))


def _kill(child: subprocess.Popen[bytes]) -> None:
    """End the child and the workers that it started."""
    if sys.platform == "win32":
        child.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)


class _Watch:
    def __init__(
        self,
        child: subprocess.Popen[bytes],
        log: CallLog,
        messages: SimpleQueue[tuple[Any, ...]],
        timeout: float,
        grace: float,
        on_progress: Callable[..., None] | None,
    ) -> None:
        self._child, self._log, self._messages = child, log, messages
        self._timeout, self._grace, self._on_progress = timeout, grace, on_progress
        self._since: dict[Call, float] = {}

    def until_done(self) -> Any:
        while True:
            try:
                kind, *content = self._messages.get(timeout=_POLL)
            except Empty:
                self._look_for_a_hang()
                continue
            if kind == "done":
                # Let it leave in good order, so that joblib can clear up after its workers.
                with suppress(subprocess.TimeoutExpired):
                    self._child.wait(2)
                return content[0]
            if kind == "progress" and self._on_progress:
                self._on_progress(*content)
            elif kind == "refused":
                raise content[0]
            elif kind == "interrupted":
                raise KeyboardInterrupt
            else:
                raise self._death(*content)

    def _look_for_a_hang(self) -> None:
        now = time.monotonic()
        self._since = {call: self._since.get(call, now) for call in self._log.calls_in_progress()}
        for call, since in self._since.items():
            if now - since > self._timeout + self._grace:
                problem = self._log.problem(call)
                if hasattr(signal, "SIGUSR1"):
                    with suppress(ProcessLookupError):
                        os.kill(call.pid, signal.SIGUSR1)
                    time.sleep(0.1)
                raise RuleFault(problem, HANG, hang_reason(self._timeout), self._log.stack(call))

    def _death(self, trace: str | None = None) -> Exception:
        calls = sorted(self._log.calls_in_progress())
        if not calls:
            if trace:
                return RuntimeError(f"The check failed in its own process:\n{trace}")
            return InputError(f"Loading the rule ended the process (status {self._child.wait()}).")
        status = "" if trace else f" (status {self._child.wait()})"
        reason = f"The rule ended the whole process{status}."
        if len(calls) > 1:
            reason += " Several workers were running; use --jobs 1 to be sure of the input."
        call = next((call for call in calls if self._log.stack(call)), calls[0])
        return RuleFault(self._log.problem(call), CRASH, reason, self._log.stack(call))
