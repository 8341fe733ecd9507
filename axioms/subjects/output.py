"""Holding back what a rule prints, logs or warns of, since it is called so many times.

The streams and the handlers are diverted once for a whole search. Each call only sets a mark, for
its own thread, so whatever else the program writes goes where it always did.
"""

import logging
import sys
import threading
import warnings
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from types import FrameType
from typing import Any, Self

from axioms.core.wording import count
from axioms.subjects.watchdog import in_debugger

_KEPT_WRITES, _SHOWN_LINES, _SHOWN_CHARACTERS = 400, 20, 4_000


class _Calling(threading.local):
    output: "HeldOutput | None" = None


calling = _Calling()
"""Its `output` takes what this thread writes, while it is in a call of the rule."""


class HeldOutput:
    """A context in which output can be held. The last to leave says how much, on standard error.

    The count is no part of a report, since the number of calls depends on the number of workers.
    """

    def __init__(self) -> None:
        self.lines, self._depth, self._debugging = 0, 0, False
        self.latest = deque[str](maxlen=_KEPT_WRITES)
        """What the call in progress has written."""

    def __reduce__(self) -> tuple[object, ...]:
        return HeldOutput, ()

    def __enter__(self) -> Self:
        self._depth += 1
        _diversion.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        _diversion.stop()
        if not self._depth and (lines := self.take_count()) and sys.stderr:
            note = f"Held back {count(lines, 'line')} that the rule printed or logged."
            with suppress(OSError, ValueError):
                print(note, file=sys.stderr)

    def take_count(self) -> int:
        lines, self.lines = self.lines, 0
        return lines

    def hold(self, text: str, writer: FrameType) -> bool:
        """False once a debugger has spoken: whoever steps through a rule wants to see it all."""
        self._debugging = self._debugging or in_debugger(writer)
        if self._debugging:
            return False
        # Text that never ends its line still counts as one for the call.
        was_open = bool(self.latest) and not self.latest[-1].endswith("\n")
        if text:
            self.lines += text.count("\n") + (not text.endswith("\n")) - was_open
            self.latest.append(text[-_SHOWN_CHARACTERS:])
        return True

    def of_last_call(self) -> str:
        lines = "".join(self.latest)[-_SHOWN_CHARACTERS:].rstrip().splitlines()
        return "\n".join(["..."] * (len(lines) > _SHOWN_LINES) + lines[-_SHOWN_LINES:])


def _held(text: str) -> bool:
    return calling.output is not None and calling.output.hold(text, sys._getframe(1))


class _Stream:
    """Stands in for standard output or error."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_stream"), name)

    def write(self, text: str) -> Any:
        return len(text) if isinstance(text, str) and _held(text) else self._stream.write(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)


def _passes(record: logging.LogRecord) -> bool:
    """A filter for every handler. The first to see a record holds it for them all."""
    if calling.output is not None and "held_back" not in vars(record):
        try:
            message = record.getMessage()
        except Exception:  # Logging never fails its caller over a message that does not format.
            message = str(record.msg)
        record.held_back = _held(f"{record.levelname}:{record.name}:{message}\n")
    return not vars(record).get("held_back")


class _Diversion:
    """It is shared by all the searches in the process, which may end in any order."""

    def __init__(self) -> None:
        self._lock, self._users, self._undo = threading.Lock(), 0, ExitStack()

    def start(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._divert()

    def stop(self) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()

    def _divert(self) -> None:
        for name in ("stdout", "stderr"):
            if (stream := getattr(sys, name)) is not None:
                self._replace(sys, name, _Stream(stream))
        show = warnings.showwarning

        def show_or_hold(message: Any, category: type[Warning], *place: Any) -> None:
            if not _held(f"{category.__name__}: {message}\n"):
                show(message, category, *place)

        self._replace(warnings, "showwarning", show_or_hold)
        loggers = [logging.root, *logging.root.manager.loggerDict.values()]
        for handler in {one for logger in loggers for one in getattr(logger, "handlers", ())}:
            handler.addFilter(_passes)
            self._undo.callback(handler.removeFilter, _passes)

    def _replace(self, module: object, name: str, ours: object) -> None:
        usual = getattr(module, name)

        def put_back() -> None:
            if getattr(module, name) is ours:  # Under a debugger, pytest swaps the streams itself.
                setattr(module, name, usual)

        setattr(module, name, ours)
        self._undo.callback(put_back)


_diversion = _Diversion()
