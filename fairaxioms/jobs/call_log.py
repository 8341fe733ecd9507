"""Each process notes the call in progress in a memory-mapped file, for the supervisor to read."""

import faulthandler
import marshal
import mmap
import os
import pickle
import re
import signal
import struct
import sys
import time
from contextlib import suppress
from functools import cache
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from allocators import Instance, Q
from axioms.core.columns import Columns
from axioms.core.ownership import is_checkers_file
from axioms.core.people import People
from axioms.core.runs import Problem

if sys.platform != "win32":
    import fcntl

_HEADER = struct.Struct("QQQ")  # A counter that is odd during a call, and the two lengths.
_FRAME = re.compile(r'\s*File "(.*)", line')
_SECONDS_TO_WRITE = 0.05


class Moment(NamedTuple):
    """How far one process has got."""

    pid: int
    counter: int

    @property
    def in_call(self) -> bool:
        return self.counter % 2 == 1


class CallLog:
    """The examiner's observer. In each process that it is sent to, it opens files of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._instance: Instance | None = None
        self._length = self._counter = 0
        self._columns: Columns | None = None
        self._conditions: dict[str, Any] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _opened, (self.folder,)

    def _file(self, pid: int, kind: str) -> Path:
        return self.folder / f"{pid}.{kind}"

    def open(self) -> None:
        # The file stays open for as long as faulthandler may write to it.
        stack = self._file(os.getpid(), "stack").open("a")
        if sys.platform != "win32":
            fcntl.flock(stack, fcntl.LOCK_EX)  # The system lets go of it when the process ends.
        faulthandler.enable(stack, all_threads=False)
        if hasattr(signal, "SIGUSR1"):
            faulthandler.register(signal.SIGUSR1, stack, all_threads=False)
        self._map = self._mapped(2**16)

    def _mapped(self, size: int) -> mmap.mmap:
        with self._file(os.getpid(), "call").open("a+b") as file:
            file.truncate(size)
            return mmap.mmap(file.fileno(), size)

    def examining(self, conditions: dict[str, Any]) -> None:
        if conditions != self._conditions:
            self._conditions = conditions
            self._file(os.getpid(), "conditions").write_bytes(pickle.dumps(conditions))

    def starting(self, instance: Instance, k: Q) -> None:
        budget = str(k).encode()
        rows = b""
        if instance is not self._instance:
            rows = marshal.dumps(self._rows(instance))
            self._instance, self._length = instance, len(rows)
        end = _HEADER.size + self._length
        if len(self._map) < end + len(budget):
            self._map = self._mapped(2 * (end + len(budget)))
        self._map[end - len(rows) : end + len(budget)] = rows + budget
        self._counter = (self._counter + 2) | 1
        _HEADER.pack_into(self._map, 0, self._counter, self._length, len(budget))

    def _rows(self, instance: Instance) -> list[Any]:
        if not isinstance(instance, People):
            return [(group, str(p), str(n)) for group, p, n in instance.buckets]
        if instance.columns is not self._columns:
            self._columns = instance.columns
            self._file(os.getpid(), "columns").write_bytes(pickle.dumps(instance.columns))
        return [person.row for person in instance.buckets]

    def finished(self) -> None:
        _HEADER.pack_into(self._map, 0, self._counter + 1, 0, 0)

    def moments(self) -> list[Moment]:
        found = []
        for path in sorted(self.folder.glob("*.call")):
            with path.open("rb") as file:
                header = file.read(_HEADER.size).ljust(_HEADER.size, b"\0")
            found.append(Moment(int(path.stem), _HEADER.unpack(header)[0]))
        return found

    def is_alive(self, pid: int) -> bool:
        """Whether a process that has a moment still runs. Windows cannot tell, and says yes.

        Its lock is asked, because the pid of a dead process can linger or be given to another.
        """
        if sys.platform == "win32":
            return True
        with self._file(pid, "stack").open() as stack:
            try:
                fcntl.flock(stack, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def forget_the_dead(self) -> None:
        """Drop the calls of workers that an earlier task killed, so that none is blamed later."""
        for moment in self.moments():
            if not self.is_alive(moment.pid):
                self._file(moment.pid, "call").unlink()

    def problem(self, pid: int) -> Problem:
        content = self._file(pid, "call").read_bytes()
        _, length, budget = _HEADER.unpack_from(content)
        end = _HEADER.size + length
        rows, k = (
            marshal.loads(content[_HEADER.size : end]),
            Q(content[end : end + budget].decode()),
        )
        if not isinstance(rows[0], dict):
            return Problem(Instance.from_rows(rows), k)
        return Problem(People.of(rows, pickle.loads(self._file(pid, "columns").read_bytes())), k)

    def conditions(self, pid: int) -> dict[str, Any]:
        return dict(pickle.loads(self._file(pid, "conditions").read_bytes()))

    def stack(self, pid: int, *, ask: bool = False) -> str | None:
        """Where the user's code was at a crash, or if we `ask` is now; innermost call first."""
        path = self._file(pid, "stack")
        if not path.exists():
            return None
        if ask and hasattr(signal, "SIGUSR1"):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGUSR1)
                for _ in range(20):
                    time.sleep(_SECONDS_TO_WRITE)
                    if path.stat().st_size:
                        break
        lines = path.read_text(errors="replace").splitlines()
        os.truncate(path, 0)
        frames = [(found[1], line) for line in lines if (found := _FRAME.match(line))]
        from_the_users = dropwhile(lambda frame: is_checkers_file(frame[0]), frames)
        users = takewhile(lambda frame: not is_checkers_file(frame[0]), from_the_users)
        shown = [line for line in lines if line.startswith("Fatal")]
        shown += [line for file, line in users if not file.startswith("<frozen")]
        return "\n".join(shown) or None


@cache
def _opened(folder: Path) -> CallLog:
    log = CallLog(folder)
    log.open()
    return log
