"""Each process notes the call in progress in a memory-mapped file, for the supervisor to read."""

import faulthandler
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
from typing import Any, NamedTuple, cast

from allocators import Instance, Q
from axioms import Counterexample
from axioms.sessions import Kind, Population, Problem, is_checkers_file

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
    """The subject's observer. In each process that it is sent to, it opens files of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._population: Population | None = None
        self._length = self._counter = 0
        self._facts: object = None
        self._maker: object = None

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

    def examining(self, kind: Kind) -> None:
        facts = type(kind), kind.conditions(), kind.domain.integer_budgets
        if facts != self._facts:
            self._facts = facts
            self._file(os.getpid(), "kind").write_bytes(pickle.dumps(facts))

    def starting(self, population: Population, k: Q) -> None:
        budget = str(k).encode()
        rows = b""
        if population is not self._population:
            rows = self._members(population)
            self._population, self._length = population, len(rows)
        end = _HEADER.size + self._length
        if len(self._map) < end + len(budget):
            self._map = self._mapped(2 * (end + len(budget)))
        self._map[end - len(rows) : end + len(budget)] = rows + budget
        self._counter = (self._counter + 2) | 1
        _HEADER.pack_into(self._map, 0, self._counter, self._length, len(budget))

    def _members(self, population: Population) -> bytes:
        """What it takes beside the members to make a population again is written only once."""
        if isinstance(population, Instance):
            # Text is written several times as fast as pickled rationals are.
            rows = [(group, str(p), str(n)) for group, p, n in population.buckets]
            make, arguments = cast(Any, (Instance.from_rows, (rows,)))
        else:
            make, arguments = cast(Any, population.__reduce__())
        if (maker := (make, *arguments[1:])) != self._maker:
            self._maker = maker
            self._file(os.getpid(), "maker").write_bytes(pickle.dumps(maker))
        return pickle.dumps(arguments[0])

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
        make, *others = pickle.loads(self._file(pid, "maker").read_bytes())
        population = make(pickle.loads(content[_HEADER.size : end]), *others)
        return Problem(population, Q(content[end : end + budget].decode()))

    def as_counterexample(self, pid: int, problem: Problem) -> Counterexample:
        kind, conditions, integer = pickle.loads(self._file(pid, "kind").read_bytes())
        seen = problem._replace(k=cast(Q, int(problem.k))) if integer else problem
        return Counterexample((seen,), conditions=conditions, kind=kind)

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
