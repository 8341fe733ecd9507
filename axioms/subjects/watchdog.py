"""Cutting off a call that takes too long, inside the caller's process.

A thread watches the clock. On the main thread of a POSIX system it interrupts with a signal, which
also ends a sleep or a wait. Elsewhere it injects the exception, which lands only while Python code
runs. Neither can stop a call that stays inside C code. A pause in a debugger does not count.
"""

import ctypes
import math
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, Self, TypeVar

T = TypeVar("T")

_TICK = 0.02
_DEBUGGERS = frozenset({"bdb", "pdb", "pydevd"})  # The last is that of PyCharm and VS Code.


class Hang(BaseException):
    """Raised inside a call that ran out of time. `except Exception` does not catch it.

    A caller that knows more than the traceback shows raises it again with that text.
    """


def is_interruption(error: BaseException) -> bool:
    """Whether a call was ended from outside: by Ctrl-C, by quitting a debugger, or by the signal
    handler of pytest-timeout. Each raises on top of the rule's frames, as if the rule had."""
    if isinstance(error, KeyboardInterrupt):
        return True
    frames = traceback.walk_tb(error.__traceback__)
    modules = {frame.f_globals.get("__name__") for frame, _ in frames}
    return not isinstance(error, Hang) and bool(modules & {*_DEBUGGERS, "pytest_timeout"})


def in_debugger(frame: FrameType | None) -> bool:
    """Whether a debugger has stopped this frame's call of the rule. It may also have started it."""
    while frame is not None and frame.f_code is not Watchdog.call.__code__:
        # Another thread may clear the frame while this one reads it.
        if (frame.f_globals or {}).get("__name__") in _DEBUGGERS:
            return True
        frame = frame.f_back
    return False


class Watchdog:
    """A context in which `call` has a limit in seconds. It may be entered again from inside."""

    def __init__(self) -> None:
        self._depth, self._timeout = 0, 0.0
        self._deadline: float | None = None
        self._expired = False
        self._last_pause = -math.inf

    def __reduce__(self) -> tuple[object, ...]:
        return Watchdog, ()

    def __enter__(self) -> Self:
        self._depth += 1
        if self._depth > 1:
            return self
        self._caller = threading.get_ident()
        # SIGURG is ignored by default and, unlike SIGALRM, is not wanted by test runners.
        self._by_signal = (
            hasattr(signal, "SIGURG") and threading.current_thread() is threading.main_thread()
        )
        if self._by_signal:
            self._old_handler = signal.signal(signal.SIGURG, self._on_signal)
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        if self._depth:
            return
        self._finished.set()
        self._thread.join()
        if self._by_signal:
            signal.signal(signal.SIGURG, self._old_handler or signal.SIG_DFL)

    def call(self, timeout: float, function: Callable[..., T], *arguments: object) -> T:
        """Return `function(*arguments)`, or raise Hang."""
        tracer, self._timeout = sys.gettrace(), timeout
        self._expired = False
        self._deadline = time.monotonic() + timeout
        try:
            result = function(*arguments)
        finally:
            self._deadline = None
            if self._expired:
                sys.settrace(tracer)
        if self._expired:
            raise Hang
        return result

    def renew(self, timeout: float) -> None:
        """Give the call in progress the full time again: it has finished one of its parts."""
        if not self._expired:
            self._deadline = time.monotonic() + timeout

    def _overdue(self) -> bool:
        deadline = self._deadline
        if deadline is None:
            return False
        return time.monotonic() > max(deadline, self._last_pause + self._timeout)

    def _watch(self) -> None:
        while not self._finished.wait(_TICK):
            if self._deadline is not None and in_debugger(sys._current_frames().get(self._caller)):
                self._last_pause = time.monotonic()
            if not self._overdue():
                continue
            if self._by_signal:
                signal.pthread_kill(self._caller, signal.SIGURG)
            else:
                self._expired = True
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._caller), ctypes.py_object(Hang)
                )

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        if not self._overdue():
            return
        if self._expired:
            # The rule swallowed the last Hang. Raise one from inside its handler as well.
            sys.settrace(lambda *event: None)
            while frame is not None and frame.f_code is not Watchdog.call.__code__:
                frame.f_trace = _raise_on_next_line
                frame = frame.f_back
        self._expired = True
        raise Hang


def _raise_on_next_line(frame: FrameType, event: str, argument: object) -> Any:
    if event == "line":
        raise Hang
    return _raise_on_next_line
