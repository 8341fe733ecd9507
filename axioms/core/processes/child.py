"""The caller's end of a child process."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from axioms.core.ownership import ROOT
from axioms.core.processes import guardian, serving

_POLL = 0.05
_SECONDS_TO_START = 60
_END = object()


class ChildEndedError(Exception):
    """The child will say no more. The text is how it ended, as in "status 3" or "SIGSEGV"."""


class Child:
    """A program that takes requests on its input and sends messages on its output.

    It ends, with the processes that it started, at `close` or when the caller dies, however that
    happens. `read` takes one message from a stream, and raises EOFError after the last. `folder`
    holds temporary files, and goes with the child.
    """

    def __init__(
        self,
        command: Sequence[str],
        read: Callable[[IO[bytes]], Any],
        *,
        stderr: int | None = None,
        folder: Path | None = None,
        cwd: Path | None = None,
    ) -> None:
        pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=stderr, cwd=cwd, start_new_session=True
        )
        self._guardian = None
        if os.name == "posix":
            leftovers = [str(self.process.pid), *([str(folder)] if folder else [])]
            self._guardian = subprocess.Popen(
                [sys.executable, "-I", "-S", guardian.__file__, *leftovers],
                stdin=pipe,
                stdout=nothing,
                stderr=nothing,
                start_new_session=True,
            )
        self._messages = queue.SimpleQueue[Any]()
        threading.Thread(target=self._relay, args=(read,), daemon=True).start()

    def _relay(self, read: Callable[[IO[bytes]], Any]) -> None:
        assert self.process.stdout
        try:
            with self.process.stdout as stream, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._messages.put(read(stream))
        finally:
            self._messages.put(_END)

    def send(self, request: bytes) -> None:
        """If the child has gone, the next `receive` says so."""
        assert self.process.stdin
        rest = memoryview(request)
        with suppress(OSError):  # A closed pipe is EPIPE, or on Windows EINVAL.
            while rest:
                rest = rest[os.write(self.process.stdin.fileno(), rest) :]

    def receive(self, seconds: float) -> Any:
        """The next message. Raises TimeoutError, or ChildEndedError."""
        deadline = time.monotonic() + seconds
        while True:
            wait = min(_POLL, max(0, deadline - time.monotonic()))
            # A process that the child started can hold the pipe open after the child has died.
            dead = self.process.poll() is not None
            try:
                message = self._messages.get(timeout=10 * _POLL if dead else wait)
            except queue.Empty:
                if dead:
                    raise self._ending() from None
                if time.monotonic() >= deadline:
                    raise TimeoutError from None
            else:
                if message is _END:
                    self._messages.put(_END)
                    raise self._ending()
                return message

    def _ending(self) -> ChildEndedError:
        try:
            status = self.process.wait(2)
        except subprocess.TimeoutExpired:
            return ChildEndedError("it closed its output")
        names = {-number: number.name for number in signal.Signals}
        return ChildEndedError(names.get(status, f"status {status}"))

    def close(self, seconds: float = 0) -> None:
        """End it all, after so many seconds in which the child may leave in good order."""
        assert self.process.stdin
        try:
            self.process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(seconds)
        finally:
            self.process.kill()
            self.process.wait()
            if self._guardian is not None and self._guardian.returncode is None:
                self._guardian.communicate(b".")


class PythonChild(Child):
    """A Python that calls `serve(request, send)` in the file `script` for each request.

    Unlike multiprocessing, it never imports the caller's main module, so it works from a notebook
    or from a script with no `__main__` guard. What it prints goes to standard error.
    """

    def __init__(self, script: str, *, quiet: bool = False, folder: Path | None = None) -> None:
        # Joblib's tracker would warn of the semaphores that it releases for workers that we end.
        python = [sys.executable, "-P", "-W", "ignore:resource_tracker"]
        command = [*python, serving.__file__, script, *map(str, sys.path), str(ROOT)]
        stderr = subprocess.DEVNULL if quiet else None
        super().__init__(command, pickle.load, stderr=stderr, folder=folder)
        try:
            self.receive(_SECONDS_TO_START)
        except BaseException:
            self.close()
            raise

    def request(self, content: object) -> None:
        self.send(pickle.dumps(content))
